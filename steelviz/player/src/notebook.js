// The little that every notebook output holds. It asks only one thing of a front end: that the script of an HTML
// output runs once its markup is in the document.

import { unpacked } from "./base85.js";
import { element } from "./dom.js";
import { anyPlayer, labOf } from "./shared.js";

export { changeLab, provide } from "./shared.js";

const STILL_ONLY = "This is a still, because the cells that held the player were cleared. Show any replay to play it.";
/** How long other cells get to bring the player, before the still says that it is one. */
const PATIENCE_MS = 3000;

/** The markup of the outputs with this id that no script has taken yet. @param {string} id */
function take(id) {
  const outputs = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(`[data-steelviz="${id}"]`));
  for (const output of outputs) output.removeAttribute("data-steelviz");
  return outputs;
}

/** Put a player in place of the still. @param {Element} holder @param {string} replay @param {string} [assets] */
async function play(holder, replay, assets) {
  const excuse = setTimeout(() => holder.append(element("p", {}, STILL_ONLY)), PATIENCE_MS);
  const { Player } = await anyPlayer();
  clearTimeout(excuse);
  try {
    const [json, more] = await Promise.all([replay, assets].map((text) => text && unpacked(text).then(JSON.parse)));
    for (const [name, table] of Object.entries(more || {})) json[name] = { ...table, ...json[name] };
    const still = [...holder.children];
    new Player(holder, json);
    for (const each of still) each.remove();
  } catch (error) {
    holder.append(element("p", { role: "alert" }, `This replay cannot be played, so run its cell again. ${error}`));
  }
}

/** Play a replay in a cell's output. It needs no kernel. @param {string} id @param {string} replay */
export function show(id, replay) {
  for (const output of take(id)) play(output, replay);
}

/**
 * A lab's saved copy, which stands in for the widget above it unless that has a kernel.
 * @param {string} id
 * @param {string} replay
 * @param {boolean} needsAssets Whether some of its meshes come in another output.
 */
export function showSavedLab(id, replay, needsAssets) {
  const lab = labOf(id);
  lab.copies.clear();
  for (const output of take(id)) {
    // JupyterLab and nbconvert have a row for each output. A widget without a model leaves an error in its own.
    const row = output.closest(".jp-OutputArea-child");
    const widget = row?.previousElementSibling;
    let isPlaying = false;
    const update = () => {
      setShown(row ?? output, !lab.isLive);
      if (widget) setShown(widget, lab.isLive);
      if (lab.isLive || isPlaying || (needsAssets && !lab.assets)) return;
      isPlaying = true;
      play(/** @type {Element} */ (output.lastElementChild), replay, lab.assets);
    };
    lab.copies.add(update);
    update();
  }
}

/** @param {Element} part @param {boolean} isShown */
function setShown(part, isShown) {
  /** @type {HTMLElement} */ (part).style.display = isShown ? "" : "none";
}
