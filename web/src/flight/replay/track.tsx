// The map: the track and its waypoints, north up, on a grid of metres or on street tiles.
import type { LeafletMouseEvent, Map as LeafletMap } from 'leaflet';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { decimal } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Icon, Panel } from '../../shared/widgets';
import { leastBy } from '../time';
import { type FlightView, useView } from '../view';
import { useLeafletMap } from './leaflet_map';
import { MapKey } from './map_key';
import {
  type DrawnPoint,
  type Frame,
  GridAndScale,
  Plan,
  Track,
  Vehicle,
  Waypoints,
} from './map_layers';
import { MarkLabels, type Pixel } from './mark_labels';
import { marksOf } from './marks';
import { useMotion, useShownTime } from './motion';
import type { Places, Waypoint } from './places';
import { Attribution, TileSwitch, useTiles } from './tiles';
import './track.css';

const text = labels.replay.track;
const reachPixels = { track: 20, waypoint: 9 };

function nearest<T extends Pixel>(spots: T[], to: Pixel, within: number) {
  const distance = ({ x, y }: Pixel) => Math.hypot(x - to.x, y - to.y);
  const spot = leastBy(spots, distance);
  return spot && distance(spot) < within ? spot : undefined;
}

function selectPoint(view: FlightView, places: Places, point: DrawnPoint) {
  const { time, offset, length } = point;
  const digits = places.isLocated ? 7 : 1;
  const [north, east] = places.asLogged(point).map((value) => Number(decimal(value, digits)));
  const claim = (places.isLocated ? text.position : text.fromStart)(north!, east!);
  view.select({ file: view.session.file, offset, length, time_s: time, claim });
  if (view.moment.value !== null) view.moment.set(time);
}

/** Hovering moves the charts' cursor, and a click shows the record's bytes. */
function usePointer(map: LeafletMap, points: DrawnPoint[], waypoints: (Waypoint & Pixel)[]) {
  const view = useView();
  const { places } = useMotion();
  useLayoutEffect(() => {
    const handlers = {
      mousemove: ({ containerPoint }: LeafletMouseEvent) =>
        view.cursor.set(nearest(points, containerPoint, reachPixels.track)?.time ?? null),
      mouseout: () => view.cursor.set(null),
      click: ({ containerPoint }: LeafletMouseEvent) => {
        // A finger never leaves, so its cursor would stay.
        view.cursor.set(null);
        const item = nearest(waypoints, containerPoint, reachPixels.waypoint)?.item;
        const point = nearest(points, containerPoint, reachPixels.track);
        if (item) {
          view.select({ ...item.evidence, time_s: undefined, claim: text.waypoint(item.sequence) });
        } else if (point) {
          selectPoint(view, places, point);
        }
      },
    };
    map.on(handlers);
    return () => void map.off(handlers);
  }, [map, points, waypoints]);
}

function ShownVehicle({ frame, restTime }: { frame: Frame; restTime?: number }) {
  return (
    <svg class="drawing moving" aria-hidden="true">
      <Vehicle frame={frame} time={useShownTime() ?? restTime ?? null} />
    </svg>
  );
}

interface MapProps {
  /** Where the vehicle is drawn while no time is chosen. Without it, it is not drawn then. */
  restTime?: number;
}

function Drawing({ map, frame, hasGrid }: { map: LeafletMap; frame: Frame; hasGrid: boolean }) {
  const view = useView();
  const motion = useMotion();
  const path = motion.path.value;
  const points = useMemo(
    () => path.map((point) => ({ ...point, ...frame.pixelOf(point) })),
    [path, frame],
  );
  const waypoints = useMemo(
    () => motion.places.waypoints.map((each) => ({ ...each, ...frame.pixelOf(each) })),
    [motion, frame],
  );
  usePointer(map, points, waypoints);
  const marks = marksOf(view.flight).flatMap((mark) => {
    const spot = motion.spotNear(mark.time);
    return spot ? { mark, ...frame.pixelOf(spot) } : [];
  });
  return (
    <svg class="drawing" role="img" aria-label={text.picture(waypoints.length)}>
      <GridAndScale frame={frame} hasGrid={hasGrid} />
      <Plan waypoints={waypoints} />
      <Track points={points} />
      <Waypoints waypoints={waypoints} />
      <MarkLabels marks={marks} size={frame.size} track={points} />
    </svg>
  );
}

function TrackMap({ restTime }: MapProps) {
  const view = useView();
  const motion = useMotion();
  const holder = useRef<HTMLDivElement>(null);
  const shown = useLeafletMap(holder, motion);
  const map = shown?.map;
  const tiles = useTiles(map);
  const marks = marksOf(view.flight).map((mark) => ({
    mark,
    isPlaced: motion.spotNear(mark.time) !== null,
  }));
  const buttons = (
    <span class="buttons">
      <button class="button" title={text.zoomIn} onClick={() => map?.zoomIn()}>
        <Icon name="plus" />
      </button>
      <button class="button" title={text.zoomOut} onClick={() => map?.zoomOut()}>
        <Icon name="minus" />
      </button>
      <button class="button" onClick={shown?.fit}>
        {text.fit}
      </button>
    </span>
  );
  return (
    <Panel title={text.title} aside={buttons}>
      <div class="map">
        <div ref={holder} aria-label={text.title} />
        {shown && <Drawing {...shown} hasGrid={tiles !== 'shown'} />}
        {shown && <ShownVehicle frame={shown.frame} restTime={restTime} />}
        {tiles !== 'off' && <Attribution />}
      </div>
      {motion.path.value.length === 0 && <p class="muted">{text.none}</p>}
      <MapKey marks={marks} />
      {motion.places.isMapped && <TileSwitch state={tiles} />}
    </Panel>
  );
}

export function TrackPanel(props: MapProps) {
  if (!useMotion().places.isEmpty) return <TrackMap {...props} />;
  return (
    <Panel title={text.title}>
      <p class="muted">{text.none}</p>
    </Panel>
  );
}
