// The charts of what the pilot asked for.
import { labels } from '../../shared/labels';
import type { Session } from '../api';
import { type ChartLayout, maxLinesInChart } from '../charts/layout';
import { type Channel, channelSource, channelsOf, varies } from './channels';
import { chart, field, onRight, reading, sensed, signal } from './recipe';
import { chartsOf, type Logged } from './resolve';

const text = labels.readyViews;
const { charts: title, lines: name, roles } = text;

const stickParameters = {
  roll: ['RCMAP_ROLL', 'RC_MAP_ROLL'],
  pitch: ['RCMAP_PITCH', 'RC_MAP_PITCH'],
  throttle: ['RCMAP_THROTTLE', 'RC_MAP_THROTTLE'],
  yaw: ['RCMAP_YAW', 'RC_MAP_YAW'],
};
const modeParameters = ['FLTMODE_CH', 'MODE_CH', 'RC_MAP_FLTMODE', 'RC_MAP_MODE_SW'];
const sticks = Object.keys(stickParameters) as (keyof typeof stickParameters)[];

const isMappedBy = ({ parameters }: Session, names: string[], { number }: Channel) =>
  names.some((each) => parameters[each] === number);

function channelCharts(log: Logged): ChartLayout[] {
  const { session } = log;
  const channels = channelsOf(
    log,
    channelSource('RCIN RCI2', /^(?:C|Ch|Chan)(\d+)$/),
    channelSource('input_rc', /^values\[(\d+)\]$/, 0),
    channelSource('RC_CHANNELS', /^chan(\d+)_raw$/),
    channelSource('RC_CHANNELS_RAW', /^chan(\d+)_raw$/),
  );
  const stickOf = (channel: Channel) =>
    sticks.find((stick) => isMappedBy(session, stickParameters[stick], channel));
  const hasMapping = channels.some(stickOf);
  const isStick = (channel: Channel) =>
    hasMapping ? Boolean(stickOf(channel)) : channel.number <= sticks.length;
  const lineOf = (channel: Channel) => {
    const role = stickOf(channel) ?? (isMappedBy(session, modeParameters, channel) && 'mode');
    return {
      expression: channel.field.expression,
      name: role ? text.withRole(roles[role], channel.number) : text.channel(channel.number),
      unit: 'us',
    };
  };
  // A stick that was never touched is still in use, but a channel that stays at 0 is not received.
  const isReceived = (channel: Channel) => varies(channel) || Boolean(channel.field.constant);
  const groups = [
    [title.sticks, channels.filter((each) => isStick(each) && isReceived(each))],
    [title.switches, channels.filter((each) => !isStick(each) && varies(each))],
  ] as const;
  return groups
    .filter(([, members]) => members.length > 0)
    .map(([heading, members]) => ({
      title: heading,
      lines: members.slice(0, maxLinesInChart).map(lineOf),
    }));
}

const stick = (line: string, ...fields: string[]) =>
  reading(line, ...fields.map((each) => field('manual_control_setpoint', each, 'fraction')));

// PX4 logs these for a joystick too, which has no channels.
const joystickChart = chart(
  title.sticks,
  '%',
  stick(name.roll, 'roll', 'y'),
  stick(name.pitch, 'pitch', 'x'),
  stick(name.throttle, 'throttle', 'z'),
  stick(name.yaw, 'yaw', 'r'),
);

const receptionChart = chart(
  title.reception,
  '%',
  sensed(
    name.strength,
    field('RSSI', 'RXRSSI', 'fraction'),
    field('input_rc', 'rssi', '%', { unknown: 255 }),
  ),
  onRight('', reading(name.lost, signal('rc.lost'))),
);

export function rcCharts(log: Logged): ChartLayout[] {
  const channels = channelCharts(log);
  return [
    ...(channels.length > 0 ? channels : chartsOf(log, [joystickChart])),
    ...chartsOf(log, [receptionChart]),
  ];
}
