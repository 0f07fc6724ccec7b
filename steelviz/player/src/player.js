// The player: the one entry point for notebooks, single pages and the site.

import uplotStyle from "uplot/dist/uPlot.min.css";
import { Chart } from "./chart.js";
import { Choices } from "./choices.js";
import { element } from "./dom.js";
import { Footer } from "./footer.js";
import inspectorStyle from "./inspect.css";
import { Inspector } from "./inspector.js";
import { listenToKeys } from "./keyboard.js";
import playerStyle from "./player.css";
import { decodeReplay } from "./replay.js";
import { Stage } from "./stage.js";
import { sharedRenderer } from "./studio.js";
import { themeAround } from "./theme.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";
import { VideoButton } from "./video.js";
import { inWorld, worldCount } from "./worlds.js";

export { readReplayFile } from "./reader.js";

/**
 * For a replay that is still being computed, or that is one of a series.
 * @typedef {object} Progress
 * @property {number} [run] While it stays the same, a new replay is more of the old one.
 * @property {number} [seconds] How long it will be.
 * @property {number} [ready] How much of that there is so far.
 */

const NO_WEBGL =
  "The 3D view needs WebGL 2, which this browser has switched off. Turn on hardware acceleration " +
  "in its settings, or try another browser. The chart works without.";
/** After a stall, go on from where the picture was. */
const LONGEST_TICK = 0.1;

