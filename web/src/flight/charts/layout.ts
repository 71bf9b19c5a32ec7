// Which charts are shown, and what each plots. Every change gives a new list.
import { labels } from '../../shared/labels';

const text = labels.flight.layouts.faults;

export const maxCharts = 24;
export const maxLinesInChart = 32;

/** A line with `auto` goes on the right if it does not fit the scale on the left. */
export type Axis = 'left' | 'right' | 'auto';

export interface Line {
  expression: string;
  /** It is shown in place of the expression. */
  name?: string;
  /** It replaces the unit that the expression has by itself. */
  unit?: string;
  isDashed?: boolean;
  /** The default is the left. */
  axis?: Axis;
}

export interface ChartLayout {
  title?: string;
  lines: Line[];
}

/** Where a line stands. */
export interface LinePlace {
  chart: number;
  line: number;
}

const keysOf = (value: unknown) => Object(value) as Record<string, unknown>;

function faultOfTexts(holder: unknown, required: string[], optional: string[]) {
  const values = keysOf(holder);
  const given = optional.filter((key) => values[key] !== undefined);
  const wrong = [...required, ...given].find((key) => typeof values[key] !== 'string');
  return wrong && text.notText(wrong);
}

function faultOfList(
  list: unknown,
  key: 'charts' | 'lines',
  [min, max]: [number, number],
  faultOf: (item: unknown) => string | undefined,
) {
  if (!Array.isArray(list) || list.length < min || list.length > max)
    return text.notList(key, min, max);
  const faults = list.map(faultOf);
  const place = faults.findIndex(Boolean);
  return place < 0 ? undefined : text.within[key](place + 1, faults[place]!);
}

const axes: unknown[] = [undefined, 'left', 'right', 'auto'];

const faultOfLine = (line: unknown) =>
  faultOfTexts(line, ['expression'], ['name', 'unit']) ??
  (axes.includes(keysOf(line).axis) ? undefined : text.axis);

const faultOfChart = (chart: unknown) =>
  faultOfTexts(chart, [], ['title']) ??
  faultOfList(keysOf(chart).lines, 'lines', [1, maxLinesInChart], faultOfLine);

/** Says what is wrong with charts that come from an address or a file, if anything. */
export const faultOfCharts = (value: unknown) =>
  faultOfList(value, 'charts', [0, maxCharts], faultOfChart);

export const areCharts = (value: unknown): value is ChartLayout[] => !faultOfCharts(value);

/** Gives `undefined` for a text that is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function placeOf(charts: ChartLayout[], expression: string): LinePlace | undefined {
  const isIt = (line: Line) => line.expression === expression;
  const chart = charts.findIndex(({ lines }) => lines.some(isIt));
  return chart < 0 ? undefined : { chart, line: charts[chart]!.lines.findIndex(isIt) };
}

const withLines = (charts: ChartLayout[], chart: number, lines: Line[]) =>
  charts.map((each, nth) => (nth === chart ? { ...each, lines } : each));

const withoutEmpty = (charts: ChartLayout[]) => charts.filter(({ lines }) => lines.length > 0);

const linesBut = (charts: ChartLayout[], { chart, line }: LinePlace) =>
  charts[chart]!.lines.filter((_, nth) => nth !== line);

export const withoutChart = (charts: ChartLayout[], chart: number) =>
  charts.filter((_, nth) => nth !== chart);

export const withoutLine = (charts: ChartLayout[], place: LinePlace) =>
  withoutEmpty(withLines(charts, place.chart, linesBut(charts, place)));

export function withAxis(charts: ChartLayout[], { chart, line }: LinePlace, axis: Axis) {
  const lines = charts[chart]!.lines.map((each, nth) => (nth === line ? { ...each, axis } : each));
  return withLines(charts, chart, lines);
}

/** Adds to a chart those of `added` that it lacks, each on the axis that it fits. */
export function withAdded(charts: ChartLayout[], chart: number, added: Line[]) {
  const { lines } = charts[chart]!;
  const lacking = added.filter((line) => !lines.some((has) => has.expression === line.expression));
  return withLines(charts, chart, [
    ...lines,
    ...lacking.map((line): Line => ({ ...line, axis: 'auto' })),
  ]);
}

export function withChartMoved(charts: ChartLayout[], from: number, to: number) {
  const others = withoutChart(charts, from);
  return [...others.slice(0, to), charts[from]!, ...others.slice(to)];
}

export const withChartsCombined = (charts: ChartLayout[], from: number, into: number) =>
  withoutChart(withAdded(charts, into, charts[from]!.lines), from);

export function withLineMoved(charts: ChartLayout[], place: LinePlace, into: number) {
  const added = withAdded(charts, into, [charts[place.chart]!.lines[place.line]!]);
  return into === place.chart ? charts : withoutLine(added, place);
}

/** Gives a line a chart of its own, below the one that it was in. */
export function withLineApart(charts: ChartLayout[], place: LinePlace) {
  const line = charts[place.chart]!.lines[place.line]!;
  const rest = withLines(charts, place.chart, linesBut(charts, place));
  const after = place.chart + 1;
  const apart = { lines: [{ ...line, axis: undefined }] };
  return withoutEmpty([...rest.slice(0, after), apart, ...rest.slice(after)]);
}
