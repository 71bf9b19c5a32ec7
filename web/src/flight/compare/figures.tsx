import { fixed, withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { type Column, Table } from '../../shared/table';
import { Panel } from '../../shared/widgets';
import type { DescribedCurve } from '../api';
import { signalName, signalsOf } from '../charts/catalogue';
import { traceOf } from '../charts/traces';
import { isInAir } from '../phases';
import { printable, useLoaded } from '../source';
import { countOf } from '../subjects';
import { holds, leastBy, lengthOf, nearestTo, rangeOf, seconds } from '../time';
import type { Selection } from '../view';
import { pageSelection, type Side, type Sides } from './sides';

const text = labels.compare.figures;

interface Figure {
  text: string;
  record?: Selection;
}

interface Row {
  name: string;
  /** One for each flight, unless its log does not tell it. */
  figures: (Figure | undefined)[];
}

interface Extreme {
  name: string;
  signal: string;
  digits: number;
  isLowest?: boolean;
  /** It counts from the signal's value at the takeoff. */
  isGain?: boolean;
}

const extremes: Extreme[] = [
  { name: text.height, signal: 'height', digits: 1, isGain: true },
  { name: text.speed, signal: 'gps.speed', digits: 1 },
  { name: text.tilt, signal: 'tilt', digits: 0 },
  { name: text.error, signal: 'attitude.error', digits: 0 },
  { name: text.vibration, signal: 'vibration', digits: 1 },
  { name: text.voltage, signal: 'battery.voltage', digits: 2, isLowest: true },
  { name: text.current, signal: 'battery.current', digits: 1 },
  { name: text.satellites, signal: 'gps.satellites', digits: 0, isLowest: true },
];

const valueNear = ({ times, values }: DescribedCurve, time: number) =>
  values[nearestTo(times, time)] ?? null;

// Thinning keeps each slice's lowest and highest record, so even one slice gives the exact extreme.
async function extremeOf({ view, flight, zero }: Side, extreme: Extreme) {
  const { name, signal, digits, isLowest, isGain } = extreme;
  if (!signalsOf(view).some((each) => signalName(each) === signal)) return undefined;
  const { load } = traceOf(view, { expression: signal });
  const armed = rangeOf(flight.armed);
  const { times, values, offsets, lengths, file, fields, unit } = await load(armed, 1);
  const places = [...times.keys()].filter((at) => values[at] !== null && holds(armed, times[at]!));
  const at = leastBy(places, (place) => values[place]! * (isLowest ? 1 : -1));
  const base = isGain ? valueNear(await load([zero.time, zero.time + 1e-6], 1), zero.time) : 0;
  if (at === undefined || base === null) return undefined;
  const reading = withUnit(values[at]! - base, printable(unit), digits).trim();
  const place = { file, offset: offsets[at]!, length: lengths[at]!, time_s: times[at] };
  const claim = labels.flight.charts.point(name, reading);
  return { text: reading, record: { ...place, fields: fields.map(printable), claim } };
}

function timeInAir({ flight }: Side): string | undefined {
  const spans = flight.phases.filter(isInAir).map((phase) => lengthOf(rangeOf(phase)));
  return spans.length > 0 ? seconds(spans.reduce((sum, each) => sum + each)) : undefined;
}

async function rowsOf(sides: Sides): Promise<Row[]> {
  const plain = (name: string, textOf: (side: Side) => string | undefined): Row => ({
    name,
    figures: sides.map(textOf).map((each) => (each === undefined ? undefined : { text: each })),
  });
  const measured = extremes.map(async (extreme) => ({
    name: extreme.name,
    figures: await Promise.all(sides.map((side) => extremeOf(side, extreme))),
  }));
  // PX4's metric of vibration cannot be set against ArduPilot's.
  const isMixed = sides[0].view.session.autopilot !== sides[1].view.session.autopilot;
  return [
    plain(text.armed, ({ flight }) => seconds(lengthOf(rangeOf(flight.armed)))),
    plain(text.airborne, timeInAir),
    ...(await Promise.all(measured)).filter(({ name }) => !isMixed || name !== text.vibration),
    plain(text.triggered, ({ flight }) => fixed(countOf(flight, 'triggered'))),
    plain(text.unassessable, ({ flight }) => fixed(countOf(flight, 'unassessable'))),
  ].filter(({ figures }) => figures.some(Boolean));
}

export function Figures({ sides }: { sides: Sides }) {
  const rows = useLoaded(() => rowsOf(sides), [sides]) ?? [];
  const cellOf = (side: Side, figure?: Figure) => {
    if (!figure) return <span class="muted">{labels.unavailable}</span>;
    const { record } = figure;
    if (!record) return figure.text;
    const show = () => sides[0].view.selection.set(pageSelection(sides, side, record));
    return (
      <button class="link-like" title={labels.parameters.showBytes} onClick={show}>
        {figure.text}
      </button>
    );
  };
  const columns: Column<Row>[] = [
    { title: text.name, cell: ({ name }) => name },
    ...sides.map((side) => ({
      title: side.letter,
      width: 94,
      isNumeric: true,
      cell: ({ figures }: Row) => cellOf(side, figures[side.index]),
    })),
  ];
  return (
    <Panel title={text.title}>
      <Table label={text.title} columns={columns} rows={rows} keyOf={({ name }) => name} />
    </Panel>
  );
}
