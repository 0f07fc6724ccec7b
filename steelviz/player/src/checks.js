// Checks on a JSON value, which combine. One that fails throws an error that starts with the value's key.

/** @typedef {(value: any, key: string) => void} Check */

const MAX_DEPTH = 32;

/** @param {unknown} holds @param {string} key @param {string} problem @returns {asserts holds} */
export function insist(holds, key, problem) {
  if (!holds) throw new Error(`'${key.replace(/^\./, "").slice(0, 300)}' ${problem}`);
}

/** @param {(value: any) => boolean} holds @param {string} kind @returns {Check} */
export const such = (holds, kind) => (value, key) => insist(holds(value), key, `must be ${kind}`);

export const text = such((value) => typeof value === "string", "text");
export const flag = such((value) => typeof value === "boolean", "true or false");
export const finite = such(Number.isFinite, "a finite number");
const list = such(Array.isArray, "a list");
const object = such((value) => typeof value === "object" && value !== null && !Array.isArray(value), "an object");

/** @param {number} low @param {number} high */
export const number = (low, high) =>
  such((value) => Number.isFinite(value) && value >= low && value <= high, `a number from ${low} to ${high}`);

/** @param {number} low @param {number} high */
export const whole = (low, high) =>
  such((value) => Number.isInteger(value) && value >= low && value <= high, `a whole number from ${low} to ${high}`);

/** @param {Check} check @returns {Check} */
export const optional = (check) => (value, key) => value === undefined || check(value, key);

/** @param {Check} check @returns {Check} */
export const nullable = (check) => (value, key) => value == null || check(value, key);

/** @param {Check} check @param {number} [length] @returns {Check} */
export const listOf = (check, length) => (value, key) => {
  list(value, key);
  insist(value.length === (length ?? value.length), key, `must have ${length} entries`);
  for (const [index, item] of value.entries()) check(item, `${key}[${index}]`);
};

/** An object with any keys. @param {Check} check @returns {Check} */
export const mapOf = (check) => (value, key) => {
  object(value, key);
  for (const [name, item] of Object.entries(value)) check(item, `${key}.${name}`);
};

/**
 * An object with these keys, and any others. Each stage sees the object once the earlier ones have passed it.
 * @param {((checked: any) => Record<string, Check>)[]} stages
 * @returns {Check}
 */
export const record =
  (...stages) =>
  (value, key) => {
    object(value, key);
    for (const stage of stages) {
      for (const [name, check] of Object.entries(stage(value))) check(value[name], `${key}.${name}`);
    }
  };

/** Any value that can be written out again. @param {any} value @param {string} key */
export function anything(value, key, depth = 0) {
  insist(depth <= MAX_DEPTH, key, `is nested past the limit of ${MAX_DEPTH}`);
  if (typeof value === "object") for (const item of Object.values(value ?? {})) anything(item, key, depth + 1);
}
