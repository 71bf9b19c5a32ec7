// Loading a chart's curves, and making them ready to draw.
import { useMemo } from 'preact/hooks';
import type { DescribedCurve, Range } from '../api';
import { hasWholeLog, printable, useLoaded } from '../source';
import { firstFrom, lengthOf } from '../time';
import { useView } from '../view';
import type { Trace } from './traces';

const overviewBuckets = 400;
const bucketsInView = () => Math.min(innerWidth * 0.55, 1400);
// Lines share an axis while the one that varies most still fills this part of it.
const minFilledPart = 0.25;

/** A trace's points, or the reason why it has none. */
export interface LoadedCurve extends DescribedCurve {
  error?: string;
}

const noCurve: LoadedCurve = {
  count: 0,
  times: [],
  values: [],
  offsets: [],
  lengths: [],
  skips: [],
  unit: '',
  file: 0,
  fields: [],
};

/**
 * Replaces a part of the coarse curve by the fine one. The rest stays, so that a zoom or pan never
 * shows a blank.
 */
function spliced(coarse: LoadedCurve, fine: LoadedCurve): LoadedCurve {
  if (fine.times.length === 0) return fine.error ? fine : coarse;
  const begin = firstFrom(coarse.times, fine.times[0]!);
  const end = firstFrom(coarse.times, fine.times.at(-1)! + 1e-7);
  const join = <T>(outer: T[], inner: T[]) => outer.slice(0, begin).concat(inner, outer.slice(end));
  return {
    ...fine,
    times: join(coarse.times, fine.times),
    values: join(coarse.values, fine.values),
    offsets: join(coarse.offsets, fine.offsets),
    lengths: join(coarse.lengths, fine.lengths),
    skips: join(coarse.skips, fine.skips),
  };
}

/**
 * The window to load for a view: wider than it, and on a grid. A pan then seldom needs new points,
 * and those that it shows do not flicker.
 */
function windowAround(range: Range): { span: Range; buckets: number } {
  const step = 2 ** (Math.round(Math.log2(lengthOf(range))) - 1);
  const first = Math.floor(range[0] / step - 0.5);
  const steps = Math.ceil(lengthOf(range) / step) + 2;
  const bucketsInStep = Math.ceil((bucketsInView() * step) / lengthOf(range));
  return { span: [first * step, (first + steps) * step], buckets: steps * bucketsInStep };
}

async function loadAll(traces: Trace[], range: Range, buckets: number) {
  const failed = ({ message }: Error): LoadedCurve => ({ ...noCurve, error: printable(message) });
  const entries = traces.map(
    async ({ key, load }) => [key, await load(range, buckets).catch(failed)] as const,
  );
  return new Map<string, LoadedCurve>(await Promise.all(entries));
}

function boundsOf(curves: LoadedCurve[]): Range {
  let [min, max] = [Infinity, -Infinity];
  for (const value of curves.flatMap(({ values }) => values)) {
    if (value !== null) [min, max] = [Math.min(min, value), Math.max(max, value)];
  }
  return [min, max];
}

function canShareAxis(standing: LoadedCurve[], added: LoadedCurve): boolean {
  if (standing.some(({ unit }) => unit && added.unit && unit !== added.unit)) return false;
  const [old, own] = [boundsOf(standing), boundsOf([added])];
  const spans = [old, own].map(([min, max]) => max - min);
  if (spans.some((span) => span < 0)) return true;
  const together = Math.max(old[1], own[1]) - Math.min(old[0], own[0]);
  // A steady line, such as a limit, is meant to be read against the others.
  const needed = spans.includes(0) ? Math.max(...spans) : Math.min(...spans) * 4;
  return Math.min(Math.max(...spans), needed) >= together * minFilledPart;
}

/** For each trace, whether it is drawn against the right axis. */
function onRight(traces: Trace[], curves: LoadedCurve[]): boolean[] {
  const left = curves.filter((_, nth) => (traces[nth]!.axis ?? 'left') === 'left');
  return traces.map(({ axis }, nth) => {
    if (axis !== 'auto') return axis === 'right';
    if (!canShareAxis(left, curves[nth]!)) return true;
    left.push(curves[nth]!);
    return false;
  });
}

export function useCurves(traces: Trace[], range: Range) {
  const { extent } = useView();
  const keys = traces.map(({ key }) => key).join('\n');
  const coarse = useLoaded(() => loadAll(traces, extent, overviewBuckets), [keys]);
  const { span, buckets } = windowAround(range);
  const fine = useLoaded(
    async () => (hasWholeLog ? loadAll(traces, span, buckets) : undefined),
    [keys, hasWholeLog && [...span, buckets].join()],
  );
  const whole = ({ key }: Trace) => coarse?.get(key) ?? noCurve;
  return {
    curves: useMemo(
      () => traces.map((trace) => spliced(whole(trace), fine?.get(trace.key) ?? noCurve)),
      [keys, coarse, fine],
    ),
    // The whole log decides, so that a line does not change sides in a zoom.
    isRight: useMemo(
      () => onRight(traces, traces.map(whole)),
      [keys, coarse, traces.map(({ axis }) => axis).join()],
    ),
  };
}
