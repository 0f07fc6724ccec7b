import { InstancedMesh, Mesh, Raycaster, Vector2, Vector3 } from "three";
import { Bodies, styleOf } from "./bodies.js";
import { element, swatch } from "./dom.js";
import { Ground } from "./ground.js";
import { drawContacts, drawOutline, drawVelocities, themeFor, tintOf } from "./layers.js";
import { Overlays } from "./overlays.js";
import { ParticleCloud } from "./particles.js";
import { findBody } from "./replay.js";
import { nearestSample } from "./samples.js";
import { sharedSketch } from "./sketch.js";
import { paint } from "./studio.js";
import { formatLength } from "./text.js";
import { colorOf } from "./theme.js";
import { Trails } from "./trails.js";

/** @import { Choices } from "./choices.js" */
/** @import { Variant } from "./replay.js" */
/** @typedef {{time: number, choices: Choices, scales: () => import("./layers.js").Scales, theme: import("./theme.js").Theme}} Moment */

/** The share of a run for which a fault stays pointed out. */
const FAULT_SPAN = 0.1;

/** One picture: a run, and the ghosts over it. */
export class View {
  #canvas = element("canvas", { role: "img" });
  #caption = element("figcaption");
  #scale = element("span", { class: "scale" });
  #faults = element("div", { class: "faults" });
  element = element("figure", { class: "view" }, this.#canvas, this.#caption, this.#faults, this.#scale);
  /** @type {Bodies[]} */
  crowds = [];
  /** @type {ParticleCloud[]} */
  #clouds = [];
  /** @type {Ground[]} */
  #grounds = [];
  /** @type {Trails[] | undefined} */
  #trails;
  #overlays = new Overlays();
  /** @type {import("./camera.js").Shot | undefined} */
  #shot;

  /** @param {Variant[]} variants @param {import("./layout.js").Layout} layout */
  show(variants, layout) {
    const [spare, scenery] = [new Set(this.crowds), new Set()];
    const solidFirst = [...variants].sort((a, b) => Number(a.ghost) - Number(b.ghost));
    this.crowds = solidFirst.map((variant) => {
      const style = styleOf(variant, scenery);
      const crowd = [...spare].find((each) => each.fits(style)) ?? new Bodies(variant, style);
      spare.delete(crowd);
      return Object.assign(crowd, { variant, grid: layout.grid });
    });
    const kept = new Set(this.crowds.flatMap((crowd) => crowd.levels));
    for (const crowd of spare) crowd.release(kept);
    this.#releaseOthers();
    this.#clouds = variants.flatMap((each) =>
      each.particles?.times.length ? [new ParticleCloud(each, each.particles)] : [],
    );
    this.#grounds = this.crowds[0].model.grounds.map((shape) => new Ground(shape));
    this.#canvas.setAttribute("aria-label", `3D view of ${variants.map(({ label }) => label).join(", ")}`);
    this.#caption.replaceChildren(...variants.map(captionOf));
  }

