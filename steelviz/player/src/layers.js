// What the layers draw, and the scales that all views of a replay share.

import { Color, Vector3 } from "three";
import { element, swatch } from "./dom.js";
import { MOST_IN_FOCUS } from "./focus.js";
import { BODY } from "./motion.js";
import { formatLength, formatNumber, roundedUp } from "./text.js";
import { palette } from "./theme.js";
import { isShown } from "./worlds.js";

/** @import { Bodies, Tint } from "./bodies.js" */
/** @import { Variant } from "./replay.js" */
/** @import { Theme } from "./theme.js" */
/** @typedef {ReturnType<typeof import("./sketch.js").sharedSketch>} Sketch */
/** @typedef {{force: number, speed: number, depth: number}} Scales */

const NO_STATES =
  "This replay has only poses. One from steelviz.simulate, or from a recorder that is given them, has contacts too.";
export const NO_BODIES = "This replay has no rigid bodies.";
const NO_STRUCTURE = "This replay is from before steelviz kept joints and inertias. Record it again to see them.";

/** @type {Record<string, {title: string, help: string, missing?: (variant: Variant) => string, has: (variant: Variant) => boolean}>} */
export const LAYERS = {
  contacts: {
    title: "Contacts",
    help: "Each contact's point and normal, and its force as an arrow, coloured by whether it sticks or slips",
    missing: () => NO_STATES,
    has: ({ motion }) => motion.hasStates,
  },
  penetration: {
    title: "Penetration",
    help: "Colour each body by its deepest overlap",
    missing: () => NO_STATES,
    has: ({ motion }) => motion.hasStates,
  },
  velocities: { title: "Velocities", help: "Each body's velocity as an arrow", has: ({ motion }) => motion.bodies > 0 },
  trails: { title: "Trails", help: "Each body's path so far", has: ({ motion }) => motion.bodies > 0 },
  sleep: {
    title: "Sleep",
    help: "Dim the bodies that sleep",
    missing: () => "Nothing sleeps in this replay.",
    has: ({ motion }) => motion.all(BODY.awake).includes(0),
  },
  colliders: { title: "Colliders", help: "The shapes that collide", has: ({ motion }) => motion.bodies > 0 },
  joints: {
    title: "Joints",
    help: "Each joint's axis, range, position and target",
    missing: ({ structure }) => (structure.hasLinks ? "This replay has no joint that moves." : NO_STRUCTURE),
    has: ({ structure }) => structure.hasJoints,
  },
  inertia: {
    title: "Inertia",
    help: "Centres of mass, and the solid box that has each body's mass and inertia",
    missing: ({ motion }) => (motion.bodies ? NO_STRUCTURE : NO_BODIES),
    has: ({ structure, motion }) => structure.hasLinks && motion.bodies > 0,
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
export const themeFor = (theme, layers) =>
  layers.has("penetration") ? { ...theme, force: theme.ink, slips: theme.ink } : theme;

/** @param {number[]} vector @param {number} scale */
const inPixels = (vector, scale) => new Vector3(...vector).multiplyScalar(ARROW_PIXELS / scale).clampLength(0, LONGEST);

/** @param {Sketch} sketch @param {Bodies} crowd @param {number} sample @param {Scales} scales @param {Theme} theme */
export function drawContacts(sketch, crowd, sample, scales, theme) {
  for (const { point, normal, force, body, slip } of crowd.variant.motion.contactsAt(sample)) {
    if (!isShown(crowd.variant, body)) continue;
    const at = crowd.offsetOf(body).add(new Vector3(...point));
    const color = slip > 0 ? theme.slips : slip === 0 ? theme.sticks : null;
    if (force.every(Number.isFinite)) sketch.arrow(at, inPixels(force, scales.force), color ?? theme.force);
    sketch.pin(at, new Vector3(...normal).multiplyScalar(NORMAL_PIXELS), theme.ink);
    // A slipping one is also larger, for those who cannot tell the colours apart.
    if (color) sketch.dot(at, slip ? 12 : 8, theme.sky);
    sketch.dot(at, slip > 0 ? 10 : 6, color ?? theme.force);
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

/**
 * The key to the layers that are on, and what those cannot show of these variants.
 * @param {Set<string>} layers @param {() => Scales} scales @param {Theme} theme @param {Variant[]} variants
 */
export function keyOf(layers, scales, theme, variants) {
  const { force, sticks, slips } = themeFor(theme, layers);
  const motions = variants.map(({ motion }) => motion).filter(({ hasStates }) => hasStates);
  /** @type {Record<string, () => (Node | string)[][]>} */
  const entries = {
    contacts: () => {
      const knowsSlip = motions.some(({ hasSlips }) => hasSlips);
      return [
        [swatch(knowsSlip ? sticks : force, "bar"), `${formatNumber(scales().force)} N`],
        ...(knowsSlip ? [[swatch(sticks, "dot"), "sticks"]] : []),
        ...(knowsSlip ? [[swatch(slips, "dot"), "slips"]] : []),
        ...(motions.every(({ hasSlips }) => hasSlips) ? [] : [[swatch(force, "dot"), "not known to stick or slip"]]),
        ...(motions.some(({ contactsLeftOut }) => contactsLeftOut) ? [["Only some of the contacts were kept."]] : []),
      ];
    },
    velocities: () => [[swatch(theme.velocity, "bar"), `${formatNumber(scales().speed)} m/s`]],
    penetration: () => [
      [swatch(`linear-gradient(90deg, ${CLEAR}, ${DEEP})`, "bar ramp"), `0 to ${formatLength(scales().depth)}`],
    ],
    colliders: () => [[swatch(palette.colliders[0]), "collider"]],
    joints: () => [
      [swatch(theme.joint, "bound"), "axis and range"],
      [swatch(theme.ink, "bound"), "position"],
      [swatch(theme.target, "dot"), "target"],
    ],
    inertia: () => [
      [swatch(theme.inertia), "equivalent box"],
      [swatch(theme.ink, "dot"), "centre of mass"],
      ...(variants.some(({ structure }) => structure.hasJoints) ? [[swatch(theme.ink, "dot ring"), "a robot's"]] : []),
    ],
  };
  const shown = Object.keys(entries).flatMap((layer) => (layers.has(layer) ? entries[layer]() : []));
  const isCrowded = variants.some(({ motion, shownBodies }) => (shownBodies?.size ?? motion.bodies) > MOST_IN_FOCUS);
  if (isCrowded && ["colliders", "joints", "inertia"].some((layer) => layers.has(layer))) {
    shown.push([`Drawn for about ${MOST_IN_FOCUS} bodies, around the middle of the picture.`]);
  }
  return shown.map((parts) => element("span", { class: "label" }, ...parts));
}
