// Reading the data inside a saved report, without the page's own code.
import { readFileSync } from 'node:fs';

export const savedDataOf = (path) =>
  JSON.parse(readFileSync(path, 'utf8').match(/id="data">(.*?)<\/script>/s)[1]);

/** Every entry that the report holds of one file, whether it is quoted or packed. */
export function savedEntriesOf({ entries, packed_entries }, file = 0) {
  const { types, layouts, rows } = packed_entries[file];
  const unpacked = rows.map(([offset, type, layout, hex, ...texts]) => ({
    name: types[type].name,
    offset,
    length: layouts[layout].length,
    hex,
    left_out: layouts[layout].left_out.map(([start, length]) => [offset + start, length]),
    fields: types[type].fields.map(({ name }, nth) => ({ name, text: texts[nth] })),
  }));
  return [...entries[file], ...unpacked];
}
