import { wholeDuration } from '../../shared/format';
import { labelOf, labels } from '../../shared/labels';
import { Badge, Panel } from '../../shared/widgets';
import type { Link, Status, Vehicle } from '../api';
import { endedSilence, type Sample } from '../history';
import { vehicleKey } from '../silence';
import { Attitude } from './attitude';
import { VehicleReadings } from './readings';
import { Track } from './track';

const text = labels.live.vehicles;
const { hearing } = labels.live;
const severityTones: Record<string, string> = {
  emergency: 'bad',
  alert: 'bad',
  critical: 'bad',
  error: 'bad',
  warning: 'warn',
};

function States({ status }: { status: Status }) {
  const { armed, in_air: inAir, on_wings: onWings } = status;
  const regime = onWings === null ? text.inAir : onWings ? text.onWings : text.hovering;
  const kind = [status.firmware, status.kind].filter((word) => word !== 'unknown');
  return (
    <>
      <b class="mode">{status.mode}</b>
      {armed !== null && (
        <Badge tone={armed ? 'accent' : 'neutral'}>{armed ? text.armed : text.disarmed}</Badge>
      )}
      {inAir !== null && <Badge tone="neutral">{inAir ? regime : text.onGround}</Badge>}
      {status.in_failsafe && <Badge tone="bad">{text.failsafe}</Badge>}
      {status.failures.length > 0 && <Badge tone="bad">{text.failed(status.failures)}</Badge>}
      <span class="spacer" />
      <span class="muted small">{kind.map((word) => labelOf(text.kinds, word)).join(' · ')}</span>
    </>
  );
}

function Texts({ vehicle: { status, lacks_event_words: lacksWords } }: { vehicle: Vehicle }) {
  return (
    <div class="vehicle-texts small">
      <ol aria-label={text.texts} tabIndex={0}>
        {[...status.texts].reverse().map(({ severity, text: words, age_s: age }, place) => (
          <li key={place} class={severityTones[severity]} title={severity}>
            <span class="muted">{text.ago(wholeDuration(age))}</span>
            <span>{words}</span>
          </li>
        ))}
        {status.texts.length === 0 && <li class="muted">{text.noTexts}</li>}
      </ol>
      {lacksWords && <p class="muted">{text.noEventWords}</p>}
    </div>
  );
}

interface VehiclePanelProps {
  vehicle: Vehicle;
  others: Vehicle[];
  links: Link[];
  history: Sample[];
}

export function VehiclePanel({ vehicle, others, links, history }: VehiclePanelProps) {
  const { status } = vehicle;
  const own = links.filter(({ id }) => vehicle.links.includes(id));
  const isOver = own.length > 0 && own.every(({ state }) => state === 'finished');
  const ended = endedSilence(history, vehicleKey(vehicle));
  const sendsNoState = [status.roll_rad, status.height_m, status.gps_fix].every(
    (it) => it === null,
  );
  const header = (
    <span class="vehicle-states">
      {isOver && <Badge tone="neutral">{text.replayOver}</Badge>}
      {!isOver && status.is_lost && (
        <Badge tone="bad">{hearing.silent(wholeDuration(status.silent_s))}</Badge>
      )}
      {ended !== null && <Badge tone="good">{hearing.back(wholeDuration(ended))}</Badge>}
      <States status={status} />
    </span>
  );
  return (
    <div class={`vehicle ${status.is_lost ? 'unheard' : ''}`}>
      <Panel title={text.one(status.source)} aside={header}>
        <Attitude status={status} />
        <VehicleReadings status={status} linkNames={own.map(({ name }) => name)} />
        <Track vehicle={vehicle} others={others} />
        <Texts vehicle={vehicle} />
        {sendsNoState && !status.is_lost && <p class="muted small note">{text.noStreams}</p>}
      </Panel>
    </div>
  );
}
