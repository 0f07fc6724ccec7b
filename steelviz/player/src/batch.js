import { Color, Group, InstancedMesh, Matrix4, Mesh, Vector3 } from "three";
import { levelFor, SPRITE } from "./detail.js";
import { Sprites } from "./sprites.js";

/** @import { Material, Raycaster } from "three" */
/** @import { Levels } from "./detail.js" */
/** @typedef {{body: number, world: number, local: Matrix4}} Part One shape, on a body or with −1 on a world. */
/** @typedef {(part: Part, result: Matrix4) => Matrix4} Placer Gives where a part is drawn now. */
/** @typedef {{place: Placer, matrices: Float32Array, bounds: import("three").Box3[]}} Crowd */
/** @typedef {(body: number, own: Color) => Color} Tint */

/** What is this far outside the picture is still drawn, for its shadow. */
const BEYOND_THE_EDGE = 1.15;
/** Fewer instances than this cost little, and keep their shape. */
const FEWEST_SPRITES = 65;
/** Trim is a part of less than this share of its body's size. It is left out below this radius in pixels. */
const [TRIM, LEAST_TRIM] = [0.6, 0.7];
const [matrix, center, seen, blend] = [new Matrix4(), new Vector3(), new Vector3(), new Color()];

/** The parts that share a geometry and a material, as one instanced mesh for each level of detail. */
export class Batch extends Group {
  #material;
  #middle;
  #half;
  /** @type {Float32Array | undefined} For each part: its radius, how far it reaches from its body, and 1 if it is trim. */
  #sizes;
  /** @type {InstancedMesh[]} */
  #meshes = [];
  /** @type {Sprites | undefined} */
  #sprites;
  /** The `renderOrder` of its meshes. */
  order = 0;

  /** @param {Levels} levels @param {Material} material @param {Part[]} parts @param {Color[]} colors One for each part. */
  constructor(levels, material, parts, colors) {
    super();
    this.levels = levels;
    this.parts = parts;
    this.colors = colors;
    this.#material = material;
    this.#middle = levels.box.getCenter(new Vector3());
    this.#half = levels.box.getSize(new Vector3()).multiplyScalar(0.5);
  }

  /**
   * @param {Crowd} crowd
   * @param {Tint} tint
   * @param {import("./camera.js").Shot} [shot] With it, parts get the detail that they need in that picture.
   */
  update(crowd, tint, shot) {
    const { parts, colors } = this;
    const mean = /** @type {import("three").MeshStandardMaterial} */ (this.#material).map?.userData.mean;
    for (const mesh of this.#meshes) if (mesh) mesh.count = 0;
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      const level = shot ? this.#levelIn(shot, crowd, index) : 0;
      if (level < 0) continue;
      crowd.place(part, matrix);
      const color = part.body < 0 ? colors[index] : tint(part.body, colors[index]);
      if (shot && level === SPRITE) {
        this.#sprites ??= this.#added(new Sprites(parts.length, this.#material.opacity));
        this.#sprites.put(
          matrix.elements,
          center.copy(this.#middle).applyMatrix4(matrix),
          this.#half,
          shot.lens.matrixWorld.elements,
          mean ? blend.copy(color).multiply(mean) : color,
        );
      } else {
        const mesh = this.#meshes[level] ?? this.#addLevel(level);
        mesh.setMatrixAt(mesh.count, matrix);
        mesh.setColorAt(mesh.count++, color);
      }
    }
    for (const mesh of this.#meshes.filter(Boolean)) {
      mesh.visible = mesh.count > 0;
      for (const changed of [mesh.instanceMatrix, mesh.instanceColor]) if (changed) changed.needsUpdate = true;
    }
    this.#sprites?.flush();
  }

  /** The bodies that a ray meets. @param {Raycaster} ray @param {Placer} place */
  hits(ray, place) {
    const probe = new Mesh(this.levels.at(0), this.#material);
    return this.parts.flatMap((part) => {
      if (!Number.isFinite(place(part, probe.matrixWorld).elements[12])) return [];
      return ray.intersectObject(probe).map(({ distance }) => ({ distance, body: part.body }));
    });
  }

  /** Free what it holds on the GPU. @param {Set<unknown>} kept The geometries and textures that others still draw. */
  release(kept) {
    for (const mesh of this.#meshes) mesh?.dispose();
    this.#sprites?.geometry.dispose();
    for (const asset of this.assets) if (!kept.has(asset)) asset.dispose();
  }

  /** Its geometry and its texture, which other batches may share. */
  get assets() {
    const { map } = /** @type {import("three").MeshStandardMaterial} */ (this.#material);
    return map ? [this.levels, map] : [this.levels];
  }

  /** A part's level of detail, or −1 if it would not be seen. @param {import("./camera.js").Shot} shot @param {Crowd} crowd @param {number} index */
  #levelIn({ lens, pixel, distance }, crowd, index) {
    this.#sizes ??= this.#measure(crowd);
    const part = this.parts[index];
    const radius = this.#sizes[3 * index];
    const reach = this.#sizes[3 * index + 1];
    if (part.body < 0) seen.copy(this.#middle).applyMatrix4(crowd.place(part, matrix));
    else seen.fromArray(crowd.matrices, 16 * part.body + 12);
    seen.applyMatrix4(lens.matrixWorldInverse);
    const zoom = lens.projectionMatrix.elements;
    const edge = BEYOND_THE_EDGE * (reach - seen.z);
    if (!((Math.abs(seen.x) - reach) * zoom[0] < edge && (Math.abs(seen.y) - reach) * zoom[5] < edge)) return -1;
    const pixels = (radius * distance) / (pixel * Math.max(-seen.z - reach, radius));
    if (this.parts.length < FEWEST_SPRITES) return Math.min(levelFor(pixels), SPRITE - 1);
    return pixels < LEAST_TRIM && this.#sizes[3 * index + 2] ? -1 : levelFor(pixels);
  }

  /** @param {Crowd} crowd */
  #measure({ bounds }) {
    const sizes = new Float32Array(3 * this.parts.length);
    this.parts.forEach(({ body, local }, index) => {
      const radius = seen.setFromMatrixScale(local).multiply(this.#half).length();
      sizes[3 * index] = sizes[3 * index + 1] = radius;
      if (body < 0) return;
      sizes[3 * index + 1] += center.copy(this.#middle).applyMatrix4(local).length();
      sizes[3 * index + 2] = Number(2 * radius < TRIM * bounds[body].min.distanceTo(bounds[body].max));
    });
    return sizes;
  }

  /** @param {number} level */
  #addLevel(level) {
    const mesh = new InstancedMesh(this.levels.at(level), this.#material, this.parts.length);
    mesh.setColorAt(0, new Color());
    mesh.castShadow = mesh.receiveShadow = !this.#material.transparent;
    this.#meshes[level] = mesh;
    return this.#added(Object.assign(mesh, { count: 0, frustumCulled: false }));
  }

  /** @template {Mesh} Child @param {Child} child */
  #added(child) {
    this.add(Object.assign(child, { renderOrder: this.order }));
    return child;
  }
}
