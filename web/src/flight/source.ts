// Where the page gets its data: from its own file if it is a saved report, else from the program.
import { useEffect, useRef, useState } from 'preact/hooks';
import { labels } from '../shared/labels';
import type { Curve, Entry, FlightSummary, Place, Range, Saved } from './api';
import { Cell } from './cell';

// eslint-disable-next-line no-control-regex -- These break lines or reorder the text.
const controlCharacters = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const escaped = (character: string) =>
  [...new TextEncoder().encode(character)]
    .map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`)
    .join('');

/** Text from a log, with its control characters spelt out. */
export const printable = (text: string) => text.replace(controlCharacters, escaped);

function withPrintableText<T>(data: T): T {
  if (typeof data === 'string') return printable(data) as T;
  if (typeof data !== 'object' || data === null) return data;
  for (const key of Object.keys(data) as (keyof T)[]) data[key] = withPrintableText(data[key]);
  return data;
}

const savedText = document.getElementById('data')?.textContent;
const saved = savedText ? (JSON.parse(savedText) as Saved) : undefined;

export const hasWholeLog = !saved;

/** Why the latest request failed, until one succeeds. */
export const requestError = new Cell<string | null>(null);

export type Answerer = (question: string, values: Record<string, string>) => Promise<unknown>;

let answer: Answerer = askProgram;

/** Has the page's questions answered in another way than by the program that served it. */
export function answerWith(answerer: Answerer) {
  answer = answerer;
}

export async function ask<T>(question: string, query: Record<string, string | number> = {}) {
  const values = Object.entries(query).map(([name, value]) => [name, String(value)] as const);
  const answered = (await answer(question, Object.fromEntries(values))) as T;
  requestError.set(null);
  return answered;
}

async function askProgram(path: string, query: Record<string, string>): Promise<unknown> {
  const url = new URL(`api/${path}`, location.href);
  const token = new URLSearchParams(location.search).get('token');
  if (token !== null) url.searchParams.set('token', token);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const response = await fetch(url).catch(() => Promise.reject(new Error(labels.flight.lost)));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function showRequestError(error: Error) {
  requestError.set(error.message);
}

export const windowOf = ([from, to]: Range, buckets: number) => ({ from, to, buckets });

export async function loadSummary(): Promise<FlightSummary> {
  const { report, tracks, waypoints } = saved ?? (await ask<FlightSummary>('flight'));
  return { report: withPrintableText(report), tracks, waypoints };
}

export async function loadSignal(flight: number, id: string, range: Range, buckets: number) {
  return (
    saved?.signals[flight]?.[id] ??
    ask<Curve>('signal', { flight, id, ...windowOf(range, buckets) })
  );
}

/** Gives `null` if a saved report does not hold those bytes. */
export async function loadEntry({ file, offset }: Pick<Place, 'file' | 'offset'>) {
  const holds = (entry: Entry) => entry.offset <= offset && offset < entry.offset + entry.length;
  const entry = saved ? saved.entries[file]?.find(holds) : await ask<Entry>('entry', { offset });
  return withPrintableText(entry ?? null);
}

/**
 * The latest result of `load`, which runs when `inputs` change. One runs at a time, and those that
 * were overtaken while they waited never do: a zoom asks no faster than the program answers.
 */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): T | undefined {
  const [result, setResult] = useState<T>();
  const queue = useRef<{ next?: () => Promise<T>; isBusy?: boolean }>({}).current;
  useEffect(() => {
    const drain = async () => {
      queue.isBusy = true;
      for (let job = queue.next; job; job = queue.next) {
        queue.next = undefined;
        await job().then(setResult, showRequestError);
      }
      queue.isBusy = false;
    };
    queue.next = load;
    if (!queue.isBusy) void drain();
    return () => (queue.next = undefined);
  }, inputs);
  return result;
}
