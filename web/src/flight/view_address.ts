// Each flight's own part of the address: the time shown, the replay's moment and the chosen record.
import { numbersIn, setting } from './address';
import type { Cell } from './cell';
import { fileKey } from './subjects';
import type { FlightView, Selection } from './view';

const timeText = (seconds: number) => String(+seconds.toFixed(6));

/** Sets a cell from a setting, and then keeps each up to date with the other. */
function tie<T>(
  name: string,
  cell: Cell<T>,
  toText: (value: T) => string | null,
  restore: (text: string | null) => void,
): () => void {
  const kept = setting(name);
  let isCopying = false;
  const once = (copy: () => void) => {
    if (isCopying) return;
    isCopying = true;
    copy();
    isCopying = false;
  };
  restore(kept.value);
  const stops = [
    kept.listen((text) => once(() => restore(text))),
    cell.listen((value) => once(() => kept.set(toText(value)))),
  ];
  return () => stops.forEach((stop) => stop());
}

// The claim that led to a record is not kept: a link could then put any words beside real bytes.
function selectionText(view: FlightView, { file, offset, length, time_s, fields }: Selection) {
  const log = fileKey(view.opening.report.files[file]!);
  const time = time_s === undefined ? '' : timeText(time_s);
  return [log, offset, length, time, ...(fields ?? [])].join();
}

function selectionIn(view: FlightView, text: string | null): Selection | null {
  const [log, offsetText, lengthText, timeText = '', ...fields] = text?.split(',') ?? [];
  const { files } = view.opening.report;
  const file = files.findIndex((each) => fileKey(each) === log);
  const [offset, length] = [Number(offsetText), Number(lengthText)];
  const isInLog = offset >= 0 && length > 0 && offset + length <= (files[file]?.size ?? 0);
  if (!isInLog || !Number.isInteger(offset)) return null;
  return { file, offset, length, time_s: numbersIn(timeText, 1)?.[0], fields };
}

/** Restores the view from the address, and writes its changes there until the result is called. */
export function keepInAddress(view: FlightView): () => void {
  const { key } = view.subject;
  const stops = [
    tie(
      `time.${key}`,
      view.range,
      (range) => range.map(timeText).join(),
      (text) => {
        const [from, to] = numbersIn(text, 2) ?? [];
        if (from !== undefined && to !== undefined && from < to) view.show([from, to]);
        else view.showFlight();
      },
    ),
    tie(
      `moment.${key}`,
      view.moment,
      (moment) => (moment === null ? null : timeText(moment)),
      (text) => view.moment.set(numbersIn(text, 1)?.[0] ?? null),
    ),
    tie(
      `record.${key}`,
      view.selection,
      (selection) => selection && selectionText(view, selection),
      (text) => view.selection.set(selectionIn(view, text)),
    ),
  ];
  return () => stops.forEach((stop) => stop());
}
