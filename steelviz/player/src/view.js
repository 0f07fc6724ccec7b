import { Color, DirectionalLight, Fog, HemisphereLight, InstancedMesh, Mesh, Scene, Vector3 } from "three";
import { Bodies } from "./bodies.js";
import { element, swatch } from "./dom.js";
import { isEndless } from "./geometry.js";
import { gridSpacing, makeGround } from "./ground.js";
import { ParticleCloud } from "./particles.js";
import { paint } from "./renderer.js";
import { colorOf } from "./theme.js";

/** @import { Variant } from "./replay.js" */

const TOWARDS_SUN = new Vector3(-0.35, -0.6, 1).normalize();

/** One picture: a run, and the ghosts over it. */
export class View {
  #scene = new Scene();
  #fog = new Fog(0);
  #canvas;
  #scale = element("span", { class: "scale" });
  #planes;

  /** @param {Variant[]} variants */
  constructor(variants) {
    this.actors = variants.flatMap((variant) => [
      new Bodies(variant),
      ...(variant.particles && variant.frames ? [new ParticleCloud(variant, variant.particles)] : []),
    ]);
    this.#planes = (variants.find(({ ghost }) => !ghost) ?? variants[0]).shapes.filter(isEndless);
    const names = variants.map(({ label }) => label).join(", ");
    this.#canvas = element("canvas", { role: "img", "aria-label": `3D view of ${names}` });
    const caption = element("figcaption", {}, ...variants.map(labelOf));
    this.element = element("figure", { class: "view" }, this.#canvas, caption, this.#scale);
  }

  /**
   * Set up the ground and the lights around the action.
   * @param {import("three").Sphere} action
   * @param {import("./theme.js").Theme} theme
   */
  stage(action, theme) {
    this.release();
    const sky = new HemisphereLight("#ffffff", "#8a8f99", 1.75);
    sky.position.set(0, 0, 1);
    const sun = sunOver(action);
    const grounds = this.#planes.map((plane) => makeGround(plane, action, theme));
    this.#scene.clear().add(sky, sun, sun.target, ...grounds, ...this.actors);
    this.#scene.background = new Color(theme.sky);
    this.#scene.fog = this.#fog;
    this.#fog.color.set(theme.sky);
    this.#scale.textContent = grounds.length ? `grid ${lengthText(gridSpacing(action))}` : "";
  }

  /** @param {number} time @param {import("./camera.js").SharedCamera} camera */
  draw(time, camera) {
    const canvas = this.#canvas;
    const sharpness = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * sharpness));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    for (const actor of this.actors) actor.showAt(time);
    const lens = camera.lensFor(width / height);
    this.#fog.near = camera.reach;
    this.#fog.far = 2.5 * camera.reach;
    paint(this.#scene, lens, canvas);
  }

  /** Free what the view holds on the GPU. The next `draw` uploads it again. */
  release() {
    this.#scene.traverse((item) => {
      if (item instanceof DirectionalLight) {
        item.dispose();
        item.shadow.map = null;
      }
      if (item instanceof InstancedMesh) item.dispose();
      if (item instanceof Mesh) {
        item.geometry.dispose();
        item.material.map?.dispose();
        item.material.dispose();
      }
    });
  }
}

/** @param {import("three").Sphere} action */
function sunOver({ center, radius }) {
  const sun = new DirectionalLight("#ffffff", 1.75);
  sun.position.copy(center).addScaledVector(TOWARDS_SUN, 4 * radius);
  sun.target.position.copy(center);
  sun.castShadow = true;
  const half = 1.3 * radius;
  Object.assign(sun.shadow.camera, {
    left: -half,
    right: half,
    bottom: -half,
    top: half,
    near: radius,
    far: 12 * radius,
  });
  sun.shadow.mapSize.setScalar(1024);
  sun.shadow.radius = 3;
  sun.shadow.normalBias = radius / 80;
  return sun;
}

/** @param {Variant} variant */
function labelOf(variant) {
  const label = element("span", { class: "label" }, swatch(colorOf(variant)), variant.label);
  if (variant.ghost) label.append(element("em", {}, "ghost"));
  if (variant.overflow) label.append(element("strong", {}, "rows dropped"));
  return label;
}

/** @param {number} metres */
function lengthText(metres) {
  const [unit, size] = metres >= 1 ? ["m", 1] : metres >= 0.0099 ? ["cm", 0.01] : ["mm", 0.001];
  return `${Number((metres / size).toPrecision(1))} ${unit}`;
}
