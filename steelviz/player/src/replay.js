// Turns a replay's JSON, which Python has checked, into what the player draws.

import { Motion } from "./motion.js";
import { floatsOf } from "./packing.js";
import { evenTimes, nearestSample } from "./samples.js";
import { Structure } from "./structure.js";

/**
 * @typedef {object} Shape
 * @property {number} b
 * @property {number} t
 * @property {number[]} s
 * @property {number[]} x
 * @property {number[]} [v]
 * @property {number[]} [i]
 * @property {string} [c]
 * @property {number} [w]
 * @property {boolean} [g] Whether it is terrain.
 * @property {boolean} [hidden] Whether visuals are drawn in its place.
 * @property {boolean} [collides]
 * @property {number} [like] In place of `v` and `i`: the earlier shape whose mesh this one shares.
 * @typedef {(number | null)[]} Values
 * @typedef {{times: number[], values: Values, analytic: Values | null, unit: string}} Series
 * @typedef {{count: number, kind?: string, c?: string | null}} ParticleGroup
 * @typedef {object} Particles
 * @property {number} count
 * @property {number[]} times
 * @property {Float32Array} positions
 * @property {number} radius
 * @property {number[] | null} tris
 * @property {ParticleGroup[]} [groups]
 * @typedef {object} Mark
 * @property {number} time
 * @property {string} label
 * @property {number | null} body
 * @property {boolean} fault
 * @property {string | null} [symptom]
 * @property {number | null} [world]
 * @property {number[] | null} [worlds] All that have this kind of fault.
 * @typedef {object} Variant
 * @property {number} index Its position in the file, which picks its colour.
 * @property {string} label
 * @property {boolean} ghost
 * @property {number | null} slot
 * @property {string | null} scene
 * @property {Motion} motion
 * @property {Structure} structure
 * @property {number} duration
 * @property {Shape[]} shapes
 * @property {import("./visuals.js").Visual[]} visuals
 * @property {import("./visuals.js").Assets} assets The replay's, among which are those of its visuals.
 * @property {boolean} [isTinted] Whether its visuals take on some of its colour, since others are on show too.
 * @property {string[]} bodyNames
 * @property {Values | null} bodyMasses
 * @property {Particles | null} particles
 * @property {{bodies: number[]}[]} rods
 * @property {import("./fixtures.js").Tether[]} tethers
 * @property {import("./fixtures.js").Conveyor[]} conveyors
 * @property {Map<string, Series>} metrics
 * @property {Mark[]} events
 * @property {Map<string, unknown>} inputs The scene's parameters, and the settings.
 * @property {number[] | null} stepTimes
 * @property {number} wallSeconds
 * @property {boolean} overflow
 * @property {string[]} notes
 * @property {number} [world] The only one that `inWorld` has left it.
 * @property {Set<string>} [symptoms] Those of that world.
 * @property {Set<number>} [shownBodies] The bodies of that world.
 * @typedef {{layers: string[], speed: number, overlay: boolean, world?: number, time?: number, caption?: string}} Opening
 * @typedef {{variants: Variant[], duration: number, opening: Opening}} Replay
 */

/** @param {ArrayLike<unknown>} samples @returns {Values} */
const withGaps = (samples) => Array.from(samples, (value) => (Number.isFinite(value) ? Number(value) : null));

/**
 * @param {any} json
 * @returns {Replay}
 */
export function decodeReplay(json) {
  const assets = { meshes: json.meshes ?? {}, textures: json.textures ?? {} };
  /** @type {Variant[]} */
  const variants = json.variants.map((/** @type {any} */ each, /** @type {number} */ at) =>
    decodeVariant(
      typeof each.shapes === "number" ? { ...each, shapes: json.sharedShapes[each.shapes] } : each,
      at,
      assets,
    ),
  );
  return {
    variants,
    duration: Math.max(0, ...variants.map(({ duration }) => duration)),
    opening: { layers: ["sleep"], speed: 1, overlay: false, ...json.opening },
  };
}

/** @type {WeakMap<object, ReturnType<typeof unpackRun>>} */
const unpacked = new WeakMap();

