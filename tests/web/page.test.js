import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import {
  button,
  drawnPixels,
  eventually,
  launchBrowser,
  panel,
  phone,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { sharedPath, startProgram, tempFolder } from '../support/program.js';
import {
  cellsOf,
  frameOf,
  markupAsText,
  messageRows,
  namesIn,
  startRouter,
  statusText,
} from './live_page.js';

const realLog = sharedPath('corpus/tlog/mavproxy-2015-copter-sik-battery.tlog');
const withoutShared = !existsSync(realLog) && '../shared is absent';

async function assertMarkupStaysText(page) {
  await page
    .getByRole('button', { name: /^STATUSTEXT/ })
    .last()
    .click();
  await page.locator('.fields').getByText(markupAsText, { exact: true }).waitFor();
  assert.equal(await page.locator('img').count(), 0);
  assert.ok(!(await page.locator('main').textContent()).includes('\x1b'));
}

describe('the live page', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('shows a real flight, with markup in it as text', { skip: withoutShared }, async (t) => {
    const log = readFileSync(realLog);
    const path = join(tempFolder(t), 'flight.tlog');
    const stamp = log.subarray(0, 8);
    writeFileSync(path, Buffer.concat([stamp, frameOf(statusText, 0, [200, 1]), log]));
    const port = await startProgram(t, ['inspect', path, '--web', '0']).port('web');

    await visit(browser, `http://127.0.0.1:${port}/`, async (page) => {
      await assertMarkupStaysText(page);
      await button(page, 'ATTITUDE').click();
      await shows(page.locator('.fields').first(), /roll\s+-?\d+\.\d\d°/);
      await shows(panel(page, 'Radio'), /Local signal\s+\d+\s+raw/);
      await shows(panel(page, 'Share of the link'), /[A-Z_]+ 1\/1\s+\d+\s%/);
      await shows(page.locator('.tile').first(), /Received\s+[1-9]/);
      await shows(panel(page, 'Vehicle 1/1'), /ArduCopter[^]*Battery\s+\d+\.\d\sV/);
      await shows(panel(page, 'Frames'), /Delivered\s+[1-9][^]*Dropped\s+0\s+0/);
      assert.doesNotMatch(await panel(page, 'Links').innerText(), /dropped/);
    });
  });

  test('keeps markup from a live vehicle as text', async (t) => {
    await visit(browser, (await startRouter(t)).url, assertMarkupStaysText);
  });

  test('sorts and filters the table, striped in its current order', async (t) => {
    await visit(browser, (await startRouter(t)).url, async (page) => {
      const assertRows = (expected) =>
        eventually(async () => {
          assert.deepEqual(await namesIn(page), expected);
          const stripes = await messageRows(page).evaluateAll((rows) =>
            rows.map((row) => row.computedStyleMap().get('background-color').toString()),
          );
          stripes.forEach((colour, place) => assert.equal(colour === stripes[0], place % 2 === 0));
        });
      await assertRows(['HEARTBEAT', 'ATTITUDE', 'RADIO_STATUS', 'STATUSTEXT']);
      await page.getByRole('button', { name: /^Message/ }).click();
      await assertRows(['ATTITUDE', 'HEARTBEAT', 'RADIO_STATUS', 'STATUSTEXT']);
      await page.getByRole('button', { name: /^Message/ }).click();
      await assertRows(['STATUSTEXT', 'RADIO_STATUS', 'HEARTBEAT', 'ATTITUDE']);
      await page.getByRole('searchbox').fill('status');
      await assertRows(['STATUSTEXT', 'RADIO_STATUS', 'HEARTBEAT']); // It has a system_status.
      await page.getByRole('searchbox').fill('1/1 roll');
      await assertRows(['ATTITUDE']);
    });
  });

  test('plots a number that is clicked, and stops when its stream does', async (t) => {
    const { url, streams } = await startRouter(t);
    await visit(browser, url, async (page) => {
      await button(page, 'ATTITUDE').click();
      await button(page, '14.32°').click();
      const legend = page.locator('.legend');
      await shows(legend, /ATTITUDE\.roll\s+14\.32°/);
      await eventually(async () => assert.ok((await drawnPixels(page)) > 20));

      streams.attitude.roll = 1.5;
      await shows(legend, /85\.94°/);
      delete streams.attitude;
      await shows(legend, /roll\s+–/);
      await shows(messageRows(page).filter({ hasText: 'ATTITUDE' }), /stale[^]*\s0\.0\s/);

      await button(page, 'Clear').click();
      await legend.waitFor({ state: 'detached' });
    });
  });

  test('shows the radio raw, zero as a reading, and nothing once it is silent', async (t) => {
    const { url, streams } = await startRouter(t);
    await visit(browser, url, async (page) => {
      const radio = panel(page, 'Radio');
      await eventually(async () =>
        assert.deepEqual(await cellsOf(radio.locator('tr.row')), [
          ['Local signal', '190', 'raw'],
          ['Remote signal', 'unavailable', 'raw'],
          ['Local noise', '0', 'raw'],
          ['Remote noise', '41', 'raw'],
          ['Free buffer', '97', '%'],
          ['Receive errors', '0.0', 'packets/s'],
          ['Transmit errors', 'unavailable', 'packets/s'],
          ['Corrected', '3', 'packets'],
        ]),
      );
      await radio.getByText('How to test on the bench').click();
      await shows(radio, /proves no flight range/);
      delete streams.radio;
      await shows(radio, /No radio has reported/);
    });
  });

  test('draws the links, and switches everything to the one chosen', async (t) => {
    const { url, startStation } = await startRouter(t);
    await visit(browser, url, async (page) => {
      await shows(page.locator('.link-card[aria-pressed=true]'), /^air[^]*in [1-9][^]*1\/1/);
      await startStation();
      const ground = page.getByRole('button', { name: /^ground/ });
      await shows(ground, /255\/190\s+\d+ dropped: read-only link/);
      await ground.click();
      await shows(panel(page, 'Frames'), /Latest: HEARTBEAT from 255\/190 to everyone/);
      assert.deepEqual(await namesIn(page), ['HEARTBEAT']);
      await shows(panel(page, 'Radio'), /No radio has reported/);

      await page.reload();
      await shows(page.locator('.link-card[aria-pressed=true]'), /^ground/);
    });
  });

  test('shows what the doctor finds, with its fix', async (t) => {
    const { url, streams } = await startRouter(t);
    for (const name of ['attitude', 'radio', 'statusText']) delete streams[name];
    await visit(browser, url, async (page) => {
      await shows(panel(page, 'Doctor'), /Cannot tell/);
      await shows(panel(page, 'Doctor'), /Faulty\s+No streams are requested[^]+Fix: \S/);
    });
  });

  test('works from the keyboard', async (t) => {
    const { url, streams } = await startRouter(t);
    await visit(browser, url, async (page) => {
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      await button(page, 'STATUSTEXT').waitFor();
      await press('/', 'ArrowDown', 'ArrowDown', 'Enter', 'ArrowRight', 'ArrowRight', 'Enter');
      await shows(page.locator('.fields'), /roll\s+14\.32°/);
      await shows(page.locator('.legend'), /ATTITUDE Hz/);

      await press('p');
      await shows(page.getByRole('status'), /Paused/);
      streams.attitude.roll = 2;
      await eventually(async () => {
        const { messages } = await (await page.request.get(`${url}api/snapshot`)).json();
        assert.equal(messages[1].fields.roll, 2);
      });
      assert.match(await page.locator('.fields').innerText(), /roll\s+14\.32°/);
      await press('p');
      await shows(page.locator('.fields'), /roll\s+114\.59°/);

      await press('t');
      assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
      await press(']');
      await shows(panel(page, 'Messages'), /Nothing has arrived/);
      await press('?');
      await shows(page.getByRole('dialog'), /Pause or resume/);
    });
  });

  test('fits a phone, follows its theme, and passes the token on', async (t) => {
    const tokenFile = join(tempFolder(t), 'token');
    writeFileSync(tokenFile, 'a&b=0123456789+abcdef');
    const { url } = await startRouter(t, '--web-token', tokenFile);
    const steps = async (page) => {
      await button(page, 'ATTITUDE').tap();
      await button(page, '14.32°').tap();
      await page.locator('.plot canvas').waitFor();
      await button(page.getByRole('navigation'), 'Radio').tap();
      assert.ok((await panel(page, 'Radio').boundingBox()).y < 200);
      const root = page.locator('html');
      assert.equal(await root.evaluate((html) => html.scrollWidth), phone.viewport.width);
      assert.equal(await root.getAttribute('data-theme'), 'dark');
    };
    const token = encodeURIComponent(readFileSync(tokenFile, 'utf8'));
    await visit(browser, `${url}?token=${token}`, steps, { ...phone, colorScheme: 'dark' });
  });

  test('says when the program has gone, and recovers when it is back', async (t) => {
    const { url, router } = await startRouter(t);
    await visit(browser, url, async (page) => {
      await button(page, 'ATTITUDE').waitFor();
      assert.equal(await router.stop(), 0);
      await shows(page.getByRole('status'), /Disconnected/);
      await shows(page.getByRole('alert'), /last reading/);

      startProgram(t, ['route', 'udpin:127.0.0.1:0?name=other', '--web', new URL(url).port]);
      await shows(page.locator('.link-card[aria-pressed=true]'), /^other/);
      await shows(page.getByRole('status'), /Live/);
    });
  });
});
