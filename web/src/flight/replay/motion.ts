// Where the vehicle was at any time, and how it lay. A thinned copy of the whole flight answers at
// once, and every record is fetched for the seconds that are looked at.
import { useMemo } from 'preact/hooks';
import type { Reading } from '../../shared/format';
import type { Curve, DescribedCurve, Range } from '../api';
import { Cell, useCell } from '../cell';
import { ask, hasWholeLog, savedSignal, showRequestError, windowOf } from '../source';
import { holds, leastBy } from '../time';
import { type FlightView, useView } from '../view';
import { type Attitude, attitudeAt } from './attitude';
import { lastKnown, turnBetween, valueAt } from './interpolation';
import { Places, type Spot } from './places';
import { type SignalId, signalIds } from './signals';
import { unarmedExpressions } from './unarmed';

const overviewPoints = 1000;
const windowSeconds = 10;
const windowPoints = 5000;
const maxWindowsKept = 12;
const maxSecondsFromFix = 2;
/** A path needs no more points than this, however often positions were logged. */
const minPathStepSeconds = 0.08;
/** The analyser's signals go on for this long after a flight. */
const secondsAfterFlight = 3;

export type Curves = Partial<Record<SignalId, Curve | DescribedCurve>> & Record<keyof Spot, Curve>;

interface ReplayAnswer {
  latitudes: Curve;
  longitudes: Curve;
  signals: Partial<Record<SignalId, Curve>>;
}

export interface PathPoint extends Spot {
  time: number;
  height: Reading;
  offset: number;
  length: number;
  /** No line leads here from the point before. */
  followsGap: boolean;
}

export interface Pose {
  time: number;
  /** What the readings were taken from. */
  curves: Curves;
  attitude: Attitude | null;
  target: Attitude | null;
  spot: Spot | null;
  height: Reading;
  /** Where to draw it, which is at the last readings while there are none. */
  drawnAt: Spot & { height: Reading };
}

function pathThrough({ north, east, height }: Curves, keeps: (time: number) => boolean) {
  const path: PathPoint[] = [];
  north.times.forEach((time, index) => {
    const [up, right] = [north.values[index], east.values[index]];
    if (up == null || right == null || !keeps(time)) return;
    const followsGap = north.values[index - 1] === null;
    const isEnd = followsGap || north.values[index + 1] == null;
    if (!isEnd && time - (path.at(-1)?.time ?? -Infinity) < minPathStepSeconds) return;
    const record = { offset: north.offsets[index]!, length: north.lengths[index]! };
    path.push({
      time,
      north: up,
      east: right,
      height: valueAt(height, time),
      followsGap,
      ...record,
    });
  });
  return path;
}

const windowAt = (time: number) => Math.floor(time / windowSeconds);

export class Motion {
  readonly places: Places;
  /** The time that can be replayed. */
  readonly span: Range;
  /** The session's path. It is set anew whenever readings arrive. */
  readonly path: Cell<PathPoint[]>;
  /** The thinned readings of the whole flight. */
  whole: Curves;
  /** What is read in place of the signals, if the subject is not a flight. */
  readonly expressions: Partial<Record<SignalId, string>>;
  /** A rover logs placeholders for the roll and pitch that it does not control. */
  readonly hasTargets: boolean;
  isLoaded = false;
  private readonly windows = new Map<number, Curves>();
  private wanted: number[] = [];
  private isAsking = false;

  constructor(private readonly view: FlightView) {
    const { flight, logged, session, streams } = view;
    this.expressions = flight ? {} : unarmedExpressions(streams, session.source);
    this.hasTargets = flight !== undefined && session.vehicle !== 'rover';
    this.places = new Places(view);
    this.span = flight
      ? [flight.armed.begin_s, Math.min(flight.watched.end_s + secondsAfterFlight, logged[1])]
      : logged;
    this.whole = this.places.thinnedTrack();
    this.path = new Cell(this.wholePath());
    this.loadOverview().catch(showRequestError);
  }

  /** Answers from what is at hand, and fetches the records round `time` if they are not. */
  poseAt(time: number): Pose {
    this.wanted = holds(this.view.extent, time) ? [windowAt(time), windowAt(time) + 1] : [];
    if (hasWholeLog && this.isLoaded) this.loadWindows().catch(showRequestError);
    const curves = this.readingsAt(time);
    const [north, east] = [valueAt(curves.north, time), valueAt(curves.east, time)];
    const held = (id: keyof Curves) => lastKnown(curves[id], time);
    const targets = [curves['target.roll'], curves['target.pitch'], curves['target.yaw']] as const;
    return {
      time,
      curves,
      attitude: attitudeAt([curves.roll, curves.pitch, curves.yaw], time),
      target: this.hasTargets ? attitudeAt([...targets], time) : null,
      spot: north === null || east === null ? null : { north, east },
      height: valueAt(curves.height, time),
      drawnAt: { north: held('north') ?? 0, east: held('east') ?? 0, height: held('height') },
    };
  }

