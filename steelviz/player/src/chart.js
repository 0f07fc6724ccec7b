import uPlot from "uplot";
import { element, formatNumber, swatch } from "./dom.js";
import { valueAt } from "./replay.js";
import { colorOf } from "./theme.js";

/** @import { Replay, Series, Variant } from "./replay.js" */
/** @import { Theme } from "./theme.js" */
/** @typedef {{variant: Variant, series: Series}} Line */

const HEIGHT = 150;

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
  #area = element("div", { class: "plot" });
  #cursor = element("div", { class: "cursor" });
  element = element(
    "div",
    { class: "chart" },
    element("div", { class: "chart-head" }, this.#tabs, this.#legend),
    this.#area,
  );
  #timeline;
  #title = "";
  /** @type {uPlot | undefined} */
  #plot;
  /** @type {{series: Series, readout: HTMLElement}[]} */
  #readouts = [];

  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
  }

  /** Show a replay's metrics, staying on the chosen one if it has that. @param {Replay} replay @param {Theme} theme */
  show(replay, theme) {
    this.release();
    const charts = chartsOf(replay.variants);
    this.element.hidden = charts.size === 0;
    const tabs = [...charts].map(([title, lines]) => {
      const tab = element("button", { type: "button" }, title);
      tab.addEventListener("click", () => {
        this.#title = title;
        for (const other of tabs) other.setAttribute("aria-pressed", String(other === tab));
        this.#draw(lines, theme);
      });
      return tab;
    });
    this.#tabs.replaceChildren(...tabs);
    (tabs.find((tab) => tab.textContent === this.#title) ?? tabs[0])?.click();
  }

  update() {
    const { time, duration } = this.#timeline;
    const width = this.#area.clientWidth;
    if (this.#plot && width && width !== this.#plot.width) this.#plot.setSize({ width, height: HEIGHT });
    this.#cursor.style.left = `${duration ? (100 * time) / duration : 0}%`;
    for (const { series, readout } of this.#readouts) readout.textContent = formatNumber(valueAt(series, time));
  }

  release() {
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  /** @param {Line[]} lines @param {Theme} theme */
  #draw(lines, theme) {
    this.release();
    this.#readouts = lines.map(({ series }) => ({ series, readout: element("b") }));
    this.#legend.replaceChildren(
      ...lines.map(({ variant }, line) =>
        element("span", { class: "label" }, swatch(colorOf(variant)), variant.label, this.#readouts[line].readout),
      ),
    );
    const data = uPlot.join(lines.map(({ series }) => [series.times, series.values]));
    const options = plotOptions(lines, theme, this.#area.clientWidth || 300, this.#timeline.duration);
    this.#plot = new uPlot(options, data, this.#area);
    const { over } = this.#plot;
    over.append(this.#cursor);
    over.addEventListener("pointerdown", ({ offsetX }) => {
      this.#timeline.playing = false;
      this.#timeline.seek((offsetX / over.clientWidth) * this.#timeline.duration);
    });
    this.update();
  }
}

/**
 * @param {Line[]} lines
 * @param {Theme} theme
 * @param {number} width
 * @param {number} duration
 * @returns {uPlot.Options}
 */
function plotOptions(lines, theme, width, duration) {
  /** @param {string} unit @returns {uPlot.Axis} */
  const axis = (unit) => ({
    stroke: theme.text,
    font: "11px system-ui, sans-serif",
    grid: { stroke: `${theme.grid}66`, width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => formatNumber(tick, 6) + unit),
  });
  return {
    width,
    height: HEIGHT,
    pxAlign: false,
    padding: [8, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: [0, duration || 1] } },
    axes: [
      { ...axis(" s"), size: 24 },
      { ...axis(""), size: 56, space: 24 },
    ],
    series: [
      {},
      ...lines.map(({ variant }) => ({
        stroke: colorOf(variant),
        width: 2,
        dash: variant.ghost ? [6, 4] : [],
        points: { show: false },
      })),
    ],
  };
}
