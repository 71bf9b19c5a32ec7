// The track and its waypoints, north up, on a grid of metres: no map server is asked.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { short } from '../../shared/format';
import { labels } from '../../shared/labels';
import { seriesColour } from '../../shared/theme';
import { Icon, Panel } from '../../shared/widgets';
import type { MissionItem, Range, TrackPoint } from '../api';
import { useCell } from '../cell';
import { type FlightView, useView } from '../view';
import { clamp, firstFrom, holds, leastBy, nearestTo, overlaps, rangeOf, roundStep } from '../time';
import './track.css';

const text = labels.replay.track;
const [width, height] = [350, 230];
const metresPerDegree = 111_195;
const minMetresAcross = 10;
const maxSecondsFromFix = 5;

/** A position in metres: x to the east, and y to the south. */
interface MapPoint {
  x: number;
  y: number;
}
interface Camera extends MapPoint {
  metresPerPixel: number;
}

function cameraOver(spots: MapPoint[]): Camera {
  const bounds = (values: number[]) => [Math.min(...values), Math.max(...values)] as Range;
  const [[left, right], [top, bottom]] = [
    bounds(spots.map((s) => s.x)),
    bounds(spots.map((s) => s.y)),
  ];
  const fit = Math.max((right - left) / (width - 60), (bottom - top) / (height - 60));
  const metresPerPixel = Math.max(fit, minMetresAcross / width);
  return { x: (left + right) / 2, y: (top + bottom) / 2, metresPerPixel };
}

/** The mission's items that have a position, in the track's own unit. */
function placedItems({ opening, subject, session }: FlightView) {
  const inMetres = opening.waypoints?.[subject.session];
  const placed = (item: MissionItem, north: number, east: number) => ({ item, north, east });
  if (inMetres) {
    const items = new Map(session.mission.map((item) => [item.sequence, item]));
    return inMetres.map(([sequence, north, east]) => placed(items.get(sequence)!, north, east));
  }
  return session.mission
    .map((item) => placed(item, Number(item.latitude), Number(item.longitude)))
    .filter(({ north, east }) => Math.abs(north) <= 90 && Math.abs(east) <= 180)
    .filter(({ north, east }) => north !== 0 || east !== 0);
}

function layOut(view: FlightView) {
  const { opening, subject, flight } = view;
  const track = opening.tracks[subject.session] ?? [];
  const items = placedItems(view);
  const isFlown = ([time]: TrackPoint) => !flight || holds(rangeOf(flight.armed), time);
  const [, north = items[0]?.north, east = items[0]?.east] = track.find(isFlown) ?? track[0] ?? [];
  if (north === undefined || east === undefined) return undefined;

  const fromMetres = (up: number, right: number): MapPoint => ({ x: right - east, y: north - up });
  const fromDegrees = (latitude: number, longitude: number): MapPoint => ({
    x:
      (((longitude - east + 540) % 360) - 180) *
      metresPerDegree *
      Math.cos((north * Math.PI) / 180),
    y: (north - latitude) * metresPerDegree,
  });
  const project = opening.waypoints ? fromMetres : fromDegrees;
  const points = track.map((point) => ({ point, ...project(point[1], point[2]) }));
  const waypoints = items.map((each) => ({ item: each.item, ...project(each.north, each.east) }));
  const flown = points.filter(({ point }) => isFlown(point));
  const core = flown.length > 0 ? flown : points.length > 0 ? points : waypoints;
  // A mission left over from another field must not shrink the flight to a dot.
  const close = cameraOver(core);
  const reach = Math.max(3 * width * close.metresPerPixel, 200);
  const near = waypoints.filter(({ x, y }) => Math.hypot(x - close.x, y - close.y) < reach);
  const times = track.map(([time]) => time);
  return { points, times, waypoints, home: cameraOver([...core, ...near]) };
}

type Layout = NonNullable<ReturnType<typeof layOut>>;
type Place = (spot: MapPoint) => MapPoint;

const pathOf = (spots: MapPoint[]) =>
  spots.map(({ x, y }, nth) => `${nth ? 'L' : 'M'}${x.toFixed(1)} ${y.toFixed(1)}`).join('');

/** Draws the part of the track that the charts show, in the colours of its modes. */
function ShownTrack({ layout: { points, times }, place }: { layout: Layout; place: Place }) {
  const view = useView();
  const range = useCell(view.range);
  const modes = view.modes.length > 0 ? view.modes : [{ colour: 0, range }];
  return (
    <>
      {modes.map(({ colour, range: span }, nth) => {
        if (!overlaps(span, range)) return null;
        const begin = firstFrom(times, Math.max(span[0], range[0]));
        const end = firstFrom(times, Math.min(span[1], range[1]));
        const path = pathOf(points.slice(begin, end + 1).map(place));
        return <path key={nth} class="flown" d={path} stroke={seriesColour(colour)} />;
      })}
    </>
  );
}

function Markers({ layout: { points, times }, place }: { layout: Layout; place: Place }) {
  const view = useView();
  const moments = {
    onset: view.flight?.causes[0]?.onset_s,
    pin: useCell(view.selection)?.time_s,
    cursor: useCell(view.cursor),
  };
  return (
    <>
      {Object.entries(moments).map(([kind, time]) => {
        const nearest = points[nearestTo(times, time ?? 0)];
        if (time == null || !nearest) return null;
        const isBetweenFixes = holds([times[0]!, times.at(-1)!], time);
        if (!isBetweenFixes && Math.abs(nearest.point[0] - time) > maxSecondsFromFix) return null;
        const { x, y } = place(nearest);
        return <circle key={kind} class={kind} cx={x} cy={y} r={kind === 'onset' ? 8 : 4.5} />;
      })}
    </>
  );
}

