/** Okabe and Ito's colours, which stay apart under colour blindness. */
const VARIANT_COLORS = ["#e69f00", "#2a8fd0", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#c9bd2b"];

const LIGHT = { name: "light", sky: "#f1f3f6", ground: "#e3e6eb", grid: "#b9c0cb", text: "#59626f" };
const DARK = { name: "dark", sky: "#1b1e24", ground: "#30353e", grid: "#535b69", text: "#a3acb9" };

/** @typedef {typeof LIGHT} Theme */

/** @param {{index: number}} variant */
export const colorOf = ({ index }) => VARIANT_COLORS[index % VARIANT_COLORS.length];

/**
 * The theme of the page around `host`. Light text means a dark page, in JupyterLab and anywhere else.
 * @param {Element} host
 */
export function themeAround(host) {
  const [red, green, blue] = (getComputedStyle(host).color.match(/[\d.]+/g) ?? []).map(Number);
  return red + green + blue > 384 ? DARK : LIGHT;
}
