// Tethers, and the arrowheads that drift on conveyors. `steelviz/pictures/fixtures.py` does the same for stills.

import { CylinderGeometry, InstancedMesh, Matrix4, Quaternion, Vector3 } from "three";
import { surface } from "./materials.js";
import { palette } from "./theme.js";

/**
 * @typedef {{b: number, w?: number, anchor: number[], point: number[], length: number}} Tether
 * @typedef {{b: number, w?: number, normal: number[], spacing: number, marks: number[][][]}} Conveyor
 * @typedef {(body: number, world: number) => Matrix4} Frames Where a body, or with −1 a world, is drawn now.
 * @typedef {[Vector3, Vector3, number]} Stroke Its two ends, and its radius.
 */

const PIECES = 16;
const UP = new Vector3(0, 0, 1);

/** A slack cord hangs as a parabola of about its length. @param {Tether} tether @param {Frames} frames */
function cordOf({ b, w = 0, anchor, point, length }, frames) {
  const from = new Vector3(...anchor).applyMatrix4(frames(-1, w));
  const to = new Vector3(...point).applyMatrix4(frames(b, w));
  const span = from.distanceTo(to);
  const slack = Math.max(0, length - span);
  const sag = Math.sqrt((3 * span * slack) / 8 + slack ** 2 / 4);
  const at = (/** @type {number} */ share) =>
    new Vector3().lerpVectors(from, to, share).addScaledVector(UP, -4 * sag * share * (1 - share));
  const radius = (length || span) / 200;
  return Array.from(
    { length: PIECES },
    (_, i) => /** @type {Stroke} */ ([at(i / PIECES), at((i + 1) / PIECES), radius]),
  );
}

/** @param {Conveyor} conveyor @param {Frames} frames @param {number} time @returns {Stroke[]} */
function arrowheadsOf({ b, w = 0, normal, spacing, marks }, frames, time) {
  const frame = frames(b, w);
  const period = spacing / Math.max(...marks.map(([, velocity]) => Math.hypot(...velocity)));
  const drift = Number.isFinite(period) ? (time % period) - period / 2 : 0;
  return marks.flatMap(([point, velocity]) => {
    const middle = new Vector3(...point).addScaledVector(new Vector3(...velocity), drift);
    const ahead = new Vector3(...velocity).setLength(spacing / 16);
    const aside = new Vector3(...normal).cross(ahead);
    const tip = middle.clone().add(ahead).applyMatrix4(frame);
    return [-3, 3].map((side) => {
      const end = middle.clone().sub(ahead).addScaledVector(aside, side).applyMatrix4(frame);
      return /** @type {Stroke} */ ([end, tip, spacing / 40]);
    });
  });
}

export class Fixtures extends InstancedMesh {
  /** @type {Tether[]} */
  #tethers;
  /** @type {Conveyor[]} */
  #conveyors;

  /** @param {import("./replay.js").Variant} variant */
  constructor({ tethers, conveyors, ghost }) {
    const count = conveyors.reduce((sum, { marks }) => sum + 2 * marks.length, PIECES * tethers.length);
    const rod = new CylinderGeometry(1, 1, 1, 6).rotateX(Math.PI / 2);
    super(rod, surface(ghost ? "ghost" : "solid", 0, palette.fixtures), count);
    [this.#tethers, this.#conveyors] = [tethers, conveyors];
    this.frustumCulled = false;
  }

  /** @param {number} time @param {Frames} frames */
  follow(time, frames) {
    const strokes = [
      ...this.#tethers.flatMap((each) => cordOf(each, frames)),
      ...this.#conveyors.flatMap((each) => arrowheadsOf(each, frames, time)),
    ];
    const [matrix, turn, along, scale] = [new Matrix4(), new Quaternion(), new Vector3(), new Vector3()];
    strokes.forEach(([from, to, radius], index) => {
      const length = along.subVectors(to, from).length();
      turn.setFromUnitVectors(UP, along.normalize());
      scale.set(radius, radius, length).multiplyScalar(length > 0 ? 1 : 0);
      this.setMatrixAt(index, matrix.compose(along.lerpVectors(from, to, 0.5), turn, scale));
    });
    this.instanceMatrix.needsUpdate = true;
  }
}
