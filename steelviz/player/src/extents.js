// How much room a run takes. It is measured once, and ahead of time for a replay that is prepared.

import { Box3, Vector3 } from "three";
import { modelOf } from "./model.js";
import { palette } from "./theme.js";

/** @import { Model } from "./model.js" */
/** @import { Variant } from "./replay.js" */
/** @typedef {{start: Box3, moving: Box3, fixed: Box3}} Boxes Around the moving things at first and ever, and the rest. */
/** @typedef {{worlds: Boxes[], outline: Vector3[]}} Extents `outline` has the outermost points of what moves. */

/** Bodies × samples that are looked at, and the fewest and the most samples. */
const [BUDGET, FEWEST, MOST] = [4000, 6, 200];
/** The outline of more bodies than this is the box around them. */
const MOST_OUTLINED = 1000;

/** The edges of the usual picture lean inwards by about this much. */
const LEANS = [0, 0.15, 0.3];
const TOWARDS_VIEWER = new Vector3(...palette.towardsViewer).normalize();
const RIGHT = new Vector3(0, 0, 1).cross(TOWARDS_VIEWER).normalize();
const UP = TOWARDS_VIEWER.clone().cross(RIGHT);
/** Along the axes, and out through the edges of the usual picture. */
const DIRECTIONS = [-1, 1].flatMap((sign) => [
  ...[0, 1, 2].map((axis) => new Vector3().setComponent(axis, sign)),
  ...[RIGHT, UP].flatMap((side) =>
    LEANS.map((lean) => side.clone().multiplyScalar(sign).addScaledVector(TOWARDS_VIEWER, lean).normalize()),
  ),
]);

/** Of the points that it is given, it keeps the furthest in each direction. */
class Outline {
  #reaches = DIRECTIONS.map(() => Number.NEGATIVE_INFINITY);
  /** @type {Vector3[]} */
  points = [];

  /** @param {Vector3} center @param {number} radius Of a ball around it. */
  add(center, radius = 0) {
    for (let index = 0; index < DIRECTIONS.length; index++) {
      const reach = DIRECTIONS[index].dot(center) + radius;
      if (!(reach > this.#reaches[index])) continue;
      this.#reaches[index] = reach;
      this.points[index] ??= new Vector3();
      this.points[index].copy(center).addScaledVector(DIRECTIONS[index], radius);
    }
  }
}

/** @param {Box3} box */
export const cornersOf = ({ min, max }) =>
  [0, 1, 2, 3, 4, 5, 6, 7].map(
    (bits) => new Vector3((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z),
  );

/** @type {WeakMap<object, WeakMap<Model, Extents>>} */
const measured = new WeakMap();

/** In the place where it was simulated. @param {Variant} variant */
export function extentsOf(variant) {
  const [model, byModel] = [modelOf(variant), measured.get(variant.motion) ?? new WeakMap()];
  if (!byModel.has(model)) measured.set(variant.motion, byModel.set(model, measure(variant, model)));
  return /** @type {Extents} */ (byModel.get(model));
}

/** @param {Variant} variant @param {Model} model @returns {Extents} */
function measure({ motion, tethers, particles }, model) {
  const worlds = Array.from({ length: model.worlds }, () => ({
    start: new Box3(),
    moving: new Box3(),
    fixed: new Box3(),
  }));
  const [outline, center, half, point] = [new Outline(), new Vector3(), new Vector3(), new Vector3()];
  const bodies = [...model.bounds.keys()].filter((body) => !model.bounds[body].isEmpty());
  const last = Math.max(0, motion.times.length - 1);
  const looks = Math.max(1, Math.min(last, MOST, Math.max(FEWEST, Math.ceil(BUDGET / bodies.length))));
  const pose = new Float64Array(16);
  /** @param {number} x @param {number} y @param {number} z In the body's frame. */
  const placed = (x, y, z) =>
    point.set(
      pose[0] * x + pose[4] * y + pose[8] * z + pose[12],
      pose[1] * x + pose[5] * y + pose[9] * z + pose[13],
      pose[2] * x + pose[6] * y + pose[10] * z + pose[14],
    );
  for (const body of bodies) {
    const [{ min, max }, ball] = [model.bounds[body], model.balls.get(body)];
    const { start, moving } = worlds[model.worldOf[body]];
    const [x, y, z] = [max.x - min.x, max.y - min.y, max.z - min.z];
    const reach = (/** @type {number} */ at) =>
      ball?.radius ?? (x * Math.abs(pose[at]) + y * Math.abs(pose[at + 4]) + z * Math.abs(pose[at + 8])) / 2;
    for (let look = 0; look <= looks; look++) {
      const sample = Math.round((last * look) / looks);
      motion.writePose(body, sample, sample, 0, pose, 0);
      center.copy(placed(min.x + x / 2, min.y + y / 2, min.z + z / 2));
      half.set(reach(0), reach(1), reach(2));
      if (!Number.isFinite(center.lengthSq() + half.lengthSq())) continue;
      for (const box of look ? [moving] : [start, moving]) {
        box.expandByPoint(point.addVectors(center, half)).expandByPoint(point.subVectors(center, half));
      }
      if (bodies.length > MOST_OUTLINED) continue;
      if (ball) outline.add(center, ball.radius);
      for (let bits = 0; bits < 8 && !ball; bits++) {
        outline.add(placed((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z));
      }
    }
  }
  /** @param {Vector3} place @param {Boxes} boxes */
  const include = (place, { start, moving }) => {
    start.expandByPoint(place);
    moving.expandByPoint(place);
    outline.add(place);
  };
  for (const { anchor, w } of motion.times.length ? tethers : []) {
    include(point.fromArray(anchor), worlds[w ?? 0] ?? worlds[0]);
  }
  const positions = particles?.positions ?? [];
  for (let at = 0; at < positions.length; at += 3) {
    if (Number.isFinite(point.fromArray(positions, at).lengthSq())) include(point, worlds[0]);
  }
  for (const { world, box } of model.fixed) worlds[world].fixed.union(box);
  if (bodies.length <= MOST_OUTLINED) return { worlds, outline: outline.points };
  const all = worlds.reduce((box, { moving }) => box.union(moving), new Box3());
  return { worlds, outline: all.isEmpty() ? [] : cornersOf(all) };
}
