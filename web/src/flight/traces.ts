// What can be plotted: the analyser's signals and the log's own fields.
import type { Curve, Flight, Range, Rule, RuleState, Session, Signal, Stream } from './api';
import type { Cell } from './cell';
import { ask, loadSignal, printable, windowOf } from './source';
import { leastBy } from './time';

export const maxTraces = 32;
const maxFirstRuleCharts = 2;
// A flight does not open with charts of these signals, since the chart of the height tells more.
const heightsAtOneMoment = ['end.height', 'disarm.height', 'reboot.height', 'land.fall'];

export interface Trace {
  key: string;
  name: string;
  unit: string;
  /** Traces with the same value here are drawn in one chart. */
  chart: string;
  /** The id of the signal, if the trace is a signal. */
  signal?: string;
  /** The trace's own id if it is a signal, or else the ids of the signals that are made from it. */
  feeds: string[];
  file: number;
  /** The fields of a point's record that its value comes from. */
  fields: string[];
  load: (range: Range, buckets: number) => Promise<Curve>;
}

/** The part of the view that traces need. */
interface FlightView {
  subject: { session: number; flight: number | null };
  session: Session;
  flight?: Flight;
  streams: Stream[];
  traces: Cell<Trace[]>;
}

// All motors share a chart, and so do an angle and its target.
const chartOfSignal = (id: string) => id.replace(/^target\.|\.\d+$/, '');

export function signalTrace(view: FlightView, { id, unit, file, fields }: Signal): Trace {
  return {
    key: `signal ${id}`,
    name: id,
    unit,
    chart: `signal ${chartOfSignal(id)}`,
    signal: id,
    feeds: [id],
    file,
    fields,
    load: (range, buckets) => loadSignal(view.subject.flight ?? 0, id, range, buckets),
  };
}

/** Names a stream, with its instance and sender if the log has several of that name. */
export function streamName({ streams }: FlightView, stream: Stream): string {
  const { name, source, instance } = stream;
  const namesakes = streams.filter((other) => other.name === name);
  const hasOtherSender = namesakes.some((other) => other.source !== source);
  const twins = namesakes.filter((other) => other.source === source);
  const index = twins.length > 1 ? `[${instance ?? twins.indexOf(stream)}]` : '';
  return printable(`${hasOtherSender ? `${source} ` : ''}${name}${index}`);
}

export function fieldTraces(view: FlightView, stream: number): Trace[] {
  const { name: message, source, fields } = view.streams[stream]!;
  const prefix = streamName(view, view.streams[stream]!);
  const { session } = view.subject;
  const signals = (view.flight?.signals ?? []).filter(
    (signal) => signal.message === message && source === view.session.source,
  );
  return fields.map(({ name, unit }) => ({
    key: `field ${stream} ${name}`,
    name: `${prefix}.${printable(name)}`,
    unit: printable(unit),
    chart: unit ? `unit ${unit}` : `stream ${stream}`,
    feeds: signals.filter((signal) => signal.fields.includes(name)).map(({ id }) => id),
    file: view.session.file,
    fields: [printable(name)],
    load: (range, buckets) => ask('field', { session, stream, name, ...windowOf(range, buckets) }),
  }));
}

export const signalTraces = (view: FlightView) =>
  (view.flight?.signals ?? [])
    .filter(({ count, instance }) => count > 0 && !instance)
    .map((s) => signalTrace(view, s));

/**
 * Of the rules that judge the traces, gives the first to be triggered, or else an unassessable one,
 * or else a clear one.
 */
export function mostRelevantRule({ flight }: FlightView, traces: Trace[]): Rule | undefined {
  const signals = traces.flatMap(({ feeds }) => feeds);
  const judges = (flight?.rules ?? []).filter(({ signal }) => signal && signals.includes(signal));
  const inState = (state: RuleState) => judges.filter((rule) => rule.state === state);
  return (
    leastBy(inState('triggered'), ({ findings }) => findings[0]?.begin_s ?? Infinity) ??
    inState('unassessable')[0] ??
    inState('clear')[0]
  );
}

/** The charts that a flight opens with: those that show its first cause, then its course. */
export function firstTraces(view: FlightView): Trace[] {
  const { rules = [], causes = [] } = view.flight ?? {};
  const all = signalTraces(view);
  const cited = causes[0]?.for.flatMap(({ rule }) => rules.filter(({ id }) => id === rule)) ?? [];
  const telling = [...cited, ...rules.filter(({ state }) => state === 'triggered')]
    .filter(({ signal }) => !heightsAtOneMoment.includes(signal ?? ''))
    .flatMap(({ signal }) => all.find((trace) => trace.signal === signal)?.chart ?? [])
    .filter((chart, place, charts) => charts.indexOf(chart) === place)
    .slice(0, maxFirstRuleCharts);
  const power = causes[0]?.kind === 'power' ? ['battery.voltage', 'supply'] : [];
  const usual = ['height', ...power, 'motor', 'roll', 'battery.voltage'].map(
    (id) => `signal ${id}`,
  );
  return [...new Set([...telling, ...usual])]
    .map((chart) => all.filter((trace) => trace.chart === chart))
    .filter((traces) => traces.length > 0)
    .slice(0, 4)
    .flat();
}

/** Adds or removes a trace. Past `maxTraces`, the oldest is removed. */
export function toggleTrace({ traces }: FlightView, trace: Trace) {
  const others = traces.value.filter(({ key }) => key !== trace.key);
  traces.set(others.length < traces.value.length ? others : [...others, trace].slice(-maxTraces));
}
