// Makes one self-contained HTML page from its TypeScript.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const root = fileURLToPath(new URL('..', import.meta.url));
const sources = join(root, 'web/src');

/** A map's tiles are images, which the replay loads only when the user asks. */
export const tileHost = 'https://tile.openstreetmap.org';

/** Bundles a file below web/src. `define` gives constants, as esbuild takes them. */
export async function bundle(entry, define = {}) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [join(sources, entry)],
    outdir: 'unused',
    bundle: true,
    minify: true,
    define,
    loader: { '.svg': 'dataurl', '.png': 'dataurl' },
    target: ['es2021', 'chrome111', 'firefox115', 'safari16.4'],
    metafile: true,
    write: false,
  });
  const output = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/node_modules\/([^/]+)/)?.[1] ?? [],
  );
  const licences = [...new Set(packages)].map(
    (name) => `${name}\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')}`,
  );
  return { script: output('.js'), style: output('.css'), licences };
}

// The policy lets only the bundled script and style run, and loads nothing but what is `allowed`.
function contentPolicy(script, style, allowed) {
  const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = {
    'default-src': ["'none'"],
    'script-src': [hash(script)],
    'style-src': [hash(style)],
    'img-src': ['data:'],
    'base-uri': ["'none'"],
    'form-action': ["'none'"],
  };
  for (const [directive, source] of Object.entries(allowed))
    (policy[directive] ??= []).push(source);
  return Object.entries(policy)
    .map(([directive, values]) => [directive, ...values].join(' '))
    .join('; ');
}

/**
 * The page of a bundle. `allowed` adds a source to directives of its content policy, and `elements`
 * stand before its script. A saved report's data takes the place of `<!--data-->`, which is early
 * so that the file's start tells what it is.
 */
export function pageOf({ script, style, licences }, allowed, elements = '') {
  const icon = readFileSync(join(sources, 'shared/icon.svg')).toString('base64');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentPolicy(script, style, allowed)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mavloom</title>
<!--data-->
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<style>${style}</style>
<body>
${elements}<script>${script}</script>
<!-- This page includes:
${licences.join('\n').replace(/--(?=!?>)/g, '- -')}-->
`;
}
