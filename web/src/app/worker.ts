// The worker, which holds one set of logs for as long as it lives.
import { Engine } from './engine';
import { HostFile } from './host_file';
import {
  type Breakdown,
  BreakdownError,
  type NamedFile,
  type Progress,
  type Reply,
  type Request,
} from './protocol';

const bytesPerLoad = 8 << 20;
const progressSteps = 200;

let engine: Engine;
let toldProgress = '';

const tell = (reply: Reply) => postMessage(reply);

function tellProgress(progress: Progress) {
  const step = `${progress.stage} ${Math.floor(progress.fraction * progressSteps)}`;
  if (step !== toldProgress) tell({ kind: 'progress', progress });
  toldProgress = step;
}

// The files are copied, so that a card which is pulled out later changes nothing.
async function load(files: NamedFile[]) {
  const total = files.reduce((sum, { file }) => sum + file.size, 0);
  const copies = new Map<string, HostFile>();
  let loaded = 0;
  for (const { name, file } of files) {
    const copy = new HostFile();
    copies.set(name, copy);
    // A folder may have no size, and shows itself only by failing to be read.
    for (let at = 0; at === 0 || at < file.size; at += bytesPerLoad) {
      const part = await (file.size > bytesPerLoad ? file.slice(at, at + bytesPerLoad) : file)
        .arrayBuffer()
        .catch(() => Promise.reject(new BreakdownError({ cause: 'unreadable', detail: name })));
      copy.append(new Uint8Array(part));
      loaded += part.byteLength;
      tellProgress({ stage: 'loading', fraction: loaded / Math.max(total, 1) });
    }
  }
  return copies;
}

async function serve(request: Request): Promise<Reply> {
  switch (request.kind) {
    case 'open':
      engine = await Engine.start(request.engine, await load(request.files));
      return engine.open(tellProgress);
    case 'answer':
      return engine.answer(request.question, request.values);
    case 'saveReport':
      return engine.saveReport(request.withLocation);
  }
}

function breakdownOf(error: unknown): Breakdown {
  if (error instanceof BreakdownError) return error.breakdown;
  // Browsers have no error class of their own for this.
  const isOfMemory = /allocat|out of memory/i.test(String(error));
  return { cause: isOfMemory ? 'outOfMemory' : 'crash', detail: String(error) };
}

addEventListener('message', ({ data }: MessageEvent<Request>) => {
  serve(data).then(tell, (error) => tell({ kind: 'broken', breakdown: breakdownOf(error) }));
});
