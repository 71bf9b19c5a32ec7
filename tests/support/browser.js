// Opening our pages in the system's Chromium, from a node:test script.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const patienceMs = 30_000;
const executablePath = [process.env.CHROMIUM, '/usr/bin/chromium', '/snap/bin/chromium'].find(
  (path) => path && existsSync(path),
);

/** For a test's `skip` option. */
export const withoutBrowser = !executablePath && 'Chromium is absent; CHROMIUM can name it';

export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

// Chromium's sandbox does not start as root.
export const launchBrowser = () =>
  chromium.launch({ executablePath, chromiumSandbox: process.getuid() !== 0 });

/**
 * Opens `url`, and runs `steps` on the page. They fail if the page throws, opens a dialog, breaks
 * its content policy or asks for anything from elsewhere that the RegExp `allows` does not match.
 */
export async function visit(browser, url, steps, { allows, ...options } = {}) {
  const context = await browser.newContext({ locale: 'en', reducedMotion: 'reduce', ...options });
  try {
    const page = await context.newPage();
    const faults = [];
    page.setDefaultTimeout(patienceMs);
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('dialog', (dialog) => dialog.dismiss().then(() => faults.push(dialog.message())));
    page.on('console', (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
    page.on('request', (request) => {
      const isOwn =
        request.url().startsWith(`${new URL(url).origin}/api/`) || allows?.test(request.url());
      if (!isOwn && !request.isNavigationRequest()) faults.push(request.url());
    });
    await page.goto(url);
    await steps(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

/** Repeats assertions on a live page until they hold. */
export async function eventually(check) {
  for (const end = Date.now() + patienceMs; ; await delay(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export const panel = (page, name) => page.getByRole('region', { name, exact: true });
export const button = (scope, name) => scope.getByRole('button', { name, exact: true });

export const openTab = (page, name) => page.getByRole('tab', { name, exact: true }).click();

export const shows = (locator, pattern) =>
  eventually(async () => assert.match(await locator.innerText(), pattern));

// How many pixels of a plot have the colour of its first line.
export const drawnPixels = (page) =>
  page
    .locator('.plot canvas')
    .first()
    .evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, at) => at % 4 === 0 && red < 40 && data[at + 2] > 120).length;
    });
