/**
 * Make an element. Strings become text nodes, so a user's label can never be markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} color */
export function swatch(color) {
  const made = element("span", { class: "swatch" });
  made.style.background = color;
  return made;
}

/**
 * @param {number | null} value
 * @param {number} digits significant ones
 */
export function formatNumber(value, digits = 4) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e6)) return Number(value.toPrecision(3)).toExponential();
  return String(Number(value.toPrecision(digits)));
}
