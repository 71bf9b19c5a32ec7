// The charts of how the vehicle moved, each against its target.
import { labels } from '../../shared/labels';
import type { Session } from '../api';
import { hasWholeLog } from '../source';
import { hasOnlyTlog } from '../subjects';
import {
  chart,
  field,
  hasWings,
  isPlane,
  isPx4,
  isVtol,
  not,
  only,
  reading,
  sensed,
  signal,
  staysOnSurface,
  target,
} from './recipe';

const { charts: title, lines: name, each } = labels.readyViews;

const isRotorcraftOrSub = (session: Session) => !hasWings(session) && !staysOnSurface(session);
const holdsHeading = (session: Session) => !isPlane(session) && !staysOnSurface(session);

function tilt(axis: 'roll' | 'pitch', Axis: string) {
  return chart(
    title[axis],
    'deg',
    reading(
      name.estimate,
      field('ANG', Axis, 'deg', { when: not(hasWings) }),
      field('ATT', Axis, 'deg'),
      field('vehicle_attitude', `${axis}({q})`, 'deg'),
      field('ATTITUDE', axis, 'rad'),
      field('ATTITUDE_QUATERNION', `${axis}({q1}, {q2}, {q3}, {q4})`, 'deg'),
      signal(axis),
    ),
    target(
      name.target,
      field('ANG', `Des${Axis}`, 'deg', { when: not(hasWings) }),
      field('ATT', `Des${Axis}`, 'deg'),
      field('ATT', `${Axis}In`, 'deg'),
      field('vehicle_attitude_setpoint', `${axis}_body`, 'rad'),
      field('vehicle_attitude_setpoint', `${axis}({q_d})`, 'deg'),
      // ArduPilot's ATTITUDE_TARGET holds only in hover, and PX4's nav_roll only on the wing.
      field('NAV_CONTROLLER_OUTPUT', `nav_${axis}`, 'deg', {
        when: (s) => !isPx4(s) && !staysOnSurface(s),
      }),
      field('ATTITUDE_TARGET', `${axis}({q})`, 'deg'),
      signal(`target.${axis}`, not(staysOnSurface)),
    ),
  );
}

export const attitudeCharts = [
  tilt('roll', 'Roll'),
  tilt('pitch', 'Pitch'),
  chart(
    title.heading,
    'deg',
    reading(
      name.estimate,
      field('ATT', 'Yaw', 'deg'),
      field('vehicle_attitude', 'wrap360(yaw({q}))', 'deg'),
      field('ATTITUDE', 'wrap360(deg({yaw}))', 'deg', { isInOwnUnit: true }),
      signal('yaw'),
    ),
    target(
      name.target,
      field('NTUN', 'DesYaw', 'deg', { when: staysOnSurface }),
      // On the wing the fields keep a stale heading, which the signal leaves out.
      field('ATT', 'DesYaw', 'deg', { when: isRotorcraftOrSub }),
      field('ATT', 'NavYaw', 'deg', { when: isRotorcraftOrSub }),
      field('vehicle_attitude_setpoint', 'wrap360(yaw({q_d}))', 'deg', { when: isRotorcraftOrSub }),
      signal('target.yaw', holdsHeading),
    ),
  ),
];

// ArduCopter 3.3 logged its rates in hundredths of a degree, and no log of that time gives units.
const hasCentidegreeRates = ({ firmware }: Session) => /Copter V3\.3/.test(firmware ?? '');

function rate(axis: 'roll' | 'pitch' | 'yaw', place: number) {
  const [letter, gyro] = ['RPY'[place]!, 'XYZ'[place]!];
  const ofRateLoop = (column: string, when: (session: Session) => boolean) => [
    field('RATE', column, 'cdeg/s', { when: (s) => when(s) && hasCentidegreeRates(s) }),
    field('RATE', column, 'deg/s', { when }),
  ];
  const ofWing = (when: (session: Session) => boolean) => [
    field(`PID${letter}`, 'Tar', 'deg/s', { when }),
    field(`PID${letter}`, 'Des', 'deg/s', { when: (s) => when(s) && axis !== 'yaw' }),
  ];
  const steers = (session: Session) => axis === 'yaw' && staysOnSurface(session);
  return chart(
    title[`${axis}Rate`],
    'deg/s',
    reading(
      name.measured,
      ...ofRateLoop(letter, isRotorcraftOrSub),
      field('STER', 'TurnRate', 'deg/s', { when: steers }),
      field('IMU', `Gyr${gyro}`, 'rad/s'),
      field('vehicle_angular_velocity', `xyz[${place}]`, 'rad/s'),
      field('vehicle_attitude', `${axis}speed`, 'rad/s'),
      field('sensor_combined', `gyro_rad[${place}]`, 'rad/s'),
      field('ATTITUDE', `${axis}speed`, 'rad/s'),
    ),
    target(
      name.target,
      ...ofRateLoop(`${letter}Des`, isRotorcraftOrSub),
      field(`PID${letter}`, 'Tar', 'rad/s', { when: isRotorcraftOrSub }),
      ...ofWing(isPlane),
      field('STER', 'DesTurnRate', 'deg/s', { when: steers }),
      field('vehicle_rates_setpoint', axis, 'rad/s'),
      field('ATTITUDE_TARGET', `body_${axis}_rate`, 'rad/s'),
    ),
    target(name.hoverTarget, ...ofRateLoop(`${letter}Des`, isVtol)),
    target(name.wingTarget, ...ofWing(isVtol)),
  );
}

