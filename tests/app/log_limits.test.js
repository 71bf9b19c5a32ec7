// A log past a limit is read on or refused, and the limit is named, with little memory and time.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import mavlink from 'node-mavlink';
import { runUnderCaps, tempFolder } from '../support/program.js';

const times = (count, part) => Array.from({ length: count }, (_, i) => part(i));

function runOn(t, parts, line) {
  const folder = tempFolder(t);
  writeFileSync(join(folder, 'log'), Buffer.concat(parts.flat().map((part) => Buffer.from(part))));
  return runUnderCaps(folder, line);
}

const textLog = (...lines) => [
  'FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n',
  ...lines,
];
const typeWithRecord = (nth, fields) =>
  `FMT, 1, 9, T${nth}, ${'B'.repeat(fields)}, ${times(fields, (i) => `f${i}`)}\n` +
  `T${nth}${', 1'.repeat(fields)}\n`;

const ulogHeader = 'ULog\x01\x12\x35\x01\0\0\0\0\0\0\0\0';
function ulogMessage(letter, body) {
  const message = Buffer.from(`..${letter}${body}`, 'latin1');
  message.writeUInt16LE(body.length);
  return message;
}
const ulogOf = (formats) => [
  ulogHeader,
  formats.map((format) => ulogMessage('F', format)),
  ulogMessage('A', '\0\0\0top'),
  times(3, () => ulogMessage('D', '\0\0\x01')),
];

function tlogRecord(seconds, message, system = 1, component = 1) {
  const time = Buffer.alloc(8);
  time.writeBigUInt64BE(BigInt(1.7e15 + seconds * 1e6));
  const frame = new mavlink.MavLinkProtocolV2(system, component).serialize(message, 0);
  return Buffer.concat([time, frame]);
}
const heartbeat = (baseMode) =>
  Object.assign(new mavlink.minimal.Heartbeat(), { type: 2, autopilot: 3, baseMode });

const nestedFormats = times(17, (i) => `n${i}:${i < 16 ? `n${i + 1}` : 'uint8_t'} a;`);
const bulkyFormats = times(80, (i) => `b${i}:${'uint8_t a;'.repeat(6000)}`);

for (const [limit, make] of [
  ['10000 types', () => textLog(times(10_001, (i) => typeWithRecord(i, 1)))],
  ['200000 fields', () => textLog(times(1001, (i) => typeWithRecord(i, 200)))],
  ['16384 bytes in a line', () => textLog(typeWithRecord(0, 1), `T0, ${'1'.repeat(16_384)}\n`)],
  ['16 levels of nested formats', () => ulogOf([...nestedFormats, 'top:n0 a;'])],
  ['4194304 bytes of formats', () => ulogOf(bulkyFormats)],
  ["200 bytes in a field's name", () => ulogOf([`top:uint8_t ${'a'.repeat(201)};`])],
]) {
  test(`a log with more than ${limit}`, (t) => {
    const parts = make();
    const summary = JSON.parse(runOn(t, parts, 'log summary log --json').stdout);
    assert.deepEqual([summary.passed_limits, summary.complete], [[limit], false]);
    assert.match(runOn(t, parts, 'log dump log').stderr, RegExp(`past the limit of ${limit}`));
    assert.match(runOn(t, parts, 'analyze log').stdout, RegExp(`past the limit of ${limit}`));
    const report = JSON.parse(runOn(t, parts, 'analyze log --json').stdout);
    assert.deepEqual(report.files[0].passed_limits, [limit]);
  });
}

const senderAt = (i) => tlogRecord(i / 1000, heartbeat(0), 1 + (i % 250), 1 + Math.floor(i / 250));

for (const [limit, make] of [
  ['1024 senders with a boot time', () => times(1025, senderAt)],
  ['200000 listed gaps', () => [ulogHeader, Array(200_001).fill(ulogMessage('O', '\x09\0'))]],
  [
    '200000 listed damaged ranges',
    () => textLog(typeWithRecord(0, 1), '?\nT0, 1\n'.repeat(200_001)),
  ],
]) {
  test(`a summary of more than ${limit}`, (t) => {
    assert.match(runOn(t, make(), 'log summary log').stdout, RegExp(`Limit +more than ${limit}`));
  });
}

test('a log within the limits names none', (t) => {
  const { stdout } = runOn(t, times(1024, senderAt), 'log summary log --json');
  assert.deepEqual(JSON.parse(stdout).passed_limits, []);
});

const armingAt = (i) => tlogRecord(i, heartbeat(i % 2 ? 128 : 0));
const attitude = (timeBootMs) => Object.assign(new mavlink.common.Attitude(), { timeBootMs });
const bootAt = (i) =>
  Buffer.concat([
    tlogRecord(i * 40, heartbeat(0)),
    ...times(20, (nth) => tlogRecord(i * 40 + 2 * nth, attitude(1000 + 2000 * nth))),
  ]);

for (const [limit, make] of [
  ['2000 flights', () => times(4003, armingAt)],
  ['2000 vehicles or boots', () => times(2001, bootAt)],
]) {
  test(`the analysis of more than ${limit}`, (t) => {
    const { status, stderr } = runOn(t, make(), 'analyze log');
    assert.equal(status, 1);
    assert.match(stderr, RegExp(`more than ${limit}`));
  });
}
