import { useEffect, useRef, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { Banner } from '../../shared/widgets';
import { useCell } from '../cell';
import { hasWholeLog } from '../source';
import { ChartCard } from './card';
import { changeCharts, refusal, useCharts } from './editor';
import type { ChartLayout, Line } from './layout';
import { LineSearch } from './search';
import { LayoutButtons, ViewChoices } from './views';

const text = labels.flight.charts;

/** A chart keeps its key when it moves, and so keeps its points and the keyboard's focus. */
function keysOf(charts: ChartLayout[]): string[] {
  const firsts = charts.map(({ lines }) => lines[0]!.expression);
  const twinsBefore = (place: number) => firsts.slice(0, place).filter((f) => f === firsts[place]);
  return firsts.map((first, place) => `${twinsBefore(place).length} ${first}`);
}

export function ChartsTab() {
  const shown = useCharts();
  const { charts, needs, isDamaged } = shown;
  const problem = useCell(refusal) ?? (isDamaged ? text.damagedAddress : null);
  const list = useRef<HTMLDivElement>(null);
  const [wanted, setWanted] = useState<{ chart: number }>();
  useEffect(() => {
    const card = wanted && list.current?.children[wanted.chart];
    card?.scrollIntoView({ block: 'nearest' });
    card?.animate([{ background: 'var(--hover)' }, { background: 'transparent' }], 1500);
  }, [wanted]);

  // A new chart comes first, next to the box. One that has these lines already is pointed out.
  const plot = (lines: Line[]) => {
    const holdsAll = (chart: ChartLayout) =>
      lines.every(({ expression }) => chart.lines.some((line) => line.expression === expression));
    const chart = charts.findIndex(holdsAll);
    if (chart >= 0 || changeCharts([{ lines }, ...charts]))
      setWanted({ chart: Math.max(chart, 0) });
  };
  return (
    <section class="panel charts" aria-label={text.title}>
      <ViewChoices shown={shown} />
      <div class="chart-bar">
        <LineSearch label={hasWholeLog ? text.addAnyField : text.addSignal} onChoose={plot} />
        <LayoutButtons charts={charts} />
      </div>
      {problem && <Banner tone="warn">{problem}</Banner>}
      <div ref={list}>
        {keysOf(charts).map((key, chart) => (
          <ChartCard key={key} charts={charts} chart={chart} onPlot={plot} />
        ))}
      </div>
      {needs && <p class="banner accent">{needs}</p>}
      {charts.length === 0 && !needs && <p class="muted">{text.none}</p>}
      {charts.length > 0 && <p class="muted small">{text.hint}</p>}
    </section>
  );
}
