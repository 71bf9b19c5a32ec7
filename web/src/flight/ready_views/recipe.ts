// How a ready-made view is written down, before any log is known.
import type { Session } from '../api';

/** One place in which a log may hold a quantity. */
export interface FieldSource {
  /** Older firmware has a message for each sensor, and they count on in this order. */
  messages: string[];
  /**
   * An expression with the message's fields in braces, as `hypot({MagX}, {MagY})`. `{TYPE.field}`
   * is another message's. `#` in a field's name stands for each place of an array.
   */
  formula: string;
  /** The formula's unit where the log gives none for its first field. */
  unit: string;
  /** In place of the formula: the sum of those of these fields that have readings. */
  sumOf?: RegExp;
  /** The formula gives `unit`, whichever unit its fields have. */
  isInOwnUnit?: boolean;
  /** The message must have this field too. */
  with?: string;
  /** An instance is left out if this field of it stays at 0 or -1. */
  sensedBy?: string;
  /** The value that stands for no reading. */
  unknown?: number;
  /** This field varies in those places of an array that are in use. */
  usedIf?: string;
  when?: (session: Session) => boolean;
}

export interface SignalSource {
  signal: string;
  when?: (session: Session) => boolean;
}

export type Source = FieldSource | SignalSource;

export interface Quantity {
  /** With a function, there is a line for each instance, counted from 1. */
  name: string | ((instance: number) => string);
  /** The first that the log has is used. */
  sources: Source[];
  /** A target is dashed. It is left out if it is always zero, or has nothing to be drawn with. */
  isTarget?: boolean;
  /** Firmware without the sensor logs a steady 0 or -1. Such a quantity is left out. */
  needsSensor?: boolean;
  /** Each instance that stays at 0 is left out too. Otherwise it is kept, as it may be a fault. */
  dropsIdleInstances?: boolean;
  /** It only sets the chart's other lines in context, and is left out without them. */
  isContext?: boolean;
  /** A quantity with a unit of its own goes on the right axis. */
  rightUnit?: string;
}

export interface ChartRecipe {
  title: string;
  unit: string;
  quantities: Quantity[];
  when?: (session: Session) => boolean;
}

type Conditions = Omit<FieldSource, 'messages' | 'formula' | 'unit'>;

/** `formula` may be a bare field's name. */
export const field = (
  messages: string,
  formula: string,
  unit = '',
  conditions: Conditions = {},
): FieldSource => ({
  messages: messages.split(' '),
  formula: formula.includes('{') ? formula : `{${formula}}`,
  unit,
  ...conditions,
});

export const signal = (id: string, when?: SignalSource['when']): Source => ({ signal: id, when });

export const reading = (name: Quantity['name'], ...sources: Source[]): Quantity => ({
  name,
  sources,
});

export const sensed = (name: Quantity['name'], ...sources: Source[]): Quantity => ({
  name,
  sources,
  needsSensor: true,
});

export const target = (name: string, ...sources: Source[]): Quantity => ({
  name,
  sources,
  isTarget: true,
});

export const onRight = (unit: string, quantity: Quantity): Quantity => ({
  ...quantity,
  rightUnit: unit,
});

export const chart = (title: string, unit: string, ...quantities: Quantity[]): ChartRecipe => ({
  title,
  unit,
  quantities,
});

export const only = (when: ChartRecipe['when'], recipe: ChartRecipe) => ({ ...recipe, when });

const isOneOf =
  (...kinds: string[]) =>
  ({ vehicle }: Session) =>
    kinds.includes(vehicle);

export const isPlane = isOneOf('plane');
export const isVtol = isOneOf('vtol');
export const hasWings = isOneOf('plane', 'vtol');
export const isHelicopter = isOneOf('helicopter');
export const isSubmarine = isOneOf('submarine');
export const staysOnSurface = isOneOf('rover');
export const isPx4 = ({ autopilot }: Session) => autopilot === 'px4';

export const not = (holds: (session: Session) => boolean) => (session: Session) => !holds(session);
