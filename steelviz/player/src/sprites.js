// Shapes of a few pixels, each as one quad that faces the camera. They are all one plain mesh, because without a GPU
// an instance costs as much as a draw call.

import { BufferAttribute, BufferGeometry, DoubleSide, DynamicDrawUsage, Mesh, MeshBasicMaterial } from "three";
import { once } from "./materials.js";

/** @import { Color, Vector3 } from "three" */

/** The light on a quad's upper and lower edge, near to what the lamps give a solid. */
const [TOP, BOTTOM] = [0.95, 0.5];
const CORNERS = [0, 1, 3, 0, 3, 2];

const flat = once(
  (/** @type {number} */ opacity) =>
    new MeshBasicMaterial({
      vertexColors: true,
      side: DoubleSide,
      fog: false,
      opacity,
      transparent: opacity < 1,
      depthWrite: opacity === 1,
      forceSinglePass: true,
    }),
);

export class Sprites extends Mesh {
  /** @type {BufferAttribute} */
  #points;
  /** @type {BufferAttribute} */
  #colors;
  #used = 0;

  /** @param {number} room @param {number} opacity */
  constructor(room, opacity) {
    super(new BufferGeometry(), flat(opacity));
    const attribute = () => new BufferAttribute(new Float32Array(12 * room), 3).setUsage(DynamicDrawUsage);
    [this.#points, this.#colors] = [attribute(), attribute()];
    const corners = new Uint32Array(6 * room);
    for (let at = 0; at < corners.length; at++) corners[at] = 4 * Math.floor(at / 6) + CORNERS[at % 6];
    this.geometry.setAttribute("position", this.#points).setAttribute("color", this.#colors);
    this.geometry.setIndex(new BufferAttribute(corners, 1));
    this.frustumCulled = false;
  }

  /**
   * Add the parallelogram that has the same second moments on the screen as a box does.
   * @param {number[]} pose The box's matrix.
   * @param {Vector3} center In the world.
   * @param {Vector3} half Its half extents.
   * @param {number[]} lens The camera's matrix.
   * @param {Color} color
   */
  put(pose, center, half, lens, color) {
    let [xx, xy, yy] = [0, 0, 0];
    for (let axis = 0; axis < 3; axis++) {
      const at = 4 * axis;
      const length = half.getComponent(axis);
      const x = length * (pose[at] * lens[0] + pose[at + 1] * lens[1] + pose[at + 2] * lens[2]);
      const y = length * (pose[at] * lens[4] + pose[at + 1] * lens[5] + pose[at + 2] * lens[6]);
      xx += x * x;
      xy += x * y;
      yy += y * y;
    }
    const height = Math.sqrt(yy);
    const lean = xy / height || 0;
    const width = Math.sqrt(Math.max(0, xx - lean * lean));
    const points = this.#points.array;
    const colors = this.#colors.array;
    for (let corner = 0, at = 12 * this.#used++; corner < 4; corner++, at += 3) {
      const up = corner < 2 ? -1 : 1;
      const x = (corner & 1 ? width : -width) + up * lean;
      const y = up * height;
      const light = up > 0 ? TOP : BOTTOM;
      points[at] = center.x + x * lens[0] + y * lens[4];
      points[at + 1] = center.y + x * lens[1] + y * lens[5];
      points[at + 2] = center.z + x * lens[2] + y * lens[6];
      colors[at] = light * color.r;
      colors[at + 1] = light * color.g;
      colors[at + 2] = light * color.b;
    }
  }

  /** Show those that were put since the last call. */
  flush() {
    this.visible = this.#used > 0;
    this.geometry.setDrawRange(0, 6 * this.#used);
    this.#points.needsUpdate = this.#colors.needsUpdate = true;
    this.#used = 0;
  }
}
