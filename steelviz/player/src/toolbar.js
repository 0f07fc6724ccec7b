import { button, element, press } from "./dom.js";
import { keyOf, LAYERS, NO_BODIES } from "./layers.js";
import { arrange } from "./replay.js";
import { WorldPicker } from "./worldpicker.js";
import { isShown } from "./worlds.js";

/** @import { Variant } from "./replay.js" */

/** A group of controls, after the button that unfolds it on a phone. @param {string} name @param {Element[]} controls */
function foldable(name, controls) {
  const toggle = () => unfold.setAttribute("aria-expanded", String(unfold.getAttribute("aria-expanded") === "false"));
  const unfold = button(name, toggle, { class: "unfold", "aria-expanded": "false" });
  return [unfold, element("div", { role: "group", "aria-label": name }, ...controls)];
}

/** The layers, and the ways to look. */
export class Toolbar {
  #choices;
  #layers;
  #overlay;
  #follow;
  #bodies;
  #worlds;
  /** What the layers' marks mean. */
  key = element("div", { class: "key" });
  /** @type {Variant[]} */
  #variants = [];
  #shown = "";

  /**
   * @param {import("./choices.js").Choices} choices
   * @param {Record<string, () => void>} actions
   * @param {Element} saveVideo
   */
  constructor(choices, { resetView, toggleFullScreen }, saveVideo) {
    this.#choices = choices;
    this.#layers = Object.keys(LAYERS).map((layer) => button(LAYERS[layer].title, () => choices.toggle(layer)));
    this.#overlay = button("Overlay", () => Object.assign(choices, { overlay: !choices.overlay }), {
      title: "Show the variants in one view, as ghosts (O)",
    });
    this.#follow = button("Follow", () => this.toggleFollowing(), { title: "Keep the chosen body in the middle (T)" });
    this.#bodies = button("Bodies", () => Object.assign(choices, { isListing: !choices.isListing }), {
      title: "Find a body or a joint, for its state and its charts (B)",
    });
    this.#worlds = new WorldPicker(choices);
    const fullScreen = button("Full screen", toggleFullScreen, { title: "Full screen (F)" });
    fullScreen.hidden = !document.fullscreenEnabled;
    const reset = button("Reset view", resetView, { title: "Frame the action again (R)" });
    this.element = element(
      "div",
      { class: "toolbar row" },
      ...foldable("Layers", this.#layers),
      this.#worlds.element,
      ...foldable("View", [this.#overlay, this.#bodies, this.#follow, reset, fullScreen, saveVideo]),
      this.key,
    );
  }

  toggleFollowing() {
    const choices = this.#choices;
    const [variant] = this.#variants;
    const first = variant?.bodyNames.findIndex((_, body) => isShown(variant, body)) ?? -1;
    if (!choices.body && first >= 0) choices.pick(variant, first);
    choices.follow = !choices.follow && choices.body !== null;
  }

  /** @param {Variant[]} variants @param {Variant[]} withAllWorlds */
  show(variants, withAllWorlds) {
    this.#variants = variants;
    this.#shown = "";
    Object.values(LAYERS).forEach(({ help, missing, has }, index) => {
      const disabled = !variants.some(has);
      const title = disabled ? ((variants[0] && missing?.(variants[0])) ?? NO_BODIES) : `${help} (${index + 1})`;
      Object.assign(this.#layers[index], { disabled, title });
    });
    this.#worlds.show(withAllWorlds);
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
    press(this.#bodies, choices.isListing);
    this.key.replaceChildren(...keyOf(on, scales, theme, this.#variants));
    this.#worlds.update();
  }
}
