// node web/bundle.js FOLDER
// Makes each page that the program serves into one self-contained FOLDER/NAME.html, and writes
// FOLDER/NAME.cpp, which embeds that page in the library.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, pageOf, tileHost } from './page.js';

const ownServer = { 'connect-src': "'self'" };
const allowedByPage = { flight: { ...ownServer, 'img-src': tileHost }, live: ownServer };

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
mkdirSync(folder, { recursive: true });
for (const [name, allowed] of Object.entries(allowedByPage)) {
  const html = pageOf(await bundle(`${name}/main.tsx`), allowed);
  writeFileSync(join(folder, `${name}.html`), html);
  writeFileSync(join(folder, `${name}.cpp`), embedding(name, html));
}
