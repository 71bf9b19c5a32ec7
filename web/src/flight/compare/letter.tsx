import { seriesColour } from '../../shared/theme';
import type { Side } from './sides';

/** The mark of a flight, in the colour of its lines. */
export const Letter = ({ side }: { side: Side }) => (
  <b class="flight-letter" style={{ background: seriesColour(side.index) }}>
    {side.letter}
  </b>
);
