import type { Reading } from '../shared/format';
import { type Link, type Message, messageKey, type Snapshot, systemOf, type Update } from './api';
import { silencesIn } from './silence';

export const historySeconds = 60;
const trafficSeconds = 3;
const recentSeconds = 15;
// A minute of this many rows is about 30 MB. Three autopilots have fewer.
const mostRowsKeptWhole = 160;

/** The rows whose past is kept on a link that has many: the chosen vehicle's, and those plotted. */
export interface KeptRows {
  system: number | null;
  keys: (string | undefined)[];
}

type Row = Omit<Message, 'display'>;

/** The numbers of one update. A sample that has only a time marks a gap. */
export interface Sample {
  time: number;
  links?: Link[];
  /** For how long each link and vehicle that has fallen silent has been so, in seconds. */
  silences?: Map<string, number>;
  /** The link that was inspected, with its readings and rows. */
  link?: Link;
  readings?: Omit<Snapshot, 'messages' | 'doctor'>;
  rows?: Map<string, Row>;
}

// A field that has stopped, or that says "no reading", is not plotted.
function rowOf({ display, fields, ...row }: Message): Row {
  const valid: Row['fields'] = {};
  for (const [name, value] of Object.entries(row.stale ? {} : fields)) {
    const { invalid, invalid_elements: unset } = display[name] ?? {};
    if (invalid) continue;
    const hasGaps = unset && Array.isArray(value);
    valid[name] = hasGaps ? value.map((each, at) => (unset.includes(at) ? 'nan' : each)) : value;
  }
  return { ...row, fields: valid };
}

function rowsOf(messages: Message[], { system, keys }: KeptRows): Map<string, Row> {
  const isKept = (message: Message) =>
    messages.length <= mostRowsKeptWhole ||
    systemOf(message) === system ||
    keys.includes(messageKey(message));
  return new Map(messages.filter(isKept).map((message) => [messageKey(message), rowOf(message)]));
}

function sampleOf(update: Update, kept: KeptRows): Sample {
  const { time_s: time, link, snapshot } = update;
  const { links } = update.statistics;
  const silences = silencesIn(update);
  if (!snapshot) return { time, links, silences };
  const { error, rx_bytes_per_s, tx_bytes_per_s, parse_errors_per_s } = snapshot;
  const { frames_without_row, radio } = snapshot;
  return {
    time,
    links,
    silences,
    link: links.find(({ id }) => id === link),
    readings: {
      error,
      rx_bytes_per_s,
      tx_bytes_per_s,
      parse_errors_per_s,
      frames_without_row,
      radio,
    },
    rows: rowsOf(snapshot.messages, kept),
  };
}

export function withUpdate(history: Sample[], update: Update, keptRows: KeptRows): Sample[] {
  const now = update.time_s;
  const kept = history.filter(({ time }) => time < now && time >= now - historySeconds);
  return [...kept, sampleOf(update, keptRows)];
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

/** Whether a link has dropped frames for this reason in the last few seconds that the page saw. */
export function isDropping(history: Sample[], id: number, way: 'in' | 'out', reason: string) {
  const countIn = (sample?: Sample) =>
    sample?.links
      ?.find((link) => link.id === id)
      ?.[way].drops.find((drops) => drops.reason === reason)?.count ?? 0;
  const latest = history.at(-1);
  const since = (latest?.time ?? 0) - recentSeconds;
  return countIn(latest) > countIn(history.find(({ time, links }) => links && time >= since));
}

/** The length of a silence that ended in the last few seconds, if one did. */
export function endedSilence(history: Sample[], key: string): Reading {
  const since = (history.at(-1)?.time ?? 0) - recentSeconds;
  const last = history.filter(({ time, silences }) => time >= since && silences?.has(key)).at(-1);
  return last === history.at(-1) ? null : (last?.silences?.get(key) ?? null);
}
