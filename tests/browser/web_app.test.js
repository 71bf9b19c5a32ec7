// The web app, opened from its file without a network. `make test-web-app` builds and runs it.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, truncateSync } from 'node:fs';
import { basename } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { button, eventually, launchBrowser, openTab, shows, visit } from '../support/browser.js';
import { buildPath } from '../support/program.js';
import { crash, mavloom, pathOf, written } from '../web/flight_logs.js';
import { shownTime } from '../web/workbench.js';

const address = pathToFileURL(buildPath('mavloom-viewer.html')).href;
const browser = await launchBrowser();
after(() => browser.close());

const inApp = (steps) => visit(browser, address, steps, { offline: true, allows: /^blob:/ });
const choose = (page, ...paths) => page.locator('input[type=file]').first().setInputFiles(paths);
const heading = (page) => page.locator('.top-bar b');
const problem = (page) => page.getByRole('alert');

async function open(page, ...paths) {
  await choose(page, ...paths);
  const names = paths.map((path) => basename(path)).join(' + ');
  await eventually(async () => assert.equal(await heading(page).innerText(), names));
  await page.locator('[data-cause]').first().waitFor();
}

/** Runs `analyze` where the logs are, so that it knows them by the names that a browser gives. */
const analyze = (paths, ...flags) =>
  spawnSync(buildPath('mavloom'), ['analyze', ...paths.map((path) => basename(path)), ...flags], {
    cwd: pathOf(''),
    encoding: 'utf8',
    maxBuffer: 1e8,
  });

async function assertNativeCauses(page, ...paths) {
  const { causes } = JSON.parse(analyze(paths, '--json').stdout);
  assert.deepEqual([causes[0].kind, causes[0].motor], ['motor', 2]);
  const first = page.locator('[data-cause]').first();
  assert.equal(await first.getAttribute('data-cause'), causes[0].kind);
  assert.equal(await first.getAttribute('data-motor'), String(causes[0].motor));
}

