// A replay's shapes as three.js geometry. Shapes that differ only in scale share one, in every replay on the page.

import {
  Box3,
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  Matrix4,
  PlaneGeometry,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import { Levels } from "./detail.js";

/** @import { Shape } from "./replay.js" */
/** @typedef {{key: string, scale: number[], make: () => Levels}} Recipe */

const PLANE = 1;
/** At each level of detail: the segments around a round shape, and those from its equator to a pole. */
const [AROUND, UPWARD] = [
  [40, 14, 6],
  [12, 4, 1],
];
/** Capsules share a geometry if their proportions are within this factor. */
const ALIKE = 1.01;

/** three.js builds round shapes along y, and Newton along z. @param {BufferGeometry} geometry */
const alongZ = (geometry) => geometry.rotateX(Math.PI / 2);

/** @param {string} key @param {number[]} scale @param {(level: number) => BufferGeometry} make @returns {Recipe} */
const primitive = (key, scale, make) => ({ key, scale, make: () => new Levels(make(0), make) });

/** @param {number[]} scale */
const ellipsoid = (scale) =>
  primitive("sphere", scale, (level) => new SphereGeometry(1, AROUND[level], Math.max(4, 2 * UPWARD[level])));

/** @param {Shape} shape */
function capsule({ s: [radius, half] }) {
  const ratio = radius > 0 && half > 0 ? ALIKE ** Math.round(Math.log(half / radius) / Math.log(ALIKE)) : 0;
  const make = (/** @type {number} */ level) => alongZ(new CapsuleGeometry(1, 2 * ratio, UPWARD[level], AROUND[level]));
  return primitive(`capsule ${ratio}`, [radius, radius, (half + radius) / (ratio + 1)], make);
}

/** Terrain is darker where it is lower, since light alone hardly shows a gentle slope. @param {BufferGeometry} geometry */
function shadedByHeight(geometry) {
  const { position } = geometry.attributes;
  const { min, max } = new Box3().setFromArray(position.array);
  const depthOf = (/** @type {number} */ vertex) => (max.z - position.getZ(vertex)) / (max.z - min.z || 1);
  const shades = Float32Array.from(position.array, (_, at) => 1.25 - 0.75 * depthOf(Math.floor(at / 3)));
  return geometry.setAttribute("color", new Float32BufferAttribute(shades, 3));
}

/** @type {WeakMap<number[], string>} */
const digests = new WeakMap();

/** 64 bits that stand for a list of numbers. @param {number[]} numbers */
export function digestOf(numbers) {
  if (!digests.has(numbers)) {
    let [first, second] = [numbers.length, 1];
    for (const word of new Int32Array(Float32Array.from(numbers).buffer)) {
      first = Math.imul(first ^ word ^ (first >>> 15), 0x85ebca6b);
      second = Math.imul((second + word) ^ (second >>> 13), 0xc2b2ae35);
    }
    digests.set(numbers, `${first} ${second}`);
  }
  return digests.get(numbers);
}

/** @param {Shape} shape @returns {Recipe} */
const mesh = ({ s, v = [], i = [], g }) => ({
  key: `${g ? "terrain" : "mesh"} ${digestOf(v)} ${digestOf(i)}`,
  scale: s,
  make: () => {
    const points = new Float32BufferAttribute(v, 3);
    const geometry = toCreasedNormals(new BufferGeometry().setAttribute("position", points).setIndex(i), 0.5);
    return new Levels(g ? shadedByHeight(geometry) : geometry);
  },
});

/** @type {Record<number, (shape: Shape) => Recipe>} By the shape's `t`. */
const RECIPES = {
  [PLANE]: ({ s }) => primitive("plane", [s[0], s[1], 1], () => new PlaneGeometry(1, 1)),
  3: ({ s }) => ellipsoid([s[0], s[0], s[0]]),
  4: capsule,
  5: ({ s }) => ellipsoid(s),
  6: ({ s }) =>
    primitive("cylinder", [s[0], s[0], s[1]], (level) => alongZ(new CylinderGeometry(1, 1, 2, AROUND[level]))),
  7: ({ s }) => primitive("box", s, () => new BoxGeometry(2, 2, 2)),
  8: mesh,
  9: ({ s }) => primitive("cone", [s[0], s[0], s[1]], (level) => alongZ(new ConeGeometry(1, 2, AROUND[level]))),
  10: mesh,
};

/** @param {Shape} shape */
export const isEndless = ({ t, s }) => t === PLANE && (s[0] === 0 || s[1] === 0);

/** @type {Map<string, WeakRef<Levels>>} */
const made = new Map();

/** @param {Shape[]} shapes @param {number} index */
export function geometryOf(shapes, index) {
  const shape = shapes[index];
  const { key, scale, make } = RECIPES[shape.t](
    shape.like === undefined ? shape : { ...shapes[shape.like], s: shape.s },
  );
  let levels = made.get(key)?.deref();
  if (!levels) {
    levels = make();
    made.set(key, new WeakRef(levels));
  }
  return { key, scale, levels };
}

const [position, turn, stretch] = [new Vector3(), new Quaternion(), new Vector3()];

/**
 * @param {number[]} pose position, then quaternion xyzw
 * @param {number[]} scale
 */
export const matrixOf = (pose, scale = [1, 1, 1]) =>
  new Matrix4().compose(position.fromArray(pose), turn.fromArray(pose, 3).normalize(), stretch.fromArray(scale));
