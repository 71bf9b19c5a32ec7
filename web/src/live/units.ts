// Turns the units of the wire, such as degE7 and cA, into those that people use.
import { decimal } from '../shared/format';

export interface EverydayUnit {
  unit: string;
  /** A value on the wire is multiplied by this. */
  factor: number;
  decimals?: number;
}

export const degreesPerRadian = 180 / Math.PI;

const scaled = (unit: string, factor: number, decimals: number) => ({ unit, factor, decimals });

const everydayUnits = new Map<string, EverydayUnit>(
  Object.entries({
    rad: scaled('°', degreesPerRadian, 2),
    'rad/s': scaled('°/s', degreesPerRadian, 2),
    'mrad/s': scaled('°/s', degreesPerRadian / 1000, 2),
    deg: scaled('°', 1, 2),
    'deg/s': scaled('°/s', 1, 2),
    'ddeg/s': scaled('°/s', 0.1, 1),
    'deg/2': scaled('°', 2, 0),
    cdeg: scaled('°', 0.01, 2),
    degE5: scaled('°', 1e-5, 5),
    degE7: scaled('°', 1e-7, 7),
    degC: scaled('°C', 1, 1),
    cdegC: scaled('°C', 0.01, 2),
    mm: scaled('m', 0.001, 3),
    cm: scaled('m', 0.01, 2),
    dm: scaled('m', 0.1, 1),
    dam: scaled('m', 10, 0),
    m: scaled('m', 1, 3),
    'm/s': scaled('m/s', 1, 2),
    'mm/s': scaled('m/s', 0.001, 3),
    'cm/s': scaled('m/s', 0.01, 2),
    'dm/s': scaled('m/s', 0.1, 1),
    'm/s*5': scaled('m/s', 0.2, 1),
    'm/s/s': scaled('m/s²', 1, 2),
    mG: scaled('g', 0.001, 3),
    mV: scaled('V', 0.001, 3),
    cV: scaled('V', 0.01, 2),
    mA: scaled('A', 0.001, 3),
    cA: scaled('A', 0.01, 2),
    hJ: scaled('Wh', 100 / 3600, 2),
    'c%': scaled('%', 0.01, 2),
    'd%': scaled('%', 0.1, 1),
    cs: scaled('s', 0.01, 2),
    ds: scaled('s', 0.1, 1),
  }),
);

const clockUnits = new Map([
  ['ms', scaled('s', 1e-3, 3)],
  ['us', scaled('s', 1e-6, 3)],
]);

/** A field's unit for people. Microseconds stay as they are unless they are a clock's. */
export function everydayUnit(field: string, units = ''): EverydayUnit {
  if (units === 'deg' && /(lat|lon|lng)$/i.test(field)) return scaled('°', 1, 7);
  const isClock = /boot|usec|utc|stamp|uptime|week|last|^time$/.test(field) && !/delta/.test(field);
  return (
    everydayUnits.get(units) ?? (isClock ? clockUnits.get(units) : undefined) ?? rawUnit(units)
  );
}

export const rawUnit = (units = ''): EverydayUnit => ({ unit: units, factor: 1 });

/** Joins a number and its unit. Only the degree of an angle takes no space. */
export const joinUnit = (number: string, unit = '') =>
  unit === '' || unit === '°' || unit === '°/s' ? number + unit : `${number}\u00a0${unit}`;

export const inUnit = (value: number, { factor, decimals }: EverydayUnit) =>
  decimal(value * factor, decimals);