function Grid({ camera, place }: { camera: Camera; place: Place }) {
  const metres = roundStep(40 * camera.metresPerPixel);
  const step = metres / camera.metresPerPixel;
  const origin = place({ x: 0, y: 0 });
  const lines = (from: number, size: number) =>
    Array.from({ length: size / step + 3 }, (_, nth) => (from % step) + nth * step);
  const path = [
    ...lines(origin.x, width).map((x) => `M${x} 0v${height}`),
    ...lines(origin.y, height).map((y) => `M0 ${y}h${width}`),
  ];
  return (
    <>
      <path class="grid" d={path.join('')} />
      <path class="scale" d={`M10 ${height - 14}v4h${step}v-4`} />
      <text x={16 + step} y={height - 9}>
        {text.metres(short(metres))}
      </text>
      <text x={10} y={18}>
        {text.north}
      </text>
    </>
  );
}

function TrackMap({ layout }: { layout: Layout }) {
  const view = useView();
  const [camera, setCamera] = useState(layout.home);
  const [drag, setDrag] = useState<{ from: MapPoint; camera: Camera }>();
  const place: Place = ({ x, y }) => ({
    x: (x - camera.x) / camera.metresPerPixel + width / 2,
    y: (y - camera.y) / camera.metresPerPixel + height / 2,
  });
  const zoom = (factor: number) =>
    setCamera((old) => ({ ...old, metresPerPixel: clamp(old.metresPerPixel * factor, 1e-3, 1e5) }));

  type Pointing = JSX.TargetedPointerEvent<SVGSVGElement>;
  const spotOf = ({ currentTarget, clientX, clientY }: Pointing): MapPoint =>
    new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM()?.inverse());
  const apart = (a: MapPoint, b: MapPoint) => Math.hypot(a.x - b.x, a.y - b.y);
  const nearest = <T extends MapPoint>(spots: T[], to: MapPoint, within: number) => {
    const spot = leastBy(spots, (each) => apart(place(each), to));
    return spot && apart(place(spot), to) < within ? spot : undefined;
  };
  const onMove = (event: Pointing) => {
    const at = spotOf(event);
    if (!drag) return view.cursor.set(nearest(layout.points, at, 20)?.point[0] ?? null);
    const { x, y, metresPerPixel } = drag.camera;
    const [across, down] = [drag.from.x - at.x, drag.from.y - at.y];
    setCamera({ x: x + across * metresPerPixel, y: y + down * metresPerPixel, metresPerPixel });
  };
  const onUp = (event: Pointing) => {
    const at = spotOf(event);
    setDrag(undefined);
    if (drag && apart(drag.from, at) > 4) return;
    const item = nearest(layout.waypoints, at, 9)?.item;
    if (item)
      return view.select({
        ...item.evidence,
        time_s: undefined,
        claim: text.waypoint(item.sequence),
      });
    const point = nearest(layout.points, at, 20)?.point;
    if (!point) return;
    const [time_s, north, east, offset, length] = point;
    const claim = (view.opening.waypoints ? text.fromStart : text.position)(north, east);
    view.select({ file: view.session.file, offset, length, time_s, claim });
  };
  const reached = new Set(view.session.reached.map(({ sequence }) => sequence));
  // Waypoints are drawn last to first, so that of two in one place, such as home and landing, the
  // first is on top.
  const labelled = layout.waypoints.map((each) => ({ ...each, ...place(each) })).reverse();

  const buttons = (
    <span class="buttons">
      <button class="button" title={text.zoomIn} onClick={() => zoom(0.5)}>
        <Icon name="plus" />
      </button>
      <button class="button" title={text.zoomOut} onClick={() => zoom(2)}>
        <Icon name="minus" />
      </button>
      <button class="button" onClick={() => setCamera(layout.home)}>
        {text.fit}
      </button>
    </span>
  );
  return (
    <Panel title={text.title} aside={buttons}>
      <svg
        class={`map ${camera === layout.home ? '' : 'moved'}`}
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label={text.picture(layout.waypoints.length)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag({ from: spotOf(event), camera });
        }}
        onPointerMove={onMove}
        onPointerUp={onUp}
        onPointerCancel={() => setDrag(undefined)}
        onPointerLeave={() => view.cursor.set(null)}
      >
        <Grid camera={camera} place={place} />
        <path class="planned" d={pathOf(labelled)} />
        <path class="whole" d={pathOf(layout.points.map(place))} />
        <ShownTrack layout={layout} place={place} />
        {labelled.map(({ item: { sequence }, x, y }) => (
          <g key={sequence} class={`waypoint ${reached.has(sequence) ? 'reached' : ''}`}>
            <circle cx={x} cy={y} r={7.5} />
            <text x={x} y={y + 3}>
              {sequence}
            </text>
          </g>
        ))}
        <Markers layout={layout} place={place} />
      </svg>
    </Panel>
  );
}

export function TrackPanel() {
  const view = useView();
  const layout = useMemo(() => layOut(view), [view]);
  if (layout) return <TrackMap layout={layout} />;
  return (
    <Panel title={text.title}>
      <p class="muted">{text.none}</p>
    </Panel>
  );
}
