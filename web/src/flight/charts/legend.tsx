import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import type { Line as DrawnLine } from '../../shared/plot';
import { seriesColour } from '../../shared/theme';
import { printable } from '../source';
import type { LoadedCurve } from './curves';
import { CurrentReading } from './reading';
import type { Trace } from './traces';

const text = labels.flight.charts;

/** What the user can do with the lines of a chart that can be changed. */
export interface LineTools {
  actions: (line: number, isRight: boolean) => { label: string; run: () => void }[];
  onDragStart: (line: number, event: JSX.TargetedDragEvent<HTMLElement>) => void;
}

interface LegendProps {
  traces: Trace[];
  curves: LoadedCurve[];
  lines: DrawnLine[];
  tools?: LineTools;
}

function unitsText({ curves, lines }: LegendProps): string {
  const on = (isRight: boolean) => {
    const units = curves.flatMap(({ unit }, nth) =>
      !!lines[nth]!.isRight === isRight ? unit : [],
    );
    return printable([...new Set(units)].filter(Boolean).join(', '));
  };
  return [on(false), on(true) && text.onRight(on(true))].filter(Boolean).join(' · ');
}

/** The items of a chart's legend: each line with its reading, and then their units. */
export function Legend(props: LegendProps) {
  const { traces, curves, lines, tools } = props;
  const [opened, setOpened] = useState<string>();
  const item = (trace: Trace, nth: number) => {
    const [curve, { colour, isRight = false, isDashed }] = [curves[nth]!, lines[nth]!];
    const isOpen = opened === trace.key;
    return (
      <li
        key={trace.key}
        class={isOpen || curve.error ? 'line long' : 'line'}
        data-axis={isRight ? 'right' : 'left'}
        draggable={Boolean(tools)}
        onDragStart={(event) => tools?.onDragStart(nth, event)}
      >
        <button
          disabled={!tools}
          title={printable(trace.expression ?? trace.name)}
          aria-expanded={tools && isOpen}
          onClick={() => setOpened(isOpen ? undefined : trace.key)}
        >
          <span
            class={`swatch ${isDashed ? 'dashed' : ''}`}
            style={{ color: seriesColour(colour) }}
          />
          <span class="clipped">
            <bdi>{trace.name}</bdi>
          </span>
          {isRight && <span class="side" title={text.rightAxis} />}
          <CurrentReading trace={trace} curve={curve} />
        </button>
        {curve.error && <p class="line-error">{curve.error}</p>}
        {isOpen && (
          <div class="line-actions">
            {tools?.actions(nth, isRight).map(({ label, run }) => (
              <button
                key={label}
                class="chip"
                onClick={() => {
                  setOpened(undefined);
                  run();
                }}
              >
                {label}
              </button>
            ))}
          </div>
        )}
      </li>
    );
  };
  return (
    <>
      {traces.map(item)}
      <li class="muted">{unitsText(props)}</li>
    </>
  );
}
