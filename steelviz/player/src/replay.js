// Turns a replay's JSON, which Python has checked, into what the player draws.

import { bytesOf } from "./base64.js";

/**
 * @typedef {{b: number, t: number, s: number[], x: number[], v?: number[], i?: number[], c?: string, w?: number}} Shape
 * @typedef {{times: number[], values: (number | null)[], unit: string}} Series
 * @typedef {{count: number, positions: Float32Array, radius: number, tris: number[] | null}} Particles
 * @typedef {object} Variant
 * @property {number} index Its position in the file, which picks its colour.
 * @property {string} label
 * @property {number} fps
 * @property {number} frames
 * @property {number} bodies
 * @property {boolean} ghost
 * @property {number | null} slot
 * @property {string | null} scene
 * @property {Float32Array} poses frames × bodies × 7
 * @property {Shape[]} shapes
 * @property {number[][] | null} awake
 * @property {Particles | null} particles
 * @property {Map<string, Series>} metrics
 * @property {boolean} overflow
 * @property {string[]} notes
 * @typedef {{variants: Variant[], duration: number}} Replay
 */

/** @param {string} text */
const floatsOf = (text) => new Float32Array(bytesOf(text).buffer);

/**
 * @param {any} json
 * @returns {Replay}
 */
export function decodeReplay(json) {
  /** @type {Variant[]} */
  const variants = json.variants.map(decodeVariant);
  return { variants, duration: Math.max(0, ...variants.map(({ frames, fps }) => (frames - 1) / fps)) };
}

/**
 * @param {any} json
 * @param {number} index
 * @returns {Variant}
 */
function decodeVariant(json, index) {
  const { label, fps, frames, bodies, ghost, shapes, overflow, particles } = json;
  return {
    ...{ index, label, fps, frames, bodies, ghost, shapes, overflow },
    slot: json.slot ?? null,
    scene: json.scene ?? null,
    awake: json.awake ?? null,
    notes: json.notes ?? [],
    poses: floatsOf(json.poses),
    particles: particles ? { ...particles, positions: floatsOf(particles.frames), tris: particles.tris ?? null } : null,
    metrics: decodeMetrics(json),
  };
}

/**
 * Each metric at every step where the file has that, and else at every frame.
 * @param {any} json
 */
function decodeMetrics(json) {
  /** @type {Map<string, number | null>[]} */
  const rows = json.metric.map((/** @type {object} */ row) => new Map(Object.entries(row)));
  const everyStep = new Map(Object.entries(json.steps?.metric ?? {}));
  const units = new Map(Object.entries(json.units ?? {}));
  /** @type {Map<string, Series>} */
  const metrics = new Map();
  for (const name of new Set([...rows.flatMap((row) => [...row.keys()]), ...everyStep.keys()])) {
    const packed = everyStep.get(name);
    const samples = packed === undefined ? rows.map((row) => row.get(name)) : [...floatsOf(packed)];
    const interval = packed === undefined ? 1 / json.fps : json.steps.dt;
    metrics.set(name, {
      times: packed && json.steps.time ? [...floatsOf(json.steps.time)] : samples.map((_, n) => n * interval),
      values: samples.map((value) => (Number.isFinite(value) ? Number(value) : null)),
      unit: units.get(name) ?? "",
    });
  }
  return metrics;
}

/**
 * The variants of each view, from left to right. A ghost joins the run in place `slot`.
 * @param {Variant[]} variants
 */
export function arrange(variants) {
  /** @type {Map<number, Variant[]>} */
  const places = new Map();
  const claimed = new Set(variants.filter(({ ghost }) => !ghost).map(({ slot }) => slot));
  let free = 0;
  let previous = 0;
  for (const variant of variants) {
    while (claimed.has(free)) free++;
    const place = variant.slot ?? (variant.ghost ? previous : free++);
    places.set(place, [...(places.get(place) ?? []), variant]);
    previous = place;
  }
  return [...places].sort(([a], [b]) => a - b).map(([, members]) => members);
}

/**
 * The two frames around `time`, and how far it lies between them. A shorter run holds its last frame.
 * @param {Variant} variant
 * @param {number} time
 */
export function framesAround({ fps, frames }, time) {
  const position = Math.max(0, Math.min(time * fps, frames - 1));
  const before = Math.floor(position);
  return { before, after: Math.min(before + 1, frames - 1), blend: position - before };
}

/**
 * The sample nearest to `time`.
 * @param {Series} series
 * @param {number} time
 */
export function valueAt({ times, values }, time) {
  let [low, high] = [0, times.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = times[middle] <= time ? [middle, high] : [low, middle];
  }
  return values[time - times[low] <= times[high] - time ? low : high] ?? null;
}
