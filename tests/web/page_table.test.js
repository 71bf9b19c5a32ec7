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
import { common, make, messageRows, namesIn, startRouter } from './live_page.js';

const hzHeading = (page) => panel(page, 'Messages').locator('th', { hasText: 'Hz' });

/** Sorts by Hz, does `touch`, and then lets the first row's stream stop, so that it must move. */
async function assertSortsAgainAfter(t, browser, touch, options) {
  const { url, streams } = await startRouter(t);
  delete streams.radio;
  delete streams.statusText;
  const steps = async (page) => {
    // With three times the rate, ATTITUDE leads whatever the jitter.
    streams.second = streams.third = streams.attitude;
    await button(hzHeading(page), 'Hz').click();
    await eventually(async () => assert.deepEqual(await namesIn(page), ['ATTITUDE', 'HEARTBEAT']));
    await touch(page);
    for (const name of ['attitude', 'second', 'third']) delete streams[name];
    await eventually(async () => assert.equal((await namesIn(page))[0], 'HEARTBEAT'));
    assert.equal(await hzHeading(page).getAttribute('aria-sort'), 'descending');
    await options.afterwards?.(page);
  };
  await visit(browser, url, steps, options.device);
}

describe('the live page’s table', { skip: withoutBrowser, concurrency: 3 }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('sorts again after a tap', (t) =>
    assertSortsAgainAfter(t, browser, (page) => button(page, 'ATTITUDE').tap(), { device: phone }));

  test('sorts again under a resting pointer, after a filter', (t) => {
    const filterAndClear = async (page) => {
      await messageRows(page).first().hover();
      await page.getByRole('searchbox').fill('att');
      await eventually(async () => assert.deepEqual(await namesIn(page), ['ATTITUDE']));
      await page.getByRole('searchbox').fill('');
    };
    return assertSortsAgainAfter(t, browser, filterAndClear, {});
  });

  test('sorts again with a row in focus, which keeps it', (t) => {
    const focusRow = async (page) => {
      await page.keyboard.press('/');
      await page.keyboard.press('ArrowDown');
    };
    const afterwards = (page) => shows(page.locator(':focus'), /^ATTITUDE/);
    return assertSortsAgainAfter(t, browser, focusRow, { afterwards });
  });

  test('says so while it holds its order for a moving pointer', async (t) => {
    const { url, streams } = await startRouter(t);
    await visit(browser, url, async (page) => {
      streams.second = streams.third = streams.attitude;
      await button(hzHeading(page), 'Hz').click();
      await eventually(async () => assert.equal((await namesIn(page))[0], 'ATTITUDE'));
      // The page moves the pointer itself, since a busy machine may keep this script waiting.
      await panel(page, 'Messages')
        .locator('tbody')
        .evaluate((rows) => {
          setInterval(() => rows.dispatchEvent(new Event('pointermove')), 100);
        });
      for (const name of ['attitude', 'second', 'third']) delete streams[name];
      await shows(messageRows(page).first(), /^ATTITUDE\s+stale/);
      assert.equal(await hzHeading(page).getAttribute('aria-sort'), 'other');
      assert.match(await hzHeading(page).getAttribute('title'), /held/);
    });
  });

  test('gives degrees, amperes and volts, and the raw values on request', async (t) => {
    const { url, streams } = await startRouter(t);
    streams.attitude.roll = 8.152744e-5;
    streams.position = make(common.GlobalPositionInt, { lat: 473977420, hdg: 65535, vx: -250 });
    streams.battery = make(common.BatteryStatus, {
      voltages: [4100, 65535, 4050, ...Array(7).fill(65535)],
      currentBattery: 1234,
    });
    await visit(browser, url, async (page) => {
      for (const name of ['ATTITUDE', 'GLOBAL_POSITION_INT', 'BATTERY_STATUS[0]'])
        await button(page, name).click();
      const table = panel(page, 'Messages');
      await shows(
        table,
        /roll\s+0\.00°[^]*lat\s+47\.3977420°[^]*vx\s+-2\.50\sm\/s[^]*hdg\s+no reading/,
      );
      await shows(table, /voltages\s+4\.100\s+–\s+4\.050\s+V\s+current_battery\s+12\.34\sA/);
      assert.doesNotMatch(await table.innerText(), /65535|degE7|\drad|e-0/);
      assert.match(await button(page, '47.3977420°').getAttribute('title'), /Raw: 473977420 degE7/);
      await button(page, '47.3977420°').click();
      await shows(page.locator('.legend'), /lat\s+47\.3977420°/);

      await button(page, 'Raw').click();
      await shows(table, /8\.152744e-05 rad[^]*473977420 degE7[^]*4100\s+65535\s+4050[^]*1234 cA/);
    });
  });

  test('on a phone, keeps flags on the screen and the focused row in sight', async (t) => {
    const { url, streams } = await startRouter(t);
    streams.status = make(common.SysStatus, { onboardControlSensorsPresent: 0x7fffffff });
    const steps = async (page) => {
      await button(page, 'SYS_STATUS').tap();
      await shows(page.locator('.fields'), /GYRO/);
      const edges = await page
        .locator('.fields dd, .fields button')
        .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().right));
      assert.ok(Math.max(...edges) <= 380, `a value reaches ${Math.max(...edges)} px`);

      await button(page, 'STATUSTEXT').focus();
      for (const name of ['RADIO_STATUS', 'ATTITUDE', 'SYS_STATUS', 'HEARTBEAT']) {
        await page.keyboard.press('ArrowUp');
        const isInSight = await button(page, name).evaluate((row) => {
          const { x, y } = row.getBoundingClientRect();
          const { activeElement } = row.ownerDocument;
          return (
            activeElement === row && row.contains(row.ownerDocument.elementFromPoint(x + 30, y + 1))
          );
        });
        assert.ok(isInSight, name);
      }
    };
    await visit(browser, url, steps, { ...phone, viewport: { width: 390, height: 500 } });
  });

  test('on a phone, labels a plot’s axis, and refuses a ninth line aloud', async (t) => {
    const { url, streams } = await startRouter(t);
    Object.assign(streams.attitude, { roll: 0.6, pitch: -0.6 });
    const steps = async (page) => {
      await page.locator('html').evaluate((html) => {
        const { prototype } = html.ownerDocument.defaultView.CanvasRenderingContext2D;
        const { clearRect, fillText } = prototype;
        prototype.clearRect = function (...area) {
          this.canvas.drawnTexts = [];
          clearRect.apply(this, area);
        };
        prototype.fillText = function (text, ...place) {
          this.canvas.drawnTexts?.push(text);
          fillText.call(this, text, ...place);
        };
      });
      await button(page, 'ATTITUDE').tap();
      for (const name of ['34.38°', '-34.38°']) await button(page, name).dispatchEvent('click');
      await shows(page.locator('.legend'), /roll[^]*pitch/);
      await eventually(async () => {
        const texts = await page.locator('.plot canvas').evaluate((canvas) => canvas.drawnTexts);
        assert.ok(texts.filter((text) => /^-?[\d.]+$/.test(text)).length >= 3, String(texts));
      });

      const readings = panel(page, 'Radio').locator('.plottable');
      const lines = page.locator('.legend li');
      for (let place = 0; place < 6; ++place) {
        await readings.nth(place).dispatchEvent('click');
        await lines.nth(2 + place).waitFor({ state: 'attached' });
      }
      await readings.nth(6).dispatchEvent('click');
      await shows(page.getByRole('alert'), /At most 8 lines/);
      assert.equal(await lines.count(), 8);
      await shows(lines.first(), /ATTITUDE\.roll/);
    };
    await visit(browser, url, steps, phone);
  });
});
