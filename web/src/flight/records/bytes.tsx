// The evidence viewer: a record's bytes, and which of them each field takes.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { fixed, precise } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { Banner, Icon, Panel } from '../../shared/widgets';
import type { Entry, EntryField } from '../api';
import { useCell } from '../cell';
import { type Selection, useView } from '../view';
import { hasWholeLog, loadEntry, useLoaded } from '../source';
import { filesOf } from '../subjects';
import { seconds } from '../time';
import { Quotes } from '../verdict';
import './bytes.css';

const text = labels.records.bytes;
const bytesPerRow = 16;
const tlogStampBytes = 8;

interface Part extends EntryField {
  tone: string;
  isQuoted?: boolean;
  isFraming?: boolean;
}

/** Lists the fields in the order of their bytes, with the framing bytes before and after them. */
function partsOf(entry: Entry, quoted: string[], isText: boolean): Part[] {
  const names = quoted.flatMap((name) => [name, name.replace(/\[\d+\]$/, '')]);
  const fields = [...(entry.fields ?? [])]
    .sort((a, b) => a.offset - b.offset)
    .map((field, nth) => ({
      ...field,
      tone: seriesColour(nth),
      isQuoted: names.includes(field.name),
    }));
  const [first, last] = [fields[0], fields.at(-1)];
  if (!first || !last) return [];
  const framing = (name: string, offset: number, end: number): Part[] =>
    end > offset
      ? [{ name, offset, length: end - offset, text: '', tone: 'var(--muted)', isFraming: true }]
      : [];
  const header = entry.offset + (entry.source ? tlogStampBytes : 0);
  const end = entry.offset + entry.length;
  return [
    ...framing(text.stamp, entry.offset, header),
    ...framing(text.header, header, first.offset),
    ...fields,
    ...framing(
      entry.source ? text.checksum : isText ? text.lineEnd : text.padding,
      last.offset + last.length,
      end,
    ),
  ];
}

function valueOf({ text: value, unit, multiplier = 1 }: Part): string {
  return [value, multiplier === 1 ? '' : `× ${precise(multiplier)}`, unit]
    .filter(Boolean)
    .join(' ');
}

function characterOf(pair: string): string {
  const code = parseInt(pair, 16);
  return code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : '·';
}

