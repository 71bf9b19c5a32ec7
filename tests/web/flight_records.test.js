// The Messages tab: each type's rate, and the list of records.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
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
import { sharedPath } from '../support/program.js';
import { positionOf, showSpan, wideDesk } from './chart_steps.js';
import { withCharts } from './workbench.js';
import { crash, mavloom, viewerOf, written } from './flight_logs.js';

const withoutShared = !existsSync(sharedPath('')) && '../shared is absent';
const every = (period, from, to) =>
  Array.from({ length: Math.round((to - from) / period) }, (_, nth) => from + nth * period);

/** A DataFlash log with records of each type at these seconds. `N` counts them in the file. */
function logOf(name, timesByType) {
  const size = 15;
  const formats = Object.keys(timesByType).map((type, nth) => {
    const format = Buffer.alloc(89);
    format.set([0xa3, 0x95, 0x80, nth + 1, size]);
    format.write(type, 5);
    format.write('QI', 9);
    format.write('TimeUS,N', 25);
    return format;
  });
  const records = Object.values(timesByType)
    .flatMap((times, nth) => times.map((time) => ({ id: nth + 1, us: Math.round(time * 1e6) })))
    .sort((a, b) => a.us - b.us)
    .map(({ id, us }, nth) => {
      const record = Buffer.alloc(size);
      record.set([0xa3, 0x95, id]);
      record.writeBigUInt64LE(BigInt(us), 3);
      record.writeUInt32LE(nth, 11);
      return record;
    });
  return written(name, ...formats, ...records);
}

/** The crash as heard over a radio that delays each frame by up to 0.24 s. */
function delayedCrash() {
  const log = readFileSync(crash('tlog'));
  const [stampBytes, framingBytes] = [8, 12];
  let received = 0n;
  for (let at = 0, nth = 0; at < log.length; at += stampBytes + framingBytes + log[at + 9], nth++) {
    const delayed = log.readBigUInt64BE(at) + BigInt((((nth >> 4) * 7) % 13) * 20_000);
    received = delayed > received ? delayed : received + 100n;
    log.writeBigUInt64BE(received, at);
  }
  return written('delayed.tlog', log);
}

const rowOf = (page, label) =>
  page.locator('.strip').filter({ has: page.getByTitle(label, { exact: true }) });
const listedRows = (page) => page.getByRole('table', { name: 'Records' }).locator('tr.row');
const listed = (page, column) =>
  listedRows(page).locator(`td:nth-child(${column})`).allInnerTexts();
const markedRow = (page) => page.locator('.record-list .row.selected');
const listsOnly = (page, ...labels) =>
  eventually(async () => assert.deepEqual([...new Set(await listed(page, 2))].sort(), labels));

