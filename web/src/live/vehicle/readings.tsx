import { fixed, percent, type Reading, withUnit } from '../../shared/format';
import { labelOf, labels } from '../../shared/labels';
import type { Tone } from '../../shared/widgets';
import type { Status } from '../api';
import { distance } from './track';

const text = labels.live.vehicles;
const { units } = labels;

// PX4's defaults for BAT_LOW_THR and BAT_CRIT_THR.
const [lowPercent, criticalPercent] = [15, 7];
// The doctor, too, calls more loss than this a fault.
const tolerableLoss = 0.02;

interface Tile {
  name: string;
  value: string;
  /** Readings that are absent are left out. */
  notes: (string | null | false)[];
  tone?: Tone;
}

const ifKnown = <T,>(reading: T | null, words: (known: T) => string) =>
  reading === null ? null : words(reading);
export const metres = (value: Reading) => withUnit(value, units.metres, 1);
const speed = (value: Reading) => withUnit(value, units.metresPerSecond, 1);

export function batteryTone({ battery_percent: left }: Status): Tone | undefined {
  if (left === null || left > lowPercent) return undefined;
  return left > criticalPercent ? 'warn' : 'bad';
}

export function gpsTone({ gps_fix: fix }: Status): Tone | undefined {
  return fix === 'no fix' || fix === '2D' ? 'warn' : undefined;
}

export function estimatorTone({ estimator }: Status): Tone | undefined {
  if (estimator === null) return undefined;
  return estimator === 'good' ? 'good' : estimator === 'no position' ? 'warn' : 'bad';
}

function missionTile({
  mission_item: item,
  mission_last_item: last,
  mission_state: state,
}: Status) {
  const name = text.mission;
  if (state === 'no_mission') return { name, value: text.noMission, notes: [] };
  const value = item !== null && last !== null ? text.itemOf(item, last) : fixed(item);
  return { name, value, notes: [ifKnown(state, (known) => labelOf(text.missionStates, known))] };
}

function tilesOf(status: Status, linkNames: string[]): Tile[] {
  const { link_loss: loss, distance_from_home_m: fromHome } = status;
  return [
    {
      name: text.height,
      value: metres(status.height_m),
      notes: [
        ifKnown(status.climb_m_s, (up) => `${up <= -0.05 ? '↓' : '↑'}\u00a0${speed(Math.abs(up))}`),
        ifKnown(status.altitude_m, (up) => text.aboveSea(withUnit(up, units.metres))),
      ],
    },
    {
      name: text.speed,
      value: speed(status.ground_speed_m_s),
      notes: [
        ifKnown(status.ground_speed_m_s, (it) => withUnit(3.6 * it, units.kilometresPerHour)),
        ifKnown(status.airspeed_m_s, (it) => text.airspeed(speed(it))),
      ],
    },
    {
      name: text.battery,
      value: withUnit(status.battery_v, units.volts, 1),
      notes: [
        ifKnown(status.battery_percent, (left) => percent(left / 100)),
        ifKnown(status.battery_a, (current) => withUnit(current, units.amperes, 1)),
      ],
      tone: batteryTone(status),
    },
    { name: text.fromHome, value: ifKnown(fromHome, distance) ?? labels.unavailable, notes: [] },
    {
      name: text.gps,
      value: ifKnown(status.gps_fix, (fix) => labelOf(text.fixes, fix)) ?? labels.unavailable,
      notes: [
        ifKnown(status.satellites, text.satellites),
        ifKnown(status.gps_hdop, (hdop) => text.hdop(fixed(hdop, 1))),
      ],
      tone: gpsTone(status),
    },
    {
      name: text.estimator,
      value: ifKnown(status.estimator, (it) => labelOf(text.estimates, it)) ?? labels.unavailable,
      notes: [],
      tone: estimatorTone(status),
    },
    missionTile(status),
    {
      name: text.link,
      value: ifKnown(loss, (share) => text.loss(percent(share))) ?? labels.unavailable,
      notes: linkNames,
      tone: loss !== null && loss > tolerableLoss ? 'warn' : undefined,
    },
  ];
}

export function VehicleReadings({ status, linkNames }: { status: Status; linkNames: string[] }) {
  return (
    <dl class="vehicle-readings">
      {tilesOf(status, linkNames).map(({ name, value, notes, tone }) => (
        <div key={name} class={tone}>
          <dt class="muted small">{name}</dt>
          <dd class="value">{value}</dd>
          {notes.filter(Boolean).map((note, place) => (
            <dd key={place} class="muted small clipped">
              {note}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
