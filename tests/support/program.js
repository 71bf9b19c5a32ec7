// Running our programs from a node:test script. Each helper takes the test's context, and cleans
// up when that test ends.
import { spawn, spawnSync } from 'node:child_process';
import { on, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const sourcePath = (relative) =>
  fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const sharedPath = (relative) => sourcePath(`../shared/${relative}`);
export const buildPath = (relative) =>
  join(process.env.MAVLOOM_BUILD ?? sourcePath('build'), relative);

// The programs inherit this, and so never touch the user's cache.
const cache = mkdtempSync(join(tmpdir(), 'mavloom-cache-'));
process.env.XDG_CACHE_HOME = cache;
process.env.XDG_DATA_HOME = cache;
delete process.env.MAVLOOM_LINK;
process.on('exit', () => rmSync(cache, { recursive: true, force: true }));

export function tempFolder(t) {
  const path = mkdtempSync(join(tmpdir(), 'mavloom-'));
  t.after(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** A function that gives an emitter's next event, those that came earlier first. */
export function inbox(emitter, event, describeSilence) {
  const events = on(emitter, event);
  return async () => {
    let timer;
    const silence = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error(describeSilence())), 30_000);
    });
    const { value } = await Promise.race([events.next(), silence]).finally(() =>
      clearTimeout(timer),
    );
    return value[0];
  };
}

/** Starts a program of the build folder. */
export function startProgram(t, args, name = 'mavloom') {
  const child = spawn(buildPath(name), args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const exit = once(child, 'close');
  const errors = [];
  const silence = () => `${name} says no more. Its standard error:\n${errors.join('\n')}`;
  const errorLines = createInterface(child.stderr).on('line', (line) => errors.push(line));
  const nextError = inbox(errorLines, 'line', silence);

  const stop = async () => {
    child.kill();
    return (await exit)[0];
  };
  t.after(stop);
  /** The first line on standard error that holds `words`. */
  const said = async (words) => {
    const holds = (line) => line.includes(words);
    while (!errors.some(holds)) await nextError();
    return errors.find(holds);
  };
  return {
    stop,
    said,
    nextLine: inbox(createInterface(child.stdout), 'line', silence),
    /** The port of the link `listener`, or of "web". */
    async port(listener) {
      return Number((await said(`${listener}: listening on `)).match(/:(\d+)(\/.*)?$/)[1]);
    },
  };
}

const underCaps = 'ulimit -v 400000 && ulimit -t 20 && exec "$0" "$@"';

/** Runs the program to its end in `cwd`, with 400 MB and 20 s of processor time. */
export const runUnderCaps = (cwd, line) =>
  spawnSync('sh', ['-c', underCaps, buildPath('mavloom'), ...line.split(' ')], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 1e8,
  });