describe('the Messages tab', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());
  const visitViewer = async (t, logs, address, steps) =>
    visit(browser, address((await viewerOf(t, ...logs)).url), steps, wideDesk);
  const messages = (url) => `${url}#tab=messages`;

  test('gives the rate of a slow type, of bursts, and of a type with a gap', (t) => {
    const log = logOf('rates.bin', {
      FAST: every(0.1, 1, 121),
      SLOW: every(10, 3, 123),
      BRST: every(5, 1, 121).flatMap((start) => every(0.001, start, start + 0.02)),
      GAPS: [...every(0.2, 1, 21), ...every(0.2, 101, 121)],
      ONCE: [50],
    });
    return visitViewer(t, [log], messages, async (page) => {
      const span = [10, 110];
      await rowOf(page, 'FAST').waitFor();
      await showSpan(page, span);
      await shows(rowOf(page, 'ONCE').locator('.rate'), /^once$/);
      for (const [label, brief, inWords, readings] of [
        ['FAST', /^10\sHz$/, /1,200 records · 10 a second$/, { 60: '10' }],
        ['SLOW', /^0\.1\sHz$/, /12 records · 0\.1 a second$/, { 13.5: '0.1', 57: '0.1' }],
        ['BRST', /^≈\s4\sHz$/, /4 a second on average/, { 11.5: '4', 58.5: '4' }],
        ['GAPS', /^5\sHz$/, /5 a second, apart from 1 gap$/, { 15: '5', 60: '0', 105: '5' }],
      ]) {
        await shows(rowOf(page, label).locator('.rate'), brief);
        await rowOf(page, label).getByRole('button').click();
        await shows(page.locator('.type-title'), inWords);
        const surface = page.locator('.opened .surface');
        for (const [time, hertz] of Object.entries(readings)) {
          await surface.hover(await positionOf(surface, span, time));
          await shows(page.locator('.opened .legend b'), RegExp(`^${hertz}$`));
        }
      }
    });
  });

  test('lists an open type alone, and keeps that and the filter in the address', (t) => {
    const log = logOf('alike.bin', { AHR: every(1, 1, 60), AHR2: every(1, 1, 60), GPS: [2, 30] });
    return visitViewer(t, [log], messages, async (page) => {
      await page.getByRole('searchbox').fill('ahr');
      await listsOnly(page, 'AHR', 'AHR2');
      await rowOf(page, 'AHR').getByRole('button').click();
      await listsOnly(page, 'AHR');

      // A tick of another type takes the list there.
      const span = [20, 40];
      await showSpan(page, span);
      const ticks = rowOf(page, 'AHR2').locator('.surface');
      await shows(listedRows(page).first(), /^20\.000/);
      await ticks.click(await positionOf(ticks, span, 33.1));
      await shows(markedRow(page), /^33\.000\s+AHR2/);
      await listsOnly(page, 'AHR2');

      await rowOf(page, 'AHR').getByRole('button').click();
      await page.waitForURL(/type=AHR(&|$)/);
      await page.reload();
      await shows(panel(page, 'Evidence'), /AHR2/);
      await listsOnly(page, 'AHR');
      assert.equal(await page.getByRole('searchbox').inputValue(), 'ahr');

      await button(page, 'Show among the records').click();
      await shows(markedRow(page), /^33\.000\s+AHR2/);
    });
  });

  test('pages through the whole log both ways, also among records of one time', (t) => {
    const atOnce = Array(14).fill(5);
    const log = logOf('ties.bin', { ONE: [1, 2, ...atOnce, 9], TWO: [3, ...atOnce, 8, 9] });
    const count = 34;
    return visitViewer(
      t,
      [log],
      (url) => `${messages(url)}&types=o`,
      async (page) => {
        const listsFrom = (first) =>
          eventually(async () => {
            const numbers = (await listed(page, 3)).map((text) => Number(text.match(/N (\d+)/)[1]));
            assert.deepEqual(numbers, every(1, first, Math.min(first + 10, count)));
          });
        const turn = async (name, ...firsts) => {
          for (const first of firsts) {
            await button(page, name).click();
            await listsFrom(first);
          }
          assert.ok(await button(page, name).isDisabled());
        };
        await listsFrom(0);
        await showSpan(page, [4, 6]);
        await listsFrom(3);
        await turn('Earlier', 0);
        await turn('Later', 10, 20, 30);
        await turn('First', 0);
        await turn('Last', 24);
        await turn('Earlier', 14, 4, 0);
      },
    );
  });

  test('goes to a quote or a point that was chosen on another tab, in either log of a pair', (t) => {
    const logs = [crash('tlog'), crash('bin')];
    const [quoted] = JSON.parse(mavloom('analyze', ...logs, '--json')).causes[0].evidence;
    const address = (url) => `${withCharts(url, 'VFR_HUD.alt')}&types=GPS`;
    return visitViewer(t, logs, address, async (page) => {
      await page.locator('.legend').getByText('m', { exact: true }).waitFor();
      await page.getByRole('tabpanel').locator('.plot-frame .surface').click();
      await shows(panel(page, 'Evidence'), /VFR_HUD\s+1\/1/);
      const [time] = (await panel(page, 'Evidence').getByRole('status').innerText()).split(/\s/);
      await openTab(page, 'Messages');
      await shows(markedRow(page), RegExp(`^${time}\\s+VFR_HUD`));

      await openTab(page, 'Story');
      await page.locator('.quote').first().click();
      await shows(panel(page, 'Evidence'), RegExp(`offset ${quoted.offset}\\b`));
      await button(page, 'Show among the records').click();
      await shows(markedRow(page), RegExp(`^${quoted.time_s.toFixed(3)}\\s+${quoted.message}`));
    });
  });

  test("shows a ULog's text in its place among the records", (t) =>
    visitViewer(t, [crash('ulg')], String, async (page) => {
      const [{ text }] = JSON.parse(mavloom('analyze', crash('ulg'), '--json')).sessions[0].notices;
      await panel(page, 'Events').getByText(text, { exact: true }).first().click();
      await button(page, 'Show among the records').click();
      await eventually(async () => assert.ok((await markedRow(page).innerText()).includes(text)));
    }));

  /** Steps through a chart's first points, and gives each one's time and offset. */
  async function firstPoints(page, chart, count) {
    const surface = page.getByRole('tabpanel').locator('.plot-frame .surface').nth(chart);
    const evidence = panel(page, 'Evidence');
    const points = [];
    while (points.length < count) {
      await surface.press('ArrowRight');
      await eventually(async () => {
        const [, time, offset] = (await evidence.innerText()).match(/([\d.]+)\ss .*offset (\d+)/s);
        assert.notEqual(offset, points.at(-1)?.offset);
        points.push({ time, offset });
      });
    }
    await button(evidence, 'Close').click();
    await shows(evidence, /Click a quoted value/);
    return points;
  }

  const sik = 'corpus/tlog/mavproxy-2015-copter-sik-battery.tlog';
  for (const [name, tlogOf, skip] of [
    ['a simulated radio', delayedCrash, false],
    ['a real radio', () => sharedPath(sik), withoutShared],
  ]) {
    test(
      `gives a record one time as a field, in a signal and in the list: ${name}`,
      { skip },
      (t) => {
        const address = (url) => withCharts(url, 'SYS_STATUS.voltage_battery', 'battery.voltage');
        return visitViewer(t, [tlogOf()], address, async (page) => {
          const [from] = (await page.locator('.clock').innerText()).match(/[\d.]+/).map(Number);
          const loaded = ['SYS_STATUS.voltage_battery', 'battery.voltage'].map((expression) =>
            page.waitForResponse((response) => {
              const query = new URL(response.url()).searchParams;
              return (
                query.get('expression') === expression && query.get('to') - query.get('from') < 20
              );
            }),
          );
          await showSpan(page, [from + 8.03, from + 14]);
          await Promise.all(loaded.map(async (response) => (await response).finished()));
          const asField = await firstPoints(page, 0, 5);
          assert.deepEqual(await firstPoints(page, 1, 5), asField);

          await openTab(page, 'Messages');
          await rowOf(page, 'SYS_STATUS').getByRole('button').click();
          const times = asField.map(({ time }) => time);
          await eventually(async () =>
            assert.deepEqual((await listed(page, 1)).slice(0, 5), times),
          );
        });
      },
    );
  }
});
