import { useMemo } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels } from '../../shared/labels';
import { type Column, Table } from '../../shared/table';
import { Disclosure, Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { firstReportedText, ValueButton } from '../parameters/value';
import { type FlownParameter, flownParameters, isSameValue, lastValue } from '../parameters/values';
import { matcher, Remainder, SearchBox } from '../search';
import { hasOnlyTlog } from '../subjects';
import type { Side, Sides } from './sides';

const text = labels.compare.parameters;
const rowsAtFirst = 50;

/** A parameter in each flight, unless its log lacks it. */
interface Row {
  name: string;
  values: (FlownParameter | undefined)[];
}

function rowsOf(sides: Sides): Row[] {
  const byName = sides.map(
    ({ view, flight }) => new Map(flownParameters(view.session, flight).map((p) => [p.name, p])),
  );
  const names = new Set(byName.flatMap((each) => [...each.keys()]));
  return [...names].sort().map((name) => ({ name, values: byName.map((each) => each.get(name)) }));
}

const differs = ({ values: [a, b] }: Row) =>
  !isSameValue(a!.value, b!.value) || !isSameValue(lastValue(a!), lastValue(b!));

/** The value at the arming, and the last in flight if it changed. */
function Values({ parameter }: { parameter: FlownParameter }) {
  const change = parameter.changes.at(-1);
  return (
    <>
      <ValueButton {...parameter} />
      {change && (
        <span class="changed" title={labels.parameters.filters.changed}>
          →<ValueButton name={change.name} value={change.value} record={change} />
        </span>
      )}
    </>
  );
}

function ParameterRows({ sides, rows, label }: { sides: Side[]; rows: Row[]; label: string }) {
  const columns: Column<Row>[] = [
    { title: labels.parameters.name, cell: ({ name }) => <span class="mono">{name}</span> },
    ...sides.map(({ letter, index }) => ({
      title: letter,
      isNumeric: true,
      cell: ({ values }: Row) => <Values parameter={values[index]!} />,
    })),
  ];
  const caveats = ({ values }: Row) =>
    sides.flatMap(({ letter, index }) => {
      const caveat = firstReportedText(values[index]!);
      return caveat ? [labels.compare.ofFlight(letter, caveat)] : [];
    });
  return (
    <Table
      label={label}
      columns={columns}
      rows={rows}
      rowsAtFirst={rowsAtFirst}
      keyOf={({ name }) => name}
      detail={(row) =>
        caveats(row).length > 0 && <span class="muted small">{caveats(row).join(' ')}</span>
      }
    />
  );
}

export function Differences({ sides }: { sides: Sides }) {
  const all = useMemo(() => rowsOf(sides), [sides]);
  const [typed, setTyped] = useSetting('compare-parameter', '');
  const matches = matcher(typed);
  const found = (rows: Row[]) => rows.filter(({ name }) => matches(name));
  const shared = all.filter(({ values }) => values.every(Boolean));
  const differing = shared.filter(differs);
  const summary =
    differing.length > 0
      ? text.summary(fixed(differing.length), fixed(shared.length))
      : text.same(fixed(shared.length));
  const isMixed = sides[0].view.session.autopilot !== sides[1].view.session.autopilot;

  const onlyIn = (side: Side) => {
    const other = sides[1 - side.index]!;
    const rows = all.filter(({ values }) => !values[other.index]);
    if (rows.length === 0) return null;
    if (hasOnlyTlog(other.view.session))
      return <p class="muted">{text.notReported(fixed(rows.length), side.letter, other.letter)}</p>;
    const label = text.onlyIn(fixed(rows.length), side.letter);
    return (
      <Disclosure summary={label}>
        {() => <ParameterRows sides={[side]} rows={found(rows)} label={label} />}
      </Disclosure>
    );
  };
  const search = <SearchBox label={labels.flight.filter} value={typed} onChange={setTyped} />;
  return (
    <Panel title={text.title} aside={all.length > 0 && search}>
      <p class="muted">
        {shared.length > 0 ? summary : text.noneShared}{' '}
        {isMixed && shared.length > 0 && text.otherAutopilot}
      </p>
      {differing.length > 0 && (
        <div class="differences">
          <ParameterRows sides={sides} rows={found(differing)} label={text.title} />
          <Remainder count={found(differing).length} limit={Infinity} />
        </div>
      )}
      {onlyIn(sides[0])}
      {onlyIn(sides[1])}
    </Panel>
  );
}
