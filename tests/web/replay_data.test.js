// What `view` answers to the replay.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crash, mavloom, pathOf, viewerOf } from './flight_logs.js';
import { scriptedLog } from './replay_logs.js';

async function askerOf(t, ...logs) {
  const { url } = await viewerOf(t, ...logs);
  const get = (question, values) => fetch(`${url}api/${question}?${new URLSearchParams(values)}`);
  const whole = { session: 0, flight: 0, from: 0, to: 1000, points: 20_000 };
  return {
    flight: async () => (await get('flight')).json(),
    replay: async (values) => (await get('replay', { ...whole, ...values })).json(),
    async refusal(values) {
      const response = await get('replay', { ...whole, ...values });
      assert.equal(response.status, 400);
      return response.text();
    },
  };
}

const near = ({ times, values }, time) => values[times.findIndex((each) => each >= time)];
const apart = (a, b) => Math.abs(((a - b + 540) % 360) - 180);

test('a window has every record, and a thinned flight keeps the records of an attitude together', async (t) => {
  const wobble = (time) => ({
    roll: Math.round(time * 100) % 7,
    yaw: time,
    hasPosition: time < 12 || time > 15,
  });
  const ask = await askerOf(t, scriptedLog('dense', wobble, { hertz: 100 }));

  const { signals } = await ask.replay({ from: 10, to: 11, points: 200 });
  const steps = Array.from({ length: 103 }, (_, nth) => 999 + nth);
  assert.deepEqual(
    signals.roll.times,
    steps.map((step) => step / 100),
  );
  assert.deepEqual(
    signals.roll.values,
    steps.map((step) => step % 7),
  );
  assert.ok(signals.roll.skips.every((count) => count === 0));

  const thinned = await ask.replay({ points: 50 });
  const { roll, yaw } = thinned.signals;
  assert.ok(roll.times.length < 100 && roll.skips.some((count) => count > 0));
  assert.ok(roll.offsets.filter((offset) => yaw.offsets.includes(offset)).length >= 50);
  const { times, values } = thinned.latitudes;
  assert.deepEqual(
    times.filter((_, nth) => values[nth] === null),
    [11.9],
  );
  const [track] = (await ask.flight()).tracks;
  assert.deepEqual(
    track.filter((point) => point[5]).map(([time]) => time),
    [11.9],
  );

  assert.match(await ask.refusal({ points: 20_001 }), /points/);
  assert.match(await ask.refusal({ from: 5, to: 4 }), /'to' must not be before 'from'/);
  assert.match(await ask.refusal({ flight: 1 }), /flight/);
});

test("ArduPilot's and PX4's logs of one flight give the same attitude, with the nose along the course", async (t) => {
  const answers = [];
  for (const extension of ['bin', 'ulg', 'tlog']) {
    const log = pathOf(`square.${extension}`);
    mavloom('sim', '--scenario', 'motor-failure', '--at', '55', '--write', log);
    answers.push(await (await askerOf(t, log)).replay({ to: 58 }));
  }
  const [{ latitudes, longitudes, signals: expected }] = answers;
  const quarters = new Set();
  for (let time = 10; time < 57; time++) {
    const [north, degreesEast] = [latitudes, longitudes].map(
      (each) => near(each, time + 0.5) - near(each, time),
    );
    const east = degreesEast * Math.cos((near(latitudes, time) * Math.PI) / 180);
    const course = (Math.atan2(east, north) * 180) / Math.PI;
    const isSteady = apart(near(expected.yaw, time - 1), near(expected.yaw, time + 1)) < 5;
    if (!isSteady || near(expected['gps.speed'], time) < 4) continue;
    quarters.add((Math.round(course / 90) + 4) % 4);
    for (const { signals } of answers) {
      for (const id of ['yaw', 'target.yaw'])
        assert.ok(apart(near(signals[id], time), course) < 20, `${id} at ${time} s`);
      for (const id of ['roll', 'pitch'])
        assert.ok(
          apart(near(signals[id], time), near(expected[id], time)) < 5,
          `${id} at ${time} s`,
        );
    }
  }
  assert.deepEqual([...quarters], [0, 1, 2]);
});

test("a plane's placeholder is no target of yaw", async (t) => {
  const log = scriptedLog('plane', () => ({ yaw: 200, target: [0, 0, 0] }), {
    firmware: 'ArduPlane',
  });
  const { signals } = await (await askerOf(t, log)).replay();
  assert.equal(near(signals.yaw, 10), 200);
  assert.ok('target.roll' in signals && !('target.yaw' in signals));
});

test('a joined pair and a further log each have their track', async (t) => {
  const ask = await askerOf(
    t,
    crash('tlog'),
    crash('bin'),
    scriptedLog('other', () => ({})),
  );
  const { report, tracks } = await ask.flight();
  assert.deepEqual(
    report.sessions.map(({ joined_file }) => joined_file !== null),
    [true, false],
  );
  assert.ok(tracks.every((track) => track.length > 50));
  assert.ok((await ask.replay()).latitudes.times.length > 50);
  const other = await ask.replay({ session: 1, flight: 1 });
  assert.equal(near(other.longitudes, 10), 8.5);
  assert.equal(near(other.signals.height, 10), 10);
  assert.match(await ask.refusal({ session: 1 }), /not of this session/);
});
