// Adding, arranging and saving charts, in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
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
import { crash, mavloom, reportOf, viewerOf, wave } from './flight_logs.js';
import {
  assertCharts,
  assertShowsBytesOf,
  chartsOf,
  desktop,
  plot,
  withCharts,
} from './workbench.js';

const motors = ['motor.1', 'motor.2', 'motor.3', 'motor.4'];
const card = (page, nth) => page.locator('.chart-card').nth(nth);

describe('the charts', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('Enter plots what was typed, and never takes a line away', async () => {
    const steps = async (page) => {
      await card(page, 0).waitFor();
      const first = await chartsOf(page);
      assert.deepEqual(first[0], motors);
      for (const typed of ['motor', 'motor.2', 'Motor ']) await plot(page, typed);
      await plot(page, 'climb');
      await assertCharts(page, [['climb'], ...first]);
      await page.keyboard.press('c');
      await plot(page, 'motor');
      await assertCharts(page, [motors]);
      await plot(page, 'ATT.Roll');
      await shows(page.getByRole('alert'), /A saved report holds only the signals/);
    };
    await visit(browser, `${reportOf(crash('bin'))}#tab=charts`, steps, desktop);
  });

  test('a whole word is preferred, and own charts outlast a look at a view', async (t) => {
    const { url } = await viewerOf(t, crash('bin'));
    const steps = async (page) => {
      await plot(page, 'lat');
      await assertCharts(page, [['CMD.Lat'], ['climb']]);
      await button(page, 'Battery').click();
      await button(card(page, 0), 'Close this chart').waitFor();
      await button(page, 'My charts').click();
      await page.keyboard.press('c');
      await assertCharts(page, []);
      for (const count of [2, 1]) {
        await button(page, 'Undo').click();
        await eventually(async () => assert.equal((await chartsOf(page)).length, count));
      }
    };
    await visit(browser, withCharts(url, ['climb']), steps, desktop);
  });

  test('charts are moved, combined, split and closed, and lines share an axis if they fit', async (t) => {
    const { url } = await viewerOf(t, crash('bin'));
    const steps = async (page) => {
      await button(card(page, 1), 'Combine with the chart above').click();
      await assertCharts(page, [['height', 'GPS.Alt>'], ['roll'], ['ATT.Roll']]);
      await card(page, 2).locator('.line').dragTo(card(page, 1).locator('h3'));
      await assertCharts(page, [
        ['height', 'GPS.Alt>'],
        ['roll', 'ATT.Roll'],
      ]);
      await button(card(page, 1), 'Move up').click();
      await button(card(page, 0), 'Add a line to this chart').click();
      await card(page, 0).getByRole('searchbox').fill('battery.voltage');
      await page.keyboard.press('Enter');
      await card(page, 1).getByTitle('GPS.Alt').click();
      await button(page, 'Left axis').click();
      await assertCharts(page, [
        ['roll', 'ATT.Roll', 'battery.voltage>'],
        ['height', 'GPS.Alt'],
      ]);
      await card(page, 1).locator('header').dragTo(card(page, 0).locator('h3'));
      await card(page, 1).getByTitle('ATT.Roll').click();
      await button(page, 'Own chart').click();
      await button(card(page, 0), 'Close this chart').click();
      await card(page, 0).getByTitle('roll', { exact: true }).click();
      await button(page, 'Remove').click();
      await assertCharts(page, [['battery.voltage'], ['ATT.Roll']]);
    };
    const address = withCharts(url, ['height'], ['GPS.Alt'], ['roll'], ['ATT.Roll']);
    await visit(browser, address, steps, { viewport: { width: 1280, height: 1000 } });
  });

  test('an expression plots and leads to its bytes, and a wrong one says why', async (t) => {
    const log = wave('spike.bin', 2000, (nth) => (nth === 1234 ? 50 : 1));
    const { url } = await viewerOf(t, log.path);
    const steps = async (page) => {
      await plot(page, 'WAVE.Level - WAVE.Levl');
      await shows(page.getByRole('alert'), /Levl/);
      await plot(page, 'alert(1)');
      await shows(page.getByRole('alert'), /alert/);
      assert.deepEqual(await chartsOf(page), []);
      await plot(page, '2 * WAVE.Level - 1');
      const chart = page.getByRole('group', { name: 'Points of 2 * WAVE.Level - 1' });
      const { width } = await chart.boundingBox();
      await eventually(async () => {
        await chart.click({ position: { x: width * 0.6, y: 2 } });
        assert.match(await panel(page, 'Evidence').innerText(), /2 \* WAVE\.Level - 1 is 99/);
      });
      const record = { offset: log.offsetOf(1234), length: 15, field: 'Level' };
      await assertShowsBytesOf(page, log.path, record);
    };
    await visit(browser, `${url}#tab=charts`, steps, desktop);
  });

  test("the legend gives the record's value at the cursor, however thinned the line", async (t) => {
    const log = wave('saw.bin', 100_000, (nth) => nth % 10);
    const { url } = await viewerOf(t, log.path);
    const steps = async (page) => {
      await card(page, 0).waitFor();
      const digest = JSON.parse(mavloom('analyze', log.path, '--json')).files[0].sha256;
      for (const [time, value] of [
        [51.003, 3],
        [51.0068, 7],
      ]) {
        await page.goto(
          `${withCharts(url, ['WAVE.Level'])}&moment.${digest.slice(0, 6)}-b1=${time}`,
        );
        await shows(page.locator('.legend b'), new RegExp(`^${value}$`));
      }
    };
    await visit(browser, withCharts(url, ['WAVE.Level']), steps, desktop);
  });

  test('a layout is saved, listed and opened again, and another file is refused', async (t) => {
    const { url } = await viewerOf(t, crash('bin'));
    const charts = [['climb'], ['roll', 'pitch']];
    let saved;
    const save = async (page) => {
      await button(page, 'Save layout').click();
      await page.getByRole('textbox', { name: 'Name' }).fill('<b>Mine');
      const download = page.waitForEvent('download');
      await page.keyboard.press('Enter');
      saved = readFileSync(await (await download).path(), 'utf8');
      await button(page, 'Overview').click();
      await page.reload();
      await button(page, '<b>Mine').click();
      await assertCharts(page, charts);
    };
    await visit(browser, withCharts(url, ...charts), save, desktop);
    const layout = JSON.parse(saved);
    assert.deepEqual([layout.mavloom_layout, layout.name], [1, '<b>Mine']);

    const open = async (page) => {
      const choose = (text) =>
        page.locator('.chart-bar input[type=file]').setInputFiles({
          name: 'a.json',
          mimeType: 'application/json',
          buffer: Buffer.from(text),
        });
      for (const [text, reason] of [
        [saved.slice(0, -9), /cannot be read as JSON: \w/],
        ['null', /not a layout/],
        [JSON.stringify({ ...layout, mavloom_layout: 2 }), /version 2, from a later mavloom/],
        [
          JSON.stringify({ ...layout, charts: [{ lines: [7] }] }),
          /chart 1: line 1: "expression" must be a text/,
        ],
        [saved.replace('"pitch"', '"pitch", "axis": "Right"'), /chart 2: line 2: "axis" must be/],
      ]) {
        await choose(text);
        await shows(page.getByRole('alert'), reason);
      }
      await choose(`\ufeff${saved.replaceAll('\n', '\r\n')}`);
      await assertCharts(page, charts);
    };
    await visit(browser, `${reportOf(crash('bin'))}#tab=charts`, open, desktop);
  });

  test('past the limit of charts, none is lost', async () => {
    const full = Array.from({ length: 24 }, () => ['armed']);
    const steps = async (page) => {
      await plot(page, 'roll');
      await shows(page.getByRole('alert'), /room for 24 charts/);
      await assertCharts(page, full);
    };
    await visit(browser, withCharts(reportOf(crash('bin')), ...full), steps, desktop);
  });
});
