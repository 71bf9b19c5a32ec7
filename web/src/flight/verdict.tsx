import { bytes, fixed } from '../shared/format';
import { labelOf, labels, language } from '../shared/labels';
import { Badge, Panel, type Tone } from '../shared/widgets';
import type { Argument, Cause, Evidence, Flight, Rule, RuleState } from './api';
import { setting } from './address';
import { useCell } from './cell';
import { causeName, countOf, filesOf, wasJudged } from './subjects';
import { type FlightView, useView } from './view';
import { clamp, rangeOf, seconds } from './time';

const text = labels.flight.verdict;
const quoteCounts = [2, 4] as const;
// Less damage than this is not mentioned: it is usually a last record cut short, which most logs
// have.
const notableDamageBytes = 512;
const dates = new Intl.DateTimeFormat(language, {
  dateStyle: 'medium',
  timeStyle: 'long',
  hourCycle: 'h23',
  timeZone: 'UTC',
});

export const stateTones: Record<RuleState, Tone> = {
  triggered: 'bad',
  unassessable: 'neutral',
  clear: 'good',
  not_applicable: 'neutral',
};

export const ruleKey = ({ id, instance }: Rule) => (instance ? `${id}[${instance}]` : id);

/** Buttons that lead from a claim to its bytes. */
export function Quotes(props: { claim: string; evidence: Evidence[]; limit?: number }) {
  const view = useView();
  const selection = useCell(view.selection);
  const isSelected = ({ file, offset, field }: Evidence) =>
    selection?.offset === offset && selection.file === file && selection.fields?.[0] === field;
  return (
    <span class="chips">
      {props.evidence.slice(0, props.limit).map((each, nth) => (
        <button
          key={nth}
          class="chip quote"
          title={labels.records.bytes.show(seconds(each.time_s, 3))}
          aria-pressed={isSelected(each)}
          onClick={() => view.quote(props.claim, props.evidence, each)}
        >
          {each.message !== props.evidence[nth - 1]?.message && each.message}.{each.field}
          {each.text === undefined && <b> {each.value}</b>}
        </button>
      ))}
    </span>
  );
}

// The quoted fields of the first record are shown together, since the last of three axes may be the
// one at fault.
const quotesShown = ({ evidence }: Argument) =>
  clamp(evidence.filter(({ offset }) => offset === evidence[0]!.offset).length, ...quoteCounts);

function Arguments({ cause }: { cause: Cause }) {
  const row = (side: 'for' | 'against') => (argument: Argument, nth: number) => (
    <li key={side + nth} class={side} aria-label={text[side]}>
      {argument.text}{' '}
      <Quotes claim={argument.text} evidence={argument.evidence} limit={quotesShown(argument)} />
    </li>
  );
  return (
    <ul class="arguments">
      {cause.for.map(row('for'))}
      {cause.against.map(row('against'))}
    </ul>
  );
}

function CauseCard({ cause, rank }: { cause: Cause; rank: number }) {
  const view = useView();
  const { onset_s, onset_uncertainty_s: earlier } = cause;
  const showOnset = () => {
    view.showAround([onset_s - earlier, onset_s]);
    view.quote(
      cause.summary,
      cause.for.flatMap(({ evidence }) => evidence),
    );
  };
  return (
    <article
      class={`cause ${rank === 1 ? 'first' : ''}`}
      data-cause={cause.kind}
      data-motor={cause.motor ?? undefined}
    >
      <p class="cause-facts">
        <Badge tone={cause.confidence === 'likely' ? 'bad' : 'warn'}>
          {text.rank(rank, text.confidence[cause.confidence])}
        </Badge>
        <b>{causeName(cause)}</b>
        <button class="link-like" onClick={showOnset}>
          {text.onset(seconds(onset_s))}
        </button>
        {earlier >= 0.5 && <span class="muted">{text.orEarlier(seconds(earlier))}</span>}
      </p>
      <h2>{cause.summary}</h2>
      {cause.ties_with_next && <p class="muted">{text.tie}</p>}
    </article>
  );
}

function Warning({ warning }: { warning: Cause }) {
  return (
    <details class="warning">
      <summary>
        <Badge tone="warn">{text.warning}</Badge> {warning.summary}
      </summary>
      <Arguments cause={warning} />
    </details>
  );
}

