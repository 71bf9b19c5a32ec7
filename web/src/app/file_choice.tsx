// The two ways to give a log: the file dialog, and dropping it anywhere on the page.
import { createRef } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { labels } from '../shared/labels';
import { type Manner, openLogs } from './open_logs';

const text = labels.app;
const input = createRef<HTMLInputElement>();
let mannerOfDialog: Manner = 'replace';

export function chooseFiles(manner: Manner) {
  mannerOfDialog = manner;
  input.current?.click();
}

/** It takes any file, since a log's format is told from its content. */
export function FileInput() {
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    openLogs([...(currentTarget.files ?? [])], mannerOfDialog);
    mannerOfDialog = 'replace';
    currentTarget.value = ''; // Otherwise the same file could not be chosen again.
  };
  return <input ref={input} type="file" multiple hidden aria-label={text.choose} onChange={take} />;
}

// Charts are dragged too.
const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files') ?? false;

const mannerAt = ({ target }: DragEvent): Manner =>
  target instanceof Element && target.closest('[data-manner=add]') ? 'add' : 'replace';

/** While files are dragged over the page, it shows what dropping them will do. */
export function DropTargets({ canAdd }: { canAdd: boolean }) {
  const [aimed, setAimed] = useState<Manner | null>(null);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void) =>
      addEventListener(
        type,
        (event) => {
          if (!holdsFiles(event)) return;
          event.preventDefault();
          handle(event);
        },
        { signal: listening.signal },
      );
    on('dragover', (event) => setAimed(mannerAt(event)));
    on('dragleave', (event) => event.relatedTarget ?? setAimed(null));
    on('drop', (event) => {
      setAimed(null);
      openLogs([...event.dataTransfer!.files], mannerAt(event));
    });
    return () => listening.abort();
  }, []);

  if (!aimed) return null;
  const targets = canAdd
    ? ([
        ['replace', text.drop.replace],
        ['add', text.drop.add],
      ] as const)
    : ([['replace', text.drop.open]] as const);
  return (
    <div class="drop-targets">
      {targets.map(([manner, { title, hint }]) => (
        <div key={manner} data-manner={manner} class={manner === aimed ? 'aimed' : ''}>
          <h2>{title}</h2>
          <p class="muted">{hint}</p>
        </div>
      ))}
    </div>
  );
}
