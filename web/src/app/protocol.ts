// What the page and its worker say to each other.

/** The most that the open logs may hold together, as given and again once unpacked. */
export const maxLogBytes = 1e9;

export interface NamedFile {
  name: string;
  file: File;
}

export type Request =
  | { kind: 'open'; engine: WebAssembly.Module; files: NamedFile[] }
  | { kind: 'answer'; question: string; values: Record<string, string> }
  | { kind: 'saveReport'; withLocation: boolean };

export interface Progress {
  stage: 'loading' | 'unpacking' | 'analysing';
  fraction: number;
}

/** After one of these, the worker can do nothing more. */
export interface Breakdown {
  cause: 'tooLarge' | 'outOfMemory' | 'unreadable' | 'crash';
  detail: string;
}

/** Each request gets one reply, in order, and `open` gets progress before it. */
export type Reply =
  | { kind: 'progress'; progress: Progress }
  | { kind: 'done'; text: string }
  | { kind: 'refused'; text: string }
  | { kind: 'broken'; breakdown: Breakdown };

export class BreakdownError extends Error {
  constructor(readonly breakdown: Breakdown) {
    super(breakdown.cause);
  }
}
