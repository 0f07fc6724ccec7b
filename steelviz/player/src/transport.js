import { button, element, press } from "./dom.js";
import { nearestSample } from "./samples.js";
import { colorOf } from "./theme.js";
import { SPEEDS } from "./timeline.js";

/** @import { Variant } from "./replay.js" */

/** Play, step and scrub, with the events as marks over the bar. */
export class Transport {
  #timeline;
  #choices;
  #play;
  #loop;
  #scrub = element("input", { type: "range", min: "0", step: "any", "aria-label": "Time" });
  #marks = element("div", { class: "marks" });
  #clock = element("span", { class: "clock" });
  #step = element("span", { class: "step" });
  #speed = element("select", { "aria-label": "Speed", title: "Speed (− and +)" });
  /** @type {number[] | null} */
  #stepTimes = null;

  /** @param {import("./timeline.js").Timeline} timeline @param {import("./choices.js").Choices} choices */
  constructor(timeline, choices) {
    this.#timeline = timeline;
    this.#choices = choices;
    this.#play = button("", () => timeline.togglePlaying(), { class: "play", title: "Play or pause (space)" });
    this.#loop = button("Loop", () => Object.assign(timeline, { loop: !timeline.loop }), { title: "Loop (L)" });
    this.element = element(
      "div",
      { class: "transport row" },
      this.#play,
      button("‹", () => timeline.step(-1), { "aria-label": "Step back", title: "Step back (←)" }),
      button("›", () => timeline.step(1), { "aria-label": "Step forward", title: "Step forward (→)" }),
      element("div", { class: "track" }, this.#marks, this.#scrub),
      this.#clock,
      this.#step,
      this.#speed,
      this.#loop,
    );
    this.#scrub.addEventListener("input", () => timeline.pauseAt(this.#scrub.valueAsNumber));
    this.#speed.addEventListener("change", () => Object.assign(timeline, { speed: Number(this.#speed.value) }));
  }

  /** @param {Variant[]} variants */
  show(variants) {
    const runs = variants.filter(({ ghost }) => !ghost);
    const isOneClock = new Set(runs.map(({ stepTimes }) => stepTimes?.[1])).size === 1;
    this.#stepTimes = isOneClock ? runs[0].stepTimes : null;
    const speeds = [...new Set([...SPEEDS, this.#timeline.speed])].sort((a, b) => a - b);
    this.#speed.replaceChildren(...speeds.map((speed) => element("option", { value: String(speed) }, `${speed}×`)));
    const marks = runs.flatMap((variant) => variant.events.map((event) => this.#mark(variant, event, runs.length > 1)));
    // Of marks at one time, the first is the worst, and lies on top.
    for (const [place, mark] of marks.entries()) mark.style.zIndex = String(marks.length - place);
    this.#marks.replaceChildren(...marks);
  }

  update() {
    const { time, duration, playing, loop, speed } = this.#timeline;
    const decimals = Math.min(12, Math.max(3, 2 - Math.floor(Math.log10(duration || 1))));
    this.#play.textContent = playing ? "Pause" : "Play";
    press(this.#loop, loop);
    this.#speed.value = String(speed);
    this.#scrub.max = String(duration);
    this.#scrub.value = String(time);
    this.#scrub.setAttribute("aria-valuetext", `${time.toFixed(decimals)} seconds`);
    this.#clock.textContent = `${time.toFixed(decimals)} / ${duration.toFixed(decimals - 1)} s`;
    this.#step.hidden = !this.#stepTimes;
    this.#step.textContent = this.#stepTimes && `step ${nearestSample(this.#stepTimes, time)}`;
  }

  /** @param {Variant} variant @param {import("./replay.js").Mark} event @param {boolean} isNamed */
  #mark(variant, { time, label, body, fault }, isNamed) {
    const title = `${isNamed ? `${variant.label}: ` : ""}${label}, at ${Number(time.toPrecision(4))} s`;
    const go = () => {
      this.#timeline.pauseAt(time);
      if (body !== null) this.#choices.pick(variant, body);
    };
    const mark = button("", go, { class: fault ? "mark fault" : "mark", title, "aria-label": title });
    mark.style.left = `${Math.min(100, (100 * time) / (this.#timeline.duration || 1))}%`;
    mark.style.setProperty("--own", colorOf(variant));
    return mark;
  }
}