function Layout({ entry, selection }: { entry: Entry; selection: Selection }) {
  const isText = useView().opening.report.files[selection.file]?.format === 'dataflash-text';
  const [showsText, setShowsText] = useState(isText);
  const [pointed, setPointed] = useState<number>();
  const list = useRef<HTMLDListElement>(null);
  const parts = partsOf(entry, selection.fields ?? [], isText);
  const pairs = entry.hex.match(/../g) ?? [];
  const classOf = (nth: number) =>
    `${parts[nth]?.isQuoted ? 'quoted' : ''} ${nth === pointed ? 'pointed' : ''}`;
  const pointing = (nth: number) => ({
    style: { '--tone': parts[nth]?.tone ?? 'var(--muted)' },
    onPointerEnter: () => setPointed(nth),
    onPointerLeave: () => setPointed(undefined),
  });
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>('.quoted');
    if (row) list.current!.scrollTop = row.offsetTop - list.current!.clientHeight / 2;
  }, [entry, selection]);

  return (
    <>
      <p class="record-title">
        <b>{entry.kind === 'record' ? entry.name : text.kinds[entry.kind](entry.name)}</b>
        <span class="muted">{entry.source}</span>
        <span class="muted place">{text.place(fixed(entry.length), String(entry.offset))}</span>
        <button class="link-like" onClick={() => setShowsText(!showsText)}>
          {showsText ? text.asHex : text.asText}
        </button>
      </p>
      {entry.doubtful && <Banner tone="warn">{text.doubtful}</Banner>}
      <div class="hex" style={{ '--columns': showsText ? 2 * bytesPerRow : bytesPerRow }}>
        {pairs.map((pair, place) => {
          const at = entry.offset + place;
          const nth = parts.findIndex(({ offset, length }) => offset <= at && at < offset + length);
          const isLeftOut = entry.left_out?.some(
            ([from, count]) => from <= at && at < from + count,
          );
          const title = `${parts[nth]?.name ?? ''} @${at}`;
          return (
            <span
              key={place}
              class={classOf(nth)}
              title={title}
              data-offset={at}
              {...pointing(nth)}
            >
              {isLeftOut ? '–' : showsText ? characterOf(pair) : pair}
            </span>
          );
        })}
      </div>
      {entry.left_out && <p class="muted small">{text.leftOut}</p>}
      {pairs.length < entry.length && <p class="muted small">{text.cut(fixed(pairs.length))}</p>}
      <dl class="parts" ref={list} tabIndex={0} aria-label={text.fields}>
        {parts.map((part, nth) => (
          <div
            key={nth}
            class={`${classOf(nth)} ${part.isFraming ? 'muted' : ''}`}
            {...pointing(nth)}
          >
            <dt>{part.name}</dt>
            <dd>
              {valueOf(part)} {part.length === 0 && <span class="muted">{text.trimmed}</span>}
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function BytesPanel() {
  const view = useView();
  const selection = useCell(view.selection);
  const loaded = useLoaded(
    async () =>
      selection && {
        selection,
        // The bytes of the selection before this one must not stay in view after a failure.
        ...(await loadEntry(selection).then(
          (entry) => ({ entry, error: undefined }),
          ({ message }: Error) => ({ entry: null, error: message }),
        )),
      },
    [selection],
  );
  if (!selection || !loaded) {
    return (
      <div class="evidence idle">
        <Panel title={text.title}>
          <p class="muted">{text.hint}</p>
        </Panel>
      </div>
    );
  }

  const { file, offset, length, time_s, claim, evidence = [] } = loaded.selection;
  const log = view.opening.report.files[file]!;
  const place = loaded.entry ?? loaded.selection;
  const stepButton = (title: string, to: number, icon: 'chevron' | 'back') => (
    <button
      class="button"
      title={title}
      disabled={to < 0 || to >= log.size}
      onClick={() => view.select({ file, offset: to, length: 1 })}
    >
      <Icon name={icon} />
    </button>
  );
  const showAmongRecords = () => {
    view.openTab('messages');
    // The list follows each new selection, so this is a copy.
    view.select({ ...selection });
  };
  const buttons = (
    <span class="buttons">
      {hasWholeLog && stepButton(text.previous, place.offset - 1, 'back')}
      {hasWholeLog && stepButton(text.next, place.offset + place.length, 'chevron')}
      <button class="button" title={labels.close} onClick={() => view.selection.set(null)}>
        <Icon name="close" />
      </button>
    </span>
  );
  return (
    <div class="evidence">
      <Panel title={text.title} aside={buttons}>
        <p role="status">
          {time_s !== undefined && <b>{seconds(time_s, 3)} </b>}
          {claim}
        </p>
        {evidence.length > 1 && <Quotes claim={claim ?? ''} evidence={evidence} />}
        {hasWholeLog &&
          !selection.isOfOtherBoot &&
          filesOf(view.session).includes(file) &&
          loaded.entry &&
          (time_s !== undefined || loaded.entry.kind === 'record') && (
            <button class="link-like among" onClick={showAmongRecords}>
              {text.among}
            </button>
          )}
        {view.opening.report.files.length > 1 && <p class="muted small">{log.name}</p>}
        {loaded.entry && <Layout entry={loaded.entry} selection={loaded.selection} />}
        {loaded.error !== undefined && <p class="failure">{text.failed(loaded.error)}</p>}
        {!loaded.entry && loaded.error === undefined && (
          <p class="muted">
            {text.notSaved(fixed(length), String(offset))} <code>{text.command(offset)}</code>
          </p>
        )}
      </Panel>
    </div>
  );
}
