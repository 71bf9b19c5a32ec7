// A report is made to be mailed: it tells neither where the flight took place nor the log's folder.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { test } from 'node:test';
import mavlink from 'node-mavlink';
import { sharedPath } from '../support/program.js';
import { crash, mavloom, pathOf, written } from './flight_logs.js';
import { savedEntriesOf } from './saved_data.js';

const simulatedHome = [47.397742, 8.545594];
const nearDegrees = 0.02;

function dataOf(log, ...flags) {
  mavloom('analyze', log, '--html', pathOf('mailed.html'), ...flags);
  const page = readFileSync(pathOf('mailed.html'), 'utf8');
  return { page, data: JSON.parse(page.match(/id="data">(.*?)<\/script>/s)[1]) };
}

/** Whatever in the page's data could be read as that place, in any encoding. */
function tracesOf(place, data) {
  const { report, tracks, waypoints } = data;
  const isNear = (value) => place.some((each) => Math.abs(value - each) < nearDegrees);
  const isNearInteger = (value) => Number.isInteger(value) && isNear(value / 1e7);
  const found = [];
  const searchText = (text) => {
    for (const [number] of text.matchAll(/-?\d+\.\d{3,}|-?\d{8,10}(?![\d.])/g))
      if (isNear(Number(number)) || isNearInteger(Number(number))) found.push(text);
  };
  const searchPairs = (bytes, name) => {
    // Four bytes of something else are now and then near one coordinate, but not a pair of them.
    for (const [size, read] of [
      [4, (at) => bytes.readInt32LE(at) / 1e7],
      [4, (at) => bytes.readFloatLE(at)],
      [8, (at) => bytes.readDoubleLE(at)],
    ]) {
      for (let at = 0; at + 2 * size <= bytes.length; at++)
        if (isNear(read(at)) && isNear(read(at + size))) found.push(`bytes of ${name}`);
    }
  };
  const searchBytes = (bytes, { name }) => {
    searchText(bytes.toString('latin1'));
    searchPairs(bytes, name);
  };
  const search = (value, key, owner) => {
    if (/(_s|_us|^peak|^offset)$/.test(key)) return;
    if (key === 'hex') return searchBytes(Buffer.from(value, 'hex'), owner);
    // A crashing aircraft leans through any number of degrees.
    if (/Roll|Pitch/.test(owner?.field ?? owner?.name)) return;
    if (typeof value === 'string') return searchText(value);
    if (typeof value === 'number') return searchText(`${key}: ${value}`);
    for (const [name, child] of Object.entries(value ?? {})) search(child, name, value);
  };
  const positions = tracks.flat().map(([, north, east]) => [north, east]);
  // Among the thousands of readings in the packed records, many are near one coordinate by chance.
  const packed = savedEntriesOf(data).slice(data.entries[0].length);
  for (const { name, hex, fields } of packed) {
    const bytes = Buffer.from(hex, 'hex');
    const asText = `${bytes.toString('latin1')} ${fields.map(({ text }) => text).join(' ')}`;
    const numbers = (asText.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
    const readings = [...numbers, ...numbers.map((number) => number / 1e7)];
    if (place.every((each) => readings.some((value) => Math.abs(value - each) < nearDegrees)))
      found.push(`values of ${name}`);
    searchPairs(bytes, name);
  }
  search({ report, positions, waypoints, entries: data.entries }, '');
  return found;
}

function assertTellsPlaceOnlyIfAsked(log) {
  const located = dataOf(log, '--with-location');
  const place = located.data.tracks.flat().at(-1).slice(1, 3);
  assert.ok(tracesOf(place, located.data).some((trace) => trace.startsWith('values of')));
  assert.equal(located.data.report.files[0].name, log);

  const { page, data } = dataOf(log);
  assert.deepEqual(tracesOf(place, data), [], log);
  assert.equal(data.report.files[0].name, basename(log));
  assert.ok(!page.includes(dirname(log)));
  return { located: located.data, data };
}

for (const extension of ['tlog', 'bin', 'ulg']) {
  test(`a report of a ${extension} keeps the track's shape and the verdict, but no place`, () => {
    const { located, data } = assertTellsPlaceOnlyIfAsked(crash(extension));
    assert.deepEqual(data.report.causes, located.report.causes);
    const northOf = (track) => Math.max(...track.map(([, north]) => north)) - track[0][1];
    assert.deepEqual(data.tracks[0][0].slice(1, 3), [0, 0]);
    assert.ok(Math.abs(northOf(data.tracks[0]) - northOf(located.tracks[0]) * 111_195) < 0.2);
  });
}

test('texts and parameters lose their coordinates and folders, and nothing else', () => {
  const { common, MavLinkProtocolV2 } = mavlink;
  const said = (text, id = 0, chunkSeq = 0) =>
    Object.assign(new common.StatusText(), { severity: 4, text, id, chunkSeq });
  const parameter = (paramId, paramValue) =>
    Object.assign(new common.ParamValue(), { paramId, paramValue, paramType: 9, paramCount: 1 });
  const log = readFileSync(crash('tlog'));
  const middle = String(log.length >> 1);
  const { offset } = JSON.parse(mavloom('log', 'at', crash('tlog'), middle, '--json'));
  const records = [
    said('Set HOME to 47.397742 8.545594 at 488.00m'),
    said('EKF failsafe at 473977420,85455940'),
    said('origin lat 47.40 lon 8.55'),
    said(`At 47°23'52"N`),
    said('The payload was released by the script near 47.397', 9, 0),
    said('742 8.545594', 9, 1),
    said('Opened /home/ann/secret_site/a.ulg'),
    said('Battery 1 at 8.55V, rate 0.1350 m/s/s'),
    parameter('AHRS_ORIG_LAT', 12.5),
    parameter('SCR_USER1', 47.397742),
    parameter('SCR_USER2', 85455940),
    parameter('SCR_USER3', 8.5),
  ].flatMap((message) => [
    log.subarray(offset, offset + 8),
    new MavLinkProtocolV2(1, 1).serialize(message, 0),
  ]);
  const path = written('talkative.tlog', log.subarray(0, offset), ...records, log.subarray(offset));

  const { data } = assertTellsPlaceOnlyIfAsked(path);
  const { notices, parameters } = data.report.sessions[0];
  const texts = notices.map(({ text }) => text.replaceAll('[left out]', '#'));
  for (const text of [
    'Set HOME to # # at 488.00m',
    'EKF failsafe at #,#',
    'origin lat # lon #',
    `At #\uFFFD#'#"N`,
    'The payload was released by the script near # #',
    'Opened #/a.ulg',
    'Battery 1 at 8.55V, rate 0.1350 m/s/s',
  ])
    assert.ok(texts.includes(text), `${text} is not among ${texts}`);
  assert.deepEqual(
    Object.keys(parameters).filter((name) => /^(SCR|AHRS_ORIG)/.test(name)),
    ['SCR_USER3'],
  );
  const bytes = Buffer.from(data.entries[0].map(({ hex }) => hex).join(''), 'hex');
  assert.ok(bytes.includes('Battery 1 at 8.55V'));
  for (const words of ['secret_site', '47.40'])
    assert.ok(!bytes.includes(words) && !JSON.stringify(data).includes(words));
});

test('a record keeps its other bytes, but not the checksum that covers a place', () => {
  const log = readFileSync(crash('tlog'));
  const { data } = dataOf(crash('tlog'));
  const { offset, length, hex, fields, left_out } = data.entries[0].find(({ name }) =>
    name.startsWith('MISSION_ITEM_INT'),
  );
  const at = (name) => fields.find((field) => field.name === name).offset;
  assert.deepEqual(left_out, [
    [at('x'), 4],
    [at('y'), 4],
    [offset + length - 2, 2],
  ]);
  const expected = Buffer.from(log.subarray(offset, offset + length));
  for (const [from, count] of left_out) expected.fill(0, from - offset, from - offset + count);
  assert.equal(hex, expected.toString('hex'));
  assert.deepEqual(tracesOf(simulatedHome, data), []);
});

test("real autopilots' logs tell no place either", { skip: !existsSync(sharedPath('')) }, () => {
  for (const log of [
    'ardupilot/flights/gps_glitch.bin',
    'ardupilot/flights/gps_glitch.tlog',
    'px4/flights/quad_gps_stuck.ulg',
    'corpus/dataflash/copter30-heli-brownout.log',
  ])
    assertTellsPlaceOnlyIfAsked(sharedPath(log));
});

test('a report replaces an earlier one, and any other file only with --overwrite', () => {
  mkdirSync(pathOf('pages'));
  const out = pathOf('pages/index.html');
  const analyze = (...flags) => mavloom('analyze', crash('bin'), '--html', out, ...flags);
  const own = '<!doctype html><title>mavloom</title>My notes';
  writeFileSync(out, own);
  assert.throws(analyze, { status: 1, stderr: /--overwrite/ });
  assert.equal(readFileSync(out, 'utf8'), own);
  analyze('--overwrite', '--with-location');
  analyze();
  assert.match(readFileSync(out, 'utf8'), /"waypoints":/);
  assert.throws(() => mavloom('analyze', crash('bin'), '--with-location'), { status: 2 });
});
