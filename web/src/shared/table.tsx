import { type ComponentChildren, Fragment } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { language } from './labels';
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

/** A sortable, striped table. Rows are not reordered while the user points at them. */
export function Table<Row>({ label, rows, keyOf, classOf, detail, ...props }: TableProps<Row>) {
  const isPhone = useIsPhone();
  const columns = props.columns.filter((column) => !(isPhone && column.isLeftOutOnPhone));
  const [order, setOrder] = useState<Order>();
  const body = useRef<HTMLTableSectionElement>(null);
  const shown = useRef({ order, places: new Map<string, number>() });

  const isPointedAt =
    body.current?.matches(':hover') || body.current?.querySelector(':focus-visible');
  const { places } = shown.current;
  const isHeld = isPointedAt && shown.current.order === order;
  const sortBy = columns.find(({ title }) => title === order?.title)?.sortBy;
  const sorted = [...rows];
  if (order && sortBy) {
    const valueOf = isHeld ? (row: Row) => places.get(keyOf(row)) ?? null : sortBy;
    sorted.sort((a, b) => compare(valueOf(a), valueOf(b), isHeld ? 1 : order.direction));
  }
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
        aria-sort={current && (current > 0 ? 'ascending' : 'descending')}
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
      <tbody ref={body} onKeyDown={moveFocus}>
        {sorted.map((row, place) => {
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
    </table>
  );
}
