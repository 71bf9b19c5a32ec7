import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { useTheme } from '../../shared/theme';
import { Icon, Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { Cell, useCell } from '../cell';
import { isThinnedAt } from '../charts/thinning';
import { hasWholeLog } from '../source';
import { holds } from '../time';
import { type FlightView, useView } from '../view';
import { cameraModes } from './camera';
import { distanceText } from './map_layers';
import { MarkLabels } from './mark_labels';
import { type Motion, type Pose, useMotion, usePose, useShownTime } from './motion';
import { Readouts } from './readouts';
import { FlightScene, type SceneOverlay } from './scene';

const text = labels.replay.scene;
const degreesPerPixel = 0.4;
const degreesPerKey = 10;
const zoomPerWheelPixel = 1.003;
const zoomPerClick = 1.6;
const arrowTurns: Record<string, [right: number, up: number]> = {
  ArrowLeft: [-degreesPerKey, 0],
  ArrowRight: [degreesPerKey, 0],
  ArrowUp: [0, degreesPerKey],
  ArrowDown: [0, -degreesPerKey],
};

/** What the picture cannot show truly at this time. */
function notesOn(pose: Pose, motion: Motion, { flight }: FlightView): string[] {
  if (!motion.isLoaded) return [];
  const { notes } = text;
  const { attitude, target, spot, height } = pose;
  if (!flight && !hasWholeLog) return [notes.noFlight];
  if (!attitude && !holds(motion.span, pose.time)) return [notes.outside];
  const hasTrack = motion.path.value.length > 0;
  return [
    !attitude && notes.noAttitude,
    attitude && !hasWholeLog && isThinnedAt(pose.curves.roll!, pose.time) && notes.thinned,
    attitude?.yaw === null && notes.noHeading,
    attitude && !target && motion.hasTargets && notes.noTarget,
    !spot && (hasTrack ? notes.noPosition : notes.noTrack),
    height === null && (motion.whole.height ? notes.noHeight : notes.noHeights),
  ].filter((note) => typeof note === 'string');
}

function Overlay({ drawn }: { drawn: Cell<SceneOverlay | null> }) {
  const overlay = useCell(drawn);
  if (!overlay) return null;
  const { size, marks, cellMetres, bearing } = overlay;
  return (
    <svg class="drawing" aria-hidden="true">
      <MarkLabels marks={marks} size={size} />
      <g class="scale">
        <text x={10} y={size.y - 9}>
          {text.grid(distanceText(cellMetres), distanceText(10 * cellMetres))}
        </text>
      </g>
      <g class="compass" transform={`translate(${size.x - 28} 28) rotate(${-bearing})`}>
        <circle r={18} />
        <path d="M0-17l4 7h-8z" />
        <text y={5}>{text.north}</text>
      </g>
    </svg>
  );
}

/** The scene of a canvas, or `null` if the browser cannot draw one. */
function useScene(canvas: { current: HTMLCanvasElement | null }, redraw: () => void) {
  const view = useView();
  const motion = useMotion();
  const [scene, setScene] = useState<FlightScene | null>();
  useLayoutEffect(() => {
    const element = canvas.current!;
    const context = element.getContext('webgl2', { antialias: true });
    if (!context) return setScene(null);
    const made = new FlightScene(element, context, view, motion);
    setScene(made);
    const resizes = new ResizeObserver(redraw);
    resizes.observe(element);
    element.addEventListener('webglcontextrestored', redraw);
    return () => {
      resizes.disconnect();
      element.removeEventListener('webglcontextrestored', redraw);
      made.dispose();
    };
  }, []);
  return scene;
}

/** The vehicle in three dimensions, and its readings. It needs a new key for each view. */
export function ScenePanel({ restTime }: { restTime: number }) {
  const view = useView();
  const motion = useMotion();
  const pose = usePose(useShownTime() ?? restTime)!;
  const [setting, setCamera] = useSetting('camera', cameraModes[0]);
  const mode = cameraModes.find((each) => each === setting) ?? cameraModes[0];
  const theme = useTheme();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [drawn] = useState(() => new Cell<SceneOverlay | null>(null));
  const [changes, setChanges] = useState(0);
  const redraw = () => setChanges((count) => count + 1);
  const scene = useScene(canvas, redraw);

  useLayoutEffect(() => scene?.viewpoint.choose(mode), [scene, mode]);
  useLayoutEffect(() => scene?.refresh(), [scene, theme, motion.path.value]);
  useLayoutEffect(() => {
    if (scene) drawn.set(scene.draw(pose));
  }, [scene, mode, theme, pose, changes]);

  const turn = (right: number, up: number) => {
    scene?.viewpoint.turn(right, up);
    redraw();
  };
  const zoom = (factor: number) => {
    scene?.viewpoint.zoom(factor);
    redraw();
  };
  const dragged = useRef({ x: 0, y: 0 });
  const handlers: JSX.HTMLAttributes<HTMLCanvasElement> = {
    onPointerDown: ({ currentTarget, pointerId, x, y }) => {
      currentTarget.setPointerCapture(pointerId);
      dragged.current = { x, y };
    },
    onPointerMove: ({ currentTarget, pointerId, x, y }) => {
      if (!currentTarget.hasPointerCapture(pointerId)) return;
      turn((x - dragged.current.x) * degreesPerPixel, (y - dragged.current.y) * degreesPerPixel);
      dragged.current = { x, y };
    },
    onWheel: (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(zoomPerWheelPixel ** event.deltaY);
    },
    onKeyDown: (event) => {
      const step = arrowTurns[event.key];
      if (!step) return;
      event.preventDefault();
      turn(...step);
    },
  };

  const buttons = scene && (
    <span class="buttons">
      {cameraModes.map((each) => (
        <button
          key={each}
          class="button"
          aria-pressed={each === mode}
          onClick={() => setCamera(each)}
        >
          {text.cameras[each]}
        </button>
      ))}
      <button class="button" title={text.closer} onClick={() => zoom(1 / zoomPerClick)}>
        <Icon name="plus" />
      </button>
      <button class="button" title={text.farther} onClick={() => zoom(zoomPerClick)}>
        <Icon name="minus" />
      </button>
    </span>
  );
  return (
    <Panel title={text.title} aside={buttons}>
      <div class={`scene ${scene === null ? 'absent' : ''}`}>
        <canvas ref={canvas} role="img" aria-label={text.picture} tabIndex={0} {...handlers} />
        <Overlay drawn={drawn} />
        {scene === null && <p class="muted">{text.noWebGl}</p>}
        {scene && (
          <ul class="scene-notes small">
            {pose.attitude && pose.target && (
              <li>
                <span class="swatch" />
                {text.ghost}
              </li>
            )}
            {notesOn(pose, motion, view).map((note) => (
              <li key={note} class="warn">
                {note}
              </li>
            ))}
          </ul>
        )}
      </div>
      <Readouts pose={pose} />
    </Panel>
  );
}
