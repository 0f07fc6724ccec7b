// One chart over the replay's time. It has the timeline's cursor, seeks when pressed, and gives its values on hover.

import uPlot from "uplot";
import { element, swatch } from "./dom.js";
import { nearestSample } from "./samples.js";
import { formatNumber } from "./text.js";

/** @import { Theme } from "./theme.js" */
/**
 * @typedef {object} Line
 * @property {string} label
 * @property {string} color
 * @property {number[]} times
 * @property {(number | null)[]} values
 * @property {number[]} [dash]
 * @property {number} [width]
 * @typedef {object} Figure
 * @property {Line[]} lines
 * @property {string} unit
 * @property {number} [digits] How many of the values' are significant.
 * @property {number[]} [bounds] Limits, which are drawn across it.
 * @property {boolean} [spansBounds] Whether it makes room even for those that are far from the lines.
 */

/** A bound further from the lines than this many times their spread is left out, since it would flatten them. */
const FAR = 4;

export class Plot {
  element = element("div", { class: "plot" });
  #cursor = element("div", { class: "cursor" });
  #guide = element("div", { class: "guide" });
  #tip = element("div", { class: "tip", role: "tooltip" });
  #timeline;
  #height;
  /** @type {uPlot | undefined} */
  #plot;

  /** @param {import("./timeline.js").Timeline} timeline @param {number} height */
  constructor(timeline, height) {
    this.#timeline = timeline;
    this.#height = height;
  }

  /** @param {Figure} figure @param {Theme} theme */
  draw(figure, theme) {
    this.release();
    const size = { width: this.element.clientWidth || 300, height: this.#height };
    const data = uPlot.join(figure.lines.map(({ times, values }) => [times, values]));
    this.#plot = new uPlot({ ...size, ...optionsOf(figure, theme, this.#timeline.duration) }, data, this.element);
    const { over } = this.#plot;
    over.append(this.#cursor);
    const point = (/** @type {PointerEvent} */ { clientX, pointerId }) => {
      const { left, width } = over.getBoundingClientRect();
      const share = Math.max(0, Math.min(1, (clientX - left) / width));
      if (over.hasPointerCapture(pointerId)) this.#timeline.pauseAt(share * this.#timeline.duration);
      this.#tell(figure, share * this.#timeline.duration);
    };
    over.addEventListener("pointerdown", (event) => {
      over.setPointerCapture(event.pointerId);
      point(event);
    });
    over.addEventListener("pointermove", point);
    over.addEventListener("pointerleave", () => this.#hush());
    this.update();
  }

  update() {
    const { time, duration } = this.#timeline;
    const width = this.element.clientWidth;
    if (this.#plot && width && width !== this.#plot.width) this.#plot.setSize({ width, height: this.#height });
    this.#cursor.style.left = `${duration ? (100 * time) / duration : 0}%`;
  }

  release() {
    this.#plot?.destroy();
    this.#plot = undefined;
    this.#hush();
  }

  /** Give the values at the sample that is nearest to a time. @param {Figure} figure @param {number} wanted */
  #tell({ lines, unit, digits }, wanted) {
    const all = this.#plot?.data[0];
    if (!this.#plot || !all?.length) return;
    const time = all[nearestSample(all, wanted)];
    const rows = lines.map(({ label, color, dash, times, values }) => {
      const hasEnded = time > 1.0001 * (times.at(-1) ?? 0);
      const value = hasEnded ? null : (values[nearestSample(times, time)] ?? null);
      const name = element("span", { class: "name" }, label);
      const text = formatNumber(value, digits) + (value === null || !unit ? "" : ` ${unit}`);
      return element("div", { class: "label" }, keyOfLine(color, dash), name, element("b", {}, text));
    });
    this.#tip.replaceChildren(element("time", {}, `${formatNumber(time, 5)} s`), ...rows);
    const { over } = this.#plot;
    over.append(this.#guide);
    this.element.append(this.#tip);
    const along = (over.clientWidth * time) / (this.#timeline.duration || 1);
    const [at, room, width] = [over.offsetLeft + along, this.element.clientWidth, this.#tip.offsetWidth];
    this.#guide.style.left = `${along}px`;
    this.#tip.style.left = `${Math.max(0, at + 10 + width <= room ? at + 10 : at - 10 - width)}px`;
  }

  #hush() {
    this.#guide.remove();
    this.#tip.remove();
  }
}

/** A small picture of a line, for a legend. @param {string} color @param {number[]} [dash] */
export function keyOfLine(color, dash) {
  if (!dash) return swatch(color);
  const key = element("span", { class: "dashes" });
  key.style.borderTop = `2px ${dash[0] > 2 ? "dashed" : "dotted"} ${color}`;
  return key;
}

/** @param {Figure} figure @param {Theme} theme @param {number} duration @returns {Omit<uPlot.Options, "width" | "height">} */
function optionsOf({ lines, bounds = [], spansBounds }, theme, duration) {
  /** @param {string} unit @returns {uPlot.Axis} */
  const axis = (unit) => ({
    stroke: theme.text,
    font: "11px system-ui, sans-serif",
    grid: { stroke: `${theme.grid}66`, width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => formatNumber(tick, 6) + unit),
  });
  /** @type {uPlot.Range.Function} */
  const withBounds = (_, low, high) => {
    const reach = spansBounds || low === high ? Number.POSITIVE_INFINITY : FAR * (high - low);
    const near = bounds.filter((bound) => bound > low - reach && bound < high + reach);
    return uPlot.rangeNum(Math.min(low, ...near), Math.max(high, ...near), 0.1, true);
  };
  return {
    pxAlign: false,
    padding: [8, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: [0, duration || 1] }, ...(bounds.length && { y: { range: withBounds } }) },
    axes: [
      { ...axis(" s"), size: 24 },
      { ...axis(""), size: 56, space: 24 },
    ],
    series: [
      {},
      ...lines.map(({ color, dash, width = 2 }) => ({ stroke: color, dash, width, points: { show: false } })),
    ],
    hooks: { drawAxes: [(plot) => drawBounds(plot, bounds, theme)] },
  };
}

/** @param {uPlot} plot @param {number[]} bounds @param {Theme} theme */
function drawBounds(plot, bounds, theme) {
  const { left, top, width, height } = plot.bbox;
  plot.ctx.save();
  plot.ctx.fillStyle = theme.force;
  for (const y of bounds.map((bound) => plot.valToPos(bound, "y", true))) {
    if (y >= top - 1 && y <= top + height + 1) plot.ctx.fillRect(left, y - uPlot.pxRatio / 2, width, uPlot.pxRatio);
  }
  plot.ctx.restore();
}
