import type { ComponentChildren } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { precise, type Reading, short } from '../shared/format';
import { labelOf, labels } from '../shared/labels';
import { Plot } from '../shared/plot';
import { seriesColour } from '../shared/theme';
import type { Curve, Range, Rule } from './api';
import { useCell } from './cell';
import { useView } from './view';
import { hasWholeLog, useLoaded } from './source';
import { Band, type Pick, TimeArea } from './time_area';
import { firstFrom, holds, leastBy, nearestTo, rangeOf } from './time';
import { Onsets, useTicks } from './time_bar';
import { signalTraces, mostRelevantRule, toggleTrace, type Trace } from './traces';

const text = labels.flight.charts;
const overviewBuckets = 400;
const bucketsInView = () => Math.min(Math.round(innerWidth * 0.6), 2000);
const noCurve: Curve = { count: 0, times: [], values: [], offsets: [], lengths: [] };

/**
 * Replaces a part of the coarse curve by the fine one. The rest stays, so that a zoom or pan never
 * shows a blank.
 */
function spliced(coarse: Curve, fine: Curve): Curve {
  if (fine.times.length === 0 || fine === coarse) return coarse;
  const begin = firstFrom(coarse.times, fine.times[0]!);
  const end = firstFrom(coarse.times, fine.times.at(-1)! + 1e-7);
  const join = <T,>(outer: T[], inner: T[]) =>
    outer.slice(0, begin).concat(inner, outer.slice(end));
  return {
    count: coarse.count,
    times: join(coarse.times, fine.times),
    values: join(coarse.values, fine.values),
    offsets: join(coarse.offsets, fine.offsets),
    lengths: join(coarse.lengths, fine.lengths),
  };
}

function useCurves(traces: Trace[], range: Range): Curve[] {
  const { extent } = useView();
  const keys = traces.map(({ key }) => key).join();
  const load = (span: Range, buckets: number) => async () =>
    new Map(
      await Promise.all(traces.map(async (t) => [t.key, await t.load(span, buckets)] as const)),
    );
  const coarse = useLoaded(load(extent, overviewBuckets), [keys]);
  const fine = useLoaded(load(range, bucketsInView()), [keys, hasWholeLog && range]);
  return useMemo(
    () => traces.map(({ key }) => spliced(coarse?.get(key) ?? noCurve, fine?.get(key) ?? noCurve)),
    [keys, coarse, fine],
  );
}

/**
 * Puts the curves on one list of times, as uPlot needs. A break at the time of a point is moved
 * just after it.
 */
function aligned(curves: Curve[]) {
  const rising = (times: number[]) => {
    let last = -Infinity;
    return times.map((time) => (last = Math.max(time, last + 1e-7)));
  };
  const [times, ...lines] = uPlot.join(curves.map(({ times, values }) => [rising(times), values]));
  return {
    times: times as number[],
    lines: lines.map((values, colour) => ({ colour, values: values as Reading[] })),
  };
}

/** The reading at the cursor, or else at the selection. */
function CurrentValue({ curve: { times, values } }: { curve: Curve }) {
  const view = useView();
  const [cursor, selection] = [useCell(view.cursor), useCell(view.selection)];
  const time = cursor ?? selection?.time_s;
  if (time === undefined) return <b />;
  const next = firstFrom(times, time);
  const isInGap = times[next] !== time && (next === times.length || values[next - 1] == null);
  const value = isInGap ? null : (values[nearestTo(times, time)] ?? null);
  // A value that hardly varies, such as a coordinate, needs more than four digits to show a change.
  const isSteady =
    value !== null &&
    values.some((other) => other !== null && other !== value) &&
    values.every((other) => other === null || Math.abs((other - value) / value) < 1e-3);
  return <b>{isSteady ? precise(value) : short(value)}</b>;
}

/** Marks the spans that a rule could not assess, and those in which it found a fault. */
export function RuleSpans({ rule, range }: { rule: Rule; range: Range }) {
  return (
    <>
      {rule.unassessed.map((span, nth) => (
        <Band key={`u${nth}`} class="unassessed" span={rangeOf(span)} within={range} />
      ))}
      {rule.findings.map((finding, nth) => (
        <Band
          key={nth}
          class={`finding ${finding.symptom ? 'warn' : 'bad'}`}
          span={rangeOf(finding)}
          within={range}
        />
      ))}
    </>
  );
}

export const limitText = ({ fault, threshold, unit }: Rule) =>
  text.limit[fault](`${short(threshold)} ${unit}`.trim());

