// The charts of what the autopilot commanded, and of what the ESCs reported.
import { labels } from '../../shared/labels';
import type { Session } from '../api';
import { type ChartLayout, type Line, maxLinesInChart } from '../charts/layout';
import { type Channel, channelSource, channelsOf, varies } from './channels';
import { throttleChart } from './motion';
import { chart, field, isHelicopter, sensed, type Source } from './recipe';
import { chartsOf, type Logged } from './resolve';

const text = labels.readyViews;
const { charts: title, each, roles } = text;

// These are values of ArduPilot's SERVOn_FUNCTION.
const rolesByFunction: Record<number, string> = {
  2: roles.flap,
  3: roles.flap,
  4: roles.aileron,
  19: roles.elevator,
  21: roles.rudder,
  26: roles.steering,
  31: roles.mainRotor,
  32: roles.tailRotor,
  41: roles.tilt,
  70: roles.throttle,
  73: roles.leftThrottle,
  74: roles.rightThrottle,
  75: roles.tilt,
  76: roles.tilt,
  77: roles.leftElevon,
  78: roles.rightElevon,
  79: roles.leftTail,
  80: roles.rightTail,
};
const [firstMotorFunction, lastMotorFunction] = [33, 40];
const swashplateServos = 3;

function outputName(session: Session, { number, bank }: Channel): string {
  const code = bank === 1 ? Number(session.parameters[`SERVO${number}_FUNCTION`]) : NaN;
  const motor = code <= lastMotorFunction ? code - firstMotorFunction + 1 : 0;
  if (motor > 0 && !isHelicopter(session))
    return motor === number ? each.motor(motor) : text.withRole(each.motor(motor), number);
  // A helicopter's servos have the functions of motors.
  const role = motor > 0 && motor <= swashplateServos ? roles.swashplate : rolesByFunction[code];
  return role ? text.withRole(role, number) : text.output(number, bank);
}

const titled = (name: string, lines: Line[]): ChartLayout[] =>
  lines.length > 0 ? [{ title: name, lines: lines.slice(0, maxLinesInChart) }] : [];

/** The motors as the analyser numbers them, then each other output that ever moves. */
function commandCharts(log: Logged): ChartLayout[] {
  const motors = (log.flight?.signals ?? [])
    .filter(({ id, count }) => /^motor\.\d+$/.test(id) && count > 0)
    .map((signal) => ({ ...signal, number: Number(signal.id.split('.')[1]) }))
    .sort((a, b) => a.number - b.number);
  const isMotor = ({ stream, field }: Channel) =>
    motors.some(({ message, fields }) => message === stream.name && fields.includes(field.name));
  const others = (channels: Channel[]) => channels.filter((c) => varies(c) && !isMotor(c));
  const allocated = (topic: string, nameOf: (number: number) => string) =>
    others(channelsOf(log, channelSource(topic, /^control\[(\d+)\]$/, 0))).map(
      ({ number, field }) => ({
        expression: `${field.expression} * 100`,
        name: nameOf(number),
        unit: '%',
      }),
    );
  const motorChart = titled(
    title.motors,
    motors.map(({ id, number, unit }) => ({ expression: id, name: each.motor(number), unit })),
  );

  // Since 1.13, PX4 may log its motors and servos by their own numbers, whichever pins they are on.
  if (channelsOf(log, channelSource('actuator_motors', /^control\[(\d+)\]$/, 0)).some(varies)) {
    const usesThem = motors.every(({ message }) => message === 'actuator_motors');
    const further = usesThem ? allocated('actuator_motors', each.motor) : [];
    return [
      ...motorChart,
      ...titled(motors.length > 0 ? title.furtherMotors : title.motors, further),
      ...titled(title.servos, allocated('actuator_servos', each.servo)),
    ];
  }
  const outputs = channelsOf(
    log,
    channelSource('RCOU RCO2 RCO3', /^(?:C|Ch|Chan)(\d+)$/),
    channelSource('MOT', /^Mot(\d+)$/),
    channelSource('actuator_outputs', /^output\[(\d+)\]$/, 0),
    channelSource('SERVO_OUTPUT_RAW', /^servo(\d+)_raw$/),
  );
  // In a log in which nothing ever moves, the outputs are shown at their steady values.
  const shown = outputs.some(varies)
    ? others(outputs)
    : outputs.filter((o) => o.field.constant && !isMotor(o));
  // PX4's outputs are pulse widths, DShot values or speeds, and the log does not say which.
  const lines = shown.map((output) => ({
    expression: output.field.expression,
    name: outputName(log.session, output),
    ...(!output.stream.name.startsWith('actuator') && { unit: 'us' }),
  }));
  return [...motorChart, ...titled(title.outputs, lines)];
}

const oldEscMessages = 'ESC1 ESC2 ESC3 ESC4 ESC5 ESC6 ESC7 ESC8';
const telemetryMessages = 'ESC_TELEMETRY_1_TO_4 ESC_TELEMETRY_5_TO_8 ESC_TELEMETRY_9_TO_12';

function ofEscs(ardupilot: string, unit: string, px4: string, sent: string): Source[] {
  return [
    field('ESC', ardupilot, unit),
    field(oldEscMessages, ardupilot, unit),
    field('esc_status', `esc[#].esc_${px4}`, unit, { usedIf: 'esc[#].timestamp' }),
    field('esc_status', `esc[#].esc_${px4}`, unit, { usedIf: 'esc[#].esc_rpm' }),
    field(telemetryMessages, `${sent}[#]`, unit, { usedIf: 'count[#]' }),
    field('ESC_STATUS', `${sent}[#]`, unit, { usedIf: 'rpm[#]' }),
  ];
}

const feedbackCharts = [
  chart(title.escSpeed, 'rpm', sensed(each.esc, ...ofEscs('RPM', 'rpm', 'rpm', 'rpm'))),
  chart(title.escCurrent, 'A', sensed(each.esc, ...ofEscs('Curr', 'A', 'current', 'current'))),
  chart(title.escVoltage, 'V', sensed(each.esc, ...ofEscs('Volt', 'V', 'voltage', 'voltage'))),
  chart(
    title.escTemperature,
    'degC',
    sensed(each.esc, ...ofEscs('Temp', 'degC', 'temperature', 'temperature')),
  ),
  chart(
    title.rotor,
    'rpm',
    sensed(each.sensor, field('RPM', 'RPM'), field('rpm', 'rpm_estimate'), field('RPM', 'rpm1')),
  ),
];

export const motorCharts = (log: Logged) => [
  ...commandCharts(log),
  ...chartsOf(log, [throttleChart, ...feedbackCharts]),
];
