// The message stream: a row of ticks for each type, its sample rate, and its records.
import { useMemo, useState } from 'preact/hooks';
import { fixed, short } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Plot } from '../../shared/plot';
import { seriesColour } from '../../shared/theme';
import { RowToggle, Panel } from '../../shared/widgets';
import type { ListedRecord, Range } from '../api';
import { useCell } from '../cell';
import { ChartLane } from '../charts/lane';
import { LineChoices } from '../charts/choices';
import { matcher, SearchBox } from '../search';
import { loadRecords, RecordList, selectRecord } from './list';
import { useView } from '../view';
import { ask, printable, showRequestError, useLoaded, windowOf } from '../source';
import { type Pick, TimeArea } from '../time_area';
import { fractionOf, holds, leastBy, lengthOf, nearestTo, roundStep } from '../time';
import { Onsets, useTicks } from '../time_bar';
import { fieldLines } from '../charts/catalogue';

const text = labels.records.messages;
const firstRows = 12;
const maxRows = 400;
const tickBuckets = 600;
const rateBuckets = 300;

/** Plots the records a second of one stream, or of all. */
function RateChart({ stream }: { stream?: number }) {
  const view = useView();
  const [range, cursor] = [useCell(view.range), useCell(view.cursor)];
  // Buckets begin at round times, so that a pan does not change their counts and make the line
  // flicker.
  const step = roundStep(Math.max(1, lengthOf(range) / rateBuckets));
  const [first, last] = [Math.floor(range[0] / step) - 1, Math.ceil(range[1] / step) + 1];
  const rates = useLoaded(async () => {
    const [counts = []] = await ask<number[][]>('ticks', {
      session: view.subject.session,
      ...(stream === undefined ? {} : { streams: stream }),
      ...windowOf([first * step, last * step], last - first),
    });
    // Beyond either end of the log the rate is unknown, not zero.
    const isLogged = (nth: number) =>
      [nth, nth + 1].every((edge) => holds(view.logged, (first + edge) * step));
    const values = counts.map((count, nth) => (isLogged(nth) ? count / step : null));
    return {
      times: counts.map((_, nth) => (first + nth + 0.5) * step),
      lines: [{ colour: 0, values }],
    };
  }, [first, last, step]);
  const { times = [], lines = [] } = rates ?? {};
  const name = stream === undefined ? text.allRates : text.rate;
  const legend = (
    <>
      <li>
        <button disabled>
          <span class="swatch" style={{ background: seriesColour(0) }} />
          <span class="clipped">{name}</span>
          <b>{cursor !== null && short(lines[0]?.values[nearestTo(times, cursor)] ?? null)}</b>
        </button>
      </li>
      <li class="muted">{labels.units.hertz}</li>
    </>
  );
  const gridTimes = useTicks(range).map(({ time }) => time);
  return (
    <ChartLane legend={legend}>
      <Plot
        label={name}
        times={times}
        lines={lines}
        range={range}
        gridTimes={gridTimes}
        startsAtZero
      />
      <TimeArea>
        <Onsets range={range} />
      </TimeArea>
    </ChartLane>
  );
}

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

interface StreamLaneProps {
  stream: number;
  name: string;
  ticks?: { counts: number[]; loaded: Range };
}

function StreamLane({ stream, name, ticks }: StreamLaneProps) {
  const view = useView();
  const [isOpen, setOpen] = useState(false);
  const pick = async ({ time, secondsPerPixel }: Pick) => {
    const near = await Promise.all(
      [time - 6 * secondsPerPixel, time].map((from) => loadRecords(view, [stream], from, 20)),
    );
    const record = leastBy(near.flat(), ({ time_s }: ListedRecord) => Math.abs(time_s - time));
    if (record && Math.abs(record.time_s - time) < 12 * secondsPerPixel) selectRecord(view, record);
  };
  return (
    <li>
      <div class="lane strip">
        <RowToggle isOpen={isOpen} title={name} onClick={() => setOpen(!isOpen)}>
          <span class="clipped">{name}</span>
          <span class="count muted">{fixed(view.streams[stream]!.count)}</span>
        </RowToggle>
        <TimeArea onPick={(where) => void pick(where).catch(showRequestError)}>
          {ticks && <Ticks {...ticks} />}
        </TimeArea>
      </div>
      {isOpen && (
        <div class="opened">
          <div class="notes">
            <LineChoices choices={fieldLines(view, stream)} isBrief />
          </div>
          <RateChart stream={stream} />
        </div>
      )}
    </li>
  );
}

function StreamLanes({ rows }: { rows: { stream: number; name: string }[] }) {
  const view = useView();
  const range = useCell(view.range);
  const streams = rows.map(({ stream }) => stream).join();
  const ticks = useLoaded(async () => {
    const query = { session: view.subject.session, streams, ...windowOf(range, tickBuckets) };
    const all = streams ? await ask<number[][]>('ticks', query) : [];
    return new Map(all.map((counts, nth) => [rows[nth]?.stream, { counts, loaded: range }]));
  }, [streams, range]);
  return (
    <ul>
      {rows.map((row) => (
        <StreamLane key={row.stream} {...row} ticks={ticks?.get(row.stream)} />
      ))}
    </ul>
  );
}

export function MessagesTab() {
  const view = useView();
  const [filter, setFilter] = useState('');
  const [showsAll, setShowsAll] = useState(false);
  const all = useMemo(
    () => view.streams.map((each, stream) => ({ stream, name: printable(each.label) })),
    [view],
  );
  const matches = matcher(filter);
  const found = all.filter(({ name }) => matches(name));
  const rows = found.slice(0, showsAll ? maxRows : firstRows);
  const listed = filter ? found.slice(0, maxRows).map(({ stream }) => stream) : undefined;
  return (
    <Panel title={text.title} aside={<SearchBox label={text.filter} onChange={setFilter} />}>
      <RateChart />
      <StreamLanes rows={rows} />
      {found.length === 0 && <p class="muted">{labels.flight.noMatch}</p>}
      {found.length > firstRows && (
        <button class="link-like" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? text.fewer : text.all(fixed(Math.min(found.length, maxRows)))}
        </button>
      )}
      {found.length > 0 && <RecordList streams={listed} />}
    </Panel>
  );
}
