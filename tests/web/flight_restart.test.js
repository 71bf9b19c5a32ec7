// A page that stays open while its viewer fails, stops, or is started again.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import {
  button,
  eventually,
  launchBrowser,
  openTab,
  panel,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { shownBytes, wideDesk } from './chart_steps.js';
import { withCharts } from './workbench.js';
import { crash, viewerOf, written } from './flight_logs.js';

const clickQuote = (page) => page.locator('.quote').first().click();

describe('an open viewer', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  /** Gives `steps` the page, a way to stop the viewer, and one to start another on its port. */
  async function visitViewer(t, address, steps) {
    const { url, program } = await viewerOf(t, crash('bin'));
    const start = (...args) => viewerOf(t, ...args, '--web', new URL(url).host);
    await visit(browser, address(url), (page) => steps(page, program.stop, start), wideDesk);
  }

  const thresholds = () => written('own.ini', Buffer.from('[vibration.high]\nthreshold = 1\n'));
  for (const [what, argsOf, motor] of [
    ['another log', () => [crash('bin', '3')], 3],
    ['other thresholds', () => [crash('bin'), '--thresholds', thresholds()], 2],
  ]) {
    test(`says so when it is started again with ${what}, and shows none of its bytes`, (t) =>
      visitViewer(t, String, async (page, stop, start) => {
        await shows(panel(page, 'Verdict'), /Motor 2/);
        await page.waitForLoadState('networkidle');
        await stop();
        await start(...argsOf());
        const statuses = new Set();
        page.on('response', (response) => statuses.add(response.status()));
        // The page may have noticed by itself already, and then it has no quote left to click.
        await page.locator('.quote').evaluateAll((quotes) => quotes[0]?.click());
        await shows(page.getByRole('alert'), /^The log has changed/);
        assert.ok(!statuses.has(200));
        assert.equal(await page.locator('.hex, .plot').count(), 0);

        await button(page, 'Reload').click();
        await shows(panel(page, 'Verdict'), RegExp(`Motor ${motor}`));
        await clickQuote(page);
        await page.locator('.hex').waitFor();
      }));
  }

  test('goes on by itself when the same log is back', (t) =>
    visitViewer(t, String, async (page, stop, start) => {
      await clickQuote(page);
      await page.locator('.hex').waitFor();
      const first = await shownBytes(page);
      await stop();
      await button(page, 'Next record in the file').click();
      await shows(page.getByRole('alert'), /No answer from mavloom/);
      await page.locator('.hex').waitFor({ state: 'detached' });

      await start(crash('bin'));
      await page.locator('.hex').waitFor();
      assert.notEqual(await shownBytes(page), first);
      await page.getByRole('alert').waitFor({ state: 'detached' });
    }));

  test("keeps a wrong expression to its chart, and a failure in view of others' successes", (t) =>
    visitViewer(
      t,
      (url) => withCharts(url, 'ATT.Nothing', 'ATT.Roll'),
      async (page) => {
        await shows(page.locator('.line-error'), /^[^\\]+$/);
        assert.equal(await page.getByRole('alert').count(), 0);

        const body = 'there is not enough memory';
        await page.route('**/api/ticks*', (route) => route.fulfill({ status: 503, body }));
        await openTab(page, 'Messages');
        await shows(page.getByRole('alert'), /not enough memory/);
        await button(page, 'Last').click();
        await shows(page.locator('.pager'), /to ([\d,]+) of \1/);
        assert.equal(await page.getByRole('alert').innerText(), body);

        await page.unrouteAll();
        await page.keyboard.press('+');
        await eventually(async () => assert.equal(await page.getByRole('alert').count(), 0));
      },
    ));
});
