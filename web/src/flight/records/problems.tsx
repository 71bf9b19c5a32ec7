import { labels } from '../../shared/labels';
import { Banner } from '../../shared/widgets';
import { useCell } from '../cell';
import { logHasChanged } from '../connection';
import { problems } from '../source';
import './problems.css';

const text = labels.records.changed;

/** Stands in place of the tabs once the program holds another log. */
export function ChangedLog() {
  return (
    <section class="panel changed-log" role="alert">
      <h2>{text.title}</h2>
      <p class="muted">{text.why}</p>
      <button class="button" onClick={() => location.reload()}>
        {text.reload}
      </button>
    </section>
  );
}

/** A banner for each failure that still lasts. */
export function Problems() {
  const messages = useCell(problems);
  if (useCell(logHasChanged)) return null;
  return (
    <>
      {messages.map((message) => (
        <Banner key={message} tone="bad">
          {message}
        </Banner>
      ))}
    </>
  );
}
