// What `view` serves and `analyze --html` writes, without a browser.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { get as httpGet } from 'node:http';
import { test } from 'node:test';
import mavlink from 'node-mavlink';
import { crash, mavloom, pathOf, viewerOf, wave, written } from './flight_logs.js';

async function apiOf(t, log) {
  const { url } = await viewerOf(t, log);
  const get = (path, query) => fetch(`${url}api/${path}?${new URLSearchParams(query)}`);
  return { get, ask: async (path, query) => (await get(path, { session: 0, ...query })).json() };
}

test('thinning keeps every lone peak, with the bytes that it came from', async (t) => {
  const peaks = new Map([
    [0, -7],
    [12_345, 50],
    [12_346, -60],
    [70_001, 3],
    [99_999, 9],
  ]);
  const log = wave('peaks.bin', 100_000, (nth) => peaks.get(nth) ?? Math.sin(nth));
  const { ask } = await apiOf(t, log.path);
  const [stream] = (await ask('streams')).flatMap(({ name }, nth) => (name === 'WAVE' ? nth : []));
  const curveOf = (from, to, buckets) => ask('field', { stream, name: 'Level', from, to, buckets });

  for (const buckets of [7, 100, 1999]) {
    const { values, offsets, count } = await curveOf(0, 102, buckets);
    assert.equal(count, 100_000);
    assert.ok(values.length <= 2 * buckets + 2);
    for (const [nth, value] of peaks)
      assert.equal(offsets[values.indexOf(value)], log.offsetOf(nth));
  }
  const close = await curveOf(13.3395, 13.3495, 100);
  const everyOne = Array.from({ length: 12 }, (_, nth) => log.offsetOf(12_339 + nth));
  assert.deepEqual(close.offsets, everyOne);
});

test('a line breaks at a silence, and at a value that is no number', async (t) => {
  const log = wave('whole.bin', 3000, (nth) => (nth === 2500 ? NaN : 1));
  const bytes = readFileSync(log.path);
  const cut = [bytes.subarray(0, log.offsetOf(1000)), bytes.subarray(log.offsetOf(2000))];
  const { ask } = await apiOf(t, written('silence.bin', ...cut));
  const stream = (await ask('streams')).findIndex(({ name }) => name === 'WAVE');
  const { times, values } = await ask('field', {
    stream,
    name: 'Level',
    from: 0,
    to: 5,
    buckets: 2,
  });
  assert.deepEqual(
    times.filter((_, nth) => values[nth] === null),
    [1.999, 3.5],
  );
  const ticks = await ask('ticks', { streams: stream, from: 1, to: 4, buckets: 3 });
  assert.deepEqual(ticks, [[1000, 0, 1000]]);
});

for (const extension of ['tlog', 'bin', 'ulg']) {
  test(`the streams of a .${extension} hold every record, on the verdict's clock`, async (t) => {
    const { ask } = await apiOf(t, crash(extension));
    const { records } = JSON.parse(mavloom('log', 'summary', crash(extension), '--json'));
    assert.deepEqual(await ask('ticks', { from: -1, to: 1e4, buckets: 1 }), [[records]]);

    const { report, tracks } = await ask('flight');
    assert.ok(tracks[0].length > 50);
    const quoted = report.causes[0].evidence;
    assert.ok(quoted.length > 0);
    for (const { offset, length, time_s, message } of quoted) {
      const near = await ask('records', { from: time_s - 0.05, count: 200 });
      const listed = near.find((record) => record.offset === offset);
      assert.ok(Math.abs(listed.time_s - time_s) < 0.05);
      const { hex, name } = await ask('entry', { offset: offset + length - 1 });
      assert.equal(name, message);
      assert.equal(hex, readFileSync(crash(extension)).toString('hex', offset, offset + length));
    }
  });
}

test('records whose stamp was never set are timed by their place in the file', async (t) => {
  const log = readFileSync(crash('ulg'));
  const dump = ['log', 'dump', crash('ulg'), '--format', 'jsonl', '--types', 'battery_status'];
  const records = mavloom(...dump)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const stampAt = 5;
  for (const { offset } of records) log.writeBigUInt64LE(0n, offset + stampAt);
  const { ask } = await apiOf(t, written('unstamped.ulg', log));
  const streams = (await ask('streams')).findIndex(({ name }) => name === 'battery_status');
  const listed = await ask('records', { streams, from: 0, count: 20 });
  assert.equal(listed.length, 20);
  listed.forEach(({ time_s }, nth) =>
    assert.ok(Math.abs(time_s - records[nth].time_us / 1e6) < 0.2),
  );
});

