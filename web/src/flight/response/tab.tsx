import { useEffect, useMemo, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { ask, useLoaded } from '../source';
import { TimeBar } from '../time_bar';
import { useView } from '../view';
import type { Refusal, Responses } from './api';
import { LoopCard, Refused } from './card';
import { valuesFor } from './curve';
import { loopsOf } from './loops';
import { RatesPanel } from './rates';
import './response.css';

const text = labels.response;

// A fit holds up the charts' own questions, so it waits until a zoom or a drag has ended.
const restMs = 250;

function useRestingRange() {
  const { range } = useView();
  const [resting, setResting] = useState(range.value);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    setResting(range.value);
    const stop = range.listen((value) => {
      clearTimeout(timer);
      timer = setTimeout(() => setResting(value), restMs);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [range]);
  return resting;
}

/** The one reason for which the log gives no response at all, if there is only one. */
function commonRefusal({ axes, refused }: Responses): Refusal | undefined {
  const [first] = refused;
  const isSame = (each: Refusal) => each.reason === first?.reason && each.advice === first.advice;
  return axes.length === 0 && refused.every(isSame) ? first : undefined;
}

export function ResponseTab() {
  const { session, flight } = useView().subject;
  const [span, setSpan] = useSetting('span', 'flight');
  const [from, to] = useRestingRange();
  const followsRange = span === 'range';
  const query = { session, ...(followsRange ? { from, to } : flight !== null && { flight }) };
  const responses = useLoaded(() => ask<Responses>('response', query), [JSON.stringify(query)]);
  const loops = useMemo(() => (responses ? loopsOf(responses) : []), [responses]);
  if (!responses) return <p class="muted">{text.loading}</p>;

  const refusal = commonRefusal(responses);
  const values = valuesFor(responses.axes);
  return (
    <>
      <div class="step-choices">
        <p class="muted">{text.explained}</p>
        <div class="chips" role="group" aria-label={text.span}>
          {Object.entries(text.spans).map(([key, name]) => (
            <button
              key={key}
              class="chip"
              aria-pressed={(key === 'range') === followsRange}
              onClick={() => setSpan(key)}
            >
              {name}
            </button>
          ))}
        </div>
      </div>
      {refusal ? (
        <Panel title={text.none}>
          <Refused refusal={refusal} />
        </Panel>
      ) : (
        <div class="step-cards">
          {loops.map((loop) => (
            <LoopCard key={loop.key} loop={loop} values={values} />
          ))}
        </div>
      )}
      <div class="column timed">
        <TimeBar />
        <RatesPanel loops={loops} />
      </div>
    </>
  );
}
