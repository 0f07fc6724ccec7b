import { element } from "./dom.js";

/** Play, pause and scrub. */
export class Transport {
  #timeline;
  #play = element("button", { class: "play", type: "button" });
  #scrub = element("input", { type: "range", min: "0", step: "any", "aria-label": "Time" });
  #clock = element("span", { class: "clock" });

  /** @param {import("./timeline.js").Timeline} timeline @param {() => void} resetCamera */
  constructor(timeline, resetCamera) {
    this.#timeline = timeline;
    const reset = element("button", { type: "button" }, "Reset view");
    this.element = element("div", { class: "transport" }, this.#play, this.#scrub, this.#clock, reset);
    reset.addEventListener("click", resetCamera);
    this.#play.addEventListener("click", () => {
      timeline.playing = !timeline.playing;
    });
    this.#scrub.addEventListener("input", () => {
      timeline.playing = false;
      timeline.seek(this.#scrub.valueAsNumber);
    });
  }

  update() {
    const { time, duration, playing } = this.#timeline;
    this.#play.textContent = playing ? "Pause" : "Play";
    this.#scrub.max = String(duration);
    this.#scrub.value = String(time);
    this.#scrub.setAttribute("aria-valuetext", `${time.toFixed(3)} seconds`);
    this.#clock.textContent = `${time.toFixed(3)} / ${duration.toFixed(2)} s`;
  }
}
