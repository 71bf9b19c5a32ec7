import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { labelOf, labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { Badge, Panel } from '../../shared/widgets';
import { setting, useSetting } from '../address';
import type { Report, Stream } from '../api';
import { ask, hasWholeLog, useLoaded } from '../source';
import { filesOf, type Subject, subjectName, subjectsOf } from '../subjects';
import { leastBy, seconds } from '../time';
import { Damage } from '../verdict';
import { FlightView, useView } from '../view';
import { ComparedCharts } from './charts';
import { Differences } from './differences';
import { Figures } from './figures';
import { Letter } from './letter';
import { type Side, sideOf, type Sides } from './sides';
import './compare.css';

const text = labels.compare;
const { verdict } = labels.flight;

function FlightCard({ side, children }: { side: Side; children: ComponentChildren }) {
  const { view, flight, zero } = side;
  const { vehicle, firmware } = view.session;
  const caveats = [!flight.start_seen && verdict.lateStart, !flight.end_seen && verdict.earlyEnd];
  return (
    <section
      class="panel compared-flight"
      style={{ '--tone': seriesColour(side.index) }}
      aria-label={text.flight(side.letter)}
    >
      <header>
        <Letter side={side} />
        {children}
      </header>
      <div class="content">
        <p class="muted small">
          {[labelOf(verdict.vehicles, vehicle), firmware, labelOf(text.outcomes, flight.outcome)]
            .filter(Boolean)
            .join(' · ')}
        </p>
        {flight.causes.length === 0 && <h2>{verdict.noCause}</h2>}
        {flight.causes.map((cause, nth) => (
          <div key={nth}>
            <h2>{cause.summary}</h2>
            <Badge tone={cause.confidence === 'likely' ? 'bad' : 'warn'}>
              {verdict.rank(nth + 1, verdict.confidence[cause.confidence])}
            </Badge>{' '}
            <span class="muted small">{text.onset(seconds(cause.onset_s - zero.time))}</span>
          </div>
        ))}
        {flight.flew && <p>{flight.story}</p>}
        {flight.warnings.map(({ summary }, nth) => (
          <p key={nth}>
            <Badge tone="warn">{verdict.warning}</Badge> {summary}
          </p>
        ))}
        {flight.not_examined.length > 0 && (
          <p class="muted small">{verdict.notExamined(flight.not_examined.join('; '))}</p>
        )}
        <Damage view={view} />
        <p class={zero.kind === 'takeoff' ? 'muted small' : 'banner warn'}>
          {[text.zero[zero.kind](seconds(zero.time)), ...caveats].filter(Boolean).join(' ')}
        </p>
      </div>
    </section>
  );
}

/** The nearest flight, of another log if there is one, since that is why it was opened. */
function likeliestOther({ sessions }: Report, own: Subject, others: Subject[]) {
  const fileOf = ({ session }: Subject) => sessions[session]!.file;
  const ofOtherLogs = others.filter((each) => fileOf(each) !== fileOf(own));
  const candidates = ofOtherLogs.length > 0 ? ofOtherLogs : others;
  return leastBy(candidates, ({ flight }) => Math.abs(flight! - own.flight!));
}

export function CompareTab() {
  const view = useView();
  const { opening, subject } = view;
  const { report } = opening;
  const others = useMemo(
    () => subjectsOf(report).filter(({ kind, key }) => kind === 'flight' && key !== subject.key),
    [view],
  );
  const [wanted, setWanted] = useSetting('with', '');
  const other = others.find(({ key }) => key === wanted) ?? likeliestOther(report, subject, others);
  const sides = useLoaded(async (): Promise<Sides | undefined> => {
    if (!other) return undefined;
    const streams = hasWholeLog ? await ask<Stream[]>('streams', { session: other.session }) : [];
    return [sideOf(view, 0), sideOf(new FlightView(opening, other, streams), 1)];
  }, [view, other]);

  if (!other) {
    return (
      <Panel title={text.title}>
        <p>
          {text.alone} {filesOf(view.session).length > 1 && text.joined}
        </p>
        <p class="muted">{text.howToAdd[hasWholeLog ? 'viewer' : 'report']}</p>
      </Panel>
    );
  }
  if (!sides) return <p class="muted">{labels.flight.loading}</p>;
  const swap = () => {
    setWanted(subject.key);
    setting('flight').set(other.key);
  };
  return (
    <div class="compare">
      <div class="compared-flights">
        <FlightCard side={sides[0]}>
          <b class="clipped">{subjectName(report, subject)}</b>
        </FlightCard>
        <FlightCard side={sides[1]}>
          <select
            class="button"
            aria-label={text.choose}
            value={other.key}
            onChange={({ currentTarget }) => setWanted(currentTarget.value)}
          >
            {others.map((each) => (
              <option key={each.key} value={each.key}>
                {subjectName(report, each)}
              </option>
            ))}
          </select>
          <button class="button" title={text.swapMeans} onClick={swap}>
            {text.swap}
          </button>
        </FlightCard>
      </div>
      <div class="columns" key={sides[1].view.subject.key}>
        <ComparedCharts sides={sides} />
        <div class="column">
          <Figures sides={sides} />
          <Differences sides={sides} />
        </div>
      </div>
    </div>
  );
}
