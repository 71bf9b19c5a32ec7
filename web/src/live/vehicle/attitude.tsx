import { useRef } from 'preact/hooks';
import { fixed, type Reading } from '../../shared/format';
import { labels } from '../../shared/labels';
import type { Status } from '../api';
import { degreesPerRadian } from '../units';

const text = labels.live.vehicles;
// The face has a radius of 100, and so shows about 40° of pitch each way.
const unitsPerDegree = 2.4;
// The horizon covers the face even when the nose points straight up. vehicle.css has its size too.
const horizonHeight = 640;
const ladderDegrees = [-80, -60, -40, -30, -20, -10, 10, 20, 30, 40, 60, 80];
const bankDegrees = [-60, -45, -30, -20, -10, 0, 10, 20, 30, 45, 60];

const degreesOf = (radians: Reading) => (radians === null ? null : radians * degreesPerRadian);
const angle = (degrees: Reading) => fixed(degrees) + (degrees === null ? '' : '°');

/** From 0 to 359, clockwise from north. */
export const headingOf = ({ yaw_rad: yaw }: Status) =>
  yaw === null ? null : (Math.round(yaw * degreesPerRadian) + 720) % 360;

// From 179° to -179° is a small turn, and must not be drawn as a whole one.
function useUnwound(degrees: number): number {
  const last = useRef(degrees);
  last.current = degrees + 360 * Math.round((last.current - degrees) / 360);
  return last.current;
}

const ladder = ladderDegrees.map((degrees) => {
  const [y, reach] = [-degrees * unitsPerDegree, degrees % 20 === 0 ? 26 : 14];
  return (
    <g key={degrees}>
      <path d={`M${-reach} ${y}H${reach}`} />
      {degrees % 20 === 0 && (
        <text x={reach + 5} y={y + 4}>
          {Math.abs(degrees)}
        </text>
      )}
    </g>
  );
});

const horizon = (
  <svg viewBox={`-100 ${-horizonHeight / 2} 200 ${horizonHeight}`}>
    <path class="sky" d={`M-100 0v${-horizonHeight}h200V0z`} />
    <path class="ground" d={`M-100 0v${horizonHeight}h200V0z`} />
    <g class="marks">
      <path d="M-100 0H100" />
      {ladder}
    </g>
  </svg>
);

const bankScale = (
  <svg class="marks" viewBox="-100 -100 200 200">
    {bankDegrees.map((degrees) => (
      <path
        key={degrees}
        d={`M0 -100v${degrees % 30 === 0 ? 12 : 7}`}
        transform={`rotate(${degrees})`}
      />
    ))}
  </svg>
);

const aircraft = (
  <svg viewBox="-100 -100 200 200">
    <path class="pointer" d="M0 -86l-7 12h14z" />
    <path class="wings" d="M-62 0h36l12 11M62 0h-36l-12 11M0 0h0" />
  </svg>
);

/** An artificial horizon, as the pilot would see it. Without a reading it shows no horizon. */
export function Attitude({ status }: { status: Status }) {
  const [roll, pitch] = [degreesOf(status.roll_rad), degreesOf(status.pitch_rad)];
  const bank = { transform: `rotate(${-useUnwound(roll ?? 0)}deg)` };
  const isKnown = roll !== null && pitch !== null;
  const angles = [
    [text.roll, angle(roll)],
    [text.pitch, angle(pitch)],
    [text.heading, angle(headingOf(status))],
  ];
  return (
    <div class="attitude">
      {/* What moves is an element of its own, so that the browser need not paint it again. */}
      <div class="face" role="img" aria-label={text.attitude}>
        {isKnown ? (
          <>
            <div class="moving" style={bank}>
              <div
                class="moving horizon"
                style={{
                  transform: `translateY(${(100 * pitch * unitsPerDegree) / horizonHeight}%)`,
                }}
              >
                {horizon}
              </div>
              {bankScale}
            </div>
            {aircraft}
          </>
        ) : (
          <span class="muted">{text.noAttitude}</span>
        )}
      </div>
      <dl>
        {angles.map(([name, value]) => (
          <div key={name}>
            <dt class="muted small">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
