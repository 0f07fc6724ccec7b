// How a variant's bodies are joined, and what its joints did. `steelviz_replay/structure.py` writes these tables.

import { Vector3 } from "three";
import { matrixOf } from "./geometry.js";
import { inflated } from "./motion.js";
import { floatsOf } from "./packing.js";
import { evenTimes, samplesAround } from "./samples.js";

export const [LINK_COLUMNS, AXIS_COLUMNS] = [25, 11];
export const JOINT = { free: 0, fixed: 1, ball: 2, axes: 3 };
const LINK = { parent: 0, kind: 1, parentFrame: 2, childFrame: 9, center: 16, inertia: 19 };
const AXIS = { body: 0, name: 1, slides: 2, direction: 3, limits: 6, effortLimits: 8, speedLimit: 10 };

/**
 * @typedef {"position" | "target" | "velocity" | "target_velocity" | "effort" | "load"} Quantity
 * @typedef {object} Axis
 * @property {number} index
 * @property {string} name
 * @property {boolean} slides
 * @property {Vector3} direction In the joint's frame.
 * @property {number[]} limits Not finite where there is none, as are the next two.
 * @property {number[]} effortLimits
 * @property {number[]} speedLimits
 * @typedef {{order: number[], parents: Int32Array, roots: Int32Array}} Forest `order` has parents before children.
 */

/** Each table is unpacked when it is first read, since most replays are played without any. */
export class Structure {
  #json;
  /** @type {Map<string, Float32Array>} */
  #tables = new Map();
  /** @type {Map<number, number[]> | undefined} */
  #axesByBody;
  /** @type {Forest | undefined} */
  #forest;
  /** @type {number[] | undefined} */
  #times;

  /** @param {any} json A variant. An older recording has only `joints`, and some have neither. */
  constructor({ structure, joints, bodies, frames, fps }) {
    this.#json = { structure, joints, frames, fps };
    this.bodies = Number(bodies);
    /** Whether the bodies' parents, joint frames and inertias are known. */
    this.hasLinks = Boolean(structure);
    /** @type {number} */
    this.axisCount = structure?.axis_count ?? joints?.names.length ?? 0;
    /** @type {string[]} Of "limits" and "speed limits", those that the solver ignored. */
    this.unenforced = structure?.unenforced ?? [];
  }

  get times() {
    const { structure, frames, fps } = this.#json;
    this.#times ??= structure
      ? Array.from(floatsOf(structure.time), (time) => Number(time.toPrecision(7)))
      : evenTimes(frames, 1 / fps);
    return this.#times;
  }

  /** Whether any body hangs on a joint that can move. */
  get hasJoints() {
    if (!this.hasLinks) return false;
    const kinds = () => this.#table("bodies").subarray(LINK.kind * this.bodies, (LINK.kind + 1) * this.bodies);
    return this.axisCount > 0 || kinds().includes(JOINT.ball);
  }

  /** Throws if a table is damaged. */
  unpack() {
    const { structure } = this.#json;
    for (const key of structure ? ["bodies", "axes", ...Object.keys(structure.series)] : []) this.#table(key);
  }

  /** One of `JOINT`. @param {number} body */
  kindOf(body) {
    return this.#link(LINK.kind, body, 1)[0] || JOINT.free;
  }

