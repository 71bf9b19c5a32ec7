import type { ComponentChildren } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { precise, type Reading } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Plot } from '../../shared/plot';
import { seriesColour } from '../../shared/theme';
import type { Curve, Rule } from '../api';
import { useCell } from '../cell';
import { printable } from '../source';
import { firstFrom, holds, leastBy } from '../time';
import { Band, type Pick, TimeArea } from '../time_area';
import { Onsets, useTicks } from '../time_bar';
import { useView } from '../view';
import { useCurves } from './curves';
import { ChartLane } from './lane';
import type { Line } from './layout';
import { Legend, type LineTools } from './legend';
import { limitText, RuleSpans } from './rule_marks';
import { thinnedSpans } from './thinning';
import { isJudgedBy, mostRelevantRule, type Trace, traceOf } from './traces';
import './charts.css';

const text = labels.flight.charts;

/**
 * Puts the curves on one list of times, as uPlot needs. A break at the time of a point is moved
 * just after it.
 */
function aligned(curves: Curve[]) {
  const rising = (times: number[]) => {
    let last = -Infinity;
    return times.map((time) => (last = Math.max(time, last + 1e-7)));
  };
  const [times, ...rows] = uPlot.join(curves.map(({ times, values }) => [rising(times), values]));
  return { times: times as number[], rows: rows as Reading[][] };
}

interface TraceChartProps {
  traces: Trace[];
  /** The rule whose threshold and spans to show. By default, `mostRelevantRule` chooses it. */
  rule?: Rule;
  tools?: LineTools;
  /** It stands in the legend if the chart has a rule's spans, but not the signal that it judges. */
  ruleLink?: (rule: Rule) => ComponentChildren;
}

export function TraceChart({ traces, tools, ruleLink, ...props }: TraceChartProps) {
  const view = useView();
  const range = useCell(view.range);
  const { curves, isRight } = useCurves(traces, range);
  const { times, rows } = useMemo(() => aligned(curves), [curves]);
  const lines = useMemo(
    () =>
      traces.map(({ colour, isDashed }, nth) => ({
        colour: colour ?? nth,
        values: rows[nth]!,
        isRight: isRight[nth],
        isDashed,
      })),
    [rows, isRight],
  );
  const rule = props.rule ?? mostRelevantRule(view, traces);
  // A threshold is drawn only with its signal, which may differ in scale or meaning from the fields
  // behind it.
  const judged = traces.findIndex(({ signal }) => rule && signal && isJudgedBy(rule, signal));
  const limit = (judged >= 0 ? rule?.threshold : null) ?? undefined;
  const plot = useRef<uPlot>();
  const name = traces.map((trace) => trace.name).join(', ');

  const select = (line: number, place: number) => {
    const { file, fields, unit, times, values, offsets, lengths } = curves[line]!;
    const [time_s, value] = [times[place], values[place]];
    if (time_s === undefined) return;
    const reading = value == null ? labels.unavailable : `${precise(value)} ${printable(unit)}`;
    view.select({
      file,
      offset: offsets[place]!,
      length: lengths[place]!,
      time_s,
      fields: fields.map(printable),
      claim: text.point(traces[line]!.name, reading),
    });
  };
  const pick = ({ time, secondsPerPixel, y }: Pick) => {
    const points = curves.flatMap(({ times, values }, line) =>
      values.flatMap((value, place) => {
        if (value === null || !holds(range, times[place]!)) return [];
        const across = (times[place]! - time) / secondsPerPixel;
        const down = plot.current!.valToPos(value, isRight[line] ? 'right' : 'y') - y;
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

  const thinned = useMemo(() => curves.flatMap(thinnedSpans), [curves]);
  const legend = (
    <>
      <Legend traces={traces} curves={curves} lines={lines} tools={tools} />
      {rule && limit !== undefined && (
        <li class="limit" title={rule.title}>
          {limitText(rule)}
        </li>
      )}
      {thinned.length > 0 && (
        <li class="thinned" title={text.thinnedMeans}>
          {text.thinned}
        </li>
      )}
      {rule && judged < 0 && ruleLink?.(rule)}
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
        isLimitRight={isRight[judged]}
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
        {thinned.map((span, nth) => (
          <Band key={`t${nth}`} class="band thinned" span={span} within={range} />
        ))}
        <Onsets range={range} />
      </TimeArea>
    </ChartLane>
  );
}

/** Plots expressions on the shared time axis. */
export function Chart({ lines, ...rest }: { lines: Line[] } & Omit<TraceChartProps, 'traces'>) {
  const view = useView();
  const traces = useMemo(
    () => lines.map((line) => traceOf(view, line)),
    [view, JSON.stringify(lines)],
  );
  return <TraceChart traces={traces} {...rest} />;
}
