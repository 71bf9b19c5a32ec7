// The path in the scene: thin as a whole and on the ground, and bold as far as it has been flown.
import {
  Box3,
  BufferGeometry,
  type Color,
  Float32BufferAttribute,
  Group,
  LineBasicMaterial,
  LineSegments,
  type Vector3,
} from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';
import type { Range } from '../api';
import { firstFrom, holds } from '../time';

const flownWidthPixels = 3;

export interface Segment {
  from: Vector3;
  to: Vector3;
  span: Range;
  colour: Color;
}

export class PathLines {
  readonly bounds = new Box3();
  private readonly thin = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ vertexColors: true, transparent: true, opacity: 0.8 }),
  );
  private readonly onGround = new LineSegments(
    this.thin.geometry,
    new LineBasicMaterial({ transparent: true, opacity: 0.45 }),
  );
  private readonly flown = new LineSegments2(
    new LineSegmentsGeometry(),
    new LineMaterial({ vertexColors: true, linewidth: flownWidthPixels }),
  );
  /** From the last point that was passed to the vehicle. */
  private readonly head = new LineSegments2(new LineSegmentsGeometry(), this.flown.material);
  private segments: Segment[] = [];
  private times: number[] = [];
  readonly group = new Group().add(this.thin, this.onGround, this.flown, this.head);

  set(segments: Segment[], groundColour: Color) {
    const positions = segments.flatMap(({ from, to }) => [...from, ...to]);
    const colours = segments.flatMap(({ colour }) => [...colour, ...colour]);
    this.segments = segments;
    this.times = segments.map(({ span }) => span[1]);
    this.bounds.setFromArray(positions);
    this.group.visible = segments.length > 0;
    this.thin.geometry.dispose();
    this.flown.geometry.dispose();
    this.thin.geometry = this.onGround.geometry = new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(positions, 3))
      .setAttribute('color', new Float32BufferAttribute(colours, 3));
    this.flown.geometry = new LineSegmentsGeometry().setPositions(positions).setColors(colours);
    // A scale of 0 has no inverse, which the renderer needs.
    this.onGround.scale.y = 1e-9;
    this.onGround.material.color.copy(groundColour);
  }

  showUntil(time: number, vehicle: Vector3) {
    const passed = firstFrom(this.times, time);
    this.flown.geometry.instanceCount = passed;
    const current = this.segments[passed];
    this.head.visible =
      current !== undefined && holds(current.span, time) && !current.from.equals(vehicle);
    if (!current || !this.head.visible) return;
    this.head.geometry.dispose();
    this.head.geometry = new LineSegmentsGeometry()
      .setPositions([...current.from, ...vehicle])
      .setColors([...current.colour, ...current.colour]);
  }
}
