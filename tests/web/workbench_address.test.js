// The tabs, the choice of flight, and the address that holds the view, in Chromium.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import {
  button,
  eventually,
  launchBrowser,
  openTab,
  panel,
  phone,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { sharedPath } from '../support/program.js';
import { crash, reportOf, viewerOf, written } from './flight_logs.js';
import { assertCharts, chartsOf, desktop, plot, shownTime, withCharts } from './workbench.js';

const flights = (page) => page.getByRole('combobox', { name: 'Flight', exact: true });
const sevenArmings = sharedPath('corpus/tlog/mavproxy-2015-copter-sik-battery.tlog');

describe('the workbench', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('it opens on the story and the chart that shows the cause, without a scroll', async () => {
    const report = reportOf(crash('bin'));
    for (const screen of [desktop, phone]) {
      const steps = async (page) => {
        await page.locator('[data-cause="motor"][data-motor="2"]').waitFor();
        const { y, height } = await page.getByRole('img', { name: /^motor\.1, / }).boundingBox();
        assert.ok(y + height <= screen.viewport.height, `it ends at ${y + height}`);
      };
      await visit(browser, report, steps, screen);
    }
  });

  test('a reload, a shared address and a change of flight keep the view', async (t) => {
    const log = written('two.bin', ...['2', '3'].map((motor) => readFileSync(crash('bin', motor))));
    const { url } = await viewerOf(t, log);
    let address, charts, time, evidence;
    const assertSameView = async (page) => {
      await assertCharts(page, charts);
      await eventually(async () => assert.deepEqual(await shownTime(page), time));
      await eventually(async () => assert.equal(await page.locator('.hex').innerText(), evidence));
      assert.match(await flights(page).inputValue(), /-2$/);
    };
    const steps = async (page) => {
      await flights(page).selectOption({ index: 1 });
      await page.locator('[data-motor="3"]').waitFor();
      await panel(page, 'Reasons').locator('.quote').first().click();
      await openTab(page, 'Charts');
      await plot(page, 'ATT.DesRoll - ATT.Roll');
      await page.getByRole('article', { name: 'ATT.DesRoll - ATT.Roll' }).waitFor();
      const whole = await shownTime(page);
      await button(page, 'Zoom in').click();
      await eventually(async () => assert.notDeepEqual(await shownTime(page), whole));
      [charts, time] = [await chartsOf(page), await shownTime(page)];
      evidence = await page.locator('.hex').innerText();

      await flights(page).selectOption({ index: 0 });
      await page.locator('.hex').waitFor({ state: 'detached' });
      await eventually(async () => assert.notDeepEqual(await shownTime(page), time));
      await eventually(() => assert.match(page.url(), /flight=\w+-1\b/));
      await flights(page).selectOption({ index: 1 });
      await assertSameView(page);
      await eventually(() => assert.match(page.url(), /flight=\w+-2\b/));
      address = page.url();
      await page.reload();
      await assertSameView(page);
    };
    await visit(browser, url, steps, desktop);
    await visit(browser, address, assertSameView, desktop);

    const onOtherLog = async (page) => {
      await shows(page.getByRole('alert'), /made for another log/);
      await assertCharts(page, charts);
      assert.equal(await page.locator('.hex').count(), 0);
    };
    const other = await viewerOf(t, crash('bin'));
    await visit(browser, other.url + new URL(address).hash, onOtherLog, desktop);
  });

  test('a click is in the address at once, and a long drag soon after', async () => {
    const steps = async (page) => {
      await page.getByRole('tab').first().waitFor();
      const tabsInAddress = await page.getByRole('tab').evaluateAll((tabs) =>
        [tabs[1], tabs.at(-1)].map((tab) => {
          tab.click();
          return new URLSearchParams(tab.ownerDocument.location.hash.slice(1)).get('tab');
        }),
      );
      assert.deepEqual(tabsInAddress, ['charts', 'parameters']);
      const writes = await page.getByRole('tab').evaluateAll((tabs) => {
        const addresses = Array.from({ length: 500 }, (_, nth) => {
          tabs[nth % 2].click();
          return tabs[0].ownerDocument.location.hash;
        });
        tabs.at(-2).click();
        return addresses.filter((each, nth) => each !== addresses[nth - 1]).length;
      });
      assert.ok(writes <= 31, `${writes} writes`);
      await eventually(() => assert.match(page.url(), /tab=rules/));
    };
    await visit(browser, reportOf(crash('bin')), steps, desktop);
  });

  test('an address that was cut short says so, and markup in it stays text', async () => {
    const report = reportOf(crash('bin'));
    const steps = async (page) => {
      await shows(page.locator('.chart-card'), /<img src=x>/);
      assert.equal(await page.locator('.chart-card img').count(), 0);
      await page.goto(withCharts(report, ['roll']).slice(0, -9));
      await shows(page.getByRole('alert'), /cut short/);
      assert.ok((await chartsOf(page)).length > 1);
    };
    await visit(browser, withCharts(report, ['<img src=x>']), steps, desktop);
  });

  test('every tab fits a phone, and is reached by the keyboard', async (t) => {
    const steps = async (page) => {
      const tabs = page.getByRole('tab');
      await tabs.first().focus();
      assert.equal(await tabs.count(), 9);
      for (let nth = 1; nth <= 9; nth++) {
        await page.keyboard.press('ArrowRight');
        await tabs
          .nth(nth % 9)
          .and(page.locator('[aria-selected=true]'))
          .waitFor();
        await page.getByRole('tabpanel').locator('.panel').first().waitFor();
        const width = await page.locator('html').evaluate((html) => html.scrollWidth);
        assert.equal(width, phone.viewport.width, await tabs.nth(nth % 9).innerText());
      }
    };
    await visit(browser, (await viewerOf(t, crash('bin'))).url, steps, phone);
  });

  const skip = !existsSync(sevenArmings) && '../shared is absent';
  test(
    'a flight lists its own events, and an arming on the ground is no flight',
    { skip },
    async (t) => {
      const eventTimes = async (page) =>
        (await page.locator('.event-list .muted').allInnerTexts()).map(parseFloat);
      const steps = async (page) => {
        const inGroup = (label) => flights(page).locator(`optgroup[label="${label}"] option`);
        await flights(page).waitFor();
        assert.equal(await inGroup('Flights').count(), 5);
        assert.match(
          (await inGroup('Armed on the ground').allTextContents()).join(),
          /^Arming 3,.*Arming 4,/,
        );
        await flights(page).selectOption({ index: 1 });
        await shows(panel(page, 'Verdict'), /armed from 356\.4/);
        const own = await eventTimes(page);
        assert.ok(own.length > 0 && own.every((time) => time > 338.6 && time < 535.8), `${own}`);
        await page.getByRole('button', { name: /events of the other armings/ }).click();
        await eventually(async () =>
          assert.ok((await eventTimes(page)).some((time) => time > 700)),
        );
      };
      await visit(browser, (await viewerOf(t, sevenArmings)).url, steps, desktop);
    },
  );
});
