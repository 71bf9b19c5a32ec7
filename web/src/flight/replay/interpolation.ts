// The value of a curve between its points. Nothing is carried across a gap.
import type { Reading } from '../../shared/format';
import type { Curve } from '../api';
import { firstFrom } from '../time';

/** Messages begin and end at different times, so a curve's ends hold for this long. */
const endHoldSeconds = 0.5;

/** The shorter way from one angle to another, in degrees. */
export const turnBetween = (from: number, to: number) =>
  to - from - 360 * Math.round((to - from) / 360);

/** The indices of the readings on either side of `time`, which are the same at a reading. */
export function bracketOf({ times, values }: Curve, time: number): [number, number] | undefined {
  const next = firstFrom(times, time);
  const after = Math.min(next, times.length - 1);
  const isAtEnd = next === 0 || next === times.length;
  if (isAtEnd && !(Math.abs(times[after]! - time) <= endHoldSeconds)) return undefined;
  const before = isAtEnd || times[after] === time ? after : after - 1;
  return values[before] === null || values[after] === null ? undefined : [before, after];
}

export function valueAt(
  curve: Curve | undefined,
  time: number,
  difference = (from: number, to: number) => to - from,
): Reading {
  const bracket = curve && bracketOf(curve, time);
  if (!bracket) return null;
  const [before, after] = bracket;
  const first = curve.values[before]!;
  if (before === after) return first;
  const fraction = (time - curve.times[before]!) / (curve.times[after]! - curve.times[before]!);
  return first + difference(first, curve.values[after]!) * fraction;
}

/** The value at `time`, or else the last reading before it, or else the first of all. */
export function lastKnown(curve: Curve | undefined, time: number): Reading {
  if (!curve) return null;
  const value = valueAt(curve, time);
  if (value !== null) return value;
  for (let index = firstFrom(curve.times, time) - 1; index >= 0; index--)
    if (curve.values[index] !== null) return curve.values[index]!;
  return curve.values.find((each) => each !== null) ?? null;
}
