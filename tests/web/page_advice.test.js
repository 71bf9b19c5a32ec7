import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import {
  eventually,
  launchBrowser,
  panel,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { buildPath, sourcePath, startProgram, tempFolder } from '../support/program.js';
import { common, make, minimal, startRouter, transmit } from './live_page.js';

const air = 'udpin:127.0.0.1:0?name=air';
const steadyStreams = () => ({
  heartbeat: make(minimal.Heartbeat, { type: 2, autopilot: 3 }),
  attitude: make(common.Attitude, { roll: 0.25 }),
});

test('every reason for a drop has a name and an explanation', () => {
  const header = readFileSync(sourcePath('include/mavloom/route/accounts.hpp'), 'utf8');
  const reasons = [...header.matchAll(/^ {2}(\w+), +\/\/\/</gm)].map(([, name]) => name);
  assert.ok(reasons.includes('no_route'));
  const labels = readFileSync(sourcePath('web/src/shared/labels/en/live.ts'), 'utf8');
  for (const table of ['reasons', 'explanations']) {
    const [entries] = labels.match(new RegExp(` ${table}: \\{[^}]*`));
    assert.deepEqual(
      reasons.filter((reason) => !entries.includes(` ${reason}:`)),
      [],
      table,
    );
  }
});

describe('what the live page explains', { skip: withoutBrowser, concurrency: 3 }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  for (const [command, advice] of [
    ['route', /Have a station ask/],
    ['inspect', /--rate.*--baud/],
  ]) {
    test(`the doctor names only flags that ${command} takes`, async (t) => {
      const program = startProgram(t, [command, air, '--web', '0']);
      transmit(t, await program.port('air'), steadyStreams());
      const help = execFileSync(buildPath('mavloom'), [command, '--help'], { encoding: 'utf8' });
      await visit(browser, `http://127.0.0.1:${await program.port('web')}/`, async (page) => {
        const doctor = panel(page, 'Doctor');
        await eventually(async () => assert.match(await doctor.textContent(), advice));
        for (const flag of (await doctor.textContent()).match(/--[a-z]+/g) ?? [])
          assert.ok(help.includes(`${flag} `), flag);
      });
    });
  }

  test('inspect follows its doctor’s advice, and drops nothing of two links', async (t) => {
    const flags = ['--passive', '--rate', 'ATTITUDE=50', '--baud', '57600', '--web', '0'];
    const program = startProgram(t, ['inspect', air, 'udpin:127.0.0.1:0?name=other', ...flags]);
    transmit(t, await program.port('air'), steadyStreams());
    const station = { command: make(common.CommandLong, { targetSystem: 1, command: 512 }) };
    transmit(t, await program.port('other'), station, [255, 190]);
    await visit(browser, `http://127.0.0.1:${await program.port('web')}/#link=1`, async (page) => {
      await shows(panel(page, 'Doctor'), /of 5\.8\skB\/s[^]*ATTITUDE is asked for at 50 Hz/);
      await shows(panel(page, 'Frames'), /Delivered\s+[1-9][^]*Dropped\s+0\s+0/);
      assert.doesNotMatch(await panel(page, 'Links').innerText(), /dropped/);
    });
  });

  test('a drop has its reason in words, and its target', async (t) => {
    const { url, streams } = await startRouter(t);
    for (const name of Object.keys(streams)) delete streams[name];
    streams.command = make(common.CommandLong, {
      targetSystem: 7,
      targetComponent: 1,
      command: 512,
    });
    await visit(browser, url, async (page) => {
      await shows(
        panel(page, 'Frames'),
        /no route[^]*never been heard[^]*COMMAND_LONG from 1\/1 to 7\/1/,
      );
    });
  });

  test('a token that is refused is not called no answer', async (t) => {
    const tokenFile = join(tempFolder(t), 'token');
    writeFileSync(tokenFile, 'first-0123456789abcdef');
    const { url, router } = await startRouter(t, '--web-token', tokenFile);
    await visit(browser, `${url}?token=first-0123456789abcdef`, async (page) => {
      await shows(page.getByRole('status'), /Live/);
      await router.stop();
      await shows(page.getByRole('alert'), /No answer/);
      writeFileSync(tokenFile, 'second-0123456789abcdef');
      startProgram(t, ['route', air, '--web', new URL(url).port, '--web-token', tokenFile]);
      await shows(page.getByRole('alert'), /The token is refused/);
      await shows(page.getByRole('status'), /Refused/);
    });
  });
});
