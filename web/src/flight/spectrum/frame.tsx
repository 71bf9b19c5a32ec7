import type { ComponentChildren, JSX } from 'preact';
import { useIsPhone } from '../../shared/theme';
import type { Range } from '../api';
import { fractionOf, ticksOf, timeAt } from '../time';

export interface Spot {
  x: number;
  y: number;
}

interface FrameProps {
  x: Range;
  y: Range;
  /** Without it, the horizontal axis has no labels. */
  xUnit?: string;
  yTicks: number;
  onHover: (spot: Spot | null) => void;
  onPick?: (spot: Spot) => void;
  children: ComponentChildren;
}

export const share = (range: Range, value: number) => `${100 * fractionOf(range, value)}%`;

/** Two rulers and their grid, around an area that its children fill. */
export function Frame({ x, y, xUnit, yTicks, onHover, onPick, children }: FrameProps) {
  const spotOf = (event: JSX.TargetedMouseEvent<HTMLElement>): Spot => {
    const { left, bottom, width, height } = event.currentTarget.getBoundingClientRect();
    return {
      x: timeAt(x, (event.clientX - left) / width),
      y: timeAt(y, (bottom - event.clientY) / height),
    };
  };
  const columns = ticksOf(x, useIsPhone() ? 6 : 12);
  return (
    <div
      class={`frequency-frame ${xUnit ? 'has-ruler' : ''}`}
      onPointerMove={(event) => onHover(spotOf(event))}
      onPointerLeave={() => onHover(null)}
      onClick={(event) => onPick?.(spotOf(event))}
    >
      {columns.map(({ time, label }, nth) => (
        <div key={label} class="upright" style={{ left: share(x, time) }}>
          {xUnit && <span>{nth === 0 ? `${label}\u00a0${xUnit}` : label}</span>}
        </div>
      ))}
      {ticksOf(y, yTicks).map(({ time, label }) => (
        <div key={label} class="level" style={{ bottom: share(y, time) }}>
          <span>{label}</span>
        </div>
      ))}
      {children}
    </div>
  );
}
