import { printable } from '../source';
import type { Choice } from './catalogue';
import { changeCharts, useCharts } from './editor';
import { placeOf, withoutLine } from './layout';

/** Buttons that each plot a line in a chart of its own, or take it away. */
export function LineChoices({ choices, isBrief }: { choices: Choice[]; isBrief?: boolean }) {
  const { charts } = useCharts();
  return (
    <div class="chips">
      {choices.map(({ expression, brief }) => {
        const place = placeOf(charts, expression);
        const toggled = () =>
          place ? withoutLine(charts, place) : [{ lines: [{ expression }] }, ...charts];
        return (
          <button
            key={expression}
            class="chip"
            aria-pressed={Boolean(place)}
            onClick={() => changeCharts(toggled())}
          >
            {isBrief ? brief : printable(expression)}
          </button>
        );
      })}
    </div>
  );
}
