import { fixed, percent, wholeDuration, withUnit } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Panel, type Tone } from '../../shared/widgets';
import { type Status, systemOf, type Update, type Vehicle } from '../api';
import type { Sample } from '../history';
import { VehiclePanel } from './panel';
import { batteryTone, estimatorTone, gpsTone, metres } from './readings';
import './vehicle.css';

const text = labels.live.vehicles;
// With more vehicles, the program sends the track and texts of the chosen one alone.
const mostInFull = 3;

/** The worst that is known of a vehicle, if it needs attention. */
function concernOf(status: Status): { tone: Tone; words: string } | undefined {
  if (status.is_lost) return { tone: 'bad', words: text.silent(wholeDuration(status.silent_s)) };
  if (status.in_failsafe) return { tone: 'bad', words: text.failsafe };
  const concerns = [
    { tone: estimatorTone(status), words: text.estimator },
    { tone: batteryTone(status), words: text.battery },
    { tone: gpsTone(status), words: text.gps },
  ];
  for (const level of ['bad', 'warn'] as const) {
    const found = concerns.find(({ tone }) => tone === level);
    if (found) return { tone: level, words: found.words };
  }
  return undefined;
}

function FleetCard(props: { status: Status; isChosen: boolean; onChoose: () => void }) {
  const { status } = props;
  const concern = concernOf(status);
  const left = status.battery_percent;
  return (
    <button
      class={`fleet-card ${concern?.tone ?? (status.armed ? 'accent' : 'neutral')}`}
      title={status.armed === null ? undefined : status.armed ? text.armed : text.disarmed}
      aria-pressed={props.isChosen}
      onClick={props.onChoose}
    >
      <b>{status.source}</b>
      <span class={concern ? 'clipped concern' : 'clipped'}>{concern?.words ?? status.mode}</span>
      <span class="muted">{metres(status.height_m)}</span>
      <span class="muted">
        {left === null ? withUnit(status.battery_v, labels.units.volts, 1) : percent(left / 100)}
      </span>
    </button>
  );
}

function summaryOf(vehicles: Vehicle[]): string {
  const count = (holds: (status: Status) => unknown) =>
    fixed(vehicles.filter(({ status }) => holds(status)).length);
  const isArmed = ({ armed, is_lost: isLost }: Status) => armed && !isLost;
  return text.summary(fixed(vehicles.length), count(isArmed), count(concernOf));
}

/** The panel that `Vehicles` begins with, if there is one. */
export function firstPanelOf(vehicles: Vehicle[]): { title: string }[] {
  if (vehicles.length > mostInFull) return [{ title: text.title }];
  return vehicles.slice(0, 1).map(({ status }) => ({ title: text.one(status.source) }));
}

interface VehiclesProps {
  update: Update;
  history: Sample[];
  chosen: number | null;
  onChoose: (system: number) => void;
}

/** A panel for each of a few vehicles. A fleet gets a card for each, and a panel for one. */
export function Vehicles({ update: { vehicles, statistics }, history, ...choice }: VehiclesProps) {
  const isChosen = ({ status }: Vehicle) => systemOf(status) === choice.chosen;
  const isFleet = vehicles.length > mostInFull;
  return (
    <>
      {isFleet && (
        <Panel title={text.title} aside={<span class="muted small">{summaryOf(vehicles)}</span>}>
          <div class="fleet">
            {vehicles.map((vehicle) => (
              <FleetCard
                key={vehicle.status.source}
                status={vehicle.status}
                isChosen={isChosen(vehicle)}
                onChoose={() => choice.onChoose(systemOf(vehicle.status))}
              />
            ))}
          </div>
        </Panel>
      )}
      {(isFleet ? vehicles.filter(isChosen) : vehicles).map((vehicle) => (
        <VehiclePanel
          key={vehicle.status.source}
          vehicle={vehicle}
          others={vehicles.filter((other) => other !== vehicle)}
          links={statistics.links}
          history={history}
        />
      ))}
    </>
  );
}
