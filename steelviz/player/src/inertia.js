// The Inertia layer: centres of mass, and the box of even density that has each body's mass and inertia.

import { BoxGeometry, Color, Matrix3, Matrix4, Vector3 } from "three";
import { once } from "./materials.js";

/** @import { Focus } from "./focus.js" */
/** @import { Sketch } from "./layers.js" */
/** @import { Theme } from "./theme.js" */

const unitBox = once(() => new BoxGeometry(1, 1, 1));
/** A rod or a plate lies just on the bound of what is possible, and rounding may put it this share beyond. */
const ROUNDING = 1e-3;
const THINNEST = 1e-3;

/**
 * The principal moments, and the rotation whose columns are their axes, by Jacobi's method.
 * @param {number[]} inertia xx, yy, zz, xy, xz and yz
 */
function principalOf([xx, yy, zz, xy, xz, yz]) {
  const [tensor, axes, turn] = [new Matrix3(xx, xy, xz, xy, yy, yz, xz, yz, zz), new Matrix3(), new Matrix3()];
  const at = tensor.elements;
  for (let step = 0; step < 18; step++) {
    const [p, q] = [step % 3, (step + 1) % 3];
    if (!(Math.abs(at[3 * p + q]) > 1e-6 * Math.abs(xx + yy + zz))) continue;
    const angle = Math.atan((2 * at[3 * p + q]) / (at[4 * p] - at[4 * q])) / 2;
    const cells = turn.identity().elements;
    cells[4 * p] = cells[4 * q] = Math.cos(angle);
    [cells[3 * p + q], cells[3 * q + p]] = [Math.sin(angle), -Math.sin(angle)];
    axes.multiply(turn);
    tensor.multiply(turn).premultiply(turn.transpose());
  }
  return { moments: [at[0], at[4], at[8]], axes };
}

/**
 * The box's sides [m] and its axes. No body has one moment above the sum of the other two: that side is then 0.
 * @param {number} mass @param {number[]} inertia
 */
export function equivalentBox(mass, inertia) {
  const { moments, axes } = principalOf(inertia);
  const total = moments[0] + moments[1] + moments[2];
  const sides = moments.map((moment) => Math.sqrt(Math.max(0, (6 * (total - 2 * moment)) / mass)));
  return { sides, axes, isPossible: moments.every((moment) => total - 2 * moment >= -ROUNDING * Math.abs(total)) };
}

/** @param {import("./shells.js").Shells} shells @param {Sketch} sketch @param {Focus} focus @param {Theme} theme */
export function drawInertia(shells, sketch, focus, theme) {
  const { structure, bodyMasses } = focus.crowd.variant;
  const [possible, impossible] = [new Color(theme.inertia), new Color(theme.force)];
  /** @type {Map<number, {moment: Vector3, mass: number, links: number}>} */
  const robots = new Map();
  for (const body of focus.bodies) {
    const mass = bodyMasses?.[body] ?? 0;
    if (!(mass > 0)) continue;
    const [pose, center] = [focus.poseOf(body), structure.centerOf(body)];
    const { sides, axes, isPossible } = equivalentBox(mass, structure.inertiaOf(body));
    const size = new Vector3(...sides).clampScalar(THINNEST * Math.max(...sides), Number.POSITIVE_INFINITY);
    const local = new Matrix4().setFromMatrix3(axes).scale(size).setPosition(center);
    shells.draw(unitBox(), local.premultiply(pose), isPossible ? possible : impossible);
    center.applyMatrix4(pose);
    sketch.dot(center, 7, theme.sky);
    sketch.dot(center, 5, isPossible ? theme.ink : theme.force);
    const robot = robots.get(structure.forest.roots[body]) ?? { moment: new Vector3(), mass: 0, links: 0 };
    robots.set(structure.forest.roots[body], robot);
    robot.moment.addScaledVector(center, mass);
    Object.assign(robot, { mass: robot.mass + mass, links: robot.links + 1 });
  }
  for (const { moment, mass, links } of robots.values()) {
    if (links < 2) continue;
    const center = moment.divideScalar(mass);
    sketch.dot(center, 15, theme.ink);
    sketch.dot(center, 11, theme.sky);
    sketch.dot(center, 5, theme.ink);
  }
}
