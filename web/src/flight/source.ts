// Where the page gets its data: from its own file if it is a saved report, else from the program.
import { useEffect, useRef, useState } from 'preact/hooks';
import { labels } from '../shared/labels';
import type { Entry, FlightSummary, Place, Range } from './api';
import { Cell } from './cell';
import { askProgram, isUnreachable } from './connection';
import { saved, savedEntry } from './saved';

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

export const hasWholeLog = !saved;

/** Each asker's failure, which lasts until that asker succeeds or is gone. */
const failures = new Map<object, string>();

/** The failures that still last, in words. */
export const problems = new Cell<string[]>([]);

function setFailure(asker: object, message?: string) {
  if (failures.get(asker) === message) return;
  if (message === undefined) failures.delete(asker);
  else failures.set(asker, message);
  problems.set([...new Set(failures.values())]);
}

let outages = 0;
isUnreachable.listen((isGone) => {
  if (isGone) outages++;
  setFailure(isUnreachable, isGone ? labels.flight.lost : undefined);
});

/** Shows why a click could not be answered, until the next click. */
export function showRequestError(error: Error) {
  if (isUnreachable.value) return;
  setFailure(error, error.message);
  addEventListener('pointerdown', () => setFailure(error), { once: true });
}

export type Answerer = (question: string, values: Record<string, string>) => Promise<unknown>;

let answer: Answerer = askProgram;

/** Has the page's questions answered in another way than by the program that served it. */
export function answerWith(answerer: Answerer) {
  answer = answerer;
}

export async function ask<T>(question: string, query: Record<string, string | number> = {}) {
  const values = Object.entries(query).map(([name, value]) => [name, String(value)] as const);
  return (await answer(question, Object.fromEntries(values))) as T;
}

export const windowOf = ([from, to]: Range, buckets: number) => ({ from, to, buckets });

export async function loadSummary(): Promise<FlightSummary> {
  const { report, tracks, waypoints } = saved ?? (await ask<FlightSummary>('flight'));
  return { report: withPrintableText(report), tracks, waypoints };
}

/** A signal of a saved report, by a name such as `roll` or `vibration[1]`. */
export const savedSignal = (flight: number, name: string) => saved?.signals[flight]?.[name];

/** Gives `null` if a saved report does not hold those bytes. */
export async function loadEntry({ file, offset }: Pick<Place, 'file' | 'offset'>) {
  const entry = saved
    ? savedEntry(saved, { file, offset })
    : await ask<Entry>('entry', { file, offset });
  return withPrintableText(entry);
}

interface Loader<T> {
  latest?: () => Promise<T>;
  isDue?: boolean;
  isBusy?: boolean;
  /** The program was away during the last load, so its result may lack something. */
  wasCutOff?: boolean;
}

/**
 * The latest result of `load`, which runs when `inputs` change. One runs at a time, and those that
 * were overtaken while they waited never do: a zoom asks no faster than the program answers. A
 * failure is among `problems` until this load succeeds. It runs again when the program is back.
 */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): T | undefined {
  const [result, setResult] = useState<T>();
  const loader = useRef<Loader<T>>({}).current;
  const run = async () => {
    loader.isDue = true;
    if (loader.isBusy) return;
    loader.isBusy = true;
    while (loader.isDue && loader.latest) {
      loader.isDue = false;
      const outagesBefore = outages;
      const failure = await loader.latest().then(setResult, ({ message }: Error) => message);
      setFailure(loader, loader.latest === undefined ? undefined : (failure ?? undefined));
      loader.wasCutOff = isUnreachable.value || outages > outagesBefore;
    }
    loader.isBusy = false;
  };
  useEffect(() => {
    loader.latest = load;
    void run();
    return () => (loader.latest = undefined);
  }, inputs);
  useEffect(() => {
    const stop = isUnreachable.listen((isGone) => void (!isGone && loader.wasCutOff && run()));
    return () => {
      stop();
      setFailure(loader);
    };
  }, []);
  return result;
}
