// The picked body's state, and what the variants differ in and cost.

import { table } from "./dom.js";
import { BODY } from "./motion.js";
import { findBody } from "./replay.js";
import { nearestSample } from "./samples.js";
import { formatInput, formatLength, formatNumber, formatVector } from "./text.js";
import { labelOf } from "./view.js";

/** @import { Variant } from "./replay.js" */

const STATE_HEADINGS = ["mass (kg)", "position (m)", "velocity (m/s)", "spin (rad/s)", "contact force (N)", "overlap"];

/** @param {Variant[]} variants @param {import("./choices.js").Picked} picked @param {number} time */
export function stateTable(variants, picked, time) {
  const rows = variants.flatMap((variant) => {
    const [{ motion, bodyMasses }, body] = [variant, findBody(variant, picked)];
    if (body < 0) return [];
    const sample = nearestSample(motion.times, time);
    const vectors = [BODY.position, BODY.velocity, BODY.spin, BODY.force];
    return [
      [
        labelOf(variant),
        formatNumber(bodyMasses?.[body] ?? null),
        ...vectors.map((column) => formatVector(motion.vector(column, sample, body))),
        formatLength(motion.value(BODY.penetration, sample, body)),
        ["asleep", "awake"][motion.value(BODY.awake, sample, body)] ?? "–",
      ],
    ];
  });
  return table([picked.name, ...STATE_HEADINGS, "state"], rows);
}

/**
 * The settings and parameters that differ. Engines have different keys, so only those that all variants have count.
 * @param {Variant[]} variants
 */
function differingKeys(variants) {
  const known = variants.map(({ inputs }) => inputs).filter((inputs) => inputs.size);
  const keys = [...(known[0]?.keys() ?? [])].filter((key) => known.every((inputs) => inputs.has(key)));
  return keys.filter((key) => new Set(known.map((inputs) => formatInput(key, inputs.get(key)))).size > 1);
}

/** @param {Variant[]} variants */
export function comparisonTable(variants) {
  const keys = differingKeys(variants);
  const rows = variants.map((variant) => {
    const { inputs, stepTimes, wallSeconds, duration } = variant;
    return [
      labelOf(variant),
      ...keys.map((key) => formatInput(key, inputs.get(key))),
      stepTimes ? String(stepTimes.length - 1) : "–",
      `${formatNumber(wallSeconds, 3)} s`,
      wallSeconds && duration ? `${formatNumber(duration / wallSeconds, 2)}×` : "–",
    ];
  });
  return table(["run", ...keys, "steps", "computed in", "of real time"], rows);
}
