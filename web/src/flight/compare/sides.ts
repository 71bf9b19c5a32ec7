// Two flights on one axis of seconds since takeoff.
import { labels } from '../../shared/labels';
import type { Flight, Range, Span } from '../api';
import type { Line } from '../charts/layout';
import { type Trace, traceOf } from '../charts/traces';
import { takeoffTime } from '../phases';
import { clamp, rangeOf, seconds } from '../time';
import { FlightView, type Selection } from '../view';

const text = labels.compare;
// So much is shown before a flight and after it. More could be the next flight of the same log.
const marginSeconds = 5;
const leastWindowSeconds = 1e-6;

export interface Side {
  /** 0 for the page's own flight, and 1 for the other. It is also the index of its colour. */
  index: number;
  letter: string;
  view: FlightView;
  flight: Flight;
  /** The time in its log that is 0 on the shared axis, and what happened then. */
  zero: { kind: keyof typeof text.zero; time: number };
}

export type Sides = [Side, Side];

function zeroOf(flight: Flight): Side['zero'] {
  const takeoff = flight.flew ? takeoffTime(flight) : undefined;
  if (takeoff !== undefined) return { kind: 'takeoff', time: takeoff };
  return { kind: flight.start_seen ? 'arming' : 'start', time: flight.armed.begin_s };
}

export const sideOf = (view: FlightView, index: number): Side => ({
  index,
  letter: text.letters[index]!,
  view,
  flight: view.flight!,
  zero: zeroOf(view.flight!),
});

export const onAxis = ({ zero }: Side, [from, to]: Range): Range => [
  from - zero.time,
  to - zero.time,
];

/** The part of its log that a flight is shown with. */
export const shownPart = ({ flight: { armed } }: Side): Range => [
  armed.begin_s - marginSeconds,
  armed.end_s + marginSeconds,
];

function spanOfBoth(sides: Sides, rangeIn: (side: Side) => Range): Span {
  const times = sides.flatMap((side) => onAxis(side, rangeIn(side)));
  return { begin_s: Math.min(...times), end_s: Math.max(...times) };
}

/**
 * A view that holds the shared axis: its range, cursor and selection. It lists the logs once for
 * each side, so that a chosen point's file also tells which flight it is of.
 */
export function axisOf(sides: Sides): FlightView {
  const [{ view, flight }, other] = sides;
  const { files } = view.opening.report;
  const causes = sides.flatMap(({ flight: { causes }, zero, index }) =>
    causes.map((cause) => ({ ...cause, onset_s: cause.onset_s - zero.time, colour: index })),
  );
  const armed = spanOfBoth(sides, (side) => rangeOf(side.flight.armed));
  const session = { ...view.session, modes: [], notices: [], reached: [] };
  const report = {
    files: [...files, ...files],
    causes,
    flights: [{ ...flight, session: 0, armed, causes, phases: [], rules: [], signals: [] }],
    sessions: [{ ...session, ...spanOfBoth(sides, shownPart) }],
  };
  const key = `${view.subject.key}.${other.view.subject.key}`;
  const subject = { ...view.subject, session: 0, flight: 0, key };
  return new FlightView({ ...view.opening, report }, subject, []);
}

/** A line of one flight, moved onto the shared axis. */
export function traceOn(side: Side, line: Line): Trace {
  const { index, letter, view, zero } = side;
  const trace = traceOf(view, line);
  const [first, last] = shownPart(side);
  return {
    ...trace,
    name: text.line(letter, trace.name),
    colour: index,
    axis: 'left',
    load: async (range, buckets) => {
      const [from, to] = range.map((time) => clamp(time + zero.time, first, last)) as Range;
      const curve = await trace.load([from, Math.max(to, from + leastWindowSeconds)], buckets);
      return {
        ...curve,
        file: curve.file + index * view.opening.report.files.length,
        times: curve.times.map((time) => time - zero.time),
        exact: curve.exact?.map((span) => onAxis(side, span)),
      };
    },
  };
}

/** A record of one side as the page selects it. A time of another boot has no place on its axis. */
export function pageSelection(sides: Sides, side: Side, record: Selection): Selection {
  const { time_s, claim } = record;
  if (side.view.session === sides[0].view.session) return record;
  const dated = claim && time_s !== undefined ? text.inItsLog(claim, seconds(time_s, 3)) : claim;
  return { ...record, time_s: undefined, claim: dated, isOfOtherBoot: true };
}

/** The record that a point on the shared axis comes from. */
export function inOwnLog(sides: Sides, point: Selection): Selection {
  const { length: logs } = sides[0].view.opening.report.files;
  const side = sides[point.file < logs ? 0 : 1];
  const time_s = point.time_s === undefined ? undefined : point.time_s + side.zero.time;
  return pageSelection(sides, side, { ...point, file: point.file % logs, time_s });
}
