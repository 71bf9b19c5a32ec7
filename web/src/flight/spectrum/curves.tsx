import { useMemo, useState } from 'preact/hooks';
import { withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour, useIsPhone } from '../../shared/theme';
import { Banner, Panel } from '../../shared/widgets';
import type { Range } from '../api';
import { clamp, fractionOf } from '../time';
import { type Axis, axes, type Peak, type Shown, type Spectrum } from './api';
import { Frame, share } from './frame';
import { hertz, peakName, peakTones, showPeak, vibrationsOf } from './peaks';

const text = labels.spectrum;
const stageColours = { before: 1, after: 0, unknown: 2 };
const maxDepthDb = 100;
/** This share of a chart's height is kept above the highest value, for the peaks' names. */
const headroom = 0.25;

const valuesOf = ({ density_db }: Spectrum, axis: Axis) => density_db[axes.indexOf(axis)]!;
const binAt = ({ resolution_hz }: Spectrum, hz: number) => Math.round(hz / resolution_hz);

/** The levels that every axis and stage share, so that they can be compared by eye. */
function levelsOf({ spectra, topHz }: Shown): Range {
  const all = spectra.flatMap((each) =>
    each.density_db.flatMap((values) => values.slice(1, binAt(each, topHz) + 1)),
  );
  const top = all.reduce((a, b) => Math.max(a, b));
  const bottom = all.reduce((a, b) => Math.min(a, b));
  return [clamp(bottom - 2, top - maxDepthDb, top - 20), top];
}

function Curve(props: { spectrum: Spectrum; axis: Axis; x: Range; y: Range }) {
  const { spectrum, axis, x, y } = props;
  const points = useMemo(
    () =>
      valuesOf(spectrum, axis)
        .slice(1, binAt(spectrum, x[1]) + 1)
        .map((db, nth) => [
          fractionOf(x, (nth + 1) * spectrum.resolution_hz),
          1 - fractionOf(y, db),
        ]),
    [spectrum, axis, ...x, ...y],
  );
  const line = `M${points.join('L')}`;
  return (
    <g style={{ color: seriesColour(stageColours[spectrum.filters]) }}>
      <path class="area" d={`${line}V1H${points[0]?.[0] ?? 0}z`} />
      <path class={spectrum.folding ? 'line doubtful' : 'line'} d={line} />
    </g>
  );
}

function Marks({ shown, axis, x, y }: { shown: Shown; axis: Axis; x: Range; y: Range }) {
  const labelWidth = useIsPhone() ? 0.36 : 0.13;
  const placeOf = (peak: Peak) => {
    const spectrum = shown.report.spectra[peak.spectrum]!;
    const band = [binAt(spectrum, peak.low_hz), binAt(spectrum, peak.high_hz) + 1];
    const top = Math.max(y[0], ...valuesOf(spectrum, axis).slice(...band));
    return { left: share(x, peak.hz), bottom: share(y, top) };
  };
  const isHere = (peak: Peak) => peak.axis === axis && peak.hz <= x[1];
  // Where names would overlap, only the stronger peak has one.
  const named: number[] = [];
  const marks = vibrationsOf(shown.peaks.filter(isHere)).map(([peak]) => {
    const place = fractionOf(x, peak.hz);
    const hasRoom = named.every((other) => Math.abs(other - place) > labelWidth);
    if (hasRoom) named.push(place);
    // A name near an edge is shifted inwards.
    const shift = clamp(0.5, 1 - (1 - place) / labelWidth, place / labelWidth);
    const name = `${peakName(peak)} · ${hertz(peak.hz)}`;
    return (
      <button
        key={peak.hz}
        class={`peak-mark ${peakTones[peak.kind]}`}
        style={{ ...placeOf(peak), '--shift': `${-100 * shift}%` }}
        title={peak.reason}
        aria-label={name}
        onClick={() => showPeak(shown, peak)}
      >
        {hasRoom && <span>{name}</span>}
      </button>
    );
  });
  return (
    <>
      {shown.doubtful.filter(isHere).map((peak, nth) => (
        <button
          key={nth}
          class="peak-mark doubtful neutral"
          style={placeOf(peak)}
          title={peak.reason}
          aria-label={text.peaks.doubtful}
          onClick={() => shown.showBytes(peak.record, text.peaks.doubtful)}
        >
          <span>{text.peaks.doubtfulMark}</span>
        </button>
      ))}
      {marks}
    </>
  );
}

function Readout({ shown, axis, hz }: { shown: Shown; axis: Axis; hz: number }) {
  return (
    <span class="readout">
      {hertz(hz, 1)}
      {shown.spectra.map((each) => (
        <b key={each.filters} style={{ color: seriesColour(stageColours[each.filters]) }}>
          {withUnit(valuesOf(each, axis)[binAt(each, hz)] ?? null, text.decibels)}
        </b>
      ))}
    </span>
  );
}

/** One chart for each axis, with a curve for each stage. */
export function CurvesPanel({ shown }: { shown: Shown }) {
  const [hz, setHz] = useState<number | null>(null);
  const [bottom, top] = useMemo(() => levelsOf(shown), [shown]);
  const x: Range = [0, shown.topHz];
  const y: Range = [bottom, top + headroom * (top - bottom)];
  const unit = text.density(text.units[shown.spectra[0]!.sensor]);
  return (
    <Panel title={text.title} aside={<span class="muted small">{unit}</span>}>
      <ul class="spectrum-legend small">
        {shown.spectra.map(({ filters, message, rate_hz }) => (
          <li key={filters}>
            <i class="swatch" style={{ background: seriesColour(stageColours[filters]) }} />
            {text.stages[filters]}
            <span class="muted">{text.source(message, hertz(rate_hz))}</span>
          </li>
        ))}
      </ul>
      {shown.spectra.map(
        ({ filters, folding }) =>
          folding && (
            <Banner key={filters} tone="warn">
              {folding}
            </Banner>
          ),
      )}
      <div class="spectrum-curves">
        {axes.map((axis) => (
          <Frame
            key={axis}
            x={x}
            y={y}
            xUnit={axis === 'z' ? text.hertz : undefined}
            yTicks={5}
            onHover={(spot) => setHz(spot && clamp(spot.x, ...x))}
          >
            <svg
              viewBox="0 0 1 1"
              preserveAspectRatio="none"
              role="img"
              aria-label={text.chart(text.axes[axis])}
            >
              {shown.spectra.map((each) => (
                <Curve key={each.filters} spectrum={each} axis={axis} x={x} y={y} />
              ))}
            </svg>
            {hz !== null && <div class="upright pointer" style={{ left: share(x, hz) }} />}
            <Marks shown={shown} axis={axis} x={x} y={y} />
            <span class="corner">
              {hz !== null && <Readout shown={shown} axis={axis} hz={hz} />}
              <b>{text.axes[axis]}</b>
            </span>
          </Frame>
        ))}
      </div>
    </Panel>
  );
}
