// The site's own script. Data comes in script files, because `fetch` fails on file://.

import { element } from "./dom.js";
import { gunzipped } from "./packing.js";

/** @typedef {import("./player.js").Player} Player */
/** @typedef {{key: string, labels: string[], start: number, help: string}} Slider */

/** @type {Promise<typeof import("./player.js")>} */
const playerModule = gunzipped(PACKED_PLAYER).then((code) => new Function(`${code};return steelviz`)());
/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/** A data script sets its own element's `packed`. @param {string} url */
function load(url) {
  const loading =
    loaded.get(url) ??
    new Promise((resolve, reject) => {
      const script = element("script", { src: url });
      script.onload = () => resolve(gunzipped(/** @type {any} */ (script).packed).then(JSON.parse));
      script.onerror = () => {
        loaded.delete(url);
        reject(new Error(`${url} could not be loaded.`));
      };
      document.head.append(script);
    });
  loaded.set(url, loading);
  return loading;
}

const linked = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

/** Keep a choice in the address, so that a link to the page has it. @param {string} key @param {string | null} value */
function remember(key, value) {
  const choices = linked();
  if (choices.get(key) === value) return;
  if (value === null) choices.delete(key);
  else choices.set(key, value);
  history.replaceState(null, "", `#${choices}`);
}

/** @param {Player} player @param {string} key */
function linkTime(player, key) {
  const restore = () => {
    const time = Number.parseFloat(linked().get(key) ?? "");
    if (Number.isFinite(time)) player.pauseAt(time);
  };
  restore();
  addEventListener("hashchange", restore);
  let timer = 0;
  let last = player.pausedAt;
  player.onChange = () => {
    if (player.pausedAt === last) return;
    last = player.pausedAt;
    clearTimeout(timer); // Browsers ration changes of the address.
    timer = setTimeout(() => remember(key, last ? String(Number(last.toPrecision(6))) : null), 200);
  };
}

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
  addEventListener("hashchange", () => (linked().get("variant") ?? "") !== choice.value && show());
  choice.addEventListener("change", () => {
    remember("variant", choice.value || null);
    show();
  });
  linkTime(player, "t");
}

/** Sliders over runs that were computed when the site was built. @param {HTMLElement} holder */
async function mountGrid(holder) {
  /** @type {Slider[]} */
  const sliders = JSON.parse(holder.dataset.sliders ?? "[]");
  const status = element("p", { class: "status", role: "status" });
  const inputs = sliders.map(({ labels }) =>
    element("input", { type: "range", min: "0", max: String(labels.length - 1) }),
  );
  const readouts = sliders.map(() => element("output"));
  const rows = sliders.map(({ key, help }, n) =>
    element("label", { title: help }, element("code", {}, key), inputs[n], readouts[n]),
  );
  holder.replaceChildren(element("div", { class: "sliders" }, ...rows), status);
  /** @type {Player | undefined} */
  let player;
  /** @type {object[]} */
  let before = [];
  let newest = 0;
  const show = async () => {
    const turn = ++newest;
    for (const [n, { labels }] of sliders.entries()) {
      readouts[n].textContent = labels[inputs[n].valueAsNumber];
      inputs[n].setAttribute("aria-valuetext", labels[inputs[n].valueAsNumber]);
    }
    const url = `${holder.dataset.grid}/${inputs.map(({ value }) => value).join("-")}.js`;
    const [{ Player }, cell] = await Promise.all([
      playerModule,
      load(url).catch((error) => ({ refused: error.message })),
    ]);
    if (turn !== newest) return;
    status.textContent = cell.refused ?? "";
    if (cell.refused) return;
    const ghosts = before.filter((each) => each !== cell.variants[0]).map((each) => ({ ...each, ghost: true }));
    const replay = { ...cell, variants: [...cell.variants, ...ghosts] };
    before = cell.variants;
    if (player) return player.load(replay, { run: turn });
    player = new Player(holder, replay, { run: turn });
    linkTime(player, "at");
  };
  const restore = () => {
    for (const [n, { key, labels, start }] of sliders.entries()) {
      const place = labels.indexOf(linked().get(key) ?? "");
      inputs[n].value = String(place < 0 ? start : place);
    }
    return show();
  };
  for (const [n, { key, labels, start }] of sliders.entries()) {
    inputs[n].addEventListener("input", show);
    inputs[n].addEventListener("change", () =>
      remember(key, inputs[n].valueAsNumber === start ? null : labels[inputs[n].valueAsNumber]),
    );
  }
  addEventListener("hashchange", () => location.hash.includes("=") && restore());
  await restore();
  if (sliders.some(({ key }) => linked().has(key))) holder.scrollIntoView();
}

/** @param {HTMLElement} holder */
function mountOpener(holder) {
  const input = element("input", { type: "file", accept: ".json,application/json" });
  const status = element("p", { class: "status", role: "alert" });
  holder.replaceChildren(
    element("label", { class: "drop" }, "Drop a replay anywhere on this page, or choose one. ", input),
    status,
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
    } catch (error) {
      status.textContent = error instanceof Error ? error.message : String(error);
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

const MOUNTS = { "[data-replay]": mountReplay, "[data-grid]": mountGrid, "[data-opener]": mountOpener };
for (const [selector, mount] of Object.entries(MOUNTS)) {
  for (const holder of document.querySelectorAll(selector)) if (holder instanceof HTMLElement) mount(holder);
}