  private async fetch([from, to]: Range, points: number): Promise<Curves> {
    const { session, flight } = this.view.subject;
    const query = { session, ...(flight === null ? {} : { flight }), from, to, points };
    const { latitudes, longitudes, signals } = await ask<ReplayAnswer>('replay', query);
    const curves: Curves = { ...signals, ...this.places.inMetres(latitudes, longitudes) };
    for (const id of signalIds) {
      const expression = this.expressions[id];
      if (!expression) continue;
      // A bucket keeps two records.
      const window = windowOf([from, to], points / 2);
      curves[id] = await ask<DescribedCurve>('curve', { session, expression, ...window });
    }
    return curves;
  }

  private savedSignals() {
    const entries = signalIds.flatMap((id) => {
      const curve = savedSignal(this.view.subject.flight ?? -1, id);
      return curve ? [[id, curve] as const] : [];
    });
    return Object.fromEntries(entries);
  }

  private async loadOverview() {
    const { north, east } = this.whole;
    const signals = hasWholeLog ? await this.fetch(this.span, overviewPoints) : this.savedSignals();
    // The track that came with the report stays, since it covers the whole session.
    this.whole = { ...signals, north, east };
    this.isLoaded = true;
    this.path.set(this.wholePath());
  }

  // One question is asked at a time, so a pointer that sweeps a long flight leaves no queue.
  private async loadWindows() {
    const missing = this.wanted.find((nth) => !this.windows.has(nth));
    if (this.isAsking || missing === undefined) return;
    this.isAsking = true;
    try {
      const range: Range = [missing * windowSeconds, (missing + 1) * windowSeconds];
      this.windows.set(missing, await this.fetch(range, windowPoints));
    } finally {
      this.isAsking = false;
    }
    const oldest = [...this.windows.keys()].find((nth) => !this.wanted.includes(nth));
    if (this.windows.size > maxWindowsKept) this.windows.delete(oldest!);
    this.path.set(this.wholePath());
    await this.loadWindows();
  }

  private wholePath() {
    const detailed = [...this.windows].flatMap(([nth, curves]) =>
      pathThrough(curves, (time) => windowAt(time) === nth),
    );
    const thinned = pathThrough(this.whole, (time) => !this.windows.has(windowAt(time)));
    return [...thinned, ...detailed].sort((a, b) => a.time - b.time);
  }

  private readingsAt(time: number) {
    return this.windows.get(windowAt(time)) ?? this.whole;
  }

  yawAt(time: number) {
    return valueAt(this.readingsAt(time).yaw, time, turnBetween);
  }

  /** The position at a time, or at a fix close to it. It fetches nothing. */
  spotNear(time: number): Spot | null {
    const curves = this.readingsAt(time);
    const [north, east] = [valueAt(curves.north, time), valueAt(curves.east, time)];
    if (north !== null && east !== null) return { north, east };
    const fix = leastBy(this.path.value, (point) => Math.abs(point.time - time));
    return fix && Math.abs(fix.time - time) <= maxSecondsFromFix ? fix : null;
  }

  /** The part of the path that lies in the flight. */
  flownPath() {
    return this.path.value.filter(({ time }) => holds(this.span, time));
  }
}

const motions = new WeakMap<FlightView, Motion>();

/** The view's motion, which all tabs share. The component is drawn again when readings arrive. */
export function useMotion(): Motion {
  const view = useView();
  const motion = motions.get(view) ?? new Motion(view);
  motions.set(view, motion);
  useCell(motion.path);
  return motion;
}

/** The time under the pointer, or else where the replay stands, or else that of the selection. */
export function useShownTime(): number | null {
  const view = useView();
  const times = [useCell(view.cursor), useCell(view.moment), useCell(view.selection)?.time_s];
  return times.find((time) => time != null) ?? null;
}

export function usePose(time: number | null): Pose | null {
  const motion = useMotion();
  return useMemo(
    () => (time === null ? null : motion.poseAt(time)),
    [motion, time, motion.path.value],
  );
}
