// The Joints layer: each axis, its range, where the joint is, and where it is told to be.

import { MathUtils, Matrix4, Vector3 } from "three";
import { JOINT } from "./structure.js";
import { palette } from "./theme.js";

/** @import { Focus } from "./focus.js" */
/** @import { Sketch } from "./layers.js" */
/** @import { Axis } from "./structure.js" */
/** @import { Theme } from "./theme.js" */
/** @typedef {{sketch: Sketch, theme: Theme, frame: Matrix4, radius: number, pixel: number}} Pen */
/** @typedef {{axis: Axis, position: number, target: number}} Reading */

/** A dial's radius is this share of its link's length, within these pixels. */
const [SHARE, SMALLEST, LARGEST] = [0.16, 7, 26];
const PICKED = 1.5;
/** On a link of fewer pixels than this, only the axis is drawn. */
const TINY = 26;
const ARC_STEP = Math.PI / 12;
/** Solvers let a joint rest a little beyond its limit [rad or m]. */
const PAST = { turn: 0.01, slide: 0.001 };

/**
 * @param {Sketch} sketch @param {Focus} focus
 * @param {{time: number, picked: number, pixel: number, theme: Theme}} moment
 * @returns {Map<number, Vector3>} Where each body's joint was drawn.
 */
export function drawJoints(sketch, focus, { time, picked, pixel, theme }) {
  const { variant, bounds } = focus.crowd;
  const { structure } = variant;
  const anchors = new Map();
  for (const body of focus.bodies) {
    const [axes, isBall] = [structure.axesOf(body), structure.kindOf(body) === JOINT.ball];
    if (!axes.length && !isBall) continue;
    const [inParent, inChild] = structure.framesOf(body);
    const frame = focus.poseOf(structure.forest.parents[body], body).multiply(inParent);
    if (!frame.elements.every(Number.isFinite)) continue;
    const towardsLink = structure.centerOf(body).applyMatrix4(inChild.invert());
    // A link's colliders may be only a small part of it, or none.
    const length = Math.max(bounds[body].getSize(new Vector3()).length(), 3 * towardsLink.length()) / pixel || TINY;
    const radius = pixel * MathUtils.clamp(SHARE * length, SMALLEST, LARGEST) * (body === picked ? PICKED : 1);
    const pen = { sketch, theme, frame, radius, pixel };
    if (isBall) drawBall(pen);
    for (const axis of axes) {
      const [position, target] = [structure.valueAt("position", axis, time), structure.valueAt("target", axis, time)];
      if (length < TINY && body !== picked) drawAxis({ ...pen, radius: (length * pixel) / 2 }, axis.direction);
      else if (axis.slides) drawSlider(pen, { axis, position, target });
      else drawHinge(pen, { axis, position, target }, towardsLink);
      // A compound joint's later axes are carried by those before.
      if (axis.slides) frame.multiply(new Matrix4().setPosition(axis.direction.clone().multiplyScalar(position || 0)));
      else frame.multiply(new Matrix4().makeRotationAxis(axis.direction, position || 0));
    }
    anchors.set(body, new Vector3().setFromMatrixPosition(frame));
  }
  return anchors;
}

/** A line through points of the joint's frame, with a rim that sets it off any body. @param {Pen} pen @param {Vector3[]} points @param {string} color */
function stroke({ sketch, theme, frame }, points, color, width = 2) {
  const placed = points.map((point) => point.clone().applyMatrix4(frame));
  for (const [shade, broad] of /** @type {const} */ ([
    [theme.sky, width + 1.5],
    [color, width],
  ])) {
    for (let end = 1; end < placed.length; end++) sketch.line(placed[end - 1], placed[end], shade, broad);
  }
}

/** @param {Pen} pen @param {Vector3} point @param {number} pixels @param {string} color */
function mark({ sketch, frame }, point, pixels, color) {
  sketch.dot(point.applyMatrix4(frame), pixels + 3, palette.light.ink);
  sketch.dot(point, pixels, color);
}

