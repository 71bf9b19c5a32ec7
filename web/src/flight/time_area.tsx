// Anything drawn against the shared time axis, and the gestures that move that axis.
import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Range } from './api';
import { useCell } from './cell';
import { useView } from './view';
import { clamp, fractionOf, holds, overlaps, timeAt } from './time';

const dragPixels = 5;

/** Where a click fell. */
export interface Pick {
  time: number;
  secondsPerPixel: number;
  /** Pixels from the top. */
  y: number;
}

const percent = (fraction: number) => `${clamp(fraction, 0, 1) * 100}%`;

interface BandProps extends JSX.HTMLAttributes<HTMLSpanElement> {
  span: Range;
  /** The times at the parent's edges. */
  within: Range;
  tone?: string;
}

/** Marks a span of time, or a moment if `span` has no length. */
export function Band({ span, within, tone, ...rest }: BandProps) {
  if (!overlaps(span, within)) return null;
  const [left, right] = [fractionOf(within, span[0]), fractionOf(within, span[1])];
  const width = percent(Math.min(right, 1) - Math.max(left, 0));
  return <span {...rest} style={{ left: percent(left), width, '--tone': tone }} />;
}

function Hairlines() {
  const view = useView();
  const range = useCell(view.range);
  const lines = {
    cursor: useCell(view.cursor),
    moment: useCell(view.moment),
    pin: useCell(view.selection)?.time_s ?? null,
  };
  return (
    <>
      {Object.entries(lines).map(
        ([kind, time]) =>
          time !== null &&
          holds(range, time) && (
            <Band key={kind} class={`hairline ${kind}`} span={[time, time]} within={range} />
          ),
      )}
    </>
  );
}

/** Dragging the mouse zooms to the dragged span, or pans with Shift. Fingers pan and pinch. */
function useGestures(onPick?: (pick: Pick) => void) {
  const view = useView();
  const [marked, setMarked] = useState<Range>();
  const drag = useRef({ pointers: new Map<number, number>(), startX: 0, hasMoved: false }).current;
  type Pointing<Kind extends Event> = JSX.TargetedEvent<HTMLElement, Kind>;

  const placeOf = ({ currentTarget }: Pointing<MouseEvent>) => {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const timeOf = (x: number) => timeAt(view.range.value, clamp((x - left) / width, 0, 1));
    return { top, width, timeOf };
  };
  const marks = (event: PointerEvent) => event.pointerType === 'mouse' && !event.shiftKey;
  const release = ({ pointerId }: PointerEvent) => {
    drag.pointers.delete(pointerId);
    setMarked(undefined);
  };

  const handlers = {
    onPointerDown(event: Pointing<PointerEvent>) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.pointers.set(event.pointerId, event.clientX);
      Object.assign(drag, { startX: event.clientX, hasMoved: drag.pointers.size > 1 });
    },
    onPointerMove(event: Pointing<PointerEvent>) {
      const { width, timeOf } = placeOf(event);
      const [x, lastX] = [event.clientX, drag.pointers.get(event.pointerId)];
      view.cursor.set(timeOf(x));
      if (lastX === undefined) return;
      drag.hasMoved ||= Math.abs(x - drag.startX) > dragPixels;
      if (!drag.hasMoved) return;
      drag.pointers.set(event.pointerId, x);
      const otherX = [...drag.pointers].find(([id]) => id !== event.pointerId)?.[1];
      const apart = (from: number) => Math.max(Math.abs(from - otherX!), dragPixels);
      if (otherX !== undefined) view.zoom(apart(lastX) / apart(x), timeOf(otherX));
      else if (!marks(event)) view.pan((lastX - x) / width);
      else setMarked([timeOf(Math.min(x, drag.startX)), timeOf(Math.max(x, drag.startX))]);
    },
    onPointerUp(event: Pointing<PointerEvent>) {
      if (!drag.pointers.has(event.pointerId)) return;
      const { top, timeOf } = placeOf(event);
      const [from, to] = [drag.startX, event.clientX].sort((a, b) => a - b) as Range;
      if (!drag.hasMoved) {
        const secondsPerPixel = Math.abs(timeOf(to + 1) - timeOf(to - 1)) / 2;
        onPick?.({ time: timeOf(to), secondsPerPixel, y: event.clientY - top });
      } else if (marks(event) && to - from > dragPixels) {
        view.show([timeOf(from), timeOf(to)]);
      }
      release(event);
    },
    onPointerCancel: release,
    onPointerLeave: () => view.cursor.set(null),
    onDblClick: () => view.showFlight(),
    // A plain wheel scrolls the page. A pinch on a touchpad comes as a wheel with Ctrl.
    onWheel(event: Pointing<WheelEvent>) {
      const { width, timeOf } = placeOf(event);
      const { deltaX, deltaY, clientX } = event;
      if (event.ctrlKey || event.metaKey)
        view.zoom(Math.exp(clamp(deltaY, -30, 30) / 100), timeOf(clientX));
      else if (Math.abs(deltaX) > Math.abs(deltaY)) view.pan(deltaX / width);
      else return;
      event.preventDefault();
    },
  };
  return { marked, handlers };
}

interface TimeAreaProps extends JSX.HTMLAttributes<HTMLDivElement> {
  onPick?: (pick: Pick) => void;
  children: ComponentChildren;
}

export function TimeArea({ onPick, children, ...rest }: TimeAreaProps) {
  const { marked, handlers } = useGestures(onPick);
  const { range } = useView();
  return (
    <div {...rest} class="surface" {...handlers}>
      {children}
      {marked && <Band class="marked" span={marked} within={range.value} />}
      <Hairlines />
    </div>
  );
}
