// Every player on a page shares these. Disposing of a material would make the next one compile its shader again.

import { DoubleSide, MeshStandardMaterial } from "three";

export const OPACITY = { solid: 1, ghost: 0.35, glass: 0.18 };

/** @typedef {keyof typeof OPACITY} Finish */

/**
 * Make each value of a function once.
 * @template {unknown[]} Keys
 * @template Value
 * @param {(...keys: Keys) => Value} make
 */
export function once(make) {
  const made = new Map();
  /** @param {Keys} keys @returns {Value} */
  return (...keys) => {
    const key = JSON.stringify(keys);
    if (!made.has(key)) made.set(key, make(...keys));
    return made.get(key);
  };
}

export const surface = once(
  /** @param {Finish} finish @param {number} depth How far it is drawn in front of flush faces. @param {string} color */
  (finish, depth = 0, color = "#ffffff") =>
    new MeshStandardMaterial({
      color,
      roughness: 0.6,
      side: DoubleSide,
      fog: false,
      opacity: OPACITY[finish],
      transparent: finish !== "solid",
      depthWrite: finish === "solid",
      forceSinglePass: true,
      polygonOffset: true,
      polygonOffsetFactor: -0.15 * depth,
    }),
);

export const variedSurface = once(
  /** @param {Finish} finish @param {string} color @param {import("three").MeshStandardMaterialParameters} changes */
  (finish, color, changes) => {
    const material = surface(finish, 0, color).clone();
    material.setValues({ shadowSide: DoubleSide, ...changes });
    return material;
  },
);
