import { Unzlib } from "fflate";
import { Matrix4, Quaternion, Vector3 } from "three";
import { bytesOf, floatsOf } from "./packing.js";
import { evenTimes } from "./samples.js";

/** Where each quantity starts in the tables of a replay's `states`. */
export const BODY = { position: 0, turn: 3, velocity: 7, spin: 10, force: 13, penetration: 16, awake: 17 };
export const [BODY_COLUMNS, CONTACT_COLUMNS] = [18, 10];
const CONTACT = { point: 0, normal: 3, force: 6, body: 9 };

/** @typedef {{point: number[], normal: number[], force: number[], body: number, slip: number}} Contact */

/** Deflated bytes, which unpack to at most a thousand times as many. */
const PIECE = 2 ** 14;
const UNIT = new Vector3(1, 1, 1);
const [position, nextPosition, turn, nextTurn] = [new Vector3(), new Vector3(), new Quaternion(), new Quaternion()];
const pose = new Matrix4();

/**
 * @param {string} text @param {number} count How many numbers it should hold. Unpacking stops once it is past that.
 * @param {string} key Where it is in the variant.
 */
export function inflated(text, count, key = "states") {
  const [packed, planes] = [bytesOf(text), new Uint8Array(4 * count)];
  let filled = 0;
  const unpacker = new Unzlib((piece) => {
    if (filled + piece.length <= planes.length) planes.set(piece, filled);
    filled += piece.length;
  });
  try {
    for (let start = 0; start < packed.length && filled <= planes.length; start += PIECE) {
      unpacker.push(packed.subarray(start, start + PIECE), start + PIECE >= packed.length);
    }
  } catch {
    throw new Error(`a table in '${key}' is not zlib data`);
  }
  if (filled !== planes.length) throw new Error(`a table in '${key}' has the wrong size`);
  const words = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    words[i] = planes[i] | (planes[count + i] << 8) | (planes[2 * count + i] << 16) | (planes[3 * count + i] << 24);
  }
  return new Float32Array(words.buffer);
}

/** A variant's bodies and contacts over time: at solver steps where the file has them, and else at frames. */
export class Motion {
  /** @type {number[]} */
  times;
  #table;
  #contacts = new Float32Array();
  /** How fast each contact slips [m/s]. */
  #slips = new Float32Array();
  #contactStarts = [0];

  /** @param {any} json a variant */
  constructor(json) {
    const states = json.states ?? json.frame_states;
    this.bodies = states || json.frames ? Number(json.bodies) : 0;
    /** Whether forces, overlaps and contacts are known. */
    this.hasStates = Boolean(states);
    this.contactsLeftOut = Boolean(states?.contacts_left_out);
    this.hasSlips = typeof states?.slips === "string";
    if (states) {
      this.times = Array.from(floatsOf(states.time), (time) => Number(time.toPrecision(7)));
      for (const count of states.contact_counts) this.#contactStarts.push(this.contactCount + count);
      this.#table = inflated(states.bodies, BODY_COLUMNS * this.bodies * this.times.length);
      this.#contacts = inflated(states.contacts, CONTACT_COLUMNS * this.contactCount);
      if (this.hasSlips) this.#slips = inflated(states.slips, this.contactCount);
    } else {
      this.times = evenTimes(json.frames, 1 / json.fps);
      this.#table = new Float32Array(BODY_COLUMNS * this.bodies * json.frames).fill(Number.NaN);
      this.#fillFromFrames(floatsOf(json.poses), json.awake, json.fps);
    }
  }

  get contactCount() {
    return this.#contactStarts[this.#contactStarts.length - 1];
  }

  /** @param {number} column @param {number} sample @param {number} body */
  value(column, sample, body) {
    return this.#table[this.#place(column, sample, body)];
  }

  /** @param {number} column @param {number} sample @param {number} body */
  vector(column, sample, body, length = 3) {
    const values = [];
    for (let part = 0; part < length; part++) values.push(this.value(column + part, sample, body));
    return values;
  }

  /**
   * Write a body's matrix, `blend` of the way from one sample to another.
   * @param {number} body @param {number} before @param {number} after @param {number} blend
   * @param {Float32Array | Float64Array} matrices @param {number} offset
   */
  writePose(body, before, after, blend, matrices, offset) {
    this.#readPose(body, before, position, turn);
    if (blend > 0) {
      this.#readPose(body, after, nextPosition, nextTurn);
      position.lerp(nextPosition, blend);
      turn.slerp(nextTurn, blend);
    }
    pose.compose(position, turn, UNIT).toArray(matrices, offset);
  }

  /** One column, of all bodies at all times. @param {number} column */
  all(column) {
    return this.#table.subarray(this.#place(column, 0, 0), this.#place(column + 1, 0, 0));
  }

  /** @param {number} sample @returns {Contact[]} */
  contactsAt(sample) {
    const [first, end] = this.#contactStarts.slice(sample, sample + 2);
    /** @param {number} column @param {number} row */
    const cell = (column, row) => this.#contacts[column * this.contactCount + first + row];
    /** @param {number} column @param {number} row */
    const vector = (column, row) => [cell(column, row), cell(column + 1, row), cell(column + 2, row)];
    return Array.from({ length: end - first || 0 }, (_, row) => ({
      point: vector(CONTACT.point, row),
      normal: vector(CONTACT.normal, row),
      force: vector(CONTACT.force, row),
      body: cell(CONTACT.body, row),
      slip: this.#slips[first + row] ?? Number.NaN,
    }));
  }

  /** @param {number} body @param {number} sample @param {Vector3} position @param {Quaternion} turn */
  #readPose(body, sample, position, turn) {
    const table = this.#table;
    const at = this.#place(BODY.position, sample, body);
    const step = this.#place(1, 0, 0);
    position.set(table[at], table[at + step], table[at + 2 * step]);
    turn.set(table[at + 3 * step], table[at + 4 * step], table[at + 5 * step], table[at + 6 * step]);
  }

  /** @param {number} column @param {number} sample @param {number} body */
  #place(column, sample, body) {
    return (column * this.bodies + body) * this.times.length + sample;
  }

  /** @param {Float32Array} poses @param {number[][] | null | undefined} awake @param {number} fps */
  #fillFromFrames(poses, awake, fps) {
    const { bodies, times } = this;
    for (let frame = 0; frame < times.length; frame++) {
      const [before, after] = [Math.max(frame - 1, 0), Math.min(frame + 1, times.length - 1)];
      for (let body = 0; body < bodies; body++) {
        for (let part = 0; part < 7; part++) {
          this.#table[this.#place(part, frame, body)] = poses[(frame * bodies + body) * 7 + part];
        }
        for (let axis = 0; axis < 3; axis++) {
          const travel = poses[(after * bodies + body) * 7 + axis] - poses[(before * bodies + body) * 7 + axis];
          this.#table[this.#place(BODY.velocity + axis, frame, body)] = (travel * fps) / (after - before);
        }
        if (awake) this.#table[this.#place(BODY.awake, frame, body)] = awake[frame][body];
      }
    }
  }
}
