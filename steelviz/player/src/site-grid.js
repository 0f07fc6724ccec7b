// Sliders and questions over runs that were computed when the site was built.

import { element } from "./dom.js";
import { linked, linkTime, remember } from "./site-address.js";
import { load, messageOf, playerModule } from "./site-data.js";

/** @typedef {number[]} Cell For each slider, the place of its stop. */
/** @typedef {{key: string, labels: string[], help: string}} Slider */
/** @typedef {{sliders: Slider[], start: Cell, cells: Cell[], questions: {cells: Cell[], chart: string}[]}} Layout */

/** @param {Cell} a @param {Cell} b */
const slidersApart = (a, b) => a.filter((place, n) => place !== b[n]).length;

/**
 * The computed cell that leaves most sliders where they are wanted, and in any case the one that is held.
 * @param {Layout} layout @param {Cell} wanted @param {number} held
 */
function nearestCell({ cells, start }, wanted, held) {
  const distance = (/** @type {Cell} */ cell) =>
    slidersApart(cell, wanted) * (start.length + 1) + slidersApart(cell, start);
  const allowed = cells.filter((cell) => held < 0 || cell[held] === wanted[held]);
  return allowed.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best));
}

/** A name that may break after an underscore, and nowhere else. @param {string} key */
const nameOf = (key) => element("code", {}, ...key.split(/(?<=_)/).flatMap((word) => [word, element("wbr")]));

class Grid {
  #holder;
  /** @type {Layout} */
  #layout;
  #inputs;
  #readouts;
  #questions;
  #hint = element("p", { class: "hint", role: "status" });
  #status = element("p", { class: "status", role: "alert" });
  /** @type {import("./player.js").Player | undefined} */
  #player;
  /** Where the sliders were before the present drag. */
  #rest;
  #turn = 0;

