// node web/bundle_app.js FOLDER OUT
// Writes the web app, with the WebAssembly that cmake/web_app has built in FOLDER.
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { bundle, pageOf, tileHost } from './page.js';

// It should stay small enough to mail.
const maxBytes = 6e6;
// These are compiled in from the system's own packages. So is Boost, which asks for no notice.
const installedLibraries = [
  'libc++-19-dev-wasm32',
  'libexpected-dev',
  'libfast-float-dev',
  'libfmt-dev',
  'libkissfft-dev',
  'nlohmann-json3-dev',
  'wasi-libc',
];

const [folder, out] = process.argv.slice(2);
const sources = join(folder, 'sources');
const licencesOfEngine = [
  ...readdirSync(sources).map((name) => [name, join(sources, name, 'debian/copyright')]),
  ...installedLibraries.map((name) => [name, `/usr/share/doc/${name}/copyright`]),
].map(([name, path]) => `${name}\n${existsSync(path) ? readFileSync(path, 'utf8') : ''}`);

const worker = await bundle('app/worker.ts');
const app = await bundle('app/main.tsx', { workerScript: JSON.stringify(worker.script) });
const engine = gzipSync(readFileSync(join(folder, 'engine.wasm')), { level: 9 });
const html = pageOf(
  { ...app, licences: [...app.licences, ...licencesOfEngine] },
  // Without a `connect-src`, neither the page nor its worker can connect to anything.
  { 'script-src': "'wasm-unsafe-eval'", 'worker-src': 'blob:', 'img-src': tileHost },
  `<script type="application/gzip" id="engine">${engine.toString('base64')}</script>\n`,
);

const size = Buffer.byteLength(html);
if (size >= maxBytes) throw new Error(`The web app has ${size} bytes; the limit is ${maxBytes}.`);
writeFileSync(out, html);
console.error(`Wrote ${out} (${(size / 1e6).toFixed(1)} MB). Open it in a browser.`);
