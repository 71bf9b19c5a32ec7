import { useMemo } from 'preact/hooks';
import { duration } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Banner, Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { useCell } from '../cell';
import { ask, useLoaded } from '../source';
import { lengthOf } from '../time';
import { TimeBar } from '../time_bar';
import { type FlightView, useView } from '../view';
import type { Scope, Shown, Source, SpectrumReport } from './api';
import { Choice } from './choice';
import { CurvesPanel } from './curves';
import { NotchPanel } from './notches';
import { hertz, PeaksPanel } from './peaks';
import { SpectrogramPanel } from './spectrogram';
import './spectrum.css';

const text = labels.spectrum;
const topChoicesHz = [50, 200, 500, 1000];
const usualTop = '1000';

interface Answer {
  file: number;
  report: SpectrumReport;
  scope: Scope;
}

const keyOf = ({ sensor, instance }: Source) => `${sensor}${instance}`;
const halfRateOf = (spectra: Shown['spectra']) =>
  Math.max(...spectra.map(({ rate_hz }) => rate_hz / 2));

/** It is `undefined` if there is no spectrum. */
function shownOf(view: FlightView, answer: Answer, sensor: string, top: string): Shown | undefined {
  const { file, report, scope } = answer;
  const chosen = report.spectra.find((each) => keyOf(each) === sensor) ?? report.spectra[0];
  if (!chosen) return undefined;
  const isChosen = (each: Source) => keyOf(each) === keyOf(chosen);
  const spectra = report.spectra.filter(isChosen);
  return {
    scope,
    report,
    spectra,
    peaks: report.peaks.filter(isChosen),
    doubtful: report.doubtful_peaks.filter(isChosen),
    topHz: Math.min(topChoicesHz.find((hz) => String(hz) === top) ?? Infinity, halfRateOf(spectra)),
    showBytes: ({ offset, length, t }, claim) =>
      view.select({ file, offset, length, time_s: t, claim }),
  };
}

function Advice({ report }: { report: SpectrumReport }) {
  if (!report.advice) return null;
  return (
    <Banner tone="accent">
      <b>{text.whatToLog}:</b> {report.advice}
    </Banner>
  );
}

function Refusal({ report }: { report: SpectrumReport }) {
  return (
    <Panel title={report.period === 'chosen' ? text.noneInRange : text.none}>
      <p>{report.limitation}</p>
      <Advice report={report} />
    </Panel>
  );
}

function TopChoice({ shown, onChange }: { shown: Shown; onChange: (top: string) => void }) {
  const tops = topChoicesHz.filter((hz) => hz < 0.9 * halfRateOf(shown.spectra));
  return (
    <Choice
      title={text.top}
      options={[...tops.map((hz) => [String(hz), hertz(hz)] as const), ['all', text.everything]]}
      value={tops.includes(shown.topHz) ? String(shown.topHz) : 'all'}
      onChange={onChange}
    />
  );
}

export function SpectrumTab() {
  const view = useView();
  const [span, setSpan] = useSetting('span', 'flight');
  const [sensor, setSensor] = useSetting('sensor', '');
  const [top, setTop] = useSetting('top', usualTop);
  const [from, to] = useCell(view.range);
  const followsRange = span === 'range';
  const { session, flight } = view.subject;
  const scope: Scope = {
    session,
    ...(followsRange ? { from, to } : flight === null ? {} : { flight }),
  };
  const answer = useLoaded(
    async () => ({ ...(await ask<Answer>('spectrum', scope)), scope }),
    [JSON.stringify(scope)],
  );
  const shown = useMemo(() => answer && shownOf(view, answer, sensor, top), [answer, sensor, top]);
  if (!answer) return <p class="muted">{text.loading}</p>;

  const { report } = answer;
  // Another span cannot help a log whose samples are too slow.
  if (!shown && report.advice && !followsRange) return <Refusal report={report} />;
  const sensors = new Map(
    report.spectra.map((each) => [keyOf(each), text.sensorName(each.sensor, each.instance)]),
  );
  const seconds = report.spans.reduce((sum, each) => sum + lengthOf(each), 0);
  return (
    <>
      <div class="panel spectrum-choices">
        <Choice
          title={text.span}
          options={Object.entries(text.spans)}
          value={followsRange ? 'range' : 'flight'}
          onChange={setSpan}
        />
        {shown && (
          <>
            <Choice
              title={text.sensor}
              options={[...sensors]}
              value={keyOf(shown.spectra[0]!)}
              onChange={setSensor}
            />
            <TopChoice shown={shown} onChange={setTop} />
            <span class="muted small">{text.periods[report.period](duration(seconds))}</span>
          </>
        )}
      </div>
      {followsRange && (
        <div class="timed">
          <TimeBar />
        </div>
      )}
      {shown ? (
        <>
          <Advice report={report} />
          <div class="spectrum-columns">
            <div class="column">
              <CurvesPanel shown={shown} />
              <SpectrogramPanel shown={shown} />
            </div>
            <div class="column">
              <PeaksPanel shown={shown} />
              <NotchPanel report={report} />
            </div>
          </div>
        </>
      ) : (
        <Refusal report={report} />
      )}
    </>
  );
}