  /** @param {HTMLElement} holder */
  constructor(holder) {
    this.#holder = holder;
    this.#layout = JSON.parse(holder.dataset.layout ?? "");
    const { sliders, questions, start } = this.#layout;
    this.#rest = start;
    this.#inputs = sliders.map(({ labels }) =>
      element("input", { type: "range", min: "0", max: `${labels.length - 1}` }),
    );
    this.#readouts = sliders.map(() => element("output"));
    const rows = sliders.map(({ key, help }, n) =>
      element("label", { title: help }, nameOf(key), this.#inputs[n], this.#readouts[n]),
    );
    holder.replaceChildren(element("div", { class: "sliders" }, ...rows), this.#hint, this.#status);
    for (const [n, input] of this.#inputs.entries()) {
      input.setAttribute("aria-label", sliders[n].key);
      input.addEventListener("input", () => this.#drag(n));
      input.addEventListener("change", () => this.#settle(null));
    }
    this.#questions = questions.map((_, n) =>
      document.querySelector(`[data-question="${holder.dataset.number}-${n}"]`),
    );
    for (const [n, question] of this.#questions.entries()) {
      question
        ?.querySelector("summary")
        ?.addEventListener("click", () => question.hasAttribute("open") || this.#ask(n));
    }
  }

  /** Start as the address says. */
  async restore() {
    const { sliders, start, questions } = this.#layout;
    const asked = Number(linked().get(this.#named("question"))) - 1;
    const places = sliders.map(({ key, labels }) => labels.indexOf(linked().get(this.#named(key)) ?? ""));
    if (questions[asked]) {
      this.#questions[asked]?.setAttribute("open", "");
      await this.#ask(asked);
    } else {
      const wanted = places.map((place, n) => (place < 0 ? start[n] : place));
      this.#rest = nearestCell(this.#layout, wanted, -1);
      await this.#show([this.#rest]);
    }
    if (!location.hash && (questions[asked] || places.some((place) => place >= 0)))
      (this.#questions[asked] ?? this.#holder).scrollIntoView();
  }

  /** In the address, a page's later grids have their number before each name. @param {string} key */
  #named(key) {
    const number = Number(this.#holder.dataset.number);
    return number ? `${number + 1}.${key}` : key;
  }

  /** @param {number} held */
  #drag(held) {
    const wanted = this.#rest.map((place, n) => (n === held ? this.#inputs[n].valueAsNumber : place));
    const cell = nearestCell(this.#layout, wanted, held);
    const moved = this.#layout.sliders.filter((_, n) => cell[n] !== wanted[n]).map(({ key }) => key);
    this.#hint.textContent = moved.length
      ? `This page has no run for that combination, so ${moved.join(" and ")} moved too. The notebook runs any.`
      : "";
    this.#show([cell], this.#rest);
  }

  /** @param {number} number */
  #ask(number) {
    const { cells, chart } = this.#layout.questions[number];
    this.#hint.textContent = cells.length > 1 ? "The question compares these runs. The sliders are at the last." : "";
    const shown = this.#show(cells, cells.length > 1 ? undefined : this.#layout.start, chart);
    this.#settle(number);
    return shown;
  }

  /** @param {number | null} asked */
  #settle(asked) {
    const { sliders, start } = this.#layout;
    this.#rest = this.#inputs.map(({ valueAsNumber }) => valueAsNumber);
    for (const [n, { key, labels }] of sliders.entries())
      remember(this.#named(key), asked !== null || this.#rest[n] === start[n] ? null : labels[this.#rest[n]]);
    remember(this.#named("question"), asked === null ? null : String(asked + 1));
    for (const [n, question] of this.#questions.entries()) question?.classList.toggle("asked", n === asked);
  }

  /** @param {Cell} cell */
  #load(cell) {
    return load(`${this.#holder.dataset.grid}/${cell.join("-")}.js`).catch((error) => ({ refused: messageOf(error) }));
  }

  /** @param {Cell[]} cells @param {Cell} [ghost] @param {string} [chart] */
  async #show(cells, ghost, chart) {
    const turn = ++this.#turn;
    const last = cells[cells.length - 1];
    for (const [n, { labels }] of this.#layout.sliders.entries()) {
      this.#inputs[n].valueAsNumber = last[n];
      this.#readouts[n].textContent = labels[last[n]];
      this.#inputs[n].setAttribute("aria-valuetext", labels[last[n]]);
    }
    const wanted = ghost && slidersApart(ghost, last) ? [...cells, ghost] : cells;
    const [{ Player }, ...runs] = await Promise.all([playerModule, ...wanted.map((cell) => this.#load(cell))]);
    if (turn !== this.#turn) return;
    this.#status.textContent = runs.slice(0, cells.length).find(({ refused }) => refused)?.refused ?? "";
    if (this.#status.textContent) return;
    const replay = joined(runs, cells.length);
    if (this.#player) this.#player.load(replay, { run: turn });
    else {
      this.#player = new Player(this.#holder, replay, { run: turn });
      linkTime(this.#player, this.#named("at"));
    }
    if (chart) this.#player.showChart(chart);
    if (this.#turn > 1) this.#prepareNeighbours(last);
  }

  /** Once the reader has moved something, so that a page that is only read loads one run. @param {Cell} cell */
  async #prepareNeighbours(cell) {
    const isNext = (/** @type {Cell} */ other) =>
      other.reduce((sum, place, n) => sum + Math.abs(place - cell[n]), 0) === 1;
    for (const other of this.#layout.cells.filter(isNext)) {
      const run = await this.#load(other);
      if (!run.refused) this.#player?.prepare(run);
    }
  }
}

/** One replay of several, in which all but the first `solid` are ghosts. @param {any[]} runs @param {number} solid */
function joined(runs, solid) {
  const played = runs.filter(({ refused }) => !refused);
  const merged = (/** @type {string} */ key) => Object.assign({}, ...played.map((run) => run[key]));
  const variants = played.map(({ variants: [variant] }, n) =>
    n < solid ? { ...variant, slot: n } : { ...variant, ghost: true, slot: 0 },
  );
  return { ...played[0], meshes: merged("meshes"), textures: merged("textures"), variants };
}

/** @param {HTMLElement} holder */
export const mountGrid = async (holder) => new Grid(holder).restore();
