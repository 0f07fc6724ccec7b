// Looking at one world of many. `steelviz_replay/worlds.py` does the same for stills.

import { isEndless } from "./geometry.js";
import { visualsIn } from "./visuals.js";

/** @import { Shape, Variant } from "./replay.js" */

/** @type {WeakMap<Shape[], number>} */
const counts = new WeakMap();

/** @param {Variant[]} variants */
export function worldCount(variants) {
  for (const { shapes } of variants.filter(({ shapes }) => !counts.has(shapes))) {
    const last = shapes.reduce((most, { w }) => Math.max(most, w ?? 0), 0);
    counts.set(shapes, last + 1);
  }
  return Math.max(1, ...variants.map(({ shapes }) => counts.get(shapes) ?? 1));
}

/** @type {WeakMap<Shape[], {world: number, shapes: Shape[], shownBodies: Set<number>}>} The last that was asked for. */
const chosen = new WeakMap();

/** @param {Shape[]} all @param {number} world */
function shapesIn(all, world) {
  const last = chosen.get(all);
  if (last?.world === world) return last;
  // Only world 0 keeps an endless ground, which stands for that of each.
  const kept = all.filter((shape) => (shape.w ?? world) === world || isEndless(shape));
  const shapes = kept.map(({ like, ...shape }) => {
    const { v, i } = like === undefined ? shape : all[like];
    return { ...shape, v, i, w: undefined };
  });
  const own = { world, shapes, shownBodies: new Set(shapes.map(({ b }) => b)) };
  chosen.set(all, own);
  return own;
}

/**
 * With only the shapes and the marks of one world, and those that all share. Bodies keep their numbers.
 * @param {Variant} variant
 * @param {number | null} world null for all
 * @returns {Variant}
 */
export function inWorld(variant, world) {
  if (world === null) return variant;
  const { shapes, shownBodies: withShapes } = shapesIn(variant.shapes, world);
  const visuals = visualsIn(variant.visuals, world);
  const shownBodies = visuals.length ? new Set([...withShapes, ...visuals.map(({ b }) => b)]) : withShapes;
  const events = variant.events.filter(({ world: own, body }) =>
    typeof own === "number" ? own === world : body === null || shownBodies.has(body),
  );
  const rods = variant.rods.filter(({ bodies }) => shownBodies.has(bodies[0]));
  /** @template {{w?: number}} Item @param {Item[]} items */
  const own = (items) => items.filter(({ w }) => (w ?? world) === world).map((item) => ({ ...item, w: undefined }));
  const [tethers, conveyors] = [own(variant.tethers), own(variant.conveyors)];
  const symptoms = sickWorldsOf(variant).get(world);
  return { ...variant, world, symptoms, shapes, visuals, shownBodies, events, rods, tethers, conveyors };
}

/** The worlds that have a fault, each with the names of its symptoms. @param {Variant[]} variants */
export function sickWorldsOf(...variants) {
  /** @type {Map<number, Set<string>>} */
  const sick = new Map();
  for (const { fault, world, worlds, symptom } of variants.flatMap(({ events }) => events)) {
    for (const each of fault ? [world, ...(worlds ?? [])] : []) {
      if (typeof each === "number") sick.set(each, (sick.get(each) ?? new Set()).add(symptom ?? "blow-up"));
    }
  }
  return sick;
}

/** @param {Variant} variant @param {number} body */
export const isShown = ({ shownBodies }, body) => shownBodies?.has(body) ?? true;
