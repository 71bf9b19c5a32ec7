// The value that a legend shows for the time under the pointer.
import { precise, type Reading, short } from '../../shared/format';
import { labels } from '../../shared/labels';
import type { Curve } from '../api';
import { useCell } from '../cell';
import { hasWholeLog, useLoaded } from '../source';
import { firstFrom, nearestTo } from '../time';
import { useView } from '../view';
import type { LoadedCurve } from './curves';
import { isThinnedAt } from './thinning';
import type { Trace } from './traces';

const text = labels.flight.charts;

function valueAt({ times, values }: Curve, time: number): Reading {
  const next = firstFrom(times, time);
  const isInGap = times[next] !== time && (next === times.length || values[next - 1] == null);
  return isInGap ? null : (values[nearestTo(times, time)] ?? null);
}

// A value that hardly varies, such as a coordinate, needs more than four digits to show a change.
function valueText({ values }: Curve, value: Reading): string {
  const isSteady =
    value !== null &&
    values.some((other) => other !== null && other !== value) &&
    values.every((other) => other === null || Math.abs((other - value) / value) < 1e-3);
  return isSteady ? precise(value) : short(value);
}

interface ReadingProps {
  trace: Trace;
  curve: LoadedCurve;
  time: number;
}

/** Asks for the records on either side of the time. */
function LoadedReading({ trace, curve, time }: ReadingProps) {
  const value = useLoaded(
    async () => valueAt(await trace.load([time, time + 1e-6], 1), time),
    [trace.key, time],
  );
  return <b>{value !== undefined && valueText(curve, value)}</b>;
}

/** The reading at the cursor, or else at the replay's moment or the selection. */
export function CurrentReading({ trace, curve }: Omit<ReadingProps, 'time'>) {
  const view = useView();
  const [cursor, moment] = [useCell(view.cursor), useCell(view.moment)];
  const selected = useCell(view.selection)?.time_s;
  const time = cursor ?? moment ?? selected;
  if (time === undefined || curve.times.length === 0) return <b />;
  const drawn = valueText(curve, valueAt(curve, time));
  if (!isThinnedAt(curve, time)) return <b>{drawn}</b>;
  if (hasWholeLog) return <LoadedReading trace={trace} curve={curve} time={time} />;
  return (
    <b class="thinned" title={text.thinnedMeans}>
      {text.about(drawn)}
    </b>
  );
}
