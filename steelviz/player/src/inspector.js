// Under the picture: the tree of bodies, and the state and the charts of the one that is picked.

import { button, element, press, swatch } from "./dom.js";
import { pagesOf } from "./figures.js";
import { keyOfLine, Plot } from "./plot.js";
import { valueAt } from "./replay.js";
import { stateTable } from "./tables.js";
import { formatNumber } from "./text.js";
import { BodyTree } from "./tree.js";

/** @import { Page, Titled } from "./figures.js" */
/** @import { Variant } from "./replay.js" */
/** @import { Theme } from "./theme.js" */

const HEIGHT = 130;

export class Inspector {
  #state = element("div", { class: "state scrolls", role: "group", "aria-label": "Body's state" });
  #tabs = element("div", { class: "tabs", role: "group", "aria-label": "What to chart" });
  #figures = element("div", { class: "figures" });
  #remarks = element("p", { class: "remarks" });
  #picked;
  #hint = element("p", { class: "hint" }, "Pick a body here, or click one in the picture, for its state and charts.");
  #tree;
  #timeline;
  #choices;
  /** @type {Variant[]} */
  #variants = [];
  /** @type {Theme | undefined} */
  #theme;
  /** @type {import("./choices.js").Picked | null | undefined} What the charts are of. */
  #charted;
  #page = "";
  /** The titles of the charts that are to make room for their limits. */
  #spanning = new Set();
  /** @type {{plot: Plot, readouts: [import("./plot.js").Line, HTMLElement][], digits?: number}[]} */
  #plots = [];

  /** @param {import("./timeline.js").Timeline} timeline @param {import("./choices.js").Choices} choices */
  constructor(timeline, choices) {
    this.#timeline = timeline;
    this.#choices = choices;
    this.#tree = new BodyTree(choices);
    const close = button("×", () => Object.assign(choices, { body: null, follow: false }), {
      class: "close",
      "aria-label": "Let the body go",
      title: "Let the body go (Esc)",
    });
    const head = element("div", { class: "pages" }, this.#tabs, close);
    this.#picked = element("div", { class: "picked" }, head, this.#state, this.#figures, this.#remarks);
    this.element = element("div", { class: "inspector", hidden: "" }, this.#tree.element, this.#picked, this.#hint);
  }

  /** @param {Variant[]} variants With all their worlds. @param {Theme} theme */
  show(variants, theme) {
    this.release();
    this.#variants = variants;
    this.#theme = theme;
  }

  update() {
    const [{ body, isListing }, { time }] = [this.#choices, this.#timeline];
    const listed = isListing ? (this.#variants.find(({ ghost }) => !ghost) ?? this.#variants[0]) : undefined;
    this.element.hidden = !body && !listed;
    this.#tree.element.hidden = !listed;
    this.#picked.hidden = !body;
    this.#hint.hidden = Boolean(body);
    if (listed) this.#tree.update(listed);
    this.#state.replaceChildren(...(body ? [stateTable(this.#variants, body, time)] : []));
    if (body !== this.#charted)
      this.#showPages(body && this.#theme ? pagesOf(this.#variants, body, this.#theme.ink) : []);
    this.#charted = body;
    this.#updatePlots();
  }

  release() {
    this.#dropPlots();
    this.#charted = undefined;
  }

  /** It stays on a page for as long as the body does. @param {Page[]} pages */
  #showPages(pages) {
    const tabs = pages.map((page) =>
      button(page.title, () => {
        this.#page = `${this.#choices.body?.name} ${page.title}`;
        for (const tab of tabs) press(tab, tab === tabs[pages.indexOf(page)]);
        this.#remarks.textContent = [...new Set(page.remarks)].join(" ");
        this.#draw(page.figures());
      }),
    );
    this.#tabs.replaceChildren(...tabs);
    const chosen = pages.findIndex(({ title }) => `${this.#choices.body?.name} ${title}` === this.#page);
    if (tabs.length) tabs[Math.max(0, chosen)].click();
    else this.#draw([]);
  }

  /** @param {Titled[]} figures */
  #draw(figures) {
    this.#dropPlots();
    const theme = this.#theme;
    if (!theme) return;
    this.#figures.replaceChildren();
    for (const figure of figures) {
      const readouts = figure.lines.filter(({ dash }) => !dash).map((line) => [line, element("b")]);
      this.#plots.push({ plot: new Plot(this.#timeline, HEIGHT), readouts: /** @type {any} */ (readouts), ...figure });
      const { plot, readouts: own } = this.#plots[this.#plots.length - 1];
      const label = (/** @type {(Node | string)[]} */ ...parts) => element("span", { class: "label" }, ...parts);
      const span = () => {
        if (!this.#spanning.delete(figure.title)) this.#spanning.add(figure.title);
        press(limits, this.#spanning.has(figure.title));
        plot.draw({ ...figure, spansBounds: this.#spanning.has(figure.title) }, theme);
      };
      const limits = button("", span, { class: "limits", title: "Make room for the limits, however far they are" });
      limits.append(label(swatch(theme.force, "bound"), figure.limits));
      press(limits, this.#spanning.has(figure.title));
      const legend = element(
        "div",
        { class: "legend" },
        element("span", { class: "title" }, `${figure.title} (${figure.unit})`),
        ...own.map(([{ color }, readout]) => label(swatch(color), readout)),
        ...figure.keys.map(({ label: word, dash }) => label(keyOfLine(theme.ink, dash), word)),
        figure.limits ? limits : "",
      );
      this.#figures.append(element("div", { role: "figure", "aria-label": figure.title }, legend, plot.element));
    }
    // They take their widths from the grid, so that must be whole first.
    for (const [index, figure] of figures.entries()) {
      this.#plots[index].plot.draw({ ...figure, spansBounds: this.#spanning.has(figure.title) }, theme);
    }
    this.#updatePlots();
  }

  #updatePlots() {
    for (const { plot, readouts, digits } of this.#plots) {
      plot.update();
      for (const [line, readout] of readouts) {
        readout.textContent = formatNumber(valueAt(line, this.#timeline.time), digits);
      }
    }
  }

  #dropPlots() {
    for (const { plot } of this.#plots.splice(0)) plot.release();
  }
}
