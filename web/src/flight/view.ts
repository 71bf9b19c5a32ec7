import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Catalogue } from '../shared/labels';
import { setting } from './address';
import type { Evidence, Flight, FlightSummary, Place, Range, Session, Stream } from './api';
import { Cell } from './cell';
import { eventsOf, type FlightEvent, shareOf } from './events';
import type { Subject } from './subjects';
import { clamp, holds, lengthOf, rangeOf, timeAt } from './time';

const minRangeSeconds = 0.005;

export type TabId = keyof Catalogue['flight']['tabs'];

/** The bytes that the user asked for. */
export interface Selection extends Omit<Place, 'time_s'> {
  time_s?: number;
  /** The names of the fields to highlight. */
  fields?: string[];
  /** What led here, such as a rule's title. */
  claim?: string;
  /** The record is not among those of this view's session. */
  isOfOtherBoot?: boolean;
  /** All the evidence for that claim. */
  evidence?: Evidence[];
}

function modesOf({ modes, end_s }: Session) {
  const names = [...new Set(modes.map(({ name }) => name))];
  return modes.map(({ name, evidence }, nth) => ({
    name,
    evidence,
    colour: names.indexOf(name),
    range: [evidence.time_s, modes[nth + 1]?.evidence.time_s ?? end_s] as Range,
  }));
}

/** What the page shows of one subject, and the state that its panels share. */
export class FlightView {
  readonly session: Session;
  readonly flight?: Flight;
  readonly events: FlightEvent[];
  readonly modes: ReturnType<typeof modesOf>;
  /** The flight's own part of its session, apart from that of other armings. */
  readonly share: Range;
  /** From the first record to the last. */
  readonly logged: Range;
  /** All the time that there is to show. */
  readonly extent: Range;

  readonly range: Cell<Range>;
  /** The time under the pointer. */
  readonly cursor = new Cell<number | null>(null);
  /** Where the replay stands. */
  readonly moment = new Cell<number | null>(null);
  readonly selection = new Cell<Selection | null>(null);

  constructor(
    readonly opening: FlightSummary,
    readonly subject: Subject,
    readonly streams: Stream[],
  ) {
    this.session = opening.report.sessions[subject.session]!;
    this.flight = opening.report.flights[subject.flight ?? -1];
    this.share = this.flight ? shareOf(opening.report.flights, this.flight) : [-Infinity, Infinity];
    this.events = eventsOf(this.session);
    this.modes = modesOf(this.session);
    const [from, to] = [this.flight?.armed ?? this.session, ...streams].reduce(
      ([from, to], { begin_s, end_s }): Range => [Math.min(from, begin_s), Math.max(to, end_s)],
      rangeOf(this.session),
    );
    this.logged = [from, to];
    // The margin keeps what happens at either end off the edge of the chart.
    const margin = Math.max((to - from) / 100, 0.1);
    this.extent = [from - margin, to + margin];
    this.range = new Cell(this.extent);
    this.showFlight();
  }

  openTab(id: TabId) {
    setting('tab').set(id === 'story' ? null : id);
  }

  show([from, to]: Range) {
    const length = clamp(to - from, minRangeSeconds, lengthOf(this.extent));
    const begin = clamp((from + to - length) / 2, this.extent[0], this.extent[1] - length);
    this.range.set([begin, begin + length]);
  }

  showFlight() {
    const armed = this.flight ? rangeOf(this.flight.armed) : this.extent;
    const margin = Math.max(lengthOf(armed) / 30, 1);
    const [from, to] = this.extent;
    this.show([Math.max(armed[0] - margin, from), Math.min(armed[1] + margin, to)]);
  }

  showAround([from, to]: Range) {
    const margin = Math.max((to - from) / 2, 8);
    this.show([from - margin, to + margin]);
  }

  /**
   * Zooms around the time `about`, or else around the selection if it is in view, or else the
   * middle.
   */
  zoom(factor: number, about?: number) {
    const range = this.range.value;
    const selected = this.selection.value?.time_s ?? NaN;
    const fixed = about ?? (holds(range, selected) ? selected : timeAt(range, 0.5));
    const allowed = Math.max(factor, minRangeSeconds / lengthOf(range));
    this.show([fixed + (range[0] - fixed) * allowed, fixed + (range[1] - fixed) * allowed]);
  }

  /** Moves the view by a fraction of its length. */
  pan(fraction: number) {
    this.show([timeAt(this.range.value, fraction), timeAt(this.range.value, 1 + fraction)]);
  }

  centre(time: number) {
    const half = lengthOf(this.range.value) / 2;
    this.show([time - half, time + half]);
  }

  select(selection: Selection) {
    this.selection.set(selection);
    const time = selection.time_s;
    if (time !== undefined && !holds(this.range.value, time)) this.centre(time);
  }

  /** Shows the bytes of one of a claim's pieces of evidence. */
  quote(claim: string, evidence: Evidence[], chosen = evidence[0]) {
    if (chosen) this.select({ ...chosen, fields: [chosen.field], claim, evidence });
  }
}

export const ViewContext = createContext<FlightView | null>(null);
export const useView = () => useContext(ViewContext)!;
