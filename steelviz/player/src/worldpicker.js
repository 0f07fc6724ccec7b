import { element } from "./dom.js";
import { sickWorldsOf, worldCount } from "./worlds.js";

/** @import { Variant } from "./replay.js" */

/** @param {number} world @param {Iterable<string>} symptoms */
export const nameOfWorld = (world, symptoms = []) =>
  [`World ${world}`, [...symptoms].join(", ")].filter(Boolean).join(": ");

/** The list from which one world is chosen. The sick ones come first. */
export class WorldPicker {
  element = element("select", { "aria-label": "World", title: "Show only one world" });
  #choices;
  #sick = element("optgroup");
  #every = element("optgroup", { label: "Every world" });

  /** @param {import("./choices.js").Choices} choices */
  constructor(choices) {
    this.#choices = choices;
    const list = this.element;
    list.append(element("option", { value: "" }, "All worlds"), this.#sick, this.#every);
    list.addEventListener("change", () => choices.showWorld(list.value ? Number(list.value) : null));
  }

  /** @param {Variant[]} variants With all their worlds. */
  show(variants) {
    const count = worldCount(variants);
    this.element.hidden = count < 2;
    if (count < 2) return;
    /** @param {number} world @param {Iterable<string>} [symptoms] */
    const option = (world, symptoms) => element("option", { value: String(world) }, nameOfWorld(world, symptoms));
    const sick = [...sickWorldsOf(...variants.filter(({ ghost }) => !ghost))].sort(([a], [b]) => a - b);
    Object.assign(this.#sick, { label: `Sick (${sick.length})`, hidden: !sick.length }).replaceChildren();
    for (const [world, symptoms] of sick) this.#sick.append(option(world, symptoms));
    if (this.#every.childElementCount === count) return;
    this.#every.replaceChildren();
    for (let world = 0; world < count; world++) this.#every.append(option(world));
  }

  update() {
    this.element.value = String(this.#choices.world ?? "");
  }
}
