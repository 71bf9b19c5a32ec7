// Pairs the charts of two flights. Each quantity gets a lane, so that a colour is always a flight.
import { labels } from '../../shared/labels';
import { signalName, signalsOf } from '../charts/catalogue';
import { readyViewsOf } from '../charts/editor';
import type { ChartLayout, Line } from '../charts/layout';
import { tellingCharts } from '../charts/telling';
import type { Side, Sides } from './sides';

const text = labels.compare;

export interface Lane {
  key: string;
  title: string;
  lines: { side: Side; line: Line }[];
}

export interface PairedView {
  id: string;
  title: string;
  lanes: Lane[];
  /** Why a flight has nothing in it. */
  notes: string[];
}

const nameOf = ({ name, expression }: Line) => name ?? expression;

/** Lines are paired by their names and units, as two logs may call their fields differently. */
function lanesOf(sides: Sides, chartsOf: (side: Side) => ChartLayout[]): Lane[] {
  const charts = new Map<string, Map<string, Lane['lines']>>();
  for (const side of sides) {
    for (const { title = '', lines } of chartsOf(side)) {
      const lanes = charts.get(title) ?? new Map<string, Lane['lines']>();
      charts.set(title, lanes);
      const first = lines.find(({ isDashed }) => !isDashed);
      for (const line of lines) {
        // A target goes with the line that it is a target for.
        const owner = line.isDashed && first ? first : line;
        const key = `${nameOf(owner)} ${owner.unit ?? ''}`;
        lanes.set(key, [...(lanes.get(key) ?? []), { side, line }]);
      }
    }
  }
  return [...charts].flatMap(([title, lanes]) =>
    [...lanes].map(([key, lines]) => {
      const name = nameOf(lines[0]!.line);
      const parts = title && lanes.size === 1 ? [title] : [title, name];
      return { key: `${title} ${key}`, title: parts.filter(Boolean).join(' · '), lines };
    }),
  );
}

/** The height, which shows how the flights are aligned, then the signals that tell of either. */
function overviewLanes(sides: Sides): Lane[] {
  const worstFirst = [...sides].sort((a, b) => b.flight.causes.length - a.flight.causes.length);
  const height = { lines: [{ expression: 'height' }] };
  const telling = [height, ...worstFirst.flatMap(({ view }) => tellingCharts(view))];
  return lanesOf(sides, ({ view }) => {
    const has = new Set(signalsOf(view).map(signalName));
    return telling.map(({ lines }) => ({
      // Deleting a name as it is taken leaves out a line that both flights' charts hold.
      lines: lines.filter(({ expression }) => has.delete(expression)),
    }));
  });
}

export function pairedViews(sides: Sides): PairedView[] {
  const viewOf = ({ view }: Side, id: string) => readyViewsOf(view).find((each) => each.id === id);
  const ids = new Set(sides.flatMap(({ view }) => readyViewsOf(view).map(({ id }) => id)));
  return [
    { id: 'overview', title: text.overview, lanes: overviewLanes(sides), notes: [] },
    ...[...ids].map((id) => ({
      id,
      title: (viewOf(sides[0], id) ?? viewOf(sides[1], id))!.title,
      lanes: lanesOf(sides, (side) => viewOf(side, id)?.charts ?? []),
      notes: sides.flatMap((side) => {
        const needs = viewOf(side, id)?.needs;
        return needs ? [text.ofFlight(side.letter, needs)] : [];
      }),
    })),
  ];
}

export const typedLane = (sides: Sides, expression: string): Lane => ({
  key: expression,
  title: expression,
  lines: sides.map((side) => ({ side, line: { expression } })),
});
