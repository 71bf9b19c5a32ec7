// Turns a recipe into the lines that one log can draw.
import type { Flight, Session, Stream } from '../api';
import type { ChartLayout, Line } from '../charts/layout';
import type { ChartRecipe, FieldSource, Quantity, Source } from './recipe';
import { converted, isConvertible } from './units';

/** What the views need to know of a log. A saved report has no streams. */
export interface Logged {
  session: Session;
  flight?: Flight;
  streams: Stream[];
}

interface Found {
  expression: string;
  /** From 0. */
  instance: number;
  file: number;
  isIdle: boolean;
}

const placeholder = /\{([^}]+)\}/g;
// MAVLink reports on four ESCs in a message.
const placesPerMessage = 4;
const maxInstances = 16;

export const fieldOf = (stream: Stream, name: string) =>
  stream.fields.find((field) => field.name === name);

/** The vehicle's own streams of a message, lowest instance first. */
export function streamsOf({ streams, session }: Logged, message: string): Stream[] {
  // A ULog's further instances are named as `battery_status#1`.
  return streams
    .filter(({ name }) => name === message || name.startsWith(`${message}#`))
    .filter(({ source }) => source === null || source === session.source);
}

export const instanceOf = ({ name, instance }: Stream) =>
  instance ?? Number(name.split('#')[1] ?? 0);

/** Firmware logs a steady 0 or -1 for what it does not have. */
const isIdleField = (field?: Stream['fields'][number]) =>
  field?.constant === 0 || field?.constant === -1;

/** Gives nothing unless each field of the formula is there and has some reading. */
function fillIn(log: Logged, stream: Stream, source: FieldSource, unit: string) {
  const fields: (Stream['fields'][number] | undefined)[] = [];
  const filled = source.formula.replace(placeholder, (_, name: string) => {
    const other = /^([A-Z_]+)\.(.+)/.exec(name);
    const [owner, own] = other ? [streamsOf(log, other[1]!)[0], other[2]!] : [stream, name];
    // A whole array, such as a quaternion, is there if its first element is.
    fields.push(owner && (fieldOf(owner, own) ?? fieldOf(owner, `${own}[0]`)));
    return `${owner?.label}.${own}`;
  });
  if (fields.some((field) => !field || field.constant === null)) return undefined;
  const logged = source.isInOwnUnit ? '' : fields[0]!.unit;
  return {
    expression: converted(filled, isConvertible(logged, unit) ? logged : source.unit, unit),
    file: stream.file,
    isIdle: fields.every(
      (field) => isIdleField(field) || field!.constant === (source.unknown ?? 0),
    ),
  };
}

function placesInUse(stream: Stream, usedIf: string): number[] {
  const places: number[] = [];
  for (let place = 0; ; place++) {
    const field = fieldOf(stream, usedIf.replace('#', String(place)));
    if (!field) return places;
    if (field.constant === undefined) places.push(place);
  }
}

const sumOfReadings = ({ fields }: Stream, terms: RegExp) =>
  fields
    .filter(({ name, constant }) => terms.test(name) && constant !== null && constant !== 0)
    .map(({ name }) => `{${name}}`)
    .join(' + ');

function findFields(log: Logged, source: FieldSource, unit: string): Found[] {
  return source.messages.flatMap((message, nth) =>
    streamsOf(log, message).flatMap((stream) => {
      if (source.with && !fieldOf(stream, source.with)) return [];
      if (source.sensedBy && isIdleField(fieldOf(stream, source.sensedBy))) return [];
      const places = source.usedIf ? placesInUse(stream, source.usedIf) : [0];
      const first = nth * (source.usedIf ? placesPerMessage : 1) + instanceOf(stream);
      return places.flatMap((place) => {
        const formula = source.sumOf
          ? sumOfReadings(stream, source.sumOf)
          : source.formula.replaceAll('#', String(place));
        const found = formula && fillIn(log, stream, { ...source, formula }, unit);
        return found ? [{ ...found, instance: first + place }] : [];
      });
    }),
  );
}

function find(log: Logged, source: Source, unit: string): Found[] {
  if (source.when && !source.when(log.session)) return [];
  if ('messages' in source) return findFields(log, source, unit);
  return (log.flight?.signals ?? [])
    .filter(({ id, count }) => id === source.signal && count > 0)
    .map(({ id, instance = 0, file }) => ({
      expression: instance === 0 ? id : `${id}[${instance}]`,
      instance,
      file,
      isIdle: false,
    }));
}

function linesOf(log: Logged, quantity: Quantity, leftUnit: string): Line[] {
  const { name, isTarget, needsSensor, dropsIdleInstances, rightUnit } = quantity;
  const unit = rightUnit ?? leftUnit;
  const choices = quantity.sources
    .map((source) => find(log, source, unit).filter(({ isIdle }) => !isIdle || !dropsIdleInstances))
    .filter((found) => found.some(({ isIdle }) => !isIdle || !(isTarget || needsSensor)));
  // Of two joined logs, the one that the analyser follows comes first.
  const found = choices.find(([first]) => first!.file === log.session.file) ?? choices[0] ?? [];
  const drawn = found.slice(0, typeof name === 'string' ? 1 : maxInstances);
  return drawn.map(({ expression, instance }) => ({
    expression,
    name: typeof name === 'string' ? name : name(instance + 1),
    unit,
    ...(isTarget && { isDashed: true }),
    ...(rightUnit !== undefined && { axis: 'right' }),
  }));
}

/** Gives no chart for a recipe that does not apply, or for which the log has nothing. */
export function chartsOf(log: Logged, recipes: ChartRecipe[]): ChartLayout[] {
  return recipes.flatMap(({ title, unit, quantities, when }) => {
    if (when && !when(log.session)) return [];
    const lines = quantities.map((quantity) => linesOf(log, quantity, unit));
    const hasSubject = quantities.some(
      ({ isTarget, isContext }, nth) => !isTarget && !isContext && lines[nth]!.length > 0,
    );
    // Where two quantities give a line of one name, the first is kept.
    const distinct = lines
      .flat()
      .filter(({ name }, nth, all) => all.findIndex((line) => line.name === name) === nth);
    return hasSubject ? [{ title, lines: distinct }] : [];
  });
}
