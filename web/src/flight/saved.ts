// The data inside a saved report.
import type { Entry, PackedEntries, Place, Saved } from './api';

const savedText = document.getElementById('data')?.textContent;

/** It is `undefined` unless this page is a saved report. */
export const saved = savedText ? (JSON.parse(savedText) as Saved) : undefined;

function unpacked({ types, layouts }: PackedEntries, row: PackedEntries['rows'][number]): Entry {
  const [offset, typeIndex, layoutIndex, hex, ...texts] = row;
  const [type, layout] = [types[typeIndex]!, layouts[layoutIndex]!];
  const leftOut = layout.left_out.map(([start, length]): [number, number] => [
    offset + start,
    length,
  ]);
  return {
    ...type,
    offset,
    length: layout.length,
    hex,
    left_out: leftOut.length > 0 ? leftOut : undefined,
    fields: layout.fields.map(([start, length], nth) => ({
      ...type.fields[nth]!,
      offset: offset + start,
      length,
      text: texts[nth]!,
    })),
  };
}

/** The entry that holds a byte, or `null` if the report does not hold it. */
export function savedEntry(data: Saved, { file, offset }: Pick<Place, 'file' | 'offset'>) {
  const holds = (begin: number, length: number) => begin <= offset && offset < begin + length;
  const quoted = data.entries[file]?.find((entry) => holds(entry.offset, entry.length));
  if (quoted) return quoted;
  const packed = data.packed_entries[file];
  const row = packed?.rows.find(([begin, , layout]) =>
    holds(begin, packed.layouts[layout]!.length),
  );
  return packed && row ? unpacked(packed, row) : null;
}
