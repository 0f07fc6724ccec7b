import {
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  Quaternion,
  Vector3,
} from "three";
import { once } from "./materials.js";

/** @import { BufferGeometry } from "three" */

const ALONG = new Vector3(0, 1, 0);
const HEAD_PIXELS = 9;
// It shows through the bodies, because contacts lie between them.
const ink = once(() => new MeshBasicMaterial({ depthTest: false, transparent: true, fog: false }));
const colors = new Map();
/** @param {string} color @returns {Color} */
const parsed = (color) => colors.get(color) ?? colors.set(color, new Color(color)).get(color);

/** Copies of one geometry that runs from y = 0 to 1, with room that grows. */
class Strokes extends Group {
  #mesh;
  #used = 0;

  /** @param {BufferGeometry} geometry @param {number} order Those with a higher one are drawn on top. */
  constructor(geometry, order) {
    super();
    this.renderOrder = order;
    this.#mesh = this.#withRoom(geometry, 64);
  }

  wipe() {
    this.#used = 0;
    this.visible = false;
  }

  /** @param {Vector3} from @param {Vector3} span @param {number} width @param {string} color */
  draw(from, span, width, color) {
    if (this.#used === this.#mesh.instanceMatrix.count) {
      const full = this.#mesh;
      this.#mesh = this.#withRoom(full.geometry, 2 * this.#used);
      this.#mesh.instanceMatrix.array.set(full.instanceMatrix.array);
      this.#mesh.instanceColor?.array.set(full.instanceColor?.array ?? []);
      full.removeFromParent().dispose();
    }
    const mesh = this.#mesh;
    const turn = new Quaternion().setFromUnitVectors(ALONG, span.clone().normalize());
    mesh.setMatrixAt(this.#used, new Matrix4().compose(from, turn, new Vector3(width, span.length(), width)));
    mesh.setColorAt(this.#used, parsed(color));
    mesh.count = ++this.#used;
    for (const changed of [mesh.instanceMatrix, mesh.instanceColor]) if (changed) changed.needsUpdate = true;
    this.visible = true;
  }

  /** @param {BufferGeometry} geometry @param {number} room */
  #withRoom(geometry, room) {
    const mesh = Object.assign(new InstancedMesh(geometry, ink(), room), { frustumCulled: false });
    mesh.setColorAt(0, new Color());
    this.add(mesh);
    return mesh;
  }
}

/** Lines, arrows and dots over a picture, whose widths are in pixels at any scale. */
class Sketch extends Group {
  #lines = new Strokes(new CylinderGeometry(0.5, 0.5, 1, 5, 1, true).translate(0, 0.5, 0), 1);
  #heads = new Strokes(new ConeGeometry(0.5, 1, 8).translate(0, 0.5, 0), 2);
  #dots = new Strokes(new IcosahedronGeometry(0.5, 1), 3);
  #pixel = 1;

  /** @param {number} pixel in metres */
  begin(pixel) {
    this.#pixel = pixel;
    for (const strokes of [this.#lines, this.#heads, this.#dots]) strokes.wipe();
    return this.add(this.#lines, this.#heads, this.#dots);
  }

  /** @param {Vector3} from @param {Vector3} to @param {string} color */
  line(from, to, color, width = 1.5) {
    this.#lines.draw(from, to.clone().sub(from), width * this.#pixel, color);
  }

  /** @param {Vector3} at @param {number} pixels across @param {string} color */
  dot(at, pixels, color) {
    this.#dots.draw(at, ALONG.clone().multiplyScalar(pixels * this.#pixel), pixels * this.#pixel, color);
  }

  /** @param {Vector3} from @param {Vector3} pixels @param {string} color */
  pin(from, pixels, color) {
    this.line(from, from.clone().addScaledVector(pixels, this.#pixel), color);
  }

  /** @param {Vector3} from @param {Vector3} pixels @param {string} color */
  arrow(from, pixels, color, width = 2.5) {
    const length = pixels.length();
    if (!(length >= 1)) return;
    const headLength = Math.min(HEAD_PIXELS, length / 2);
    const direction = pixels.clone().setLength(this.#pixel);
    const neck = from.clone().addScaledVector(direction, length - headLength);
    this.line(from, neck, color, width);
    this.#heads.draw(neck, direction.multiplyScalar(headLength), headLength * this.#pixel, color);
  }
}

/** Views are drawn one after another, so they share one. */
export const sharedSketch = once(() => new Sketch());