async function savedReport(page, withLocation = false) {
  await button(page, 'Save report').click();
  const location = page.getByRole('checkbox', { name: /where the flight took place/ });
  assert.equal(await location.isChecked(), false);
  await location.setChecked(withLocation);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Save').click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

// Two C libraries may round the last bit of a sine differently, which an arc cosine magnifies.
function assertAlike(actual, expected, path) {
  if (typeof actual === 'number' && typeof expected === 'number') {
    assert.ok(Math.abs(actual - expected) <= 1e-5, path);
  } else if (typeof actual === 'object' && actual && expected) {
    assert.deepEqual(Object.keys(actual), Object.keys(expected), path);
    for (const key in expected) assertAlike(actual[key], expected[key], `${path}.${key}`);
  } else {
    assert.equal(actual, expected, path);
  }
}

function assertNativeReport(html, paths, ...flags) {
  assert.equal(analyze(paths, '--html', 'report.html', ...flags).status, 0);
  const [actual, expected] = [html, readFileSync(pathOf('report.html'), 'utf8')].map((each) =>
    each.match(/^(.*?id="data">)(.*?)(<\/script>.*)$/s),
  );
  assert.ok(actual[1] + actual[3] === expected[1] + expected[3], 'The pages differ.');
  assertAlike(JSON.parse(actual[2]), JSON.parse(expected[2]), 'data');
}

function crashAsText() {
  const lines = mavloom('log', 'dump', crash('bin'), '--format', 'jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map(({ type, fields }) => `${[type, ...Object.values(fields)].join(', ')}\n`);
  return written('crash2.log', Buffer.from(lines.join('')));
}

function packed(name, flags, ...paths) {
  const files = paths.map((path) => basename(path));
  execFileSync('cmake', ['-E', 'tar', flags[0], name, ...flags.slice(1), ...files], {
    cwd: pathOf(''),
  });
  return pathOf(name);
}

test('the view outlasts the adding of the other log of the flight', () =>
  inApp(async (page) => {
    await open(page, crash('tlog'));
    await button(page, 'Zoom in').click();
    await eventually(() => assert.match(page.url(), /time\./));
    const time = await shownTime(page);
    const chooser = page.waitForEvent('filechooser');
    await button(page, 'Add a log').click();
    await (await chooser).setFiles(crash('bin'));
    await shows(page.locator('.verdict'), /joined as one boot/);
    assert.deepEqual(await shownTime(page), time);
    assert.equal(await problem(page).count(), 0);
  }));

test('each format gives the verdict and the saved report that the program gives', () =>
  inApp(async (page) => {
    const gzipped = written('crash2.ulg.gz', gzipSync(readFileSync(crash('ulg'))));
    const pair = [crash('tlog'), crash('bin')];
    for (const logs of [[pair[0]], [pair[1]], [crashAsText()], [crash('ulg')], [gzipped], pair]) {
      await open(page, ...logs);
      await assertNativeCauses(page, ...logs);
      assertNativeReport(await savedReport(page), logs);
    }
    assertNativeReport(await savedReport(page, true), pair, '--with-location');
  }));

test('archives open, and one with two logs gives both', () =>
  inApp(async (page) => {
    const flagsByName = {
      'a.zip': ['cf', '--format=zip'],
      'a.7z': ['cf', '--format=7zip'],
      'a.tar.xz': ['cJf'],
      'a.tar.bz2': ['cjf'],
      'a.tar.zst': ['cf', '--zstd'],
    };
    for (const [name, flags] of Object.entries(flagsByName)) {
      await open(page, packed(name, flags, crash('tlog')));
      assert.equal(await page.locator('[data-cause]').first().getAttribute('data-motor'), '2');
    }
    await choose(page, packed('two.zip', flagsByName['a.zip'], crash('tlog'), crash('bin')));
    await shows(heading(page), /^crash2.tlog \+ crash2.bin$/);
  }));

test('every tab is answered, also on a host that serves the page by plain HTTP', () =>
  inApp(async (page) => {
    const hosted = 'http://viewer.test/';
    await page.route(hosted, (route) => route.fulfill({ path: buildPath('mavloom-viewer.html') }));
    await page.goto(hosted);
    assert.equal(await page.evaluate(() => typeof crypto.subtle), 'undefined');
    await open(page, crash('bin'));
    for (const tab of await page.getByRole('tab').all()) {
      await tab.click();
      await eventually(async () => assert.equal(await tab.getAttribute('aria-selected'), 'true'));
    }
    // The worker answers in order, so it has survived the tabs' questions if it answers this.
    assertNativeReport(await savedReport(page), [crash('bin')]);
    assert.deepEqual(await page.locator('.notices .banner').allInnerTexts(), []);
  }));

async function drop(page, path, target) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      const transfer = new globalThis.DataTransfer();
      transfer.items.add(new File([bytes], name));
      return transfer;
    },
    [basename(path), readFileSync(path, 'base64')],
  );
  await page.dispatchEvent('main', 'dragover', { dataTransfer });
  await page.getByRole('heading', { name: target, exact: true }).dispatchEvent('drop', {
    dataTransfer,
  });
}

test('a log is dropped, and others are added to it, even under the same name', () =>
  inApp(async (page) => {
    await drop(page, crash('tlog'), 'Drop to open');
    await shows(heading(page), /^crash2.tlog$/);
    await drop(page, crash('bin'), 'Add');
    await shows(heading(page), /^crash2.tlog \+ crash2.bin$/);

    mkdirSync(pathOf('other'));
    copyFileSync(crash('bin', '3'), pathOf('other/crash2.bin'));
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      button(page, 'Add a log').click(),
    ]);
    await chooser.setFiles(pathOf('other/crash2.bin'));
    await shows(heading(page), /^crash2.tlog \+ crash2.bin \+ crash2.bin \(2\)$/);
    await drop(page, crash('ulg'), 'Open instead');
    await shows(heading(page), /^crash2.ulg$/);
  }));

