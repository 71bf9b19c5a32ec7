// The flight's events, and the files that it all comes from.
import { useState } from 'preact/hooks';
import { bytes, fixed } from '../shared/format';
import { labels } from '../shared/labels';
import { Badge, Panel } from '../shared/widgets';
import { useSetting } from './address';
import { matcher, Remainder, SearchBox } from './search';
import { useView } from './view';
import { holds, seconds } from './time';

const text = labels.flight;
const maxEvents = 500;

export function EventsPanel() {
  const view = useView();
  const [filter, setFilter] = useState('');
  const matches = matcher(filter);
  const [scope, setScope] = useSetting('events', 'flight');
  const own = view.events.filter(({ evidence }) => holds(view.share, evidence.time_s));
  const others = view.events.length - own.length;
  const found = (scope === 'flight' ? own : view.events).filter((event) => matches(event.text));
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
      {others > 0 && (
        <button class="link-like" onClick={() => setScope(scope === 'flight' ? 'boot' : 'flight')}>
          {scope === 'flight' ? text.events.showOthers(fixed(others)) : text.events.showOwn}
        </button>
      )}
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
