import { useEffect, useMemo, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { ask, useLoaded } from '../source';
import { TimeBar } from '../time_bar';
import { useView } from '../view';
import { isMeasured, type Refusal, type Responses } from './api';
import { LoopCard, Refused } from './card';
import { valuesFor } from './curve';
import { type FlownLoop, loopsOf } from './loops';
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

/** Where there is no response at all, loops that are refused for one reason share a panel. */
function Refusals({ loops }: { loops: FlownLoop[] }) {
  const groups = new Map<string, { refusal: Refusal; names: Set<string> }>();
  for (const { name, outcomes } of loops) {
    for (const refusal of outcomes.filter((each): each is Refusal => !isMeasured(each))) {
      const key = refusal.reason + refusal.advice;
      groups.set(key, { refusal, names: (groups.get(key)?.names ?? new Set<string>()).add(name) });
    }
  }
  return (
    <div class="step-refusals">
      {[...groups].map(([key, { refusal, names }]) => (
        <Panel
          key={key}
          title={text.none}
          aside={<span class="muted small">{[...names].join(' · ')}</span>}
        >
          <Refused refusal={refusal} />
        </Panel>
      ))}
    </div>
  );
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
      {responses.axes.length === 0 ? (
        <Refusals loops={loops} />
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
