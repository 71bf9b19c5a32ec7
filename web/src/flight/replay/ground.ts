// A level, see-through ground with a grid that suits any distance, and the vehicle's shadow.
import {
  Color,
  CustomBlending,
  DoubleSide,
  Mesh,
  OneFactor,
  PlaneGeometry,
  ShaderMaterial,
  Vector3,
} from 'three';

/** The ground fades out at this many times the camera's distance from it. */
const reachInDistances = 12;
const minCellsInDistance = 2;

/** A material with these is see-through, yet is drawn with the solid ones, and hides none of them. */
export const underlay = { blending: CustomBlending, blendSrcAlpha: OneFactor, depthWrite: false };

const vertexShader = `
  uniform float reach;
  varying vec2 offset;
  void main() {
    offset = position.xz * reach;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

// Places are counted from the plane's middle, since a float is too coarse far from the start.
const fragmentShader = `
  uniform vec3 fill, ink, shadow;
  uniform vec2 phase;
  uniform float reach, cell, fineness;
  varying vec2 offset;
  float lines(float size) {
    vec2 at = (offset + phase) / size;
    vec2 width = fwidth(at);
    vec2 away = abs(fract(at - 0.5) - 0.5) / width;
    float crowding = smoothstep(0.05, 0.3, max(width.x, width.y));
    return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - crowding);
  }
  void main() {
    float line = max(lines(cell) * fineness, lines(cell * 10.0));
    float shade = (1.0 - smoothstep(0.4, 1.0, length(offset - shadow.xy) / shadow.z)) * 0.45;
    float fade = 1.0 - smoothstep(0.35, 1.0, length(offset) / reach);
    vec3 colour = mix(mix(fill, ink, line), vec3(0.0), shade);
    gl_FragColor = vec4(colour, fade * mix(0.75, 1.0, max(line, shade)));
    #include <colorspace_fragment>
  }`;

export class Ground {
  private readonly uniforms = {
    fill: { value: new Color() },
    ink: { value: new Color() },
    /** Its x and z from the middle, and its radius. */
    shadow: { value: new Vector3() },
    phase: { value: [0, 0] },
    reach: { value: 1 },
    cell: { value: 1 },
    fineness: { value: 1 },
  };

  readonly mesh = new Mesh(
    new PlaneGeometry(2, 2, 8, 8).rotateX(-Math.PI / 2),
    new ShaderMaterial({
      uniforms: this.uniforms,
      vertexShader,
      fragmentShader,
      ...underlay,
      side: DoubleSide,
    }),
  );

  paint(fill: Color, ink: Color) {
    this.uniforms.fill.value.copy(fill);
    this.uniforms.ink.value.copy(ink);
  }

  /** Lays the ground under `focus`, and gives the side of its smallest squares in metres. */
  lay(focus: Vector3, distance: number, shadow: { at: Vector3; radius: number }) {
    const { uniforms, mesh } = this;
    const level = Math.log10(distance / minCellsInDistance);
    const cell = 10 ** Math.floor(level);
    uniforms.cell.value = cell;
    uniforms.fineness.value = 0.7 - 0.45 * (level - Math.floor(level));
    uniforms.reach.value = distance * reachInDistances;
    uniforms.phase.value = [focus.x % (10 * cell), focus.z % (10 * cell)];
    uniforms.shadow.value.set(shadow.at.x - focus.x, shadow.at.z - focus.z, shadow.radius);
    mesh.position.set(focus.x, 0, focus.z);
    mesh.scale.setScalar(uniforms.reach.value);
    return cell;
  }
}
