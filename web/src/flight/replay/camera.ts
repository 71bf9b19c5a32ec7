// Where the scene is seen from.
import { type Box3, MathUtils, PerspectiveCamera, Sphere, Spherical, Vector3 } from 'three';
import type { Reading } from '../../shared/format';
import { clamp } from '../time';
import { turnBetween } from './interpolation';

export const cameraModes = ['chase', 'orbit', 'whole'] as const;
export type CameraMode = (typeof cameraModes)[number];

const fieldOfViewDeg = 42;
const elevationsDeg: Record<CameraMode, number> = { chase: 17, orbit: 24, whole: 28 };
/** The other cameras look north-east at first, so that the grid shows its depth. */
const firstBearingDeg = 30;
const distancesInSizes = { chase: 1.9, orbit: 3.5 };
const maxElevationDeg = 88;
const zoomLimits = [0.02, 300] as const;
const minWholeRadiusMetres = 4;
const chaseLag = { seconds: 1.5, samples: 16 };

/**
 * The heading of the last moments, so that the vehicle is seen to turn. It depends on the time
 * alone, and a replay therefore looks the same at every speed.
 */
export function laggingHeading(yawAt: (time: number) => Reading, time: number): Reading {
  const { seconds, samples } = chaseLag;
  const headings = Array.from({ length: samples }, (_, nth) =>
    yawAt(time - (seconds * nth) / samples),
  ).filter((heading) => heading !== null);
  if (headings.length === 0) return null;
  // Counting on through whole turns keeps the mean steady while the vehicle spins.
  for (let nth = 1; nth < headings.length; nth++)
    headings[nth] = headings[nth - 1]! + turnBetween(headings[nth - 1]!, headings[nth]!);
  return headings.reduce((sum, heading) => sum + heading) / headings.length;
}

export class Viewpoint {
  readonly camera = new PerspectiveCamera(fieldOfViewDeg);
  readonly focus = new Vector3();
  /** From the camera to the focus, in metres. */
  distance = 1;
  /** The way that the camera looks, in degrees from north. */
  bearing = 0;
  mode: CameraMode = 'chase';
  private turned = 0;
  private elevation = elevationsDeg.chase;
  private zoomed = 1;

  choose(mode: CameraMode) {
    this.mode = mode;
    this.turned = mode === 'chase' ? 0 : firstBearingDeg;
    this.elevation = elevationsDeg[mode];
    this.zoomed = 1;
  }

  turn(rightDeg: number, upDeg: number) {
    this.turned += rightDeg;
    this.elevation = clamp(this.elevation + upDeg, -maxElevationDeg, maxElevationDeg);
  }

  zoom(factor: number) {
    this.zoomed = clamp(this.zoomed * factor, ...zoomLimits);
  }

  aim(vehicle: { at: Vector3; size: number; heading: number | null }, flight: Box3) {
    const { camera, mode } = this;
    // An upright frame is too narrow for what fits its height.
    const widening = Math.max(1, 1.2 / camera.aspect);
    if (mode === 'whole' && !flight.isEmpty()) {
      const { center, radius } = flight.getBoundingSphere(new Sphere());
      this.focus.copy(center);
      this.distance =
        Math.max(radius, minWholeRadiusMetres) / Math.sin(MathUtils.degToRad(fieldOfViewDeg / 2));
    } else {
      this.focus.copy(vehicle.at);
      this.distance = vehicle.size * distancesInSizes[mode === 'chase' ? mode : 'orbit'];
    }
    this.distance *= this.zoomed * widening;
    this.bearing = this.turned + (mode === 'chase' ? (vehicle.heading ?? 0) : 0);
    const [polar, azimuth] = [90 - this.elevation, -this.bearing].map(MathUtils.degToRad);
    camera.position.setFromSpherical(new Spherical(this.distance, polar, azimuth)).add(this.focus);
    camera.lookAt(this.focus);
    camera.near = this.distance / 20;
    camera.far = this.distance * 1e5;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }
}
