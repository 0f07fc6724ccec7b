import { InstancedMesh, Mesh, Raycaster, Vector2, Vector3 } from "three";
import { Bodies, styleOf } from "./bodies.js";
import { element, swatch } from "./dom.js";
import { faultsAt } from "./faults.js";
import { Ground } from "./ground.js";
import { drawContacts, drawOutline, drawVelocities, themeFor, tintOf } from "./layers.js";
import { Overlays } from "./overlays.js";
import { ParticleCloud } from "./particles.js";
import { findBody } from "./replay.js";
import { nearestSample } from "./samples.js";
import { sharedSketch } from "./sketch.js";
import { paint } from "./studio.js";
import { colorOf } from "./theme.js";
import { Trails } from "./trails.js";
import { WorldMarks } from "./worldmarks.js";
import { nameOfWorld } from "./worldpicker.js";

/** @import { Choices } from "./choices.js" */
/** @import { Variant } from "./replay.js" */
/** @typedef {{time: number, choices: Choices, scales: () => import("./layers.js").Scales, theme: import("./theme.js").Theme}} Moment */

/** One picture: a run, and the ghosts over it. */
export class View {
  #canvas = element("canvas", { role: "img" });
  #caption = element("figcaption");
  element = element("figure", { class: "view" }, this.#caption, this.#canvas);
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
  /** @type {WorldMarks | undefined} */
  #marks;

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
    const kept = new Set(this.crowds.flatMap((crowd) => crowd.assets));
    for (const crowd of spare) crowd.release(kept);
    this.#releaseOthers();
    this.#clouds = variants.flatMap((each) =>
      each.particles?.times.length ? [new ParticleCloud(each, each.particles)] : [],
    );
    this.#grounds = this.crowds[0].model.grounds.map((shape) => new Ground(shape));
    this.#canvas.setAttribute("aria-label", `3D view of ${variants.map(({ label }) => label).join(", ")}`);
    this.#caption.replaceChildren(...variants.map(captionOf));
    this.#marks = layout.places.length ? new WorldMarks(this.crowds[0], layout) : undefined;
    const [sick, all] = [this.#marks?.sick.size, this.crowds[0].model.worlds].map((n) => n?.toLocaleString("en"));
    if (this.#marks?.sick.size) this.#caption.append(element("strong", {}, `${sick} of ${all} worlds sick`));
  }

  /** The side of a cell of the ground's grid in the last picture, in metres. */
  get gridSpacing() {
    return this.#grounds.at(0)?.spacing;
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
    this.#marks?.showIn(shot, { width: canvas.clientWidth, height: canvas.clientHeight }, moment);
    const sketch = this.#sketch(shot, moment);
    const overlays = this.#overlays.draw(sketch, this.crowds[0], shot, moment);
    const content = [...this.#grounds.map(({ mesh }) => mesh), ...this.crowds, ...others, ...overlays, sketch];
    paint(
      this.#marks ? [...content, this.#marks] : content,
      shot,
      { haze: ground?.haze ?? shot.distance, sky: theme.sky },
      canvas,
    );
    this.#shot = shot;
  }

  /** Name the world under the pointer, in a tooltip. @param {MouseEvent} pointer */
  pointAt(pointer) {
    const world = this.#worldAt(pointer, true);
    const name = world === undefined ? "" : nameOfWorld(world, this.#marks?.sick.get(world));
    this.#canvas.title = name && `${name}. Double-click to show it alone.`;
  }

  /** Pick the body under a click in this view. A click on a world's number, or two on the world, show it alone. @param {MouseEvent} click @param {Choices} choices */
  pickAt(click, choices) {
    const { clientX, clientY } = click;
    const world = this.#worldAt(click, click.detail > 1);
    if (world !== undefined) return choices.showWorld(world);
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

  /** @param {MouseEvent} pointer @param {boolean} anywhere In the world, and not only on its number. */
  #worldAt({ clientX, clientY }, anywhere) {
    if (!this.#marks) return undefined;
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    const point = { x: clientX - left - width / 2, y: top + height / 2 - clientY };
    if (Math.abs(point.x) > width / 2 || Math.abs(point.y) > height / 2) return undefined;
    return anywhere ? this.#marks.worldAt(point) : this.#marks.numberAt(point);
  }

  #releaseOthers() {
    this.#marks?.release();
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
    const { motion } = crowd.variant;
    const sample = nearestSample(motion.times, time);
    if (choices.layers.has("contacts")) drawContacts(sketch, crowd, sample, scales(), themeFor(theme, choices.layers));
    if (choices.layers.has("velocities")) drawVelocities(sketch, crowd, sample, scales(), theme);
    const latest = faultsAt(crowd.variant, time);
    const faults = latest.areNew ? latest.faults : [];
    for (const { body } of faults) if (body !== null) drawOutline(sketch, crowd, body, theme.force);
    const picked = findBody(crowd.variant, choices.body);
    if (picked >= 0 && !faults.some(({ body }) => body === picked)) drawOutline(sketch, crowd, picked, theme.ink);
    return sketch;
  }
}

/** A variant's name beside its colour. @param {Variant} variant */
export const labelOf = (variant) =>
  element("span", { class: "label" }, swatch(colorOf(variant)), element("span", { class: "name" }, variant.label));

/** @param {Variant} variant */
function captionOf(variant) {
  const label = labelOf(variant);
  if (variant.world !== undefined) label.append(element("em", {}, `world ${variant.world}`));
  if (variant.symptoms?.size) label.append(element("strong", {}, [...variant.symptoms].join(", ")));
  if (variant.ghost) label.append(element("em", {}, "ghost"));
  if (variant.overflow) label.append(element("strong", {}, "rows dropped"));
  return label;
}
