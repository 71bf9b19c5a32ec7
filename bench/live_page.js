// node bench/live_page.js [VEHICLES]
// Measures the live page in Chromium, with a flying swarm behind a router. The page's work is given
// in processor time, which other work on the machine hardly changes. Its frame rate does change.
import { setTimeout as delay } from 'node:timers/promises';
import { launchBrowser } from '../tests/support/browser.js';
import { startProgram } from '../tests/support/program.js';
import { printRow } from './table.js';

const vehicles = process.argv[2] ?? '100';
const [settlingMs, measuredMs] = [20_000, 20_000];

const countFrames = (milliseconds) =>
  new Promise((resolve) => {
    const end = performance.now() + milliseconds;
    const next = (count) =>
      performance.now() > end
        ? resolve(count)
        : globalThis.requestAnimationFrame(() => next(count + 1));
    next(0);
  });

async function measure(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busySeconds = async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration').value;
  };
  const before = await busySeconds();
  await delay(measuredMs);
  return (await busySeconds()) - before;
}

const endings = [];
const context = { after: (ending) => endings.push(ending) };
const browser = await launchBrowser();
try {
  const links = ['udpin:127.0.0.1:0?name=air&isolate', '--web', '0'];
  const router = startProgram(context, ['route', ...links]);
  const air = `udpout:127.0.0.1:${await router.port('air')}`;
  startProgram(context, ['sim', air, '--count', vehicles, '--fly']);

  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  let sizes = [];
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => sizes.push(payload.length)),
  );
  await page.goto(`http://127.0.0.1:${await router.port('web')}/`);
  await delay(settlingMs);
  sizes = [];
  const start = performance.now();
  const busy = await measure(page);
  const seconds = (performance.now() - start) / 1000;
  const work = `The live page, ${vehicles} vehicles`;
  printRow(`${work}: updates`, sizes.length / seconds, 'a second');
  printRow(`${work}: an update`, sizes.at(-1) / 1000, 'kB');
  printRow(`${work}: its time for one`, (1000 * busy) / sizes.length, 'ms');
  printRow(`${work}: frames`, (await page.evaluate(countFrames, 10_000)) / 10, 'a second');
} finally {
  await browser.close();
  await Promise.all(endings.map((ending) => ending()));
}
