// A saved report holds every record round each cause and accident, and says where it is thinned.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { after, before, describe, test } from 'node:test';
import {
  eventually,
  launchBrowser,
  panel,
  shows,
  visit,
  withoutBrowser,
} from '../support/browser.js';
import { sharedPath } from '../support/program.js';
import { positionOf, showSpan, shownBytes, wideDesk } from './chart_steps.js';
import { withCharts } from './workbench.js';
import { crash, mavloom, pathOf, reportOf, viewerOf, written } from './flight_logs.js';
import { savedDataOf, savedEntriesOf } from './saved_data.js';

const reachSeconds = 10;
const withoutShared = !existsSync(sharedPath('')) && '../shared is absent';
const flightsOf = (...logs) =>
  JSON.parse(mavloom('analyze', ...logs, '--json', '--points')).flights;

function keyMomentsOf({ causes, phases }) {
  const accidents = phases.filter(({ kind }) => ['upset', 'down'].includes(kind));
  return [...causes.map(({ onset_s }) => onset_s), ...accidents.map(({ begin_s }) => begin_s)];
}

/** Compares the report with `analyze --points` and with the logs, and returns its flights. */
function assertIsExactRoundKeyMoments(...logs) {
  const data = savedDataOf(fileURLToPath(reportOf(...logs, '--with-location')));
  const bytes = logs.map((log) => readFileSync(log));
  const entries = logs.map(
    (_, file) => new Map(savedEntriesOf(data, file).map((entry) => [entry.offset, entry.hex])),
  );
  const flights = flightsOf(...logs);
  let compared = 0;
  flights.forEach((flight, nth) => {
    for (const { id, instance, file, points } of flight.signals) {
      const curve = data.signals[nth][instance ? `${id}[${instance}]` : id];
      for (const moment of keyMomentsOf(flight)) {
        const reach = reachSeconds - 0.001;
        assert.ok(curve.exact.some(([from, to]) => from < moment - reach && moment + reach < to));
        const near = points.filter(([time]) => Math.abs(time - moment) < reach);
        for (const [, value, offset, length] of near) {
          const saved = curve.values[curve.offsets.indexOf(offset)];
          // `--points` rounds to thousandths.
          const isSame = Math.abs(saved - value) <= 0.00051 + Math.abs(value) * 1e-6;
          assert.ok(typeof value === 'number' ? isSame : saved === null, `${id} at ${offset}`);
          assert.equal(
            entries[file].get(offset),
            bytes[file].toString('hex', offset, offset + length),
          );
        }
        compared += near.length;
      }
    }
  });
  assert.ok(compared > 1000);
  return flights;
}

test('a report is exact round the causes and accidents of each flight in a log', () => {
  const twice = written('twice.bin', readFileSync(crash('bin')), readFileSync(crash('bin', '3')));
  const flights = assertIsExactRoundKeyMoments(twice);
  assert.deepEqual(
    flights.map(({ causes }) => causes[0].motor),
    [2, 3],
  );
});

test('a report of a joined pair takes each record from its own log', () => {
  assertIsExactRoundKeyMoments(crash('tlog'), crash('bin'));
});

test("a report is exact round a real PX4's failure", { skip: withoutShared }, () => {
  assertIsExactRoundKeyMoments(sharedPath('px4/flights/quad_gps_stuck.ulg'));
});

describe('the charts of a report', { skip: withoutBrowser }, () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser.close());

  async function assertShowsRecordsAtOnset(page, log, [flight], id) {
    const { points } = flight.signals.find((signal) => signal.id === id);
    const onset = flight.causes[0].onset_s;
    const span = [onset - 1, onset + 1];
    const surface = page.getByRole('tabpanel').locator('.plot-frame .surface');
    const reading = page.locator('.legend b');
    await page.locator('.band.thinned').first().waitFor();

    await showSpan(page, span);
    await page.locator('.band.thinned').first().waitFor({ state: 'detached' });
    for (const [time, value] of points.filter(([time]) => Math.abs(time - onset) < 0.35)) {
      await surface.hover(await positionOf(surface, span, time));
      await shows(reading, RegExp(`^${value.toLocaleString('en')}$`));
    }
    // Two seconds before the onset, no quote has put a record into the report.
    const [time, , offset, length] = points.find(([time]) => time > onset - 2);
    await showSpan(page, [time - 0.04, time + 0.04]);
    await eventually(async () => {
      await surface.click();
      assert.equal(
        await shownBytes(page),
        readFileSync(log).toString('hex', offset, offset + length),
      );
    });
    await shows(page.locator('.parts .quoted'), /C1\s+\d{4}/);
  }

  /** Between two points that have records between them, the legend owns up to its guess. */
  async function assertMarksThinnedValue(page, url, id) {
    const { times, skips } = savedDataOf(fileURLToPath(url)).signals[0][id];
    const place = skips.findIndex((count) => count > 0);
    await showSpan(page, [times[place], times[place + 1]]);
    await page.getByRole('tabpanel').locator('.plot-frame .surface').hover();
    await shows(page.locator('.legend b.thinned'), /^≈\s\d/);
    await page.locator('.band.thinned').waitFor();
  }

  function lateCrash() {
    const path = pathOf('late.bin');
    mavloom('sim', '--scenario', 'motor-failure', '--motor', '1', '--at', '70', '--write', path);
    return path;
  }

  for (const [name, logOf, skip] of [
    ['our simulator', lateCrash, false],
    ['ArduCopter', () => sharedPath('ardupilot/flights/motor_failure.bin'), withoutShared],
  ]) {
    test(`give true values and bytes at the cause, and mark the rest: ${name}`, { skip }, () => {
      const log = logOf();
      const url = reportOf(log);
      const steps = async (page) => {
        await assertShowsRecordsAtOnset(page, log, flightsOf(log), 'motor.1');
        await assertMarksThinnedValue(page, url, 'motor.1');
      };
      return visit(browser, withCharts(url, 'motor.1'), steps, { ...wideDesk, offline: true });
    });
  }

  test("a ULog's text has its fields, in a report and in the viewer", async (t) => {
    const log = crash('ulg');
    const { text, severity, evidence } = JSON.parse(mavloom('analyze', log, '--json')).sessions[0]
      .notices[0];
    const steps = async (page) => {
      await panel(page, 'Events').getByText(text, { exact: true }).first().click();
      await shows(page.locator('.parts'), RegExp(`level\\s+${severity}\\s+timestamp\\s+\\d+`));
      assert.equal((await page.locator('.parts .quoted dd').innerText()).trim(), text);
      const quoted = await page.locator('.hex .quoted').allTextContents();
      assert.equal(Buffer.from(quoted.join(''), 'hex').toString(), evidence.text);
    };
    for (const url of [reportOf(log), (await viewerOf(t, log)).url])
      await visit(browser, url, steps, wideDesk);
  });
});
