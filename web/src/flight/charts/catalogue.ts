// What can be plotted: the analyser's signals and the log's own fields.
import type { Signal } from '../api';
import { printable } from '../source';
import type { FlightView } from '../view';
import type { Line } from './layout';

/** Something to plot, as a list of choices offers it. */
export interface Choice {
  expression: string;
  /** The field's name, without that of its record. */
  brief: string;
  unit: string;
}

export const signalName = ({ id, instance }: Signal) => (instance ? `${id}[${instance}]` : id);

export const signalsOf = ({ flight }: FlightView) =>
  (flight?.signals ?? []).filter(({ count }) => count > 0);

export const fieldLines = ({ streams }: FlightView, stream: number): Choice[] =>
  streams[stream]!.fields.map(({ name, unit, expression }) => ({
    expression,
    brief: printable(name),
    unit: printable(unit),
  }));

export const allChoices = (view: FlightView): Choice[] => [
  ...signalsOf(view).map((signal) => ({
    expression: signalName(signal),
    brief: signalName(signal),
    unit: signal.unit,
  })),
  ...view.streams.flatMap((_, stream) => fieldLines(view, stream)),
];

/** All motors belong together, and so do an angle and its target. */
export const familyOf = (id: string) => id.replace(/^target\.|\.\d+$/, '');

/** The lines of a family of signals, such as `motor`, in their first instance. */
export const familyLines = (view: FlightView, family: string): Line[] =>
  signalsOf(view)
    .filter(({ id, instance }) => !instance && familyOf(id) === family)
    .map(({ id }) => ({ expression: id, ...(id.startsWith('target.') && { isDashed: true }) }));
