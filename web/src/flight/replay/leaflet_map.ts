// Leaflet moves the map and holds its tiles. Everything else is drawn over it.
import { Browser, type LatLngBounds, latLngBounds, Map as LeafletMap } from 'leaflet';
import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Frame } from './map_layers';
import type { Motion } from './motion';
import type { Places, Spot } from './places';
import 'leaflet/dist/leaflet.css';

export const maxZoom = 24;
const minMetresAcross = 10;
const fitMarginPixels = 28;
const zoomPerWheelPixel = 1 / 200;
/** Waypoints beyond this many sizes of the flight, and beyond these metres, are not fitted. */
const waypointReach = { sizes: 3, metres: 200 };

function extentOf(spots: Spot[]) {
  const ends = (axis: keyof Spot) =>
    spots.reduce(
      ([low, high], spot) => [Math.min(low, spot[axis]), Math.max(high, spot[axis])] as const,
      [Infinity, -Infinity] as readonly [number, number],
    );
  const [[south, north], [west, east]] = [ends('north'), ends('east')];
  return {
    middle: { north: (south + north) / 2, east: (west + east) / 2 },
    size: Math.hypot(north - south, east - west),
  };
}

/** The flight and its mission. One left over from another field must not shrink it to a dot. */
function boundsOf(motion: Motion): LatLngBounds {
  const { places } = motion;
  const core = [motion.flownPath(), motion.path.value].find((path) => path.length > 0);
  const { middle, size } = extentOf(core ?? places.waypoints);
  const reach = Math.max(waypointReach.sizes * size, waypointReach.metres);
  const near = places.waypoints.filter(
    ({ north, east }) => Math.hypot(north - middle.north, east - middle.east) < reach,
  );
  const least = [-minMetresAcross / 2, minMetresAcross / 2].map((metres) => ({
    north: middle.north + metres,
    east: middle.east + metres,
  }));
  return latLngBounds([...(core ?? []), ...near, ...least].map((spot) => places.onMap(spot)));
}

function frameOf(map: LeafletMap, places: Places): Frame {
  const [corner, zoom] = [map.getPixelBounds().min!, map.getZoom()];
  const pixelOf = (spot: Spot) => map.project(places.onMap(spot), zoom).subtract(corner);
  const pixelsPerMetre = pixelOf({ north: 0, east: 1 }).x - pixelOf({ north: 0, east: 0 }).x;
  return { size: map.getSize(), metresPerPixel: 1 / pixelsPerMetre, pixelOf };
}

/** Makes a map in `holder`, and gives it anew whenever it moves. */
export function useLeafletMap(holder: RefObject<HTMLElement>, motion: Motion) {
  const [state, setState] = useState<{ map: LeafletMap; frame: Frame; fit: () => void }>();
  useLayoutEffect(() => {
    const element = holder.current!;
    const map = new LeafletMap(element, {
      maxZoom,
      zoomSnap: 0,
      zoomAnimation: false,
      fadeAnimation: false,
      zoomControl: false,
      attributionControl: false,
      trackResize: false,
      // The wheel and one finger scroll the page. Ctrl and the wheel, or two fingers, move the map.
      scrollWheelZoom: false,
      dragging: !Browser.mobile,
    });
    const onWheel = (event: WheelEvent) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const zoom = map.getZoom() - event.deltaY * zoomPerWheelPixel;
      map.setZoomAround(map.mouseEventToContainerPoint(event), zoom, { animate: false });
    };
    element.addEventListener('wheel', onWheel, { passive: false });
    // A map that the user has moved keeps its place when its frame changes size.
    let isFitted = true;
    const fit = () => {
      const padding: [number, number] = [fitMarginPixels, fitMarginPixels];
      map.fitBounds(boundsOf(motion), { padding, animate: false });
      isFitted = true;
    };
    map.on('movestart', () => (isFitted = false));
    map.on('move zoom moveend', () => setState({ map, frame: frameOf(map, motion.places), fit }));
    const resizes = new ResizeObserver(() => {
      if (element.clientWidth === 0) return;
      map.invalidateSize();
      if (isFitted) fit();
    });
    resizes.observe(element);
    fit();
    return () => {
      resizes.disconnect();
      element.removeEventListener('wheel', onWheel);
      map.remove();
    };
  }, [motion]);
  return state;
}
