import type { ChartLayout } from '../charts/layout';
import type { FlightView } from '../view';

export interface ReadyView {
  /** It names the view in the address. */
  id: string;
  title: string;
  charts: ChartLayout[];
  /** What to log, if there are no charts. */
  needs?: string;
}

export function readyViews(view: FlightView): ReadyView[] {
  const charts = [{ lines: [{ expression: 'roll' }, { expression: 'target.roll' }] }];
  return view.flight ? [{ id: 'attitude', title: 'Attitude', charts }] : [];
}
