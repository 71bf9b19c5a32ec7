import { bytes } from '../shared/format';
import { labels } from '../shared/labels';
import {
  type Breakdown,
  maxLogBytes,
  type NamedFile,
  type Progress,
  type Reply,
  type Request,
} from './protocol';

/** web/bundle_app.js puts worker.ts here. */
declare const workerScript: string;

const text = labels.app.problems;

async function compileEngine() {
  const packed = atob(document.getElementById('engine')!.textContent);
  const packedBytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) packedBytes[at] = packed.charCodeAt(at);
  const unpacked = new Blob([packedBytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

// This is compiled while the user looks for a log. A failure is told when one is opened.
const compiledEngine = compileEngine().catch((error) => new Error(text.noEngine(String(error))));
const workerAddress = URL.createObjectURL(new Blob([workerScript], { type: 'text/javascript' }));

function describe({ cause, detail }: Breakdown): string {
  return cause === 'tooLarge' ? text.unpacksTooFar(bytes(maxLogBytes)) : text[cause](detail);
}

/** A worker with one set of logs. Its promises are rejected with sentences for the user. */
export class LogWorker {
  onProgress?: (progress: Progress) => void;
  /** It is called if the worker ends by itself. */
  onBreakdown?: (problem: string) => void;

  private readonly worker = new Worker(workerAddress);
  private waiting: { resolve: (text: string) => void; reject: (error: Error) => void }[] = [];
  private isClosed = false;

  constructor(readonly files: NamedFile[]) {
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.take(data);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.breakDown({ cause: 'crash', detail: event.message ?? event.type });
    };
    this.worker.onmessageerror = ({ type }) => this.breakDown({ cause: 'crash', detail: type });
  }

  async open() {
    const size = this.files.reduce((sum, { file }) => sum + file.size, 0);
    if (size > maxLogBytes) throw new Error(text.tooLarge(bytes(size), bytes(maxLogBytes)));
    const engine = await compiledEngine;
    if (engine instanceof Error) throw engine;
    await this.request({ kind: 'open', engine, files: this.files });
  }

  async answer(question: string, values: Record<string, string>): Promise<unknown> {
    return JSON.parse(await this.request({ kind: 'answer', question, values }));
  }

  saveReport(withLocation: boolean) {
    return this.request({ kind: 'saveReport', withLocation });
  }

  /** Frees its memory. What was asked of it is never answered, since nothing shows it any more. */
  close() {
    this.worker.terminate();
    this.waiting = [];
    this.isClosed = true;
  }

  private request(request: Request) {
    return new Promise<string>((resolve, reject) => {
      if (this.isClosed) return;
      this.worker.postMessage(request);
      this.waiting.push({ resolve, reject });
    });
  }

  private take(reply: Reply) {
    if (this.isClosed) return;
    if (reply.kind === 'progress') this.onProgress?.(reply.progress);
    else if (reply.kind === 'broken') this.breakDown(reply.breakdown);
    else if (reply.kind === 'done') this.waiting.shift()?.resolve(reply.text);
    else this.waiting.shift()?.reject(new Error(reply.text));
  }

  private breakDown(breakdown: Breakdown) {
    this.close();
    this.onBreakdown?.(describe(breakdown));
  }
}
