// The replay's player, readings and picture, in a browser.
import assert from 'node:assert/strict';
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
import { reportOf, viewerOf } from './flight_logs.js';
import { scriptedLog } from './replay_logs.js';

// WebGL is drawn in software here, so the window is small, and tests that can do without it do.
const small = { viewport: { width: 480, height: 700 } };

const scrubber = (page) => page.getByRole('slider', { name: 'Time of the replay' });
const readouts = (page) => page.locator('.readouts');

async function goTo(page, time) {
  await scrubber(page).fill(String(time));
  await shows(page.locator('.player-time'), new RegExp(`^${time.toFixed(2)}`));
}

/** Opens the replay, either without WebGL or with a picture that can be read after it is drawn. */
async function openReplay(page, { hasWebGl }) {
  await page.evaluate((hasWebGl) => {
    const { prototype } = globalThis.HTMLCanvasElement;
    const { getContext } = prototype;
    prototype.getContext = function (kind, options) {
      if (kind !== '2d' && !hasWebGl) return null;
      return getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
    };
  }, hasWebGl);
  await openTab(page, 'Replay');
}

/** The middle of the picture's pixels of the left side, the right side, the fin and the ghost. */
function coloursIn(page) {
  return page.locator('.scene canvas').evaluate((canvas) => {
    const { width, height } = canvas;
    const context = new globalThis.OffscreenCanvas(width, height).getContext('2d');
    context.drawImage(canvas, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const middleOf = (matches) => {
      const sum = { x: 0, y: 0, count: 0, lowest: NaN };
      for (let nth = 0; nth < width * height; nth++) {
        const [r, g, b, alpha] = [0, 1, 2, 3].map((part) => data[4 * nth + part]);
        if (alpha < 100 || !matches(r, g, b)) continue;
        sum.x += (nth % width) - width / 2;
        sum.lowest = height / 2 - Math.floor(nth / width);
        sum.y += sum.lowest;
        sum.count++;
      }
      return { ...sum, right: sum.x / sum.count, up: sum.y / sum.count };
    };
    return {
      red: middleOf((r, g, b) => r > 2 * g && Math.abs(g - b) < 12),
      green: middleOf((r, g, b) => g > 2 * r && g > 1.4 * b),
      fin: middleOf((r, g, b) => Math.max(r, g, b) < 70 && b > r && b > g && g < 1.5 * r),
      ghost: middleOf((r, g, b) => r > g + 20 && g > b + 12),
    };
  });
}

describe('the replay', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('the vehicle leans and turns as logged, is drawn only on a change, and frees its context', async (t) => {
    const poses = [
      {},
      { roll: 30, target: [0, 0, 0] },
      { pitch: 40 },
      { yaw: 90 },
      { hasAttitude: false },
    ];
    const log = scriptedLog(
      'poses',
      (time) => ({ ...poses[Math.floor(time / 4) - 2], hasPosition: false }),
      { firmware: 'ArduPlane' },
    );
    const steps = async (page) => {
      await openReplay(page, { hasWebGl: true });
      const scene = panel(page, 'Replay');
      await goTo(page, 11);
      await shows(scene, /holds no position[^]*Height\s+10\.0/);
      const level = await coloursIn(page);
      assert.ok(
        level.red.right < -50 &&
          level.green.right > 50 &&
          Math.abs(level.red.up - level.green.up) < 3,
      );

      // From behind, a positive roll lowers the right wing, and the ghost stays level.
      await goTo(page, 15);
      const rolled = await coloursIn(page);
      assert.ok(rolled.red.up > 30 && rolled.green.up < -30);
      assert.ok(rolled.ghost.count > level.ghost.count + 200 && Math.abs(rolled.ghost.up) < 25);

      await goTo(page, 19);
      assert.ok((await coloursIn(page)).fin.lowest < level.fin.lowest - 20, 'nose up is tail down');

      // The orbit looks north-east, so a vehicle that faces east has its right wing nearer.
      await button(scene, 'Orbit').click();
      await goTo(page, 23);
      const east = await coloursIn(page);
      assert.ok(east.green.up < east.red.up - 20 && east.green.right > east.red.right);

      await goTo(page, 26);
      await shows(scene, /No attitude at this time/);
      const { red, green, ghost } = await coloursIn(page);
      assert.deepEqual([red.count, green.count, ghost.count], [0, 0, 0]);

      const context = await page
        .locator('.scene canvas')
        .evaluateHandle((canvas) => canvas.getContext('webgl2'));
      const framesDrawnIdly = await context.evaluate(async (gl) => {
        let count = 0;
        gl.clear = () => count++;
        for (let nth = 0; nth < 10; nth++) await new Promise(globalThis.requestAnimationFrame);
        return count;
      });
      assert.equal(framesDrawnIdly, 0);
      await openTab(page, 'Story');
      await eventually(async () => assert.ok(await context.evaluate((gl) => gl.isContextLost())));
    };
    await visit(browser, (await viewerOf(t, log)).url, steps, small);
  });

  test('north, east and up lie in the picture as its compass says', () => {
    const log = scriptedLog('corner', (time) => ({
      east: Math.min(Math.max(5 * (time - 20), 0), 10),
    }));
    const steps = async (page) => {
      await openReplay(page, { hasWebGl: true });
      await shows(readouts(page), /Height\s+0\.0/);
      const places = [];
      for (const time of [2, 8, 20, 22]) {
        await goTo(page, time);
        places.push((await coloursIn(page)).red);
      }
      // The camera looks 30 degrees east of north.
      const [start, climbed, north, east] = places;
      assert.ok(climbed.up > start.up + 50);
      assert.ok(north.right < climbed.right - 20 && north.up > climbed.up);
      assert.ok(east.right > north.right + 30 && east.up > north.up);
    };
    return visit(browser, `${reportOf(log)}#camera=whole`, steps, small);
  });

  test('without WebGL the readings follow, across a wrap but not across a gap, and lead to their bytes', async (t) => {
    const flight = (time) => {
      if (time > 20 && time < 23) return { hasAttitude: false, hasPosition: false };
      if (time < 10) return { roll: 170, yaw: 0 };
      if (time < 12) return { roll: -150, yaw: 0 };
      if (time < 14) return { yaw: 350, target: [5, -6, 340] };
      if (time < 16) return { yaw: 30, target: [5, -6, 340] };
      // The nose passes the vertical.
      return time < 18 ? { pitch: 80 } : { roll: 180, pitch: 80, yaw: 180 };
    };
    await visit(browser, (await viewerOf(t, scriptedLog('wraps', flight))).url, async (page) => {
      await openReplay(page, { hasWebGl: false });
      await shows(panel(page, 'Replay'), /no WebGL/);
      await goTo(page, 9.95);
      await shows(readouts(page), /Roll\s+-170\.0°/);
      await goTo(page, 13.95);
      await shows(
        readouts(page),
        /target 5\.0°[^]*target -6\.0°\s+Yaw\s+10\.0°\s+target 340\.0°\s+Height\s+10\.0/,
      );
      assert.match(
        await page.locator('.map .vehicle').getAttribute('transform'),
        /rotate\((10|9\.99)/,
      );
      await readouts(page).getByText('Height').click();
      await shows(panel(page, 'Evidence'), /CTUN/);
      await goTo(page, 17.92);
      await shows(readouts(page), /Roll\s+0\.0°[^]*Pitch\s+84\.0°/);
      await goTo(page, 21.5);
      await shows(readouts(page), /Roll\s+–\s+target –[^]*Height\s+10\.0/);
      assert.equal(await page.locator('.map .vehicle').count(), 0);

      // The pointer on a chart comes before the replay's own moment.
      await panel(page, 'Attitude and target').locator('.plot').hover({ force: true });
      await shows(readouts(page), /target -6\.0°/);
    });
  });

  test('a log that was never armed replays its attitude', async (t) => {
    const log = scriptedLog('bench', (time) => ({ roll: time, yaw: 270, hasPosition: false }), {
      arms: false,
    });
    await visit(browser, (await viewerOf(t, log)).url, async (page) => {
      await openReplay(page, { hasWebGl: false });
      await goTo(page, 12.5);
      await shows(readouts(page), /Roll\s+12\.5°\s+Pitch\s+0\.0°\s+Yaw\s+270\.0°\s+Height\s+0\.0/);
      await readouts(page).getByText('Roll').click();
      await shows(panel(page, 'Evidence'), /ATT/);
    });
  });

  test('a saved report plays to its end, marks thinned readings, and keeps the moment in its address', () => {
    const log = scriptedLog('long', (time) => ({ roll: 10 * Math.sin(time / 4) }), {
      seconds: 60,
      hertz: 50,
    });
    return visit(browser, reportOf(log), async (page) => {
      await openReplay(page, { hasWebGl: false });
      await goTo(page, 31.41);
      await shows(readouts(page), /Roll\s+≈10\.0°/);
      await page.keyboard.press('Space');
      await eventually(async () => assert.ok(Number(await scrubber(page).inputValue()) > 31.5));
      await page.keyboard.press('Space');
      await page.getByTitle('Play (Space)').waitFor();
      assert.ok(Number(await scrubber(page).inputValue()) < 61);

      await page.getByRole('combobox', { name: 'Speed' }).selectOption('30');
      await goTo(page, 55);
      await page.getByTitle('Play (Space)').click();
      await shows(page.locator('.player-time'), /^61\.00/);
      await page.getByTitle('Play (Space)').waitFor();
      await eventually(() => assert.match(page.url(), /moment[^=]*=61\b/));
      assert.match(page.url(), /speed=30/);
    });
  });
});
