// Every reader of text files makes the same of one that was saved as UTF-16, as Notepad can.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runUnderCaps as run, tempFolder } from '../support/program.js';

const dialect =
  '<mavlink><messages><message id="70000" name="OURS">\n' +
  '<field type="char" name="a"/></message></messages></mavlink>\n';
const waypoints = 'QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 500 1\n1 0 3 16 0 0 0 0 47.5 8 10 1\n';
const textLog =
  'FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\nFMT, 1, 4, OURS, B, a\nOURS, 7\n';

const flightReport = (folder) => run(folder, 'analyze --json flight.tlog').stdout;

for (const [reader, line, content, expected] of [
  [
    'configuration',
    'route --check --config input',
    '[Link café]\nUrl = udpin:127.0.0.1:0\n',
    /café: udpin/,
  ],
  ['key', 'route --check udpin:127.0.0.1:0?key=input', 'passphrase=café\n', /is valid/],
  ['dialect', 'budget OURS:1 -b 57600 --dialect input', dialect, /OURS/],
  ['mode', 'budget -b 57600 -m ./input', 'VFR_HUD 7\n', /VFR_HUD +7/],
  ['parameter', 'param diff input plain', 'RTL_ALT,1500\n', /RTL_ALT.*1500/],
  ['mission', 'mission convert input out.plan --overwrite', waypoints, /47\.5/],
  ['log', 'log dump input --format csv --types OURS', textLog, /,7\n/],
  [
    'threshold',
    'analyze --json --thresholds input flight.tlog',
    '[vibration.high]\nthreshold = 0.001\nhold = 0.1\n',
    /"threshold":0\.001,"hold_s":0\.1,/,
  ],
  ['report', 'analyze --verify input flight.tlog', flightReport, /match/],
]) {
  test(`a ${reader} file in UTF-16`, (t) => {
    const folder = tempFolder(t);
    writeFileSync(join(folder, 'plain'), 'RTL_ALT,1\n');
    if (line.endsWith('flight.tlog')) {
      assert.equal(
        run(folder, 'sim --scenario motor-failure --at 1 --write flight.tlog').status,
        0,
      );
    }
    const text = typeof content === 'string' ? content : content(folder);
    const littleEndian = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    const statuses = [text, littleEndian, Buffer.from(littleEndian).swap16()].map((bytes) => {
      writeFileSync(join(folder, 'input'), bytes);
      const { status, stdout, stderr } = run(folder, line);
      const written = reader === 'mission' ? readFileSync(join(folder, 'out.plan'), 'utf8') : '';
      assert.match(stdout + stderr + written, expected);
      return status;
    });
    assert.equal(new Set(statuses).size, 1);
  });
}
