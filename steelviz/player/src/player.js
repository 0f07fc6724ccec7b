// The player: the one entry point for notebooks, single pages and the site.

import uplotStyle from "uplot/dist/uPlot.min.css";
import { actionOf, SharedCamera, sphereAround } from "./camera.js";
import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { layOut } from "./layout.js";
import playerStyle from "./player.css";
import { sharedRenderer } from "./renderer.js";
import { arrange, decodeReplay } from "./replay.js";
import { themeAround } from "./theme.js";
import { Timeline } from "./timeline.js";
import { Transport } from "./transport.js";
import { View } from "./view.js";

const NO_WEBGL =
  "The 3D view needs WebGL 2, which this browser has switched off. Turn on hardware acceleration " +
  "in its settings, or try another browser. The chart works without.";
/** After a stall, go on from where the picture was. */
const LONGEST_TICK = 0.1;

export class Player {
  #host = element("div", { class: "steelviz-player", "data-lm-suppress-shortcuts": "true" });
  #stage = element("div", { class: "views" });
  #notes = element("ul", { class: "notes" });
  #timeline = new Timeline();
  #chart = new Chart(this.#timeline);
  #transport = new Transport(this.#timeline, () => this.#camera.frame(this.#action));
  #camera;
  #visibility = new IntersectionObserver((changes) => this.#setVisible(changes[changes.length - 1].isIntersecting));
  /** @type {View[]} */
  #views = [];
  /** @type {import("./replay.js").Replay} */
  #replay = { variants: [], duration: 0 };
  #action = actionOf([]);
  /** @type {import("./theme.js").Theme | null} The theme that the views and the chart are set up for. */
  #theme = null;
  /** What the screen shows. Nothing is drawn while it stays the same. */
  #shown = "";
  #animation = 0;

  /**
   * Add a player to `parent`, and start it.
   * @param {Element} parent
   * @param {unknown} json a replay file's content
   */
  constructor(parent, json) {
    const stage = sharedRenderer() ? this.#stage : element("p", { class: "trouble", role: "alert" }, NO_WEBGL);
    this.#host
      .attachShadow({ mode: "open" })
      .append(
        element("style", {}, uplotStyle, playerStyle),
        element("div", { class: "player" }, stage, this.#transport.element, this.#chart.element, this.#notes),
      );
    this.#camera = new SharedCamera(this.#stage, () => this.#invalidate());
    this.#timeline.playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.load(json);
    this.#camera.frame(this.#action);
    parent.append(this.#host);
    this.#visibility.observe(this.#host);
  }

  /**
   * Show another replay under the same camera. A playing one starts over; a paused one keeps its time.
   * @param {unknown} json
   */
  load(json) {
    const replay = decodeReplay(json);
    this.#release();
    this.#replay = replay;
    this.#views = arrange(replay.variants).map((variants) => new View(variants));
    this.#action = layOut(this.#views, replay);
    this.#stage.replaceChildren(...this.#views.map((view) => view.element));
    this.#notes.replaceChildren(
      ...replay.variants.flatMap(({ label, notes }) =>
        notes.map((note) => element("li", {}, replay.variants.length > 1 ? `${label}: ${note}` : note)),
      ),
    );
    this.#timeline.duration = replay.duration;
    this.#timeline.seek(this.#timeline.playing ? 0 : this.#timeline.time);
  }

  dispose() {
    this.#visibility.disconnect();
    this.#setVisible(false);
    this.#camera.dispose();
    this.#host.remove();
  }

  /**
   * A notebook drops an output without telling it. So a player that is out of sight holds no timer, no
   * listener on the page and no GPU memory, and can simply be collected.
   * @param {boolean} visible
   */
  #setVisible(visible) {
    cancelAnimationFrame(this.#animation);
    if (!visible) return this.#release();
    let last = performance.now();
    const tick = () => {
      const now = performance.now();
      this.#animation = requestAnimationFrame(tick);
      this.#timeline.advance(Math.min((now - last) / 1000, LONGEST_TICK));
      last = now;
      this.#refresh();
    };
    tick();
  }

  #refresh() {
    const theme = themeAround(this.#host);
    if (theme !== this.#theme) {
      this.#theme = theme;
      this.#host.dataset.theme = theme.name;
      for (const view of this.#views) view.stage(sphereAround(this.#action), theme);
      this.#chart.show(this.#replay, theme);
      this.#invalidate();
    }
    const { time, playing } = this.#timeline;
    const wanted = [time, playing, this.#host.clientWidth, this.#stage.clientHeight, devicePixelRatio].join();
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    this.#transport.update();
    this.#chart.update();
    for (const view of this.#views) view.draw(time, this.#camera);
  }

  #invalidate() {
    this.#shown = "";
  }

  #release() {
    for (const view of this.#views) view.release();
    this.#chart.release();
    this.#theme = null;
  }
}
