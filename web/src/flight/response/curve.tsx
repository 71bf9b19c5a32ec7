import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { fixed, short, withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import type { Range } from '../api';
import { fractionOf, nearestTo, ticksOf, timeAt } from '../time';
import type { StepResponse } from './api';

const text = labels.response;
const settledWithin = 0.1;

export const milliseconds = (time: number) => withUnit(time * 1000, labels.units.milliseconds);

export interface ColouredResponse {
  response: StepResponse;
  /** An index into the theme's series colours. */
  colour: number;
}

interface StepPlotProps {
  name: string;
  shown: ColouredResponse;
  /** The loop's responses with other gains, which are drawn thinly. */
  others: ColouredResponse[];
  /** The values at the bottom and the top edge. */
  values: Range;
}

/** The values that hold every one of these responses, so that their plots can be compared. */
export function valuesFor(responses: StepResponse[]): Range {
  const highs = responses.map(({ curve }) => Math.max(...curve.high));
  return [-0.05, Math.max(1.25, ...highs) + 0.06];
}

/** A step response against the demand. It is drawn in percent of its box, so it fits any width. */
export function StepPlot({ name, shown, others, values }: StepPlotProps) {
  const [pointed, setPointed] = useState<number | null>(null);
  const { curve, peak_s } = shown.response;
  const ends = [shown, ...others].map(({ response }) => response.curve.time_s.at(-1)!);
  const times: Range = [0, Math.max(...ends)];
  const x = (time: number) => 100 * fractionOf(times, time);
  const y = (value: number) => 100 * (1 - fractionOf(values, value));
  const pointsOf = (time_s: number[], line: number[]) =>
    line.map((value, nth) => `${x(time_s[nth]!)},${y(value)}`);
  const band = [
    ...pointsOf(curve.time_s, curve.high),
    ...pointsOf(curve.time_s, curve.low).reverse(),
  ];
  const timeTicks = ticksOf(times, 5).map(({ time }) => time);
  const valueTicks = ticksOf(values, 6).map(({ time }) => time || 0);

  const point = ({ currentTarget, clientX }: JSX.TargetedPointerEvent<HTMLElement>) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(timeAt(times, (clientX - left) / width));
  };
  const marked = nearestTo(curve.time_s, pointed ?? peak_s);
  const [time, value] = [curve.time_s[marked]!, curve.value[marked]!];

  return (
    <div class="step-plot" style={{ '--tone': seriesColour(shown.colour) }}>
      <div onPointerMove={point} onPointerDown={point} onPointerLeave={() => setPointed(null)}>
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={text.curve(name)}
        >
          <rect
            class="corridor"
            width="100"
            y={y(1 + settledWithin)}
            height={y(1 - settledWithin) - y(1 + settledWithin)}
          />
          <path class="grid" d={timeTicks.map((tick) => `M${x(tick)} 0v100`).join('')} />
          <path class="grid" d={valueTicks.map((tick) => `M0 ${y(tick)}h100`).join('')} />
          <path class="demand" d={`M0 ${y(1)}h100`} />
          {others.map(({ response: other, colour }, nth) => (
            <polyline
              key={nth}
              class="other"
              style={{ '--tone': seriesColour(colour) }}
              points={pointsOf(other.curve.time_s, other.curve.value).join(' ')}
            />
          ))}
          <polygon points={band.join(' ')} />
          <polyline points={pointsOf(curve.time_s, curve.value).join(' ')} />
        </svg>
        {timeTicks.map((tick) => (
          <span key={`t${tick}`} class="time-label" style={{ left: `${x(tick)}%` }}>
            {tick === timeTicks.at(-1) ? milliseconds(tick) : fixed(tick * 1000)}
          </span>
        ))}
        {valueTicks.map((tick) => (
          <span key={tick} class="value-label" style={{ top: `${y(tick)}%` }}>
            {short(tick)}
          </span>
        ))}
        <i style={{ left: `${x(time)}%`, top: `${y(value)}%` }} />
        {pointed !== null && (
          <output>
            {text.reading(
              milliseconds(time),
              fixed(value, 2),
              fixed(curve.high[marked]! - value, 2),
            )}
          </output>
        )}
      </div>
    </div>
  );
}
