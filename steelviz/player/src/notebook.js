// The little that every notebook output holds. Some outputs also carry the player, gzipped, and a page unpacks it once.

import { element } from "./dom.js";
import { gunzipped } from "./packing.js";

/** @typedef {typeof import("./player.js")} PlayerModule */
/** @typedef {{byId: Map<string, Promise<PlayerModule>>, waiting: ((player: Promise<PlayerModule>) => void)[]}} Shelf */
/**
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(event: string, call: () => void) => void} on
 * @property {(event: string, call: () => void) => void} off
 * @property {{get_model(id: string): Promise<Model>}} widget_manager
 */

const STILL_ONLY = "This is a still, because the cells that held the player were cleared. Show any replay to play it.";
/** How long other cells get to bring the player, before the still says that it is one. */
const PATIENCE_MS = 3000;

const page = /** @type {any} */ (globalThis);
page[Symbol.for("steelviz players")] ??= { byId: new Map(), waiting: [] };
/** @type {Shelf} */
const shelf = page[Symbol.for("steelviz players")];

/** @param {string} packed @returns {Promise<PlayerModule>} */
const unpack = async (packed) => new Function(`${await gunzipped(packed)};return steelviz`)();

/** @param {string} packed */
export function provide(packed) {
  const player = shelf.byId.get(PLAYER_ID) ?? unpack(packed);
  shelf.byId.set(PLAYER_ID, player);
  for (const wake of shelf.waiting.splice(0)) wake(player);
}

/** Our own player, or else another version's: a notebook may have been saved by one and run by the next. */
const anyPlayer = () => shelf.byId.get(PLAYER_ID) ?? [...shelf.byId.values()].at(-1);

/**
 * Play a replay in a cell's output. It needs no kernel, so a saved notebook plays too.
 * @param {HTMLElement} output
 * @param {{id: string, replay: string, still: string, alt: string}} content
 */
export async function show(output, { id, replay, still, alt }) {
  // An output is run again when the player is taken out of it, and must go on playing undisturbed.
  if (output.querySelector(`[data-replay="${id}"]`)) return;
  const holder = element("div", { "data-replay": id });
  for (const old of output.querySelectorAll("[data-replay]")) old.remove();
  output.append(holder);
  let player = anyPlayer();
  let excuse = 0;
  if (!player) {
    holder.append(
      element("img", { src: `data:image/png;base64,${still}`, alt, style: "width: 560px; max-width: 100%" }),
    );
    excuse = setTimeout(() => holder.append(element("p", {}, STILL_ONLY)), PATIENCE_MS);
    player = new Promise((wake) => shelf.waiting.push(wake));
  }
  const [{ Player }, json] = await Promise.all([player, gunzipped(replay)]);
  clearTimeout(excuse);
  holder.replaceChildren();
  new Player(holder, JSON.parse(json));
}

/** An anywidget whose `content` the kernel can replace. All of them get the player from one hidden widget. */
export const widget = {
  /** @param {{model: Model, el: Element}} view */
  async render({ model, el }) {
    if (!shelf.byId.has(PLAYER_ID)) provide((await model.widget_manager.get_model(model.get("carrier"))).get("value"));
    const { Player } = await /** @type {Promise<PlayerModule>} */ (anyPlayer());
    const read = () => JSON.parse(model.get("content"));
    const first = read();
    const player = new Player(el, first.replay, first.progress);
    const reload = () => {
      const { replay, progress } = read();
      player.load(replay, progress);
    };
    model.on("change:content", reload);
    return () => {
      model.off("change:content", reload);
      player.dispose();
    };
  },
};
