import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';
import { useCell } from '../cell';
import { Chart } from '../charts/chart';
import type { Line } from '../charts/layout';
import { Band, TimeArea } from '../time_area';
import { useView } from '../view';
import { isMeasured } from './api';
import type { FlownLoop } from './loops';

const text = labels.response;

function linesOf({ name, outcomes }: FlownLoop): Line[] {
  const { target, measured, degrees_per_unit: scale } = outcomes[0]!;
  if (target === null || measured === null) return [];
  const line = (field: string) => ({
    expression: scale === 1 ? field : `${field} * ${scale}`,
    unit: text.unit,
  });
  return [
    { ...line(measured), name },
    { ...line(target), name: text.target, isDashed: true },
  ];
}

function UsedTime({ outcomes }: FlownLoop) {
  const range = useCell(useView().range);
  const used = outcomes.filter(isMeasured).flatMap((each) => each.used);
  if (used.length === 0) return null;
  return (
    <div class="lane strip step-used">
      <span class="muted small">{text.used}</span>
      <TimeArea>
        {used.map((span, nth) => (
          <Band key={nth} class="assessed" span={span} within={range} />
        ))}
      </TimeArea>
    </div>
  );
}

/** The records that each response was fitted to. */
export function RatesPanel({ loops }: { loops: FlownLoop[] }) {
  const logged = loops.filter((loop) => linesOf(loop).length > 0);
  if (logged.length === 0) return null;
  return (
    <Panel title={text.rates}>
      {logged.map((loop) => (
        <div key={loop.key}>
          <Chart lines={linesOf(loop)} />
          <UsedTime {...loop} />
        </div>
      ))}
    </Panel>
  );
}