export class Player {
  #host = element("div", { class: "steelviz-player" });
  #timeline = new Timeline();
  #choices = new Choices();
  #chart = new Chart(this.#timeline);
  #transport = new Transport(this.#timeline, this.#choices);
  #inspector = new Inspector(this.#timeline, this.#choices);
  #caption = element("p", { class: "caption" });
  #video = new VideoButton({
    timeline: this.#timeline,
    parts: () => [this.#caption, this.#stage.element, this.#stage.faults.element, this.#toolbar.key],
    draw: () => this.#refresh(),
  });
  #stage;
  #toolbar;
  #footer;
  #visibility = new IntersectionObserver((changes) => this.#setVisible(changes[changes.length - 1].isIntersecting));
  /** @type {import("./replay.js").Variant[]} */
  #variants = [];
  /** @type {import("./replay.js").Variant[]} The same, with only the world that is on show. */
  #inWorld = [];
  /** @type {number | null} The world that the views and the marks are made for. */
  #world = null;
  /** @type {import("./replay.js").Opening | undefined} */
  #opening;
  /** @type {{run?: number} | null} Of the replay on show. */
  #progress = null;
  /** @type {(() => void) | null} Fills the controls and the tables, which wait until a new run's picture is up. */
  #pending = null;
  #hasJustDrawn = false;
  /** @type {import("./theme.js").Theme | null} The theme that the chart is drawn in. */
  #theme = null;
  /** What the screen shows. Nothing is drawn while it stays the same. */
  #shown = "";
  #isVisible = false;
  #animation = 0;
  /** Called after each new picture. */
  onChange = () => {};

  /**
   * Add a player to `parent`, and start it.
   * @param {Element} parent
   * @param {unknown} json a replay file's content
   * @param {Progress} progress
   */
  constructor(parent, json, progress = {}) {
    const frame = element("div", { class: "player", tabindex: "0", role: "group", "aria-label": "Replay" });
    this.#host
      .attachShadow({ mode: "open" })
      .append(element("style", {}, uplotStyle, playerStyle, inspectorStyle), frame);
    this.#stage = new Stage(this.#choices, () => this.#invalidate());
    const actions = {
      resetView: () => this.#stage.resetView(),
      toggleFullScreen: () => this.#toggleFullScreen(),
      toggleFollowing: () => this.#toolbar.toggleFollowing(),
    };
    this.#toolbar = new Toolbar(this.#choices, actions, this.#video.element);
    this.#footer = new Footer(this.#stage.scale);
    frame.append(
      this.#caption,
      this.#stage.element,
      this.#stage.faults.element,
      this.#transport.element,
      this.#toolbar.element,
      this.#video.trouble,
      this.#inspector.element,
      this.#chart.element,
      this.#footer.element,
    );
    if (!sharedRenderer()) this.#stage.element.replaceWith(element("p", { class: "trouble", role: "alert" }, NO_WEBGL));
    this.#video.element.hidden = !sharedRenderer();
    listenToKeys(frame, { timeline: this.#timeline, choices: this.#choices, camera: this.#stage.camera, actions });
    this.#stage.element.addEventListener("pointerup", () => frame.focus({ preventScroll: true }));
    this.#timeline.playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.load(json, progress);
    parent.append(this.#host);
    this.#visibility.observe(this.#host);
  }

  /**
   * Decode and measure a replay without showing it, so that `load` has little left to do. That holds for as long as
   * the caller keeps `json`, and for shallow copies of its variants too.
   * @param {unknown} json
   */
  prepare(json) {
    const { variants } = decodeReplay(json);
    const world = (this.#choices.world ?? 0) < worldCount(variants) ? this.#choices.world : null;
    this.#stage.prepare(variants.map((variant) => inWorld(variant, world)));
  }

  /**
   * Show another replay, and draw it before this returns. The camera stays unless the new run needs it to move.
   * A playing one starts over; a paused one keeps its time.
   * @param {unknown} json
   * @param {Progress} progress
   */
  load(json, { run, seconds = 0, ready = Number.POSITIVE_INFINITY } = {}) {
    const { variants, duration, opening } = decodeReplay(json);
    this.#video.cancel();
    const timeline = this.#timeline;
    const isFirst = !this.#progress;
    const continues = run !== undefined && run === this.#progress?.run;
    this.#progress = { run };
    if (isFirst) {
      Object.assign(this.#choices, { layers: new Set(opening.layers), overlay: opening.overlay });
      this.#choices.world = opening.world ?? null;
      timeline.speed = opening.speed;
    }
    if ((this.#choices.world ?? 0) >= worldCount(variants)) this.#choices.showWorld(null);
    this.#variants = variants;
    this.#opening = opening;
    Object.assign(timeline, { duration: Math.max(duration, seconds), ready });
    timeline.setStops(variants.map(({ motion }) => motion.times));
    if (timeline.playing && !isFirst && !continues) timeline.startOver();
    else timeline.time = Math.min(timeline.time, timeline.duration);
    if (isFirst && typeof opening.time === "number") timeline.pauseAt(opening.time);
    this.#showWorld();
    if (isFirst) this.#stage.resetView();
    else this.#stage.keepInView(ready >= timeline.duration);
    this.#pending = () => {
      const noted = variants.filter(({ ghost }) => !ghost || run === undefined);
      this.#footer.show(variants, noted);
      this.#showControls();
      this.#theme = null;
    };
    this.#hasJustDrawn = this.#isVisible;
    if (!this.#isVisible) return this.#catchUp();
    this.#stage.draw(timeline.time, this.#theme ?? themeAround(this.#host));
    this.onChange();
  }

  /** Where it is paused, or null while it plays. */
  get pausedAt() {
    return this.#timeline.playing ? null : this.#timeline.time;
  }

  /** @param {number} time */
  pauseAt(time) {
    this.#timeline.pauseAt(time);
  }

  /** Chart this metric, in this replay and in later ones. @param {string} name Without its unit. */
  showChart(name) {
    this.#chart.prefer(name);
    this.#theme = null;
  }

  dispose() {
    this.#video.cancel();
    this.#visibility.disconnect();
    this.#setVisible(false);
    this.#host.remove();
  }

  /**
   * A notebook drops an output without telling it. So a player that is out of sight holds no timer, no
   * listener on the page and no GPU memory, and can simply be collected.
   * @param {boolean} isVisible
   */
  #setVisible(isVisible) {
    cancelAnimationFrame(this.#animation);
    this.#isVisible = isVisible;
    this.#stage.camera.listen(isVisible);
    if (!isVisible) {
      this.#stage.release();
      this.#chart.release();
      this.#inspector.release();
      this.#theme = null;
      return;
    }
    let last = performance.now();
    const tick = () => {
      const now = performance.now();
      this.#animation = requestAnimationFrame(tick);
      this.#timeline.advance(Math.min((now - last) / 1000, LONGEST_TICK));
      last = now;
      // This frame belongs to the picture that `load` drew.
      if (this.#hasJustDrawn) this.#hasJustDrawn = false;
      else this.#refresh();
    };
    tick();
  }

  #showWorld() {
    const { world } = this.#choices;
    this.#inWorld = this.#variants.map((variant) => inWorld(variant, world));
    this.#world = world;
    this.#stage.show(this.#inWorld);
  }

  #showControls() {
    const world = this.#world;
    this.#transport.show(this.#inWorld);
    this.#toolbar.show(this.#inWorld, this.#variants);
    // A caption that is about one world would mislead over another.
    const isAboutAnother = world !== null && (this.#opening?.world ?? world) !== world;
    this.#caption.textContent = isAboutAnother ? "" : (this.#opening?.caption ?? "");
  }

  #catchUp() {
    this.#pending?.();
    this.#pending = null;
  }

  #refresh() {
    this.#catchUp();
    if (this.#choices.world !== this.#world) {
      this.#showWorld();
      this.#showControls();
      this.#stage.resetView();
    }
    const theme = themeAround(this.#host);
    if (theme !== this.#theme) {
      this.#theme = theme;
      this.#host.dataset.theme = theme.name;
      this.#chart.show(this.#variants, theme);
      this.#inspector.show(this.#variants, theme);
      this.#invalidate();
    }
    const { clientWidth, clientHeight } = this.#stage.element;
    const wanted = [this.#timeline, this.#choices, this.#host.clientWidth, clientWidth, clientHeight, devicePixelRatio];
    if (wanted.join() === this.#shown) return;
    const { time } = this.#timeline;
    this.#transport.update();
    this.#toolbar.update(this.#stage.scales, theme);
    this.#inspector.update();
    this.#chart.update();
    this.#stage.draw(time, theme);
    this.#shown = wanted.join();
    this.onChange();
  }

  #invalidate() {
    this.#shown = "";
  }

  #toggleFullScreen() {
    if (this.#host.matches(":fullscreen")) document.exitFullscreen();
    else if (document.fullscreenEnabled) this.#host.requestFullscreen();
  }
}

/** Add a player to `parent`, or else say there why not. @param {Element} parent @param {string} text A replay's JSON. */
export function mount(parent, text) {
  try {
    new Player(parent, JSON.parse(text));
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace(/\.$/, "") : error;
    parent.append(element("p", { role: "alert" }, `This replay could not be loaded: ${cause}. Export it again.`));
  }
}