  /** @param {import("./camera.js").SharedCamera} camera @param {Moment} moment */
  draw(camera, moment) {
    const { time, choices, scales, theme } = moment;
    const canvas = this.#canvas;
    const sharpness = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * sharpness));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    for (const crowd of this.crowds) crowd.moveTo(time);
    if (choices.layers.has("trails")) this.#trails ??= this.crowds.map((crowd) => new Trails(crowd));
    const others = [...this.#clouds, ...((choices.layers.has("trails") && this.#trails) || [])];
    for (const other of others) other.showAt(time);
    const shot = camera.shot(canvas.clientWidth, canvas.clientHeight, this.#carried(camera, choices));
    for (const crowd of this.crowds) {
      crowd.showIn(shot, tintOf(crowd, nearestSample(crowd.variant.motion.times, time), choices.layers, scales));
    }
    for (const ground of this.#grounds) ground.spreadUnder(shot, theme);
    const [ground] = this.#grounds;
    this.#scale.textContent = ground ? `grid ${formatLength(ground.spacing)}` : "";
    const sketch = this.#sketch(shot, moment);
    const overlays = this.#overlays.draw(sketch, this.crowds[0], shot, moment);
    const content = [...this.#grounds.map(({ mesh }) => mesh), ...this.crowds, ...others, ...overlays, sketch];
    paint(content, shot, { haze: ground?.haze ?? shot.distance, sky: theme.sky }, canvas);
    this.#shot = shot;
  }

  /** Pick the body under a click, if the click is in this view. @param {MouseEvent} click @param {Choices} choices */
  pickAt({ clientX, clientY }, choices) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    const place = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    if (!this.#shot || Math.max(Math.abs(place.x), Math.abs(place.y)) > 1) return;
    const carried = this.#overlays.jointAt(place, this.#shot, { width, height });
    if (carried >= 0) return choices.pick(this.crowds[0].variant, carried);
    const ray = new Raycaster();
    ray.setFromCamera(place, this.#shot.lens);
    const hits = this.crowds.flatMap((crowd) => crowd.hits(ray).map((hit) => ({ ...hit, variant: crowd.variant })));
    const [nearest] = hits.filter(({ body }) => body >= 0).sort((a, b) => a.distance - b.distance);
    if (nearest || !choices.follow) choices.pick(nearest?.variant ?? this.crowds[0].variant, nearest?.body ?? -1);
  }

  /** Free what the view holds on the GPU. The next `draw` uploads it again. */
  release() {
    for (const crowd of this.crowds) crowd.release();
    this.#overlays.release();
    this.#releaseOthers();
  }

  #releaseOthers() {
    for (const actor of [...this.#clouds, ...(this.#trails ?? [])]) {
      actor.traverse((item) => {
        if (item instanceof InstancedMesh) item.dispose();
        if (item instanceof Mesh) item.geometry.dispose();
      });
    }
    this.#trails = undefined;
  }

  /** @param {import("./camera.js").SharedCamera} camera @param {Choices} choices */
  #carried(camera, { followed }) {
    if (!followed) return new Vector3();
    const [crowd] = this.crowds;
    const body = findBody(crowd.variant, followed);
    const center = body < 0 ? null : crowd.bounds[body].getCenter(new Vector3()).applyMatrix4(crowd.poseOf(body));
    return center && Number.isFinite(center.lengthSq()) ? center : camera.action.getCenter(new Vector3());
  }

  /** @param {import("./camera.js").Shot} shot @param {Moment} moment */
  #sketch(shot, { time, choices, scales, theme }) {
    const sketch = sharedSketch().begin(shot.pixel);
    const [crowd] = this.crowds;
    const { motion, events, duration } = crowd.variant;
    const sample = nearestSample(motion.times, time);
    if (choices.layers.has("contacts")) drawContacts(sketch, crowd, sample, scales(), themeFor(theme, choices.layers));
    if (choices.layers.has("velocities")) drawVelocities(sketch, crowd, sample, scales(), theme);
    const since = (/** @type {number} */ start) => (time - start) / duration + 1e-6;
    const recent = events.filter((event) => event.fault && since(event.time) >= 0 && since(event.time) < FAULT_SPAN);
    const faults = recent.filter((event) => event.time === recent.at(-1)?.time);
    for (const { body } of faults) if (body !== null) drawOutline(sketch, crowd, body, theme.force);
    this.#faults.replaceChildren(...faults.slice(0, 1).map(({ label }) => element("span", {}, label)));
    const picked = findBody(crowd.variant, choices.body);
    if (picked >= 0 && !faults.some(({ body }) => body === picked)) drawOutline(sketch, crowd, picked, theme.ink);
    return sketch;
  }
}

/** A variant's name beside its colour. @param {Variant} variant */
export const labelOf = (variant) => element("span", { class: "label" }, swatch(colorOf(variant)), variant.label);

/** @param {Variant} variant */
function captionOf(variant) {
  const label = labelOf(variant);
  if (variant.world !== undefined) label.append(element("em", {}, `world ${variant.world}`));
  if (variant.ghost) label.append(element("em", {}, "ghost"));
  if (variant.overflow) label.append(element("strong", {}, "rows dropped"));
  return label;
}
