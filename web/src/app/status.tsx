import { useCell } from '../flight/cell';
import { printable } from '../flight/source';
import { percent } from '../shared/format';
import { labels } from '../shared/labels';
import { Banner } from '../shared/widgets';
import { cancelOpening, opening, problem } from './open_logs';

const text = labels.app;

export function OpeningProgress() {
  const current = useCell(opening);
  if (!current) return null;
  const { stage, fraction } = current.progress;
  return (
    <div class="opening" role="status">
      <b class="clipped">{printable(current.worker.files.map(({ name }) => name).join(' + '))}</b>
      <progress value={fraction} aria-label={text.stages[stage]} />
      <p class="muted">
        <span>
          {text.stages[stage]} · {percent(fraction)}
        </span>
        <button class="link-like" onClick={cancelOpening}>
          {text.cancel}
        </button>
      </p>
    </div>
  );
}

export function Problem() {
  const why = useCell(problem);
  if (!why) return null;
  return (
    <Banner tone="bad">
      {why}{' '}
      <button class="link-like" onClick={() => problem.set(null)}>
        {labels.close}
      </button>
    </Banner>
  );
}
