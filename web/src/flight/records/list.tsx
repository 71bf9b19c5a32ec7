// A page of records, which follows the selection and the charts.
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels } from '../../shared/labels';
import { type Column, Table } from '../../shared/table';
import { useIsPhone } from '../../shared/theme';
import type { ListedRecord } from '../api';
import { useCell } from '../cell';
import { loadEntry, printable, useLoaded } from '../source';
import { clamp, holds } from '../time';
import { type FlightView, type Selection, useView } from '../view';
import { loadPlace, loadRecords, selectRecord } from './queries';

const text = labels.records.records;
const pageLength = 10;
const rowsAboveSelection = 3;

/** Where the list is to stand: at a place in it, at a time, or round a selection. */
type Anchor = { first: number } | { time: number; selection?: Selection };

interface Page {
  anchor: Anchor;
  first: number;
  /** How many of the list's records it has. A selection that is no record adds a row to these. */
  count: number;
  total: number;
  rows: ListedRecord[];
}

const isSelected = (row: ListedRecord, selection: Selection | null) =>
  row.file === selection?.file &&
  holds([row.offset, row.offset + row.length - 1], selection.offset);

/** A ULog's text or parameter belongs to no type, but is shown in its place among the records. */
async function rowOfHeader(selection: Selection): Promise<ListedRecord | undefined> {
  const { file, time_s } = selection;
  const entry = await loadEntry(selection);
  if (entry?.kind !== 'header' || time_s === undefined) return undefined;
  const { name, offset, length, fields = [] } = entry;
  const preview = fields.map((field) => `${field.name} ${field.text}`).join('  ');
  return { file, offset, length, time_s, name, label: name, preview };
}

async function loadPage(view: FlightView, streams: number[] | undefined, anchor: Anchor) {
  const counts = (streams ?? [...view.streams.keys()]).map((nth) => view.streams[nth]!.count);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const pageFrom = async (wanted: number, lastFirst: number): Promise<Page> => {
    const first = clamp(wanted, 0, Math.max(lastFirst, 0));
    const rows = await loadRecords(view, streams, first, pageLength);
    return { anchor, first, count: rows.length, total, rows };
  };
  if ('first' in anchor) return pageFrom(anchor.first, total - 1);

  const { time, selection } = anchor;
  const { place, stream } = await loadPlace(view, streams, time, selection);
  const page = await pageFrom(place - (selection ? rowsAboveSelection : 0), total - pageLength);
  const header = selection && stream === null && (await rowOfHeader(selection));
  if (header) page.rows.splice(place - page.first, 0, header);
  return page;
}

/** The page round the selection while that is in view, or else from the left edge of the charts. */
function usePage(streams: number[] | undefined) {
  const view = useView();
  const [range, selection] = [useCell(view.range), useCell(view.selection)];
  const selected = selection?.time_s;
  const isInView = selected !== undefined && holds(range, selected);
  // A step through the file selects bytes without knowing their time.
  const anchorAt = (isOfSelection: boolean): Anchor =>
    selection && isOfSelection ? { time: selected ?? range[0], selection } : { time: range[0] };
  const [anchor, setAnchor] = useState(() => anchorAt(isInView || selected === undefined));
  const page = useLoaded(() => loadPage(view, streams, anchor), [anchor]);
  const before = useRef({ range, selection, streams: streams?.join() });
  useEffect(() => {
    const now = { range, selection, streams: streams?.join() };
    const isNew = selection !== null && selection !== before.current.selection;
    const hasPanned = range !== before.current.range;
    const mustMove =
      now.streams !== before.current.streams ||
      (isNew && !page?.rows.some((row) => isSelected(row, selection))) ||
      (hasPanned && !isInView);
    before.current = now;
    if (mustMove) setAnchor(anchorAt(isInView || (selected === undefined && !hasPanned)));
  }, [range, selection, streams?.join()]);

  // A second click may come before the first has been answered.
  const first = 'first' in anchor ? anchor.first : (page?.first ?? 0);
  return { page, first, goTo: (place: number) => setAnchor({ first: Math.max(place, 0) }) };
}

const previewOf = ({ preview }: ListedRecord) => (
  <div class="muted mono clipped">{printable(preview)}</div>
);

export function RecordList({ streams }: { streams?: number[] }) {
  const view = useView();
  const selection = useCell(view.selection);
  const { page, first, goTo } = usePage(streams);
  const isPhone = useIsPhone();
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (page && 'selection' in page.anchor)
      list.current?.querySelector('.selected')?.scrollIntoView({ block: 'nearest' });
  }, [page]);
  if (!page) return null;

  const columns: Column<ListedRecord>[] = [
    { title: text.time, width: 84, isNumeric: true, cell: ({ time_s }) => fixed(time_s, 3) },
    {
      title: text.name,
      width: 200,
      cell: (record) => (
        <button
          class="link-like"
          aria-current={isSelected(record, selection)}
          onClick={() => selectRecord(view, record)}
        >
          {printable(record.label)}
        </button>
      ),
    },
    {
      title: text.values,
      isLeftOutOnPhone: true,
      cell: previewOf,
    },
  ];
  const [isAtStart, isAtEnd] = [first === 0, first + pageLength >= page.total];
  const turns: [label: string, place: number, isDisabled: boolean][] = [
    [text.first, 0, isAtStart],
    [text.earlier, first - pageLength, isAtStart],
    [text.later, first + pageLength, isAtEnd],
    [text.last, page.total - pageLength, isAtEnd],
  ];
  return (
    <div class="record-list" ref={list}>
      <div class="pager">
        <b>{text.title}</b>
        <span class="muted shown">
          {text.shown(fixed(page.first + 1), fixed(page.first + page.count), fixed(page.total))}
        </span>
        <span class="buttons">
          {turns.map(([label, place, isDisabled]) => (
            <button key={label} class="button" disabled={isDisabled} onClick={() => goTo(place)}>
              {label}
            </button>
          ))}
        </span>
      </div>
      <Table
        label={text.title}
        columns={columns}
        rows={page.rows}
        detail={isPhone ? previewOf : undefined}
        keyOf={({ file, offset }) => `${file} ${offset}`}
        classOf={(row) => (isSelected(row, selection) ? 'selected' : '')}
      />
    </div>
  );
}
