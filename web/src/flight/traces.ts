// What can be plotted: the analyser's signals and the log's own fields.
import type { Curve, Range, Rule, Signal, Stream } from './api';
import type { Scene } from './scene';
import { ask, loadSignal, printable, windowOf } from './source';

export const maxTraces = 32;
const maxFirstRuleCharts = 2;

export interface Trace {
  key: string;
  name: string;
  unit: string;
  /** Traces that share it share a chart. */
  chart: string;
  /** The id of the signal, if it is one. */
  signal?: string;
  file: number;
  /** Those of a point's record that it comes from. */
  fields: string[];
  load: (range: Range, buckets: number) => Promise<Curve>;
}

// The motors belong together, and an angle with its target.
const chartOfSignal = (id: string) => id.replace(/^target\.|\.\d+$/, '');

export function signalTrace(scene: Scene, { id, unit, file, fields }: Signal): Trace {
  return {
    key: `signal ${id}`,
    name: id,
    unit,
    chart: `signal ${chartOfSignal(id)}`,
    signal: id,
    file,
    fields,
    load: (range, buckets) => loadSignal(scene.subject.flight ?? 0, id, range, buckets),
  };
}

/** With the instance and sender, where the log has several of that name. */
export function streamName({ streams }: Scene, stream: Stream): string {
  const { name, source, instance } = stream;
  const namesakes = streams.filter((other) => other.name === name);
  const hasOtherSender = namesakes.some((other) => other.source !== source);
  const twins = namesakes.filter((other) => other.source === source);
  const index = twins.length > 1 ? `[${instance ?? twins.indexOf(stream)}]` : '';
  return printable(`${hasOtherSender ? `${source} ` : ''}${name}${index}`);
}

export function fieldTraces(scene: Scene, stream: number): Trace[] {
  const prefix = streamName(scene, scene.streams[stream]!);
  const { session } = scene.subject;
  return scene.streams[stream]!.fields.map(({ name, unit }) => ({
    key: `field ${stream} ${name}`,
    name: `${prefix}.${printable(name)}`,
    unit: printable(unit),
    chart: unit ? `unit ${unit}` : `stream ${stream}`,
    file: scene.session.file,
    fields: [printable(name)],
    load: (range, buckets) => ask('field', { session, stream, name, ...windowOf(range, buckets) }),
  }));
}

export const signalTraces = (scene: Scene) =>
  (scene.flight?.signals ?? []).filter(({ count }) => count > 0).map((s) => signalTrace(scene, s));

/** The rules that judge a trace, the triggered ones first. */
export function rulesOf({ flight }: Scene, { signal }: Trace): Rule[] {
  return (flight?.rules ?? [])
    .filter((rule) => rule.signal === signal && rule.state !== 'not_applicable')
    .sort((a, b) => Number(b.state === 'triggered') - Number(a.state === 'triggered'));
}

/** The charts that a flight opens with: those that show its first cause, then its course. */
export function firstTraces(scene: Scene): Trace[] {
  const { rules = [], causes = [] } = scene.flight ?? {};
  const all = signalTraces(scene);
  const cited = causes[0]?.for.flatMap(({ rule }) => rules.filter(({ id }) => id === rule)) ?? [];
  const telling = [...cited, ...rules.filter(({ state }) => state === 'triggered')]
    .flatMap(({ signal }) => all.find((trace) => trace.signal === signal)?.chart ?? [])
    .filter((chart, place, charts) => charts.indexOf(chart) === place)
    .slice(0, maxFirstRuleCharts);
  const usual = ['height', 'motor', 'roll', 'battery.voltage'].map((id) => `signal ${id}`);
  return [...new Set([...telling, ...usual])]
    .map((chart) => all.filter((trace) => trace.chart === chart))
    .filter((traces) => traces.length > 0)
    .slice(0, 4)
    .flat();
}

/** Past the limit, the oldest goes. */
export function toggleTrace({ traces }: Scene, trace: Trace) {
  const others = traces.value.filter(({ key }) => key !== trace.key);
  traces.set(others.length < traces.value.length ? others : [...others, trace].slice(-maxTraces));
}
