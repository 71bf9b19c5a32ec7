import { useMemo } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels } from '../../shared/labels';
import { type Column, Table } from '../../shared/table';
import { Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { matcher, Remainder, SearchBox } from '../search';
import { seconds } from '../time';
import { type FlightView, useView } from '../view';
import { firstReportedText, ValueButton } from './value';
import { type FlownParameter, flownParameters, isOffDefault, tellsDefaults } from './values';

const text = labels.parameters;
const rowsAtFirst = 200;
// Of more changes than this, the first ones and the last are shown.
const maxChangesShown = 12;

const filters = {
  all: () => true,
  'off-default': isOffDefault,
  changed: ({ changes }: FlownParameter) => changes.length > 0,
};
type Filter = keyof typeof filters;

const nameColumn: Column<FlownParameter> = {
  title: text.name,
  sortBy: ({ name }) => name,
  cell: (parameter) => (
    <span class="parameter-name" title={isOffDefault(parameter) ? text.offDefault : undefined}>
      {parameter.name}
    </span>
  ),
};

const valueColumn: Column<FlownParameter> = {
  title: text.value,
  isNumeric: true,
  cell: (parameter) => <ValueButton {...parameter} time_s={parameter.record?.time_s} />,
};

const defaultColumn: Column<FlownParameter> = {
  title: text.default,
  isNumeric: true,
  cell: (parameter) => (
    <span class="muted">
      {parameter.default === null ? text.untold : isOffDefault(parameter) && parameter.default}
    </span>
  ),
};

function Changes({ parameter }: { parameter: FlownParameter }) {
  const { changes } = parameter;
  const hidden = Math.max(changes.length - maxChangesShown, 0);
  const shown = hidden > 0 ? [...changes.slice(0, maxChangesShown - 1), changes.at(-1)!] : changes;
  return (
    <p class="parameter-changes">
      {firstReportedText(parameter) && <span class="muted">{firstReportedText(parameter)}</span>}
      {shown.map((change, nth) => (
        <span key={change.offset}>
          {hidden > 0 && nth === shown.length - 1 && (
            <span class="muted">{text.moreChanges(fixed(hidden))} </span>
          )}
          → <ValueButton {...change} record={change} />{' '}
          <span class="muted">{text.at(seconds(change.time_s))}</span>
        </span>
      ))}
    </p>
  );
}

function notesOf({ session, flight, opening }: FlightView, all: FlownParameter[]): string[] {
  if (all.length === 0) return [text.none];
  const { format } = opening.report.files[session.file]!;
  const isPx4 = session.autopilot === 'px4';
  const defaults = isPx4 ? text.px4Defaults : text.marked;
  return [
    flight ? text.asArmed : text.asLogged,
    tellsDefaults(session) ? defaults : text.noDefaults,
    ...(['tlog', 'mavlink-raw'].includes(format) && !tellsDefaults(session) ? [text.partial] : []),
  ];
}

export function ParametersTab() {
  const view = useView();
  const { session, flight } = view;
  const all = useMemo(() => flownParameters(session, flight), [view]);
  const [typed, setTyped] = useSetting('parameter', '');
  const [chosen, choose] = useSetting('parameters', 'all');
  const offered = (Object.keys(filters) as Filter[]).filter(
    (filter) => filter !== 'off-default' || tellsDefaults(session),
  );
  const filter = offered.find((each) => each === chosen) ?? 'all';
  const matches = matcher(typed);
  const found = all.filter(({ name }) => matches(name));
  const rows = found.filter(filters[filter]);
  const names = { ...text.filters, ...(!flight && { changed: text.changedInLog }) };
  const search = <SearchBox label={labels.flight.filter} value={typed} onChange={setTyped} />;
  return (
    <Panel title={text.title} aside={all.length > 0 && search}>
      <p class="muted">{notesOf(view, all).join(' ')}</p>
      {all.length > 0 && (
        <div class="parameters">
          <nav class="views" aria-label={text.show}>
            {offered.map((each) => (
              <button
                key={each}
                class="pill"
                aria-pressed={each === filter}
                onClick={() => choose(each)}
              >
                {names[each]} · {fixed(found.filter(filters[each]).length)}
              </button>
            ))}
          </nav>
          <Table
            label={text.title}
            columns={[nameColumn, valueColumn, ...(tellsDefaults(session) ? [defaultColumn] : [])]}
            rows={rows}
            rowsAtFirst={rowsAtFirst}
            keyOf={({ name }) => name}
            classOf={(parameter) => (isOffDefault(parameter) ? 'off-default' : '')}
            detail={(parameter) =>
              (parameter.changes.length > 0 || firstReportedText(parameter)) && (
                <Changes parameter={parameter} />
              )
            }
          />
          <Remainder count={rows.length} limit={Infinity} />
        </div>
      )}
    </Panel>
  );
}
