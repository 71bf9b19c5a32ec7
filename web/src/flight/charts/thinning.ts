// Where a curve lacks some of its records.
import type { Curve, Range } from '../api';
import { firstFrom } from '../time';

/** Whether records are left out between the points on either side of a time. */
export function isThinnedAt({ times, skips }: Curve, time: number): boolean {
  const next = firstFrom(times, time);
  return times[next] !== time && (skips[next - 1] ?? 0) > 0;
}

/** The spans of a saved curve that lie outside its exact ones, and lack records. */
export function thinnedSpans({ times, skips, exact }: Curve): Range[] {
  if (!exact || times.length === 0) return [];
  const edges = [times[0]!, ...exact.flat(), times.at(-1)!];
  const spans: Range[] = [];
  for (let nth = 0; nth < edges.length; nth += 2) spans.push([edges[nth]!, edges[nth + 1]!]);
  const lacksRecords = ([from, to]: Range) =>
    skips.slice(firstFrom(times, from), firstFrom(times, to)).some((count) => count > 0);
  return spans.filter(lacksRecords);
}
