// Street tiles. Asking for one tells its server where the flight was, so none is asked for until
// the user presses the button. That choice is neither in the address nor stored.
import { type Map as LeafletMap, TileLayer } from 'leaflet';
import { useLayoutEffect, useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { Cell, useCell } from '../cell';
import { type FlightView, useView } from '../view';
import { maxZoom } from './leaflet_map';

const text = labels.replay.tiles;
/** The page's content policy, in web/bundle.js, allows images from this host alone. */
const host = 'tile.openstreetmap.org';
const copyrightPage = 'https://www.openstreetmap.org/copyright';
const maxTileZoom = 19;

// Another flight may lie in another place, so each view asks anew.
const consents = new WeakMap<FlightView, Cell<boolean>>();

function consentOf(view: FlightView) {
  const consent = consents.get(view) ?? new Cell(false);
  consents.set(view, consent);
  return consent;
}

export type TileState = 'off' | 'loading' | 'shown' | 'failed';

export function useTiles(map: LeafletMap | undefined): TileState {
  const isAllowed = useCell(consentOf(useView()));
  const [state, setState] = useState<TileState>('loading');
  useLayoutEffect(() => {
    if (!map || !isAllowed) return;
    const layer = new TileLayer(`https://${host}/{z}/{x}/{y}.png`, {
      maxZoom,
      maxNativeZoom: maxTileZoom,
      updateWhenIdle: true,
      // The host's terms ask for a referrer. The origin holds neither the token nor the view.
      referrerPolicy: 'origin',
    });
    let hasFailed = false;
    layer.on({
      loading: () => (hasFailed = false),
      tileerror: () => (hasFailed = true),
      load: () => setState(hasFailed ? 'failed' : 'shown'),
    });
    setState('loading');
    layer.addTo(map);
    return () => void layer.remove();
  }, [map, isAllowed]);
  return isAllowed ? state : 'off';
}

export const Attribution = () => (
  <a class="attribution" href={copyrightPage} target="_blank" rel="noreferrer">
    {text.attribution}
  </a>
);

export function TileSwitch({ state }: { state: TileState }) {
  const consent = consentOf(useView());
  const isOff = state === 'off';
  return (
    <div class="tile-switch small">
      <button class="chip" onClick={() => consent.set(isOff)}>
        {isOff ? text.show(host) : text.hide}
      </button>
      {state === 'failed' && (
        <p class="warn" role="status">
          {text.failed(host)}
        </p>
      )}
      {!isOff && location.protocol === 'file:' && <p class="muted">{text.fromFile}</p>}
    </div>
  );
}
