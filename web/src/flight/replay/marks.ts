// The moments of a flight that the map and the scene point out.
import { labels } from '../../shared/labels';
import type { Flight } from '../api';
import { takeoffTime } from '../phases';
import { causeName } from '../subjects';

const text = labels.replay.marks;
const sameMomentSeconds = 0.1;

export interface Mark {
  kind: 'takeoff' | 'cause' | 'upset' | 'impact' | 'end';
  name: string;
  time: number;
}

function takeoffOf(flight: Flight): Mark[] {
  const time = takeoffTime(flight);
  return time === undefined ? [] : [{ kind: 'takeoff', name: text.takeoff, time }];
}

function accidentOf({ phases, outcome, watched }: Flight): Mark[] {
  if (outcome === 'log_stops') return [{ kind: 'end', name: text.logStops, time: watched.end_s }];
  if (outcome !== 'loss_of_control' && outcome !== 'impact') return [];
  const upsets = phases.filter(({ kind }) => kind === 'upset');
  const marks = [...new Set([upsets[0], upsets.at(-1)])].flatMap((phase): Mark[] =>
    phase ? [{ kind: 'upset', name: text.upset, time: phase.begin_s }] : [],
  );
  const down = phases.find(({ kind }) => kind === 'down');
  // An impact at the last record leaves no time for a phase after it.
  if (down || outcome === 'impact')
    marks.push({ kind: 'impact', name: text.impact, time: down?.begin_s ?? watched.end_s });
  return marks.length > 0 ? marks : [{ kind: 'end', name: text.accident, time: watched.end_s }];
}

/** In time order. */
export function marksOf(flight: Flight | undefined): Mark[] {
  if (!flight) return [];
  const accident = accidentOf(flight);
  const isAccidentAt = (onset: number) =>
    accident.some(({ time }) => Math.abs(time - onset) < sameMomentSeconds);
  const causes = flight.causes
    // An unknown cause that begins with the accident would only repeat its mark.
    .filter(({ kind, onset_s }) => kind !== 'unknown' || !isAccidentAt(onset_s))
    .map(
      (cause): Mark => ({ kind: 'cause', name: text.cause(causeName(cause)), time: cause.onset_s }),
    );
  return [...takeoffOf(flight), ...causes, ...accident].sort((a, b) => a.time - b.time);
}
