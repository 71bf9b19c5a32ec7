export const records = {
  changed: {
    title: 'The log has changed',
    why:
      '“mavloom view” was started again, with another log or other settings. ' +
      'This page was made from the earlier one, so it asks for nothing more.',
    reload: 'Reload',
  },

  messages: {
    title: 'Messages',
    filter: 'Filter the types',
    types: 'Types',
    allRates: 'All records',
    foundRates: 'These types',
    rate: 'Sample rate',
    plot: 'Add to the charts',
    count: (count: number, digits: string) => `${digits} ${count === 1 ? 'record' : 'records'}`,
  },

  rate: {
    once: 'once',
    onceMeans: 'All in one moment',
    steady: (hertz: string) => `${hertz} a second`,
    mean: (hertz: string) => `${hertz} a second on average, in bursts or now and then`,
    apartFromGaps: (rate: string, gaps: number, digits: string) =>
      `${rate}, apart from ${digits} ${gaps === 1 ? 'gap' : 'gaps'}`,
  },

  records: {
    title: 'Records',
    time: 'Time, s',
    name: 'Record',
    values: 'Values',
    first: 'First',
    earlier: 'Earlier',
    later: 'Later',
    last: 'Last',
    shown: (first: string, last: string, count: string) => `${first} to ${last} of ${count}`,
  },

  bytes: {
    title: 'Evidence',
    hint: 'Click a quoted value, a point of a chart or an event to see the bytes that it came from.',
    show: (time: string) => `Show its bytes, at ${time}`,
    place: (length: string, offset: string) => `${length} bytes at offset ${offset}`,
    kinds: {
      header: (name: string) => `Header: ${name}`,
      damage: (reason: string) => `Damage: ${reason}`,
    },
    among: 'Show among the records',
    failed: (reason: string) => `Its bytes could not be read. ${reason}`,
    previous: 'Previous record in the file',
    next: 'Next record in the file',
    asHex: 'Hex',
    asText: 'Text',
    fields: 'Fields',
    stamp: 'time of reception',
    header: 'header',
    checksum: 'checksum, any signature',
    lineEnd: 'end of line',
    padding: 'padding',
    trimmed: '(not stored)',
    doubtful: 'Damage follows this record, so its last values may be wrong.',
    leftOut: 'The bytes shown as – are left out, as they could tell where the flight took place.',
    cut: (count: string) => `Only the first ${count} bytes are shown.`,
    notSaved: (length: string, offset: string) =>
      `It comes from ${length} bytes at offset ${offset}, which this report does not hold. ` +
      'It holds the records that it quotes, and those round each cause and accident. With the log at hand:',
    command: (offset: number) => `mavloom log at LOG ${offset}`,
  },
};
