import { fixed, percent, short } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { Badge, Panel, type Tone } from '../../shared/widgets';
import { useSetting } from '../address';
import type { Range } from '../api';
import { seconds } from '../time';
import { isMeasured, type Outcome, type Refusal, type StepResponse, type Trust } from './api';
import { milliseconds, StepPlot } from './curve';
import type { FlownLoop } from './loops';

const text = labels.response;
const tones: Record<Trust, Tone> = { good: 'good', fair: 'warn', poor: 'bad' };

function riseRange({ earliest_rise_s: earliest, latest_rise_s: latest }: StepResponse) {
  if (latest === null) return text.orLonger(milliseconds(earliest ?? 0));
  return text.during(fixed((earliest ?? 0) * 1000), milliseconds(latest));
}

function Figures({ response }: { response: StepResponse }) {
  const { rise_s, settling_s, curve } = response;
  const none = labels.unavailable;
  const shown = milliseconds(curve.time_s.at(-1)!);
  const figures = {
    rise:
      rise_s === null ? [none, text.notWithin(shown)] : [milliseconds(rise_s), riseRange(response)],
    peak: [fixed(response.peak, 2), text.plusMinus(fixed(response.peak_error, 2))],
    overshoot: [percent(response.overshoot_percent / 100), text.at(milliseconds(response.peak_s))],
    settling: settling_s === null ? [none, text.notSeen] : [milliseconds(settling_s), text.within],
  };
  return (
    <dl class="step-figures">
      {(['rise', 'peak', 'overshoot', 'settling'] as const).map((key) => (
        <div key={key} title={text.meanings[key]}>
          <dt class="muted">{text.figures[key]}</dt>
          <dd>{figures[key][0]}</dd>
          <dd class="muted">{figures[key][1]}</dd>
        </div>
      ))}
    </dl>
  );
}

function Checks({ checks }: { checks: StepResponse['checks'] }) {
  return (
    <ul class="step-checks">
      {checks.map(({ id, trust, text: sentence }) => (
        <li key={id} class={tones[trust]} title={text.trust[trust]}>
          {sentence}
        </li>
      ))}
    </ul>
  );
}

/** What lowers the trust is always shown, and the rest on request. */
function Grounds({ response: { checks, advice } }: { response: StepResponse }) {
  const doubts = checks.filter(({ trust }) => trust !== 'good');
  return (
    <>
      {doubts.length > 0 && <Checks checks={doubts} />}
      {advice && (
        <p class="banner accent">
          <b>{text.better}</b> {advice}
        </p>
      )}
      {doubts.length < checks.length && (
        <details>
          <summary>{text.checks}</summary>
          <Checks checks={checks.filter(({ trust }) => trust === 'good')} />
        </details>
      )}
    </>
  );
}

export function Refused({ refusal }: { refusal: Refusal }) {
  return (
    <>
      <div class="step-refusal">
        <h3>{text.obstacles[refusal.obstacle]}</h3>
        <p class="muted">{refusal.reason}</p>
      </div>
      <p class="banner accent">
        <b>{text.toDo}</b> {refusal.advice}
      </p>
    </>
  );
}

/** Gains that are 0 are left out, unless they were something else at another time. */
function Gains({ outcome, outcomes }: { outcome: Outcome; outcomes: Outcome[] }) {
  const differs = (name: string) =>
    outcomes.some(({ gains }) => gains[name] !== outcome.gains[name]);
  const gains = Object.entries(outcome.gains).filter(([name, value]) => value || differs(name));
  if (gains.length === 0) return null;
  return (
    <dl class="step-gains mono" aria-label={text.gains}>
      {gains.map(([name, value]) => (
        <div key={name} class={differs(name) ? 'differs' : ''}>
          <dt>{name}</dt>
          <dd>{typeof value === 'number' ? short(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

const timeOf = ({ spans }: Outcome) =>
  text.during(fixed(spans[0]?.[0] ?? null), seconds(spans.at(-1)?.[1] ?? 0, 0));

/** It opens on the last set of gains that gave a response. */
export function LoopCard({ loop, values }: { loop: FlownLoop; values: Range }) {
  const { key, name, outcomes } = loop;
  const [wanted, choose] = useSetting(`gains-${key}`, '');
  const measured = outcomes.flatMap((response, colour) =>
    isMeasured(response) ? [{ response, colour }] : [],
  );
  const outcome = outcomes[Number(wanted) - 1] ?? measured.at(-1)?.response ?? outcomes.at(-1)!;
  const badge = isMeasured(outcome) ? (
    <Badge tone={tones[outcome.trust]}>{text.trust[outcome.trust]}</Badge>
  ) : (
    <Badge tone="neutral">{text.none}</Badge>
  );
  return (
    <Panel title={name} aside={badge}>
      {outcomes.length > 1 && (
        <div class="chips" role="group" aria-label={text.settings}>
          {outcomes.map((each, nth) => (
            <button
              key={nth}
              class="chip step-setting"
              aria-pressed={each === outcome}
              onClick={() => choose(String(nth + 1))}
            >
              {isMeasured(each) && <i class="swatch" style={{ background: seriesColour(nth) }} />}
              {timeOf(each)}
            </button>
          ))}
        </div>
      )}
      {isMeasured(outcome) ? (
        <>
          <StepPlot
            name={name}
            shown={{ response: outcome, colour: outcomes.indexOf(outcome) }}
            others={measured.filter(({ response }) => response !== outcome)}
            values={values}
          />
          <Figures response={outcome} />
          <Grounds response={outcome} />
        </>
      ) : (
        <Refused refusal={outcome} />
      )}
      <Gains outcome={outcome} outcomes={outcomes} />
    </Panel>
  );
}
