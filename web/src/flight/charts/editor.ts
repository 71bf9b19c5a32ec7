// The charts that the address asks for, and the way to change them.
import { useMemo } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { setting } from '../address';
import { Cell, useCell } from '../cell';
import { type ReadyView, readyViews } from '../ready_views';
import { type FlightView, useView } from '../view';
import {
  areCharts,
  type ChartLayout,
  maxCharts,
  maxLinesInChart,
  parsedJson,
  setCharts,
} from './layout';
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

export interface ShownCharts {
  charts: ChartLayout[];
  /** The ready-made view that they are, unless they have been changed. */
  ready?: ReadyView;
  isOwn: boolean;
  /** The address holds charts that cannot be read. */
  isDamaged: boolean;
}

export function useCharts(): ShownCharts {
  const view = useView();
  const [own, id] = [useCell(setting('charts')), useCell(setting('view'))];
  return useMemo(() => {
    const parsed = own === null ? undefined : parsedJson(own);
    if (areCharts(parsed)) return { charts: parsed, isOwn: true, isDamaged: false };
    const ready = id === null ? undefined : readyViewsOf(view).find((each) => each.id === id);
    const charts = ready?.charts ?? tellingCharts(view);
    return { charts, ready, isOwn: false, isDamaged: own !== null };
  }, [view, own, id]);
}

/** Shows these charts, unless they pass a limit. Tells whether it did. */
export function changeCharts(charts: ChartLayout[]): boolean {
  const isAllowed = areCharts(charts);
  refusal.set(isAllowed ? null : text.tooMany(maxCharts, maxLinesInChart));
  if (isAllowed) setCharts(charts);
  return isAllowed;
}
