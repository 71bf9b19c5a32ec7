// Pointing at the time axis of the flight page's charts.
export const wideDesk = { viewport: { width: 1400, height: 1000 } };

/** Shows that span of time, as a pasted link would. */
export const showSpan = (page, [from, to]) =>
  page.evaluate((span) => {
    const settings = new URLSearchParams(globalThis.location.hash.slice(1));
    settings.set(`time.${settings.get('flight')}`, span);
    globalThis.location.hash = settings;
  }, `${from},${to}`);

/** The `position` of a time on a surface that shows that span. */
export async function positionOf(surface, [from, to], time) {
  const { width, height } = await surface.boundingBox();
  return { position: { x: (width * (time - from)) / (to - from), y: height / 2 } };
}

export const shownBytes = async (page) =>
  (await page.locator('.hex span').allTextContents()).join('');
