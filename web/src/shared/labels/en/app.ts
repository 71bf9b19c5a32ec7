const useProgram = "The mavloom program opens larger logs, with 'mavloom view LOG'.";

export const app = {
  title: 'Open a log',
  headline: 'See what happened in your flight',
  lead: 'Read an ArduPilot or PX4 log right here, with nothing to install.',
  prompt: 'Drop a log here',
  choose: 'Choose logs',
  formats: (limit: string) => `.bin, .log, .ulg or .tlog, packed or not, up to ${limit}`,
  several: 'A tlog and an on-board log of one flight are joined. Other logs can be compared.',
  privacy: 'Your log stays on this computer. Nothing is uploaded, and the page works offline.',
  features: {
    verdict: {
      title: 'The verdict',
      detail: 'What went wrong first, with the records that show it.',
    },
    charts: { title: 'Charts', detail: 'Ready-made views, any field, and arithmetic on them.' },
    replay: {
      title: 'Replay',
      detail: 'The flight in 3D and on a map. Map tiles load only if you ask.',
    },
    tuning: { title: 'Tuning', detail: 'Vibration spectra, notch settings and step responses.' },
  },
  heldView: 'This address holds a view. Open the same log again to see it.',
  forgetView: 'Start afresh',
  drop: {
    open: { title: 'Drop to open', hint: 'It stays on this computer.' },
    replace: { title: 'Open instead', hint: 'The open logs are closed.' },
    add: { title: 'Add', hint: 'Join it to the open logs, or compare its flights.' },
  },
  stages: { loading: 'Loading', unpacking: 'Unpacking', analysing: 'Analysing' },
  cancel: 'Cancel',
  actions: {
    open: { name: 'Open', hint: 'Open other logs in place of these' },
    add: { name: 'Add a log', hint: 'Add a log, to join or compare' },
    save: { name: 'Save report', hint: 'Save the report as one file' },
  },
  save: {
    title: 'Save the report',
    what: 'One HTML file with the verdict, its charts and its evidence, for any browser.',
    withLocation: 'Include where the flight took place',
    confirm: 'Save',
    saving: 'Saving…',
    fileName: (log: string) => `${log}-report.html`,
  },
  problems: {
    tooLarge: (size: string, limit: string) =>
      `That is ${size} of logs, and this page opens at most ${limit} at once. ${useProgram}`,
    unpacksTooFar: (limit: string) =>
      `That unpacks to more than ${limit}, the most that this page opens at once. ${useProgram}`,
    outOfMemory: () =>
      `The browser has run out of memory. Close other tabs, or open fewer logs. ${useProgram}`,
    unreadable: (name: string) =>
      `The browser cannot read ${name}. It may be a folder, have changed, or not fit its memory.`,
    crash: (detail: string) =>
      `The analyser has stopped (${detail}). Open the log again, or use 'mavloom view LOG'.`,
    noEngine: (detail: string) =>
      `This browser cannot run the analyser (${detail}). It needs WebAssembly, and Chrome 111, ` +
      'Firefox 115, Safari 16.4 or later.',
  },
};
