// Every reader of files refuses one that is past a limit, and names it, with little memory and time.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildPath, tempFolder } from '../support/program.js';

const underCaps = 'ulimit -v 400000 && ulimit -t 20 && exec "$0" "$@"';
const run = (cwd, line) =>
  spawnSync('sh', ['-c', underCaps, buildPath('mavloom'), ...line.split(' ')], {
    cwd,
    encoding: 'utf8',
  });

const readers = {
  configuration: 'route --check --config input',
  key: 'route --check udpin:127.0.0.1:0?key=input',
  dialect: 'budget ATTITUDE:1 -b 57600 --dialect input',
  mode: 'budget -b 57600 -m ./input',
  parameters: 'param diff input input',
  mission: 'mission convert input out.plan',
  thresholds: 'analyze --thresholds input flight.tlog',
  report: 'analyze --verify input flight.tlog',
};

function refusal(t, reader, write) {
  const folder = tempFolder(t);
  if (reader === 'report' || reader === 'thresholds') {
    assert.equal(run(folder, 'sim --scenario motor-failure --at 1 --write flight.tlog').status, 0);
  }
  write(join(folder, 'input'));
  const { status, stderr } = run(folder, readers[reader]);
  assert.ok(status === 1 || status === 2, `status ${status}: ${stderr}`);
  assert.ok(stderr.length < 5000, `an error of ${stderr.length} bytes`);
  return stderr;
}

for (const reader of Object.keys(readers)) {
  test(`a ${reader} file of 20 GB`, (t) => {
    const writeSparse = (path) => {
      writeFileSync(path, '');
      truncateSync(path, 20e9);
    };
    assert.match(refusal(t, reader, writeSparse), /larger than the limit of \d+ bytes/);
  });
}

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
const longLine = 'A'.repeat(200_000);
const nested = '['.repeat(1_000_000);

for (const [reader, what, content, expected] of [
  ['configuration', 'a long line', longLine, /65536 characters a line/],
  ['configuration', 'many sections', lines(5000, (i) => `[Link l${i}]`), /4096 sections/],
  ['configuration', 'many keys', `[General]\n${lines(300, (i) => `K${i} = 1`)}`, /256 keys/],
  ['thresholds', 'a long line', longLine, /65536 characters a line/],
  ['mode', 'a long word', longLine, /no message or stream group is named/],
  ['parameters', 'a long line', longLine, /over 4,096 bytes/],
  ['parameters', 'many rows', lines(200_001, (i) => `P${i},1`), /over 200,000 rows/],
  ['mission', 'deep nesting', `{"fileType":"Plan","mission":${nested}`, /more than 64 deep/],
  ['report', 'deep nesting', nested, /more than 32 deep/],
]) {
  test(`a ${reader} file with ${what}`, (t) => {
    assert.match(
      refusal(t, reader, (path) => writeFileSync(path, content)),
      expected,
    );
  });
}
