// The map of the flight page, in a browser.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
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
import { sharedPath } from '../support/program.js';
import { crash, reportOf, viewerOf } from './flight_logs.js';
import { scriptedLog } from './replay_logs.js';

const tipOver = sharedPath('corpus/dataflash/copter45-tip-over.bin');
const withoutShared = !existsSync(tipOver) && '../shared is absent';
const tileAddress = /^https:\/\/tile\.openstreetmap\.org\/(\d+)\/(\d+)\/(\d+)\.png$/;
const tile = { contentType: 'image/svg+xml', body: '<svg xmlns="http://www.w3.org/2000/svg"/>' };

const boxesOf = async (locator) =>
  Promise.all((await locator.all()).map((each) => each.boundingBox()));
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Checks that the marks are in the key, and that each has a whole label on the map. */
async function assertMarks(page, captions) {
  const track = panel(page, 'Track');
  const marks = track.locator('.map .flight-mark');
  await eventually(async () => assert.equal(await marks.count(), captions.length));
  for (const [nth, text] of (await marks.allTextContents()).entries()) {
    assert.match(text, captions[nth]);
    assert.equal(
      await button(track.getByRole('list', { name: 'Key' }), text.split(' · ')[0]).count(),
      1,
    );
  }
  const map = await track.locator('.map').boundingBox();
  const labels = await boxesOf(marks.locator('rect'));
  for (const [nth, box] of labels.entries()) {
    assert.ok(box.x >= map.x && box.x + box.width <= map.x + map.width);
    assert.ok(box.y >= map.y && box.y + box.height <= map.y + map.height);
    assert.ok(!labels.slice(0, nth).some((other) => overlap(box, other)));
  }
}

describe('the map', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('takeoff, the cause and the accident are labelled, and a report without the location offers no streets', () =>
    visit(browser, reportOf(crash('bin')), async (page) => {
      await assertMarks(page, [/^Takeoff/, /^Onset: Motor 2/, /^Loss of control/, /^Impact/]);
      await shows(panel(page, 'Track').getByRole('list', { name: 'Key' }), /AUTO/);
      assert.equal(await page.getByRole('button', { name: /streets/ }).count(), 0);
    }));

  test('an accident at the spot of the takeoff has its own label', { skip: withoutShared }, () =>
    visit(browser, reportOf(tipOver), (page) =>
      assertMarks(page, [
        /^Takeoff · 320\.3/,
        /^Onset: Compass · 320\.3/,
        /^Loss of control · 387\.6/,
      ]),
    ),
  );

  test('pointing shows the vehicle with its heading, a click shows the bytes, and a gap is left open', async (t) => {
    const log = scriptedLog('gap', (time) => ({ yaw: 90, hasPosition: time < 20 || time > 24 }));
    await visit(browser, (await viewerOf(t, log)).url, async (page) => {
      const map = panel(page, 'Track').locator('.map');
      assert.equal((await map.locator('.whole').getAttribute('d')).match(/M/g).length, 2);
      await map.hover();
      await eventually(async () =>
        assert.match(await map.locator('.vehicle').getAttribute('transform'), /rotate\(90/),
      );
      await map.click();
      // The middle of the flight lies 16.5 m north of 47 degrees.
      await shows(panel(page, 'Evidence'), /Position 47\.0001[45]\d*, 8\.5[^]*POS/);
    });
  });

  test('streets are fetched only after a click, which is not remembered', async () => {
    const url = reportOf(
      scriptedLog('north', () => ({})),
      '--with-location',
    );
    const steps = async (page) => {
      const asked = [];
      let isReachable = true;
      page.on('request', (request) => request.isNavigationRequest() || asked.push(request.url()));
      await page.route(tileAddress, (route) => (isReachable ? route.fulfill(tile) : route.abort()));
      const track = panel(page, 'Track');
      const consent = track.getByRole('button', {
        name: /tells tile\.openstreetmap\.org this position/,
      });
      await page.reload();
      await track.getByTitle('Enlarge the track').click();
      const stored = () =>
        page.evaluate(() => [globalThis.location.href, { ...localStorage }, { ...sessionStorage }]);
      const before = await stored();
      assert.deepEqual(asked, []);

      await consent.click();
      await track.getByRole('link', { name: /OpenStreetMap contributors/ }).waitFor();
      await track.locator('.grid').waitFor({ state: 'detached' });
      // By the tile formula, 47.00015 N, 8.5 E lies in this one.
      assert.ok(asked.includes('https://tile.openstreetmap.org/19/274523/184405.png'), `${asked}`);
      assert.deepEqual(await stored(), before);

      await button(track, 'Hide the streets').click();
      await track.getByTitle('Shrink the track').click({ clickCount: 6 });
      isReachable = false;
      await consent.click();
      await shows(track.getByRole('status'), /could not be loaded/);
      assert.equal(await track.locator('.grid').count(), 1);

      await page.reload();
      asked.length = 0;
      await consent.waitFor();
      await track.getByTitle('Enlarge the track').click();
      assert.deepEqual(asked, []);
    };
    await visit(browser, url, steps, { offline: true, allows: tileAddress });
  });
});
