// The questions about a session's records. `streams` narrows them, and without it all count.
import type { ListedRecord, RecordPlace } from '../api';
import { ask } from '../source';
import type { FlightView, Selection } from '../view';

export const queryOf = ({ subject: { session } }: FlightView, streams?: number[]) => ({
  session,
  ...(streams && { streams: streams.join() }),
});

/** Up to `count` records in time order, of which the first has `first` before it. */
export const loadRecords = (
  view: FlightView,
  streams: number[] | undefined,
  first: number,
  count: number,
) => ask<ListedRecord[]>('records', { ...queryOf(view, streams), first, count });

/** Where a selection lies among the records or, if it is no record, where the time does. */
export const loadPlace = (
  view: FlightView,
  streams: number[] | undefined,
  time: number,
  selection?: Selection,
) =>
  ask<RecordPlace>('record_place', {
    ...queryOf(view, streams),
    from: time,
    ...(selection && { file: selection.file, offset: selection.offset }),
  });

export function selectRecord(view: FlightView, { file, offset, length, time_s }: ListedRecord) {
  view.select({ file, offset, length, time_s });
}
