// With several flights or logs open, each shows only what is its own.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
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
import { crash, reportOf, viewerOf, written } from './flight_logs.js';
import { banner, hop, textLog } from './text_log.js';
import { desktop } from './workbench.js';

const flights = (page) => page.getByRole('combobox', { name: 'Flight', exact: true });

describe('several flights', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('each has its own events, waypoints and reached waypoints', async () => {
    const item = (seconds, CNum) => [
      seconds,
      'CMD',
      { CNum, CId: 16, Lat: 47 + CNum / 1e4, Lng: 8, Alt: 10 },
    ];
    const reached = (seconds, number) => [
      seconds,
      'MSG',
      { Message: `Reached command #${number}` },
    ];
    const more = (seconds) => ({ POS: { Lat: 47 + seconds / 1e6, Lng: 8, Alt: 1 } });
    const log = textLog('missions.log', [
      banner(),
      ...[0, 1].map((number) => item(2, number)),
      ...hop({ armed: 3, takeoff: 4, more }),
      ...[0, 1, 2].map((number) => item(40, number)),
      ...hop({ armed: 50, takeoff: 52, more }),
      reached(55, 1),
    ]);
    const steps = async (page) => {
      for (const [index, counts] of [
        [0, [2, 0, 0]],
        [1, [3, 1, 1]],
      ]) {
        await flights(page).selectOption({ index });
        const counted = [
          page.locator('.map .waypoint'),
          page.locator('.map .waypoint.reached'),
          panel(page, 'Events').getByText('Reached waypoint 1'),
        ];
        await eventually(async () =>
          assert.deepEqual(await Promise.all(counted.map((each) => each.count())), counts),
        );
      }
    };
    await visit(browser, reportOf(log), steps, desktop);
  });

  test("a report's gain in height counts from the record of the takeoff", async () => {
    // The reading at the takeoff is not the lowest or highest of its slice, so thinning drops it.
    const flight = (takeoff) => {
      const heightAt = (seconds) =>
        seconds === takeoff
          ? 1
          : seconds === takeoff + 5
            ? 20
            : 3 * (Math.round(seconds * 200) % 2);
      const heights = Array.from({ length: 2400 }, (_, nth) => takeoff - 1 + nth / 200).map(
        (seconds) => [seconds, 'CTUN', { Alt: heightAt(seconds) }],
      );
      const others = hop({ armed: takeoff - 1, takeoff }).filter(([, type]) => type !== 'CTUN');
      return [...others, ...heights];
    };
    const log = textLog('dense.log', [banner(), ...flight(4), ...flight(52)]);
    await visit(browser, `${reportOf(log)}#tab=compare`, (page) =>
      shows(panel(page, 'Key figures'), /height gained\s+19\.0\sm\s+19\.0\sm/),
    );
  });

  test("a log's damage and records are not given to the other log", async (t) => {
    const damaged = written('damaged.bin', readFileSync(crash('bin', '3')), Buffer.alloc(900, 1));
    const { url } = await viewerOf(t, crash('bin'), damaged);
    const steps = async (page) => {
      await flights(page).selectOption({ index: 0 });
      await page.locator('[data-motor="2"]').waitFor();
      assert.doesNotMatch(await panel(page, 'Verdict').innerText(), /could not be read/);
      await openTab(page, 'Compare');
      await shows(panel(page, 'Flight B'), /900\sB of the log could not be read/);
      const tilts = page.getByRole('row', { name: /Greatest tilt/ }).getByRole('button');
      await tilts.first().click();
      await button(page, 'Show among the records').waitFor();
      await tilts.last().click();
      await shows(panel(page, 'Evidence'), /damaged\.bin/);
      assert.equal(await button(page, 'Show among the records').count(), 0);
    };
    await visit(browser, url, steps, desktop);
  });
});
