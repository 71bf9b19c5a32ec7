import { useEffect, useRef } from 'preact/hooks';
import { short } from '../shared/format';
import { labels } from '../shared/labels';
import { Badge, RowToggle, Panel } from '../shared/widgets';
import type { Finding, Rule, RuleState } from './api';
import { setting, useSetting } from './address';
import { useCell } from './cell';
import { signalName, signalsOf } from './charts/catalogue';
import { Chart } from './charts/chart';
import { limitText, RuleSpans } from './charts/rule_marks';
import { isJudgedBy } from './charts/traces';
import { useView } from './view';
import { Band, type Pick, TimeArea } from './time_area';
import { leastBy, rangeOf, seconds } from './time';
import { Quotes, ruleKey, stateTones } from './verdict';

const text = labels.flight.rules;
const order: RuleState[] = ['triggered', 'unassessable', 'clear', 'not_applicable'];

function FindingRow({ rule, finding }: { rule: Rule; finding: Finding }) {
  const view = useView();
  const { begin_s, end_s, peak } = finding;
  const when =
    end_s > begin_s ? labels.flight.time.range(seconds(begin_s), seconds(end_s)) : seconds(begin_s);
  return (
    <li>
      <button class="link-like" onClick={() => view.showAround(rangeOf(finding))}>
        {when}
      </button>
      {peak !== null && (
        <span>{text.peak(`${typeof peak === 'number' ? short(peak) : peak} ${rule.unit}`)}</span>
      )}
      {finding.symptom && (
        <Badge tone="warn" title={text.symptomMeans}>
          {text.symptom}
        </Badge>
      )}
      <Quotes claim={rule.title} evidence={finding.evidence} />
    </li>
  );
}

function RuleDetail({ rule }: { rule: Rule }) {
  const lines = signalsOf(useView())
    .filter((signal) => isJudgedBy(rule, signal))
    .map((signal) => ({ expression: signalName(signal) }));
  const hold = rule.hold_s > 0 ? text.hold(`${short(rule.hold_s)} ${labels.units.seconds}`) : '';
  const limit = rule.threshold === null ? '' : `${limitText(rule)} ${hold}`;
  return (
    <div class="opened">
      <div class="notes">
        <p>{rule.reason}</p>
        {rule.needs && <p>{text.needs(rule.needs)}</p>}
        <p class="muted small">{[rule.id, limit, rule.source].filter(Boolean).join(' · ')}</p>
        <ul class="findings">
          {rule.findings.map((finding, nth) => (
            <FindingRow key={nth} rule={rule} finding={finding} />
          ))}
        </ul>
      </div>
      {lines.length > 0 && <Chart lines={lines} rule={rule} />}
    </div>
  );
}

function Coverage({ rule, onOpen }: { rule: Rule; onOpen: () => void }) {
  const view = useView();
  const range = useCell(view.range);
  const pick = ({ time }: Pick) => {
    const nearest = leastBy(rule.findings, (f) => Math.max(f.begin_s - time, time - f.end_s));
    if (nearest) view.quote(rule.title, nearest.evidence);
    onOpen();
  };
  return (
    <TimeArea onPick={pick} title={rule.reason}>
      {rule.assessed.map((span, nth) => (
        <Band key={nth} class="assessed" span={rangeOf(span)} within={range} />
      ))}
      <RuleSpans rule={rule} range={range} />
    </TimeArea>
  );
}

function RuleLane({ rule }: { rule: Rule }) {
  const [opened, open] = useSetting('rule', '');
  const isOpen = opened === ruleKey(rule);
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isOpen) row.current?.scrollIntoView({ block: 'nearest' });
  }, [isOpen]);
  return (
    <li ref={row}>
      <div class="lane strip">
        <RowToggle
          isOpen={isOpen}
          title={rule.title}
          onClick={() => open(isOpen ? '' : ruleKey(rule))}
        >
          <span class="clipped">{rule.title}</span>
        </RowToggle>
        <Coverage rule={rule} onOpen={() => open(ruleKey(rule))} />
      </div>
      {isOpen && <RuleDetail rule={rule} />}
    </li>
  );
}

export function RulesTab() {
  const rules = useView().flight?.rules ?? [];
  const opened = useRef(setting('rule').value).current;
  const key = (
    <p class="key muted small">
      {(['assessed', 'unassessed', 'finding bad', 'finding warn'] as const).map((kind) => (
        <span key={kind}>
          <i class={kind} /> {text.key[kind]}
        </span>
      ))}
    </p>
  );
  const start = ({ findings }: Rule) => findings[0]?.begin_s ?? 0;
  const groups = order
    .map((state) => ({ state, members: rules.filter((rule) => rule.state === state) }))
    .filter(({ members }) => members.length > 0);
  return (
    <Panel title={text.title} aside={key}>
      {groups.map(({ state, members }) => (
        <details
          key={state}
          open={
            order.indexOf(state) < 2 ||
            state === groups[0]?.state ||
            members.some((rule) => ruleKey(rule) === opened)
          }
        >
          <summary>
            <Badge tone={stateTones[state]}>{text.states[state](members.length)}</Badge>
          </summary>
          <ul>
            {members
              .sort((a, b) => start(a) - start(b))
              .map((rule) => (
                <RuleLane key={ruleKey(rule)} rule={rule} />
              ))}
          </ul>
        </details>
      ))}
    </Panel>
  );
}
