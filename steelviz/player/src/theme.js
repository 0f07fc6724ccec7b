// The variants' colours are Okabe and Ito's, which stay apart under colour blindness. Python reads the same file.

import palette from "../palette.json" with { type: "json" };

/** @typedef {typeof palette.light} Theme */

export { palette };

/** @param {{index: number}} variant */
export const colorOf = ({ index }) => palette.variants[index % palette.variants.length];

/**
 * The theme of the page around `host`. Light text means a dark page, in JupyterLab and anywhere else.
 * @param {Element} host
 */
export function themeAround(host) {
  const [red, green, blue] = (getComputedStyle(host).color.match(/[\d.]+/g) ?? []).map(Number);
  return red + green + blue > 384 ? palette.dark : palette.light;
}
