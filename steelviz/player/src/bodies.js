import { Color, Group, Matrix4, Vector3 } from "three";
import { Batch } from "./batch.js";
import { Fixtures } from "./fixtures.js";
import { matrixOf } from "./geometry.js";
import { once, surface, variedSurface } from "./materials.js";
import { modelOf } from "./model.js";
import { BODY } from "./motion.js";
import { RodTube } from "./rods.js";
import { samplesAround } from "./samples.js";
import { colorOf, palette } from "./theme.js";
import { materialOfVisual, textureOf, tinted } from "./visuals.js";

/** @import { Raycaster } from "three" */
/** @import { Part } from "./batch.js" */
/** @import { Finish } from "./materials.js" */
/** @import { ShapePart } from "./model.js" */
/** @import { Shape, Variant } from "./replay.js" */
/** @typedef {import("./batch.js").Tint} Tint */

/** With more shapes or more triangles than these, what is small on the screen is drawn with less detail. */
const [MANY_SHAPES, MANY_TRIANGLES] = [1500, 400_000];
/** Solid scenery is drawn before the worlds' numbers, and those before the bodies. */
const SCENERY_ORDER = -2;
const IDENTITY = new Matrix4();

/**
 * All that decides how a variant's model is dressed. Runs that agree in it are drawn with the same meshes.
 * @param {Variant} variant
 * @param {Set<string>} drawn The scenery that the view has already, which this adds to.
 */
export function styleOf(variant, drawn) {
  const { motion, ghost, index, rods, tethers, conveyors, particles } = variant;
  const model = modelOf(variant);
  let highestStart = model.bounds.length ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  for (let body = 0; body < model.bounds.length && model.fixed.length; body++) {
    highestStart = Math.max(highestStart, motion.value(BODY.position + 2, 0, body));
  }
  const hasLiquid = particles?.groups?.some(({ kind }) => kind === "liquid");
  /** @param {ShapePart} part @returns {Finish} */
  const finishOf = ({ shape, body, box }) => {
    // Walls that stand higher than the bodies start would hide what happens in a bin, and any cup its liquid.
    const isGlass = !shape.c && !shape.g && (hasLiquid || (body < 0 && box.max.z > highestStart));
    return isGlass ? "glass" : ghost ? "ghost" : "solid";
  };
  const repeated = new Set();
  for (const part of model.fixed) {
    if (drawn.has(part.identity)) repeated.add(part);
    drawn.add(part.identity);
  }
  const scenery = model.fixed.map((part) => (repeated.has(part) ? "" : finishOf(part)));
  const key = JSON.stringify([
    ghost,
    index,
    variant.isTinted && model.visuals.length > 0,
    hasLiquid,
    scenery,
    rods,
    tethers,
    conveyors,
  ]);
  return { model, finishOf, repeated, key };
}

/** The finite shapes of one variant, instanced by geometry and shade. */
export class Bodies extends Group {
  /** @type {Batch[]} */
  #batches = [];
  /** @type {Set<Batch>} Those behind visuals, which a click goes through. */
  #covered = new Set();
  /** @type {Map<RodTube, (Part & {color: Color})[]>} */
  #tubes = new Map();
  /** @type {Fixtures | undefined} */
  #fixtures;
  /** @type {import("./fixtures.js").Frames} */
  #frames = (body, world) => this.place({ body, world, local: IDENTITY }, new Matrix4());
  #styleKey;
  #shades;
  #parsed = once((/** @type {string} */ color) => new Color(color));
  #tinted = once((/** @type {string} */ color) => tinted(color, colorOf(this.variant)));
  /** Worlds that are simulated in one place are drawn in rows of `columns`. */
  grid = { columns: 1, across: 0, deep: 0 };

