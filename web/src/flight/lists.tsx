// The session's events and parameters, and the files that it all comes from.
import { useState } from 'preact/hooks';
import { bytes, fixed } from '../shared/format';
import { labels } from '../shared/labels';
import { type Column, Table } from '../shared/table';
import { Badge, Panel } from '../shared/widgets';
import type { Stored } from './api';
import { matcher } from './charts';
import { useView } from './view';
import { printable } from './source';
import { seconds } from './time';

const text = labels.flight;
const maxEvents = 500;
const maxParameters = 2000;

export function SearchBox(props: { label: string; onChange: (filter: string) => void }) {
  return (
    <input
      type="search"
      placeholder={props.label}
      aria-label={props.label}
      onInput={({ currentTarget }) => props.onChange(currentTarget.value)}
    />
  );
}

function Remainder({ count, limit }: { count: number; limit: number }) {
  if (count === 0) return <p class="muted">{text.noMatch}</p>;
  return count > limit ? <p class="muted">{text.charts.more(fixed(count - limit))}</p> : null;
}

export function EventsPanel() {
  const view = useView();
  const [filter, setFilter] = useState('');
  const matches = matcher(filter);
  const found = view.events.filter((event) => matches(event.text));
  return (
    <Panel title={text.events.title} aside={<SearchBox label={text.filter} onChange={setFilter} />}>
      <div class="scrolled">
        <ul class="event-list">
          {found.slice(0, maxEvents).map(({ kind, text: words, evidence }, nth) => (
            <li key={nth}>
              <button class={kind} onClick={() => view.quote(words, [evidence])}>
                <span class="muted">{seconds(evidence.time_s)}</span>
                <span>{words}</span>
              </button>
            </li>
          ))}
        </ul>
        <Remainder count={found.length} limit={maxEvents} />
      </div>
    </Panel>
  );
}

const parameterColumns: Column<[string, Stored]>[] = [
  { title: text.parameters.name, cell: ([name]) => printable(name) },
  { title: text.parameters.value, width: 110, isNumeric: true, cell: ([, value]) => value },
];

export function ParametersPanel() {
  const [filter, setFilter] = useState('');
  const matches = matcher(filter);
  const found = Object.entries(useView().session.parameters).filter(([name]) => matches(name));
  const { title } = text.parameters;
  return (
    <Panel title={title} aside={<SearchBox label={text.filter} onChange={setFilter} />}>
      <div class="scrolled" tabIndex={0}>
        <Table
          label={title}
          columns={parameterColumns}
          rows={found.slice(0, maxParameters)}
          keyOf={([name]) => name}
        />
        <Remainder count={found.length} limit={maxParameters} />
      </div>
    </Panel>
  );
}

export function FilesPanel() {
  const { report, waypoints } = useView().opening;
  return (
    <Panel title={text.files.title}>
      {report.files.map(({ name, format, size, sha256, damaged_bytes, packing }) => (
        <div key={sha256} class="file">
          <b>{name}</b> <span class="muted">{`${format} · ${bytes(size)}`}</span>{' '}
          {damaged_bytes > 0 && (
            <Badge tone="warn">{text.files.damaged(bytes(damaged_bytes))}</Badge>
          )}
          {packing && <p class="muted">{packing.note}</p>}
          <p class="mono muted">{text.files.sha256(sha256)}</p>
        </div>
      ))}
      {waypoints && <p class="muted">{text.files.withoutLocation}</p>}
    </Panel>
  );
}
