import { useEffect, useState } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels } from '../../shared/labels';
import { type Column, Table } from '../../shared/table';
import type { ListedRecord } from '../api';
import { useCell } from '../cell';
import { type FlightView, useView } from '../view';
import { ask, printable, useLoaded } from '../source';

const text = labels.records.records;
const pageLength = 10;

/** Loads the records of `streams`, or without it those of all streams. */
export function loadRecords(
  { subject: { session } }: FlightView,
  streams: number[] | undefined,
  from: number,
  count: number,
  skip = 0,
) {
  const chosen = streams && { streams: streams.join() };
  return ask<ListedRecord[]>('records', { session, from, count, skip, ...chosen });
}

export function selectRecord(view: FlightView, { offset, length, time_s }: ListedRecord) {
  view.select({ file: view.session.file, offset, length, time_s });
}

/** A page of records, from the selected time or else from the left edge of the charts. */
export function RecordList({ streams }: { streams?: number[] }) {
  const view = useView();
  const [range, selection] = [useCell(view.range), useCell(view.selection)];
  const [page, setPage] = useState({ from: range[0], skip: 0 });
  const records =
    useLoaded(
      () => loadRecords(view, streams, page.from, pageLength + 1, page.skip),
      [page, streams?.join()],
    ) ?? [];
  const rows = records.slice(0, pageLength);
  useEffect(() => setPage({ from: range[0], skip: 0 }), [range, streams?.join()]);
  useEffect(() => {
    const isListed = rows.some(({ offset }) => offset === selection?.offset);
    if (selection?.time_s !== undefined && !isListed)
      setPage({ from: selection.time_s - 0.001, skip: 0 });
  }, [selection]);

  const columns: Column<ListedRecord>[] = [
    { title: text.time, width: 90, isNumeric: true, cell: ({ time_s }) => fixed(time_s, 3) },
    {
      title: text.name,
      width: 190,
      cell: (record) => (
        <button class="link-like" onClick={() => selectRecord(view, record)}>
          {printable(record.name)}
        </button>
      ),
    },
    {
      title: text.values,
      isLeftOutOnPhone: true,
      cell: ({ preview }) => <span class="muted mono">{printable(preview)}</span>,
    },
  ];
  const turn = (by: number) => () => setPage({ ...page, skip: page.skip + by });
  return (
    <>
      <Table
        label={text.title}
        columns={columns}
        rows={rows}
        keyOf={({ offset }) => String(offset)}
        classOf={({ offset }) => (offset === selection?.offset ? 'selected' : '')}
      />
      <span class="buttons">
        <button class="button" disabled={page.skip === 0} onClick={turn(-pageLength)}>
          {text.earlier}
        </button>
        <button class="button" disabled={records.length <= pageLength} onClick={turn(pageLength)}>
          {text.later}
        </button>
      </span>
    </>
  );
}
