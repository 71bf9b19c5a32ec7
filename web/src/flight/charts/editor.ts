// The charts that the address asks for, and the way to change them.
import { useMemo } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { setting } from '../address';
import { Cell, useCell } from '../cell';
import { type ReadyView, readyViews } from '../ready_views';
import { type FlightView, useView } from '../view';
import { areCharts, type ChartLayout, maxCharts, maxLinesInChart, parsedJson } from './layout';
import { tellingCharts } from './telling';

const text = labels.flight.charts;

/** Why the latest change of the charts was refused, until one succeeds. */
export const refusal = new Cell<string | null>(null);

const knownViews = new WeakMap<FlightView, ReadyView[]>();

/** They are worked out once for each view. */
export function readyViewsOf(view: FlightView): ReadyView[] {
  if (!knownViews.has(view)) knownViews.set(view, readyViews(view));
  return knownViews.get(view)!;
}

/** It stands for the charts that tell of the flight, among the ids of the ready-made views. */
export const overviewId = 'overview';

export interface ShownCharts {
  charts: ChartLayout[];
  /** The id of the view that they are, or `null` if they are the user's own. */
  id: string | null;
  /** What to log, if that view has nothing to show. */
  needs?: string;
  /** The user's own charts are kept while a view is shown. */
  hasOwn: boolean;
  /** The address holds charts that cannot be read. */
  isDamaged: boolean;
}

export function useCharts(): ShownCharts {
  const view = useView();
  const [ownText, id] = [useCell(setting('charts')), useCell(setting('view'))];
  return useMemo(() => {
    const own = ownText === null ? undefined : parsedJson(ownText);
    const hasOwn = areCharts(own);
    const state = { hasOwn, isDamaged: ownText !== null && !hasOwn && id === null };
    if (hasOwn && id === null) return { ...state, charts: own, id };
    const ready = id === null ? undefined : readyViewsOf(view).find((each) => each.id === id);
    return { ...state, ...(ready ?? { charts: tellingCharts(view), id: overviewId }) };
  }, [view, ownText, id]);
}

/** Shows a ready-made view, or with `null` the user's own charts. */
export function showView(id: string | null) {
  refusal.set(null);
  setting('view').set(id);
}

/** The address's charts and view before each change, the latest last. */
export const earlierCharts = new Cell<[charts: string | null, view: string | null][]>([]);

/** Makes these the user's own charts, unless they pass a limit. Tells whether it did. */
export function changeCharts(charts: ChartLayout[]): boolean {
  if (!areCharts(charts)) {
    refusal.set(text.tooMany(maxCharts, maxLinesInChart));
    return false;
  }
  earlierCharts.set([...earlierCharts.value, [setting('charts').value, setting('view').value]]);
  setting('charts').set(JSON.stringify(charts));
  showView(null);
  return true;
}

export function undoCharts() {
  const [charts = null, view = null] = earlierCharts.value.at(-1) ?? [];
  earlierCharts.set(earlierCharts.value.slice(0, -1));
  setting('charts').set(charts);
  showView(view);
}
