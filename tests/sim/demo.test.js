import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  eventually,
  launchBrowser,
  panel,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { buildPath, startProgram, tempFolder } from '../support/program.js';

const quickFlight = ['--speed', '3', '--at', '20', '--motor', '3'];
const portAfter = async (demo, words) => Number((await demo.said(words)).match(/:(\d+)\/?$/)[1]);

test('the demo leads from the live page to the analysis', { skip: withoutBrowser }, async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const folder = tempFolder(t);
  const demo = startProgram(t, ['demo', ...quickFlight, '--record', folder, '--web', '0']);

  let viewer;
  await visit(browser, `http://127.0.0.1:${await demo.port('web')}/`, async (page) => {
    const banner = page.locator('.pinned .banner');
    await shows(banner, /This is a simulation\. Motor 3 will fail in \d+ s/);
    await shows(panel(page, 'Vehicle 1/1'), /ArduCopter/);
    await shows(panel(page, 'Frames'), /All\s+[1-9]/);
    assert.doesNotMatch(await page.innerText('main'), /link down/);
    // The page grows as its panels fill, so it is scrolled until its top is well out of sight.
    const scrollDown = () =>
      eventually(async () => {
        await page.locator('html').evaluate((html) => html.scrollTo(0, html.scrollHeight));
        assert.ok((await panel(page, 'Vehicle 1/1').boundingBox()).y < -100, 'it is scrolled');
      });
    await scrollDown();
    await shows(page.getByRole('alert'), /simulation\. Motor 3 has failed/);

    const link = page.getByRole('alert').getByRole('link');
    viewer = await link.getAttribute('href');
    await scrollDown();
    const { y } = await link.boundingBox();
    assert.ok(y > 0 && y < 150, `the link is at ${y} px`);
    assert.doesNotMatch(await panel(page, 'Doctor').textContent(), /--[a-z]/);
  });
  await browser.newPage().then(async (page) => {
    await page.goto(viewer);
    await eventually(async () => assert.match(await page.innerText('body'), /motor 3/i));
  });
  assert.equal(await demo.stop(), 0);

  const [report, log] = readdirSync(folder).sort();
  assert.match(readFileSync(join(folder, report), 'utf8'), /motor 3/i);
  const analysis = execFileSync(buildPath('mavloom'), ['analyze', '--json', join(folder, log)]);
  const [{ kind, motor }] = JSON.parse(analysis).causes;
  assert.deepEqual({ kind, motor }, { kind: 'motor', motor: 3 });
});

test('a second demo finds other ports, and a station hears it', async (t) => {
  const start = async () => {
    const demo = startProgram(t, ['demo', '--record', tempFolder(t)]);
    return [await demo.port('web'), await portAfter(demo, 'Connect a station')];
  };
  const ports = [...(await start()), ...(await start())];
  assert.equal(new Set(ports).size, 4);

  const station = connect(ports[3], '127.0.0.1');
  const [bytes] = await once(station, 'data');
  station.destroy();
  assert.equal(bytes[0], 0xfd);
});
