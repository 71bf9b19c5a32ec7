// The parameters that a flight was flown with, which need not be the last of its session.
import type { Flight, ParameterChange, Place, Session, Stored } from '../api';
import { printable } from '../source';

export interface FlownParameter {
  name: string;
  /** It is the value at the arming, or the first if there is no flight. */
  value: Stored;
  record?: Omit<Place, 'time_s'> & { time_s?: number };
  /** It is set if a tlog first gave the value after the arming, when it may have been another. */
  firstReported_s?: number;
  /** It is `null` if the log does not tell it. */
  default: Stored | null;
  /** Those during the flight, in their order. */
  changes: ParameterChange[];
}

export const tellsDefaults = (session: Session) => session.parameter_defaults !== null;

// A text log prints more digits than a float holds.
const asStored = (value: Stored) =>
  typeof value === 'number' && !Number.isInteger(value) ? Math.fround(value) : value;

export const isSameValue = (a: Stored, b: Stored) => asStored(a) === asStored(b);

export const isOffDefault = ({ value, default: usual }: FlownParameter) =>
  usual !== null && !isSameValue(value, usual);

export const lastValue = ({ value, changes }: FlownParameter) => changes.at(-1)?.value ?? value;

function changesByName(changes: ParameterChange[]): Map<string, ParameterChange[]> {
  const byName = new Map<string, ParameterChange[]>();
  for (const change of changes) {
    if (!byName.has(change.name)) byName.set(change.name, []);
    byName.get(change.name)!.push(change);
  }
  return byName;
}

/** They are sorted by name. */
export function flownParameters(session: Session, flight?: Flight): FlownParameter[] {
  const { parameter_defaults, parameter_records, parameter_changes } = session;
  const defaults = parameter_defaults && new Map(Object.entries(parameter_defaults));
  const allChanges = changesByName(parameter_changes);
  const begin = flight?.armed.begin_s ?? -Infinity;
  const end = flight?.end_seen ? flight.armed.end_s : Infinity;
  // An object puts names that are numbers first, but the records are in the order of the alphabet.
  const names = Object.keys(session.parameters).sort();
  const records = parameter_records.length === names.length ? parameter_records : [];

  return names.map((name, nth) => {
    const last = session.parameters[name]!;
    const changes = allChanges.get(printable(name)) ?? [];
    const before = changes.filter(({ time_s }) => time_s <= begin).at(-1);
    const [file, offset, length, time_s] = records[nth] ?? [];
    const first =
      file === undefined ? undefined : { file, offset: offset!, length: length!, time_s };
    return {
      name: printable(name),
      value: before?.value ?? changes[0]?.previous ?? last,
      record: before ?? first,
      ...(flight && (time_s ?? begin) > begin && { firstReported_s: time_s }),
      default: defaults ? (defaults.has(name) ? defaults.get(name)! : last) : null,
      changes: changes.filter((change) => change.time_s > begin && change.time_s < end),
    };
  });
}
