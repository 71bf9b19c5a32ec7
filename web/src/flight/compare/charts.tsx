import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { Banner, Icon } from '../../shared/widgets';
import { useSetting } from '../address';
import { useCell } from '../cell';
import { TraceChart } from '../charts/chart';
import { type Line, maxCharts, parsedJson } from '../charts/layout';
import { LineSearch } from '../charts/search';
import { hasWholeLog, printable } from '../source';
import { causeName } from '../subjects';
import { clamp } from '../time';
import { Band, TimeArea } from '../time_area';
import { TimeBar } from '../time_bar';
import { type FlightView, useView, ViewContext } from '../view';
import { keepInAddress } from '../view_address';
import { type Lane, pairedViews, typedLane } from './lanes';
import { Letter } from './letter';
import { axisOf, inOwnLog, onAxis, shownPart, type Side, type Sides, traceOn } from './sides';

const text = labels.compare;

/** The shared axis. The page shows the bytes of the point that is chosen on it. */
function useAxis(sides: Sides): FlightView | undefined {
  const [axis, setAxis] = useState<FlightView>();
  useLayoutEffect(() => {
    const made = axisOf(sides);
    const page = sides[0].view.selection;
    const stops = [
      keepInAddress(made),
      made.selection.listen((point) => point && page.set(inOwnLog(sides, point))),
      page.listen((record) => {
        if (record?.offset !== made.selection.value?.offset) made.selection.set(null);
      }),
    ];
    setAxis(made);
    return () => stops.forEach((stop) => stop());
  }, [sides]);
  return axis;
}

function ModeLane({ side }: { side: Side }) {
  const range = useCell(useView().range);
  const { view, flight } = side;
  const [first, last] = shownPart(side);
  const modes = view.modes.filter(({ range: [from, to] }) => from < last && to > first);
  return (
    <div class="lane flight-modes">
      <Letter side={side} />
      <TimeArea>
        {modes.map(({ name, range: [from, to] }, nth) => (
          <Band
            key={nth}
            class="mode"
            tone={seriesColour(side.index)}
            title={name}
            span={onAxis(side, [clamp(from, first, last), clamp(to, first, last)])}
            within={range}
          >
            <span class="clipped">{name}</span>
          </Band>
        ))}
        {flight.causes.map((cause, nth) => (
          <Band
            key={`c${nth}`}
            class="onset-mark"
            title={causeName(cause)}
            span={onAxis(side, [cause.onset_s, cause.onset_s])}
            within={range}
          />
        ))}
      </TimeArea>
    </div>
  );
}

function LaneChart({ lane, onClose }: { lane: Lane; onClose?: () => void }) {
  const traces = useMemo(() => lane.lines.map(({ side, line }) => traceOn(side, line)), [lane]);
  const title = printable(lane.title);
  return (
    <section class="compared-chart" aria-label={title}>
      <header>
        <h3 class="clipped">{title}</h3>
        {onClose && (
          <button class="tool" title={text.close(title)} onClick={onClose}>
            <Icon name="close" />
          </button>
        )}
      </header>
      <TraceChart traces={traces} />
    </section>
  );
}

function expressionsIn(json: string): string[] {
  const list = parsedJson(json);
  const texts = Array.isArray(list) ? list.filter((each) => typeof each === 'string') : [];
  return [...new Set(texts)].slice(0, maxCharts);
}

export function ComparedCharts({ sides }: { sides: Sides }) {
  const axis = useAxis(sides);
  const views = useMemo(() => pairedViews(sides), [sides]);
  const [id, setId] = useSetting('compare-view', views[0]!.id);
  const [json, setJson] = useSetting('compare-lines', '[]');
  const [isRefused, setRefused] = useState(false);
  const shown = views.find((each) => each.id === id) ?? views[0]!;
  const typed = useMemo(() => expressionsIn(json).map((e) => typedLane(sides, e)), [sides, json]);
  if (!axis) return null;

  const others = (gone?: Lane) => typed.filter((lane) => lane !== gone).map(({ key }) => key);
  const setTyped = (expressions: string[]) => {
    const distinct = [...new Set(expressions)];
    setRefused(distinct.length > maxCharts);
    if (distinct.length <= maxCharts) setJson(JSON.stringify(distinct));
  };
  const plot = (lines: Line[]) => setTyped([...lines.map((l) => l.expression), ...others()]);
  const isMixed = sides[0].view.session.autopilot !== sides[1].view.session.autopilot;
  const hasVibration = [...typed, ...shown.lanes].some(({ key }) => /vibration/i.test(key));
  const notes = [...shown.notes, ...(isMixed && hasVibration ? [text.otherAutopilot] : [])];
  return (
    <div class="column timed">
      <ViewContext.Provider value={axis}>
        <TimeBar />
      </ViewContext.Provider>
      <section class="panel charts" aria-label={text.charts}>
        <nav class="views" aria-label={labels.flight.layouts.views}>
          {views.map((each) => (
            <button
              key={each.id}
              class={`pill ${each.lanes.length === 0 ? 'empty' : ''}`}
              aria-pressed={each === shown}
              onClick={() => setId(each.id)}
            >
              {each.title}
            </button>
          ))}
        </nav>
        <LineSearch label={hasWholeLog ? text.add : text.addSignal} onChoose={plot} />
        {isRefused && <Banner tone="warn">{text.tooMany(maxCharts)}</Banner>}
        {notes.map((note) => (
          <p key={note} class="banner accent">
            {note}
          </p>
        ))}
        <ViewContext.Provider value={axis}>
          <div>
            {sides.map((side) => (
              <ModeLane key={side.index} side={side} />
            ))}
            {typed.map((lane) => (
              <LaneChart key={lane.key} lane={lane} onClose={() => setTyped(others(lane))} />
            ))}
            {shown.lanes.map((lane) => (
              <LaneChart key={`${shown.id} ${lane.key}`} lane={lane} />
            ))}
          </div>
        </ViewContext.Provider>
      </section>
    </div>
  );
}
