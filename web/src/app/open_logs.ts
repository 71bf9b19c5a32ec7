// Which logs are open. Those that are shown stay until others have opened in their place.
import { Cell } from '../flight/cell';
import { answerWith, printable } from '../flight/source';
import { LogWorker } from './log_worker';
import type { NamedFile, Progress } from './protocol';

export type Manner = 'replace' | 'add';

export interface Shown {
  worker: LogWorker;
  /** It tells these logs from all that were shown before. */
  serial: number;
  /** Whether the address holds a view of other logs, which were open before. */
  isAddressStale: boolean;
}

export const shown = new Cell<Shown | null>(null);
export const opening = new Cell<{ worker: LogWorker; progress: Progress } | null>(null);
export const problem = new Cell<string | null>(null);

let openedCount = 0;

const isSameFile = (one: File, other: File) =>
  one.name === other.name && one.size === other.size && one.lastModified === other.lastModified;

// Autopilots number their logs, so two flights' files often have one name.
function withAdded(files: NamedFile[], added: File[]): NamedFile[] {
  const all = [...files];
  for (const file of added) {
    if (all.some((each) => isSameFile(each.file, file))) continue;
    let name = file.name;
    for (let nth = 2; all.some((each) => each.name === name); nth++) name = `${file.name} (${nth})`;
    all.push({ name, file });
  }
  return all;
}

export function cancelOpening() {
  opening.value?.worker.close();
  opening.set(null);
}

function show(worker: LogWorker, manner: Manner) {
  const before = shown.value;
  before?.worker.close();
  answerWith((question, values) => worker.answer(question, values));
  worker.onBreakdown = (why) => {
    shown.set(null);
    problem.set(printable(why));
  };
  opening.set(null);
  shown.set({ worker, serial: ++openedCount, isAddressStale: !!before && manner === 'replace' });
}

export function openLogs(files: File[], manner: Manner) {
  if (files.length === 0) return;
  cancelOpening();
  problem.set(null);
  const kept = (manner === 'add' && shown.value?.worker.files) || [];
  const worker = new LogWorker(withAdded(kept, files));
  const giveUp = (why: string) => {
    if (opening.value?.worker !== worker) return;
    cancelOpening();
    problem.set(printable(why));
  };
  worker.onProgress = (progress) => opening.set({ worker, progress });
  worker.onBreakdown = giveUp;
  worker.onProgress({ stage: 'loading', fraction: 0 });
  worker.open().then(
    () => show(worker, manner),
    (error: Error) => giveUp(error.message),
  );
}
