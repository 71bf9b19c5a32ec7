import { labels } from '../../shared/labels';
import type { Outcome, Responses } from './api';

const text = labels.response;

/** One rate loop, with each set of gains that it flew. */
export interface FlownLoop {
  key: string;
  name: string;
  /** They come in the order in which they were first flown. */
  outcomes: Outcome[];
}

const beginOf = ({ spans }: Outcome) => spans[0]?.[0] ?? 0;

export function loopsOf({ axes, refused }: Responses): FlownLoop[] {
  const all = [...axes, ...refused].sort((one, other) => beginOf(one) - beginOf(other));
  const hasSeveralKinds = new Set(all.map(({ actuators }) => actuators)).size > 1;
  return Object.entries(text.actuators)
    .flatMap(([actuators, kind]) =>
      Object.entries(text.axes).map(([axis, name]) => ({
        key: `${actuators}-${axis}`,
        name: hasSeveralKinds ? text.loopName(name, kind) : name,
        outcomes: all.filter((each) => each.actuators === actuators && each.axis === axis),
      })),
    )
    .filter(({ outcomes }) => outcomes.length > 0);
}
