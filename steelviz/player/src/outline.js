// A variant's bodies as a tree of worlds, robots and links, and searching it.

/** @import { Variant } from "./replay.js" */
/**
 * @typedef {object} Item
 * @property {string} key
 * @property {string} label
 * @property {Item[]} children
 * @property {number | null} world Null for what all worlds share.
 * @property {number} body −1 for a world or a robot.
 * @property {string} joint
 * @property {string} words What a search looks through.
 */

/** Without case or accents. @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The folders that all of these names start with, as in "arm/". @param {string[]} names */
function prefixOf(names) {
  let prefix = names[0].slice(0, names[0].lastIndexOf("/") + 1);
  for (const name of names) {
    while (!name.startsWith(prefix)) prefix = prefix.slice(0, prefix.slice(0, -1).lastIndexOf("/") + 1);
  }
  return prefix;
}

/** @param {string} key @param {string} label @param {number | null} world @returns {Item} */
const group = (key, label, world) => ({ key, label, children: [], world, body: -1, joint: "", words: "" });

/** @param {Variant} variant @returns {Item[]} */
export function outlineOf(variant) {
  const { shapes, structure, bodyNames } = variant;
  const { order, roots } = structure.forest;
  /** @type {Map<number, number | null>} A link without a shape is in the world of its robot. */
  const worldOf = new Map(shapes.map(({ b, w }) => [roots[b], w ?? null]));
  /** @type {Map<number | null, Map<number, number[]>>} */
  const worlds = new Map();
  for (const body of bodyNames.length ? order : []) {
    const world = worldOf.get(roots[body]) ?? null;
    const trees = worlds.get(world) ?? new Map();
    worlds.set(world, trees);
    if (!trees.get(roots[body])?.push(body)) trees.set(roots[body], [body]);
  }
  const words = new Map();
  const groups = [...worlds].map(([world, trees]) => ({
    ...group(`${world}`, world === null ? "In all worlds" : `World ${world}`, world),
    children: itemsOf(variant, world, [...trees.values()], words),
  }));
  return groups.length === 1 ? groups[0].children : groups.sort((a, b) => (a.world ?? -1) - (b.world ?? -1));
}

/**
 * One world's robots and loose bodies. Bodies are one robot if they hang together, or if their names share a prefix.
 * @param {Variant} variant @param {number | null} world @param {number[][]} trees
 * @param {Map<string, string>} words What `plain` has given so far, since worlds repeat their names.
 */
function itemsOf({ bodyNames, structure }, world, trees, words) {
  /** @type {Map<string, Item>} */
  const items = new Map();
  const copies = new Map();
  for (const bodies of trees) {
    const root = bodyNames[bodies[0]];
    const common = prefixOf(bodies.map((body) => bodyNames[body]));
    const prefix = structure.hasLinks ? common : common.slice(0, common.indexOf("/", 1) + 1);
    const leaves = bodies.map((body) => {
      const joints = structure.axisNamesOf(body);
      const text = [bodyNames[body], ...joints].join(" ");
      if (!words.has(text)) words.set(text, plain(text));
      const joint = joints.map((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : name)).join(", ");
      const label = bodyNames[body].slice(prefix.length);
      return { key: `body ${body}`, label, children: [], world, body, joint, words: words.get(text) ?? "" };
    });
    copies.set(root, (copies.get(root) ?? 0) + 1);
    const key = `${world} ${copies.get(root)} ${prefix || root}`;
    if (!prefix && bodies.length === 1) items.set(key, leaves[0]);
    else {
      const robot = items.get(key) ?? group(key, prefix.slice(0, -1) || root, world);
      for (const leaf of leaves) robot.children.push(leaf);
      items.set(key, robot);
    }
  }
  return [...items.values()];
}

/**
 * Only the bodies whose names, or whose joints' names, have all words of `query`. "world 37" keeps that world.
 * @param {Item[]} items @param {string} query @returns {Item[]}
 */
export function found(items, query) {
  const OF_A_WORLD = /\bworld\s*(\d+)/;
  const world = plain(query).match(OF_A_WORLD)?.[1];
  const terms = plain(query).replace(OF_A_WORLD, "").split(/\s+/).filter(Boolean);
  /** @param {Item} item @param {string} term */
  const has = (item, term) => item.words.includes(term) || term === String(item.world);
  /** @param {Item} item @returns {Item[]} */
  const kept = (item) => {
    if (world !== undefined && (item.world ?? 0) !== Number(world)) return [];
    if (item.body >= 0) return terms.every((term) => has(item, term)) ? [item] : [];
    const children = item.children.flatMap(kept);
    return children.length ? [{ ...item, children }] : [];
  };
  return query.trim() ? items.flatMap(kept) : items;
}

/** @param {Item[]} items @returns {number} */
export const bodyCount = (items) =>
  items.reduce((sum, { body, children }) => sum + (body < 0 ? bodyCount(children) : 1), 0);

/** The groups that lead to a body, or null. @param {Item[]} items @param {number} body @returns {Item[] | null} */
export function pathTo(items, body) {
  for (const item of items) {
    const rest = item.body === body ? [] : pathTo(item.children, body);
    if (rest) return [item, ...rest];
  }
  return null;
}
