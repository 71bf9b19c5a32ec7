// A model of each kind of vehicle, about one unit across. Its nose points along -z and its right
// side along +x. As on an aircraft's lights, the left side is red and the right green.
import {
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  ConeGeometry,
  CylinderGeometry,
  ExtrudeGeometry,
  Group,
  type Material,
  Mesh,
  Shape,
  SphereGeometry,
  TorusGeometry,
  Vector2,
} from 'three';
import type { Session } from '../api';

export type Paint = 'body' | 'dark' | 'nose' | 'left' | 'right' | 'rotor';
type Part = [geometry: BufferGeometry, paint: Paint];
type Outline = [across: number, back: number][];

const quarterTurn = Math.PI / 2;
const maxMotorsDrawn = 12;
/** Values of ArduPilot's FRAME_CLASS, and of MAV_TYPE, which PX4 has as a parameter. */
const [boatClass, tricopterClass, boatType, tricopterType] = [2, 7, 11, 15];

const sides = [
  [-1, 'left'],
  [1, 'right'],
] as const;

const box = (across: number, up: number, along: number) => new BoxGeometry(across, up, along);
const hull = (radius: number, length: number) =>
  new CapsuleGeometry(radius, length, 4, 12).rotateX(quarterTurn);
const nose = (radius: number, length: number) =>
  new ConeGeometry(radius, length, 12).rotateX(-quarterTurn);

/** A level plate with this outline as seen from above. */
function plate(outline: Outline, thickness: number) {
  const shape = new Shape(outline.map(([across, back]) => new Vector2(across, back)));
  return new ExtrudeGeometry(shape, { depth: thickness, bevelEnabled: false })
    .rotateX(quarterTurn)
    .translate(0, thickness / 2, 0);
}

function rotor(radius: number, paint: Paint, x: number, y: number, z: number): Part[] {
  return [
    [new CylinderGeometry(0.024, 0.024, 0.06, 10).translate(x, y - 0.02, z), 'dark'],
    [new CylinderGeometry(radius, radius, 0.002, 24).translate(x, y + 0.015, z), 'rotor'],
    [
      new TorusGeometry(radius, 0.009, 5, 28).rotateX(quarterTurn).translate(x, y + 0.015, z),
      paint,
    ],
  ];
}

function multicopter(motors: number): Part[] {
  const reach = 0.36;
  const radius = Math.min(0.17, 0.9 * reach * Math.sin(Math.PI / motors));
  const arms = Array.from({ length: motors }, (_, nth): Part[] => {
    const bearing = (2 * Math.PI * (nth + 0.5)) / motors;
    const [x, z] = [reach * Math.sin(bearing), -reach * Math.cos(bearing)];
    const side = Math.abs(x) < 0.01 ? 'body' : x < 0 ? 'left' : 'right';
    const arm = box(0.03, 0.022, reach).translate(0, 0, -reach / 2);
    return [[arm.rotateY(-bearing), 'dark'], ...rotor(radius, side, x, 0.04, z)];
  });
  return [
    [hull(0.075, 0.14).scale(1.15, 0.7, 1), 'body'],
    [nose(0.05, 0.14).translate(0, 0, -0.19), 'nose'],
    ...sides.map(([side]): Part => [box(0.015, 0.1, 0.1).translate(side * 0.06, -0.08, 0), 'dark']),
    ...arms.flat(),
  ];
}

function wing(
  side: number,
  [from, to]: [number, number],
  chordAt: (x: number) => [number, number],
) {
  const [[rootFront, rootBack], [tipFront, tipBack]] = [chordAt(from), chordAt(to)];
  const outline: Outline = [
    [side * from, rootFront],
    [side * to, tipFront],
    [side * to, tipBack],
    [side * from, rootBack],
  ];
  return plate(outline, 0.016);
}

function plane(): Part[] {
  const mainChord = (x: number): [number, number] => [-0.14 + 0.1 * x, 0.05 - 0.04 * x];
  const tailChord = (x: number): [number, number] => [0.3 + 0.25 * x, 0.41];
  return [
    [hull(0.05, 0.34).translate(0, 0, -0.08), 'body'],
    [nose(0.04, 0.36).rotateX(Math.PI).translate(0, 0, 0.26), 'body'],
    [nose(0.042, 0.1).translate(0, 0, -0.33), 'nose'],
    [wing(1, [0, 0.16], tailChord).rotateZ(quarterTurn), 'nose'],
    ...sides.flatMap(([side, paint]): Part[] => [
      [wing(side, [0, 0.45], mainChord).translate(0, 0.03, 0), 'body'],
      [wing(side, [0.45, 0.6], mainChord).translate(0, 0.03, 0), paint],
      [wing(side, [0, 0.19], tailChord), 'body'],
    ]),
  ];
}

