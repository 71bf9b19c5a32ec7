// What the tests of the live page share: a router, senders, and ways to read the page.
import { createSocket } from 'node:dgram';
import mavlink from 'node-mavlink';
import { panel } from '../support/browser.js';
import { startProgram } from '../support/program.js';

export const { common, minimal } = mavlink;
export const make = (type, fields) => Object.assign(new type(), fields);
export const frameOf = (message, sequence = 0, source = [1, 1]) =>
  new mavlink.MavLinkProtocolV2(...source).serialize(message, sequence % 256);

const markup = '<img src=x onerror=alert(1)></td>&lt;\x1b[2J';
export const markupAsText = '<img src=x onerror=alert(1)></td>&lt;\\x1b[2J';
export const statusText = make(common.StatusText, { severity: 4, text: markup });

export const messageRows = (page) => panel(page, 'Messages').locator('tr.row');
export const cellsOf = (rows) =>
  rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
export const namesIn = async (page) => (await cellsOf(messageRows(page))).map(([name]) => name);

/** Sends the messages of `streams`, which may change meanwhile, ten times a second. */
export function transmit(t, port, streams, source) {
  const socket = createSocket('udp4');
  let sequence = 0;
  const timer = setInterval(() => {
    const frames = Object.values(streams).map((message) => frameOf(message, sequence++, source));
    if (frames.length > 0) socket.send(Buffer.concat(frames), port, '127.0.0.1');
  }, 100);
  t.after(() => {
    clearInterval(timer);
    socket.close();
  });
}

/** A router between a vehicle, on the link "air", and a station that may only watch. */
export async function startRouter(t, ...flags) {
  const links = ['udpin:127.0.0.1:0?name=ground&readonly', 'udpin:127.0.0.1:0?name=air'];
  const router = startProgram(t, ['route', ...links, '--web', '0', ...flags]);
  const streams = {
    heartbeat: make(minimal.Heartbeat, { type: 2, autopilot: 3 }),
    attitude: make(common.Attitude, { roll: 0.25, pitch: -0.5 }),
    radio: make(common.RadioStatus, {
      rssi: 190,
      remrssi: 255,
      noise: 0,
      remnoise: 41,
      txbuf: 97,
      fixed: 3,
    }),
    statusText,
  };
  transmit(t, await router.port('air'), streams);
  const station = { heartbeat: make(minimal.Heartbeat, { type: 6, autopilot: 8 }) };
  const startStation = async () => transmit(t, await router.port('ground'), station, [255, 190]);
  return { router, streams, startStation, url: `http://127.0.0.1:${await router.port('web')}/` };
}
