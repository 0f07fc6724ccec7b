import {
  Box3,
  Color,
  DoubleSide,
  Group,
  InstancedMesh,
  Matrix4,
  MeshStandardMaterial,
  Quaternion,
  Vector3,
} from "three";
import { isEndless, matrixOf, recipeOf } from "./geometry.js";
import { framesAround } from "./replay.js";
import { colorOf } from "./theme.js";

/** @import { BufferGeometry } from "three" */
/** @import { Variant } from "./replay.js" */
/** @typedef {{body: number, world: number, local: Matrix4, color: Color}} Part */

const STATIC_COLOR = new Color("#98a1ae");
const SHADES = [-0.1, 0.02, 0.14, -0.04, 0.08];
const UNIT = new Vector3(1, 1, 1);

/** @param {BufferGeometry} geometry @param {Matrix4} pose */
function topOf(geometry, pose) {
  geometry.applyMatrix4(pose).computeBoundingBox();
  return geometry.boundingBox?.max.z ?? 0;
}

/** @param {boolean} isSeeThrough */
export function materialFor(isSeeThrough) {
  const seeThrough = isSeeThrough ? { transparent: true, opacity: 0.35, depthWrite: false } : {};
  return new MeshStandardMaterial({ roughness: 0.6, side: DoubleSide, ...seeThrough });
}

/** The finite shapes of one variant, instanced by geometry and shade. */
export class Bodies extends Group {
  #variant;
  /** @type {Map<InstancedMesh, Part[]>} */
  #batches = new Map();
  #poses;
  /** Worlds are simulated in one place, and drawn in rows of `columns`. */
  grid = { columns: 1, spacing: 0 };

  /** @param {Variant} variant */
  constructor(variant) {
    super();
    this.#variant = variant;
    this.#poses = Array.from({ length: variant.bodies }, () => new Matrix4());
    /** @type {Map<string, {geometry: BufferGeometry, shade: number, glassy: boolean, parts: Part[]}>} */
    const batches = new Map();
    const heights = variant.poses.subarray(0, 7 * variant.bodies).filter((_, place) => place % 7 === 2);
    const highestStart = heights.length ? heights.reduce((a, b) => Math.max(a, b)) : Number.POSITIVE_INFINITY;
    for (const shape of variant.shapes) {
      const moves = shape.b >= 0;
      if (isEndless(shape) || (moves && variant.frames === 0)) continue;
      const { key, scale, make } = recipeOf(shape);
      const shade = shape.b % SHADES.length;
      const usual = moves ? new Color(colorOf(variant)).offsetHSL(0, 0, SHADES[shade]) : STATIC_COLOR;
      const color = shape.c && !variant.ghost ? new Color(shape.c) : usual;
      const local = matrixOf(shape.x, scale);
      // Walls that stand higher than the bodies start would hide what happens in a bin.
      const glassy = !moves && !shape.c && topOf(make(), local) > highestStart;
      const batch = batches.get(`${shade} ${glassy} ${key}`) ?? { geometry: make(), shade, glassy, parts: [] };
      batch.parts.push({ body: shape.b, world: shape.w ?? 0, local, color });
      batches.set(`${shade} ${glassy} ${key}`, batch);
    }
    for (const { geometry, shade, glassy, parts } of batches.values()) {
      // Overlapping boxes with flush faces would flicker, so each shade is drawn at a depth of its own.
      const depth = -0.15 * (shade + (variant.ghost ? 1.5 : 1));
      const material = Object.assign(materialFor(variant.ghost || glassy), {
        polygonOffset: true,
        polygonOffsetFactor: depth,
      });
      if (glassy) material.opacity /= 2;
      const mesh = new InstancedMesh(geometry, material, parts.length);
      mesh.castShadow = mesh.receiveShadow = !material.transparent;
      mesh.frustumCulled = false;
      this.#batches.set(mesh, parts);
      this.add(mesh);
    }
  }

  /** @param {number} time */
  showAt(time) {
    const { before, after, blend } = framesAround(this.#variant, time);
    this.#placeBodies(before, after, blend);
    const awake = this.#variant.awake?.[before];
    const [matrix, dimmed] = [new Matrix4(), new Color()];
    for (const [mesh, parts] of this.#batches) {
      parts.forEach((part, instance) => {
        mesh.setMatrixAt(instance, this.#inWorld(part, matrix));
        const asleep = awake?.[part.body] === 0;
        mesh.setColorAt(instance, asleep ? dimmed.lerpColors(part.color, STATIC_COLOR, 0.75) : part.color);
      });
      mesh.instanceMatrix.needsUpdate = true;
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
  }

  /** The box around all that moves, over the whole run, and the box around all that does not. */
  extents() {
    const [moving, fixed, box, matrix] = [new Box3(), new Box3(), new Box3(), new Matrix4()];
    const frames = Math.max(1, this.#variant.frames);
    for (let frame = 0; frame < frames; frame += Math.ceil(frames / 200)) {
      this.#placeBodies(frame, frame, 0);
      for (const [{ geometry }, parts] of this.#batches) {
        if (!geometry.boundingBox) geometry.computeBoundingBox();
        for (const part of parts) {
          box.copy(geometry.boundingBox ?? box).applyMatrix4(this.#inWorld(part, matrix));
          if (Number.isFinite(box.min.lengthSq() + box.max.lengthSq())) (part.body < 0 ? fixed : moving).union(box);
        }
      }
    }
    return { moving, fixed };
  }

  /** @param {Part} part @param {Matrix4} result */
  #inWorld({ body, world, local }, result) {
    const { columns, spacing } = this.grid;
    result.copy(local);
    if (body >= 0) result.premultiply(this.#poses[body]);
    result.elements[12] += spacing * (world % columns);
    result.elements[13] += spacing * Math.floor(world / columns);
    return result;
  }

  /** @param {number} before @param {number} after @param {number} blend */
  #placeBodies(before, after, blend) {
    const { poses, bodies } = this.#variant;
    const [position, nextPosition, turn, nextTurn] = [new Vector3(), new Vector3(), new Quaternion(), new Quaternion()];
    this.#poses.forEach((matrix, body) => {
      const [from, to] = [(before * bodies + body) * 7, (after * bodies + body) * 7];
      position.fromArray(poses, from);
      turn.fromArray(poses, from + 3);
      if (blend > 0) {
        position.lerp(nextPosition.fromArray(poses, to), blend);
        turn.slerp(nextTurn.fromArray(poses, to + 3), blend);
      }
      matrix.compose(position, turn, UNIT);
    });
  }
}
