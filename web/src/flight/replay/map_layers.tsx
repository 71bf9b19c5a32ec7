// What is drawn on the map, in pixels of its frame.
import { useMemo } from 'preact/hooks';
import { short } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { useCell } from '../cell';
import { firstFrom, holds, overlaps, roundStep } from '../time';
import { useView } from '../view';
import type { Pixel } from './mark_labels';
import { type PathPoint, usePose } from './motion';
import type { Spot, Waypoint } from './places';

const minGridPixels = 40;
/** Browsers draw lines to far-away pixels slowly or wrongly. */
const maxPixels = 1e6;

/** How the map lies in its frame at present. */
export interface Frame {
  size: Pixel;
  metresPerPixel: number;
  pixelOf: (spot: Spot) => Pixel;
}

export type DrawnPoint = PathPoint & Pixel;

const isFar = ({ x, y }: Pixel) => Math.abs(x) + Math.abs(y) > maxPixels;
const lineThrough = (points: (Pixel & { followsGap?: boolean })[]) =>
  points
    .map((point, nth) => {
      const isJoined = nth > 0 && !point.followsGap && !isFar(point) && !isFar(points[nth - 1]!);
      return `${isJoined ? 'L' : 'M'}${point.x.toFixed(1)} ${point.y.toFixed(1)}`;
    })
    .join('');

export const distanceText = (metres: number) =>
  metres < 1000
    ? `${short(metres)} ${labels.units.metres}`
    : `${short(metres / 1000)} ${labels.units.kilometres}`;

export function GridAndScale({ frame, hasGrid }: { frame: Frame; hasGrid: boolean }) {
  const { size, metresPerPixel, pixelOf } = frame;
  const metres = roundStep(minGridPixels * metresPerPixel);
  const step = metres / metresPerPixel;
  const origin = pixelOf({ north: 0, east: 0 });
  const lines = (from: number, length: number) =>
    Array.from({ length: length / step + 3 }, (_, nth) => (from % step) + nth * step);
  const grid = [
    ...lines(origin.x, size.x).map((x) => `M${x} 0v${size.y}`),
    ...lines(origin.y, size.y).map((y) => `M0 ${y}h${size.x}`),
  ];
  return (
    <>
      {hasGrid && <path class="grid" d={grid.join('')} />}
      <g class="scale">
        <path d={`M10 ${size.y - 14}v4h${step}v-4`} />
        <text x={16 + step} y={size.y - 9}>
          {distanceText(metres)}
        </text>
        <text x={10} y={18}>
          {labels.replay.track.north}
        </text>
      </g>
    </>
  );
}

/** The whole path, and over it the part that the charts show, in the colours of its modes. */
export function Track({ points }: { points: DrawnPoint[] }) {
  const view = useView();
  const range = useCell(view.range);
  const times = useMemo(() => points.map(({ time }) => time), [points]);
  const whole = useMemo(() => lineThrough(points), [points]);
  const modes = view.modes.length > 0 ? view.modes : [{ colour: 0, range }];
  return (
    <>
      <path class="whole" d={whole} />
      {modes.map(({ colour, range: span }, nth) => {
        if (!overlaps(span, range)) return null;
        const begin = firstFrom(times, Math.max(span[0], range[0]));
        const end = firstFrom(times, Math.min(span[1], range[1]));
        const line = lineThrough(points.slice(begin, end + 1));
        return <path key={nth} class="flown" d={line} stroke={seriesColour(colour)} />;
      })}
    </>
  );
}

export function Waypoints({ waypoints }: { waypoints: (Waypoint & Pixel)[] }) {
  const { session, share } = useView();
  const inFlight = session.reached.filter(({ evidence }) => holds(share, evidence.time_s));
  const reached = new Set(inFlight.map(({ sequence }) => sequence));
  // Of two in one place, such as home and landing, the first is drawn on top.
  const lastToFirst = waypoints.filter((each) => !isFar(each)).reverse();
  return (
    <>
      {lastToFirst.map(({ item: { sequence }, x, y }) => (
        <g key={sequence} class={`waypoint ${reached.has(sequence) ? 'reached' : ''}`}>
          <circle cx={x} cy={y} r={7.5} />
          <text x={x} y={y + 3}>
            {sequence}
          </text>
        </g>
      ))}
    </>
  );
}

export const Plan = ({ waypoints }: { waypoints: Pixel[] }) => (
  <path class="planned" d={lineThrough(waypoints)} />
);

/** An arrow along the heading, or a dot if there is none. */
export function Vehicle({ frame, time }: { frame: Frame; time: number | null }) {
  const pose = usePose(time);
  if (!pose?.spot) return null;
  const { x, y } = frame.pixelOf(pose.spot);
  const yaw = pose.attitude?.yaw ?? null;
  if (yaw === null) return <circle class="vehicle" cx={x} cy={y} r={5} />;
  const transform = `translate(${x} ${y}) rotate(${yaw})`;
  return <path class="vehicle" d="M0-12L8 9L0 4L-8 9z" transform={transform} />;
}
