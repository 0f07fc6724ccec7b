// The words for a run's faults. They have a line of their own under the picture, so that they never cover the motion.

import { element, swatch } from "./dom.js";
import { colorOf } from "./theme.js";

/** @import { Mark, Variant } from "./replay.js" */

/** The share of a run for which a fault stays pointed out. */
const FAULT_SPAN = 0.1;

/** The faults that began last, at or before `time`, and whether that was just now. @param {Variant} variant @param {number} time */
export function faultsAt({ events, duration }, time) {
  const since = (/** @type {Mark} */ event) => (time - event.time) / (duration || 1) + 1e-6;
  const past = events.filter((event) => event.fault && since(event) >= 0);
  const faults = past.filter((event) => event.time === past.at(-1)?.time);
  return { faults, areNew: faults.length > 0 && since(faults[0]) < FAULT_SPAN };
}

/** @param {Mark} fault */
const wordsFor = ({ time, label }) => `${Number(time.toPrecision(3))} s: ${label}`;

/** For each run, its latest fault, or the first that is to come. */
export class FaultLine {
  element = element("div", { class: "faults" });
  /** @type {{variant: Variant, first: Mark, entry: HTMLElement, words: HTMLElement}[]} */
  #runs = [];

  /** @param {Variant[]} variants */
  show(variants) {
    this.#runs = variants.flatMap((variant) => {
      const faults = variant.ghost ? [] : variant.events.filter(({ fault }) => fault);
      if (!faults.length) return [];
      // It keeps room for its longest words, or the controls under it would jump as it plays.
      const longest = faults.map(wordsFor).reduce((most, each) => (each.length > most.length ? each : most));
      const words = element("span");
      const room = element("span", { "data-longest": longest }, words);
      const entry = element("div", { class: "finding", title: variant.label }, swatch(colorOf(variant)), room);
      return [{ variant, first: faults[0], entry, words }];
    });
    this.element.replaceChildren(...this.#runs.map(({ entry }) => entry));
  }

  /** @param {number} time */
  update(time) {
    const states = this.#runs.map(({ variant }) => faultsAt(variant, time));
    // A phone has room for one.
    const foremost = Math.max(
      0,
      states.findIndex(({ areNew }) => areNew),
    );
    for (const [place, { first, entry, words }] of this.#runs.entries()) {
      const text = wordsFor(states[place].faults[0] ?? first);
      if (words.textContent !== text) words.textContent = text;
      entry.classList.toggle("new", states[place].areNew);
      entry.classList.toggle("foremost", place === foremost);
    }
  }
}
