// Attitude as autopilots log it, and as the scene draws it. In the scene x is east, y is up and z
// is south, and a model at rest points north.
import { Euler, MathUtils, Quaternion } from 'three';
import type { Reading } from '../../shared/format';
import type { Curve } from '../api';
import { bracketOf, turnBetween, valueAt } from './interpolation';

const { degToRad, radToDeg, euclideanModulo } = MathUtils;
const yawPitchRoll = 'YXZ';

/** In degrees: right wing down, nose up, and clockwise from north. */
export interface Attitude {
  roll: number;
  pitch: number;
  yaw: Reading;
}

export const rotationOf = ({ roll, pitch, yaw }: Attitude) =>
  new Quaternion().setFromEuler(
    new Euler(degToRad(pitch), -degToRad(yaw ?? 0), -degToRad(roll), yawPitchRoll),
  );

type AngleCurves = [roll?: Curve, pitch?: Curve, yaw?: Curve];

function anglesAt(curves: AngleCurves, time: number): Attitude | null {
  const [roll, pitch, yaw = null] = curves.map((curve) => valueAt(curve, time, turnBetween));
  return roll == null || pitch == null ? null : { roll, pitch, yaw };
}

/**
 * Turns the shortest way from one record's attitude to the next. Angle by angle would not do: roll
 * and yaw both jump by half a turn where the nose passes the vertical.
 */
export function attitudeAt(curves: AngleCurves, time: number): Attitude | null {
  const angles = anglesAt(curves, time);
  if (!angles) return null;
  const spans = curves.flatMap((curve) => {
    const bracket = curve && bracketOf(curve, time);
    return bracket ? [bracket.map((index) => curve.times[index]!)] : [];
  });
  const from = Math.max(...spans.map(([before]) => before!));
  const to = Math.min(...spans.map(([, after]) => after!));
  const [first, second] = [anglesAt(curves, from), anglesAt(curves, to)];
  const bearing = (yaw: number) => (angles.yaw === null ? null : euclideanModulo(yaw, 360));
  if (!first || !second || !(from < time && time < to))
    return { ...angles, yaw: bearing(angles.yaw ?? 0) };
  if (angles.yaw === null) first.yaw = second.yaw = null;
  const between = rotationOf(first).slerp(rotationOf(second), (time - from) / (to - from));
  const { x, y, z } = new Euler().setFromQuaternion(between, yawPitchRoll);
  return { roll: -radToDeg(z), pitch: radToDeg(x), yaw: bearing(-radToDeg(y)) };
}