const vtol = (): Part[] => [
  ...plane(),
  ...sides.flatMap(([side, paint]): Part[] => [
    [box(0.022, 0.022, 0.52).translate(side * 0.25, 0.01, -0.04), 'dark'],
    ...[-0.3, 0.22].flatMap((z) => rotor(0.11, paint, side * 0.25, 0.05, z)),
  ]),
];

const helicopter = (): Part[] => [
  [hull(0.08, 0.16).translate(0, 0, -0.04), 'body'],
  [nose(0.055, 0.1).translate(0, 0, -0.22), 'nose'],
  [hull(0.016, 0.46).translate(0, 0.02, 0.3), 'body'],
  [new TorusGeometry(0.07, 0.008, 5, 20).rotateY(quarterTurn).translate(0.02, 0.03, 0.53), 'nose'],
  ...rotor(0.44, 'body', 0, 0.12, 0),
  ...sides.flatMap(([side, paint]): Part[] => [
    [hull(0.016, 0.3).translate(side * 0.1, -0.13, -0.04), paint],
    [
      box(0.012, 0.1, 0.1)
        .rotateZ(side * 0.5)
        .translate(side * 0.075, -0.09, -0.04),
      'dark',
    ],
  ]),
];

const rover = (): Part[] => [
  [box(0.36, 0.12, 0.62).translate(0, 0.14, 0), 'body'],
  [box(0.28, 0.09, 0.26).translate(0, 0.24, 0.06), 'dark'],
  [nose(0.06, 0.16).translate(0, 0.14, -0.38), 'nose'],
  ...sides.flatMap(([side, paint]) =>
    [-0.2, 0.2].map((z): Part => {
      const wheel = new CylinderGeometry(0.1, 0.1, 0.08, 16).rotateZ(quarterTurn);
      return [wheel.translate(side * 0.23, 0.1, z), paint];
    }),
  ),
];

function boat(): Part[] {
  const starboard: Outline = [
    [0.12, -0.3],
    [0.18, -0.05],
    [0.16, 0.42],
  ];
  const port = starboard.map(([across, back]): Outline[number] => [-across, back]).reverse();
  return [
    [plate([[0, -0.5], ...starboard, ...port], 0.12).translate(0, 0.04, 0), 'body'],
    [box(0.2, 0.11, 0.26).translate(0, 0.15, 0.12), 'dark'],
    [nose(0.04, 0.16).translate(0, 0.12, -0.36), 'nose'],
    ...sides.map(
      ([side, paint]): Part => [hull(0.02, 0.36).translate(side * 0.17, 0.1, 0.18), paint],
    ),
  ];
}

const submarine = (): Part[] => [
  [hull(0.12, 0.5), 'body'],
  [nose(0.08, 0.14).translate(0, 0, -0.41), 'nose'],
  [box(0.05, 0.12, 0.16).translate(0, 0.16, -0.04), 'dark'],
  ...sides.map(([side, paint]): Part => [hull(0.05, 0.14).translate(side * 0.18, 0, 0.18), paint]),
];

/** For a vehicle of no known kind. */
const dart = (): Part[] => [
  [nose(0.06, 0.8), 'nose'],
  ...sides.map(([side, paint]): Part => [wing(side, [0, 0.3], (x) => [2.3 * x - 0.3, 0.4]), paint]),
];

function partsOf({ vehicle, motors, parameters }: Session): Part[] {
  const is = (frameClass: number, type: number) =>
    parameters.FRAME_CLASS === frameClass || parameters.MAV_TYPE === type;
  if (vehicle === 'multicopter') {
    const counted = motors >= 2 ? Math.min(motors, maxMotorsDrawn) : 4;
    return multicopter(is(tricopterClass, tricopterType) ? 3 : counted);
  }
  if (vehicle === 'rover') return is(boatClass, boatType) ? boat() : rover();
  const others: Record<string, () => Part[]> = { plane, vtol, helicopter, submarine };
  return (others[vehicle] ?? dart)();
}

export function modelOf(session: Session, materialOf: (paint: Paint) => Material): Group {
  const meshes = partsOf(session).map(([geometry, paint]) => new Mesh(geometry, materialOf(paint)));
  return new Group().add(...meshes);
}

/** Stands for the vehicle while its attitude is not known. */
export const ballOf = (material: Material) => new Mesh(new SphereGeometry(0.1, 16, 12), material);
