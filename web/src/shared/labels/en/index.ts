// Every word of every page. docs/web.md says how to add a language.
import { app } from './app';
import { compare } from './compare';
import { flight } from './flight';
import { live } from './live';
import { parameters } from './parameters';
import { readyViews } from './ready_views';
import { records } from './records';
import { replay } from './replay';
import { response } from './response';
import { spectrum } from './spectrum';

export const en = {
  product: 'mavloom',
  unavailable: '–',
  close: 'Close',
  theme: { toDark: 'Switch to the dark theme', toLight: 'Switch to the light theme' },
  units: {
    bytes: ['B', 'kB', 'MB', 'GB'],
    bytesPerSecond: ['B/s', 'kB/s', 'MB/s', 'GB/s'],
    hertz: 'Hz',
    milliseconds: 'ms',
    seconds: 's',
    minutes: 'min',
    hours: 'h',
    perSecond: '/s',
    percent: '%',
    metres: 'm',
    kilometres: 'km',
    metresPerSecond: 'm/s',
    kilometresPerHour: 'km/h',
    volts: 'V',
    amperes: 'A',
  },
  table: {
    held: 'The order is held for a moment, as you point at the rows.',
    more: (shown: string, all: string) => `Show more: these are ${shown} of ${all} rows`,
  },
  shortcuts: { title: 'Keyboard', theme: 'Light or dark', help: 'This list' },

  app,
  compare,
  flight,
  live,
  parameters,
  readyViews,
  records,
  replay,
  response,
  spectrum,
};
