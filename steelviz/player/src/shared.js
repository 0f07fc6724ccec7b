// What the outputs and the widgets on a notebook's page share. Each has its own copy of this module.

import { unpacked } from "./base85.js";

/** @typedef {typeof import("./player.js")} PlayerModule */
/** @typedef {{meshes?: object, textures?: object}} Assets */

/** @template T @param {string} name @param {() => T} make @returns {T} */
function onPage(name, make) {
  const [page, key] = [/** @type {any} */ (globalThis), Symbol.for(`steelviz ${name}`)];
  page[key] ??= make();
  return page[key];
}

/**
 * Outputs that earlier versions saved use this too, so its form is fixed.
 * @type {{byId: Map<string, Promise<PlayerModule>>, waiting: ((player: Promise<PlayerModule>) => void)[]}}
 */
const players = onPage("players", () => ({ byId: new Map(), waiting: [] }));

/** Give the page its player, which is unpacked once. @param {string} packed */
export function provide(packed) {
  const player =
    players.byId.get(PLAYER_ID) ?? unpacked(packed).then((code) => new Function(`${code};return steelviz`)());
  players.byId.set(PLAYER_ID, player);
  for (const wake of players.waiting.splice(0)) wake(player);
  return player;
}

/** Our own player, or else another version's: a notebook may have been saved by one and run by the next. */
export const anyPlayer = () =>
  players.byId.get(PLAYER_ID) ??
  [...players.byId.values()].at(-1) ??
  /** @type {Promise<PlayerModule>} */ (new Promise((wake) => players.waiting.push(wake)));

/**
 * Where a lab's widget and its saved copy meet.
 * @param {string} id
 * @returns {{isLive: boolean, assets: string, copies: Set<() => void>}} `copies` are called after each change.
 */
export const labOf = (id) => onPage(`lab ${id}`, () => ({ isLive: false, assets: "", copies: new Set() }));

/** @param {string} id @param {{isLive?: boolean, assets?: string}} change */
export function changeLab(id, change) {
  for (const update of Object.assign(labOf(id), change).copies) update();
}
