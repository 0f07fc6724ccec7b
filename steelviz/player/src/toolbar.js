import { button, element, press } from "./dom.js";
import { keyOf, LAYERS } from "./layers.js";
import { arrange } from "./replay.js";
import { isShown } from "./worlds.js";

/** @import { Variant } from "./replay.js" */

/** More bodies than this are picked by a click only. */
const MOST_LISTED = 300;

/** The layers, and the ways to look. */
export class Toolbar {
  #choices;
  #layers;
  #overlay;
  #follow;
  #bodies = element("select", { "aria-label": "Body", title: "Show a body's state. A click on it does the same." });
  #worlds = element("select", { "aria-label": "World", title: "Show only one world" });
  #key = element("div", { class: "key" });
  /** @type {Variant[]} */
  #variants = [];
  #shown = "";

  /** @param {import("./choices.js").Choices} choices @param {Record<string, () => void>} actions */
  constructor(choices, { resetView, toggleFullScreen }) {
    this.#choices = choices;
    this.#layers = Object.keys(LAYERS).map((layer) => button(LAYERS[layer].title, () => choices.toggle(layer)));
    this.#overlay = button("Overlay", () => Object.assign(choices, { overlay: !choices.overlay }), {
      title: "Show the variants in one view, as ghosts (O)",
    });
    this.#follow = button("Follow", () => this.toggleFollowing(), { title: "Keep the chosen body in the middle (T)" });
    this.#bodies.addEventListener("change", () => choices.pick(this.#variants[0], Number(this.#bodies.value)));
    this.#worlds.addEventListener("change", () => {
      choices.showWorld(this.#worlds.value ? Number(this.#worlds.value) : null);
    });
    const fullScreen = button("Full screen", toggleFullScreen, { title: "Full screen (F)" });
    fullScreen.hidden = !document.fullscreenEnabled;
    const reset = button("Reset view", resetView, { title: "Frame the action again (R)" });
    this.element = element(
      "div",
      { class: "toolbar row" },
      element("div", { role: "group", "aria-label": "Layers" }, ...this.#layers),
      element(
        "div",
        { role: "group", "aria-label": "View" },
        this.#overlay,
        this.#worlds,
        this.#bodies,
        this.#follow,
        reset,
        fullScreen,
      ),
      this.#key,
    );
  }

  toggleFollowing() {
    const choices = this.#choices;
    const [first] = this.#shownBodies();
    if (!choices.body && first) choices.pick(this.#variants[0], first[0]);
    choices.follow = !choices.follow && choices.body !== null;
  }

  /** @param {Variant[]} variants @param {number} worlds */
  show(variants, worlds) {
    this.#variants = variants;
    this.#shown = "";
    Object.values(LAYERS).forEach(({ help, missing, has }, index) => {
      const disabled = !variants.some(({ motion }) => has(motion));
      const title = disabled ? (missing ?? "This replay has no rigid bodies.") : `${help} (${index + 1})`;
      Object.assign(this.#layers[index], { disabled, title });
    });
    this.#worlds.hidden = worlds < 2;
    if (!this.#worlds.hidden && this.#worlds.length !== worlds + 1) {
      this.#worlds.replaceChildren(element("option", { value: "" }, "All worlds"));
      for (let world = 0; world < worlds; world++) {
        this.#worlds.append(element("option", { value: String(world) }, `World ${world}`));
      }
    }
    this.#overlay.hidden = arrange(variants).length < 2;
    this.#bodies.hidden = this.#follow.hidden = !variants[0]?.motion.bodies;
  }

  /** @param {() => import("./layers.js").Scales} scales @param {import("./theme.js").Theme} theme */
  update(scales, theme) {
    const choices = this.#choices;
    if (this.#shown === `${choices} ${theme.name}`) return;
    this.#shown = `${choices} ${theme.name}`;
    const on = new Set(
      Object.keys(LAYERS).filter((name, index) => choices.layers.has(name) && !this.#layers[index].disabled),
    );
    for (const [index, name] of Object.keys(LAYERS).entries()) press(this.#layers[index], on.has(name));
    press(this.#overlay, choices.overlay);
    press(this.#follow, choices.follow);
    this.#key.replaceChildren(...keyOf(on, scales, theme));
    if (on.has("contacts") && this.#variants.some(({ motion }) => motion.contactsLeftOut)) {
      this.#key.append("Only some of the contacts were kept.");
    }
    this.#worlds.value = String(choices.world ?? "");
    this.#listBodies();
  }

  /** Each one's index and name. */
  #shownBodies() {
    const [variant] = this.#variants;
    return [...(variant?.bodyNames ?? []).entries()].filter(([body]) => isShown(variant, body));
  }

  #listBodies() {
    const { body } = this.#choices;
    const names = new Map([[-1, "No body"], ...this.#shownBodies().slice(0, MOST_LISTED)]);
    if (body) names.set(body.index, body.name);
    this.#bodies.replaceChildren(
      ...[...names].map(([index, name]) => element("option", { value: String(index) }, name)),
    );
    this.#bodies.value = String(body?.index ?? -1);
  }
}
