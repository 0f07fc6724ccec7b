import { button, element, press } from "./dom.js";
import { Plot } from "./plot.js";
import { valueAt } from "./replay.js";
import { formatNumber } from "./text.js";
import { colorOf } from "./theme.js";
import { labelOf } from "./view.js";

/** @import { Series, Variant } from "./replay.js" */
/** @import { Theme } from "./theme.js" */
/** @typedef {{variant: Variant, series: Series}} Line */

const HEIGHT = 116;

/**
 * The lines of each chart, by its title. Variants of different scenes get different charts.
 * @param {Variant[]} variants
 */
function chartsOf(variants) {
  const severalScenes = new Set(variants.map(({ scene }) => scene)).size > 1;
  /** @type {Map<string, Line[]>} */
  const charts = new Map();
  for (const variant of variants) {
    for (const [name, series] of variant.metrics) {
      const group = severalScenes && variant.scene ? `${variant.scene}: ` : "";
      const title = group + name + (series.unit && series.unit !== "1" ? ` (${series.unit})` : "");
      charts.set(title, [...(charts.get(title) ?? []), { variant, series }]);
    }
  }
  return charts;
}

/** One metric over time for every variant, with a cursor at the timeline's time. */
export class Chart {
  #tabs = element("div", { class: "tabs", role: "group", "aria-label": "Metric" });
  #legend = element("div", { class: "legend" });
  #plot;
  #timeline;
  #title = "";
  /** @type {{series: Series, readout: HTMLElement}[]} */
  #readouts = [];

  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
    this.#plot = new Plot(timeline, HEIGHT);
    const head = element("div", { class: "chart-head row" }, this.#tabs, this.#legend);
    this.element = element("div", { class: "chart" }, head, this.#plot.element);
  }

  /** Show a replay's metrics, staying on the chosen one if it has that. @param {Variant[]} variants @param {Theme} theme */
  show(variants, theme) {
    this.release();
    const charts = chartsOf(variants);
    this.element.hidden = charts.size === 0;
    const tabs = [...charts].map(([title, lines]) => {
      const choose = () => {
        this.#title = title;
        for (const tab of tabs) press(tab, tab.textContent === title);
        this.#draw(lines, theme);
      };
      return button(title, choose);
    });
    this.#tabs.replaceChildren(...tabs);
    const isChosen = (/** @type {string} */ title) => title === this.#title || title.startsWith(`${this.#title} (`);
    (tabs.find((tab) => isChosen(tab.textContent ?? "")) ?? tabs[0])?.click();
  }

  /** Have the next `show` open on this metric. @param {string} name without its unit */
  prefer(name) {
    this.#title = name;
  }

  update() {
    const { time } = this.#timeline;
    this.#plot.update();
    for (const { series, readout } of this.#readouts) readout.textContent = formatNumber(valueAt(series, time));
  }

  release() {
    this.#plot.release();
  }

  /** @param {Line[]} lines @param {Theme} theme */
  #draw(lines, theme) {
    this.#readouts = lines.map(({ series }) => ({ series, readout: element("b") }));
    const labels = lines.map(({ variant }) => labelOf(variant));
    for (const [line, label] of labels.entries()) label.append(this.#readouts[line].readout);
    const theories = lines.flatMap(({ variant, series: { times, analytic } }) =>
      analytic && !variant.ghost ? [{ times, values: analytic }] : [],
    );
    const dashed = theories.filter(
      ({ values }, index) => theories.findIndex((other) => isSame(other.values, values)) === index,
    );
    if (dashed.length)
      labels.push(element("span", { class: "label theory" }, element("span", { class: "dashes" }), "theory"));
    this.#legend.replaceChildren(...labels);
    const measured = lines.map(({ variant, series: { times, values } }) => {
      return { label: variant.label, color: colorOf(variant) + (variant.ghost ? "80" : ""), times, values };
    });
    const predicted = dashed.map((each) => ({ ...each, label: "theory", color: theme.ink, width: 1.25, dash: [5, 5] }));
    const { unit } = lines[0].series;
    this.#plot.draw({ lines: [...measured, ...predicted], unit: unit === "1" ? "" : unit }, theme);
    this.update();
  }
}

/** Dashes drawn over dashes would fill each other's gaps. @param {Series["values"]} a @param {Series["values"]} b */
function isSame(a, b) {
  const isOneValue = [...a, ...b].every((value) => value === a[0]);
  return isOneValue || (a.length === b.length && a.every((value, index) => value === b[index]));
}
