// What a rule found, as a chart or a row shows it.
import { short } from '../../shared/format';
import { labels } from '../../shared/labels';
import type { Range, Rule } from '../api';
import { rangeOf } from '../time';
import { Band } from '../time_area';

/** Marks the spans that a rule could not assess, and those in which it found a fault. */
export function RuleSpans({ rule, range }: { rule: Rule; range: Range }) {
  return (
    <>
      {rule.unassessed.map((span, nth) => (
        <Band key={`u${nth}`} class="unassessed" span={rangeOf(span)} within={range} />
      ))}
      {rule.findings.map((finding, nth) => (
        <Band
          key={nth}
          class={`finding ${finding.symptom ? 'warn' : 'bad'}`}
          span={rangeOf(finding)}
          within={range}
        />
      ))}
    </>
  );
}

export const limitText = ({ fault, threshold, unit }: Rule) =>
  labels.flight.charts.limit[fault](`${short(threshold)} ${unit}`.trim());
