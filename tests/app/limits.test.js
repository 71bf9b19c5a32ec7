// Every reader of files refuses one that is past a limit, and names it, with little memory and time.
import assert from 'node:assert/strict';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runUnderCaps as run, tempFolder } from '../support/program.js';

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
const waypoint = (i) => `${i}\t0\t3\t16\t0\t0\t0\t0\t47\t8\t10\t1`;
const message = (i) =>
  `<message id="${70_000 + i}" name="M${i}"><field type="char" name="a"/></message>`;
const dialectOf = (messages) => `<mavlink><messages>${messages}</messages></mavlink>`;
const nested = '['.repeat(1_000_000);

for (const [reader, what, content, expected] of [
  ['configuration', 'a long line', longLine, /65536 characters a line/],
  ['configuration', 'many sections', lines(5000, (i) => `[Link l${i}]`), /4096 sections/],
  ['configuration', 'many keys', `[General]\n${lines(300, (i) => `K${i} = 1`)}`, /256 keys/],
  ['thresholds', 'a long line', longLine, /65536 characters a line/],
  ['mode', 'a long word', longLine, /no message or stream group is named/],
  ['parameters', 'a long line', longLine, /over 4,096 bytes/],
  ['parameters', 'many rows', lines(200_001, (i) => `P${i},1`), /over 200,000 rows/],
  ['parameters', 'many titles', `${lines(11, () => 'My copter')}A,1`, /line 11/],
  ['mission', 'many items', `QGC WPL 110\n${lines(65_537, waypoint)}`, /over 65,535 items/],
  ['dialect', 'many messages', dialectOf(lines(60_001, message)), /more than 60000 messages/],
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

for (const [count, padding, expected] of [
  [1024, 0, /more than 1024 dialect files/],
  [5, 7e6, /more than 32 MiB of dialect files/],
]) {
  test(`a dialect that includes ${count} files`, (t) => {
    const write = (path) => {
      for (let i = 0; i < count; i++) writeFileSync(path + i, dialectOf(' '.repeat(padding)));
      writeFileSync(
        path,
        `<mavlink>${lines(count, (i) => `<include>input${i}</include>`)}</mavlink>`,
      );
    };
    assert.match(refusal(t, 'dialect', write), expected);
  });
}

test('a swarm of too many aircraft', (t) => {
  const { status, stderr } = run(tempFolder(t), 'sim --count 251 udpin:127.0.0.1:0');
  assert.equal(status, 2);
  assert.match(stderr, /--count.* 250/);
});
