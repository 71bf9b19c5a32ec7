// The charts of what the sensors read, and of what the estimator made of it.
import { labels } from '../../shared/labels';
import type { Session } from '../api';
import {
  chart,
  field,
  isPx4,
  not,
  only,
  onRight,
  reading,
  sensed,
  signal,
  type Source,
} from './recipe';

const { charts: title, lines: name, each } = labels.readyViews;
const axes = ['x', 'y', 'z'] as const;

export const vibrationCharts = [
  only(
    not(isPx4),
    chart(
      title.vibration,
      'm/s^2',
      sensed(
        each.imu,
        field('VIBE', 'max({VibeX}, {VibeY}, {VibeZ})', 'm/s^2'),
        field('VIBRATION', 'max({vibration_x}, {vibration_y}, {vibration_z})', 'm/s^2'),
        signal('vibration'),
      ),
    ),
  ),
  only(
    isPx4,
    chart(
      title.vibrationMetric,
      '',
      sensed(
        each.imu,
        field('vehicle_imu_status', 'accel_vibration_metric'),
        field('estimator_status', 'vibe[2]'),
        field('VIBRATION', 'vibration_z'),
        signal('vibration'),
      ),
    ),
  ),
  // PX4 sends other metrics than those of three axes in VIBRATION.
  ...axes.map((axis) =>
    chart(
      title.vibrationAlong(name[axis]),
      'm/s^2',
      sensed(
        each.imu,
        field('VIBE', `Vibe${axis.toUpperCase()}`, 'm/s^2'),
        field('VIBRATION', `vibration_${axis}`, 'm/s^2', { when: not(isPx4) }),
      ),
    ),
  ),
  chart(
    title.clipping,
    '',
    reading(
      each.imu,
      field('VIBE', 'Clip'),
      field('VIBE', 'Clip#', '', { usedIf: 'Clip#' }),
      field(
        'vehicle_imu_status',
        'max({accel_clipping[0]}, {accel_clipping[1]}, {accel_clipping[2]})',
      ),
      field('VIBRATION', 'max({clipping_0}, {clipping_1}, {clipping_2})', '', { when: isPx4 }),
      field('VIBRATION', 'clipping_#', '', { usedIf: 'clipping_#' }),
      field('VIBRATION', 'clipping_0'),
      field('VIBE', 'Clip0'),
    ),
  ),
  chart(
    title.acceleration,
    'm/s^2',
    ...axes.map((axis, place) =>
      reading(
        name[axis],
        field('IMU', `Acc${axis.toUpperCase()}`, 'm/s^2'),
        field('sensor_combined', `accelerometer_m_s2[${place}]`, 'm/s^2'),
        field('HIGHRES_IMU', `${axis}acc`, 'm/s^2'),
        field('RAW_IMU', `${axis}acc`, 'milli-g', { when: not(isPx4) }),
      ),
    ),
  ),
];

// A CURR that has the board's supply is of the firmware that logged hundredths.
const ofOldCurr = { with: 'Vcc' };
// PX4 logs a full charge for an input that has no battery.
const ofPx4Battery = { sensedBy: 'voltage_v' };

