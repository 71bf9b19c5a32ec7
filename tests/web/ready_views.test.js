// The ready-made views of the Charts tab, in Chromium.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import {
  button,
  eventually,
  launchBrowser,
  panel,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { reportOf, viewerOf } from './flight_logs.js';
import { banner, hop, parameter, textLog } from './text_log.js';

const viewNames = (page) => page.locator('.views .pill').allInnerTexts();

/** Each chart as "title: line=expression, …". */
const chartsShown = (page) =>
  page.locator('.chart-card').evaluateAll((cards) =>
    cards.map((card) => {
      const lines = [...card.querySelectorAll('.line > button')].map(
        (line) => `${line.querySelector('.clipped').textContent}=${line.title}`,
      );
      return `${card.querySelector('h3').textContent}: ${lines.join(', ')}`;
    }),
  );

async function assertView(page, name, charts) {
  await button(page.locator('.views'), name).click();
  await eventually(async () => assert.deepEqual(await chartsShown(page), charts));
}

describe('the ready-made views', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('old fields are scaled, each sensor is there, and idle channels are not', async (t) => {
    const more = (seconds) => ({
      CURR: { Volt: 1200 - seconds, Curr: 0, Vcc: 5000 },
      MAG: { MagX: 300, MagY: 50, MagZ: 400 },
      MAG2: { MagX: 310, MagY: 50, MagZ: 400 },
      MAG3: { MagX: 0, MagY: 0, MagZ: 0 },
      RATE: { YDes: 100 * seconds, Y: 90 * seconds },
      RCIN: { C1: 1500, C2: 0, C5: 1000 + seconds, C6: 1000 },
    });
    const log = textLog('old.log', [
      banner('APM:Copter V3.3.3 (acf2e10c)'),
      parameter(1, 'RCMAP_ROLL', 1),
      ...hop({ armed: 3, takeoff: 4, more }),
    ]);
    const { url } = await viewerOf(t, log);
    await visit(browser, `${url}#tab=charts`, async (page) => {
      await assertView(page, 'Battery', [
        'Voltage: Battery 1=CURR.Volt / 100',
        'Board supply: Board=supply',
      ]);
      await assertView(page, 'Rates', ['Yaw rate: Measured=RATE.Y / 100, Target=RATE.YDes / 100']);
      await assertView(page, 'RC', [
        'Sticks: Roll (1)=RCIN.C1',
        'Switches and knobs: Channel 5=RCIN.C5',
      ]);
      await assertView(page, 'Compass', [
        'Field strength: Compass 1=hypot(MAG.MagX, MAG.MagY, MAG.MagZ), ' +
          'Compass 2=hypot(MAG2.MagX, MAG2.MagY, MAG2.MagZ)',
        'Field along each axis: X=MAG.MagX, Y=MAG.MagY, Z=MAG.MagZ',
      ]);
      await assertView(page, 'GPS', []);
      await shows(panel(page, 'Charts'), /To log it, connect a GPS, and turn on “GPS”/);
      assert.ok(!(await viewNames(page)).includes('Airspeed'));
    });
  });

  test('a plane has its airspeed and its surfaces, and a rover its steering but no height', async (t) => {
    const vehicle = (name, firmware, more) =>
      textLog(name, [
        banner(firmware),
        parameter(1, 'SERVO1_FUNCTION', name === 'plane.log' ? 4 : 26),
        ...hop({ armed: 3, takeoff: 4, more }),
      ]);
    const outputs = (seconds) => ({ RCOU: { C1: 1500 + seconds, C2: 1500 } });
    const plane = vehicle('plane.log', 'ArduPlane V4.5.7 (2a3dc4b7)', (seconds) => ({
      ...outputs(seconds),
      ARSP: { Airspeed: 10 + seconds },
      IMU: { GyrX: seconds },
      PIDR: { Tar: seconds },
    }));
    const rover = vehicle('rover.log', 'ArduRover V4.5.7 (2a3dc4b7)', (seconds) => ({
      ...outputs(seconds),
      STER: { DesTurnRate: seconds, TurnRate: seconds },
    }));
    await visit(browser, `${(await viewerOf(t, plane)).url}#tab=charts`, async (page) => {
      await assertView(page, 'Airspeed', ['Airspeed: Sensor 1=ARSP.Airspeed']);
      await assertView(page, 'Rates', ['Roll rate: Measured=deg(IMU.GyrX), Target=PIDR.Tar']);
      await assertView(page, 'Motors', ['Outputs: Aileron (1)=RCOU.C1']);
    });
    await visit(browser, `${(await viewerOf(t, rover)).url}#tab=charts`, async (page) => {
      await assertView(page, 'Rates', [
        'Yaw rate: Measured=STER.TurnRate, Target=STER.DesTurnRate',
      ]);
      await assertView(page, 'Motors', ['Outputs: Steering (1)=RCOU.C1']);
      assert.ok(!(await viewNames(page)).includes('Height'));
    });
  });

  test('a saved report has them from its signals, and says what it lacks', async () => {
    const log = textLog('plain.log', [banner(), ...hop({ armed: 3, takeoff: 4 })]);
    await visit(browser, `${reportOf(log)}#tab=charts`, async (page) => {
      await assertView(page, 'Attitude', [
        'Roll: Estimate=roll, Target=target.roll',
        'Pitch: Estimate=pitch',
      ]);
      await assertView(page, 'Rates', []);
      await shows(panel(page, 'Charts'), /Open the log itself/);
    });
  });
});
