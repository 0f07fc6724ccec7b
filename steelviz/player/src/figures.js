// What is charted of a picked body: its joint's position, velocity and effort, or else its own motion.

import { BODY } from "./motion.js";
import { findBody } from "./replay.js";
import { JOINT } from "./structure.js";
import { formatNumber } from "./text.js";
import { colorOf } from "./theme.js";

/** @import { Picked } from "./choices.js" */
/** @import { Line } from "./plot.js" */
/** @import { Variant } from "./replay.js" */
/** @import { Axis, Quantity } from "./structure.js" */
/**
 * @typedef {import("./plot.js").Figure & {title: string, keys: Pick<Line, "label" | "dash">[], limits: string}} Titled
 * @typedef {{title: string, figures: () => Titled[], remarks: string[]}} Page
 * @typedef {{variant: Variant, axis: Axis}} Track
 */

const [DASHED, DOTTED] = [
  [5, 4],
  [1.5, 2.5],
];
const NO_STRUCTURE = "This replay does not say how its bodies are joined. Record it again to chart its joints.";
const NO_COORDINATES = "The states of this recording had no joint coordinates.";
const NO_CONTROL =
  "This recording has no targets or efforts. A Recorder keeps those if you pass take.frame(state, control=control).";

/** @param {ArrayLike<number>} values */
const withGaps = (values) => Array.from(values, (value) => (Number.isFinite(value) ? value : null));
/** @param {Variant} variant */
const strokeOf = (variant) => colorOf(variant) + (variant.ghost ? "80" : "");

/**
 * A page for each axis of the joint that moves the body, and one for the body itself.
 * @param {Variant[]} variants @param {Picked} picked @param {string} ink @returns {Page[]}
 */
export function pagesOf(variants, picked, ink) {
  const own = variants.map((variant) => ({ variant, body: findBody(variant, picked) })).filter(({ body }) => body >= 0);
  /** @type {Map<string, Track[]>} */
  const tracks = new Map();
  for (const { variant, body } of own) {
    for (const axis of variant.structure.axesOf(carrierOf(variant, body))) {
      tracks.set(axis.name, [...(tracks.get(axis.name) ?? []), { variant, axis }]);
    }
  }
  const isNamed = own.length > 1;
  const pages = [...tracks].map(([title, each]) => ({
    title,
    figures: () => axisFigures(each, isNamed, ink),
    remarks: remarksOn(each),
  }));
  const remarks = own.flatMap(({ variant, body }) => {
    const { structure } = variant;
    if (!structure.hasLinks && !structure.axisCount) return [NO_STRUCTURE];
    const isBall = structure.kindOf(carrierOf(variant, body)) === JOINT.ball;
    return isBall ? ["It hangs on a ball joint, which has no single angle to chart."] : [];
  });
  return own.length ? [...pages, { title: "body", figures: () => bodyFigures(own), remarks }] : [];
}

/** The body itself, or the one above it that it is fixed to. @param {Variant} variant @param {number} body */
function carrierOf({ structure }, body) {
  let carrier = body;
  while (structure.kindOf(carrier) === JOINT.fixed && structure.forest.parents[carrier] >= 0) {
    carrier = structure.forest.parents[carrier];
  }
  return carrier;
}

/** @param {Track[]} tracks */
function remarksOn(tracks) {
  return tracks.flatMap(({ variant: { structure, stepTimes }, axis }) => {
    if (!structure.series("position", axis)) return [NO_COORDINATES];
    const [kept, all] = [structure.times.length, stepTimes?.length ?? 0];
    const thinned = `These charts have ${kept - 1} of ${all - 1} steps. every_step=True keeps them all.`;
    return [...(structure.series("effort", axis) ? [] : [NO_CONTROL]), ...(kept < all ? [thinned] : [])];
  });
}

/** @param {Track[]} tracks @param {boolean} isNamed @param {string} ink @returns {Titled[]} */
function axisFigures(tracks, isNamed, ink) {
  const [length, force] = tracks[0].axis.slides ? ["m", "N"] : ["rad", "N·m"];
  /**
   * @param {Quantity} title @param {string} unit @param {Quantity} second @param {string} word For the second line.
   * @param {(axis: Axis) => number[]} limitsOf @param {string} kind Of the limits, as `unenforced` has it.
   */
  const figure = (title, unit, second, word, limitsOf, kind) => {
    const dash = second === "load" ? DOTTED : DASHED;
    /** @param {Quantity} quantity @param {string} name @param {Partial<Line>} style @returns {Line[]} */
    const linesOf = (quantity, name, style) =>
      tracks.flatMap(({ variant, axis }) => {
        const values = variant.structure.series(quantity, axis);
        const label = isNamed ? variant.label + (style.dash ? `: ${name}` : "") : name;
        const color = style.dash && !isNamed ? ink : strokeOf(variant);
        return values ? [{ label, color, times: variant.structure.times, values: withGaps(values), ...style }] : [];
      });
    const seconds = linesOf(second, word, { dash, width: 1.25 });
    const bounds = [...new Set(tracks.flatMap(({ axis }) => limitsOf(axis)).filter(Number.isFinite))];
    const limits = tracks.map(({ variant, axis }) => {
      const text = limitsInWords(limitsOf(axis));
      return text && variant.structure.unenforced.includes(kind) ? `${text}, not enforced` : text;
    });
    return {
      ...{ title, unit, bounds, digits: title === "position" ? 4 : 3 },
      lines: [...linesOf(title, title, {}), ...seconds],
      keys: seconds.length ? [{ label: word, dash }] : [],
      limits: [...new Set(limits)].filter(Boolean).join("; "),
    };
  };
  return [
    figure("position", length, "target", "target", ({ limits }) => limits, "limits"),
    figure("velocity", `${length}/s`, "target_velocity", "target", ({ speedLimits }) => speedLimits, "speed limits"),
    figure("effort", force, "load", "load", ({ effortLimits }) => effortLimits, ""),
  ].filter(({ lines }) => lines.length);
}

/** @param {number[]} limits */
function limitsInWords([low, high]) {
  const [from, to] = [low, high].map((end) => formatNumber(end, 3));
  if (!Number.isFinite(low)) return Number.isFinite(high) ? `at most ${to}` : "";
  if (!Number.isFinite(high)) return `at least ${from}`;
  return low === -high ? `±${to}` : `${from} to ${to}`;
}

/** @param {{variant: Variant, body: number}[]} own @returns {Titled[]} */
function bodyFigures(own) {
  /** @param {string} title @param {string} unit @param {number} column @param {(vector: number[]) => number} measure */
  const figure = (title, unit, column, measure) => {
    const lines = own.map(({ variant, body }) => {
      const { times } = variant.motion;
      const values = withGaps(times.map((_, sample) => measure(variant.motion.vector(column, sample, body))));
      return { label: own.length > 1 ? variant.label : title, color: strokeOf(variant), times, values };
    });
    const known = lines.filter(({ values }) => values.some((value) => value !== null));
    return { title, unit, digits: title === "height" ? 4 : 3, lines: known, keys: [], limits: "" };
  };
  const size = (/** @type {number[]} */ vector) => Math.hypot(...vector);
  return [
    figure("height", "m", BODY.position, ([, , z]) => z),
    figure("speed", "m/s", BODY.velocity, size),
    figure("contact force", "N", BODY.force, size),
  ].filter(({ lines }) => lines.length);
}
