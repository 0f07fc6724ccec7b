// Which bodies the layers of a robot's structure are drawn for, and where.

import { Matrix4, Vector3 } from "three";

/** @import { Bodies } from "./bodies.js" */

/** More would only cover each other, and take long to draw. */
export const MOST_IN_FOCUS = 400;

/**
 * @typedef {{bodies: number[], shaped: number}} Tree Bodies that hang together, and one of them that has a shape.
 * @type {WeakMap<object, {model: object, trees: Tree[], treeOf: Tree[], count: number}>}
 */
const known = new WeakMap();

/** Those on show. A link without a shape is in the world of the others. @param {Bodies} crowd */
function treesOf({ variant: { structure }, model, bounds }) {
  const last = known.get(structure);
  if (last?.model === model) return last;
  const { order, roots } = structure.forest;
  /** @type {Tree[]} */
  const treeOf = [];
  for (const body of bounds.length ? order : []) {
    treeOf[body] = treeOf[roots[body]] ?? { bodies: [], shaped: -1 };
    treeOf[body].bodies.push(body);
    if (!bounds[body].isEmpty()) treeOf[body].shaped = body;
  }
  const trees = treeOf.filter((tree, body) => roots[body] === body && tree.shaped >= 0);
  const found = { model, trees, treeOf, count: trees.reduce((sum, { bodies }) => sum + bodies.length, 0) };
  known.set(structure, found);
  return found;
}

/** All bodies on show, or of many the whole robots that are nearest to a point. */
export class Focus {
  /** @type {number[]} */
  bodies = [];
  /** How far from that point they lie. */
  reach = Number.POSITIVE_INFINITY;
  #treeOf;

  /** @param {Bodies} crowd @param {Vector3} point */
  constructor(crowd, point) {
    const { trees, treeOf, count } = treesOf(crowd);
    const place = new Vector3();
    const distanceTo = (/** @type {Tree} */ { shaped }) =>
      place.fromArray(crowd.matrices, 16 * shaped + 12).distanceTo(point);
    const distances = count > MOST_IN_FOCUS ? Float64Array.from(trees, distanceTo) : null;
    const farthest = distances?.slice().sort()[Math.floor((MOST_IN_FOCUS * trees.length) / count)];
    this.reach = Number.isFinite(farthest) ? Number(farthest) : this.reach;
    trees.forEach(({ bodies }, tree) => {
      const isNear = !distances || (distances[tree] <= this.reach && this.bodies.length < 2 * MOST_IN_FOCUS);
      if (isNear) for (const body of bodies) this.bodies.push(body);
    });
    this.crowd = crowd;
    this.point = point;
    this.#treeOf = treeOf;
  }

  /** Where a body is drawn now, or with −1 the world of the body `beside`. @param {number} body */
  poseOf(body, beside = body) {
    const { crowd } = this;
    const shift = crowd.offsetOf(this.#treeOf[beside].shaped);
    const moved = new Matrix4().setPosition(body < 0 ? shift : shift.sub(crowd.offsetOf(body)));
    return body < 0 ? moved : moved.multiply(crowd.poseOf(body));
  }
}
