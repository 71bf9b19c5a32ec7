// node bench/viewer_pan.js LOG [EXPRESSION...]
// Pans the Charts tab of `mavloom view` in Chromium, and prints the frames that it drew a second.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { launchBrowser } from '../tests/support/browser.js';
import { buildPath } from '../tests/support/program.js';
import { printRow } from './table.js';

const panSeconds = 5;
const zooms = [1, 4, 10];

async function addressOf(viewer) {
  for await (const line of createInterface(viewer.stderr)) {
    const [address] = line.match(/http:\S+/) ?? [];
    if (address) return address;
    console.error(line);
  }
  throw new Error('The viewer did not start.');
}

/** Runs in the page. It moves the view in each frame, as a touchpad does. */
async function pan({ surface, seconds }) {
  const { performance, requestAnimationFrame, WheelEvent } = globalThis;
  performance.setResourceTimingBufferSize(1e6);
  performance.clearResourceTimings();
  const times = [await new Promise(requestAnimationFrame)];
  while (times.at(-1) - times[0] < seconds * 1000) {
    const deltaX = Math.floor(times.length / 40) % 2 ? -8 : 8;
    surface.dispatchEvent(new WheelEvent('wheel', { deltaX, cancelable: true }));
    times.push(await new Promise(requestAnimationFrame));
  }
  const lengths = times.slice(1).map((time, nth) => time - times[nth]);
  return {
    frames_per_s: Math.round((lengths.length * 1000) / (times.at(-1) - times[0])),
    slowest_frame_ms: Math.round(Math.max(...lengths)),
    curves_per_s: Math.round(performance.getEntriesByType('resource').length / seconds),
  };
}

const [log, ...expressions] = process.argv.slice(2);
const charts = JSON.stringify(expressions.map((expression) => ({ lines: [{ expression }] })));
const ownCharts = expressions.length > 0 ? `&charts=${encodeURIComponent(charts)}` : '';
const viewer = spawn(buildPath('mavloom'), ['view', log, '--no-open']);
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  await page.goto(`${await addressOf(viewer)}/#tab=charts${ownCharts}`);
  const surface = await page.locator('.chart-card .surface').first().elementHandle();
  await page.waitForLoadState('networkidle');
  const lines = await page.locator('.chart-card .line').count();
  for (const halvings of zooms) {
    for (const key of `0${'+'.repeat(halvings)}`) await page.keyboard.press(key);
    const measured = await page.evaluate(pan, { surface, seconds: panSeconds });
    const work = `Pan ${lines} lines, 1/${2 ** halvings} in view`;
    printRow(`${work}: frames`, measured.frames_per_s, 'a second');
    printRow(`${work}: slowest frame`, measured.slowest_frame_ms, 'ms');
    printRow(`${work}: new curves`, measured.curves_per_s, 'a second');
  }
} finally {
  await browser.close();
  viewer.kill();
}
