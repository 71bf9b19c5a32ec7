// A saved layout: its file, and the list of those that this browser remembers.
import { labels } from '../../shared/labels';
import { withStorage } from '../../shared/storage';
import { Cell } from '../cell';
import { type ChartLayout, faultOfCharts, parsedJson } from './layout';

const text = labels.flight.layouts;
const version = 1;
const storageKey = 'mavloom.layouts';
const maxFileBytes = 1_000_000;

export interface Layout {
  mavloom_layout: number;
  name: string;
  charts: ChartLayout[];
}

/** Says what keeps a value from being a layout. */
function faultOf(value: unknown): string | undefined {
  const layout = value as Partial<Layout> | null | undefined;
  if (typeof layout?.mavloom_layout !== 'number') return text.notLayout;
  if (layout.mavloom_layout > version) return text.newer(layout.mavloom_layout);
  return typeof layout.name === 'string'
    ? faultOfCharts(layout.charts)
    : text.faults.notText('name');
}

// Entries that this version cannot use stay in the storage, for the version that wrote them.
function stored(): Partial<Layout>[] {
  const all = parsedJson(withStorage((storage) => storage.getItem(storageKey)) ?? '[]');
  return Array.isArray(all)
    ? (all as (Partial<Layout> | null)[]).filter((each) => each !== null)
    : [];
}

const usable = (all: Partial<Layout>[]) => all.filter((each) => !faultOf(each)) as Layout[];

export const rememberedLayouts = new Cell(usable(stored()));

function replaceRemembered(name: string, by: Layout[]) {
  const all = [...stored().filter((each) => each.name !== name), ...by];
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(all)));
  rememberedLayouts.set(usable(all));
}

export const forgetLayout = ({ name }: Layout) => replaceRemembered(name, []);

/**
 * The layout is always saved as a file too. A browser remembers for each port apart, and `view`
 * takes a new one each time.
 */
export function saveLayout(name: string, charts: ChartLayout[]) {
  const layout: Layout = { mavloom_layout: version, name, charts };
  replaceRemembered(name, [layout]);
  const link = document.createElement('a');
  link.download = `${name}.layout.json`;
  link.href = `data:application/json,${encodeURIComponent(`${JSON.stringify(layout, null, 2)}\n`)}`;
  link.click();
}

/** It fails with a sentence for the user. */
export async function openLayout(file: File): Promise<Layout> {
  if (file.size > maxFileBytes) throw new Error(text.tooLarge);
  const parsed = await file
    .text()
    .then<unknown>(JSON.parse)
    .catch(({ message }: Error) => Promise.reject(new Error(text.unreadable(message))));
  const fault = faultOf(parsed);
  if (fault) throw new Error(fault);
  const layout = parsed as Layout;
  replaceRemembered(layout.name, [layout]);
  return layout;
}