function Checks({ flight }: { flight: Flight }) {
  const checks = new Set([...flight.causes, ...flight.warnings].map(({ check }) => check));
  return (
    <>
      {flight.not_examined.length > 0 && (
        <p class="muted">{text.notExamined(flight.not_examined.join('; '))}</p>
      )}
      {checks.size > 0 && (
        <div class="checks">
          <b>{text.checks}</b>
          <ul>
            {[...checks].map((check) => (
              <li key={check}>{check}</li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

/** The triggered rules, in the order in which they began. */
function Sequence({ rules }: { rules: Rule[] }) {
  const view = useView();
  const firsts = rules
    .flatMap((rule) => rule.findings.slice(0, 1).map((finding) => ({ rule, finding })))
    .filter(({ rule }) => rule.state === 'triggered')
    .sort((a, b) => a.finding.begin_s - b.finding.begin_s);
  if (firsts.length === 0) return null;
  return (
    <ol class="chips sequence" aria-label={text.sequence}>
      {firsts.map(({ rule, finding }) => (
        <li key={ruleKey(rule)}>
          <button
            class={`chip ${finding.symptom ? 'warn' : 'bad'}`}
            title={finding.symptom ? labels.flight.rules.symptomMeans : rule.reason}
            onClick={() => {
              view.showAround(rangeOf(finding));
              view.quote(rule.title, finding.evidence);
              setting('rule').set(ruleKey(rule));
              view.openTab('rules');
            }}
          >
            <b>{seconds(finding.begin_s)}</b> {rule.title}
          </button>
        </li>
      ))}
    </ol>
  );
}

function Tally({ flight }: { flight: Flight }) {
  return (
    <div class="tally">
      {(['triggered', 'clear', 'unassessable'] as const).map((state) => (
        <p
          key={state}
          class={countOf(flight, state) ? `${stateTones[state]} ${state}` : 'none'}
          style={{ flexGrow: countOf(flight, state) }}
        >
          <b>{fixed(countOf(flight, state))}</b> {text.tally[state]}
        </p>
      ))}
    </div>
  );
}

function factsOf({ session, flight }: FlightView): string[] {
  const span = flight?.armed ?? session;
  const start = new Date((session.boot_utc_us ?? NaN) / 1000 + span.begin_s * 1000);
  const describe = flight ? text.armed : text.logged;
  return [
    [labelOf(text.vehicles, session.vehicle), session.source].join(' '),
    session.firmware ?? '',
    filesOf(session).length > 1 ? text.joined : '',
    Number.isNaN(start.getTime()) ? '' : dates.format(start),
    describe(seconds(span.begin_s), seconds(span.end_s), labelOf(text.clocks, session.clock)),
  ].filter(Boolean);
}

function caveatsOf({ flew, start_seen, end_seen }: Flight): string[] {
  if (!flew) return [text.mayNotHaveFlown];
  return [...(start_seen ? [] : [text.lateStart]), ...(end_seen ? [] : [text.earlyEnd])];
}

export function Damage({ view }: { view: FlightView }) {
  const count = filesOf(view.session)
    .map((file) => view.opening.report.files[file]!)
    .filter(({ format }) => format !== 'tlog')
    .reduce((sum, { damaged_bytes }) => sum + damaged_bytes, 0);
  return count < notableDamageBytes ? null : (
    <p class="banner warn">{text.damaged(bytes(count))}</p>
  );
}

export function Verdict() {
  const view = useView();
  const { flight } = view;
  const judged = flight && wasJudged(flight) ? flight : undefined;
  const causes = judged?.causes ?? [];
  const headline = judged ? text.noCause : flight ? text.grounded : text.noFlight;
  // The verdict is never green: some rule is nearly always unassessable, and no log proves an
  // aircraft sound.
  const tone =
    causes.length > 0
      ? 'bad'
      : flight && (flight.warnings.length || countOf(flight, 'triggered'))
        ? 'warn'
        : 'accent';
  return (
    <section class={`panel verdict ${tone}`} aria-label={text.title}>
      <p class="muted small">{factsOf(view).join(' · ')}</p>
      {judged?.flew && <p class="story">{judged.story}</p>}
      {causes.length === 0 && <h2>{headline}</h2>}
      {causes.map((cause, nth) => (
        <CauseCard key={nth} cause={cause} rank={nth + 1} />
      ))}
      <Damage view={view} />
      {(judged ? caveatsOf(judged) : []).map((caveat) => (
        <p key={caveat} class="banner warn">
          {caveat}
        </p>
      ))}
      {judged && <Tally flight={judged} />}
    </section>
  );
}

/** The arguments for each cause, the warnings, and what to check. */
export function Reasons() {
  const { flight } = useView();
  if (!flight || (!wasJudged(flight) && flight.warnings.length === 0)) return null;
  return (
    <Panel title={text.reasons}>
      {flight.causes.map((cause, nth) => (
        <div key={nth} class="reasons">
          <h3>{text.reasonsFor(nth + 1, causeName(cause))}</h3>
          <Arguments cause={cause} />
        </div>
      ))}
      {flight.warnings.map((warning, nth) => (
        <Warning key={nth} warning={warning} />
      ))}
      <Sequence rules={flight.rules} />
      <Checks flight={flight} />
    </Panel>
  );
}
