// What the layers draw, and the scales that all views of a replay share.

import { Color, Vector3 } from "three";
import { element, swatch } from "./dom.js";
import { BODY } from "./motion.js";
import { formatLength, formatNumber, roundedUp } from "./text.js";
import { palette } from "./theme.js";
import { isShown } from "./worlds.js";

/** @import { Bodies, Tint } from "./bodies.js" */
/** @import { Motion } from "./motion.js" */
/** @import { Theme } from "./theme.js" */
/** @typedef {ReturnType<typeof import("./sketch.js").sharedSketch>} Sketch */
/** @typedef {{force: number, speed: number, depth: number}} Scales */

const NO_STATES =
  "This replay has only poses. One from steelviz.simulate, or from a recorder that is given them, has contacts too.";

/** @type {Record<string, {title: string, help: string, missing?: string, has: (motion: Motion) => boolean}>} */
export const LAYERS = {
  contacts: {
    title: "Contacts",
    help: "Each contact's point and normal, and its force as an arrow",
    missing: NO_STATES,
    has: (motion) => motion.hasStates,
  },
  penetration: {
    title: "Penetration",
    help: "Colour each body by its deepest overlap",
    missing: NO_STATES,
    has: (motion) => motion.hasStates,
  },
  velocities: { title: "Velocities", help: "Each body's velocity as an arrow", has: (motion) => motion.bodies > 0 },
  trails: { title: "Trails", help: "Each body's path so far", has: (motion) => motion.bodies > 0 },
  sleep: {
    title: "Sleep",
    help: "Dim the bodies that sleep",
    missing: "Nothing sleeps in this replay.",
    has: (motion) => motion.all(BODY.awake).includes(0),
  },
};

/** The length of an arrow whose value is its scale's. An impact would leave the picture, so arrows stop at LONGEST. */
const ARROW_PIXELS = 48;
const LONGEST = 4 * ARROW_PIXELS;
const NORMAL_PIXELS = 12;
const [CLEAR, DEEP] = ["#f2efe6", "#b00020"];
const ASLEEP = new Color(palette.scenery);

/** @param {number[]} values @param {number} share */
function quantile(values, share) {
  const sorted = Float64Array.from(values.filter((value) => value > 0 && value < Number.POSITIVE_INFINITY)).sort();
  return sorted[Math.floor(share * (sorted.length - 1))] ?? 0;
}

/** @param {Bodies[]} crowds @returns {Scales} */
export function scalesOf(crowds) {
  /** @type {number[][]} */
  const [forces, speeds, depths] = [[], [], []];
  for (const { variant, bounds } of crowds) {
    const { motion } = variant;
    const shown = [...bounds.keys()].filter((body) => isShown(variant, body));
    for (let sample = 0; sample < motion.times.length; sample += Math.ceil(motion.times.length / 100)) {
      for (const { force, body } of motion.contactsAt(sample)) {
        if (isShown(variant, body)) forces.push(Math.hypot(...force));
      }
      const each = shown.map((body) => Math.hypot(...motion.vector(BODY.velocity, sample, body)));
      speeds.push(quantile(each, 1));
    }
    // Without a floor, the microns of a healthy contact would be painted as the worst.
    const sizes = bounds.map((box) => Math.min(...box.getSize(new Vector3())));
    depths.push(quantile(sizes, 0) / 100, quantile([...motion.all(BODY.penetration)], 1));
  }
  return {
    force: roundedUp(quantile(forces, 0.75) || 1),
    speed: roundedUp(Math.max(quantile(speeds, 0.98) / 2, 1e-3)),
    depth: roundedUp(quantile(depths, 1) || 1e-3),
  };
}

