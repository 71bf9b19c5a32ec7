// What the page can be about: a flight, an arming on the ground, or a boot without either.
import { duration } from '../shared/format';
import { labelOf, labels } from '../shared/labels';
import { setting } from './address';
import type { Cause, Flight, LogFile, Report, RuleState, Session } from './api';
import { leastBy, lengthOf, rangeOf } from './time';

const text = labels.flight.subjects;
const digestDigits = 6;

export interface Subject {
  session: number;
  flight: number | null;
  kind: 'flight' | 'ground' | 'boot';
  /** It names the subject in the address, by its log's content, whichever other logs are open. */
  key: string;
}

export const fileKey = ({ sha256 }: LogFile) => sha256.slice(0, digestDigits);

/** The log that a session comes from, and any that is joined to it. */
export const filesOf = ({ file, joined_file }: Session) => [file, joined_file ?? []].flat();

/** Only a tlog's sessions have a sender. It lacks whatever the vehicle was not asked to send. */
export const hasOnlyTlog = (session: Session) =>
  session.source !== null && filesOf(session).length === 1;

export const countOf = ({ rules }: Flight, state: RuleState) =>
  rules.filter((rule) => rule.state === state).length;

/** No rule judges a vehicle that is known to have stayed on the ground. */
export const wasJudged = (flight: Flight) =>
  countOf(flight, 'not_applicable') < flight.rules.length;

export function causeName({ kind, motor }: Cause): string {
  const { verdict } = labels.flight;
  return motor === null ? labelOf(verdict.kinds, kind) : verdict.motor(motor);
}

function listSubjects({ files, flights, sessions }: Report): Subject[] {
  // Either log of a joined pair can name a flight, so an address outlasts the adding of the other.
  const addressed = setting('flight').value ?? '';
  const logOf = (session: number) => {
    const keys = filesOf(sessions[session]!).map((file) => fileKey(files[file]!));
    return keys.find((key) => addressed.startsWith(key)) ?? keys[0];
  };
  const counts = new Map<string, number>();
  const keyIn = (session: number, letter: string) => {
    const prefix = `${logOf(session)}-${letter}`;
    counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
    return `${prefix}${counts.get(prefix)}`;
  };
  const armed = new Set(flights.map(({ session }) => session));
  return [
    ...flights.map((each, flight): Subject => {
      const kind = wasJudged(each) ? 'flight' : 'ground';
      return { session: each.session, flight, kind, key: keyIn(each.session, '') };
    }),
    ...sessions.flatMap((_, session): Subject[] =>
      armed.has(session) ? [] : [{ session, flight: null, kind: 'boot', key: keyIn(session, 'b') }],
    ),
  ];
}

const knownSubjects = new WeakMap<Report, Subject[]>();

/** The armings, then the sessions that have none. Their keys are chosen once for a report. */
export function subjectsOf(report: Report): Subject[] {
  if (!knownSubjects.has(report)) knownSubjects.set(report, listSubjects(report));
  return knownSubjects.get(report)!;
}

export const baseName = ({ name }: LogFile) => name.replace(/.*\//, '');

export function subjectName({ files, flights, sessions }: Report, subject: Subject): string {
  const [flight, session] = [flights[subject.flight ?? -1], sessions[subject.session]!];
  const cause = flight?.causes[0];
  const hasOtherLogs = sessions.some(({ file }) => file !== session.file);
  return [
    text.names[subject.kind]((subject.flight ?? subject.session) + 1),
    hasOtherLogs && baseName(files[session.file]!),
    session.source,
    duration(lengthOf(rangeOf(flight?.armed ?? session))),
    cause && causeName(cause),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** The flight of the first cause, or else the longest. */
export function mostTelling({ causes, flights }: Report, subjects: Subject[]): Subject | undefined {
  const longest = leastBy(flights, (f) => (wasJudged(f) ? -lengthOf(rangeOf(f.armed)) : 0));
  return subjects[causes[0]?.flight ?? (longest ? flights.indexOf(longest) : 0)];
}
