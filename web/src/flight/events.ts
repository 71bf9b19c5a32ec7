// What the vehicle did and said, and which of it belongs to one flight.
import { labels } from '../shared/labels';
import type { Evidence, Flight, Range, Session } from './api';

// What is said this soon after a disarming still speaks of that flight.
const secondsAfterDisarming = 5;

export interface FlightEvent {
  kind: 'mode' | 'waypoint' | 'text' | 'warning' | 'error';
  text: string;
  evidence: Evidence;
}

function kindOf(severity: string | null): FlightEvent['kind'] {
  if (severity === 'warning') return 'warning';
  return ['emergency', 'alert', 'critical', 'error'].includes(severity ?? '') ? 'error' : 'text';
}

export function eventsOf({ modes, notices, reached }: Session): FlightEvent[] {
  const text = labels.flight.events;
  const events: FlightEvent[][] = [
    modes.map(({ name, evidence }) => ({ kind: 'mode', text: text.mode(name), evidence })),
    reached.map(({ sequence, evidence }) => ({
      kind: 'waypoint',
      text: text.reached(sequence),
      evidence,
    })),
    notices.map((notice) => ({ ...notice, kind: kindOf(notice.severity) })),
  ];
  return events.flat().sort((a, b) => a.evidence.time_s - b.evidence.time_s);
}

/** A flight's share of its session: from the end of the arming before it to just after its own. */
export function shareOf(flights: Flight[], flight: Flight): Range {
  const armings = flights.filter(({ session }) => session === flight.session);
  const border = (earlier?: Flight, later?: Flight) =>
    earlier &&
    later &&
    Math.min(
      earlier.armed.end_s + secondsAfterDisarming,
      (earlier.armed.end_s + later.armed.begin_s) / 2,
    );
  const place = armings.indexOf(flight);
  return [
    border(armings[place - 1], flight) ?? -Infinity,
    border(flight, armings[place + 1]) ?? Infinity,
  ];
}
