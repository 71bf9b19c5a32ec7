// The Response tab, in Chromium.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import {
  button,
  launchBrowser,
  panel,
  phone,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { viewerOf, written } from './flight_logs.js';

const hertz = 200;
const gainChangeSeconds = 20;

/**
 * A text log whose roll loop is of second order at 4 Hz. Its damping goes from 0.5 to 0.3 with its
 * gain, so its peak goes from 1.16 to 1.37. It is in the air from 3 s to 37 s.
 */
function tuningLog() {
  const lines = [
    'FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns',
    'FMT, 1, 75, MSG, QZ, TimeUS,Message',
    'FMT, 2, 12, EV, QB, TimeUS,Id',
    'FMT, 3, 31, PARM, QNf, TimeUS,Name,Value',
    'FMT, 4, 19, CTUN, Qff, TimeUS,Alt,ThO',
    'FMT, 5, 35, RATE, Qffffff, TimeUS,RDes,R,PDes,P,YDes,Y',
    'MSG, 1000000, ArduCopter V4.5.0 (0123abcd)',
    'PARM, 1000000, ATC_RAT_RLL_P, 0.125',
  ];
  const events = { 2: 10, 3: 28, 37: 18, 38: 11 };
  const omega = 2 * Math.PI * 4;
  let [rate, acceleration] = [0, 0];
  for (let step = hertz; step <= 39 * hertz; step++) {
    const time = step / hertz;
    const write = (type, ...values) =>
      lines.push([type, Math.round(time * 1e6), ...values].join(', '));
    if (events[time]) write('EV', events[time]);
    if (time === gainChangeSeconds) write('PARM', 'ATC_RAT_RLL_P', 0.25);
    if (step % 20 === 0) write('CTUN', ...(time >= 3 && time < 37 ? [10, 0.4] : [0, 0]));
    const target = 60 * Math.sin(Math.floor(time / 0.37) ** 2);
    write('RATE', target.toFixed(2), (rate + Math.sin(step ** 2)).toFixed(2), 0, 0, 0, 0);
    const damping = time < gainChangeSeconds ? 0.5 : 0.3;
    for (let part = 0, dt = 1 / hertz / 20; part < 20; part++) {
      acceleration += dt * omega * (omega * (target - rate) - 2 * damping * acceleration);
      rate += dt * acceleration;
    }
  }
  return written('tuning.log', Buffer.from(`${lines.join('\n')}\n`));
}

describe('the Response tab', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  test('it shows a curve for each set of gains, says why not, and leads to bytes', async (t) => {
    const { url } = await viewerOf(t, tuningLog());
    const steps = async (page) => {
      const roll = panel(page, 'Roll');
      await shows(roll, /Good trust[^]*Peak\s*1\.3[678][^]*ATC_RAT_RLL_P\s*0\.25/);
      assert.equal(await roll.getByRole('img').locator('polyline').count(), 2);
      await shows(panel(page, 'Yaw'), /Too little stick[^]*flick the stick/);
      assert.equal(await panel(page, 'Yaw').getByRole('img').count(), 0);
      assert.ok(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'));

      await roll.getByRole('button', { name: /^3 to 20/ }).click();
      await shows(roll, /Peak\s*1\.1[567][^]*ATC_RAT_RLL_P\s*0\.125/);

      await panel(page, 'Rates against their targets')
        .getByRole('group', { name: /Roll, Target/ })
        .press('ArrowRight');
      await shows(panel(page, 'Evidence'), /RATE/);

      await button(page, 'Charts’ range').click();
      await page.keyboard.press('+');
      await page.keyboard.press('+');
      await page.keyboard.press('+');
      await shows(panel(page, 'No step response'), /Too little flight/);
    };
    await visit(browser, `${url}#tab=response`, steps, phone);
  });
});