/** @param {Pen} pen @param {Vector3} direction */
function drawAxis(pen, direction) {
  const { sketch, frame, radius, pixel, theme } = pen;
  const tail = direction.clone().multiplyScalar(-0.6 * radius);
  stroke(pen, [tail, direction.clone().multiplyScalar(0.7 * radius)], theme.joint);
  const pixels = direction.clone().transformDirection(frame);
  sketch.arrow(tail.applyMatrix4(frame), pixels.multiplyScalar((1.9 * radius) / pixel), theme.joint, 0.5);
}

/** @param {Reading} reading @param {Theme} theme */
function needleColor({ axis: { limits, slides }, position }, theme) {
  const slack = slides ? PAST.slide : PAST.turn;
  return position < limits[0] - slack || position > limits[1] + slack ? theme.force : theme.ink;
}

/** A unit vector square to `direction`, as near to `hint` as can be. @param {Vector3} direction @param {Vector3} hint */
function across(direction, hint) {
  const part = hint.clone().projectOnPlane(direction);
  if (part.length() > 0.1 * hint.length()) return part.normalize();
  return new Vector3(...(Math.abs(direction.x) < 0.7 ? [1, 0, 0] : [0, 1, 0])).projectOnPlane(direction).normalize();
}

/** @param {Vector3} direction @param {Vector3} start @param {number} from @param {number} to */
function arc(direction, start, from, to) {
  const pieces = Math.max(1, Math.ceil((to - from) / ARC_STEP));
  const angleOf = (/** @type {number} */ piece) => MathUtils.lerp(from, to, piece / pieces);
  return Array.from({ length: pieces + 1 }, (_, piece) => start.clone().applyAxisAngle(direction, angleOf(piece)));
}

/** A dial whose needle lies along the link. @param {Pen} pen @param {Reading} reading @param {Vector3} towardsLink */
function drawHinge(pen, reading, towardsLink) {
  const { direction, limits } = reading.axis;
  const zero = across(direction, towardsLink).multiplyScalar(pen.radius);
  const at = (/** @type {number} */ angle, share = 1) =>
    zero.clone().applyAxisAngle(direction, angle).multiplyScalar(share);
  const [low, high] = limits;
  if (high - low < 2 * Math.PI) {
    stroke(pen, [at(low, 0.65), ...arc(direction, zero, low, high), at(high, 0.65)], pen.theme.joint, 2.5);
  } else stroke(pen, arc(direction, zero, 0, 2 * Math.PI), pen.theme.joint, 1);
  drawAxis(pen, direction);
  if (Number.isFinite(reading.position)) {
    stroke(pen, [new Vector3(), at(reading.position, 1.3)], needleColor(reading, pen.theme));
  }
  if (Number.isFinite(reading.target)) mark(pen, at(reading.target), 6, pen.theme.target);
}

/** A rail as long as its travel. @param {Pen} pen @param {Reading} reading */
function drawSlider(pen, reading) {
  const { direction, limits } = reading.axis;
  const side = across(direction, new Vector3(0, 0, 1)).multiplyScalar(pen.radius);
  const at = (/** @type {number} */ travel, aside = 0) =>
    direction.clone().multiplyScalar(travel).addScaledVector(side, aside);
  const here = reading.position || 0;
  const ends = limits.map((end, high) => (Number.isFinite(end) ? end : here + (high ? 2 : -2) * pen.radius));
  stroke(pen, [at(ends[0]), at(ends[1])], pen.theme.joint, limits.every(Number.isFinite) ? 2.5 : 1);
  for (const end of limits.filter(Number.isFinite)) stroke(pen, [at(end, -0.3), at(end, 0.3)], pen.theme.joint, 2.5);
  drawAxis({ ...pen, frame: pen.frame.clone().multiply(new Matrix4().setPosition(at(here, 0.8))) }, direction);
  if (Number.isFinite(reading.position)) stroke(pen, [at(here, -0.6), at(here, 0.6)], needleColor(reading, pen.theme));
  if (Number.isFinite(reading.target)) mark(pen, at(reading.target), 6, pen.theme.target);
}

/** @param {Pen} pen */
function drawBall(pen) {
  for (let axis = 0; axis < 3; axis++) {
    const start = new Vector3().setComponent((axis + 1) % 3, 0.7 * pen.radius);
    stroke(pen, arc(new Vector3().setComponent(axis, 1), start, 0, 2 * Math.PI), pen.theme.joint, 1);
  }
}
