// Logs for the tests of the report and the viewer, none of which needs ../shared.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import mavlink from 'node-mavlink';
import { buildPath, startProgram } from '../support/program.js';

const folder = mkdtempSync(join(tmpdir(), 'mavloom-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

export const pathOf = (name) => join(folder, name);
export const mavloom = (...args) =>
  execFileSync(buildPath('mavloom'), args, { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e8 });

export function written(name, ...parts) {
  writeFileSync(pathOf(name), Buffer.concat(parts));
  return pathOf(name);
}

const flown = new Set();

/** A simulated flight in which a motor fails. */
export function crash(extension, motor = '2') {
  const path = pathOf(`crash${motor}.${extension}`);
  if (!flown.has(path))
    mavloom('sim', '--scenario', 'motor-failure', '--motor', motor, '--at', '15', '--write', path);
  flown.add(path);
  return path;
}

export const markup = '</script><img src=x onerror=alert(1)><!--\x1b';
export const markupAsText = markup.replace('\x1b', '\\x1b');

/** The crash, with markup in a text, a parameter's name and the file's name. */
export function crashWithMarkup() {
  const { common, MavLinkProtocolV2 } = mavlink;
  const log = readFileSync(crash('tlog'));
  const { offset } = JSON.parse(
    mavloom('log', 'at', crash('tlog'), String(log.length >> 1), '--json'),
  );
  const records = [
    Object.assign(new common.StatusText(), { severity: 4, text: markup }),
    Object.assign(new common.ParamValue(), { paramId: '<img src=x>', paramType: 9, paramCount: 1 }),
  ].flatMap((message) => [
    log.subarray(offset, offset + 8),
    new MavLinkProtocolV2(1, 1).serialize(message, 0),
  ]);
  return written('<img src=y>.tlog', log.subarray(0, offset), ...records, log.subarray(offset));
}

/** A DataFlash log of `count` records of the type WAVE, a millisecond apart from 1 s after boot. */
export function wave(name, count, valueOf) {
  const [type, size] = [1, 15];
  const format = Buffer.alloc(89);
  format.set([0xa3, 0x95, 0x80, type, size]);
  format.write('WAVEQf', 5);
  format.write('TimeUS,Level', 25);
  const records = Buffer.alloc(count * size);
  for (let nth = 0; nth < count; nth++) {
    records.set([0xa3, 0x95, type], nth * size);
    records.writeBigUInt64LE(BigInt(1e6 + nth * 1000), nth * size + 3);
    records.writeFloatLE(valueOf(nth), nth * size + 11);
  }
  return { path: written(name, format, records), offsetOf: (nth) => format.length + nth * size };
}

/** The address of the saved report of one log, or of two that are joined. */
export function reportOf(...logs) {
  mavloom('analyze', ...logs, '--html', pathOf('report.html'));
  return pathToFileURL(pathOf('report.html')).href;
}

export async function viewerOf(t, log, ...flags) {
  const program = startProgram(t, ['view', log, ...flags]);
  return { program, url: `http://127.0.0.1:${await program.port('web')}/` };
}
