// The Compare tab, in Chromium.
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
import { crash, reportOf, viewerOf } from './flight_logs.js';
import { banner, hop, parameter, rowsOf, textLog } from './text_log.js';
import { desktop, shownTime } from './workbench.js';

const early = () =>
  textLog('early.log', [
    banner(),
    ...Object.entries({ SAME: 1, GAIN: 0.1, TURNED: 5, ONLY_EARLY: 1 }).map((p) =>
      parameter(1, ...p),
    ),
    ...hop({ armed: 3, takeoff: 4 }),
    parameter(15.5, 'SAME', 2),
  ]);

const late = () =>
  textLog('late.log', [
    banner(),
    ...Object.entries({ SAME: 1, GAIN: 0.2, TURNED: 5 }).map((p) => parameter(1, ...p)),
    ...hop({ armed: 50, takeoff: 57, top: 20 }),
    parameter(60, 'TURNED', 6),
  ]);

const assertRows = (table, rows) =>
  eventually(async () => assert.deepEqual(await rowsOf(table), rows));

/** Puts the pointer on a chart, at a time of the shared axis and a share of its height. */
async function pointAt(page, chart, seconds, down = 0.5) {
  const [from, to] = await shownTime(page);
  const surface = chart.locator('.surface');
  await surface.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await surface.boundingBox();
  await page.mouse.move(x + (width * (seconds - from)) / (to - from), y + height * down);
}

const readings = async (chart) => (await chart.locator('.line b').allInnerTexts()).map(Number);

describe('two flights side by side', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('they are aligned on takeoff, and a point leads to the bytes of its own log', async (t) => {
    const { url } = await viewerOf(t, early(), late());
    const steps = async (page) => {
      await page.getByRole('combobox', { name: 'Flight', exact: true }).selectOption({ index: 0 });
      await shows(panel(page, 'Flight A'), /early\.log.*0 s is its takeoff, at 4\.0/s);
      await shows(panel(page, 'Flight B'), /0 s is its takeoff, at 57\.0/);
      await shows(panel(page, 'Key figures'), /height gained\s+10\.0\sm\s+20\.0\sm/);
      const height = panel(page, 'height');
      await pointAt(page, height, 5, 0.05);
      await eventually(async () => assert.deepEqual(await readings(height), [10, 20]));
      await page.mouse.down();
      await page.mouse.up();
      await shows(panel(page, 'Evidence'), /B · height.*at 62\.000\ss in its own log/s);
      await shows(panel(page, 'Evidence'), /62000000.*late\.log|late\.log.*62000000/s);

      const parameters = panel(page, 'Parameters that differ');
      await assertRows(parameters, ['GAIN 0.1 0.2', 'TURNED 5 5→6']);
      await parameters.getByText('1 that only A’s log holds').click();
      await assertRows(parameters.locator('details'), ['ONLY_EARLY 1']);
      await button(page, 'Swap').click();
      await assertRows(parameters, ['GAIN 0.2 0.1', 'TURNED 5→6 5']);
    };
    await visit(browser, `${url}#tab=compare`, steps, desktop);
  });

  test('a reload keeps the view, the typed expressions and the zoom', async (t) => {
    const { url } = await viewerOf(t, early(), late());
    const steps = async (page) => {
      await button(page, 'Attitude').click();
      const box = page.getByRole('searchbox', { name: /^Plot/ });
      await box.fill('ATT.DesRoll - ATT.Roll + 2');
      await box.press('Enter');
      const typed = panel(page, 'ATT.DesRoll - ATT.Roll + 2');
      await typed.waitFor();
      const whole = await shownTime(page);
      await page.keyboard.press('+');
      await eventually(async () => assert.notDeepEqual(await shownTime(page), whole));
      const zoomed = await shownTime(page);
      await eventually(() => assert.match(page.url(), /time\.[^=]+\.[^=]+=/));

      await page.reload();
      await panel(page, 'Roll').waitFor();
      assert.deepEqual(await shownTime(page), zoomed);
      await pointAt(page, typed, 2);
      await eventually(async () => assert.deepEqual(await readings(typed), [3, 3]));
    };
    await visit(browser, `${url}#tab=compare`, steps, desktop);
  });

  test('two autopilots share charts and units, and what a tlog lacks is no difference', async (t) => {
    const { url } = await viewerOf(t, crash('ulg'), crash('tlog', '3'));
    const steps = async (page) => {
      await shows(panel(page, 'Roll'), /A · Estimate.*A · Target.*B · Estimate.*B · Target.*deg/s);
      const parameters = panel(page, 'Parameters that differ');
      await shows(parameters, /cannot be compared: .’s tlog holds only those that were sent/);
      assert.equal(await page.locator('html').evaluate((root) => root.scrollWidth), 390);

      // One log has volts and gauss, and the other millivolts and milligauss.
      for (const [view, lane, truth] of [
        ['Battery', 'Voltage', 12.2],
        ['Compass', 'Field strength · Compass 1', 480],
      ]) {
        await button(page, view).click();
        await pointAt(page, panel(page, lane), 5);
        await eventually(async () => {
          const both = await readings(panel(page, lane));
          assert.deepEqual(
            both.map((each) => Math.abs(each / truth - 1) < 0.1),
            [true, true],
          );
        });
      }
    };
    await visit(browser, `${url}#tab=compare&compare-view=attitude`, steps, phone);
  });

  test('a saved report compares its flights, and says where no takeoff was seen', async () => {
    const inAirAtOnce = hop({ armed: 30, takeoff: 30 }).filter(([seconds]) => seconds > 32);
    const records = [banner(), ...hop({ armed: 3, takeoff: 4 })];
    const log = textLog('two.log', [...inAirAtOnce, ...hop({ armed: 50, takeoff: 52 })]);
    await visit(browser, `${reportOf(log)}#tab=compare`, async (page) => {
      await page.getByRole('combobox', { name: 'Flight', exact: true }).selectOption({ index: 0 });
      await shows(panel(page, 'Flight A'), /Neither takeoff nor arming was seen/);
      await shows(panel(page, 'Flight B'), /0 s is its takeoff, at 52\.0/);
      await pointAt(page, panel(page, 'height'), 5);
      await eventually(async () => assert.equal((await readings(panel(page, 'height')))[1], 10));
    });
    await visit(browser, `${reportOf(textLog('one.log', records))}#tab=compare`, (page) =>
      shows(panel(page, 'Compare'), /no other flight.*mavloom view first\.bin second\.bin/s),
    );
  });
});