test('the view waits in the address for its log, and goes with it', () =>
  inApp(async (page) => {
    const isChosen = (name) => page.getByRole('tab', { name }).getAttribute('aria-selected');
    assert.equal(await page.getByText('This address holds a view').count(), 0);
    await open(page, crash('bin'));
    await openTab(page, 'Parameters');
    await eventually(() => assert.match(page.url(), /parameters/));
    await page.reload();
    await page.getByText('This address holds a view').waitFor();
    await choose(page, crash('bin'));
    assert.equal(await isChosen('Parameters'), 'true');
    await open(page, crash('ulg'));
    assert.equal(await isChosen('Parameters'), 'false');
  }));

test("what is no log gets the program's own error, and the open log stays", () =>
  inApp(async (page) => {
    const damaged = gzipSync(readFileSync(crash('tlog'))).fill(0xff, 5000, 5100);
    const files = [
      written('notes.txt', Buffer.from('This is no log.\n')),
      written('empty.bin'),
      written('damaged.gz', damaged),
    ];
    for (const path of files) {
      const [message] = analyze([path]).stderr.match(/cannot read .*/);
      await choose(page, path);
      await eventually(async () => assert.ok((await problem(page).innerText()).includes(message)));
      if (path === files[0]) await open(page, crash('bin'));
    }
    assertNativeReport(await savedReport(page), [crash('bin')]);
  }));

test('a log that is too large is refused with the limit', () =>
  inApp(async (page) => {
    truncateSync(written('large.bin'), 1.5e9);
    await choose(page, pathOf('large.bin'));
    await shows(problem(page), /1\.5.GB of logs.*at most 1\.0.GB.*mavloom view/);

    const padding = gzipSync(Buffer.alloc(1 << 24));
    const start = gzipSync(readFileSync(crash('bin')));
    await choose(page, written('large.bin.gz', start, ...Array(61).fill(padding)));
    await shows(problem(page), /unpacks to more than 1\.0.GB.*mavloom view/);
    await open(page, crash('bin'));
  }));

test('a worker that crashes or has no memory says so, and the page goes on', () =>
  inApp(async (page) => {
    const troubles = [
      ['new WebAssembly.RuntimeError("unreachable")', /has stopped.*unreachable/],
      ['new RangeError("Array buffer allocation failed")', /run out of memory/],
    ];
    for (const [error, message] of troubles) {
      await open(page, crash('bin'));
      await eventually(() => assert.equal(page.workers().length, 1));
      await page
        .workers()[0]
        .evaluate(`TextDecoder.prototype.decode = () => { throw ${error} }; 0`);
      await button(page, 'Save report').dispatchEvent('click');
      // The page's own next question may meet the trouble first.
      await Promise.race([button(page, 'Save').click(), problem(page).waitFor()]);
      await shows(problem(page), message);
    }
    await open(page, crash('bin'));
  }));

test('neither the page nor its worker may connect to anything', () =>
  visit(
    browser,
    address,
    async (page) => {
      await open(page, crash('bin'));
      page.removeAllListeners('console'); // The refusals are wanted here.
      // A "data:" address needs no network, so only the policy can make this fail.
      const canFetch = () =>
        fetch('data:,').then(
          () => true,
          () => false,
        );
      assert.equal(await page.evaluate(canFetch), false);
      assert.equal(await page.workers()[0].evaluate(canFetch), false);
      const policy = await page.locator('meta[http-equiv]').getAttribute('content');
      assert.match(policy, /^default-src 'none';/);
      assert.deepEqual(policy.match(/\w+:\/\/[^\s;]+|\*/g), ['https://tile.openstreetmap.org']);
    },
    { offline: true, allows: /^(blob|data):/ },
  ));
