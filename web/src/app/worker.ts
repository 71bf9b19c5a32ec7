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

// Drawing the bar more often would take time from the work.
const msBetweenProgress = 100;

let engine: Engine;
let toldProgressAt = -Infinity;

const tell = (reply: Reply) => postMessage(reply);

function tellProgress(progress: Progress) {
  if (performance.now() - toldProgressAt < msBetweenProgress) return;
  toldProgressAt = performance.now();
  tell({ kind: 'progress', progress });
}

function contentOf({ name, file }: NamedFile, onLoaded: (bytes: number) => void) {
  return new Promise<Uint8Array<ArrayBuffer>>((resolve, reject) => {
    const reader = new FileReader();
    reader.onprogress = ({ loaded }) => onLoaded(loaded);
    reader.onload = () => resolve(new Uint8Array(reader.result as ArrayBuffer));
    reader.onerror = () => reject(new BreakdownError({ cause: 'unreadable', detail: name }));
    reader.readAsArrayBuffer(file);
  });
}

// The files are copied, so that a card which is pulled out later changes nothing.
async function load(files: NamedFile[]) {
  const total = files.reduce((sum, { file }) => sum + file.size, 1);
  const copies = new Map<string, HostFile>();
  let loadedBefore = 0;
  for (const each of files) {
    const content = await contentOf(each, (loaded) =>
      tellProgress({ stage: 'loading', fraction: (loadedBefore + loaded) / total }),
    );
    copies.set(each.name, await HostFile.holding(content));
    loadedBefore += content.length;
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