/** @param {Bodies} crowd @param {number} sample @param {Set<string>} layers @param {() => Scales} scales @returns {Tint} */
export function tintOf({ variant }, sample, layers, scales) {
  const { motion } = variant;
  const [mixed, clear, deep] = [new Color(), new Color(CLEAR), new Color(DEEP)];
  const showsDepth = layers.has("penetration") && motion.hasStates && !variant.ghost;
  return (body, own) => {
    mixed.copy(own);
    if (showsDepth) {
      const share = Math.min(1, motion.value(BODY.penetration, sample, body) / scales().depth) || 0;
      // Blended as the key's gradient is, in sRGB.
      mixed.lerpColors(clear.clone().convertLinearToSRGB(), deep.clone().convertLinearToSRGB(), share);
      mixed.convertSRGBToLinear();
    }
    return layers.has("sleep") && motion.value(BODY.awake, sample, body) === 0 ? mixed.lerp(ASLEEP, 0.75) : mixed;
  };
}

/** Red arrows would be lost on bodies that are painted red. @param {Theme} theme @param {Set<string>} layers */
export const themeFor = (theme, layers) => (layers.has("penetration") ? { ...theme, force: theme.ink } : theme);

/** @param {number[]} vector @param {number} scale */
const inPixels = (vector, scale) => new Vector3(...vector).multiplyScalar(ARROW_PIXELS / scale).clampLength(0, LONGEST);

/** @param {Sketch} sketch @param {Bodies} crowd @param {number} sample @param {Scales} scales @param {Theme} theme */
export function drawContacts(sketch, crowd, sample, scales, theme) {
  for (const { point, normal, force, body } of crowd.variant.motion.contactsAt(sample)) {
    if (!isShown(crowd.variant, body)) continue;
    const at = crowd.offsetOf(body).add(new Vector3(...point));
    if (force.every(Number.isFinite)) sketch.arrow(at, inPixels(force, scales.force), theme.force);
    sketch.pin(at, new Vector3(...normal).multiplyScalar(NORMAL_PIXELS), theme.ink);
  }
}

/** @param {Sketch} sketch @param {Bodies} crowd @param {number} sample @param {Scales} scales @param {Theme} theme */
export function drawVelocities(sketch, crowd, sample, scales, theme) {
  crowd.bounds.forEach((box, body) => {
    if (!isShown(crowd.variant, body)) return;
    const velocity = crowd.variant.motion.vector(BODY.velocity, sample, body);
    const center = box.getCenter(new Vector3()).applyMatrix4(crowd.poseOf(body));
    sketch.arrow(center, inPixels(velocity, scales.speed), theme.velocity);
  });
}

/** The edges of the box around a body. @param {Sketch} sketch @param {Bodies} crowd @param {number} body @param {string} color */
export function drawOutline(sketch, crowd, body, color) {
  const [box, pose] = [crowd.bounds[body], crowd.poseOf(body)];
  if (box.isEmpty()) return;
  /** @param {number} bits */
  const corner = (bits) =>
    new Vector3(...[0, 1, 2].map((axis) => (bits & (1 << axis) ? box.max : box.min).getComponent(axis))).applyMatrix4(
      pose,
    );
  for (let bits = 0; bits < 8; bits++) {
    for (const along of [1, 2, 4]) if (!(bits & along)) sketch.line(corner(bits), corner(bits | along), color);
  }
}

/** The key to the layers that are on. @param {Set<string>} layers @param {() => Scales} scales @param {Theme} theme */
export function keyOf(layers, scales, theme) {
  /** @type {Record<string, () => (Node | string)[]>} */
  const entries = {
    contacts: () => [swatch(themeFor(theme, layers).force, "bar"), `${formatNumber(scales().force)} N`],
    velocities: () => [swatch(theme.velocity, "bar"), `${formatNumber(scales().speed)} m/s`],
    penetration: () => [
      swatch(`linear-gradient(90deg, ${CLEAR}, ${DEEP})`, "bar ramp"),
      `0 to ${formatLength(scales().depth)}`,
    ],
  };
  const shown = Object.keys(entries).filter((layer) => layers.has(layer));
  return shown.map((layer) => element("span", { class: "label" }, ...entries[layer]()));
}
