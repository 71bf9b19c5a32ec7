// The flight page's Spectrum tab, in Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  button,
  eventually,
  launchBrowser,
  panel,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { crash, mavloom, viewerOf, written } from './flight_logs.js';

const writers = {
  Q: [8, (bytes, at, value) => bytes.writeBigUInt64LE(BigInt(Math.round(value)), at)],
  B: [1, (bytes, at, value) => bytes.writeUInt8(value, at)],
  f: [4, (bytes, at, value) => bytes.writeFloatLE(value, at)],
  N: [16, (bytes, at, value) => bytes.write(value, at)],
  Z: [64, (bytes, at, value) => bytes.write(value, at)],
};

/** A copter whose motors swing about 90 Hz, with its gyro before and after the filters. */
function vibratingFlight() {
  const parts = [];
  const define = (id, name, format, labels) => {
    const size = [...format].reduce((sum, letter) => sum + writers[letter][0], 3);
    const definition = Buffer.alloc(89);
    definition.set([0xa3, 0x95, 0x80, id, size]);
    [name, format, labels].forEach((text, nth) => definition.write(text, [5, 9, 25][nth]));
    parts.push(definition);
    return (time, ...values) => {
      const record = Buffer.alloc(size);
      record.set([0xa3, 0x95, id]);
      [1e6 * time, ...values].reduce((at, value, nth) => {
        const [length, write] = writers[format[nth]];
        write(record, at, value);
        return at + length;
      }, 3);
      parts.push(record);
    };
  };
  const text = define(1, 'MSG', 'QZ', 'TimeUS,Message');
  const parameter = define(2, 'PARM', 'QNf', 'TimeUS,Name,Value');
  const event = define(3, 'EV', 'QB', 'TimeUS,Id');
  const tuning = define(4, 'CTUN', 'Qff', 'TimeUS,ThO,Alt');
  const gyro = define(5, 'GYR', 'QBfff', 'TimeUS,I,GyrX,GyrY,GyrZ');
  text(10, 'ArduCopter V4.5.7 (2a3dc4b7)');
  const parameters = { FRAME_CLASS: 1, INS_RAW_LOG_OPT: 9, INS_HNTCH_ENABLE: 0 };
  for (const [name, value] of Object.entries(parameters)) parameter(10, name, value);
  const [armed, flying] = [10, 28];
  for (const id of [armed, flying]) event(10, id);
  for (let nth = 0, phase = 0; nth < 6400; nth++) {
    const time = 10 + nth / 400;
    const speed = 1 + 0.15 * Math.sin(nth / 1000);
    phase += (2 * Math.PI * 90 * speed) / 400;
    if (nth % 40 === 0) tuning(time, 0.36 * speed ** 2, time);
    const noise = 0.002 * Math.sin(nth * nth);
    gyro(time, 0, 0.3 * Math.sin(phase) + noise, noise, noise);
    gyro(time, 1, 0.015 * Math.sin(phase) + noise, noise, noise);
  }
  return written('vibrating.bin', ...parts);
}

const firstShownByte = (page) => page.locator('.hex span').first().getAttribute('data-offset');

test('the Spectrum tab', { skip: withoutBrowser }, async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());

  await t.test('names the peaks, leads to their bytes and copies the notch', async (t) => {
    const path = vibratingFlight();
    const { peaks, notches } = JSON.parse(mavloom('log', 'spectrum', path, '--json'));
    const steps = async (page) => {
      await shows(panel(page, 'Spectrum'), /Before the filters[^]*After the filters[^]*Motors/);
      await panel(page, 'Peaks').getByRole('button').first().click();
      await eventually(async () =>
        assert.equal(await firstShownByte(page), String(peaks[0].record.offset)),
      );

      await button(page, 'Copy').focus();
      await page.keyboard.press('Enter');
      await button(page, 'Copied').waitFor();
      const copied = await page.evaluate(() => navigator.clipboard.readText());
      assert.match(copied, /^INS_HNTCH_ENABLE,1\nINS_HNTCH_MODE,1\n/);
      assert.equal(copied.split('\n').length - 1, notches[0].settings.length);

      await button(page, 'Throttle').click();
      await shows(panel(page, 'Spectrogram'), /%/);
      await eventually(() => assert.match(page.url(), /against=throttle/));
      await page.reload();
      await shows(panel(page, 'Spectrogram'), /%/);
      await page.locator('.spectrogram .frequency-frame').click({ position: { x: 5, y: 50 } });
      await eventually(async () => {
        const { type, fields } = JSON.parse(
          mavloom('log', 'at', path, await firstShownByte(page), '--json'),
        );
        assert.equal(type, 'GYR');
        // The lowest throttle comes three quarters through its swing.
        assert.ok(Math.abs(fields.TimeUS / 1e6 - 21.8) < 2.5, `${fields.TimeUS}`);
      });

      await button(page, 'Charts’ range').click();
      await shows(page.locator('.panel.spectrum-choices'), /chosen/);
      for (let zooms = 0; zooms < 5; zooms++) await page.keyboard.press('+');
      await shows(panel(page, 'No spectrum for this range'), /no whole segment of GYR/);
    };
    const { url } = await viewerOf(t, path);
    const permissions = ['clipboard-read', 'clipboard-write'];
    await visit(browser, `${url}#tab=spectrum`, steps, { permissions });
  });

  await t.test('says what to log when the samples are too slow', async (t) => {
    const { url } = await viewerOf(t, crash('bin'));
    await visit(browser, `${url}#tab=spectrum`, (page) =>
      shows(panel(page, 'This log cannot show a spectrum'), /What to log: Set INS_LOG_BAT_MASK/),
    );
  });
});
