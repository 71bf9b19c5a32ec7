// Marks on a picture, each with a label that keeps clear of the others.
import { clamp, leastBy, seconds } from '../time';
import type { Mark } from './marks';

export interface Pixel {
  x: number;
  y: number;
}
export interface PlacedMark extends Pixel {
  mark: Mark;
}
interface Box extends Pixel {
  width: number;
}

const labelHeight = 18;
const rowHeight = labelHeight + 3;
const pixelsPerCharacter = 6.5;
const labelPadding = 14;
const leaderLength = 26;
const edgeMargin = 4;
const rowsTried = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6];
/** A label moves this many rows away before it covers the track, or another label. */
const costsInRows = { track: 3.5, label: 100 };

// Each kind has its own size too, so that all stay visible where they lie on one spot.
const glyphs: Record<Mark['kind'], string> = {
  takeoff: 'M0-6L5.5 4h-11z',
  cause: 'M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0',
  upset: 'M0-14L14 0L0 14L-14 0z',
  impact: 'M-7-7L7 7M7-7L-7 7',
  end: 'M-7-7h14v14h-14z',
};

const Glyph = ({ kind }: Pick<Mark, 'kind'>) => <path class="glyph" d={glyphs[kind]} />;

export const MarkIcon = ({ kind }: Pick<Mark, 'kind'>) => (
  <svg class="flight-mark" data-kind={kind} viewBox="-15 -15 30 30" aria-hidden="true">
    <Glyph kind={kind} />
  </svg>
);

const captionOf = ({ name, time }: Mark) => `${name} · ${seconds(time)}`;
const collide = (a: Box, b: Box) =>
  Math.abs(a.y - b.y) < rowHeight && a.x < b.x + b.width && b.x < a.x + a.width;

const covers = (box: Box, { x, y }: Pixel) =>
  Math.abs(y - box.y) < rowHeight / 2 && box.x < x && x < box.x + box.width;

/** The place for a label: clear of the others, then off the track, then near its mark. */
function bestBox({ x, y, mark }: PlacedMark, taken: Box[], track: Pixel[], size: Pixel): Box {
  const width = captionOf(mark).length * pixelsPerCharacter + labelPadding;
  const lefts = [x + leaderLength, x - leaderLength - width].map((left) =>
    clamp(left, edgeMargin, size.x - width - edgeMargin),
  );
  const boxes = rowsTried
    .flatMap((row) => lefts.map((left) => ({ x: left, y: y + row * rowHeight, width })))
    .filter((box) => box.y > rowHeight / 2 && box.y < size.y - rowHeight / 2);
  const cost = (box: Box) =>
    Math.abs(box.y - y) / rowHeight +
    (track.some((point) => covers(box, point)) ? costsInRows.track : 0) +
    (taken.some((other) => collide(box, other)) ? costsInRows.label : 0);
  return leastBy(boxes, cost) ?? { x, y, width };
}

interface MarkLabelsProps {
  marks: PlacedMark[];
  size: Pixel;
  /** Points that the labels should leave uncovered. */
  track?: Pixel[];
}

export function MarkLabels({ marks, size, track = [] }: MarkLabelsProps) {
  const shown = marks.filter(({ x, y }) => x >= 0 && y >= 0 && x <= size.x && y <= size.y);
  const taken: Box[] = shown.map(({ x, y }) => ({ x: x - 10, y, width: 20 }));
  return (
    <>
      {shown.map((placed, nth) => {
        const { x, y, mark } = placed;
        const box = bestBox(placed, taken, track, size);
        taken.push(box);
        return (
          <g key={nth} class="flight-mark" data-kind={mark.kind}>
            <path class="leader" d={`M${x} ${y}L${clamp(x, box.x, box.x + box.width)} ${box.y}`} />
            <g transform={`translate(${x} ${y})`}>
              <Glyph kind={mark.kind} />
            </g>
            <rect
              x={box.x}
              y={box.y - labelHeight / 2}
              width={box.width}
              height={labelHeight}
              rx={5}
            />
            <text x={box.x + box.width / 2} y={box.y + 4}>
              {captionOf(mark)}
            </text>
          </g>
        );
      })}
    </>
  );
}
