// A boot without a flight has no signals, so its attitude and height are read from the fields.
import type { Stream } from '../api';
import type { SignalId } from './signals';

interface Source {
  message: string;
  /** It is used only if the message has this field. */
  field: string;
  expressions: Partial<Record<SignalId, string>>;
}

const anglesOf = (expressionOf: (angle: string) => string) => ({
  roll: expressionOf('roll'),
  pitch: expressionOf('pitch'),
  yaw: `wrap360(${expressionOf('yaw')})`,
});
const capitalised = (word: string) => word[0]!.toUpperCase() + word.slice(1);

// Of two that give the same, the later is preferred.
const sources: Source[] = [
  { message: 'ATTITUDE', field: 'yaw', expressions: anglesOf((angle) => `deg(ATTITUDE.${angle})`) },
  { message: 'ATT', field: 'Yaw', expressions: anglesOf((angle) => `ATT.${capitalised(angle)}`) },
  {
    message: 'vehicle_attitude',
    field: 'q[0]',
    expressions: anglesOf((angle) => `${angle}(vehicle_attitude.q)`),
  },
  { message: 'VFR_HUD', field: 'alt', expressions: { height: 'VFR_HUD.alt' } },
  {
    message: 'GLOBAL_POSITION_INT',
    field: 'relative_alt',
    expressions: { height: 'GLOBAL_POSITION_INT.relative_alt / 1000' },
  },
  { message: 'BARO', field: 'Alt', expressions: { height: 'BARO.Alt' } },
  {
    message: 'vehicle_local_position',
    field: 'z',
    expressions: { height: '-vehicle_local_position.z' },
  },
];

/** The expression that stands in for each signal, as far as this vehicle's streams allow. */
export function unarmedExpressions(
  streams: Stream[],
  vehicle: string | null,
): Source['expressions'] {
  const isLogged = ({ message, field }: Source) =>
    streams.some(
      ({ name, source, fields }) =>
        name === message &&
        (source ?? vehicle) === vehicle &&
        fields.some((each) => each.name === field),
    );
  return Object.fromEntries(
    sources.filter(isLogged).flatMap(({ expressions }) => Object.entries(expressions)),
  );
}
