import { Box3, Color, Group, InstancedMesh, Matrix4, Quaternion, Vector3 } from "three";
import { Fixtures } from "./fixtures.js";
import { isEndless, matrixOf, recipeOf } from "./geometry.js";
import { surface, variedSurface } from "./materials.js";
import { BODY } from "./motion.js";
import { RodTube } from "./rods.js";
import { samplesAround } from "./samples.js";
import { colorOf, palette } from "./theme.js";

/** @import { BufferGeometry, Raycaster } from "three" */
/** @import { Finish } from "./materials.js" */
/** @import { Variant } from "./replay.js" */
/** @typedef {{body: number, world: number, local: Matrix4, color: Color}} Part */
/** @typedef {(body: number, own: Color) => Color} Tint */

const UNIT = new Vector3(1, 1, 1);
/** Parts × samples that are looked at to find the action. */
const EXTENT_BUDGET = 10_000;

/** The finite shapes of one variant, instanced by geometry and shade. */
export class Bodies extends Group {
  /** @type {Map<InstancedMesh, Part[]>} */
  #batches = new Map();
  /** @type {Map<RodTube, Part[]>} */
  #tubes = new Map();
  /** @type {Fixtures | undefined} */
  #fixtures;
  /** @type {import("./fixtures.js").Frames} */
  #frames = (body, world) => this.#inWorld({ body, world, local: new Matrix4() }, new Matrix4());
  #poses;
  #worldOf;
  /** Worlds are simulated in one place, and drawn in rows of `columns`. */
  grid = { columns: 1, across: 0, deep: 0 };
  worlds = 1;

