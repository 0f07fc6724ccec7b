// A replay's shapes as three.js geometry. Shapes that differ only in scale share one.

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

/** @import { Shape } from "./replay.js" */
/** @typedef {{key: string, scale: number[], make: () => BufferGeometry}} Recipe */

const PLANE = 1;
const SEGMENTS = 40;

/** three.js builds round shapes along y, and Newton along z. @param {BufferGeometry} geometry */
const alongZ = (geometry) => geometry.rotateX(Math.PI / 2);

/** @param {number[]} scale @returns {Recipe} */
const ellipsoid = (scale) => ({ key: "sphere", scale, make: () => new SphereGeometry(1, SEGMENTS, 24) });

/** Terrain is darker where it is lower, since light alone hardly shows a gentle slope. @param {BufferGeometry} geometry */
function shadedByHeight(geometry) {
  const { position } = geometry.attributes;
  const { min, max } = new Box3().setFromArray(position.array);
  const depthOf = (/** @type {number} */ vertex) => (max.z - position.getZ(vertex)) / (max.z - min.z || 1);
  const shades = Float32Array.from(position.array, (_, at) => 1.25 - 0.75 * depthOf(Math.floor(at / 3)));
  return geometry.setAttribute("color", new Float32BufferAttribute(shades, 3));
}

/** @param {Shape} shape @param {number} index @returns {Recipe} */
const mesh = ({ s, v = [], i = [], g }, index) => ({
  key: `mesh ${index}`,
  scale: s,
  make: () => {
    const points = new Float32BufferAttribute(v, 3);
    const geometry = toCreasedNormals(new BufferGeometry().setAttribute("position", points).setIndex(i), 0.5);
    return g ? shadedByHeight(geometry) : geometry;
  },
});

/** @type {Record<number, (shape: Shape, index: number) => Recipe>} By the shape's `t`. */
const RECIPES = {
  [PLANE]: ({ s }) => ({ key: "plane", scale: [s[0], s[1], 1], make: () => new PlaneGeometry(1, 1) }),
  3: ({ s }) => ellipsoid([s[0], s[0], s[0]]),
  4: ({ s }) => ({
    key: `capsule ${s[0]} ${s[1]}`,
    scale: [1, 1, 1],
    make: () => alongZ(new CapsuleGeometry(s[0], 2 * s[1], 12, SEGMENTS)),
  }),
  5: ({ s }) => ellipsoid(s),
  6: ({ s }) => ({
    key: "cylinder",
    scale: [s[0], s[0], s[1]],
    make: () => alongZ(new CylinderGeometry(1, 1, 2, SEGMENTS)),
  }),
  7: ({ s }) => ({ key: "box", scale: s, make: () => new BoxGeometry(2, 2, 2) }),
  8: mesh,
  9: ({ s }) => ({
    key: "cone",
    scale: [s[0], s[0], s[1]],
    make: () => alongZ(new ConeGeometry(1, 2, SEGMENTS)),
  }),
  10: mesh,
};

/** @param {Shape} shape */
export const isEndless = ({ t, s }) => t === PLANE && (s[0] === 0 || s[1] === 0);

/** @param {Shape[]} shapes @param {number} index */
export function recipeOf(shapes, index) {
  const { t, s, like = index } = shapes[index];
  return RECIPES[t]({ ...shapes[like], s }, like);
}

/**
 * @param {number[]} pose position, then quaternion xyzw
 * @param {number[]} scale
 */
export function matrixOf(pose, scale = [1, 1, 1]) {
  const turn = new Quaternion().fromArray(pose, 3).normalize();
  return new Matrix4().compose(new Vector3().fromArray(pose), turn, new Vector3().fromArray(scale));
}
