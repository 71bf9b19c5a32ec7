import { decimal, withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import type { Place, Status, Vehicle } from '../api';
import { headingOf } from './attitude';

const text = labels.live.vehicles;
const metresPerDegree = 111_320;
// The picture is this many units wide and high, and the track keeps clear of its edges.
const [width, height, margin] = [260, 190, 22];
const leastSpanMetres = 30;

const placeOf = ({ latitude_deg: north, longitude_deg: east }: Status): Place | null =>
  north === null || east === null ? null : [north, east];

export const distance = (metres: number) =>
  metres < 1000
    ? withUnit(metres, labels.units.metres)
    : withUnit(metres / 1000, labels.units.kilometres, metres % 1000 === 0 ? 0 : 2);

/** Fits places into the picture, with north up. */
function projectionOf(places: Place[], [originNorth, originEast]: Place) {
  const eastScale = metresPerDegree * Math.cos((originNorth * Math.PI) / 180);
  const toMetres = ([north, east]: Place) => ({
    x: (((east - originEast + 540) % 360) - 180) * eastScale,
    y: (originNorth - north) * metresPerDegree,
  });
  const points = places.map(toMetres);
  const extent = (axis: 'x' | 'y') => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, span: Math.max(high - low, leastSpanMetres) };
  };
  const [across, down] = [extent('x'), extent('y')];
  const scale = Math.min((width - 2 * margin) / across.span, (height - 2 * margin) / down.span);
  const project = (place: Place) => {
    const { x, y } = toMetres(place);
    const at = [width / 2 + (x - across.middle) * scale, height / 2 + (y - down.middle) * scale];
    return at.map((value) => value.toFixed(1)).join(' ');
  };
  return { scale, project };
}

// The longest of 1, 2, 5, 10… metres that takes at most a third of the width.
function scaleBarMetres(scale: number): number {
  const most = width / 3 / scale;
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([5, 2].find((step) => step * power <= most) ?? 1);
}

/** A vehicle's track from above, with its home and any others nearby. It needs no map. */
export function Track({ vehicle, others }: { vehicle: Vehicle; others: Vehicle[] }) {
  const { status, track } = vehicle;
  const here = placeOf(status);
  const path = here ? [...track, here] : track;
  const last = path.at(-1);
  if (!last) return <p class="track empty muted">{text.noPosition}</p>;

  const home: Place | null = status.home && [status.home.latitude_deg, status.home.longitude_deg];
  const { scale, project } = projectionOf(home ? [...path, home] : path, last);
  const bar = scaleBarMetres(scale);
  const heading = headingOf(status);
  const neighbours = others.flatMap(({ status: other }) => {
    const place = placeOf(other);
    return place && !other.is_lost ? [`M${project(place)}h0`] : [];
  });
  return (
    <figure class="track">
      <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={text.track}>
        <path class="neighbours" d={neighbours.join('')} />
        <path class="path" d={`M${path.map(project).join('L')}`} />
        {home && (
          <g class="home" transform={`translate(${project(home)})`}>
            <title>{text.home}</title>
            <circle r="7" />
            <text y="3.3">{text.homeLetter}</text>
          </g>
        )}
        {here && (
          <path
            class="craft"
            d={heading === null ? 'M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0' : 'M0-10l7 17-7-4-7 4z'}
            transform={`translate(${project(here)}) rotate(${heading ?? 0})`}
          />
        )}
        <path class="scale" d={`M8 ${height - 11}v4h${bar * scale}v-4`} />
        <text x={13 + bar * scale} y={height - 6}>
          {distance(bar)}
        </text>
        <text x={width - 26} y="15">
          {text.north}
        </text>
      </svg>
      <figcaption class="small">
        {here ? here.map((degrees) => `${decimal(degrees, 6)}°`).join(', ') : text.noPosition}
      </figcaption>
    </figure>
  );
}
