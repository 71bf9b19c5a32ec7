/** The analyser's signals that the replay shows. */
export const signalIds = [
  'roll',
  'pitch',
  'yaw',
  'target.roll',
  'target.pitch',
  'target.yaw',
  'height',
  'gps.speed',
  'airspeed',
] as const;
export type SignalId = (typeof signalIds)[number];
