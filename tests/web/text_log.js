// Scripted flights as DataFlash text logs, for tests that need to know every value.
import { written } from './flight_logs.js';

const formatOf = (value) => (typeof value === 'string' ? 'Z' : 'f');

/** `records` are `[seconds, type, fields]`. A type's first record gives its format. */
export function textLog(name, records) {
  const lines = ['FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns'];
  const types = new Set();
  for (const [seconds, type, fields] of [...records].sort(([a], [b]) => a - b)) {
    if (!types.has(type)) {
      const format = `Q${Object.values(fields).map(formatOf).join('')}`;
      const columns = ['TimeUS', ...Object.keys(fields)].join();
      lines.push(`FMT, ${types.add(type).size}, 0, ${type}, ${format}, ${columns}`);
    }
    lines.push([type, Math.round(seconds * 1e6), ...Object.values(fields)].join(', '));
  }
  return written(name, Buffer.from(`${lines.join('\n')}\n`));
}

export const banner = (text = 'ArduCopter V4.5.7 (2a3dc4b7)') => [1, 'MSG', { Message: text }];

export const parameter = (seconds, Name, Value, Default) => [
  seconds,
  'PARM',
  { Name, Value, ...(Default !== undefined && { Default }) },
];

/**
 * A copter that is armed at `armed`, lifts off at `takeoff`, climbs to `top` metres in 5 s, and is
 * down again after 10 s. `more(seconds)` gives further types' fields, five times a second.
 */
export function hop({ armed, takeoff, top = 10, more = () => ({}) }) {
  const [armedId, disarmedId, landedId, liftoffId] = [10, 11, 18, 28];
  const records = [
    [armed, 'EV', { Id: armedId }],
    [takeoff, 'EV', { Id: liftoffId }],
    [takeoff + 10, 'EV', { Id: landedId }],
    [takeoff + 11, 'EV', { Id: disarmedId }],
  ];
  for (let fifth = (armed - 1) * 5; fifth <= (takeoff + 12) * 5; fifth++) {
    const seconds = fifth / 5;
    const Alt = +Math.max(top * (1 - Math.abs(seconds - takeoff - 5) / 5), 0).toFixed(3);
    const types = { ATT: { DesRoll: 2, Roll: 1, Pitch: 0 }, CTUN: { Alt }, ...more(seconds) };
    records.push(...Object.entries(types).map(([type, fields]) => [seconds, type, fields]));
  }
  return records;
}

/** The text of each row of a table, with its cells joined by spaces. */
export const rowsOf = (table) =>
  table
    .locator('tbody tr')
    .evaluateAll((rows) => rows.map((row) => row.innerText.replace(/\s+/g, ' ').trim()));
