import { Box3, MathUtils, PerspectiveCamera, Sphere, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { palette } from "./theme.js";

/** In radii of what is framed. */
const DISTANCE = 4;
const MARGIN = 1.08;
const TOWARDS_VIEWER = new Vector3(...palette.towardsViewer).normalize();

/**
 * @typedef {object} Shot
 * @property {PerspectiveCamera} lens
 * @property {number} distance To what it looks at.
 * @property {Sphere} lit Where shadows are needed.
 * @property {number} pixel The size of a CSS pixel there, in metres.
 */

/** @param {Box3} box */
export const sphereAround = (box) => box.getBoundingSphere(new Sphere());

/** The camera that all views share, orbited by dragging any of them. */
export class SharedCamera {
  #lens = new PerspectiveCamera();
  #controls;
  #surface;
  /** Tangents of the half angles, across and up, that take in what is framed. */
  #spread = new Vector2(1, 1);
  /** Everything that moves. */
  action = new Box3();
  /** Whether the user has moved it since it was framed. */
  isHeld = false;

  /** @param {HTMLElement} surface @param {() => void} onChange */
  constructor(surface, onChange) {
    this.#lens.up.set(0, 0, 1);
    const controls = new OrbitControls(this.#lens);
    controls.addEventListener("change", onChange);
    controls.addEventListener("start", () => Object.assign(this, { isHeld: true }));
    // The wheel scrolls the page until the user has taken hold of the picture.
    controls.enableZoom = false;
    surface.addEventListener("pointerdown", () => Object.assign(controls, { enableZoom: true }));
    surface.addEventListener("mouseleave", () => Object.assign(controls, { enableZoom: false }));
    this.#controls = controls;
    this.#surface = surface;
  }

  /** The controls listen on the whole document, which would keep a dropped player alive. @param {boolean} isOn */
  listen(isOn) {
    if (this.#controls.domElement) this.#controls.disconnect();
    if (isOn) this.#controls.connect(this.#surface);
    this.#surface.style.touchAction = "pan-y"; // A vertical swipe scrolls the page.
  }

  /** @param {Box3} box */
  frame(box) {
    const { center, radius } = sphereAround(box);
    this.#lens.position.copy(center).addScaledVector(TOWARDS_VIEWER, DISTANCE * radius);
    this.#controls.target.copy(center);
    this.#controls.update();
    this.#lens.updateMatrixWorld();
    this.#spread.set(0, 0);
    const { min, max } = box;
    for (let corner = 0; corner < 8; corner++) {
      const point = new Vector3((corner & 1 ? max : min).x, (corner & 2 ? max : min).y, (corner & 4 ? max : min).z);
      const { x, y, z } = this.#lens.worldToLocal(point);
      this.#spread.max(new Vector2(Math.abs(x / z), Math.abs(y / z)));
    }
    this.isHeld = false;
    this.#controls.dispatchEvent({ type: "change" }); // The spread is new even if the position is not.
  }

  /** @param {number} left radians @param {number} up radians @param {number} factor on the distance */
  move(left, up, factor = 1) {
    this.#controls.rotateLeft(left);
    this.#controls.rotateUp(up);
    this.#controls.dollyIn(factor);
    this.isHeld = true;
  }

  /**
   * @param {number} width in CSS pixels
   * @param {number} height
   * @param {Vector3} carried Where a followed body has taken the camera.
   * @returns {Shot}
   */
  shot(width, height, carried) {
    const [aspect, distance, action] = [width / height, this.#controls.getDistance(), sphereAround(this.action)];
    const slope = MARGIN * Math.max(this.#spread.y, this.#spread.x / aspect);
    const depths = { near: distance / 10, far: 10 * (distance + action.radius) };
    const lens = Object.assign(this.#lens.clone(), {
      aspect,
      fov: MathUtils.radToDeg(2 * Math.atan(slope)),
      ...depths,
    });
    lens.position.add(carried);
    lens.updateProjectionMatrix();
    lens.updateMatrixWorld();
    const center = this.#controls.target.clone().add(carried);
    const lit = new Sphere(center, Math.min(1.3 * action.radius + center.distanceTo(action.center), distance));
    return { lens, distance, lit, pixel: (2 * slope * distance) / height };
  }
}
