// The player inside a notebook. Each output carries it gzipped, and a page unpacks it once.

import { bytesOf } from "./base64.js";

/** @typedef {typeof import("./player.js")} PlayerModule */
/** @typedef {{get(name: string): string, on(event: string, call: () => void): void, off(event: string, call: () => void): void}} Model */

/** @returns {Promise<PlayerModule>} */
async function unpack() {
  const stream = new Blob([bytesOf(PACKED_PLAYER)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Function(`${await new Response(stream).text()};return steelviz`)();
}

/** @returns {Promise<PlayerModule>} */
function playerModule() {
  const page = /** @type {any} */ (globalThis);
  const key = Symbol.for(`steelviz player ${PLAYER_ID}`);
  page[key] ??= unpack();
  return page[key];
}

/**
 * Play a replay in a cell's output. It needs no kernel, so a saved notebook plays too.
 * @param {Element} output
 * @param {string} replayJson
 */
export async function show(output, replayJson) {
  const { Player } = await playerModule();
  new Player(output, JSON.parse(replayJson));
}

/** An anywidget whose `replay` the kernel can replace. */
export const widget = {
  /** @param {{model: Model, el: Element}} view */
  async render({ model, el }) {
    const { Player } = await playerModule();
    const player = new Player(el, JSON.parse(model.get("replay")));
    const reload = () => player.load(JSON.parse(model.get("replay")));
    model.on("change:replay", reload);
    return () => {
      model.off("change:replay", reload);
      player.dispose();
    };
  },
};
