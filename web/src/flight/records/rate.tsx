// How often a type was logged: in all, and over time.
import { fixed, short } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Plot } from '../../shared/plot';
import { seriesColour } from '../../shared/theme';
import type { StreamRate } from '../api';
import { useCell } from '../cell';
import { ChartLane } from '../charts/lane';
import { ask, useLoaded, windowOf } from '../source';
import { holds, lengthOf, nearestTo, roundStep } from '../time';
import { TimeArea } from '../time_area';
import { Onsets, useTicks } from '../time_bar';
import { useView } from '../view';
import { queryOf } from './queries';

const text = labels.records.rate;
const rateBuckets = 300;
const minBucketSeconds = 1;

const hertzText = (hertz: number) => short(+hertz.toPrecision(3));

/** Such as "10 Hz", for a row of the list of types. */
export function briefRate({ hertz, uneven }: StreamRate): string {
  if (hertz === null) return text.once;
  return `${uneven ? '≈\u00a0' : ''}${hertzText(hertz)}\u00a0${labels.units.hertz}`;
}

/** The same in a sentence, with what the number leaves out. */
export function rateInWords({ hertz, uneven, gaps }: StreamRate): string {
  if (hertz === null) return text.onceMeans;
  const rate = (uneven ? text.mean : text.steady)(hertzText(hertz));
  return gaps > 0 ? text.apartFromGaps(rate, gaps, fixed(gaps)) : rate;
}

/** Plots the records a second of some streams together, or of all. */
export function RateChart({ streams, name }: { streams?: number[]; name: string }) {
  const view = useView();
  const [range, cursor] = [useCell(view.range), useCell(view.cursor)];
  // Buckets begin at round times, so that a pan does not change them and make the line flicker.
  const step = roundStep(Math.max(minBucketSeconds, lengthOf(range) / rateBuckets));
  const [first, last] = [Math.floor(range[0] / step) - 1, Math.ceil(range[1] / step) + 1];
  const rates = useLoaded(async () => {
    const hertz = await ask<number[]>('rate', {
      ...queryOf(view, streams),
      ...windowOf([first * step, last * step], last - first),
    });
    // Beyond either end of the log the rate is unknown, not zero.
    const isLogged = (nth: number) =>
      [nth, nth + 1].every((edge) => holds(view.logged, (first + edge) * step));
    return {
      times: hertz.map((_, nth) => (first + nth + 0.5) * step),
      lines: [{ colour: 0, values: hertz.map((value, nth) => (isLogged(nth) ? value : null)) }],
    };
  }, [first, last, step, streams?.join()]);
  const { times = [], lines = [] } = rates ?? {};
  const atCursor = cursor === null ? undefined : lines[0]?.values[nearestTo(times, cursor)];
  const legend = (
    <>
      <li>
        <button disabled>
          <span class="swatch" style={{ background: seriesColour(0) }} />
          <span class="clipped">{name}</span>
          <b>
            {atCursor === null ? labels.unavailable : atCursor !== undefined && hertzText(atCursor)}
          </b>
        </button>
      </li>
      <li class="muted">{labels.units.hertz}</li>
    </>
  );
  const gridTimes = useTicks(range).map(({ time }) => time);
  return (
    <ChartLane legend={legend}>
      <Plot
        label={name}
        times={times}
        lines={lines}
        range={range}
        gridTimes={gridTimes}
        startsAtZero
      />
      <TimeArea>
        <Onsets range={range} />
      </TimeArea>
    </ChartLane>
  );
}