test('no record is spread over a jump of the boot time', async (t) => {
  const { common, minimal, MavLinkProtocolV2 } = mavlink;
  // Several times on each side, since a lone one is taken for damage.
  const records = [99.6, 99.8, 100, 700, 700.2, 700.4].flatMap((boot, nth) =>
    [
      Object.assign(new common.Attitude(), { timeBootMs: Math.round(boot * 1000) }),
      Object.assign(new minimal.Heartbeat(), { type: 2, autopilot: 3 }),
    ].flatMap((message, half) => {
      const stamp = Buffer.alloc(8);
      stamp.writeBigUInt64BE(BigInt(1.7e15 + (2 * nth + half) * 1e5));
      return [stamp, new MavLinkProtocolV2(1, 1).serialize(message, 2 * nth + half)];
    }),
  );
  const { ask } = await apiOf(t, written('jump.tlog', ...records));
  const listed = await ask('records', { from: 0, count: 8 });
  assert.deepEqual(
    listed.map(({ time_s }) => time_s),
    [99.6, 99.7, 99.8, 99.9, 100, 100.1, 700, 700.1],
  );
});

test('a wrong query is refused with its reason', async (t) => {
  const { get } = await apiOf(t, wave('short.bin', 10, () => 0).path);
  const sound = { session: 0, stream: 1, name: 'Level', from: 0, to: 2, buckets: 10 };
  assert.equal((await get('field', sound)).status, 200);
  for (const [path, query, reason] of [
    ['field', { ...sound, buckets: 4001 }, /^buckets.* 4000/],
    ['field', { ...sound, from: 2 }, /less than/],
    ['field', { ...sound, to: 'nan' }, /^to/],
    ['field', { ...sound, stream: 2 }, /^stream/],
    ['field', { ...sound, session: -1 }, /^session/],
    ['field', { ...sound, name: 'Other' }, /no such field/],
    ['signal', { ...sound, flight: 0, id: 'height' }, /no flight/],
    ['ticks', { ...sound, streams: '0,' }, /^streams/],
    ['ticks', { ...sound, streams: Array(401).fill(0).join() }, /at most 400/],
    ['records', { session: 0, from: 0, count: 201 }, /^count.* 200/],
    ['records', { session: 0, from: 0 }, /count is missing/],
    ['entry', { offset: 1e6 }, /^offset/],
  ]) {
    const response = await get(path, query);
    assert.equal(response.status, 400);
    assert.match(await response.text(), reason);
  }
});

test('the viewer keeps to loopback, and to its token, host and origin', async (t) => {
  const token = '0123456789abcdef';
  const flags = ['--web-token', written('token', Buffer.from(token))];
  const { url, program } = await viewerOf(t, wave('guarded.bin', 10, () => 0).path, ...flags);
  assert.match(await program.said('listening on'), /http:\/\/127\.0\.0\.1:/);
  const statusOf = (path, headers) =>
    new Promise((resolve, reject) =>
      httpGet(url + path, { headers, agent: false }, (response) =>
        resolve(response.resume().statusCode),
      ).on('error', reject),
    );
  const authorization = `Bearer ${token}`;
  for (const path of ['', 'api/flight', 'api/entry?offset=0']) {
    assert.equal(await statusOf(path, { authorization }), 200);
    assert.equal(await statusOf(path, {}), 401);
    assert.equal(await statusOf(path, { authorization, host: 'other.example' }), 403);
    assert.equal(await statusOf(path, { authorization, origin: 'http://other.example' }), 403);
  }
});

test('what cannot be read or written is refused, and the log is kept', () => {
  const fails = (status, stderr, ...args) =>
    assert.throws(() => mavloom(...args), { status, stderr });
  const log = wave('kept.bin', 10, () => 0).path;
  const before = readFileSync(log);
  const out = pathOf('out.html');
  fails(1, /absent\.bin/, 'view', pathOf('absent.bin'));
  fails(1, /absent\.bin/, 'analyze', pathOf('absent.bin'), '--html', out);
  fails(1, /it is empty/, 'view', written('empty.bin'));
  fails(1, /it is empty/, 'analyze', written('empty.bin'), '--html', out);
  fails(1, /kept\.bin/, 'analyze', log, '--html', log);
  fails(1, /no_folder/, 'analyze', log, '--html', pathOf('no_folder/out.html'));
  fails(2, /one log/, 'analyze', pathOf(''), '--html', out);
  assert.deepEqual(readFileSync(log), before);
  assert.ok(!existsSync(out));
});

test('view joins two logs of one boot, sets others beside them, and says which', async (t) => {
  const [onboard, tlog, other] = [crash('bin'), crash('tlog'), wave('other.bin', 9, () => 1).path];
  const { program, url } = await viewerOf(t, onboard, other, tlog, other);
  await program.said(`Joined ${onboard} and ${tlog}`);
  await program.said(`Not joined, but shown beside them: ${other}`);
  await program.said('given more than once');
  const { report } = await (await fetch(`${url}api/flight`)).json();
  assert.deepEqual(
    report.files.map(({ name }) => name),
    [onboard, other, tlog],
  );
  const query = { session: 1, expression: 'WAVE.Level + 1', from: 0, to: 9, buckets: 1 };
  const curve = await (await fetch(`${url}api/curve?${new URLSearchParams(query)}`)).json();
  assert.deepEqual([curve.file, curve.values], [1, [2, 2]]);

  assert.equal((await fetch(`${url}api/flight?log=0123456789abcdef`)).status, 409);
  assert.equal(await program.stop(), 0);
});
