// The Messages tab: the log's types with their rates, and the records of those that are chosen.
import { useEffect } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';
import { setting, useSetting } from '../address';
import type { StreamRate } from '../api';
import { useCell } from '../cell';
import { fieldLines } from '../charts/catalogue';
import { LineChoices } from '../charts/choices';
import { matcher, Remainder, SearchBox } from '../search';
import { ask, printable, useLoaded } from '../source';
import { type Selection, useView } from '../view';
import { RecordList } from './list';
import { loadPlace, queryOf } from './queries';
import { RateChart, rateInWords } from './rate';
import { TypeList } from './types';
import './tab.css';

const text = labels.records.messages;
// A question names at most this many streams.
const maxRows = 400;

/** The selections that the tab has gone to already. The user may then choose other types. */
const followed = new WeakSet<Selection>();
// An address that opens on this tab has its own choice of types, which its selection must not undo.
let isRestoring = setting('tab').value === 'messages';

/** Gives `show` the stream of each newly selected record, also of one from before the tab opened. */
function useSelectedStream(show: (stream: number) => void) {
  const view = useView();
  const selection = useCell(view.selection);
  if (isRestoring && selection) followed.add(selection);
  isRestoring = false;
  const found = useLoaded(async () => {
    if (!selection || followed.has(selection)) return undefined;
    const { stream } = await loadPlace(view, undefined, 0, selection);
    followed.add(selection);
    return { stream };
  }, [selection]);
  useEffect(() => {
    if (found && found.stream !== null) show(found.stream);
  }, [found]);
}

function OpenType({ stream, rate }: { stream: number; rate?: StreamRate }) {
  const view = useView();
  const { label, count } = view.streams[stream]!;
  const choices = fieldLines(view, stream);
  return (
    <div class="opened">
      <p class="type-title">
        <b>{printable(label)}</b>
        <span class="muted">
          {[text.count(count, fixed(count)), rate && rateInWords(rate)].filter(Boolean).join(' · ')}
        </span>
      </p>
      <RateChart key={stream} streams={[stream]} name={text.rate} />
      {choices.length > 0 && (
        <div class="type-fields">
          <span class="muted small">{text.plot}</span>
          <LineChoices choices={choices} isBrief />
        </div>
      )}
    </div>
  );
}

export function MessagesTab() {
  const view = useView();
  const [filter, setFilter] = useSetting('types', '');
  const [openLabel, setOpenLabel] = useSetting('type', '');
  const rates = useLoaded(() => ask<StreamRate[]>('rates', queryOf(view)), [view]);

  const matches = matcher(filter);
  const found = view.streams.flatMap(({ label }, stream) =>
    matches(printable(label)) ? stream : [],
  );
  const rows = found.slice(0, maxRows);
  const open = found.find((stream) => view.streams[stream]!.label === openLabel);
  const listed = open !== undefined ? [open] : filter ? rows : undefined;
  const toggle = (stream: number) =>
    setOpenLabel(stream === open ? '' : view.streams[stream]!.label);
  useSelectedStream((stream) => {
    if (!listed || listed.includes(stream)) return;
    if (!rows.includes(stream)) setFilter('');
    setOpenLabel(open === undefined ? '' : view.streams[stream]!.label);
  });

  const search = <SearchBox label={text.filter} value={filter} onChange={setFilter} />;
  return (
    <div class="messages">
      <Panel title={text.title} aside={search}>
        <TypeList streams={rows} rates={rates} open={open} onToggle={toggle} />
        <Remainder count={found.length} limit={maxRows} />
        {open !== undefined && <OpenType stream={open} rate={rates?.[open]} />}
        {open === undefined && found.length > 0 && (
          <RateChart streams={listed} name={filter ? text.foundRates : text.allRates} />
        )}
        {found.length > 0 && <RecordList streams={listed} />}
      </Panel>
    </div>
  );
}
