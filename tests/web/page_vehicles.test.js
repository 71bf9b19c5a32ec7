import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import {
  button,
  eventually,
  launchBrowser,
  panel,
  phone,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { startProgram } from '../support/program.js';
import {
  cellsOf,
  common,
  make,
  markupAsText,
  messageRows,
  minimal,
  startRouter,
  transmit,
} from './live_page.js';

const inFlight = () => ({
  heartbeat: make(minimal.Heartbeat, { type: 2, autopilot: 3, baseMode: 129, customMode: 4 }),
  attitude: make(common.Attitude, { roll: Math.PI / 6, pitch: -Math.PI / 18, yaw: -Math.PI / 2 }),
  position: make(common.GlobalPositionInt, {
    lat: -353632610,
    lon: 1491652300,
    alt: 604_000,
    relativeAlt: 20_000,
    vx: 300,
    vy: 400,
    vz: 150,
  }),
  gps: make(common.GpsRawInt, { fixType: 3, satellitesVisible: 11, eph: 121 }),
  power: make(common.SysStatus, {
    voltageBattery: 12_600,
    currentBattery: 1530,
    batteryRemaining: 80,
  }),
  mission: make(common.MissionCurrent, { seq: 2, total: 5 }),
});

/** Flies a swarm of simulated aircraft into a router, and gives its page's address. */
async function startSwarm(t, count) {
  const router = startProgram(t, ['route', 'udpin:127.0.0.1:0?name=air&isolate', '--web', '0']);
  const link = `udpout:127.0.0.1:${await router.port('air')}`;
  startProgram(t, ['sim', link, '--count', String(count), '--rate', '1', '--wait']);
  return `http://127.0.0.1:${await router.port('web')}/`;
}

const sourcesIn = async (page) => [
  ...new Set((await cellsOf(messageRows(page))).map((row) => row[1])),
];

describe('the live page’s vehicles', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('a panel gives the status in everyday units, the attitude, track and texts', async (t) => {
    const { url, streams } = await startRouter(t);
    Object.assign(streams, inFlight());
    await visit(browser, url, async (page) => {
      const vehicle = panel(page, 'Vehicle 1/1');
      for (const reading of [
        /GUIDED\s+Armed/,
        /Roll\s+30°\s+Pitch\s+-10°\s+Heading\s+270°/,
        /Height\s+20\.0\sm\s+↓\s1\.5\sm\/s\s+604\sm MSL/,
        /Ground speed\s+5\.0\sm\/s\s+18\skm\/h/,
        /Battery\s+12\.6\sV\s+80\s%\s+15\.3\sA/,
        /GPS\s+3D fix\s+11 satellites\s+HDOP 1\.2/,
        /Estimator\s+–/,
        /Mission item\s+2 of 5/,
        /Link\s+0\s% lost\s+air/,
        /-35\.363261°, 149\.165230°/,
      ]) {
        await shows(vehicle, reading);
      }
      await vehicle.getByRole('list', { name: 'Texts' }).getByText(markupAsText).first().waitFor();

      // Banked right with its nose down, it sees the horizon turn left and rise.
      const [bank, horizon] = await vehicle
        .locator('.moving')
        .evaluateAll((all) => all.map(({ style }) => parseFloat(style.transform.split('(')[1])));
      assert.equal(Math.round(bank), -30);
      assert.ok(horizon < 0);

      streams.position.lat += 9000;
      await eventually(async () => {
        const drawn = await vehicle.locator('.track .path').getAttribute('d');
        const [x, y, laterX, laterY] = drawn.match(/[\d.]+/g).map(Number);
        assert.ok(laterX === x && laterY < y, 'north is up');
      });
      await shows(vehicle, /50\sm/);
    });
  });

  test('an angle has no exponent, and a short time stays in its unit', async (t) => {
    const { url, streams } = await startRouter(t);
    streams.navigation = make(common.NavControllerOutput, { navRoll: 3e-18, navPitch: -5.597091 });
    streams.state = make(common.SimState, { lat: 47.5 });
    streams.flow = make(common.OpticalFlowRad, { timeUsec: 2_500_000n, integrationTimeUs: 450 });
    await visit(browser, url, async (page) => {
      for (const name of ['SIM_STATE', 'OPTICAL_FLOW_RAD[0]']) await button(page, name).click();
      for (const reading of [
        /nav_roll 0\.00° · nav_pitch -5\.60°/,
        /lat\s+47\.5000000°/,
        /time_usec\s+2\.500\ss[^]*integration_time_us\s+450\sus/,
      ])
        await shows(panel(page, 'Messages'), reading);
    });
  });

  test('a plot does not round the times of its ticks', async (t) => {
    const { url } = await startRouter(t);
    const steps = async (page) => {
      await page.evaluate(() => {
        const { prototype } = globalThis.CanvasRenderingContext2D;
        const { fillText } = prototype;
        globalThis.drawn = [];
        prototype.fillText = function (words, ...place) {
          globalThis.drawn.push(words);
          fillText.call(this, words, ...place);
        };
      });
      await button(page, 'ATTITUDE').click();
      await button(page, '14.32°').click();
      await eventually(async () =>
        assert.match(await page.evaluate(() => globalThis.drawn.join()), /-7\.5\ss,-5\ss,-2\.5\ss/),
      );
    };
    await visit(browser, url, steps, phone);
  });

  test('each system has a panel, and a station has none', async (t) => {
    const { url, router, startStation } = await startRouter(t);
    await startStation();
    const px4 = {
      heartbeat: make(minimal.Heartbeat, { type: 1, autopilot: 12, customMode: 3 << 16 }),
    };
    transmit(t, await router.port('air'), px4, [2, 1]);
    const steps = async (page) => {
      await shows(
        panel(page, 'Vehicle 2/1'),
        /Disarmed[^]*PX4 · plane[^]*No attitude[^]*asks for nothing/,
      );
      await shows(page.getByRole('button', { name: /^ground/ }), /255\/190/);
      assert.deepEqual(await page.locator('.vehicle h2').allInnerTexts(), [
        'Vehicle 1/1',
        'Vehicle 2/1',
      ]);
      assert.equal(await page.locator('html').evaluate((html) => html.scrollWidth), 390);
    };
    await visit(browser, url, steps, phone);
  });

  test('a vehicle that falls silent behind UDP is seen to, and so is its return', async (t) => {
    const { url, streams, router } = await startRouter(t);
    const { heartbeat, radio } = streams;
    await visit(browser, url, async (page) => {
      const [vehicle, card] = [
        panel(page, 'Vehicle 1/1'),
        page.getByRole('button', { name: /^air/ }),
      ];
      await shows(card, /^air\s+up/);
      for (const name of Object.keys(streams)) delete streams[name];
      await shows(card.locator('.link-title .bad'), /^Not heard for \d+\ss/);
      await shows(vehicle, /Not heard for \d+\ss/);
      await shows(panel(page, 'Doctor'), /not heard in the last \d+ s/);

      transmit(t, await router.port('air'), { radio }, [51, 68]);
      await shows(card.locator('.link-title .bad'), /^1\/1 not heard for \d+\ss/);
      streams.heartbeat = heartbeat;
      await shows(card.locator('.link-title .good'), /Heard again after \d+\ss/);
      await shows(vehicle, /Heard again after \d+\ss/);
    });
  });

  test('a source in the filter means that source alone', async (t) => {
    await visit(browser, await startSwarm(t, 20), async (page) => {
      await shows(panel(page, 'Vehicles'), /20 in all/);
      for (const [filter, source] of [
        ['17/1', '17/1'],
        ['7/1', '7/1'],
        ['1/ attitude', '1/1'],
      ]) {
        await page.getByRole('searchbox').fill(filter);
        await eventually(async () => assert.deepEqual(await sourcesIn(page), [source]));
      }
    });
  });

  test('of 100 vehicles any can be chosen, and the page gets and draws little', async (t) => {
    await visit(browser, await startSwarm(t, 100), async (page) => {
      let updateBytes = 0;
      page.on('websocket', (socket) =>
        socket.on('framereceived', ({ payload }) => (updateBytes = payload.length)),
      );
      await shows(panel(page, 'Vehicles'), /100 in all/);
      await page.locator('.fleet-card').last().click();
      await shows(panel(page, 'Vehicle 100/1'), /Battery\s+\d+\.\d\sV/);
      await shows(panel(page, 'Messages'), /rows of other vehicles are left out/);
      await eventually(async () => assert.deepEqual(await sourcesIn(page), ['100/1']));
      assert.doesNotMatch(await panel(page, 'Messages').innerText(), /table is full/);
      assert.ok(updateBytes > 0 && updateBytes < 200_000, `${updateBytes} bytes an update`);
      assert.ok((await page.locator('*').count()) < 2500);

      await page.getByRole('searchbox').fill('77/1');
      await button(page, 'ATTITUDE').waitFor();
      await eventually(async () => assert.deepEqual(await sourcesIn(page), ['77/1']));
      await page.reload();
      await panel(page, 'Vehicle 77/1').waitFor();
    });
  });
});
