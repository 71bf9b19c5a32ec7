// Steps that the tests of the flight page share.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { eventually, panel, shows } from '../support/browser.js';
import { mavloom } from './flight_logs.js';

export const desktop = { viewport: { width: 1280, height: 720 } };

const bytesOf = (cells) =>
  cells.evaluateAll((all) => all.map((cell) => [Number(cell.dataset.offset), cell.textContent]));
const hexAt = (log, offset, length) =>
  Array.from({ length }, (_, nth) => [
    offset + nth,
    log.toString('hex', offset + nth, offset + nth + 1),
  ]);

/** The evidence viewer shows the file's own bytes, and picks out those of the quoted field. */
export async function assertShowsBytesOf(page, path, { offset, length, field }) {
  const log = readFileSync(path);
  const { layout } = JSON.parse(mavloom('log', 'at', path, String(offset), '--json'));
  const place = layout[field] ?? layout[field.replace(/\[\d+\]$/, '')];
  await eventually(async () => {
    assert.deepEqual(await bytesOf(page.locator('.hex span')), hexAt(log, offset, length));
    assert.deepEqual(
      await bytesOf(page.locator('.hex .quoted')),
      hexAt(log, place.offset, place.length),
    );
  });
}

export async function shownTime(page) {
  await page.mouse.move(0, 0);
  await shows(page.locator('.clock'), / to /);
  return (await page.locator('.clock').innerText()).match(/-?[\d.]+/g).map(Number);
}

export async function plot(page, typed) {
  await panel(page, 'Charts')
    .getByRole('searchbox', { name: /^Plot a/ })
    .fill(typed);
  await page.keyboard.press('Enter');
}

/** Each chart's lines by name. One on the right axis ends in ">". */
export const chartsOf = (page) =>
  page
    .locator('.chart-card')
    .evaluateAll((cards) =>
      cards.map((card) =>
        [...card.querySelectorAll('.line')].map(
          (line) =>
            line.querySelector('bdi').textContent + (line.dataset.axis === 'right' ? '>' : ''),
        ),
      ),
    );

export const assertCharts = (page, charts) =>
  eventually(async () => assert.deepEqual(await chartsOf(page), charts));

/** The address of a view with these charts, each an expression or a list of them. */
export function withCharts(url, ...charts) {
  const layout = charts.map((lines) => ({
    lines: [lines].flat().map((expression) => ({ expression })),
  }));
  return `${url}#tab=charts&charts=${encodeURIComponent(JSON.stringify(layout))}`;
}
