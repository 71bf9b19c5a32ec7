// The row of ready-made views and saved layouts.
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { Icon } from '../../shared/widgets';
import { useCell } from '../cell';
import { printable } from '../source';
import { useView } from '../view';
import {
  changeCharts,
  earlierCharts,
  overviewId,
  readyViewsOf,
  refusal,
  type ShownCharts,
  showView,
  undoCharts,
} from './editor';
import type { ChartLayout } from './layout';
import { forgetLayout, openLayout, rememberedLayouts, saveLayout } from './layout_file';

const text = labels.flight.layouts;

export function ViewChoices({ shown }: { shown: ShownCharts }) {
  const layouts = useCell(rememberedLayouts);
  const show = (id: string | null) => () => showView(id);
  return (
    <nav class="views" aria-label={text.views}>
      {shown.hasOwn && (
        <button class="pill" aria-pressed={shown.id === null} onClick={show(null)}>
          {text.own}
        </button>
      )}
      <button class="pill" aria-pressed={shown.id === overviewId} onClick={show(overviewId)}>
        {text.overview}
      </button>
      {readyViewsOf(useView()).map(({ id, title, charts }) => (
        <button
          key={id}
          class={`pill ${charts.length === 0 ? 'empty' : ''}`}
          aria-pressed={shown.id === id}
          onClick={show(id)}
        >
          {title}
        </button>
      ))}
      {layouts.map((layout) => (
        <span key={layout.name} class="saved-layout">
          <button
            class="pill clipped"
            aria-pressed={JSON.stringify(layout.charts) === JSON.stringify(shown.charts)}
            onClick={() => changeCharts(layout.charts)}
          >
            {printable(layout.name)}
          </button>
          <button
            class="tool"
            title={text.forget(printable(layout.name))}
            onClick={() => forgetLayout(layout)}
          >
            <Icon name="close" />
          </button>
        </span>
      ))}
    </nav>
  );
}

export function LayoutButtons({ charts }: { charts: ChartLayout[] }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const nameBox = useRef<HTMLInputElement>(null);
  const open = ({ currentTarget }: JSX.TargetedEvent<HTMLInputElement>) => {
    const file = currentTarget.files?.[0];
    if (!file) return;
    currentTarget.value = '';
    openLayout(file).then(
      (layout) => changeCharts(layout.charts),
      ({ message }: Error) => refusal.set(printable(`${file.name}: ${message}`)),
    );
  };
  const save = (event: Event) => {
    event.preventDefault();
    saveLayout(nameBox.current!.value.trim(), charts);
    dialog.current?.close();
  };
  return (
    <span class="buttons">
      <button class="button" disabled={useCell(earlierCharts).length === 0} onClick={undoCharts}>
        {text.undo}
      </button>
      <button
        class="button"
        disabled={charts.length === 0}
        onClick={() => dialog.current?.showModal()}
      >
        {text.save}
      </button>
      <button class="button" onClick={() => picker.current?.click()}>
        {text.open}
      </button>
      <input ref={picker} type="file" accept=".json" hidden onChange={open} />
      <dialog ref={dialog} class="save-layout" aria-label={text.save}>
        <form onSubmit={save}>
          <h2>{text.save}</h2>
          <p class="muted">{text.saveMeans}</p>
          <input
            aria-label={text.name}
            placeholder={text.name}
            required
            pattern=".*\S.*"
            maxLength={60}
            ref={nameBox}
          />
          <span class="buttons">
            <button class="button" type="submit">
              {text.confirm}
            </button>
            <button class="button" type="button" onClick={() => dialog.current?.close()}>
              {labels.close}
            </button>
          </span>
        </form>
      </dialog>
    </span>
  );
}
