import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { resolveColour, useTheme } from '../../shared/theme';
import { Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import type { Range } from '../api';
import { ask, useLoaded } from '../source';
import { clamp, fractionOf, leastBy, lengthOf } from '../time';
import { axes, type Basis, type Shown, type Spectrogram, type Spectrum } from './api';
import { Choice } from './choice';
import { Frame, share, type Spot } from './frame';
import { hertz } from './peaks';

const text = labels.spectrum.spectrogram;
const darkHeat = ['--panel', '--series-0', '--series-2', '--series-4', '--series-6'];
const lightHeat = ['--panel', '--series-0', '--series-2', '--series-4', '--text'];
const heatSteps = 256;
const minDepthDb = 25;

/** Red, green, blue and opacity for each step from the quietest to the loudest. */
function heatColours(properties: string[]): Uint8ClampedArray {
  const context = new OffscreenCanvas(heatSteps, 1).getContext('2d')!;
  const ramp = context.createLinearGradient(0, 0, heatSteps, 0);
  properties.forEach((property, nth) =>
    ramp.addColorStop(nth / (properties.length - 1), resolveColour(property).trim()),
  );
  context.fillStyle = ramp;
  context.fillRect(0, 0, heatSteps, 1);
  return context.getImageData(0, 0, heatSteps, 1).data;
}

/** Half of all cells are as quiet as the background, so that noise does not hide the lines. */
function heatRange({ columns }: Spectrogram): Range {
  const all = Float32Array.from(columns.flatMap(({ density_db }) => density_db.slice(1))).sort();
  const at = (fraction: number) => all[Math.floor(fraction * (all.length - 1))] ?? 0;
  return [at(0.5), Math.max(at(0.999), at(0.5) + minDepthDb)];
}

const extentOf = ({ columns }: Spectrogram): Range => [columns[0]!.from, columns.at(-1)!.to];

// Each cell is one pixel of the canvas. Where there are no samples it stays clear.
function paint(canvas: HTMLCanvasElement, picture: Spectrogram, heat: Range, ramp: string[]) {
  const extent = extentOf(picture);
  const first = picture.columns[0]!;
  const width = Math.round(lengthOf(extent) / (first.to - first.from));
  const height = first.density_db.length;
  const image = new ImageData(width, height);
  const colours = heatColours(ramp);
  for (const { from, density_db } of picture.columns) {
    const left = Math.round(fractionOf(extent, from) * width);
    density_db.forEach((db, row) => {
      const step = Math.round(clamp(fractionOf(heat, db), 0, 1) * (heatSteps - 1));
      image.data.set(
        colours.subarray(4 * step, 4 * step + 4),
        4 * ((height - 1 - row) * width + left),
      );
    });
  }
  Object.assign(canvas, { width, height });
  canvas.getContext('2d')!.putImageData(image, 0, 0);
}

function Picture(props: { shown: Shown; picture: Spectrogram; basis: Basis }) {
  const { shown, picture, basis } = props;
  const { columns, first_row_hz, row_hz } = picture;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [spot, setSpot] = useState<Spot | null>(null);
  const ramp = useTheme() === 'dark' ? darkHeat : lightHeat;
  const heat = useMemo(() => heatRange(picture), [picture]);
  useLayoutEffect(() => paint(canvas.current!, picture, heat, ramp), [picture, ramp]);

  const x = extentOf(picture);
  const bottomHz = first_row_hz - row_hz / 2;
  const y: Range = [bottomHz, bottomHz + row_hz * columns[0]!.density_db.length];
  const placeName = (place: number) => withUnit(place, text.units[basis], 1);
  const columnAt = (at: Spot) =>
    leastBy(columns, ({ from, to }) => Math.abs((from + to) / 2 - at.x))!;
  const hovered = spot && columnAt(spot);
  const level = spot && hovered?.density_db[Math.round((spot.y - first_row_hz) / row_hz)];
  const speeds = columns.flatMap(({ from, to, motor_hz }) =>
    motor_hz === null ? [] : [[fractionOf(x, (from + to) / 2), 1 - fractionOf(y, motor_hz)]],
  );
  const { decibels, hertz: hertzUnit } = labels.spectrum;
  return (
    <>
      <div class="spectrogram">
        <Frame
          x={x}
          y={y}
          xUnit={text.units[basis]}
          yTicks={8}
          onHover={setSpot}
          onPick={(at) => shown.showBytes(columnAt(at).record, text.claim(placeName(at.x)))}
        >
          <canvas ref={canvas} role="img" aria-label={text.title} />
          <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
            {speeds.length > 0 && <path class="line doubtful" d={`M${speeds.join('L')}`} />}
          </svg>
          {hovered && (
            <div
              class="hovered"
              style={{
                left: share(x, hovered.from),
                width: share(x, x[0] + hovered.to - hovered.from),
              }}
            />
          )}
          <span class="corner">
            {spot ? (
              <span class="readout">
                {placeName(spot.x)} <span>{hertz(spot.y)}</span>
                <b>{withUnit(level ?? null, decibels)}</b>
              </span>
            ) : (
              hertzUnit
            )}
          </span>
        </Frame>
      </div>
      <ul class="spectrum-legend small muted">
        <li>
          {withUnit(heat[0], decibels)}
          <i
            class="heat"
            style={{
              background: `linear-gradient(to right, ${ramp.map((name) => `var(${name})`).join()})`,
            }}
          />
          {withUnit(heat[1], decibels)}
        </li>
        {speeds.length > 0 && (
          <li>
            <i class="dashes" />
            {text.motors}
          </li>
        )}
        <li>{text.hint}</li>
      </ul>
    </>
  );
}

function basesOf({ has_throttle, has_motor_speed }: Spectrum): Basis[] {
  const isLogged = { time: true, throttle: has_throttle, motor_speed: has_motor_speed };
  return (['time', 'throttle', 'motor_speed'] as const).filter((basis) => isLogged[basis]);
}

export function SpectrogramPanel({ shown }: { shown: Shown }) {
  const [wantedBasis, setBasis] = useSetting('against', 'time');
  const [wantedAxis, setAxis] = useSetting('axis', 'x');
  const [wantedStage, setStage] = useSetting('filters', 'before');
  const spectrum =
    shown.spectra.find(({ filters }) => filters === wantedStage) ?? shown.spectra[0]!;
  const basis = basesOf(spectrum).find((each) => each === wantedBasis) ?? 'time';
  const axis = axes.find((each) => each === wantedAxis) ?? 'x';
  const loaded = useLoaded(async () => {
    const picture = await ask<Spectrogram>('spectrogram', {
      ...shown.scope,
      spectrum: shown.report.spectra.indexOf(spectrum),
      axis: axes.indexOf(axis),
      by: basis,
      top: shown.topHz,
    });
    return { picture, basis };
  }, [shown, spectrum, basis, axis]);
  return (
    <Panel title={text.title}>
      <div class="spectrum-choices">
        <Choice
          title={text.by}
          options={basesOf(spectrum).map((each) => [each, text.bases[each]])}
          value={basis}
          onChange={setBasis}
        />
        <Choice
          title={text.axis}
          options={axes.map((each) => [each, labels.spectrum.axes[each]])}
          value={axis}
          onChange={setAxis}
        />
        {shown.spectra.length > 1 && (
          <Choice
            title={text.stage}
            options={shown.spectra.map(({ filters }) => [filters, labels.spectrum.stages[filters]])}
            value={spectrum.filters}
            onChange={setStage}
          />
        )}
      </div>
      {spectrum.folding && <p class="muted small">{spectrum.folding}</p>}
      {loaded && loaded.picture.columns.length > 0 && <Picture shown={shown} {...loaded} />}
    </Panel>
  );
}
