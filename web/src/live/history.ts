import type { Reading } from '../shared/format';
import { type Link, type Message, messageKey, type Snapshot, type Update } from './api';

export const historySeconds = 60;
const trafficSeconds = 3;

type Row = Omit<Message, 'display'>;

/** The numbers of one update. A sample that has only a time marks a gap. */
export interface Sample {
  time: number;
  links?: Link[];
  /** The link that was inspected, with its readings and rows. */
  link?: Link;
  readings?: Omit<Snapshot, 'messages' | 'doctor'>;
  rows?: Map<string, Row>;
}

// A field that has stopped, or that says "no reading", is not plotted.
function rowOf({ display, fields, ...row }: Message): Row {
  const valid = Object.entries(fields).filter(([name]) => !row.stale && !display[name]?.invalid);
  return { ...row, fields: Object.fromEntries(valid) };
}

function sampleOf({ time_s: time, statistics: { links }, link, snapshot }: Update): Sample {
  if (!snapshot) return { time, links };
  const { error, rx_bytes_per_s, tx_bytes_per_s, parse_errors_per_s } = snapshot;
  const { frames_without_row, radio } = snapshot;
  return {
    time,
    links,
    link: links.find(({ id }) => id === link),
    readings: {
      error,
      rx_bytes_per_s,
      tx_bytes_per_s,
      parse_errors_per_s,
      frames_without_row,
      radio,
    },
    rows: new Map(snapshot.messages.map((message) => [messageKey(message), rowOf(message)])),
  };
}

export function withUpdate(history: Sample[], update: Update): Sample[] {
  const now = update.time_s;
  const kept = history.filter(({ time }) => time < now && time >= now - historySeconds);
  return [...kept, sampleOf(update)];
}

/** Marks a pause or a lost connection, so that no line is drawn and no rate is taken across it. */
export function withGap(history: Sample[]): Sample[] {
  const last = history.at(-1);
  return last?.links ? [...history, { time: last.time + 0.001 }] : history;
}

/** Bytes a second of any link, over the last few seconds. It takes one second to measure. */
export function trafficOf(history: Sample[], id: number, way: 'bytes_in' | 'bytes_out'): Reading {
  const counter = (sample: Sample) => sample.links?.find((link) => link.id === id)?.[way];
  const [latest, ...earlier] = [...history].reverse();
  const total = latest && counter(latest);
  if (!latest || total === undefined) return null;
  // The inspected link's rate is taken from its snapshot, so that the page does not show two
  // figures for it.
  if (latest.link?.id === id && latest.readings) {
    return latest.readings[way === 'bytes_in' ? 'rx_bytes_per_s' : 'tx_bytes_per_s'];
  }
  let rate: Reading = null;
  for (const sample of earlier) {
    const before = counter(sample);
    const span = latest.time - sample.time;
    if (before === undefined || before > total) break;
    if (span >= 1) rate = (total - before) / span;
    if (span >= trafficSeconds) break;
  }
  return rate;
}
