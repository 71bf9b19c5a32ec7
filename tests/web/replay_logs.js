// A DataFlash text log of a flight whose every reading is known.
import { written } from './flight_logs.js';

const formats = [
  'FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns',
  'FMT, 1, 75, MSG, QZ, TimeUS,Message',
  'FMT, 2, 12, EV, QB, TimeUS,Id',
  'FMT, 3, 35, ATT, Qffffff, TimeUS,DesRoll,Roll,DesPitch,Pitch,DesYaw,Yaw',
  'FMT, 4, 27, POS, QLLff, TimeUS,Lat,Lng,Alt,RelHomeAlt',
  'FMT, 5, 19, CTUN, Qff, TimeUS,Alt,ThO',
  'FMT, 6, 12, ARM, QB, TimeUS,ArmState',
  'FMT, 7, 15, BARO, Qf, TimeUS,Alt',
  'FMT, 8, 12, STAT, QB, TimeUS,Armed',
];
const metresPerDegree = 111_195;

/**
 * It is armed from 2 s to `seconds`, flies north at 1 m/s, and climbs to 10 m. `at(time)` may give
 * `roll`, `pitch`, `yaw`, `target` (three angles) and metres `east`, or set `hasAttitude` or
 * `hasPosition` false.
 */
export function scriptedLog(
  name,
  at,
  { seconds = 30, hertz = 10, firmware = 'ArduCopter', arms = true } = {},
) {
  const lines = [...formats, `MSG, 1000000, ${firmware} V4.5.0 (0123abcd)`];
  for (let step = hertz; step <= (seconds + 1) * hertz; step++) {
    const time = step / hertz;
    const write = (type, ...values) =>
      lines.push([type, Math.round(time * 1e6), ...values].join(', '));
    const {
      roll = 0,
      pitch = 0,
      yaw = 0,
      east = 0,
      target = [roll, pitch, yaw],
      ...has
    } = at(time);
    const height = arms * Math.max(0, Math.min(2 * (time - 3), 10, 2 * (seconds - 1 - time)));
    if (!arms) write('STAT', 0);
    if (arms && (time === 2 || time === seconds)) {
      write('EV', time === 2 ? 10 : 11);
      write('ARM', time === 2 ? 1 : 0);
    }
    if (has.hasAttitude ?? true) write('ATT', target[0], roll, target[1], pitch, target[2], yaw);
    if (step % (hertz / 10) !== 0) continue;
    write('CTUN', height, 0.4);
    write('BARO', height);
    const latitude = (47 + time / metresPerDegree).toFixed(7);
    const longitude = (8.5 + east / metresPerDegree / Math.cos((47 * Math.PI) / 180)).toFixed(7);
    if (has.hasPosition ?? true) write('POS', latitude, longitude, 400 + height, height);
  }
  return written(`${name}.log`, Buffer.from(`${lines.join('\n')}\n`));
}
