// The flight in three dimensions, in metres from its start. It draws only when `draw` is called.
import {
  BufferGeometry,
  Color,
  DirectionalLight,
  HemisphereLight,
  Line,
  LineBasicMaterial,
  type Material,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';
import type { Reading } from '../../shared/format';
import { resolveColour, seriesProperty } from '../../shared/theme';
import { firstFrom } from '../time';
import type { FlightView } from '../view';
import { rotationOf } from './attitude';
import { laggingHeading, Viewpoint } from './camera';
import { Ground, underlay } from './ground';
import { lastKnown } from './interpolation';
import type { Pixel, PlacedMark } from './mark_labels';
import { marksOf } from './marks';
import { ballOf, modelOf, type Paint } from './models';
import type { Motion, Pose } from './motion';
import { PathLines, type Segment } from './path_lines';
import type { Spot } from './places';

const maxPixelRatio = 2;
const spansInMetres: Record<string, number> = { plane: 2.2, vtol: 2.4, helicopter: 1.5 };
/** From afar the model is enlarged to this share of its distance, so that it can still be seen. */
const minSizeInDistances = 0.1;

const paintProperties: Record<Paint, string> = {
  body: '--series-0',
  dark: '--muted',
  nose: '--text',
  left: '--bad',
  right: '--good',
  rotor: '--muted',
};
const colourOf = (property: string) => new Color(resolveColour(property).trim());

/** What the page writes over the picture. */
export interface SceneOverlay {
  size: Pixel;
  marks: PlacedMark[];
  cellMetres: number;
  /** The way that the camera looks, in degrees from north. */
  bearing: number;
}

export class FlightScene {
  readonly viewpoint = new Viewpoint();
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly ground = new Ground();
  private readonly lines = new PathLines();
  private readonly paints = new Map<Paint, MeshLambertMaterial>();
  private readonly ghostPaint = new MeshBasicMaterial({ ...underlay, opacity: 0.4 });
  private readonly dropLine = new Line(
    new BufferGeometry().setFromPoints([new Vector3(), new Vector3(0, 1, 0)]),
    new LineBasicMaterial(),
  );
  private readonly vehicle;
  private readonly ghost;
  private readonly ball;
  private groundHeight = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    private readonly view: FlightView,
    private readonly motion: Motion,
  ) {
    this.renderer = new WebGLRenderer({ canvas, context, alpha: true });
    const hidden = new MeshBasicMaterial({ visible: false });
    this.vehicle = modelOf(view.session, (paint) => this.materialOf(paint));
    this.ghost = modelOf(view.session, (paint) => (paint === 'rotor' ? hidden : this.ghostPaint));
    this.ball = ballOf(this.materialOf('body'));
    const sun = new DirectionalLight(undefined, 1.6);
    sun.position.set(-1, 3, 2);
    // The ghost shows only where it sticks out, so that it does not tint the vehicle.
    this.ground.mesh.renderOrder = -2;
    for (const mesh of this.ghost.children) mesh.renderOrder = -1;
    this.scene.add(sun, new HemisphereLight(undefined, 'grey', 2), this.ground.mesh);
    this.scene.add(this.lines.group, this.dropLine, this.vehicle, this.ghost, this.ball);
  }

  private materialOf(paint: Paint) {
    const blur = paint === 'rotor' ? { transparent: true, opacity: 0.2, depthWrite: false } : {};
    const material = this.paints.get(paint) ?? new MeshLambertMaterial(blur);
    this.paints.set(paint, material);
    return material;
  }

  private pointOf({ north, east }: Spot, height: Reading) {
    const isOnSurface = height === null || this.view.session.vehicle === 'rover';
    return new Vector3(east, isOnSurface ? 0 : height - this.groundHeight, -north);
  }

  /** Takes up the theme's colours and the readings that have arrived. */
  refresh() {
    const { view, motion } = this;
    for (const [paint, material] of this.paints) material.color = colourOf(paintProperties[paint]);
    // The vehicle and its ghost have the colours of an angle and its target in a chart.
    this.ghostPaint.color = colourOf('--series-1');
    this.dropLine.material.color = colourOf('--muted');
    this.ground.paint(colourOf('--hover'), colourOf('--faint'));
    // A log that begins in the air does not tell the ground's level, so its own zero is taken.
    const startsLow =
      !view.flight || view.flight.start_seen || view.flight.phases[0]?.kind === 'ground';
    this.groundHeight = (startsLow ? lastKnown(motion.whole.height, motion.span[0]) : 0) ?? 0;
    this.lines.set(this.segments(), colourOf('--muted'));
  }

  private segments(): Segment[] {
    const { view, motion } = this;
    const starts = view.modes.map(({ range }) => range[0]);
    const colours = new Map<number, Color>();
    const colourAt = (time: number) => {
      const index = view.modes[firstFrom(starts, time) - 1]?.colour ?? 0;
      if (!colours.has(index)) colours.set(index, colourOf(seriesProperty(index)));
      return colours.get(index)!;
    };
    const hasHeights = motion.whole.height !== undefined;
    return motion.flownPath().flatMap((point, nth, path): Segment | [] => {
      const last = path[nth - 1];
      if (!last || point.followsGap) return [];
      if (hasHeights && (last.height === null || point.height === null)) return [];
      const [from, to] = [this.pointOf(last, last.height), this.pointOf(point, point.height)];
      return { from, to, span: [last.time, point.time], colour: colourAt(point.time) };
    });
  }

  /** The path, the ground below it, and without a path all the heights. */
  private flightBounds() {
    const bounds = this.lines.bounds.clone();
    if (bounds.isEmpty()) {
      for (const height of this.motion.whole.height?.values ?? [])
        bounds.expandByPoint(this.pointOf({ north: 0, east: 0 }, height));
    }
    return bounds.isEmpty() ? bounds : bounds.expandByPoint(bounds.min.clone().setY(0));
  }

  private placedMarks(size: Pixel): PlacedMark[] {
    return marksOf(this.view.flight).flatMap((mark) => {
      const spot = this.motion.spotNear(mark.time);
      if (!spot) return [];
      const point = this.pointOf(spot, lastKnown(this.motion.whole.height, mark.time));
      const { x, y, z } = point.project(this.viewpoint.camera);
      return z < 1 ? { mark, x: ((1 + x) / 2) * size.x, y: ((1 - y) / 2) * size.y } : [];
    });
  }

  private placeModels({ attitude, target }: Pose, at: Vector3, size: number) {
    this.vehicle.visible = attitude !== null;
    this.ball.visible = attitude === null;
    this.ghost.visible = attitude !== null && target !== null;
    for (const model of [this.vehicle, this.ghost, this.ball]) {
      model.position.copy(at);
      model.scale.setScalar(size);
    }
    if (!attitude) return;
    this.vehicle.quaternion.copy(rotationOf(attitude));
    if (!target) return;
    const yaw = attitude.yaw === null ? null : (target.yaw ?? attitude.yaw);
    this.ghost.quaternion.copy(rotationOf({ ...target, yaw }));
  }

  draw(pose: Pose): SceneOverlay {
    const { canvas, renderer, viewpoint } = this;
    const size = { x: canvas.clientWidth, y: canvas.clientHeight };
    const ratio = Math.min(devicePixelRatio, maxPixelRatio);
    const isResized =
      canvas.width !== Math.floor(size.x * ratio) || canvas.height !== Math.floor(size.y * ratio);
    if (isResized) renderer.setDrawingBufferSize(size.x, size.y, ratio);
    viewpoint.camera.aspect = size.x / size.y;

    const at = this.pointOf(pose.drawnAt, pose.drawnAt.height);
    const span = spansInMetres[this.view.session.vehicle] ?? 1;
    const heading = laggingHeading((time) => this.motion.yawAt(time), pose.time);
    viewpoint.aim({ at, size: span, heading }, this.flightBounds());
    const drawnSize = Math.max(span, viewpoint.camera.position.distanceTo(at) * minSizeInDistances);
    this.placeModels(pose, at, drawnSize);
    this.dropLine.visible = pose.height !== null && at.y !== 0;
    this.dropLine.position.copy(at).setY(0);
    this.dropLine.scale.y = at.y || 1;
    this.lines.showUntil(pose.time, at);
    const distance = Math.max(viewpoint.distance, Math.abs(viewpoint.camera.position.y));
    const cellMetres = this.ground.lay(viewpoint.focus, distance, { at, radius: drawnSize * 0.45 });
    renderer.render(this.scene, viewpoint.camera);
    // Close to the vehicle, labels would hide it.
    const marks = viewpoint.mode === 'chase' ? [] : this.placedMarks(size);
    return { size, marks, cellMetres, bearing: viewpoint.bearing };
  }

  /** Frees the graphics memory and the context, of which a browser allows only a few. */
  dispose() {
    this.scene.traverse((object) => {
      if (!(object instanceof Mesh || object instanceof Line)) return;
      (object.geometry as BufferGeometry).dispose();
      (object.material as Material).dispose();
    });
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}