  /** Its joint's frame, in its parent and in itself. @param {number} body */
  framesOf(body) {
    return [LINK.parentFrame, LINK.childFrame].map((column) => matrixOf(this.#link(column, body, 7)));
  }

  /** Its centre of mass, in its own frame. @param {number} body */
  centerOf(body) {
    return new Vector3(...this.#link(LINK.center, body, 3));
  }

  /** xx, yy, zz, xy, xz and yz. @param {number} body */
  inertiaOf(body) {
    return this.#link(LINK.inertia, body, 6);
  }

  /** Those of the joint that carries it. @param {number} body @returns {Axis[]} */
  axesOf(body) {
    return this.#indicesOf(body).map((index) => {
      const read = (/** @type {number} */ column, length = 1) =>
        this.#row("axes", this.axisCount, column, index, length);
      const [speed] = read(AXIS.speedLimit);
      return {
        index,
        name: this.#nameOf(index),
        slides: read(AXIS.slides)[0] === 1,
        direction: new Vector3(...read(AXIS.direction, 3)).normalize(),
        limits: read(AXIS.limits, 2),
        effortLimits: read(AXIS.effortLimits, 2),
        speedLimits: [-speed, speed],
      };
    });
  }

  /** @param {number} body */
  axisNamesOf(body) {
    return this.#indicesOf(body).map((index) => this.#nameOf(index));
  }

  /** At each of `times`, or null if it is not known. @param {Quantity} quantity @param {Axis} axis */
  series(quantity, { index }) {
    const { structure, joints } = this.#json;
    const isKept = structure ? Object.hasOwn(structure.series, quantity) : joints && quantity in OF_JOINTS;
    const values = isKept
      ? this.#table(quantity)
          .subarray(index * this.times.length)
          .subarray(0, this.times.length)
      : null;
    return values?.some((value) => !Number.isNaN(value)) ? values : null;
  }

  /** Blended between two samples, as poses are. @param {Quantity} quantity @param {Axis} axis @param {number} time */
  valueAt(quantity, axis, time) {
    const values = this.series(quantity, axis);
    const { before, after, blend } = samplesAround(this.times, time);
    return values ? values[before] + (blend && blend * (values[after] - values[before])) : Number.NaN;
  }

  /** Which bodies hang on which. Those of a damaged file that hang on each other in a circle count as free. */
  get forest() {
    if (this.#forest) return this.#forest;
    const parents = new Int32Array(this.bodies).fill(-1);
    const roots = Int32Array.from(parents);
    const given = this.hasLinks ? this.#table("bodies") : parents;
    /** @type {Map<number, number[]>} */
    const children = new Map();
    for (let body = this.bodies - 1; body >= 0; body--) {
      if (!children.get(given[body])?.push(body)) children.set(given[body], [body]);
    }
    const order = [];
    for (const pending = children.get(-1) ?? []; pending.length; ) {
      const body = Number(pending.pop());
      parents[body] = given[body];
      roots[body] = parents[body] < 0 ? body : roots[parents[body]];
      order.push(body);
      for (const child of children.get(body) ?? []) pending.push(child);
    }
    for (let body = 0; body < this.bodies; body++) {
      if (roots[body] >= 0) continue;
      roots[body] = body;
      order.push(body);
    }
    this.#forest = { order, parents, roots };
    return this.#forest;
  }

  /** @param {number} index @returns {string} */
  #nameOf(index) {
    const { structure, joints } = this.#json;
    return (structure ?? joints).names[this.#table("axes")[AXIS.name * this.axisCount + index]] ?? `axis ${index}`;
  }

  /** @param {number} body */
  #indicesOf(body) {
    if (!this.#axesByBody) {
      const byBody = new Map();
      for (let index = 0; index < this.axisCount; index++) {
        const owner = this.#table("axes")[AXIS.body * this.axisCount + index];
        if (!byBody.get(owner)?.push(index)) byBody.set(owner, [index]);
      }
      this.#axesByBody = byBody;
    }
    return this.#axesByBody.get(body)?.slice(0, 6) ?? [];
  }

  /** @param {number} column @param {number} body @param {number} length */
  #link(column, body, length) {
    return this.hasLinks ? this.#row("bodies", this.bodies, column, body, length) : Array(length).fill(Number.NaN);
  }

  /** @param {string} key @param {number} rows @param {number} column @param {number} row @param {number} length */
  #row(key, rows, column, row, length) {
    const table = this.#table(key);
    return Array.from({ length }, (_, part) => table[(column + part) * rows + row]);
  }

  /** Column after column. @param {string} key "bodies", "axes" or a quantity */
  #table(key) {
    const table = this.#tables.get(key) ?? (this.hasLinks ? this.#inflated(key) : fromJoints(this.#json.joints, key));
    this.#tables.set(key, table);
    return table;
  }

  /** @param {string} key */
  #inflated(key) {
    const { bodies, axes, series } = this.#json.structure;
    if (key === "bodies") return inflated(bodies, LINK_COLUMNS * this.bodies, "structure");
    if (key === "axes") return inflated(axes, AXIS_COLUMNS * this.axisCount, "structure");
    return inflated(series[key], this.times.length * this.axisCount, "structure");
  }
}

const OF_JOINTS = /** @type {Record<string, string>} */ ({ position: "positions", velocity: "velocities" });

/** A table as `structure` would have it. @param {any} joints @param {string} key */
function fromJoints(joints, key) {
  const count = joints.names.length;
  const byColumn = (/** @type {Float32Array} */ rows, /** @type {number} */ width) =>
    rows.map((_, at) => rows[(at % (rows.length / width)) * width + Math.floor(at / (rows.length / width))]);
  if (key !== "axes") return byColumn(floatsOf(joints[OF_JOINTS[key]]), count);
  const table = new Float32Array(AXIS_COLUMNS * count).fill(Number.NaN);
  table.set(joints.bodies, AXIS.body * count);
  table.set([...joints.names.keys()], AXIS.name * count);
  table.set(joints.linear.map(Number), AXIS.slides * count);
  table.set(byColumn(floatsOf(joints.limits), 2), AXIS.limits * count);
  return table;
}
