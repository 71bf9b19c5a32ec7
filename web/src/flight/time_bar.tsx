import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { labelOf, labels } from '../shared/labels';
import { seriesColour, useIsPhone } from '../shared/theme';
import { Icon } from '../shared/widgets';
import type { Range } from './api';
import { Cell, useCell } from './cell';
import type { FlightEvent } from './events';
import { type FlightView, useView } from './view';
import { Band, type Pick, TimeArea } from './time_area';
import { fractionOf, holds, leastBy, lengthOf, rangeOf, seconds, ticksOf, timeAt } from './time';

const text = labels.flight.time;
const eventSlots = 200;
const urgency = ['text', 'mode', 'waypoint', 'warning', 'error'];

/** The ruler's times, at which every chart has its grid. */
export const useTicks = (range: Range) => ticksOf(range, useIsPhone() ? 6 : 10);

/** The whole session, with the part that is shown. */
function Overview() {
  const view = useView();
  const { extent, flight } = view;
  const move = (event: JSX.TargetedPointerEvent<HTMLElement>) => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { left, width } = event.currentTarget.getBoundingClientRect();
    view.centre(timeAt(extent, (event.clientX - left) / width));
  };
  return (
    <div class="overview" onPointerDown={move} onPointerMove={move}>
      {flight?.phases.map((phase, nth) => (
        <Band
          key={nth}
          class={`phase ${phase.kind}`}
          title={labelOf(text.phases, phase.kind)}
          span={rangeOf(phase)}
          within={extent}
        />
      ))}
      <Band class="shown" span={useCell(view.range)} within={extent} />
    </div>
  );
}

// Where events would be drawn on one another, only the most urgent is kept.
function eventsToDraw(events: FlightEvent[], range: Range): FlightEvent[] {
  const slots = new Map<number, FlightEvent>();
  for (const event of events) {
    if (!holds(range, event.evidence.time_s)) continue;
    const slot = Math.round(fractionOf(range, event.evidence.time_s) * eventSlots);
    const held = slots.get(slot)?.kind ?? '';
    if (urgency.indexOf(event.kind) > urgency.indexOf(held)) slots.set(slot, event);
  }
  return [...slots.values()];
}

function Clock() {
  const view = useView();
  const [range, cursor] = [useCell(view.range), useCell(view.cursor)];
  const digits = lengthOf(range) < 10 ? 3 : 1;
  if (cursor !== null) return <b class="clock">{seconds(cursor, digits)}</b>;
  return (
    <span class="clock muted">
      {text.range(seconds(range[0], digits), seconds(range[1], digits))}
    </span>
  );
}

/** The view whose time bar is shown. The keys that zoom and pan act on it. */
export const timedView = new Cell<FlightView | undefined>(undefined);

/** The axis that every chart and row below it shares: modes, events and the onset of each cause. */
export function TimeBar() {
  const view = useView();
  const range = useCell(view.range);
  useLayoutEffect(() => {
    timedView.set(view);
    return () => timedView.value === view && timedView.set(undefined);
  }, [view]);
  const events = eventsToDraw(view.events, range);
  const pick = ({ time, secondsPerPixel }: Pick) => {
    const distance = ({ evidence }: FlightEvent) => Math.abs(evidence.time_s - time);
    const event = leastBy(events, distance);
    const mode = view.modes.find((each) => holds(each.range, time));
    if (event && distance(event) < 8 * secondsPerPixel) view.quote(event.text, [event.evidence]);
    else if (mode) view.quote(labels.flight.events.mode(mode.name), [mode.evidence]);
  };

  return (
    <section class="panel time-bar lane" aria-label={text.title}>
      <div class="time-controls">
        <button class="button" title={text.zoomIn} onClick={() => view.zoom(0.5)}>
          <Icon name="plus" />
        </button>
        <button class="button" title={text.zoomOut} onClick={() => view.zoom(2)}>
          <Icon name="minus" />
        </button>
        {view.flight && (
          <button class="button" onClick={() => view.showFlight()}>
            {text.flight}
          </button>
        )}
        <button class="button" onClick={() => view.show(view.extent)}>
          {text.all}
        </button>
        <Clock />
      </div>
      <div>
        <Overview />
        <TimeArea onPick={pick}>
          {view.modes.map(({ name, colour, range: span }, nth) => (
            <Band
              key={nth}
              class="mode"
              tone={seriesColour(colour)}
              span={span}
              within={range}
              title={name}
            >
              <span class="clipped">{name}</span>
            </Band>
          ))}
          {events.map(({ kind, text: title, evidence: { time_s } }, nth) => (
            <Band
              key={nth}
              class={`mark ${kind}`}
              title={title}
              span={[time_s, time_s]}
              within={range}
            />
          ))}
          {useTicks(range).map(({ time, label }) => (
            <Band key={label} class="tick" span={[time, time]} within={range}>
              <span>{label}</span>
            </Band>
          ))}
          <Onsets range={range} />
        </TimeArea>
      </div>
    </section>
  );
}

export function Onsets({ range }: { range: Range }) {
  return (
    <>
      {useView().flight?.causes.map(({ onset_s, colour }, nth) => (
        <Band
          key={nth}
          class="hairline onset"
          tone={colour === undefined ? 'var(--bad)' : seriesColour(colour)}
          span={[onset_s, onset_s]}
          within={range}
        />
      ))}
    </>
  );
}