export const rateCharts = [
  only(not(staysOnSurface), rate('roll', 0)),
  only(not(staysOnSurface), rate('pitch', 1)),
  rate('yaw', 2),
  only(
    staysOnSurface,
    chart(
      title.speed,
      'm/s',
      reading(
        name.measured,
        field('THR', 'Speed', 'm/s'),
        field('vehicle_local_position', 'hypot({vx}, {vy})', 'm/s'),
        field('VFR_HUD', 'groundspeed', 'm/s'),
        signal('gps.speed'),
      ),
      target(name.target, field('THR', 'DesSpeed', 'm/s')),
    ),
  ),
];

// A tlog has one throttle, which in a VTOL is that of whichever drive is in use.
const hasOneThrottle = (session: Session) => isVtol(session) && hasOnlyTlog(session);

export const throttleChart = chart(
  title.throttle,
  '%',
  reading(
    name.throttle,
    signal('throttle'),
    field('THR', 'ThrOut', '%'),
    field('CTUN', 'ThO', 'fraction', { when: isRotorcraftOrSub }),
    field('VFR_HUD', 'throttle', '%', { when: not(isPlane) }),
  ),
  reading(
    name.forwardThrottle,
    field('vehicle_thrust_setpoint', 'xyz[0]', 'fraction', { when: isVtol, sensedBy: 'xyz[0]' }),
    signal('throttle.forward', not(hasOneThrottle)),
    field('VFR_HUD', 'throttle', '%', { when: isPlane }),
  ),
);

export const airspeedCharts = [
  chart(
    title.airspeed,
    'm/s',
    sensed(
      each.sensor,
      field('ARSP ASP2', 'Airspeed', 'm/s'),
      field('airspeed', 'indicated_airspeed_m_s', 'm/s'),
    ),
    sensed(
      name.estimate,
      field('CTUN', 'As', 'm/s'),
      field('CTUN', 'Aspd', 'm/s'),
      field('airspeed_validated', 'calibrated_airspeed_m_s', 'm/s'),
      field('airspeed_validated', 'equivalent_airspeed_m_s', 'm/s'),
      field('VFR_HUD', 'airspeed', 'm/s'),
      signal('airspeed', () => !hasWholeLog),
    ),
    // TECS logs its demand as a true airspeed, which is not what the sensor gives.
    target(
      name.target,
      field('NTUN', 'TAsp', 'cm/s'),
      field('tecs_status', 'equivalent_airspeed_sp', 'm/s'),
    ),
    {
      ...sensed(
        name.groundSpeed,
        field('GPS', 'Spd', 'm/s'),
        field('vehicle_gps_position', 'vel_m_s', 'm/s'),
        field('VFR_HUD', 'groundspeed', 'm/s'),
        signal('gps.speed'),
      ),
      isContext: true,
    },
  ),
  chart(
    title.wind,
    'm/s',
    sensed(
      name.wind,
      ...['XKF2', 'NKF2', 'EKF2'].map((message) => field(message, 'hypot({VWN}, {VWE})', 'm/s')),
      field('wind', 'hypot({windspeed_north}, {windspeed_east})', 'm/s'),
      field('wind_estimate', 'hypot({windspeed_north}, {windspeed_east})', 'm/s'),
      field('WIND', 'speed', 'm/s'),
      field('WIND_COV', 'hypot({wind_x}, {wind_y})', 'm/s'),
    ),
  ),
  chart(title.angleOfAttack, 'deg', sensed(name.estimate, field('AOA', 'AOA', 'deg'))),
];
