import { useEffect } from 'preact/hooks';
import { useCell } from '../flight/cell';
import { bytes } from '../shared/format';
import { labels } from '../shared/labels';
import { TopBar } from '../shared/top_bar';
import { forgetView, useHoldsView } from './address_view';
import { chooseFiles } from './file_choice';
import { Glyph } from './glyph';
import { opening } from './open_logs';
import { maxLogBytes } from './protocol';
import { OpeningProgress, Problem } from './status';

const text = labels.app;
const features = ['verdict', 'charts', 'replay', 'tuning'] as const;

/** An attitude that follows its target, until it does not. */
function Sketch() {
  const together = 'M4 46C34 46 40 20 70 20s34 38 64 38 32-30 62-30';
  return (
    <svg class="sketch" viewBox="0 0 320 84" aria-hidden="true">
      <path class="target" d={`${together}s34 18 60 18 36-8 60-8`} />
      <path class="flown" d={`${together}c18 0 20-22 34-22s18 72 40 72 22-20 46-10`} />
      <circle cx="196" cy="28" r="5" />
    </svg>
  );
}

function Invitation() {
  return (
    <>
      <p class="drop-prompt">{text.prompt}</p>
      <button class="button primary" onClick={() => chooseFiles('replace')}>
        <Glyph name="open" />
        {text.choose}
      </button>
      <p class="muted">{text.formats(bytes(maxLogBytes))}</p>
      <p class="muted">{text.several}</p>
    </>
  );
}

export function DropPage() {
  const isOpening = useCell(opening) !== null;
  const holdsView = useHoldsView();
  useEffect(() => void (document.title = `${text.title} · ${labels.product}`), []);
  return (
    <>
      <TopBar shortcuts={[{ keys: ['o'], label: text.title, run: () => chooseFiles('replace') }]} />
      <main class="drop-page">
        <header>
          <h2>{text.headline}</h2>
          <p class="muted">{text.lead}</p>
        </header>
        <Problem />
        {holdsView && (
          <p class="banner accent">
            {text.heldView}{' '}
            <button class="link-like" onClick={forgetView}>
              {text.forgetView}
            </button>
          </p>
        )}
        <section class="drop-zone" aria-label={text.title}>
          <Sketch />
          {isOpening ? <OpeningProgress /> : <Invitation />}
        </section>
        <p class="privacy">
          <Glyph name="lock" />
          {text.privacy}
        </p>
        <ul class="features">
          {features.map((name) => (
            <li key={name}>
              <h3>
                <Glyph name={name} />
                {text.features[name].title}
              </h3>
              <p class="muted">{text.features[name].detail}</p>
            </li>
          ))}
        </ul>
      </main>
    </>
  );
}