/** Names the rule whose spans lie on a field's chart, and plots the signal that it judges. */
function RuleLink({ rule }: { rule: Rule }) {
  const view = useView();
  const trace = signalTraces(view).find(({ signal }) => signal === rule.signal);
  return (
    <li class="rule">
      <button
        class="link-like"
        title={text.plotRule(rule.title)}
        disabled={!trace}
        onClick={() => trace && toggleTrace(view, trace)}
      >
        {text.rule(rule.id, labelOf(labels.flight.verdict.tally, rule.state))}
      </button>
    </li>
  );
}

interface ChartProps {
  traces: Trace[];
  /** The rule whose threshold and spans to show. By default, `mostRelevantRule` chooses it. */
  rule?: Rule;
  onRemove?: (trace: Trace) => void;
}

export function Chart({ traces, onRemove, ...props }: ChartProps) {
  const view = useView();
  const range = useCell(view.range);
  const curves = useCurves(traces, range);
  const { times, lines } = useMemo(() => aligned(curves), [curves]);
  const rule = props.rule ?? mostRelevantRule(view, traces);
  // A threshold is drawn only with its signal, which may differ in scale or meaning from the fields
  // behind it.
  const showsLimit = traces.some(({ signal }) => signal === rule?.signal);
  const limit = (showsLimit ? rule?.threshold : null) ?? undefined;
  const plot = useRef<uPlot>();
  const name = traces.map((trace) => trace.name).join(', ');

  const select = (line: number, place: number) => {
    const [{ file, fields, name, unit }, curve] = [traces[line]!, curves[line]!];
    const [time_s, value] = [curve.times[place], curve.values[place]];
    if (time_s === undefined) return;
    const claim = text.point(
      name,
      value == null ? labels.unavailable : `${precise(value)} ${unit}`,
    );
    const [offset, length] = [curve.offsets[place]!, curve.lengths[place]!];
    view.select({ file, offset, length, time_s, fields, claim });
  };
  const pick = ({ time, secondsPerPixel, y }: Pick) => {
    const points = curves.flatMap(({ times, values }, line) =>
      values.flatMap((value, place) => {
        if (value === null || !holds(range, times[place]!)) return [];
        const across = (times[place]! - time) / secondsPerPixel;
        const down = plot.current!.valToPos(value, 'y') - y;
        return [{ line, place, distance: Math.hypot(across, down / 3) }];
      }),
    );
    const nearest = leastBy(points, ({ distance }) => distance);
    if (nearest) select(nearest.line, nearest.place);
  };
  const step = ({ key }: KeyboardEvent) => {
    const { times } = curves[0]!;
    const time = view.selection.value?.time_s ?? range[0];
    if (key === 'ArrowRight') select(0, firstFrom(times, time + 1e-7));
    if (key === 'ArrowLeft') select(0, firstFrom(times, times[firstFrom(times, time) - 1] ?? time));
  };

  const legend = (
    <>
      {traces.map((trace, line) => (
        <li key={trace.key}>
          <button
            disabled={!onRemove}
            title={onRemove && text.remove(trace.name)}
            onClick={() => onRemove?.(trace)}
          >
            <span class="swatch" style={{ background: seriesColour(line) }} />
            <span class="clipped">{trace.name}</span>
            <CurrentValue curve={curves[line]!} />
          </button>
        </li>
      ))}
      <li class="muted">{traces[0]!.unit}</li>
      {rule && limit !== undefined && (
        <li class="limit" title={rule.title}>
          {limitText(rule)}
        </li>
      )}
      {rule && !showsLimit && <RuleLink rule={rule} />}
    </>
  );
  return (
    <ChartLane legend={legend}>
      <Plot
        label={name}
        times={times}
        lines={lines}
        range={range}
        limit={limit}
        gridTimes={useTicks(range).map(({ time }) => time)}
        plotRef={plot}
      />
      <TimeArea
        onPick={pick}
        onKeyDown={step}
        tabIndex={0}
        role="group"
        aria-label={text.points(name)}
      >
        {view.modes.map(({ colour, range: span }, nth) => (
          <Band
            key={nth}
            class="hairline change"
            tone={seriesColour(colour)}
            span={[span[0], span[0]]}
            within={range}
          />
        ))}
        {rule && <RuleSpans rule={rule} range={range} />}
        <Onsets range={range} />
      </TimeArea>
    </ChartLane>
  );
}

export function ChartLane(props: { legend: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="chart-lane">
      <ul class="legend">{props.legend}</ul>
      <div class="plot-frame">{props.children}</div>
    </div>
  );
}
