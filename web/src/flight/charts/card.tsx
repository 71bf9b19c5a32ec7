// One chart of the Charts tab, with the means to move, combine and close it.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelOf, labels } from '../../shared/labels';
import { Icon, type IconName } from '../../shared/widgets';
import type { Rule } from '../api';
import { printable } from '../source';
import { useView } from '../view';
import { signalName, signalsOf } from './catalogue';
import { Chart } from './chart';
import { changeCharts } from './editor';
import {
  type ChartLayout,
  type Line,
  withAdded,
  withAxis,
  withChartMoved,
  withChartsCombined,
  withLineApart,
  withLineMoved,
  withoutChart,
  withoutLine,
} from './layout';
import type { LineTools } from './legend';
import { LineSearch } from './search';
import { isJudgedBy } from './traces';

const text = labels.flight.charts;

/** The chart that is being dragged, or one line of it. */
let dragged: { chart: number; line?: number } | undefined;

function startDrag(what: typeof dragged, event: JSX.TargetedDragEvent<HTMLElement>) {
  dragged = what;
  // Firefox and Safari start no drag that carries nothing.
  event.dataTransfer?.setData('application/x-mavloom-chart', '-');
}

/** Names the rule whose spans lie on a field's chart, and plots the signal that it judges. */
function RuleLink({ rule, onPlot }: { rule: Rule; onPlot: (lines: Line[]) => void }) {
  const signal = signalsOf(useView()).find((each) => isJudgedBy(rule, each));
  return (
    <li class="rule">
      <button
        class="link-like"
        title={text.plotRule(rule.title)}
        disabled={!signal}
        onClick={() => signal && onPlot([{ expression: signalName(signal) }])}
      >
        {text.rule(rule.id, labelOf(labels.flight.verdict.tally, rule.state))}
      </button>
    </li>
  );
}

function lineToolsOf(charts: ChartLayout[], chart: number): LineTools {
  const isAlone = charts[chart]!.lines.length === 1;
  return {
    onDragStart: (line, event) => startDrag({ chart, line }, event),
    actions(line, isRight) {
      const place = { chart, line };
      const action = (label: string, changed: ChartLayout[]) => ({
        label,
        run: () => void changeCharts(changed),
      });
      const side = isRight ? 'left' : 'right';
      return [
        ...(isAlone && !isRight ? [] : [action(text.toAxis[side], withAxis(charts, place, side))]),
        ...(isAlone ? [] : [action(text.ownChart, withLineApart(charts, place))]),
        action(text.removeLine, withoutLine(charts, place)),
      ];
    },
  };
}

interface ChartCardProps {
  charts: ChartLayout[];
  chart: number;
  onPlot: (lines: Line[]) => void;
}

export function ChartCard({ charts, chart, onPlot }: ChartCardProps) {
  const { title, lines } = charts[chart]!;
  const [isAdding, setAdding] = useState(false);
  const [isTarget, setTarget] = useState(false);
  const tool = (icon: IconName, label: string, run: () => unknown, isPossible = true) => (
    <button class="tool" title={label} disabled={!isPossible} onClick={run}>
      <Icon name={icon} />
    </button>
  );
  const moveTo = (place: number) => () => changeCharts(withChartMoved(charts, chart, place));
  const combineAbove = () => changeCharts(withChartsCombined(charts, chart, chart - 1));
  const dropping = {
    onDragOver(event: DragEvent) {
      if (!dragged || dragged.chart === chart) return;
      event.preventDefault();
      setTarget(true);
    },
    onDragLeave: () => setTarget(false),
    onDragEnd: () => (dragged = undefined),
    onDrop(event: DragEvent) {
      setTarget(false);
      if (!dragged) return;
      event.preventDefault();
      const { chart: from, line } = dragged;
      dragged = undefined;
      if (line === undefined) changeCharts(withChartMoved(charts, from, chart));
      else changeCharts(withLineMoved(charts, { chart: from, line }, chart));
    },
  };
  const name = printable(title ?? lines.map((line) => line.name ?? line.expression).join(', '));
  return (
    <article class={`chart-card ${isTarget ? 'target' : ''}`} aria-label={name} {...dropping}>
      <header draggable title={text.drag} onDragStart={(event) => startDrag({ chart }, event)}>
        <Icon name="grip" />
        <h3 class="clipped">{name}</h3>
        {tool('plus', text.addLine, () => setAdding(!isAdding))}
        {tool('combine', text.combine, combineAbove, chart > 0)}
        {tool('up', text.up, moveTo(chart - 1), chart > 0)}
        {tool('down', text.down, moveTo(chart + 1), chart < charts.length - 1)}
        {tool('close', text.close, () => changeCharts(withoutChart(charts, chart)))}
      </header>
      {isAdding && (
        <LineSearch
          label={text.addLine}
          onChoose={(added) => changeCharts(withAdded(charts, chart, added))}
          onClose={() => setAdding(false)}
        />
      )}
      <Chart
        lines={lines}
        tools={lineToolsOf(charts, chart)}
        ruleLink={(rule) => <RuleLink rule={rule} onPlot={onPlot} />}
      />
    </article>
  );
}
