// node web/bundle.js FOLDER
// Makes each web/src/NAME/main.tsx into one self-contained FOLDER/NAME.html, and writes
// FOLDER/NAME.cpp, which embeds that page in the library.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const sources = join(root, 'web/src');
const tileHost = 'https://tile.openstreetmap.org';
const entryOf = (name) => join(sources, name, 'main.tsx');

function licences(metafile) {
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/node_modules\/([^/]+)/)?.[1] ?? [],
  );
  return [...new Set(packages)]
    .map((name) => `${name}\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')}`)
    .join('\n');
}

// The policy lets only the bundled script run, and lets it fetch only from the page's own server.
// A map's tiles are the one exception: they are images, which the replay loads only on request.
function contentPolicy(name, script, style) {
  const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  return (
    `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; ` +
    `img-src data:${name === 'live' ? '' : ` ${tileHost}`}; ` +
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
  );
}

async function page(name) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entryOf(name)],
    outdir: name,
    bundle: true,
    minify: true,
    loader: { '.svg': 'dataurl', '.png': 'dataurl' },
    target: ['es2021', 'chrome111', 'firefox115', 'safari16.4'],
    metafile: true,
    write: false,
  });
  const output = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
  const [script, style] = [output('.js'), output('.css')];
  const icon = readFileSync(join(sources, 'shared/icon.svg')).toString('base64');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentPolicy(name, script, style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mavloom</title>
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<style>${style}</style>
<body>
<!--data-->
<script>${script}</script>
<!-- This page includes:
${licences(metafile)}-->
`;
}

function embedding(name, html) {
  const bytes = Buffer.from(html)
    .join(',')
    .replace(/(.{100}\d*,)/g, '$1\n');
  return `// Written by web/bundle.js.
#include <string_view>

namespace mavloom::embedded {
std::string_view ${name}_page() {
  static const unsigned char bytes[] = {${bytes}};
  return {reinterpret_cast<const char*>(bytes), sizeof bytes};
}
}
`;
}

const folder = process.argv[2];
const names = readdirSync(sources).filter((name) => existsSync(entryOf(name)));
const pages = await Promise.all(names.map(async (name) => ({ name, html: await page(name) })));
mkdirSync(folder, { recursive: true });
for (const { name, html } of pages) {
  writeFileSync(join(folder, `${name}.html`), html);
  writeFileSync(join(folder, `${name}.cpp`), embedding(name, html));
}
