import type { Link, Update, Vehicle } from './api';

// A vehicle counts as lost after the same time.
const silentAfterSeconds = 5;

export const linkKey = ({ id }: Link) => `link ${id}`;
export const vehicleKey = ({ status }: Vehicle) => status.source;

/** The links and vehicles that were heard and no longer are, with the seconds since. */
export function silencesIn({ statistics, vehicles }: Update): Map<string, number> {
  const silences = new Map<string, number>();
  for (const link of statistics.links) {
    const seconds = link.silent_s ?? 0;
    if (link.state === 'up' && seconds > silentAfterSeconds) silences.set(linkKey(link), seconds);
  }
  for (const vehicle of vehicles) {
    if (vehicle.status.is_lost) silences.set(vehicleKey(vehicle), vehicle.status.silent_s);
  }
  return silences;
}
