// The units in which logs give one kind of quantity, each as a multiple of the smallest.
const degreesPerRadian = 180 / Math.PI;
const standardGravity = 9.80665;

const kinds: Record<string, number>[] = [
  { cdeg: 1, deg: 100, degheading: 100, rad: 100 * degreesPerRadian },
  { 'cdeg/s': 1, 'deg/s': 100, 'rad/s': 100 * degreesPerRadian },
  { mm: 1, cm: 10, m: 1000 },
  { 'cm/s': 1, 'm/s': 100 },
  { 'milli-g': 1, 'm/s^2': 1000 / standardGravity, 'm/s/s': 1000 / standardGravity },
  { mV: 1, cV: 10, V: 1000 },
  { cA: 1, A: 100 },
  { mAh: 1, Ah: 1000 },
  { mG: 1, mgauss: 1, gauss: 1000, Gauss: 1000 },
  { 'd%': 1, '%': 10, fraction: 1000 },
  { cdegC: 1, degC: 100 },
];

const kindOf = (unit: string) => kinds.find((kind) => Object.hasOwn(kind, unit));

export const isConvertible = (from: string, to: string) =>
  kindOf(to) !== undefined && kindOf(from) === kindOf(to);

/** An expression that gives `expression` in another unit, or the same one if there is no way. */
export function converted(expression: string, from: string, to: string): string {
  if (!isConvertible(from, to)) return expression;
  const [has, wanted] = [kindOf(to)![from]!, kindOf(to)![to]!];
  if (has === wanted) return expression;
  if (from.startsWith('rad')) return `deg(${expression})`;
  const term = / [-+] /.test(expression) ? `(${expression})` : expression;
  const factor = +(Math.max(has, wanted) / Math.min(has, wanted)).toPrecision(7);
  return `${term} ${has > wanted ? '*' : '/'} ${factor}`;
}
