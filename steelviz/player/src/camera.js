import { Box2, Box3, MathUtils, PerspectiveCamera, Sphere, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { palette } from "./theme.js";

/** In radii of what is framed. */
const DISTANCE = 4.5;
const MARGIN = 1.1;
/** A new run that reaches less of the way to the picture's edge than this is framed again. */
const LEAST_FILL = 0.62;
/** A grid of worlds is seen from higher up, so that its rows do not hide each other. */
const ABOVE_WORLDS = new Vector3(0.2, -1, 0.72).normalize();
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
  #aspect = 1;
  /** @type {Vector3[]} Those that it was last asked to show. */
  #points = [];
  /** Around what moves, and the scenery by it. */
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

  /** Fill the picture with these points, from the usual side. @param {Vector3[]} points @param {number} worlds */
  frame(points, worlds = 1) {
    this.#fit(points, worlds > 3 ? ABOVE_WORLDS : TOWARDS_VIEWER);
    this.isHeld = false;
  }

  /**
   * For a new run. The camera stays if it can, since that makes the change easier to see.
   * @param {Vector3[]} points @param {number} worlds
   * @param {boolean} mayCloseIn
   */
  keepInView(points, worlds, mayCloseIn) {
    const [before, now] = [this.#seen(this.#points), this.#seen(points)];
    const picture = new Box2(new Vector2(-1, -1), new Vector2(1, 1));
    const fill = Math.max(...now.getSize(new Vector2())) / 2;
    this.#points = points;
    if (!this.isHeld) {
      if (!picture.containsBox(now) || (mayCloseIn && fill < LEAST_FILL)) this.frame(points, worlds);
    } else if (picture.containsBox(before) ? !picture.containsBox(now) : !picture.intersectsBox(now)) {
      // One who has zoomed in on a detail is left there. Any other keeps the side that they chose.
      this.#fit(points, this.#lens.position.clone().sub(this.#controls.target).normalize());
    }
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
    this.#aspect = aspect;
    const slope = this.#slope;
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

  /** The width over the height of what is framed. */
  get shape() {
    return this.#spread.x / this.#spread.y;
  }

  /** The tangent of half the picture's height. */
  get #slope() {
    return MARGIN * Math.max(this.#spread.y, this.#spread.x / this.#aspect);
  }

  /** The box around the points' tangents, across and up. @param {Vector3[]} points */
  #tangents(points) {
    const [box, point, tangent] = [new Box2(), new Vector3(), new Vector2()];
    this.#lens.updateMatrixWorld();
    for (const each of points) {
      const { x, y, z } = point.copy(each).applyMatrix4(this.#lens.matrixWorldInverse);
      box.expandByPoint(tangent.set(x, y).divideScalar(Math.max(-z, 1e-30)));
    }
    return box;
  }

  /** The same, with the picture's edges at ±1. @param {Vector3[]} points */
  #seen(points) {
    const [box, edge] = [this.#tangents(points), new Vector2(this.#aspect, 1).multiplyScalar(this.#slope)];
    return box.set(box.min.divide(edge), box.max.divide(edge));
  }

  /** @param {Vector3[]} points @param {Vector3} towardsViewer */
  #fit(points, towardsViewer) {
    const { center, radius } = sphereAround(new Box3().setFromPoints(points));
    const distance = DISTANCE * radius;
    // Perspective puts the middle of the box off the middle of its picture, which a few moves sideways mend.
    for (let round = 0; round < 3; round++) {
      this.#lens.position.copy(center).addScaledVector(towardsViewer, distance);
      this.#lens.lookAt(center);
      this.#controls.target.copy(center);
      const { min, max } = this.#tangents(points);
      this.#spread.set(Math.max(-min.x, max.x, 1e-3), Math.max(-min.y, max.y, 1e-3));
      const aside = new Vector3(min.x + max.x, min.y + max.y, 0).multiplyScalar(distance / 2);
      center.add(aside.applyQuaternion(this.#lens.quaternion));
    }
    this.#points = points;
    this.#controls.update();
    this.#controls.dispatchEvent({ type: "change" }); // The spread is new even if the position is not.
  }
}
