// Runs the library's WebAssembly. src/browser/engine.cpp has what it exports, and
// src/os/browser/host.hpp what it imports.
import { HostFile } from './host_file';
import { BreakdownError, maxLogBytes, type Progress, type Reply } from './protocol';

// Opening a log reads it for the analysis, for its tables and for its track. This is only the
// scale of the progress bar, as measured on each format.
const passesOverLog = 4.3;
const [wasiSuccess, wasiUnsupported] = [0, 52];
const sizeBytes = 4;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  addArgument(size: number): number;
  open(): void;
  analyze(): void;
  answer(): void;
  saveReport(withLocation: boolean): void;
}

export type Result = Extract<Reply, { text: string }>;

/** Any call may throw, after which the engine must not be used again. */
export class Engine {
  private exports!: Exports;
  private result!: Result;
  private onRead?: (file: number, offset: number, count: number) => void;
  private readonly names: string[];
  private readonly files: (HostFile | undefined)[];

  private constructor(given: Map<string, HostFile>) {
    this.names = [...given.keys()];
    this.files = [...given.values()];
  }

  static async start(module: WebAssembly.Module, files: Map<string, HostFile>) {
    const engine = new Engine(files);
    const imports = { host: engine.host(), wasi_snapshot_preview1: engine.system() };
    engine.exports = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
    engine.exports._initialize();
    return engine;
  }

  /** Unpacks and analyses the files. */
  open(onProgress: (progress: Progress) => void): Result {
    const givenCount = this.names.length;
    const givenBytes = this.bytesOf(0, givenCount);
    this.onRead = (file, offset) => {
      if (file >= givenCount || !this.files.at(-1) || this.files.length === givenCount) return;
      onProgress({ stage: 'unpacking', fraction: (this.bytesOf(0, file) + offset) / givenBytes });
    };
    const opened = this.call(() => this.exports.open(), this.names);
    if (opened.kind === 'refused') return opened;

    const bytesToRead = Number(opened.text) * passesOverLog;
    let bytesRead = 0;
    this.onRead = (_file, _offset, count) => {
      bytesRead += count;
      onProgress({ stage: 'analysing', fraction: Math.min(bytesRead / bytesToRead, 1) });
    };
    const analysed = this.call(() => this.exports.analyze());
    this.onRead = undefined;
    return analysed;
  }

  answer(question: string, values: Record<string, string>): Result {
    return this.call(() => this.exports.answer(), [question, ...Object.entries(values).flat()]);
  }

  saveReport(withLocation: boolean): Result {
    return this.call(() => this.exports.saveReport(withLocation));
  }

  private call(run: () => void, texts: string[] = []): Result {
    for (const text of texts) {
      const bytes = new TextEncoder().encode(text);
      this.memory(this.exports.addArgument(bytes.length), bytes.length).set(bytes);
    }
    run();
    return this.result;
  }

  // Addresses past 2 GiB arrive as negative numbers.
  private memory(address: number, size: number) {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, size >>> 0);
  }

  private text(address: number, size: number) {
    return new TextDecoder().decode(this.memory(address, size));
  }

  private bytesOf(firstFile: number, endFile?: number) {
    return this.files.slice(firstFile, endFile).reduce((sum, file) => sum + (file?.size ?? 0), 0);
  }

  /** The C library's system has no environment variables, and supports nothing else. */
  private system() {
    const calls: Record<string, (first: number, second: number) => number> = {
      environ_sizes_get: (count, size) => {
        for (const address of [count, size]) this.memory(address, sizeBytes).fill(0);
        return wasiSuccess;
      },
      environ_get: () => wasiSuccess,
    };
    return new Proxy(calls, { get: (_, name: string) => calls[name] ?? (() => wasiUnsupported) });
  }

  private host() {
    return {
      find: (name: number, size: number) => this.names.indexOf(this.text(name, size)),
      create: () => this.files.push(new HostFile()) - 1,
      close: (file: number) => {
        if (file >= this.names.length) this.files[file] = undefined;
      },
      size: (file: number) => this.files[file]!.size,
      sha256: (name: number, size: number, digits: number) => {
        const { sha256 = '' } = this.files[this.names.indexOf(this.text(name, size))]!;
        new TextEncoder().encodeInto(sha256, this.memory(digits, sha256.length));
        return sha256 !== '';
      },
      read: (file: number, offset: number, into: number, count: number) => {
        this.onRead?.(file, offset, count);
        return this.files[file]!.read(offset, this.memory(into, count));
      },
      append: (file: number, bytes: number, count: number) => {
        if (this.bytesOf(this.names.length) + count > maxLogBytes)
          throw new BreakdownError({ cause: 'tooLarge', detail: '' });
        this.files[file]!.append(this.memory(bytes, count));
      },
      reply: (hasSucceeded: number, text: number, size: number) => {
        this.result = { kind: hasSucceeded ? 'done' : 'refused', text: this.text(text, size) };
      },
      outOfMemory: () => {
        throw new BreakdownError({ cause: 'outOfMemory', detail: '' });
      },
      thrown: (what: number, size: number) => {
        throw new BreakdownError({ cause: 'crash', detail: this.text(what, size) });
      },
    };
  }
}
