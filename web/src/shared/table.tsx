import { type ComponentChildren, Fragment } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { fixed } from './format';
import { labels, language } from './labels';
import { useIsPhone } from './theme';
import './table.css';

type SortValue = string | number | null;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Makes the column sortable. `null` sorts last, in either direction. */
  sortBy?: (row: Row) => SortValue;
  /** The width is in pixels. Columns without one share what is left. */
  width?: number;
  isNumeric?: boolean;
  isLeftOutOnPhone?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string;
  classOf?: (row: Row) => string;
  /** The result is shown below the row, across the table, unless it is null. */
  detail?: (row: Row) => ComponentChildren;
  /** Only so many rows are drawn, until the user asks for as many more. */
  rowsAtFirst?: number;
}

interface Order {
  title: string;
  direction: 1 | -1;
}

const collator = new Intl.Collator(language, { numeric: true });

function compare(a: SortValue, b: SortValue, direction: number): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === 'number' && typeof b === 'number') return (a - b) * direction;
  return collator.compare(String(a), String(b)) * direction;
}

// Arrow keys move between the buttons of the rows, as in a grid.
function moveFocus(event: KeyboardEvent) {
  const cell = (event.target as Element).closest<HTMLTableCellElement>('tr.row > td');
  if (!cell || !event.key.startsWith('Arrow') || event.altKey) return;
  const row = cell.parentElement as HTMLTableRowElement;
  const rows = [...row.parentElement!.querySelectorAll<HTMLTableRowElement>(':scope > tr.row')];
  const isVertical = event.key === 'ArrowUp' || event.key === 'ArrowDown';
  const line = isVertical ? rows.map(({ cells }) => cells[cell.cellIndex]) : [...row.cells];
  if (event.key === 'ArrowUp' || event.key === 'ArrowLeft') line.reverse();
  const buttons = line.slice(line.indexOf(cell) + 1).map((next) => next?.querySelector('button'));
  buttons.find(Boolean)?.focus();
  event.preventDefault();
}

const holdMs = 2000;

/** Whether the user has just pointed at the rows, or moved among them. */
function useHold() {
  const [isHeld, setHeld] = useState(false);
  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);
  const hold = () => {
    setHeld(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHeld(false), holdMs);
  };
  return { isHeld, hold };
}

// A browser takes the focus from a row that is moved.
function useKeptFocus(body: { current: HTMLElement | null }) {
  const focused = body.current?.querySelector<HTMLElement>(':focus');
  useLayoutEffect(() => {
    if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
  });
}

/**
 * A sortable, striped table. For a moment after the user has pointed at a row, the rows keep their
 * places, and the heading says so.
 */
export function Table<Row>({ label, rows, keyOf, classOf, detail, ...props }: TableProps<Row>) {
  const isPhone = useIsPhone();
  const columns = props.columns.filter((column) => !(isPhone && column.isLeftOutOnPhone));
  const [order, setOrder] = useState<Order>();
  const { rowsAtFirst = Infinity } = props;
  const [limit, setLimit] = useState(rowsAtFirst);
  const body = useRef<HTMLTableSectionElement>(null);
  const shown = useRef({ order, places: new Map<string, number>() });
  const { isHeld, hold } = useHold();
  useKeptFocus(body);

  const sortBy = columns.find(({ title }) => title === order?.title)?.sortBy;
  const inOrder = [...rows];
  if (order && sortBy) inOrder.sort((a, b) => compare(sortBy(a), sortBy(b), order.direction));
  const { places } = shown.current;
  const placeOf = (row: Row) => places.get(keyOf(row)) ?? -1;
  const keepsPlaces =
    isHeld && order && shown.current.order === order && rows.every((row) => placeOf(row) >= 0);
  const sorted = keepsPlaces ? [...rows].sort((a, b) => placeOf(a) - placeOf(b)) : inOrder;
  const isOutOfOrder = sorted.some((row, place) => row !== inOrder[place]);
  shown.current = { order, places: new Map(sorted.map((row, place) => [keyOf(row), place])) };

  const heading = ({ title, sortBy, isNumeric, width }: Column<Row>) => {
    const current = order?.title === title ? order.direction : undefined;
    const isAscendingNext = current ? current < 0 : !isNumeric;
    const sort = () => setOrder({ title, direction: isAscendingNext ? 1 : -1 });
    return (
      <th
        key={title}
        scope="col"
        class={isNumeric ? 'numeric' : ''}
        style={{ width }}
        aria-sort={current && (isOutOfOrder ? 'other' : current > 0 ? 'ascending' : 'descending')}
        title={current && isOutOfOrder ? labels.table.held : undefined}
      >
        {sortBy ? <button onClick={sort}>{title}</button> : title}
      </th>
    );
  };

  return (
    <table class="table" aria-label={label}>
      <thead>
        <tr>{columns.map(heading)}</tr>
      </thead>
      <tbody
        ref={body}
        onKeyDown={moveFocus}
        onKeyUp={hold}
        onPointerMove={hold}
        onPointerDown={hold}
      >
        {sorted.slice(0, limit).map((row, place) => {
          const classes = `${place % 2 ? 'striped' : ''} ${classOf?.(row) ?? ''}`;
          const below = detail?.(row);
          return (
            <Fragment key={keyOf(row)}>
              <tr class={`row ${classes}`}>
                {columns.map(({ title, cell, isNumeric }) => (
                  <td key={title} class={isNumeric ? 'numeric' : ''}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
              {below && (
                <tr class={`detail ${classes}`}>
                  <td colSpan={columns.length}>{below}</td>
                </tr>
              )}
            </Fragment>
          );
        })}
      </tbody>
      {rows.length > limit && (
        <tfoot>
          <tr>
            <td colSpan={columns.length}>
              <button class="link-like" onClick={() => setLimit(limit + rowsAtFirst)}>
                {labels.table.more(fixed(limit), fixed(rows.length))}
              </button>
            </td>
          </tr>
        </tfoot>
      )}
    </table>
  );
}
