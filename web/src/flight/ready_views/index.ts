// The views that can be chosen in the Charts and Compare tabs.
import { labels } from '../../shared/labels';
import type { Session } from '../api';
import type { ChartLayout } from '../charts/layout';
import { hasWholeLog } from '../source';
import type { FlightView } from '../view';
import { heightCharts } from './height';
import { airspeedCharts, attitudeCharts, rateCharts } from './motion';
import { motorCharts } from './motors';
import { rcCharts } from './rc';
import { type ChartRecipe, hasWings, isSubmarine, not, staysOnSurface } from './recipe';
import { chartsOf, type Logged } from './resolve';
import {
  batteryCharts,
  compassCharts,
  estimatorCharts,
  gpsCharts,
  vibrationCharts,
} from './sensors';

const text = labels.readyViews;

export interface ReadyView {
  /** It names the view in the address. */
  id: string;
  title: string;
  charts: ChartLayout[];
  /** What to log, if there are no charts. */
  needs?: string;
}

interface ViewRecipe {
  id: keyof typeof text.advice;
  charts: ChartRecipe[] | ((log: Logged) => ChartLayout[]);
  appliesTo?: (session: Session) => boolean;
}

const recipes: ViewRecipe[] = [
  { id: 'attitude', charts: attitudeCharts },
  { id: 'rates', charts: rateCharts },
  { id: 'motors', charts: motorCharts },
  { id: 'height', charts: heightCharts, appliesTo: not(staysOnSurface) },
  {
    id: 'airspeed',
    charts: airspeedCharts,
    appliesTo: (session) => hasWings(session) || session.vehicle === 'unknown',
  },
  { id: 'vibration', charts: vibrationCharts },
  { id: 'battery', charts: batteryCharts },
  { id: 'gps', charts: gpsCharts },
  { id: 'compass', charts: compassCharts },
  { id: 'estimator', charts: estimatorCharts },
  { id: 'rc', charts: rcCharts },
];

function adviceFor({ opening, session }: FlightView, id: ViewRecipe['id']): string {
  if (!hasWholeLog) return text.notSaved;
  const { format } = opening.report.files[session.file]!;
  const kind = format === 'ulog' ? 'ulog' : format.startsWith('dataflash') ? 'dataflash' : 'tlog';
  return text.notLogged(text.advice[id][kind]);
}

/** The views that apply to the vehicle, each with only the lines that its log has. */
export function readyViews(view: FlightView): ReadyView[] {
  return recipes
    .filter(({ appliesTo }) => appliesTo?.(view.session) ?? true)
    .map(({ id, charts: recipe }) => {
      const charts = Array.isArray(recipe) ? chartsOf(view, recipe) : recipe(view);
      const title = text.views[id === 'height' && isSubmarine(view.session) ? 'depth' : id];
      return { id, title, charts, ...(charts.length === 0 && { needs: adviceFor(view, id) }) };
    });
}
