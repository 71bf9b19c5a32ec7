import { fixed, type Reading, withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { isThinnedAt } from '../charts/thinning';
import { holds, nearestTo } from '../time';
import { useView } from '../view';
import { valueAt } from './interpolation';
import { type Pose, useMotion } from './motion';
import type { SignalId } from './signals';

const text = labels.replay.readouts;
const degrees = (value: Reading) => (value === null ? fixed(null) : text.degrees(fixed(value, 1)));
const bearing = (value: Reading) => degrees(value && Number(value.toFixed(1)) % 360);

interface ReadoutProps {
  pose: Pose;
  id: SignalId;
  name: string;
  value: Reading;
  format: (value: Reading) => string;
  /** Undefined where the vehicle has no such target at all. */
  target?: Reading;
}

/** One reading, which leads to the bytes of its nearest record. */
function Readout({ pose, id, name, value, format, target }: ReadoutProps) {
  const view = useView();
  const select = () => {
    const curve = pose.curves[id]!;
    const { times, offsets, lengths } = curve;
    const { file, fields } =
      'file' in curve ? curve : view.flight!.signals.find((signal) => signal.id === id)!;
    const nth = nearestTo(times, pose.time);
    const [offset, length] = [offsets[nth]!, lengths[nth]!];
    view.select({ file, offset, length, time_s: times[nth], fields, claim: name });
  };
  const mark = value !== null && isThinnedAt(pose.curves[id]!, pose.time) ? text.roughly : '';
  return (
    <button class="readout" disabled={value === null} onClick={select}>
      <span class="muted">{name}</span>
      <b title={mark && text.thinned}>{mark + format(value)}</b>
      {target !== undefined && <span class="target">{text.target(format(target))}</span>}
    </button>
  );
}

export function Readouts({ pose }: { pose: Pose }) {
  const view = useView();
  const { vehicle } = view.session;
  const { hasTargets } = useMotion();
  const { time, attitude, target, curves } = pose;
  const mode = view.modes.filter(({ range }) => holds(range, time)).at(-1);
  const metres = (value: Reading) => withUnit(value, labels.units.metres, 1);
  const speed = (id: SignalId, name: string) => (
    <Readout
      {...{ pose, id, name }}
      value={valueAt(curves[id], time)}
      format={(value) => withUnit(value, labels.units.metresPerSecond, 1)}
    />
  );
  return (
    <div class="readouts">
      {(['roll', 'pitch', 'yaw'] as const).map((id) => (
        <Readout
          key={id}
          {...{ pose, id }}
          name={text[id]}
          value={attitude?.[id] ?? null}
          format={id === 'yaw' ? bearing : degrees}
          target={hasTargets ? (target?.[id] ?? null) : undefined}
        />
      ))}
      <Readout pose={pose} id="height" name={text.height} value={pose.height} format={metres} />
      {speed('gps.speed', text.speed)}
      {(vehicle === 'plane' || vehicle === 'vtol') && speed('airspeed', text.airspeed)}
      <button
        class="readout of-mode"
        disabled={!mode}
        onClick={() => mode && view.quote(mode.name, [mode.evidence])}
      >
        <span class="muted">{text.mode}</span>
        <b class="clipped" style={{ color: mode && seriesColour(mode.colour) }}>
          {mode?.name ?? labels.unavailable}
        </b>
      </button>
    </div>
  );
}
