import { short, withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Badge, Disclosure, Panel, type Tone } from '../../shared/widgets';
import { axes, type Peak, type Shown } from './api';

const text = labels.spectrum;

export const peakTones: Record<Peak['kind'], Tone> = {
  motor: 'accent',
  harmonic: 'accent',
  resonance: 'warn',
  oscillation: 'bad',
  unidentified: 'neutral',
};

export const hertz = (hz: number, digits = 0) => withUnit(hz, text.hertz, digits);

export const peakName = ({ kind, order }: Peak) =>
  kind === 'harmonic' && order ? text.peaks.harmonic(order) : text.peaks.kinds[kind];

export const showPeak = ({ showBytes }: Shown, peak: Peak) =>
  showBytes(peak.record, text.peaks.claim(peakName(peak), hertz(peak.hz, 1)));

/**
 * Gathers the peaks of one vibration on every axis and stage, and at every speed of the motors. Each
 * group's strongest is first.
 */
export function vibrationsOf(peaks: Peak[]): [Peak, ...Peak[]][] {
  const groups: [Peak, ...Peak[]][] = [];
  for (const peak of peaks) {
    const group = groups.find(
      ([{ kind, order, low_hz, high_hz }]) =>
        kind === peak.kind &&
        order === peak.order &&
        (order !== null || (low_hz <= peak.hz && peak.hz <= high_hz)),
    );
    if (group) group.push(peak);
    else groups.push([peak]);
  }
  return groups;
}

function Vibration({ shown, peaks }: { shown: Shown; peaks: [Peak, ...Peak[]] }) {
  const [strongest] = peaks;
  const onAxes = axes.filter((axis) => peaks.some((peak) => peak.axis === axis));
  const atStages = shown.spectra.flatMap(
    ({ filters }) => peaks.find((peak) => peak.filters === filters) ?? [],
  );
  return (
    <button onClick={() => showPeak(shown, strongest)}>
      <span class="peak-heading">
        <b>{hertz(strongest.hz, 1)}</b>
        <Badge tone={peakTones[strongest.kind]}>{peakName(strongest)}</Badge>
        <span class="muted small">{onAxes.map((axis) => text.axes[axis]).join(' ')}</span>
      </span>
      <span>{strongest.reason}</span>
      {atStages.map(({ filters, amplitude, sensor }) => (
        <span key={filters} class="muted small">
          {text.stages[filters]}: {short(+amplitude.toPrecision(2))} {text.units[sensor]}
        </span>
      ))}
    </button>
  );
}

export function PeaksPanel({ shown }: { shown: Shown }) {
  const { peaks, doubtful } = shown;
  const doubts = () =>
    [...new Set(doubtful.map(({ reason }) => reason))].map((reason) => (
      <p key={reason}>{reason}</p>
    ));
  return (
    <Panel title={text.peaks.title}>
      {peaks.length === 0 ? (
        <p class="muted">{doubtful.length > 0 ? text.peaks.noneSound : text.peaks.none}</p>
      ) : (
        <ul class="peak-list">
          {vibrationsOf(peaks).map((group, nth) => (
            <li key={nth}>
              <Vibration shown={shown} peaks={group} />
            </li>
          ))}
        </ul>
      )}
      {doubtful.length > 0 && (
        <Disclosure summary={text.peaks.doubts(doubtful.length)}>{doubts}</Disclosure>
      )}
    </Panel>
  );
}