/** All of a variant that takes long to decode. @param {any} json */
function unpackRun(json) {
  const { particles, steps } = json;
  const motion = new Motion(json);
  const frameTimes = evenTimes(json.frames, 1 / json.fps);
  const stepTimes = steps ? (steps.time ? [...floatsOf(steps.time)] : evenTimes(steps.count, steps.dt)) : null;
  return {
    ...{ motion, stepTimes },
    structure: new Structure(json),
    duration: motion.times.at(-1) ?? 0,
    bodyNames: Array.from({ length: motion.bodies }, (_, body) => json.body_names?.[body] || `body ${body}`),
    particles: particles ? { ...particles, times: frameTimes, positions: floatsOf(particles.frames) } : null,
    metrics: decodeMetrics(json, frameTimes, stepTimes ?? []),
  };
}

/**
 * @param {any} json
 * @param {number} index
 * @param {Variant["assets"]} assets
 * @returns {Variant}
 */
function decodeVariant(json, index, assets) {
  const { label, ghost, shapes, overflow } = json;
  // A shallow copy of a variant, as a ghost or under another label, is the same run.
  const identity = json.states ?? json.frame_states ?? json.metric;
  const run = unpacked.get(identity) ?? unpackRun(json);
  unpacked.set(identity, run);
  return {
    ...run,
    index: json.index ?? index,
    ...{ label, ghost, shapes, overflow, assets },
    visuals: json.visuals ?? [],
    slot: json.slot ?? null,
    scene: json.scene ?? null,
    rods: json.rods ?? [],
    tethers: json.tethers ?? [],
    conveyors: json.conveyors ?? [],
    notes: json.notes ?? [],
    events: (json.events ?? []).map((/** @type {object} */ event) => ({ body: null, fault: true, ...event })),
    bodyMasses: json.body_masses ?? null,
    inputs: new Map(Object.entries({ ...json.parameters, ...json.settings })),
    wallSeconds: json.wall_s,
  };
}

/**
 * Each metric at every step where the file has that, and else at every frame.
 * @param {any} json
 * @param {number[]} frameTimes
 * @param {number[]} stepTimes
 */
function decodeMetrics(json, frameTimes, stepTimes) {
  /** @param {object | undefined} object @returns {Map<string, any>} */
  const mapOf = (object) => new Map(Object.entries(object ?? {}));
  /** @type {Map<string, number | null>[]} */
  const rows = json.metric.map(mapOf);
  const [everyStep, theories, units] = [json.steps?.metric, json.steps?.analytic, json.units].map(mapOf);
  /** @type {Map<string, Series>} */
  const metrics = new Map();
  for (const name of new Set([...rows.flatMap((row) => [...row.keys()]), ...everyStep.keys()])) {
    const packed = everyStep.get(name);
    const theory = packed !== undefined && theories.has(name) ? floatsOf(theories.get(name)) : null;
    metrics.set(name, {
      times: packed === undefined ? frameTimes : stepTimes,
      values: withGaps(packed === undefined ? rows.map((row) => row.get(name)) : floatsOf(packed)),
      analytic: theory && withGaps(theory.length === 1 ? stepTimes.map(() => theory[0]) : theory),
      unit: units.get(name) ?? "",
    });
  }
  return metrics;
}

/**
 * The variants of each view, from left to right. A ghost joins the run in place `slot`.
 * @param {Variant[]} variants
 * @param {boolean} overlay All in one view, as ghosts over the first run.
 */
export function arrange(variants, overlay = false) {
  if (overlay && variants.length) {
    const solid = variants.find(({ ghost }) => !ghost);
    return [variants.map((variant) => ({ ...variant, ghost: variant !== solid }))];
  }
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
 * The sample nearest to `time`.
 * @param {{times: number[], values: Values}} series
 * @param {number} time
 */
export const valueAt = ({ times, values }, time) => values[nearestSample(times, time)] ?? null;

/**
 * The body that is meant by one picked in another variant, whose scene may differ. −1 if there is none.
 * @param {Variant} variant
 * @param {import("./choices.js").Picked | null} picked
 */
export function findBody({ bodyNames }, picked) {
  if (!picked) return -1;
  return bodyNames[picked.index] === picked.name ? picked.index : bodyNames.indexOf(picked.name);
}
