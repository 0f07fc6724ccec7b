import { Box3, MathUtils, PerspectiveCamera, Sphere, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

/** In radii of the action. */
const DISTANCE = 4;
const MARGIN = 1.08;
const TOWARDS_VIEWER = new Vector3(0.45, -1, 0.38).normalize();

/** @param {Box3} box */
export const sphereAround = (box) => box.getBoundingSphere(new Sphere());

/**
 * The box around what is worth seeing: all that moves, and the fixed shapes unless they dwarf it.
 * @param {{moving: Box3, fixed: Box3}[]} extents
 */
export function actionOf(extents) {
  const [moving, all] = [new Box3(), new Box3()];
  for (const extent of extents) {
    moving.union(extent.moving);
    all.union(extent.moving).union(extent.fixed);
  }
  const [near, wide] = [moving, all].map((box) => sphereAround(box).radius);
  if (wide <= 0) return new Box3(new Vector3(-0.5, -0.5, 0), new Vector3(0.5, 0.5, 1));
  return near > 0 && near < wide / 3 ? moving : all;
}

/** The camera that all views share, orbited by dragging any of them. */
export class SharedCamera {
  #lens = new PerspectiveCamera();
  #controls;
  #radius = 1;
  /** Tangents of the half angles, across and up, that take in the action. */
  #spread = new Vector2(1, 1);

  /** @param {HTMLElement} surface @param {() => void} onChange */
  constructor(surface, onChange) {
    this.#lens.up.set(0, 0, 1);
    const controls = new OrbitControls(this.#lens, surface);
    controls.addEventListener("change", onChange);
    // The wheel and a vertical swipe scroll the page until the user has taken hold of the picture.
    surface.style.touchAction = "pan-y";
    controls.enableZoom = false;
    surface.addEventListener("pointerdown", () => Object.assign(controls, { enableZoom: true }));
    surface.addEventListener("mouseleave", () => Object.assign(controls, { enableZoom: false }));
    this.#controls = controls;
  }

  /** @param {Box3} action */
  frame(action) {
    const { center, radius } = sphereAround(action);
    this.#radius = radius;
    this.#lens.position.copy(center).addScaledVector(TOWARDS_VIEWER, DISTANCE * radius);
    this.#controls.target.copy(center);
    this.#controls.update();
    this.#lens.updateMatrixWorld();
    this.#spread.set(0, 0);
    const { min, max } = action;
    for (let corner = 0; corner < 8; corner++) {
      const point = new Vector3((corner & 1 ? max : min).x, (corner & 2 ? max : min).y, (corner & 4 ? max : min).z);
      const { x, y, z } = this.#lens.worldToLocal(point);
      this.#spread.max(new Vector2(Math.abs(x / z), Math.abs(y / z)));
    }
    this.#controls.dispatchEvent({ type: "change" }); // The spread is new even if the position is not.
  }

  /** The distance to the far side of the action. */
  get reach() {
    return this.#controls.getDistance() + this.#radius;
  }

  /** @param {number} aspect */
  lensFor(aspect) {
    const halfAngle = Math.atan(MARGIN * Math.max(this.#spread.y, this.#spread.x / aspect));
    const depths = { near: this.#controls.getDistance() / 10, far: 3 * this.reach };
    Object.assign(this.#lens, { aspect, fov: MathUtils.radToDeg(2 * halfAngle), ...depths });
    this.#lens.updateProjectionMatrix();
    return this.#lens;
  }

  dispose() {
    this.#controls.dispose();
  }
}
