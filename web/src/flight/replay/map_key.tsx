import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { overlaps, seconds } from '../time';
import { useView } from '../view';
import { MarkIcon } from './mark_labels';
import type { Mark } from './marks';
import { useMotion } from './motion';

const text = labels.replay.track;

/** Says what the map's signs and colours mean. A mark's entry moves the replay there. */
export function MapKey({ marks }: { marks: { mark: Mark; isPlaced: boolean }[] }) {
  const view = useView();
  const { span, places } = useMotion();
  const flown = view.modes.filter(({ range }) => overlaps(range, span));
  const modes = new Map(flown.map(({ name, colour }) => [name, colour]));
  return (
    <ul class="map-key small" aria-label={text.key}>
      {marks.map(({ mark: { kind, name, time }, isPlaced }, nth) => (
        <li key={nth}>
          <button title={text.goTo(seconds(time))} onClick={() => view.moment.set(time)}>
            <MarkIcon kind={kind} />
            {isPlaced ? name : text.unplaced(name)}
          </button>
        </li>
      ))}
      {[...modes].map(([name, colour]) => (
        <li key={name}>
          <span class="stroke" style={{ background: seriesColour(colour) }} />
          {name}
        </li>
      ))}
      {places.waypoints.length > 0 && (
        <li>
          <span class="dot" />
          {text.waypoints}
        </li>
      )}
    </ul>
  );
}