export const batteryCharts = [
  chart(
    title.voltage,
    'V',
    sensed(
      each.battery,
      field('BAT BAT2', 'Volt', 'V'),
      field('CURR', 'Volt', 'cV', ofOldCurr),
      field('CURR CUR2', 'Volt', 'V'),
      field('battery_status', 'voltage_v', 'V', ofPx4Battery),
      field('SYS_STATUS', 'voltage_battery', 'mV'),
      signal('battery.voltage'),
    ),
    // SYS_STATUS is sent more often, but tells only of the first battery.
    sensed(each.battery, field('BATTERY_STATUS', '', 'mV', { sumOf: /^voltages(_ext)?\[/ })),
    sensed(each.battery(2), field('BATTERY2', 'voltage', 'mV')),
  ),
  chart(
    title.current,
    'A',
    sensed(
      each.battery,
      field('BAT BAT2', 'Curr', 'A'),
      field('CURR', 'Curr', 'cA', ofOldCurr),
      field('CURR CUR2', 'Curr', 'A'),
      field('battery_status', 'current_a', 'A', ofPx4Battery),
      field('BATTERY_STATUS', 'current_battery', 'cA'),
      field('SYS_STATUS', 'current_battery', 'cA'),
      signal('battery.current'),
    ),
  ),
  chart(
    title.charge,
    '%',
    sensed(
      each.battery,
      signal('battery.charge', not(isPx4)),
      field('BAT', 'RemPct', '%', { unknown: 255 }),
      field('battery_status', 'remaining', 'fraction', ofPx4Battery),
      field('BATTERY_STATUS', 'battery_remaining', '%'),
      field('SYS_STATUS', 'battery_remaining', '%'),
      signal('battery.charge'),
    ),
  ),
  chart(
    title.used,
    'mAh',
    sensed(
      each.battery,
      field('BAT BAT2', 'CurrTot', 'mAh'),
      field('CURR CUR2', 'CurrTot', 'mAh'),
      field('battery_status', 'discharged_mah', 'mAh', ofPx4Battery),
      field('BATTERY_STATUS', 'current_consumed', 'mAh'),
    ),
  ),
  // Firmware of one age logs POWR.Vcc in hundredths without saying so, which the signal knows.
  chart(
    title.supply,
    'V',
    sensed(
      name.board,
      signal('supply'),
      field('system_power', 'voltage5v_v', 'V'),
      field('system_power', 'voltage5V_v', 'V'),
      field('POWER_STATUS', 'Vcc', 'mV'),
    ),
  ),
];

const ofPx4Gps = (formula: string, unit = '') =>
  ['sensor_gps', 'vehicle_gps_position'].map((topic) => field(topic, formula, unit));
const rawGps = 'GPS_RAW_INT GPS2_RAW';

export const gpsCharts = [
  chart(
    title.satellites,
    '',
    reading(
      each.gps,
      field('GPS GPS2', 'NSats'),
      ...ofPx4Gps('satellites_used'),
      field(rawGps, 'satellites_visible'),
      signal('gps.satellites'),
    ),
  ),
  chart(
    title.fix,
    '',
    reading(
      each.gps,
      field('GPS GPS2', 'Status'),
      ...ofPx4Gps('fix_type'),
      field(rawGps, 'fix_type'),
      signal('gps.fix'),
    ),
  ),
  chart(
    title.accuracy,
    'm',
    sensed(
      each.gps,
      field('GPA GPA2', 'HAcc', 'm'),
      ...ofPx4Gps('eph', 'm'),
      field(rawGps, 'h_acc', 'mm'),
      signal('gps.accuracy'),
    ),
  ),
  chart(
    title.verticalAccuracy,
    'm',
    sensed(
      each.gps,
      field('GPA GPA2', 'VAcc', 'm'),
      ...ofPx4Gps('epv', 'm'),
      field(rawGps, 'v_acc', 'mm'),
    ),
  ),
  chart(
    title.hdop,
    '',
    sensed(
      each.gps,
      field('GPS GPS2', 'HDop'),
      ...ofPx4Gps('hdop'),
      field(rawGps, '{eph} / 100'),
      signal('gps.hdop'),
    ),
  ),
  chart(
    title.speed,
    'm/s',
    sensed(
      each.gps,
      field('GPS GPS2', 'Spd', 'm/s'),
      ...ofPx4Gps('vel_m_s', 'm/s'),
      field(rawGps, 'vel', 'cm/s'),
      signal('gps.speed'),
    ),
  ),
  chart(
    title.interference,
    '',
    sensed(name.jamming, ...ofPx4Gps('jamming_indicator')),
    sensed(name.noise, ...ofPx4Gps('noise_per_ms')),
  ),
];

/** Where logs hold the magnetic field. `formula` is given the names of its three axes. */
function ofCompasses(formula: (fields: string[]) => string): Source[] {
  const of = (messages: string, unit: string, nameOf: (axis: string, place: number) => string) =>
    field(messages, formula(axes.map((axis, place) => `{${nameOf(axis, place)}}`)), unit);
  const inArray = (_: string, place: number) => `magnetometer_ga[${place}]`;
  return [
    of('MAG MAG2 MAG3', 'mG', (axis) => `Mag${axis.toUpperCase()}`),
    of('vehicle_magnetometer', 'gauss', inArray),
    of('sensor_combined', 'gauss', inArray),
    of('sensor_mag', 'gauss', (axis) => axis),
    of('HIGHRES_IMU', 'gauss', (axis) => `${axis}mag`),
    of('RAW_IMU SCALED_IMU2 SCALED_IMU3', 'mG', (axis) => `${axis}mag`),
  ];
}

export const compassCharts = [
  chart(
    title.fieldStrength,
    'mG',
    {
      ...sensed(
        each.compass,
        ...ofCompasses((fields) => `hypot(${fields.join(', ')})`),
        signal('compass.field'),
      ),
      dropsIdleInstances: true,
    },
    // A field that follows the throttle is disturbed by the motors' current.
    {
      ...onRight('%', reading(name.throttle, signal('throttle'), signal('throttle.forward'))),
      isContext: true,
    },
  ),
  chart(
    title.fieldAxes,
    'mG',
    ...axes.map((axis, place) => sensed(name[axis], ...ofCompasses((fields) => fields[place]!))),
  ),
];

const fliesByEkf3 = ({ parameters }: Session) => parameters['AHRS_EKF_TYPE'] !== 2;

// The signals come first, since they follow the estimator that was in use.
const testRatio = (line: string, id: string, ardupilot: string, px4: string[], tlog: string[]) =>
  sensed(
    line,
    signal(id),
    field('XKF4', ardupilot, '', { when: fliesByEkf3 }),
    field('NKF4', ardupilot),
    ...px4.map((ratio) => field('estimator_status', `${ratio}_test_ratio`)),
    field('EKF_STATUS_REPORT', `${tlog[0]}_variance`),
    field('ESTIMATOR_STATUS', `${tlog[1]}_ratio`),
  );

const innovation = (line: string, ardupilot: string, px4: string, place: number, unit: string) =>
  sensed(
    line,
    field('XKF3', ardupilot, unit, { when: fliesByEkf3 }),
    field('NKF3', ardupilot, unit),
    field('EKF3', ardupilot, unit),
    field('estimator_innovations', px4, unit),
    field('ekf2_innovations', `vel_pos_innov[${place}]`, unit),
  );

export const estimatorCharts = [
  chart(
    title.testRatios,
    '',
    testRatio(name.velocity, 'estimator.velocity', 'SV', ['vel'], ['velocity', 'vel']),
    testRatio(name.position, 'estimator.position', 'SP', ['pos'], ['pos_horiz', 'pos_horiz']),
    testRatio(name.height, 'estimator.height', 'SH', ['hgt'], ['pos_vert', 'pos_vert']),
    testRatio(name.compass, 'estimator.compass', 'SM', ['mag', 'hdg'], ['compass', 'mag']),
    testRatio(name.airspeed, 'estimator.airspeed', 'SVT', ['tas'], ['airspeed', 'tas']),
  ),
  chart(
    title.lanes,
    '',
    sensed(
      each.estimator,
      field('XKF4 XKF9', 'max({SV}, {SP}, {SH}, {SM})', '', { when: fliesByEkf3 }),
      field('NKF4 NKF9', 'max({SV}, {SP}, {SH}, {SM})'),
      ...[', {mag_test_ratio}', ', {hdg_test_ratio}', ''].map((compass) =>
        field(
          'estimator_status',
          `max({vel_test_ratio}, {pos_test_ratio}, {hgt_test_ratio}${compass})`,
        ),
      ),
    ),
  ),
  chart(
    title.velocityInnovations,
    'm/s',
    innovation(name.north, 'IVN', 'gps_hvel[0]', 0, 'm/s'),
    innovation(name.east, 'IVE', 'gps_hvel[1]', 1, 'm/s'),
    innovation(name.down, 'IVD', 'gps_vvel', 2, 'm/s'),
  ),
  chart(
    title.positionInnovations,
    'm',
    innovation(name.north, 'IPN', 'gps_hpos[0]', 3, 'm'),
    innovation(name.east, 'IPE', 'gps_hpos[1]', 4, 'm'),
    innovation(name.down, 'IPD', 'baro_vpos', 5, 'm'),
  ),
];
