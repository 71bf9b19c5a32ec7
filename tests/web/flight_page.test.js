// The saved report and the viewer, in Chromium.
import assert from 'node:assert/strict';
import { readFileSync, truncateSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import {
  button,
  drawnPixels,
  eventually,
  launchBrowser,
  openTab,
  panel,
  phone,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import {
  crash,
  crashWithMarkup,
  markupAsText,
  mavloom,
  reportOf,
  viewerOf,
  wave,
  written,
} from './flight_logs.js';
import { assertShowsBytesOf, desktop, plot, shownTime } from './workbench.js';

async function followFindingToItsBytes(page, ...paths) {
  const { causes, rules } = JSON.parse(mavloom('analyze', ...paths, '--json'));
  await shows(panel(page, 'Verdict'), /Cause 1, \w+\s+Motor 2/);
  await panel(page, 'Reasons').locator('.quote').first().click();
  await assertShowsBytesOf(page, paths[causes[0].evidence[0].file], causes[0].evidence[0]);

  const rule = rules.findLast(
    ({ state, evidence }) => state === 'triggered' && evidence.length > 0,
  );
  await openTab(page, 'Rules');
  await button(panel(page, 'Rules'), rule.title).click();
  await panel(page, 'Rules').locator('.quote').last().click();
  await assertShowsBytesOf(page, paths[rule.evidence.at(-1).file], rule.evidence.at(-1));
  await openTab(page, 'Story');
  await eventually(async () => assert.ok((await drawnPixels(page)) > 100));
  assert.ok((await panel(page, 'Track').locator('.waypoint').count()) >= 4);
}

async function assertMarkupStaysText(page) {
  await panel(page, 'Events').getByText(markupAsText, { exact: true }).click();
  await page.locator('.parts').getByText(`"${markupAsText}"`).waitFor();
  await openTab(page, 'Parameters');
  await panel(page, 'Parameters').getByText('<img src=x>', { exact: true }).waitFor();
  await page.locator('.top-bar').getByText('<img src=y>.tlog').waitFor();
  assert.equal(await page.locator('img').count(), 0);
  assert.ok(!(await page.locator('main').textContent()).includes('\x1b'));
}

describe('the flight page', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('a report follows a finding to its bytes offline, and keeps markup as text', async () => {
    const log = crashWithMarkup();
    const steps = async (page) => {
      await followFindingToItsBytes(page, log);
      await assertMarkupStaysText(page);
    };
    await visit(browser, reportOf(log), steps, { ...desktop, offline: true });
  });

  test('a report tells the story, the warnings and what to check', async () => {
    const log = crash('bin');
    const [{ story, causes, warnings }] = JSON.parse(mavloom('analyze', log, '--json')).flights;
    const steps = async (page) => {
      await panel(page, 'Verdict').getByText(story).waitFor();
      await page.locator('.checks').getByText(causes[0].check).waitFor();
      assert.equal(await page.locator('details.warning').count(), warnings.length);
    };
    await visit(browser, reportOf(log), steps, desktop);
  });

  test('a report marks the bytes that it leaves out', async () => {
    const steps = async (page) => {
      await shows(panel(page, 'Read from'), /leaves out folders, and the coordinates/);
      await panel(page, 'Track').locator('.waypoint circle').first().click({ force: true });
      await shows(page.locator('.parts'), /Lat\s+\[left out\]/);
      await shows(page.locator('.hex'), /(–\s*){8}/);
    };
    await visit(browser, reportOf(crash('bin')), steps, desktop);
  });

  test('the viewer says that its log has changed', async (t) => {
    const log = written('changed.bin', readFileSync(crash('bin')));
    const { url } = await viewerOf(t, log);
    const steps = async (page) => {
      await shows(panel(page, 'Verdict'), /Motor 2/);
      truncateSync(log);
      await panel(page, 'Reasons').locator('.quote').first().click();
      await shows(page.getByRole('alert'), /changed\.bin: it has changed/);
    };
    await visit(browser, url, steps, desktop);
  });

  test('the viewer does as a report, behind a token, and it says when the program has gone', async (t) => {
    const log = crashWithMarkup();
    const token = '0123456789abcdef';
    const { url, program } = await viewerOf(
      t,
      log,
      '--web-token',
      written('token', Buffer.from(token)),
    );
    const steps = async (page) => {
      await followFindingToItsBytes(page, log);
      await assertMarkupStaysText(page);
      await openTab(page, 'Charts');
      await page.locator('.legend .muted').first().getByText('us').waitFor();
      assert.equal(await program.stop(), 0);
      await button(page, 'Zoom in').click();
      await shows(page.getByRole('alert'), /No answer from mavloom/);
    };
    await visit(browser, `${url}?token=${token}`, steps, desktop);
  });

  test('a report of two joined logs fits a dark phone', async () => {
    const logs = [crash('tlog'), crash('bin')];
    const steps = async (page) => {
      await shows(panel(page, 'Verdict'), /Motor 2/);
      const [quoted] = JSON.parse(mavloom('analyze', ...logs, '--json')).causes[0].evidence;
      await panel(page, 'Reasons').locator('.quote').first().tap();
      await assertShowsBytesOf(page, logs[quoted.file], quoted);
      const { y } = await page.locator('.hex').boundingBox();
      assert.ok(y > 0 && y < phone.viewport.height);
      assert.equal(
        await page.locator('html').evaluate((html) => html.scrollWidth),
        phone.viewport.width,
      );
      assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
    };
    await visit(browser, reportOf(...logs), steps, { ...phone, colorScheme: 'dark' });
  });

  test('a log that was cut in the air says so, and shows what was not assessed', async () => {
    const log = readFileSync(crash('tlog'));
    const [{ offset }] = JSON.parse(
      mavloom('analyze', crash('tlog'), '--json'),
    ).sessions[0].reached.map(({ evidence }) => evidence);
    await visit(
      browser,
      reportOf(written('cut.tlog', log.subarray(0, offset + 2000))),
      async (page) => {
        await shows(panel(page, 'Verdict'), /The log ends before the flight does/);
        await shows(panel(page, 'Verdict'), /\b0 clear/);
        await openTab(page, 'Rules');
        await panel(page, 'Rules').locator('.surface .unassessed').first().waitFor();
      },
    );
  });

  test('a damaged log of two flights lists both, and opens each', async (t) => {
    const [first, second] = ['2', '3'].map((motor) => readFileSync(crash('bin', motor)));
    const log = written('two.bin', first, Buffer.alloc(600, 0xff), second);
    const { causes } = JSON.parse(mavloom('analyze', log, '--json'));
    const steps = async (page) => {
      await shows(panel(page, 'Verdict'), /600\sB of the log could not be read/);
      for (const [flight, motor] of [
        [1, 3],
        [0, 2],
      ]) {
        await page.getByRole('combobox', { name: 'Flight' }).selectOption({ index: flight });
        await shows(panel(page, 'Verdict'), new RegExp(`Cause 1, \\w+\\s+Motor ${motor}`));
        await panel(page, 'Reasons').locator('.quote').first().click();
        const [quoted] = causes.find((cause) => cause.flight === flight).evidence;
        assert.equal(quoted.offset > first.length, flight === 1);
        await assertShowsBytesOf(page, log, quoted);
      }
    };
    await visit(browser, reportOf(log), steps, desktop);
    await visit(browser, (await viewerOf(t, log)).url, steps, desktop);
  });

  test("a field shows its rule's findings, and leads to the signal with the threshold", async (t) => {
    const steps = async (page) => {
      await openTab(page, 'Charts');
      const charts = panel(page, 'Charts');
      await charts.locator('.plot').first().waitFor();
      await page.keyboard.press('c');
      await shows(charts, /Nothing is plotted/);
      await plot(page, 'vehicle_attitude.q[0]');
      await charts.locator('.finding').first().waitFor();
      assert.equal(await charts.locator('.limit').count(), 0);
      await charts.getByRole('button', { name: /: triggered$/ }).click();
      await shows(charts.locator('.limit'), /fault above \d+ deg/);
    };
    await visit(browser, (await viewerOf(t, crash('ulg'))).url, steps, desktop);
  });

  test('any field plots, and a click on its peak leads to that record', async (t) => {
    const log = wave('spike.bin', 100_000, (nth) => (nth === 61_234 ? 50 : Math.sin(nth / 999)));
    const { url } = await viewerOf(t, log.path);
    const steps = async (page) => {
      await shows(panel(page, 'Verdict'), /No flight/);
      await page.keyboard.press('/');
      await page.locator('input:focus').waitFor();
      await page.keyboard.type('wave lev\n');
      const chart = page.getByRole('group', { name: 'Points of WAVE.Level' });
      await eventually(async () => assert.ok((await drawnPixels(page)) > 100));
      const [from, to] = await shownTime(page);
      const { x, y, width } = await chart.boundingBox();
      const xOf = (time) => x + (width * (time - from)) / (to - from);
      await page.mouse.click(xOf(62.234) + 3, y + 5);
      const record = (nth) => ({ offset: log.offsetOf(nth), length: 15, field: 'Level' });
      await assertShowsBytesOf(page, log.path, record(61_234));
      await shows(panel(page, 'Evidence'), /62\.234\ss WAVE\.Level is 50/);

      await page.mouse.move(xOf(60), y + 50);
      await page.mouse.down();
      await page.mouse.move(xOf(70), y + 50, { steps: 2 });
      await page.mouse.up();
      await eventually(async () =>
        assert.deepEqual((await shownTime(page)).map(Math.round), [60, 70]),
      );

      // Close enough, a chart holds every point, and the arrows walk along them.
      const closeUp = page.waitForResponse(
        async (response) => (await response.json()).times?.length < 150,
      );
      for (let times = 0; times < 8; times++) await page.keyboard.press('+');
      await closeUp;
      await eventually(async () => {
        await chart.press('ArrowRight');
        await shows(panel(page, 'Evidence'), /62\.2[34]\d\ss WAVE\.Level is -0/);
      });
      await openTab(page, 'Messages');
      await shows(page.getByRole('table', { name: 'Records' }), /62\.2[34]\d\s+WAVE\s+TimeUS/);
    };
    await visit(browser, url, steps, desktop);
  });

  test('the stream is filtered by type, and a tick leads to its record', async (t) => {
    const { url } = await viewerOf(t, crash('tlog'));
    const steps = async (page) => {
      await openTab(page, 'Messages');
      const messages = panel(page, 'Messages');
      await messages.getByRole('searchbox').fill('vibration');
      await eventually(async () => assert.equal(await messages.locator('.strip').count(), 1));
      await shows(messages.locator('tr.row').first(), /VIBRATION/);
      await messages.locator('.strip .surface').click();
      await shows(panel(page, 'Evidence'), /VIBRATION\s+1\/1/);
      await messages.getByRole('button', { name: /^VIBRATION \d/ }).click();
      await messages.getByRole('img', { name: 'Sample rate' }).waitFor();
      await messages.locator('.opened .surface').hover();
      await shows(messages.locator('.opened .legend'), /Sample rate\s+2\s+Hz/);
      await button(messages, 'vibration_z').click();
      await openTab(page, 'Charts');
      await panel(page, 'Charts').getByRole('img', { name: 'VIBRATION.vibration_z' }).waitFor();
    };
    await visit(browser, url, steps, desktop);
  });
});
