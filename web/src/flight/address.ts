// The page's choices, kept after the "#" of its address, which a browser sends to no server.
import { Cell, useCell } from './cell';

// Safari refuses more than 100 changes of the address in 30 seconds. A click is written at once,
// from the reserve, and a drag uses that up and is then written at this pace.
const writesInReserve = 30;
const msToRegainWrite = 450;

const settings = new Map<string, Cell<string | null>>();
const inAddress = () => new URLSearchParams(location.hash.slice(1));
const encoded = (text: string) => encodeURIComponent(text).replaceAll('%2C', ',');

// Only what has changed is written, so a link that was pasted a moment ago is not undone.
const unwritten = new Map<string, string | null>();
let writesLeft = writesInReserve;

function write() {
  if (writesLeft === 0 || unwritten.size === 0) return;
  const all = inAddress();
  for (const [name, value] of unwritten) {
    if (value === null) all.delete(name);
    else all.set(name, value);
  }
  unwritten.clear();
  const pairs = [...all].map(([name, value]) => `${encoded(name)}=${encoded(value)}`);
  // In a notebook's frame, a bare "#..." would be taken as a part of the notebook's address.
  history.replaceState(null, '', `${location.href.replace(/#.*/, '')}#${pairs.join('&')}`);
  if (writesLeft-- === writesInReserve) setTimeout(regainWrite, msToRegainWrite);
}

function regainWrite() {
  if (++writesLeft < writesInReserve) setTimeout(regainWrite, msToRegainWrite);
  write();
}

/** One value of the address. It is `null` while the address does not hold it. */
export function setting(name: string): Cell<string | null> {
  const known = settings.get(name);
  if (known) return known;
  const cell = new Cell(inAddress().get(name));
  cell.listen((value) => {
    if (value === inAddress().get(name)) unwritten.delete(name);
    else unwritten.set(name, value);
    write();
  });
  settings.set(name, cell);
  return cell;
}

/** As `useState`, for a text that a reload or a shared link restores. */
export function useSetting(name: string, initial: string): [string, (value: string) => void] {
  const cell = setting(name);
  return [useCell(cell) ?? initial, (value) => cell.set(value === initial ? null : value)];
}

/** The numbers of a setting such as "1.5,20", or `undefined` unless it holds `count` of them. */
export function numbersIn(text: string | null, count: number): number[] | undefined {
  const numbers = text ? text.split(',').map(Number) : [];
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}

// A link that is pasted into an open tab does not load the page again.
addEventListener('hashchange', () => {
  unwritten.clear();
  const all = inAddress();
  const changed = [...settings].filter(([name, cell]) => cell.value !== all.get(name));
  for (const [name, cell] of changed) cell.value = all.get(name);
  for (const [, cell] of changed) cell.set(cell.value);
});
