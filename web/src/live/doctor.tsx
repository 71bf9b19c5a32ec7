import { byteRate, duration, fixed } from '../shared/format';
import { labelOf, labels } from '../shared/labels';
import { type Column, Table } from '../shared/table';
import { Badge, Disclosure, Panel, type Tone } from '../shared/widgets';
import type { Diagnosis, Stream } from './api';

const text = labels.live.doctor;
const verdictTones: Record<Diagnosis['verdict'], Tone> = {
  unknown: 'neutral',
  healthy: 'good',
  saturated: 'warn',
  faulty: 'bad',
};

const rateColumn = (
  title: string,
  rate: Extract<keyof Stream, `${string}_hz`>,
): Column<Stream> => ({
  title,
  width: 52,
  isNumeric: true,
  sortBy: (stream) => stream[rate],
  cell: (stream) => fixed(stream[rate], 1),
});

const streamKey = ({ source, name }: Stream) => `${source} ${name}`;

const streamColumns: Column<Stream>[] = [
  {
    title: labels.live.messages.name,
    sortBy: ({ name }) => name,
    cell: (stream) => (
      <span class="small" title={streamKey(stream)}>
        {stream.name}
      </span>
    ),
  },
  rateColumn(text.requested, 'requested_hz'),
  rateColumn(text.achieved, 'achieved_hz'),
  rateColumn(text.fitting, 'fitting_hz'),
];

function Load({ diagnosis }: { diagnosis: Diagnosis }) {
  const { bytes_per_s: used, capacity_bytes_per_s: capacity } = diagnosis;
  if (used === null || !capacity) return null;
  const fill = { width: `${Math.min(100, (100 * used) / capacity)}%`, background: 'var(--tone)' };
  return (
    <div class={verdictTones[diagnosis.verdict]}>
      <div class="bar">
        <span style={fill} />
      </div>
      <p class="muted small">{text.load(byteRate(used), byteRate(capacity))}</p>
    </div>
  );
}

export function DoctorPanel({ diagnosis }: { diagnosis: Diagnosis | null }) {
  if (!diagnosis)
    return (
      <Panel title={text.title}>
        <p class="muted">{text.none}</p>
      </Panel>
    );
  const { verdict, findings, cannot_tell: unknowns } = diagnosis;
  const streams = diagnosis.streams.filter(
    (rate) => (rate.requested_hz ?? rate.fitting_hz) !== null,
  );
  return (
    <Panel
      title={text.title}
      aside={<Badge tone={verdictTones[verdict]}>{text.verdicts[verdict]}</Badge>}
    >
      <Load diagnosis={diagnosis} />
      {findings.map(({ cause, fault, summary, fix }, index) => (
        <article key={index} class={`banner prose ${fault ? verdictTones[verdict] : 'neutral'}`}>
          <h3>{labelOf(text.causes, cause)}</h3>
          <p>{summary}</p>
          {fix && (
            <p>
              <b>{text.fix}</b> {fix}
            </p>
          )}
        </article>
      ))}
      <p class="muted small">{text.observed(duration(diagnosis.observed_s))}</p>
      {streams.length > 0 && (
        <Disclosure summary={text.rates}>
          {() => (
            <Table label={text.rates} columns={streamColumns} rows={streams} keyOf={streamKey} />
          )}
        </Disclosure>
      )}
      {unknowns.length > 0 && (
        <details class="prose" open={verdict === 'unknown'}>
          <summary>{text.cannotTell}</summary>
          {unknowns.map((unknown, index) => (
            <p key={index}>{unknown}</p>
          ))}
        </details>
      )}
    </Panel>
  );
}