  /** @param {Variant} variant @param {Set<string>} drawn The scenery that the view has already, which this adds to. */
  constructor(variant, drawn) {
    super();
    this.variant = variant;
    const { motion, shapes } = variant;
    this.#poses = Array.from({ length: motion.bodies }, () => new Matrix4());
    this.#worldOf = new Array(motion.bodies).fill(0);
    /** The box around each body, in its own frame. */
    this.bounds = this.#poses.map(() => new Box3());
    const highestStart = this.#poses.reduce(
      (highest, _, body) => Math.max(highest, motion.value(BODY.position + 2, 0, body)),
      motion.bodies ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY,
    );
    /** @type {Map<string, BufferGeometry>} */
    const geometries = new Map();
    /** @type {Map<string, {geometry: BufferGeometry, shade: number, finish: Finish, parts: Part[]}>} */
    const batches = new Map();
    const inRods = new Set(variant.rods.flatMap(({ bodies }) => bodies));
    const hasLiquid = variant.particles?.groups?.some(({ kind }) => kind === "liquid");
    shapes.forEach((shape, index) => {
      const { b: body, w: world = 0 } = shape;
      if (isEndless(shape) || (body >= 0 && motion.times.length === 0)) return;
      const { key, scale, make } = recipeOf(shapes, index);
      const geometry = geometries.get(key) ?? make();
      geometries.set(key, geometry);
      const identity = body < 0 && `${key} ${geometry.attributes.position.count} ${scale} ${shape.x} ${world}`;
      if (identity && drawn.has(identity)) return;
      if (identity) drawn.add(identity);
      if (!geometry.boundingBox) geometry.computeBoundingBox();
      const local = matrixOf(shape.x, scale);
      const box = new Box3().copy(geometry.boundingBox ?? new Box3()).applyMatrix4(local);
      this.worlds = Math.max(this.worlds, world + 1);
      if (body >= 0) {
        this.bounds[body].union(box);
        this.#worldOf[body] = world;
      }
      // Walls that stand higher than the bodies start would hide what happens in a bin, and any cup its liquid.
      const isGlass = !shape.c && !shape.g && (hasLiquid || (body < 0 && box.max.z > highestStart));
      const finish = isGlass ? "glass" : variant.ghost ? "ghost" : "solid";
      const shade = body % palette.shades.length;
      const kind = `${shade} ${finish} ${key} ${inRods.has(body)}`;
      const batch = batches.get(kind) ?? { geometry, shade, finish, parts: [] };
      batch.parts.push({ body, world, local, color: this.#colorOf(shape, shade) });
      batches.set(kind, batch);
    });
    for (const { geometry, shade, finish, parts } of batches.values()) {
      // Overlapping boxes with flush faces would flicker, so each shade is drawn at a depth of its own.
      const material = geometry.hasAttribute("color")
        ? variedSurface(finish, "#ffffff", { vertexColors: true, shadowSide: null })
        : surface(finish, shade + (variant.ghost ? 0.5 : 1));
      const mesh = new InstancedMesh(geometry, material, parts.length);
      mesh.castShadow = mesh.receiveShadow = finish === "solid";
      mesh.frustumCulled = false;
      mesh.visible = !inRods.has(parts[0].body); // A tube is drawn in their place, but they can still be picked.
      this.#batches.set(mesh, parts);
      this.add(mesh);
    }
    if (motion.times.length) for (const { bodies } of variant.rods) this.#addTube(bodies);
    if (motion.times.length && variant.tethers.length + variant.conveyors.length) {
      this.#fixtures = new Fixtures(variant);
      this.add(this.#fixtures);
    }
  }

  /** @param {number} time @param {Tint} tint */
  showAt(time, tint) {
    const { before, after, blend } = samplesAround(this.variant.motion.times, time);
    this.#placeBodies(before, after, blend);
    const matrix = new Matrix4();
    for (const [mesh, parts] of this.#batches) {
      parts.forEach((part, instance) => {
        mesh.setMatrixAt(instance, this.#inWorld(part, matrix));
        mesh.setColorAt(instance, part.body < 0 ? part.color : tint(part.body, part.color));
      });
      mesh.instanceMatrix.needsUpdate = true;
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
    this.#fixtures?.follow(time, this.#frames);
    for (const [tube, parts] of this.#tubes) {
      tube.follow(
        parts.map((part) => ({ pose: this.#inWorld(part, new Matrix4()), color: tint(part.body, part.color) })),
      );
    }
  }

  /** Where a body is drawn now. @param {number} body */
  poseOf(body) {
    return this.#inWorld({ body, world: this.#worldOf[body], local: new Matrix4() }, new Matrix4());
  }

  /** How far a body's world is drawn from where it was simulated. @param {number} body */
  offsetOf(body) {
    const moved = this.#inWorld({ body: -1, world: this.#worldOf[body] ?? 0, local: new Matrix4() }, new Matrix4());
    return new Vector3().setFromMatrixPosition(moved);
  }

  /** The bodies that a ray meets. @param {Raycaster} ray */
  hits(ray) {
    return [...this.#batches].flatMap(([mesh, parts]) => {
      mesh.computeBoundingSphere();
      const found = ray.intersectObject(mesh);
      return found.map(({ distance, instanceId = 0 }) => ({ distance, body: parts[instanceId].body }));
    });
  }

  /** @returns {import("./layout.js").Extents} */
  extents() {
    const [start, moving, fixed, box, matrix] = [new Box3(), new Box3(), new Box3(), new Box3(), new Matrix4()];
    const last = Math.max(0, this.variant.motion.times.length - 1);
    const looks = Math.max(1, Math.min(last, 200, Math.ceil(EXTENT_BUDGET / this.variant.shapes.length)));
    for (let look = 0; look <= looks; look++) {
      const sample = Math.round((last * look) / looks);
      this.#placeBodies(sample, sample, 0);
      for (const [{ geometry }, parts] of this.#batches) {
        for (const part of parts) {
          box.copy(geometry.boundingBox ?? box).applyMatrix4(this.#inWorld(part, matrix));
          if (Number.isFinite(box.min.lengthSq() + box.max.lengthSq())) (part.body < 0 ? fixed : moving).union(box);
        }
      }
      if (look === 0 && this.#fixtures) moving.union(this.#fixtures.anchors(this.#frames));
      if (look === 0) start.copy(moving);
    }
    return { start, moving, fixed };
  }

  /** @param {number[]} bodies */
  #addTube(bodies) {
    const { shapes, ghost } = this.variant;
    const capsules = bodies.flatMap((body) => shapes.find(({ b }) => b === body) ?? []);
    const material = variedSurface(ghost ? "ghost" : "solid", "#ffffff", { vertexColors: true });
    const halfLengths = capsules.map(({ s }) => s[1]);
    const tube = new RodTube(capsules[0].s[0], halfLengths, material);
    tube.castShadow = !ghost;
    const parts = capsules.map((shape) => {
      return {
        body: shape.b,
        world: shape.w ?? 0,
        local: matrixOf(shape.x, [1, 1, 1]),
        color: this.#colorOf(shape, 0),
      };
    });
    this.#tubes.set(tube, parts);
    this.add(tube);
  }

  /** @param {import("./replay.js").Shape} shape @param {number} shade */
  #colorOf(shape, shade) {
    if (shape.c && !this.variant.ghost) return new Color(shape.c);
    if (shape.b < 0) return new Color(palette.scenery);
    return new Color(colorOf(this.variant)).offsetHSL(0, 0, palette.shades[shade]);
  }

  /** @param {Omit<Part, "color">} part @param {Matrix4} result */
  #inWorld({ body, world, local }, result) {
    const { columns, across, deep } = this.grid;
    result.copy(local);
    if (body >= 0) result.premultiply(this.#poses[body]);
    result.elements[12] += across * (world % columns);
    result.elements[13] += deep * Math.floor(world / columns);
    return result;
  }

  /** @param {number} before @param {number} after @param {number} blend */
  #placeBodies(before, after, blend) {
    const { motion } = this.variant;
    const [position, nextPosition, turn, nextTurn] = [new Vector3(), new Vector3(), new Quaternion(), new Quaternion()];
    this.#poses.forEach((matrix, body) => {
      const from = motion.vector(BODY.position, before, body, 7);
      position.fromArray(from);
      turn.fromArray(from, BODY.turn);
      if (blend > 0) {
        const to = motion.vector(BODY.position, after, body, 7);
        position.lerp(nextPosition.fromArray(to), blend);
        turn.slerp(nextTurn.fromArray(to, BODY.turn), blend);
      }
      matrix.compose(position, turn, UNIT);
    });
  }
}
