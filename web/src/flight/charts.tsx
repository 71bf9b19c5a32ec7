import type { RefObject } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { fixed } from '../shared/format';
import { labels } from '../shared/labels';
import { Panel } from '../shared/widgets';
import { useCell } from './cell';
import { Chart } from './chart';
import { useView } from './view';
import { hasWholeLog } from './source';
import { fieldTraces, signalTraces, toggleTrace, type Trace } from './traces';

const text = labels.flight.charts;
const maxChoices = 80;

/** Whether `text` holds every word of `filter`, in any case. */
export function matcher(filter: string): (text: string) => boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** Buttons that each plot a trace, or take it away. */
export function TraceChoices(props: { traces: Trace[]; nameOf?: (trace: Trace) => string }) {
  const view = useView();
  const plotted = useCell(view.traces);
  return (
    <div class="chips">
      {props.traces.map((trace) => (
        <button
          key={trace.key}
          class="chip"
          aria-pressed={plotted.some(({ key }) => key === trace.key)}
          onClick={() => toggleTrace(view, trace)}
        >
          {props.nameOf?.(trace) ?? trace.name}
        </button>
      ))}
    </div>
  );
}

export function ChartsPanel({ searchBox }: { searchBox: RefObject<HTMLInputElement> }) {
  const view = useView();
  const traces = useCell(view.traces);
  const [filter, setFilter] = useState('');
  const [isChoosing, setChoosing] = useState(false);
  const all = useMemo(
    () => [...signalTraces(view), ...view.streams.flatMap((_, nth) => fieldTraces(view, nth))],
    [view],
  );
  const matches = matcher(filter);
  const found = isChoosing ? all.filter(({ name }) => matches(name)) : [];
  const close = () => {
    setFilter('');
    setChoosing(false);
    searchBox.current?.blur();
  };
  const onKey = ({ key, currentTarget }: KeyboardEvent) => {
    const typed = (currentTarget as HTMLInputElement).value;
    const best =
      all.find(({ name }) => name.toLowerCase() === typed.toLowerCase()) ??
      all.find(({ name }) => matcher(typed)(name));
    if (key === 'Enter' && typed && best) toggleTrace(view, best);
    if (key === 'Escape' || (key === 'Enter' && best)) close();
  };

  if (all.length === 0) return null;
  const prompt = hasWholeLog ? text.addAnyField : text.addSignal;
  const search = (
    <input
      type="search"
      ref={searchBox}
      placeholder={prompt}
      aria-label={prompt}
      value={filter}
      onFocus={() => setChoosing(true)}
      onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      onKeyDown={onKey}
    />
  );
  return (
    <Panel title={text.title} aside={search}>
      {isChoosing && (
        <div class="chooser">
          <TraceChoices traces={found.slice(0, maxChoices)} />
          <p class="muted small">
            {found.length === 0 && text.noMatch}
            {found.length > maxChoices && text.more(fixed(found.length - maxChoices))}{' '}
            <button class="link-like" onClick={close}>
              {labels.close}
            </button>
          </p>
        </div>
      )}
      {[...new Set(traces.map(({ chart }) => chart))].map((chart) => (
        <Chart
          key={chart}
          traces={traces.filter((trace) => trace.chart === chart)}
          onRemove={(trace) => toggleTrace(view, trace)}
        />
      ))}
      <p class="muted small">{traces.length > 0 ? text.hint : text.none}</p>
    </Panel>
  );
}
