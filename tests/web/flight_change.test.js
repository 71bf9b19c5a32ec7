// What the commands do when a log changes while they have it open, or when they are cut short.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { symlinkSync, truncateSync } from 'node:fs';
import { test } from 'node:test';
import { buildPath } from '../support/program.js';
import { crash, pathOf, viewerOf, wave } from './flight_logs.js';

const records = 40_000;
const copyOver = (count) => (path) => copyFileSync(wave('other.bin', count, () => 777).path, path);
const changes = {
  'copied over with the same size': copyOver(records),
  'copied over with a larger log': copyOver(2 * records),
  'copied over with a smaller log': copyOver(100),
  emptied: (path) => truncateSync(path),
};

function growAndRename(path) {
  appendFileSync(path, readFileSync(wave('more.bin', 100, () => 777).path));
  renameSync(path, `${path}.moved`);
}

/** Runs the program, and calls `act` once it has written `words` to `stream`. */
async function runAnd(args, act, stream = 'stdout', words = '') {
  const child = spawn(buildPath('mavloom'), args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const texts = { stdout: '', stderr: '' };
  for (const name in texts) child[name].on('data', (data) => (texts[name] += data));
  child[stream].on('data', function watch() {
    if (!texts[stream].includes(words)) return;
    child[stream].off('data', watch);
    act(child);
  });
  const [status] = await once(child, 'close');
  return { status, ...texts };
}

for (const [name, change] of Object.entries(changes)) {
  test(`a dump of a log that is ${name} fails, without a record of another`, async () => {
    const { path } = wave('dumped.bin', records, () => 1);
    const { status, stdout, stderr } = await runAnd(['log', 'dump', path], () => change(path));
    assert.equal(status, 1);
    assert.match(stderr, /dumped\.bin: it has changed/);
    assert.doesNotMatch(stdout, /Level\W+777/);
  });

  test(`the viewer of a log that is ${name} says so, and fails`, async (t) => {
    const log = wave('viewed.bin', records, () => 1);
    const { url, program } = await viewerOf(t, log.path);
    change(log.path);
    for (const path of [`entry?offset=${log.offsetOf(records - 1)}`, 'flight']) {
      const response = await fetch(`${url}api/${path}`);
      assert.equal(response.status, 503);
      assert.match(await response.text(), /viewed\.bin: it has changed/);
    }
    assert.equal(await program.stop(), 1);
  });
}

test('a log that grows and is renamed is dumped and viewed as it was', async (t) => {
  const dumped = wave('growing.bin', records, () => 1).path;
  const { status, stdout } = await runAnd(['log', 'dump', dumped], () => growAndRename(dumped));
  assert.equal(status, 0);
  assert.equal(stdout.match(/Level\W+1\b/g).length, records);

  const log = wave('recorded.bin', records, () => 1);
  const { url, program } = await viewerOf(t, log.path);
  growAndRename(log.path);
  const entry = await (await fetch(`${url}api/entry?offset=${log.offsetOf(records - 1)}`)).json();
  assert.equal(entry.fields[1].text, '1.0');
  assert.equal(await program.stop(), 0);
});

test('an analysis of a folder that is cut short fails', async () => {
  mkdirSync(pathOf('fleet'));
  for (let nth = 0; nth < 200; nth++) symlinkSync(crash('tlog'), pathOf(`fleet/${nth}.tlog`));
  const args = ['analyze', pathOf('fleet'), '--json', '-j', '1'];
  const { status, stderr } = await runAnd(args, (child) => child.kill('SIGTERM'));
  assert.equal(status, 1);
  assert.match(stderr, /interrupted after \d+ of 200 logs/);
});

for (const command of [['route'], ['inspect', '--json'], ['doctor', '--duration', '100']]) {
  test(`${command[0]} fails if the log of its replay is emptied`, async () => {
    const path = pathOf('replayed.tlog');
    copyFileSync(crash('tlog'), path);
    const args = [...command, `file:${path}`];
    const { status, stderr } = await runAnd(args, () => truncateSync(path), 'stderr', ': up');
    assert.equal(status, 1);
    assert.match(stderr, /mavloom: cannot read .*replayed\.tlog: it has changed/);
  });
}
