// The site's own script, which fills the elements that a page marks for it.

import { element } from "./dom.js";
import { adoptOldLinks, linked, linkTime, remember } from "./site-address.js";
import { load, messageOf, playerModule, saveDownloads } from "./site-data.js";
import { mountGrid } from "./site-grid.js";
import { mountSearch } from "./site-search.js";

/** @typedef {import("./player.js").Player} Player */

/** @param {HTMLElement} holder */
async function mountReplay(holder) {
  const [{ Player }, replay] = await Promise.all([playerModule, load(holder.dataset.replay ?? "")]);
  /** @type {{label: string, index: number}[]} */
  const variants = replay.variants.map((/** @type {object} */ variant, /** @type {number} */ index) => ({
    ...variant,
    index,
  }));
  const options = variants.map(({ label }) => element("option", { value: label }, label));
  const choice = element("select", {}, element("option", { value: "" }, "all variants"), ...options);
  const chosen = () => ({
    ...replay,
    variants: variants.filter(({ label }) => !choice.value || label === choice.value),
  });
  const restore = () => {
    choice.value = variants.find(({ label }) => label === linked().get("variant"))?.label ?? "";
  };
  holder.replaceChildren();
  if (variants.length > 1 && !("plain" in holder.dataset))
    holder.append(element("label", { class: "pick" }, "Show ", choice));
  const player = new Player(holder, replay);
  if ("plain" in holder.dataset) return;
  const show = () => {
    restore();
    player.load(chosen());
  };
  if (linked().has("variant")) show();
  choice.addEventListener("change", () => {
    remember("variant", choice.value || null);
    show();
  });
  linkTime(player, "t");
}

/** @param {HTMLElement} holder */
async function mountOpener(holder) {
  const input = element("input", { type: "file", accept: ".json,application/json" });
  const status = element("p", { class: "status", role: "alert" });
  const name = element("p", { class: "file-name" });
  holder.replaceChildren(
    element("label", { class: "drop" }, "Drop a replay anywhere on this page, or choose one. ", input),
    status,
    name,
  );
  /** @type {Player | undefined} */
  let player;
  const open = async (/** @type {File | undefined} */ file) => {
    if (!file) return;
    const { Player, readReplayFile } = await playerModule;
    try {
      const opened = new Player(holder, await readReplayFile(file));
      player?.dispose();
      player = opened;
      status.textContent = "";
      name.textContent = file.name;
    } catch (error) {
      status.textContent = messageOf(error);
    }
    input.value = ""; // So that a file can be chosen again once it has been mended.
  };
  input.addEventListener("change", () => open(input.files?.[0]));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files[0]);
  });
}

const MOUNTS = {
  "[data-replay]": mountReplay,
  "[data-grid]": mountGrid,
  "[data-opener]": mountOpener,
  "[data-search]": mountSearch,
};
adoptOldLinks();
saveDownloads();
for (const [selector, mount] of Object.entries(MOUNTS)) {
  for (const holder of document.querySelectorAll(selector)) {
    if (!(holder instanceof HTMLElement)) continue;
    mount(holder).catch((error) => holder.prepend(element("p", { class: "status", role: "alert" }, messageOf(error))));
  }
}
