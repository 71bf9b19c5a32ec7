// Play, pause, speed and the scrubber, which all move the view's moment.
import { useLayoutEffect, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { Icon } from '../../shared/widgets';
import { useSetting } from '../address';
import type { Range } from '../api';
import { useCell } from '../cell';
import { clamp, fractionOf, holds, lengthOf, seconds } from '../time';
import { type FlightView, useView } from '../view';
import { MarkIcon } from './mark_labels';
import { marksOf } from './marks';
import { useMotion } from './motion';

const text = labels.replay.player;
const speeds = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30];
/** A hidden tab draws no frames, and its replay goes on from where it was. */
const maxSecondsPerFrame = 1;
const secondsPerKey: Record<string, number> = { ArrowLeft: -0.1, ArrowRight: 0.1 };
/** When the replay leaves the charts, they turn over so that it stands this far into them. */
const leadFraction = 0.1;

function moveTo(view: FlightView, time: number) {
  view.moment.set(time);
  const range = view.range.value;
  if (!holds(range, time)) view.centre(time + lengthOf(range) * (0.5 - leadFraction));
}

/** Moves the moment on with each frame, until the end or until the result is called. */
function play(view: FlightView, span: Range, speed: number, onEnd: () => void) {
  let last = performance.now();
  const step = () => {
    const now = performance.now();
    const passed = Math.min((now - last) / 1000, maxSecondsPerFrame);
    last = now;
    const time = clamp((view.moment.value ?? span[0]) + passed * speed, ...span);
    moveTo(view, time);
    if (time < span[1]) frame = requestAnimationFrame(step);
    else onEnd();
  };
  let frame = requestAnimationFrame(step);
  return () => cancelAnimationFrame(frame);
}

/** Space plays and pauses, except where it types or opens something. */
function useSpaceKey(toggle: () => void) {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const { key, target, repeat } = event;
      if (key !== ' ' || !(target instanceof Element)) return;
      const isTaken = 'input:not([type=range]), textarea, select, summary, dialog *';
      // A button that was reached by the keyboard keeps its Space. One that was clicked does not.
      if (target.matches(isTaken) || target === keyboardButton) return;
      event.preventDefault();
      if (!repeat) toggle();
    };
    let keyboardButton: Element | null = null;
    const onFocus = ({ target }: FocusEvent) => {
      const isButton = target instanceof Element && target.matches('button:focus-visible');
      keyboardButton = isButton && target.role !== 'tab' ? target : null;
    };
    addEventListener('keydown', onKey);
    addEventListener('focusin', onFocus);
    return () => {
      removeEventListener('keydown', onKey);
      removeEventListener('focusin', onFocus);
    };
  }, []);
}

export function Player({ restTime }: { restTime: number }) {
  const view = useView();
  const { span } = useMotion();
  const selected = useCell(view.selection)?.time_s;
  const time = useCell(view.moment) ?? selected ?? restTime;
  const [isPlaying, setPlaying] = useState(false);
  const [setting, setSpeed] = useSetting('speed', '1');
  const speed = speeds.find((each) => String(each) === setting) ?? 1;
  const toggle = () => setPlaying((was) => !was);
  useSpaceKey(toggle);

  useLayoutEffect(() => {
    if (!isPlaying) return;
    view.cursor.set(null);
    view.moment.set(span[0] <= time && time < span[1] ? time : span[0]);
    return play(view, span, speed, () => setPlaying(false));
  }, [view, isPlaying, speed]);

  return (
    <div class="player panel" role="group" aria-label={text.title}>
      <button class="button play" title={isPlaying ? text.pause : text.play} onClick={toggle}>
        <Icon name={isPlaying ? 'pause' : 'play'} />
      </button>
      <div class="scrubber">
        <div class="scrubber-marks">
          {marksOf(view.flight).map(({ kind, name, time: at }, nth) => (
            <button
              key={nth}
              title={`${name} · ${seconds(at)}`}
              style={{ left: `${100 * clamp(fractionOf(span, at), 0, 1)}%` }}
              onClick={() => moveTo(view, at)}
            >
              <MarkIcon kind={kind} />
            </button>
          ))}
        </div>
        <input
          type="range"
          aria-label={text.time}
          aria-valuetext={seconds(time)}
          min={span[0]}
          max={span[1]}
          step="any"
          value={time}
          onInput={({ currentTarget }) => moveTo(view, currentTarget.valueAsNumber)}
          onKeyDown={(event) => {
            const step = secondsPerKey[event.key];
            if (!step) return;
            event.preventDefault();
            moveTo(view, clamp((view.moment.value ?? time) + step, ...span));
          }}
        />
      </div>
      <b class="player-time">{seconds(time, 2)}</b>
      <select
        class="button"
        aria-label={text.speed}
        value={speed}
        onChange={({ currentTarget }) => setSpeed(currentTarget.value)}
      >
        {speeds.map((each) => (
          <option key={each} value={each}>
            {text.times(each)}
          </option>
        ))}
      </select>
    </div>
  );
}
