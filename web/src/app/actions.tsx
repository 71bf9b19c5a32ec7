import { useRef, useState } from 'preact/hooks';
import { printable } from '../flight/source';
import { labels } from '../shared/labels';
import { chooseFiles } from './file_choice';
import { Glyph } from './glyph';
import type { LogWorker } from './log_worker';
import { problem } from './open_logs';

const text = labels.app;
// A browser reads a download's address some time after the click.
const msToKeepDownload = 60_000;

function download(name: string, html: string) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), msToKeepDownload);
}

/** Each opening starts without the location, so that it is never included out of habit. */
function SaveDialog({ worker, onClose }: { worker: LogWorker; onClose: () => void }) {
  const [withLocation, setWithLocation] = useState(false);
  const [isSaving, setSaving] = useState(false);
  const open = useRef((dialog: HTMLDialogElement | null) => {
    if (dialog) queueMicrotask(() => dialog.showModal());
  });
  const save = () => {
    setSaving(true);
    const stem = worker.files[0]!.file.name.replace(/(?<=.)\.[^.]*$/, '');
    void worker
      .saveReport(withLocation)
      .then(
        (html) => download(text.save.fileName(stem), html),
        (error: Error) => problem.set(printable(error.message)),
      )
      .then(onClose);
  };
  return (
    <dialog ref={open.current} class="save-report" aria-label={text.save.title} onClose={onClose}>
      <h2>{text.save.title}</h2>
      <p>{text.save.what}</p>
      <label>
        <input
          type="checkbox"
          checked={withLocation}
          disabled={isSaving}
          onChange={({ currentTarget }) => setWithLocation(currentTarget.checked)}
        />
        {text.save.withLocation}
      </label>
      <footer>
        <button class="button" disabled={isSaving} onClick={onClose}>
          {text.cancel}
        </button>
        <button class="button primary" disabled={isSaving} onClick={save}>
          {isSaving ? text.save.saving : text.save.confirm}
        </button>
      </footer>
    </dialog>
  );
}

/** The web app's own buttons in the flight page's top bar. */
export function Actions({ worker }: { worker: LogWorker }) {
  const [isAsking, setAsking] = useState(false);
  const actions = [
    ['open', () => chooseFiles('replace')],
    ['add', () => chooseFiles('add')],
    ['save', () => setAsking(true)],
  ] as const;
  return (
    <>
      {actions.map(([name, run]) => (
        <button
          key={name}
          class="button app-action"
          aria-label={text.actions[name].name}
          title={text.actions[name].hint}
          onClick={run}
        >
          <Glyph name={name} />
          <span>{text.actions[name].name}</span>
        </button>
      ))}
      {isAsking && <SaveDialog worker={worker} onClose={() => setAsking(false)} />}
    </>
  );
}
