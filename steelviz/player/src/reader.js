// Reading a file that a user drops on a page. Everywhere else, Python has checked the replay already.

import { BODY_COLUMNS, CONTACT_COLUMNS } from "./motion.js";
import { decodeReplay } from "./replay.js";

export const FORMAT = 1;
const MAX_MEGABYTES = 512;
const MAX_NUMBERS = 100_000_000;
const MAX_BODIES = 1_000_000;
/** By a shape's `t`, how many numbers its `s` needs. */
const SIZES = new Map(Object.entries({ 1: 2, 3: 1, 4: 2, 5: 3, 6: 2, 7: 3, 8: 3, 9: 2, 10: 3 }));
const WAY_OUT = "Copy or record it again.";

/** @param {unknown} holds @param {string} key @param {string} expected @returns {asserts holds} */
function insist(holds, key, expected) {
  if (!holds) throw new Error(`'${key}' ${expected}`);
}

/** @param {any} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
/** @param {any} value */
const isCount = (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
/** @param {any} value @param {(item: any) => unknown} isItem */
const isList = (value, isItem) => Array.isArray(value) && value.every((item) => isItem(item));
/** @param {any} value */
const isText = (value) => typeof value === "string";
/** How many float32 a base64 text holds. @param {any} text */
const packedCount = (text) => (isText(text) ? Math.floor((text.replace(/=?=$/, "").length * 3) / 4) / 4 : -1);

/** @param {any} shape @param {string} key @param {number} bodies */
function checkShape(shape, key, bodies) {
  insist(isObject(shape) && Number.isInteger(shape.t) && SIZES.has(String(shape.t)), `${key}.t`, "is no known shape");
  insist(isCount(shape.b + 1) && shape.b < bodies, `${key}.b`, `must be −1 or one of the ${bodies} bodies`);
  insist(
    isList(shape.s, Number.isFinite) && shape.s.length >= (SIZES.get(String(shape.t)) ?? 0),
    `${key}.s`,
    "has too few numbers",
  );
  insist(isList(shape.x, Number.isFinite) && shape.x.length === 7, `${key}.x`, "must be seven numbers");
  insist(shape.w == null || isCount(shape.w), `${key}.w`, "must be a world's number");
  insist(shape.c == null || /^#[0-9a-f]{6}$/.test(shape.c), `${key}.c`, "must be a colour, as #rrggbb");
  delete shape.like;
  if (shape.t !== 8 && shape.t !== 10) return;
  insist(isList(shape.v, Number.isFinite) && shape.v.length % 3 === 0, `${key}.v`, "must be three numbers to a point");
  insist(areTriangles(shape.i, shape.v.length / 3), `${key}.i`, "must be three of its points to a triangle");
}

/** @param {any} indices @param {number} points */
const areTriangles = (indices, points) =>
  isList(indices, (index) => isCount(index) && index < points) && indices.length % 3 === 0;

/** @param {any} variant @param {string} key */
function checkVariant(variant, key) {
  insist(isObject(variant) && isText(variant.label), `${key}.label`, "must be text");
  const { fps, frames, bodies, particles, steps, states } = variant;
  insist(Number.isFinite(fps) && fps > 0, `${key}.fps`, "must be a positive number");
  insist(isCount(bodies) && bodies <= MAX_BODIES, `${key}.bodies`, `must be a count up to ${MAX_BODIES}`);
  insist(isCount(frames), `${key}.frames`, "must be a count");
  insist(
    packedCount(variant.poses) === frames * bodies * 7,
    `${key}.poses`,
    `must hold ${frames} frames × ${bodies} bodies × 7 numbers`,
  );
  insist(
    isList(variant.metric, isObject) && variant.metric.length === frames,
    `${key}.metric`,
    "must have an object for each frame",
  );
  insist(Array.isArray(variant.shapes), `${key}.shapes`, "must be a list");
  for (const [index, shape] of variant.shapes.entries()) checkShape(shape, `${key}.shapes[${index}]`, bodies);
  const isFlags = (/** @type {any} */ flags) => Array.isArray(flags) && flags.length === bodies;
  insist(
    variant.awake == null || (isList(variant.awake, isFlags) && variant.awake.length === frames),
    `${key}.awake`,
    "must have a flag for each frame and body",
  );
  insist(variant.slot == null || isCount(variant.slot), `${key}.slot`, "must be a count");
  for (const name of ["notes", "body_names"])
    insist(isList(variant[name] ?? [], isText), `${key}.${name}`, "must be a list of text");
  const isEvent = (/** @type {any} */ event) =>
    Number.isFinite(event?.time) &&
    isText(event.label) &&
    (event.body == null || (isCount(event.body) && event.body < bodies));
  insist(
    isList(variant.events ?? [], isEvent),
    `${key}.events`,
    "must each have a time, a label, and a body that exists",
  );
  const isRod = (/** @type {any} */ rod) => isList(rod?.bodies, (body) => isCount(body) && body < bodies);
  insist(isList(variant.rods ?? [], isRod), `${key}.rods`, "must each list bodies that exist");
  if (particles != null) {
    const isGroup = (/** @type {any} */ group) => isCount(group?.count) && group.count <= particles.count;
    insist(isList(particles.groups ?? [], isGroup), `${key}.particles.groups`, "must each count some of the particles");
    insist(
      isCount(particles.count) && packedCount(particles.frames) === frames * particles.count * 3,
      `${key}.particles.frames`,
      "must hold frames × count × 3 numbers",
    );
    insist(
      particles.tris == null || areTriangles(particles.tris, particles.count),
      `${key}.particles.tris`,
      "must be three particles to a triangle",
    );
  }
  if (steps != null) {
    const series = [...Object.values(steps.metric ?? {}), ...(steps.time == null ? [] : [steps.time])];
    insist(
      steps.dt > 0 && isCount(steps.count) && steps.count <= MAX_NUMBERS / 10,
      `${key}.steps`,
      "must have a dt and a count",
    );
    insist(
      series.every((packed) => packedCount(packed) === steps.count),
      `${key}.steps`,
      "must have 'count' numbers in each series",
    );
  }
  if (states != null) {
    const samples = packedCount(states.time);
    insist(
      isList(states.contact_counts, isCount) && states.contact_counts.length === samples && samples > 0,
      `${key}.states`,
      "must have a count of contacts for each time",
    );
    const contacts = states.contact_counts.reduce((/** @type {number} */ a, /** @type {number} */ b) => a + b, 0);
    insist(
      Math.max(BODY_COLUMNS * samples * bodies, CONTACT_COLUMNS * contacts) <= MAX_NUMBERS,
      `${key}.states`,
      `is past the limit of ${MAX_NUMBERS} numbers`,
    );
  }
  delete variant.index;
}

/** UTF-8, or the UTF-16 that Windows PowerShell writes. @param {Uint8Array} bytes */
function textOf(bytes) {
  const isBig = bytes[0] === 0xfe || bytes[0] === 0;
  const isLittle = bytes[0] === 0xff || bytes[1] === 0;
  return new TextDecoder(isBig ? "utf-16be" : isLittle ? "utf-16le" : "utf-8").decode(bytes);
}

/**
 * A replay's JSON, or an error whose message names the cause and the way out.
 * @param {File} file
 */
export async function readReplayFile(file) {
  if (file.size > MAX_MEGABYTES * 2 ** 20)
    throw new Error(`${file.name} is larger than the limit of ${MAX_MEGABYTES} MB.`);
  let json;
  try {
    // Python writes a number that is not finite as a bare word, which JSON does not have.
    const text = textOf(new Uint8Array(await file.arrayBuffer()));
    json = JSON.parse(text.replace(/(":\s*)-?(?:NaN|Infinity)(?=\s*[,}])/g, "$1null"));
  } catch {
    throw new Error(`${file.name} is not JSON, or was cut short. ${WAY_OUT}`);
  }
  if (!Array.isArray(json?.variants))
    throw new Error(`${file.name} is not a replay: it has no 'variants'. \`--record OUT.json\` writes one.`);
  if (json.format > FORMAT)
    throw new Error(
      `${file.name} has format ${json.format}, and this page reads up to ${FORMAT}. Use a newer steelviz.`,
    );
  try {
    for (const [index, variant] of json.variants.entries()) checkVariant(variant, `variants[${index}]`);
    const { layers = [], speed = 1 } = json.opening ?? {};
    insist(
      isList(layers, isText) && speed > 0 && speed <= 4,
      "opening",
      "must have a list of layers, and a speed up to 4",
    );
    decodeReplay(json);
  } catch (error) {
    throw new Error(`${file.name} is damaged: ${error instanceof Error ? error.message : error}. ${WAY_OUT}`);
  }
  return json;
}
