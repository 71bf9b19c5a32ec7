// The Parameters tab, in Chromium.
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
import { crashWithMarkup, reportOf, viewerOf } from './flight_logs.js';
import { banner, hop, parameter, rowsOf, textLog } from './text_log.js';

const assertRows = (page, rows) =>
  eventually(async () => assert.deepEqual(await rowsOf(panel(page, 'Parameters')), rows));

const twoFlights = () =>
  textLog('tuned.log', [
    banner(),
    parameter(1, 'PLAIN', 3, 3),
    parameter(1, 'GAIN', 0.135, 0.135),
    parameter(1, 'RTL_ALT', 2000, 1500),
    parameter(1, '7', 1, NaN),
    ...hop({ armed: 3, takeoff: 4 }),
    parameter(8, 'GAIN', 0.2, NaN),
    parameter(17, 'RTL_ALT', 1500, NaN),
    ...hop({ armed: 20, takeoff: 21 }),
    parameter(33, 'PLAIN', 4, NaN),
  ]);

describe('the parameters', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('each flight of a saved report has the values that it flew with, and their marks', async () => {
    await visit(browser, `${reportOf(twoFlights())}#tab=parameters`, async (page) => {
      const flights = page.getByRole('combobox', { name: 'Flight', exact: true });
      await flights.selectOption({ index: 0 });
      const changed = ['GAIN 0.135', '→ 0.2 at 8.0 s'];
      await assertRows(page, ['7 1 not logged', ...changed, 'PLAIN 3', 'RTL_ALT 2000 1500']);
      await button(page, 'Changed in flight · 1').click();
      await assertRows(page, changed);
      await button(page, 'Not at default · 1').click();
      await assertRows(page, ['RTL_ALT 2000 1500']);

      await flights.selectOption({ index: 1 });
      await assertRows(page, ['GAIN 0.2 0.135']);
      assert.equal(await page.locator('.row.off-default').count(), 1);
    });
  });

  test('the address holds the search, and a value leads to its own record', async (t) => {
    const { url } = await viewerOf(t, twoFlights());
    await visit(browser, `${url}#tab=parameters&parameter=rtl`, async (page) => {
      const flights = page.getByRole('combobox', { name: 'Flight', exact: true });
      const evidence = panel(page, 'Evidence');
      await flights.selectOption({ index: 0 });
      await assertRows(page, ['RTL_ALT 2000 1500']);
      await button(page, '2000').click();
      await shows(evidence, /PARM.*1000000.*RTL_ALT.*2000/s);
      await flights.selectOption({ index: 1 });
      await button(page, '1500').click();
      await shows(evidence, /PARM.*17000000.*RTL_ALT.*1500/s);
    });
  });

  test('a log without defaults says so, and offers no list of those that differ', async () => {
    const records = [banner(), parameter(1, 'GAIN', 3), ...hop({ armed: 3, takeoff: 4 })];
    await visit(
      browser,
      `${reportOf(textLog('old.log', records))}#tab=parameters`,
      async (page) => {
        await assertRows(page, ['GAIN 3']);
        await shows(panel(page, 'Parameters'), /does not tell the defaults/);
        assert.equal(await page.getByText('Not at default').count(), 0);
      },
    );
  });

  test('a value that a tlog first gives in flight is not taken for that of the arming', async () => {
    await visit(browser, `${reportOf(crashWithMarkup())}#tab=parameters&parameter=img`, (page) =>
      shows(panel(page, 'Parameters'), /<img src=x>\s+0\s+First reported at .* different before/),
    );
  });
});