  /** @param {Variant} variant @param {ReturnType<typeof styleOf>} style */
  constructor(variant, { model, finishOf, repeated, key }) {
    super();
    /** Any run that it `fits` can take this one's place. */
    this.variant = variant;
    this.model = model;
    this.#styleKey = key;
    /** The box around each body, in its own frame. */
    this.bounds = model.bounds;
    /** Where each body is drawn now, 16 numbers to a body. */
    this.matrices = new Float32Array(16 * model.bounds.length);
    this.#shades = palette.shades.map((shade) => new Color(colorOf(variant)).offsetHSL(0, 0, shade));
    const inRods = new Set(variant.rods.flatMap(({ bodies }) => bodies));
    for (const { levels, shade, parts: all, visual } of model.groups.values()) {
      /** @type {Map<string, ShapePart[]>} */
      const kinds = new Map();
      for (const part of all) {
        const kind = inRods.has(part.body) || part.shape.hidden ? "hidden" : finishOf(part);
        if (!repeated.has(part)) (kinds.get(kind) ?? kinds.set(kind, []).get(kind))?.push(part);
      }
      for (const [kind, parts] of kinds) {
        const finish = finishOf(parts[0]);
        const material = visual ? this.#materialOfVisual(visual, finish) : this.#materialOf(levels, shade, finish);
        const colors = parts.map(({ shape }) => (visual ? this.#colorOfVisual(shape) : this.#colorOf(shape, shade)));
        const batch = new Batch(levels, material, parts, colors);
        batch.visible = kind !== "hidden"; // A tube or a visual is drawn in their place.
        batch.order = parts[0].body < 0 && finish === "solid" ? SCENERY_ORDER : 0;
        this.#batches.push(batch);
        if (parts[0].shape.hidden) this.#covered.add(batch);
        this.add(batch);
      }
    }
    if (!variant.motion.times.length) return;
    for (const { bodies } of variant.rods) this.#addTube(bodies);
    if (variant.tethers.length + variant.conveyors.length) {
      this.#fixtures = new Fixtures(variant);
      this.add(this.#fixtures);
    }
  }

  /** @param {ReturnType<typeof styleOf>} style */
  fits({ model, key }) {
    return model === this.model && key === this.#styleKey;
  }

  /** Put the bodies where they are at `time`. @param {number} time */
  moveTo(time) {
    const { matrices, model } = this;
    const { motion } = this.variant;
    const { before, after, blend } = samplesAround(motion.times, time);
    const { columns, across, deep } = this.grid;
    for (let body = 0; body < model.bounds.length; body++) {
      motion.writePose(body, before, after, blend, matrices, 16 * body);
      matrices[16 * body + 12] += across * (model.worldOf[body] % columns);
      matrices[16 * body + 13] += deep * Math.floor(model.worldOf[body] / columns);
    }
    this.#fixtures?.follow(time, this.#frames);
  }

  /** Give the meshes those poses. @param {import("./camera.js").Shot} shot @param {Tint} tint */
  showIn(shot, tint) {
    const isCrowded = this.model.drawn > MANY_SHAPES || this.model.triangles > MANY_TRIANGLES;
    for (const batch of this.#batches) if (batch.visible) batch.update(this, tint, isCrowded ? shot : undefined);
    for (const [tube, parts] of this.#tubes) {
      tube.follow(parts.map((part) => ({ pose: this.place(part, new Matrix4()), color: tint(part.body, part.color) })));
    }
  }

  /** @type {import("./batch.js").Placer} */
  place = ({ body, world, local }, result) => {
    if (body >= 0) return result.fromArray(this.matrices, 16 * body).multiply(local);
    const { columns, across, deep } = this.grid;
    result.copy(local);
    result.elements[12] += across * (world % columns);
    result.elements[13] += deep * Math.floor(world / columns);
    return result;
  };

  /** Where a body is drawn now. @param {number} body */
  poseOf(body) {
    return new Matrix4().fromArray(this.matrices, 16 * body);
  }

  /** How far a body's world is drawn from where it was simulated. @param {number} body */
  offsetOf(body) {
    return new Vector3().setFromMatrixPosition(this.#frames(-1, this.model.worldOf[body] ?? 0));
  }

  /** The bodies that a ray meets. @param {Raycaster} ray */
  hits(ray) {
    return this.#batches.flatMap((batch) => (!this.#covered.has(batch) ? batch.hits(ray, this.place) : []));
  }

  /** Free what it holds on the GPU. @param {Set<unknown>} kept The geometries and textures that are still needed. */
  release(kept = new Set()) {
    for (const batch of this.#batches) batch.release(kept);
    for (const mesh of [...this.#tubes.keys(), this.#fixtures]) mesh?.geometry.dispose();
    this.#fixtures?.dispose();
  }

  /** The geometries and textures that it draws. */
  get assets() {
    return this.#batches.flatMap(({ assets }) => assets);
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
      return { body: shape.b, world: shape.w ?? 0, local: matrixOf(shape.x), color: this.#colorOf(shape, 0) };
    });
    this.#tubes.set(tube, parts);
    this.add(tube);
  }

  /** @param {import("./detail.js").Levels} levels @param {number} shade @param {Finish} finish */
  #materialOf(levels, shade, finish) {
    // Overlapping boxes with flush faces would flicker, so each shade is drawn at a depth of its own.
    return levels.at(0).hasAttribute("color")
      ? variedSurface(finish, "#ffffff", { vertexColors: true, shadowSide: null })
      : surface(finish, shade + (this.variant.ghost ? 0.5 : 1));
  }

  /** @param {import("./visuals.js").Visual} visual @param {Finish} finish */
  #materialOfVisual(visual, finish) {
    const { assets, isTinted } = this.variant;
    const texture = finish === "ghost" ? null : textureOf(visual, assets);
    return materialOfVisual(visual, texture, finish, isTinted && visual.b >= 0 ? colorOf(this.variant) : null);
  }

  /** @param {Shape} visual */
  #colorOfVisual(visual) {
    const { ghost, isTinted } = this.variant;
    if (visual.c && isTinted && !ghost && visual.b >= 0) return this.#tinted(visual.c);
    return this.#colorOf(visual, visual.b % this.#shades.length);
  }

  /** @param {Shape} shape @param {number} shade */
  #colorOf(shape, shade) {
    if (shape.c && !this.variant.ghost) return this.#parsed(shape.c);
    return shape.b < 0 ? this.#parsed(palette.scenery) : this.#shades[shade];
  }
}
