import { fixed, withUnit } from '../shared/format';
import { labels } from '../shared/labels';
import type { Range, Span } from './api';

export const rangeOf = ({ begin_s, end_s }: Span): Range => [begin_s, end_s];
export const lengthOf = ([from, to]: Range) => to - from;
export const timeAt = (range: Range, fraction: number) => range[0] + lengthOf(range) * fraction;
export const fractionOf = (range: Range, time: number) => (time - range[0]) / lengthOf(range);
export const holds = ([from, to]: Range, time: number) => from <= time && time <= to;
export const overlaps = (a: Range, b: Range) => a[0] <= b[1] && b[0] <= a[1];
export const clamp = (value: number, min: number, max: number) =>
  Math.min(Math.max(value, min), max);

export const seconds = (time: number, digits = 1) => withUnit(time, labels.units.seconds, digits);

/** The least of 1, 2, 5, 10, 20… that is not below `size`. */
export function roundStep(size: number): number {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((step) => step * power >= size) ?? 10);
}

/** At most about `count` round times, for a ruler. */
export function ticksOf(range: Range, count: number) {
  const step = roundStep(lengthOf(range) / count);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const ticks = [];
  for (let nth = Math.ceil(range[0] / step); nth * step <= range[1]; nth++)
    ticks.push({ time: nth * step, label: fixed(nth * step || 0, digits) });
  return ticks;
}

/** The index of the first of the rising `times` that is not before `time`. */
export function firstFrom(times: number[], time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle]! < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The index of the nearest of the rising `times` (the first, of equal ones), or -1 if there are
 * none.
 */
export function nearestTo(times: number[], time: number): number {
  const after = firstFrom(times, time);
  const [earlier, later] = [times[after - 1], times[after]];
  if (earlier === undefined) return later === undefined ? -1 : after;
  return later !== undefined && later - time < time - earlier ? after : firstFrom(times, earlier);
}

export function leastBy<T>(items: T[], measure: (item: T) => number): T | undefined {
  let least: { item: T; size: number } | undefined;
  for (const item of items) {
    const size = measure(item);
    if (!least || size < least.size) least = { item, size };
  }
  return least?.item;
}
