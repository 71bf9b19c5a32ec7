// The list of types: a row for each, with its rate and a tick for each record.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels, language } from '../../shared/labels';
import { RowToggle } from '../../shared/widgets';
import type { Range, StreamRate } from '../api';
import { useCell } from '../cell';
import { ask, printable, showRequestError, useLoaded, windowOf } from '../source';
import { fractionOf, leastBy } from '../time';
import { type Pick, TimeArea } from '../time_area';
import { type FlightView, useView } from '../view';
import { loadPlace, loadRecords, queryOf, selectRecord } from './queries';
import { briefRate, rateInWords } from './rate';

const text = labels.records.messages;
const tickBuckets = 600;
const pixelsInReach = 12;
// The ticks are drawn for three pages of this many rows, round the part that is scrolled to.
const rowsInPage = 16;
const minAbbreviatedCount = 100_000;
const abbreviated = new Intl.NumberFormat(language, { notation: 'compact' });

/** A rectangle for each run of buckets that hold a record. */
function runsOf(counts: number[]): string {
  const filled = counts.flatMap((count, bucket) => (count > 0 ? bucket : []));
  const steps = filled.slice(1).map((bucket, nth) => bucket - filled[nth]!);
  const usual = [...steps].sort((a, b) => a - b)[steps.length >> 1] ?? 1;
  // Short runs of empty buckets are drawn over. A steady stream that is nearly as dense as the
  // buckets would otherwise show gaps that it does not have.
  const bridged = usual <= 2 ? usual + 1 : 1;
  let [path, begin] = ['', filled[0]];
  filled.forEach((bucket, nth) => {
    if ((steps[nth] ?? Infinity) <= bridged) return;
    path += `M${begin} 0H${bucket + 1}V1H${begin}z`;
    begin = filled[nth + 1];
  });
  return path;
}

function Ticks({ counts, loaded }: { counts: number[]; loaded: Range }) {
  const range = useCell(useView().range);
  const path = useMemo(() => runsOf(counts), [counts]);
  const [from, to] = range.map((time) => fractionOf(loaded, time) * counts.length) as Range;
  return (
    <svg class="ticks" viewBox={`${from} 0 ${to - from} 1`} preserveAspectRatio="none">
      <path d={path} />
    </svg>
  );
}

async function selectNearest(view: FlightView, stream: number, { time, secondsPerPixel }: Pick) {
  const { place } = await loadPlace(view, [stream], time);
  const beside = await loadRecords(view, [stream], Math.max(place - 1, 0), 2);
  const record = leastBy(beside, ({ time_s }) => Math.abs(time_s - time));
  if (record && Math.abs(record.time_s - time) < pixelsInReach * secondsPerPixel)
    selectRecord(view, record);
}

interface TypeRowProps {
  stream: number;
  rate?: StreamRate;
  ticks?: { counts: number[]; loaded: Range };
  isOpen: boolean;
  onToggle: () => void;
}

function TypeRow({ stream, rate, ticks, isOpen, onToggle }: TypeRowProps) {
  const view = useView();
  const { label, count } = view.streams[stream]!;
  const name = printable(label);
  return (
    <li class={`lane strip ${isOpen ? 'open' : ''}`}>
      <RowToggle isOpen={isOpen} title={name} onClick={onToggle}>
        <span class="clipped">{name}</span>
        <span class={`rate ${rate?.gaps ? 'gapped' : ''}`} title={rate && rateInWords(rate)}>
          {rate && briefRate(rate)}
        </span>
      </RowToggle>
      <span class="count muted" title={text.count(count, fixed(count))}>
        {count < minAbbreviatedCount ? fixed(count) : abbreviated.format(count)}
      </span>
      {ticks ? (
        <TimeArea onPick={(pick) => void selectNearest(view, stream, pick).catch(showRequestError)}>
          <Ticks {...ticks} />
        </TimeArea>
      ) : (
        <div class="placeholder" />
      )}
    </li>
  );
}

interface TypeListProps {
  streams: number[];
  rates?: StreamRate[];
  open?: number;
  onToggle: (stream: number) => void;
}

export function TypeList({ streams, rates, open, onToggle }: TypeListProps) {
  const view = useView();
  const range = useCell(view.range);
  const box = useRef<HTMLDivElement>(null);
  const [page, setPage] = useState(0);
  const findPage = () => {
    const { scrollTop, scrollHeight } = box.current!;
    setPage(Math.floor(((scrollTop / scrollHeight) * streams.length) / rowsInPage) || 0);
  };
  useLayoutEffect(() => {
    const [list, row] = [box.current!, box.current!.querySelector<HTMLElement>('.open')];
    const top = row ? row.offsetTop - list.scrollTop : 0;
    if (row && (top < 0 || top + row.offsetHeight > list.clientHeight))
      list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
    findPage();
  }, [open, streams.join()]);

  const near = streams.slice(Math.max(page - 1, 0) * rowsInPage, (page + 2) * rowsInPage);
  const ticks = useLoaded(async () => {
    const query = { ...queryOf(view, near), ...windowOf(range, tickBuckets) };
    const all = near.length > 0 ? await ask<number[][]>('ticks', query) : [];
    return new Map(all.map((counts, nth) => [near[nth], { counts, loaded: range }]));
  }, [near.join(), range]);
  return (
    <div class="types">
      <div class="scrolled" ref={box} onScroll={findPage}>
        <ul aria-label={text.types}>
          {streams.map((stream) => (
            <TypeRow
              key={stream}
              stream={stream}
              rate={rates?.[stream]}
              ticks={ticks?.get(stream)}
              isOpen={stream === open}
              onToggle={() => onToggle(stream)}
            />
          ))}
        </ul>
      </div>
    </div>
  );
}
