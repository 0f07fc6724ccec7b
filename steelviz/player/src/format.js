// What the player needs of a replay. `steelviz_replay/format.py` declares the format, and tests hold the two together.

import {
  anything,
  finite,
  flag,
  insist,
  listOf,
  mapOf,
  nullable,
  number,
  optional,
  record,
  such,
  text,
  whole,
} from "./checks.js";
import { BODY_COLUMNS, CONTACT_COLUMNS } from "./motion.js";
import { floatsOf } from "./packing.js";
import { AXIS_COLUMNS, LINK_COLUMNS } from "./structure.js";

/** @import { Check } from "./checks.js" */

export const FORMAT = 1;
const MAX_VARIANTS = 1000;
const MAX_BODIES = 1_000_000;
const MAX_MARKS = 256;
const MAX_STEPS = 10_000_001;
const MAX_NUMBERS = 100_000_000;
const MAX_UNPACKED = 400_000_000;
/** By a shape's `t`, how many numbers its `s` needs. */
const SIZES = new Map(Object.entries({ 1: 2, 3: 1, 4: 2, 5: 3, 6: 2, 7: 3, 8: 3, 9: 2, 10: 3 }));
const [CAPSULE, MESHES] = [4, [8, 10]];

const count = whole(0, 2 ** 31 - 1);
const coordinate = number(-1e30, 1e30);
const rate = number(1e-9, 1e9);
const gappy = nullable(such((value) => typeof value === "number", "a number or null"));
const color = such((value) => typeof value === "string" && /^#[0-9a-f]{6}$/.test(value), "a colour, as #rrggbb");
const base64 = such(
  (value) => typeof value === "string" && value.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(unpadded(value)),
  "base64 text",
);

/** @param {string} value */
const unpadded = (value) => value.slice(0, value.length - Number(value.endsWith("=")) - Number(value.endsWith("==")));
/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** Base64 of one of these counts of float32. @param {number[]} counts @returns {Check} */
const packed =
  (...counts) =>
  (value, key) => {
    base64(value, key);
    const held = Math.floor((unpadded(value).length * 3) / 4) / 4;
    insist(counts.includes(held), key, `must hold ${counts.join(" or ")} numbers, and holds ${held}`);
  };

/** @param {number} length @returns {Check} */
const times = (length) => (value, key) => {
  packed(length)(value, key);
  const rises = floatsOf(value).every((time, index, all) => Number.isFinite(time) && time >= (all[index - 1] ?? 0));
  insist(rises, key, "must be finite times that rise from 0 or later");
};

/** @param {Check} check @returns {Check} */
const triples = (check) => (value, key) => {
  listOf(check)(value, key);
  insist(value.length % 3 === 0, key, "must have its numbers in threes");
};

/** @param {number} bodies */
const shape = (bodies) =>
  record(
    () => ({
      t: such((value) => Number.isInteger(value) && SIZES.has(String(value)), "a known kind of shape"),
      b: whole(-1, bodies - 1),
      s: listOf(coordinate),
      x: listOf(coordinate, 7),
      w: nullable(whole(0, MAX_BODIES - 1)),
      c: nullable(color),
      g: optional(flag),
    }),
    ({ t }) => ({
      s: such((value) => value.length >= Number(SIZES.get(String(t))), "longer for this kind of shape"),
      ...(MESHES.includes(t) && { v: triples(coordinate) }),
    }),
    ({ t, v }) => ({ ...(MESHES.includes(t) && { i: triples(whole(0, v.length / 3 - 1)) }) }),
  );

/** @param {number} frames */
const particles = (frames) =>
  record(
    () => ({
      count,
      radius: number(0, 1e30),
      groups: optional(listOf(record(() => ({ count, kind: text, c: nullable(color) })))),
    }),
    (cloud) => ({
      frames: packed(frames * cloud.count * 3),
      tris: nullable(triples(whole(0, cloud.count - 1))),
      groups: such(
        (groups) => !groups?.length || sum(groups.map((/** @type {any} */ group) => group.count)) === cloud.count,
        "groups that share out all of the particles",
      ),
    }),
  );

const steps = record(
  () => ({ dt: rate, count: whole(0, MAX_STEPS) }),
  ({ count }) => ({
    metric: mapOf(packed(count)),
    analytic: optional(mapOf(packed(1, count))),
    time: nullable(times(count)),
  }),
);

const states = record(
  () => ({ contact_counts: listOf(count), bodies: base64, contacts: base64, slips: nullable(base64) }),
  ({ contact_counts }) => ({
    contact_counts: such((counts) => counts.length > 0, "a list that is not empty"),
    time: times(contact_counts.length),
  }),
);

/** @param {number} frames */
const statesOf = (frames) => nullable(frames ? states : such(() => false, "null, since 'frames' is 0"));

const structure = record(
  () => ({ bodies: base64, axis_count: count, axes: base64, names: listOf(text), time: base64, series: mapOf(base64) }),
  ({ time }) => ({ time: times(Math.floor((unpadded(time).length * 3) / 16)), unenforced: optional(listOf(text)) }),
);

/** @param {number} bodies @param {number} frames */
const joints = (bodies, frames) =>
  record(
    () => ({ names: listOf(text) }),
    ({ names: { length } }) => ({
      bodies: listOf(whole(0, bodies - 1), length),
      linear: listOf(flag, length),
      limits: packed(2 * length),
      positions: packed(frames * length),
      velocities: packed(frames * length),
    }),
  );

/** @param {number} bodies */
const event = (bodies) =>
  record(() => ({
    time: finite,
    label: text,
    body: nullable(whole(0, bodies - 1)),
    fault: optional(flag),
    worlds: nullable(listOf(count)),
    symptom: nullable(text),
  }));

/** @param {{b: number, t: number}[]} shapes */
function rod(shapes) {
  const capsules = new Set(shapes.flatMap(({ b, t }) => (t === CAPSULE && b >= 0 ? [b] : [])));
  const areCapsules = (/** @type {any} */ bodies) =>
    Array.isArray(bodies) && bodies.length > 0 && bodies.every((body) => capsules.has(body));
  return record(() => ({ bodies: such(areCapsules, "a list of bodies that have capsules") }));
}

const vector = listOf(coordinate, 3);
const extent = number(0, 1e30);

/** @param {number} bodies */
const tether = (bodies) =>
  record(() => ({ b: whole(0, bodies - 1), w: nullable(count), anchor: vector, point: vector, length: extent }));

/** @param {number} bodies */
const conveyor = (bodies) =>
  record(
    () => ({ b: whole(-1, bodies - 1), w: nullable(count), normal: vector, spacing: extent }),
    () => ({ marks: listOf(listOf(vector, 2)) }),
    () => ({ marks: such((marks) => marks.length <= MAX_MARKS, `at most ${MAX_MARKS} marks`) }),
  );

const variant = record(
  () => ({
    label: text,
    fps: rate,
    ghost: flag,
    slot: nullable(count),
    scene: nullable(text),
    bodies: whole(0, MAX_BODIES),
    frames: count,
    wall_s: finite,
    units: optional(mapOf(text)),
    settings: nullable(mapOf(anything)),
    parameters: optional(mapOf(anything)),
    notes: optional(listOf(text)),
    steps: nullable(steps),
  }),
  ({ bodies, frames }) => ({
    poses: packed(frames * bodies * 7),
    shapes: listOf(shape(bodies)),
    metric: listOf(mapOf(gappy), frames),
    awake: nullable(listOf(listOf(whole(0, 1), bodies), frames)),
    particles: nullable(particles(frames)),
    body_names: nullable(listOf(text, bodies)),
    body_masses: nullable(listOf(gappy, bodies)),
    events: optional(listOf(event(bodies))),
    tethers: optional(listOf(tether(bodies))),
    conveyors: optional(listOf(conveyor(bodies))),
    states: statesOf(frames),
    frame_states: statesOf(frames),
    structure: nullable(structure),
    joints: nullable(joints(bodies, frames)),
  }),
  ({ shapes }) => ({ rods: optional(listOf(rod(shapes))) }),
);

const opening = record(() => ({
  layers: optional(listOf(text)),
  speed: optional(number(0.02, 4)),
  overlay: optional(flag),
  world: nullable(count),
  time: nullable(number(0, Number.MAX_VALUE)),
  caption: nullable(text),
}));

/** Deflated tables and series with gaps take far more memory than their text does. @param {any} json a variant */
function unpackedNumbers({ bodies, frames, metric, steps, states, frame_states, structure }) {
  const counts = (states ?? frame_states)?.contact_counts ?? [];
  const tables = [BODY_COLUMNS * bodies * counts.length, CONTACT_COLUMNS * sum(counts)];
  insist(Math.max(...tables) <= MAX_NUMBERS, "states", `has a table past the limit of ${MAX_NUMBERS} numbers`);
  const samples = structure ? floatsOf(structure.time).length : 0;
  const perAxis = [AXIS_COLUMNS, ...Object.keys(structure?.series ?? {}).map(() => samples)];
  const linked = structure ? [LINK_COLUMNS * bodies, ...perAxis.map((length) => length * structure.axis_count)] : [];
  insist(
    linked.every((size) => size <= MAX_NUMBERS),
    "structure",
    `has a table past the limit of ${MAX_NUMBERS} numbers`,
  );
  return sum(tables) + sum(linked) + frames * new Set(metric.flatMap(Object.keys)).size + 8 * (steps?.count ?? 0);
}

/** Throws unless the player can show `json`. It unpacks no table. @param {any} json */
export function checkReplay(json) {
  insist(json.variants.length <= MAX_VARIANTS, "variants", `is past the limit of ${MAX_VARIANTS}`);
  record(() => ({ variants: listOf(variant), opening: optional(opening) }))(json, "");
  const numbers = sum(json.variants.map(unpackedNumbers));
  insist(numbers <= MAX_UNPACKED, "variants", `would unpack to ${numbers} numbers, past the limit of ${MAX_UNPACKED}`);
}
