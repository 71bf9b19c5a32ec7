// A line of a chart, with the way to load its points.
import { labels } from '../../shared/labels';
import type { DescribedCurve, Range, Rule, RuleState, Signal } from '../api';
import { ask, hasWholeLog, printable, savedSignal, windowOf } from '../source';
import { leastBy } from '../time';
import type { FlightView } from '../view';
import { signalName, signalsOf } from './catalogue';
import type { Axis, Line } from './layout';

export interface Trace {
  /** Traces with one key have the same points. */
  key: string;
  name: string;
  expression?: string;
  axis?: Axis;
  /** An index into the theme's series colours. The default is its place in the chart. */
  colour?: number;
  isDashed?: boolean;
  /** The signal that it is, if it is one. */
  signal?: Signal;
  /** That signal, or else those that are made from this field. */
  feeds: Signal[];
  load: (range: Range, buckets: number) => Promise<DescribedCurve>;
}

function signalsFromField(view: FlightView, expression: string): Signal[] {
  for (const { name: message, source, file, fields } of view.streams) {
    const field = fields.find((each) => each.expression === expression);
    if (!field || (source !== null && source !== view.session.source)) continue;
    return signalsOf(view).filter(
      (each) => each.file === file && each.message === message && each.fields.includes(field.name),
    );
  }
  return [];
}

export function traceOf(view: FlightView, line: Line): Trace {
  const { expression, name, axis, isDashed } = line;
  const { session, flight, key } = view.subject;
  const signal = signalsOf(view).find((each) => signalName(each) === expression);
  const load = async (range: Range, buckets: number): Promise<DescribedCurve> => {
    if (hasWholeLog) {
      const subject = { session, ...(flight !== null && { flight }) };
      return ask('curve', { ...subject, expression, ...windowOf(range, buckets) });
    }
    const curve = savedSignal(flight ?? 0, expression);
    if (!signal || !curve) throw new Error(labels.flight.charts.notInReport);
    const { unit, file, fields } = signal;
    return { ...curve, unit, file, fields };
  };
  return {
    key: `${key} ${expression}`,
    name: printable(name ?? expression),
    axis,
    isDashed: Boolean(isDashed),
    expression,
    signal,
    feeds: signal ? [signal] : signalsFromField(view, expression),
    load: async (range, buckets) => {
      const curve = await load(range, buckets);
      return { ...curve, unit: line.unit ?? curve.unit };
    },
  };
}

export const isJudgedBy = (rule: Rule, { id, instance }: Signal) =>
  id === rule.signal && (instance ?? 0) === (rule.instance ?? 0);

/**
 * Of the rules that judge the traces, gives the first to be triggered, or else an unassessable one,
 * or else a clear one.
 */
export function mostRelevantRule({ flight }: FlightView, traces: Trace[]): Rule | undefined {
  const signals = traces.flatMap(({ feeds }) => feeds);
  const judges = (flight?.rules ?? []).filter((rule) => signals.some((s) => isJudgedBy(rule, s)));
  const inState = (state: RuleState) => judges.filter((rule) => rule.state === state);
  return (
    leastBy(inState('triggered'), ({ findings }) => findings[0]?.begin_s ?? Infinity) ??
    inState('unassessable')[0] ??
    inState('clear')[0]
  );
}
