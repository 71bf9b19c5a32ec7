export const records = {
  messages: {
    title: 'Messages',
    filter: 'Filter the types',
    allRates: 'All records',
    rate: 'Sample rate',
    all: (count: string) => `Show ${count} types`,
    fewer: 'Show fewer',
  },

  records: {
    title: 'Records',
    time: 'Time, s',
    name: 'Record',
    values: 'Values',
    earlier: 'Earlier',
    later: 'Later',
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
      'With the log at hand:',
    command: (offset: number) => `mavloom log at LOG ${offset}`,
  },
};
