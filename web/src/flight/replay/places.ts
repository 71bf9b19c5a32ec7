// A session's track and waypoints, in metres from where its flight began.
import type { Curve, MissionItem, TrackPoint } from '../api';
import { holds, rangeOf } from '../time';
import type { FlightView } from '../view';
import { turnBetween } from './interpolation';

export const metresPerDegree = 111_195;
/** Street maps end here. */
const maxMappedLatitude = 85;

export interface Spot {
  north: number;
  east: number;
}

export interface Waypoint extends Spot {
  item: MissionItem;
}

const metresEastPerDegree = (latitude: number) =>
  metresPerDegree * Math.cos((latitude * Math.PI) / 180);

/** The mission's items that have a position, in the track's own unit. */
function placedItems({ opening, subject, session }: FlightView): Waypoint[] {
  const inMetres = opening.waypoints?.[subject.session];
  if (inMetres) {
    const items = new Map(session.mission.map((item) => [item.sequence, item]));
    return inMetres.map(([sequence, north, east]) => ({ item: items.get(sequence)!, north, east }));
  }
  return session.mission
    .map((item) => ({ item, north: Number(item.latitude), east: Number(item.longitude) }))
    .filter(({ north, east }) => Math.abs(north) <= 90 && Math.abs(east) <= 180)
    .filter(({ north, east }) => north !== 0 || east !== 0);
}

export class Places {
  /** Whether the track is in degrees. In a report without the location it is in metres. */
  readonly isLocated: boolean;
  /** Whether the map lies at its true place on the earth, so that street tiles fit under it. */
  readonly isMapped: boolean;
  readonly waypoints: Waypoint[];
  private readonly track: TrackPoint[];
  /** In the track's own unit. */
  private readonly origin: Spot;

  constructor(view: FlightView) {
    const { opening, subject, flight } = view;
    this.track = opening.tracks[subject.session] ?? [];
    // An item that was first logged for a later flight was not this one's.
    const items = placedItems(view).filter(({ item }) => item.evidence.time_s <= view.share[1]);
    const isFlown = ([time]: TrackPoint) => !flight || holds(rangeOf(flight.armed), time);
    const first = this.track.find(isFlown) ?? this.track[0];
    this.origin = first ? { north: first[1], east: first[2] } : (items[0] ?? { north: 0, east: 0 });
    this.isLocated = !opening.waypoints;
    this.isMapped = this.isLocated && Math.abs(this.origin.north) < maxMappedLatitude;
    this.waypoints = items.map(({ item, north, east }) => ({
      item,
      north: this.metresNorth(north),
      east: this.metresEast(east),
    }));
  }

  get isEmpty() {
    return this.track.length + this.waypoints.length === 0;
  }

  private metresNorth(logged: number) {
    return (logged - this.origin.north) * (this.isLocated ? metresPerDegree : 1);
  }

  private metresEast(logged: number) {
    const { north, east } = this.origin;
    return this.isLocated ? turnBetween(east, logged) * metresEastPerDegree(north) : logged - east;
  }

  /** Turns curves in the track's own unit into metres. */
  inMetres(latitudes: Curve, longitudes: Curve): { north: Curve; east: Curve } {
    const converted = (curve: Curve, convert: (logged: number) => number) => ({
      ...curve,
      values: curve.values.map((value) => (value === null ? null : convert(value))),
    });
    return {
      north: converted(latitudes, (value) => this.metresNorth(value)),
      east: converted(longitudes, (value) => this.metresEast(value)),
    };
  }

  /** The thinned track that came with the report. */
  thinnedTrack() {
    const rows = this.track.flatMap(([time, north, east, offset, length, endsRun]) => {
      const row = { time, north, east, offset, length };
      return endsRun ? [row, { ...row, north: null, east: null }] : [row];
    });
    const curveOf = (axis: keyof Spot): Curve => ({
      count: rows.length,
      times: rows.map(({ time }) => time),
      values: rows.map((row) => row[axis]),
      offsets: rows.map(({ offset }) => offset),
      lengths: rows.map(({ length }) => length),
      skips: [],
    });
    return this.inMetres(curveOf('north'), curveOf('east'));
  }

  /** A spot in the track's own unit. */
  asLogged({ north, east }: Spot): [number, number] {
    const { origin } = this;
    if (!this.isLocated) return [origin.north + north, origin.east + east];
    const longitude = origin.east + east / metresEastPerDegree(origin.north);
    return [origin.north + north / metresPerDegree, turnBetween(0, longitude)];
  }

  /** The latitude and longitude at which the map draws a spot. An unmapped one lies near 0, 0. */
  onMap({ north, east }: Spot): [number, number] {
    const origin = this.isMapped ? this.origin : { north: 0, east: 0 };
    return [
      origin.north + north / metresPerDegree,
      origin.east + east / metresEastPerDegree(origin.north),
    ];
  }
}
