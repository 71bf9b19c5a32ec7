// The charts that a flight opens with: those that show its first cause, then its course.
import type { Rule } from '../api';
import type { FlightView } from '../view';
import { familyLines, familyOf, signalName, signalsOf } from './catalogue';
import type { ChartLayout, Line } from './layout';

const maxRuleCharts = 2;
const maxTellingCharts = 5;
// A flight does not open with charts of these signals, since the chart of the height tells more.
const heightsAtOneMoment = ['end.height', 'disarm.height', 'reboot.height', 'land.fall'];
const course = ['height', 'motor', 'roll', 'battery.voltage'];

// For these causes, the readings themselves say more than the measure that a rule makes of them.
const readingsOfCause: Record<string, string[]> = {
  motor: ['motor', 'roll'],
  thrust: ['motor', 'height'],
  battery: ['battery.voltage'],
  power: ['battery.voltage', 'supply'],
  control: ['roll', 'pitch'],
  airspeed: ['airspeed'],
};

function linesOfRule(view: FlightView, { signal, instance }: Rule): Line[] {
  if (!signal || heightsAtOneMoment.includes(signal)) return [];
  if (!instance) return familyLines(view, familyOf(signal));
  return signalsOf(view)
    .filter((each) => each.id === signal && each.instance === instance)
    .map((each) => ({ expression: signalName(each) }));
}

const distinct = (charts: Line[][]) =>
  [...new Map(charts.map((lines) => [lines[0]?.expression, lines])).values()].filter(
    (lines) => lines.length > 0,
  );

export function tellingCharts(view: FlightView): ChartLayout[] {
  const { rules = [], causes = [] } = view.flight ?? {};
  const triggered = rules.filter(({ state }) => state === 'triggered');
  const cited = (causes[0]?.for ?? []).flatMap(
    ({ rule }) => [...triggered, ...rules].find(({ id }) => id === rule) ?? [],
  );
  const ofRules = distinct([...cited, ...triggered].map((rule) => linesOfRule(view, rule)));
  const ofFamilies = (families: string[]) => families.map((family) => familyLines(view, family));
  return distinct([
    ...ofFamilies(readingsOfCause[causes[0]?.kind ?? ''] ?? []),
    ...ofRules.slice(0, maxRuleCharts),
    ...ofFamilies(course),
  ])
    .slice(0, maxTellingCharts)
    .map((lines) => ({ lines }));
}
