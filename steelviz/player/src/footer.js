import { element } from "./dom.js";
import { keyboardHelp } from "./keyboard.js";
import { comparisonTable } from "./tables.js";

/** @import { Variant } from "./replay.js" */

/** The runs' notes, and under them what is folded away until it is asked for. */
export class Footer {
  #comparison = element("div", { class: "comparison scrolls", role: "group", "aria-label": "Settings and cost" });
  #notes = element("ul", { class: "notes" });

  /** @param {HTMLElement[]} extras For the end of its row. */
  constructor(...extras) {
    const costs = element("details", {}, element("summary", {}, "Settings and cost"), this.#comparison);
    const row = element("div", { class: "folds" }, costs, keyboardHelp(), ...extras);
    this.element = element("div", { class: "footer" }, this.#notes, row);
  }

  /** @param {Variant[]} variants @param {Variant[]} noted Those whose notes count. */
  show(variants, noted) {
    this.#comparison.replaceChildren(comparisonTable(variants));
    this.#notes.replaceChildren(...notesOf(noted).map((note) => element("li", {}, note)));
  }
}

/** Each note once, and with its run's name unless all runs have it. @param {Variant[]} variants */
function notesOf(variants) {
  const isShared = (/** @type {string} */ note) => variants.every(({ notes }) => notes.includes(note));
  const named = variants.flatMap(({ label, notes }) =>
    notes.map((note) => (isShared(note) ? note : `${label}: ${note}`)),
  );
  return [...new Set(named)];
}
