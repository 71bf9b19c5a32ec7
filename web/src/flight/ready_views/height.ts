// The charts of the height, by the estimator and by each sensor.
import { labels } from '../../shared/labels';
import type { Session } from '../api';
import { hasOnlyTlog } from '../subjects';
import {
  chart,
  field,
  hasWings,
  isPlane,
  isPx4,
  isVtol,
  not,
  reading,
  sensed,
  signal,
  target,
} from './recipe';

const { charts: title, lines: name, each } = labels.readyViews;

const hasDataflash = (session: Session) => !isPx4(session) && !hasOnlyTlog(session);

// Each estimate is paired with the target that counts from the same level.
const height = chart(
  title.height,
  'm',
  reading(
    name.estimate,
    field('CTUN', 'Alt', 'm', { when: not(hasWings) }),
    field('POS', 'RelHomeAlt', 'm'),
    field('vehicle_local_position', '-{z}', 'm'),
    field('LOCAL_POSITION_NED', '-{z}', 'm', { when: isPx4 }),
    field('GLOBAL_POSITION_INT', 'relative_alt', 'mm'),
    signal('height'),
  ),
  target(
    name.target,
    field('CTUN', 'DAlt', 'm', { when: not(hasWings) }),
    field('CTUN', 'WPAlt', 'm', { when: not(hasWings) }),
    field('TECS', 'hdem', 'm', { when: isPlane }),
    field('vehicle_local_position_setpoint', '-{z}', 'm', { when: not(isPlane) }),
    field('POSITION_TARGET_LOCAL_NED', '-{z}', 'm', { when: (s) => isPx4(s) && !isPlane(s) }),
    field('NAV_CONTROLLER_OUTPUT', '{alt_error} + {GLOBAL_POSITION_INT.relative_alt} / 1000', 'm', {
      when: not(isPx4),
    }),
  ),
  target(name.hoverTarget, field('QTUN', 'DAlt', 'm')),
  target(name.wingTarget, field('TECS', 'hdem', 'm', { when: isVtol })),
);

const climb = chart(
  title.climb,
  'm/s',
  reading(
    name.estimate,
    field('CTUN', 'CRt', 'cm/s'),
    field('CTUN', 'CRate', 'cm/s'),
    field('XKF1', '-{VD}', 'm/s'),
    field('NKF1', '-{VD}', 'm/s'),
    field('vehicle_local_position', '-{vz}', 'm/s'),
    field('VFR_HUD', 'climb', 'm/s'),
    signal('climb'),
  ),
  target(
    name.target,
    field('CTUN', 'DCRt', 'cm/s'),
    field('CTUN', 'DCRate', 'cm/s'),
    field('TECS', 'dhdem', 'm/s', { when: isPlane }),
    field('tecs_status', 'height_rate_setpoint', 'm/s', { when: isPlane }),
    field('vehicle_local_position_setpoint', '-{vz}', 'm/s', { when: not(hasWings) }),
    field('POSITION_TARGET_LOCAL_NED', '-{vz}', 'm/s', { when: (s) => isPx4(s) && !isPlane(s) }),
  ),
  target(
    name.hoverTarget,
    field('QTUN', 'DCRt', 'cm/s'),
    field('vehicle_local_position_setpoint', '-{vz}', 'm/s', { when: isVtol }),
  ),
  target(
    name.wingTarget,
    field('TECS', 'dhdem', 'm/s', { when: isVtol }),
    field('tecs_status', 'height_rate_setpoint', 'm/s', { when: isVtol }),
  ),
);

export const heightCharts = [
  height,
  climb,
  chart(
    title.altitude,
    'm',
    sensed(
      name.estimate,
      field('POS', 'Alt', 'm'),
      field('vehicle_global_position', 'alt', 'm'),
      field('GLOBAL_POSITION_INT', 'alt', 'mm'),
    ),
    target(name.wingTarget, field('tecs_status', 'altitude_sp', 'm')),
    sensed(
      each.gps,
      field('GPS GPS2', 'Alt', 'm'),
      ...['sensor_gps', 'vehicle_gps_position'].flatMap((topic) => [
        field(topic, 'altitude_msl_m', 'm'),
        field(topic, 'alt', 'mm'),
      ]),
      field('GPS_RAW_INT GPS2_RAW', 'alt', 'mm'),
      signal('gps.height'),
    ),
  ),
  chart(
    title.barometers,
    'm',
    reading(
      each.barometer,
      field('BARO BAR2 BAR3', 'Alt', 'm'),
      field('CTUN', 'BarAlt', 'm'),
      signal('barometer.height', hasDataflash),
    ),
  ),
  // Only ArduPilot's on-board log counts a barometer's height from the ground.
  chart(
    title.pressureAltitude,
    'm',
    reading(
      each.barometer,
      field('vehicle_air_data', 'baro_alt_meter', 'm'),
      field('sensor_combined', 'baro_alt_meter', 'm'),
      signal('barometer.height', not(hasDataflash)),
    ),
  ),
  chart(
    title.range,
    'm',
    sensed(
      each.rangefinder,
      field('RFND', 'Dist', 'm'),
      field('distance_sensor', 'current_distance', 'm'),
      field('DISTANCE_SENSOR', 'current_distance', 'cm'),
      field('RANGEFINDER', 'distance', 'm'),
    ),
  ),
];
