// What a variant's shapes make, whatever their motion. Runs of the same scene share one, so it is built once.

import { Box3, Sphere } from "three";
import { digestOf, geometryOf, isEndless, matrixOf } from "./geometry.js";
import { palette } from "./theme.js";
import { copiesOf, geometryOfVisual } from "./visuals.js";

/** @import { Shape, Variant } from "./replay.js" */
/** @import { Assets, Visual } from "./visuals.js" */
/** @typedef {import("./batch.js").Part & {shape: Shape, box: Box3, identity: string}} ShapePart */

const SPHERE = 3;
/** How many models a new one is compared with. */
const REMEMBERED = 16;

export class Model {
  /** @type {Map<string, {levels: import("./detail.js").Levels, shade: number, parts: ShapePart[], visual?: Visual}>} */
  groups = new Map();
  /** @type {ShapePart[]} Those that are on no body. */
  fixed = [];
  /** @type {Map<number, Sphere>} The bodies that are one ball, whose box would overstate them as they roll. */
  balls = new Map();
  /** @type {Map<number, number>} By world. */
  firstBodies = new Map();
  worlds = 1;
  /** How many parts are drawn, and their triangles. */
  drawn = 0;
  triangles = 0;

  /** @param {Shape[]} shapes @param {number} bodies @param {Visual[]} visuals @param {Assets} assets */
  constructor(shapes, bodies, visuals, assets) {
    this.shapes = shapes;
    this.visuals = visuals;
    /** The box around each body, in its own frame. */
    this.bounds = Array.from({ length: bodies }, () => new Box3());
    this.worldOf = new Int32Array(bodies);
    this.grounds = shapes.filter(isEndless);
    /** Worlds that share one terrain stay where they are on it. */
    this.sharesTerrain = shapes.some(({ g, w }) => g && (w ?? null) === null);
    shapes.forEach((shape, index) => {
      if (isEndless(shape) || shape.b >= bodies) return;
      const geometry = geometryOf(shapes, index);
      const shade = shape.b % palette.shades.length;
      this.#add(shape, geometry, [{ body: shape.b, world: shape.w ?? 0 }], `${shade} ${geometry.key}`, { shade });
    });
    for (const visual of visuals) {
      const { b, tx, opacity, roughness, metalness } = visual;
      const geometry = geometryOfVisual(visual, assets);
      const kind = [geometry.key, b < 0, tx, opacity, roughness, metalness].join();
      const copies = copiesOf(visual).filter(({ body }) => body < bodies);
      if (copies.length) this.#add(visual, geometry, copies, kind, { shade: 0, visual });
    }
  }

  /**
   * @param {Shape} shape
   * @param {ReturnType<typeof geometryOf>} geometry
   * @param {{body: number, world: number}[]} copies
   * @param {string} kind Names the group that they join.
   * @param {{shade: number, visual?: Visual}} dress Of that group, if it is new.
   */
  #add(shape, { key, scale, levels }, copies, kind, dress) {
    const local = matrixOf(shape.x, scale);
    const box = levels.box.clone().applyMatrix4(local);
    const group = this.groups.get(kind) ?? { levels, parts: [], ...dress };
    this.groups.set(kind, group);
    for (const { body, world } of copies) {
      const identity = body < 0 ? `${key} ${scale} ${shape.x} ${world} ${shape.hidden}` : "";
      const part = { body, world, local, shape, box, identity };
      group.parts.push(part);
      this.worlds = Math.max(this.worlds, world + 1);
      if (body < 0) this.fixed.push(part);
      else {
        const isBall = shape.t === SPHERE && this.bounds[body].isEmpty();
        if (isBall) this.balls.set(body, new Sphere(box.getCenter(box.min.clone()), shape.s[0]));
        else this.balls.delete(body);
        this.bounds[body].union(box);
        this.worldOf[body] = world;
        if (!this.firstBodies.has(world)) this.firstBodies.set(world, body);
      }
    }
    if (shape.hidden) return;
    this.drawn += copies.length;
    this.triangles += copies.length * levels.triangles;
  }
}

/** @type {WeakMap<Shape[], Model>} */
const known = new WeakMap();
/** @type {WeakRef<Model>[]} */
let recent = [];

/** @param {Variant} variant */
export function modelOf({ shapes, motion, visuals, assets }) {
  const bodies = motion.times.length ? motion.bodies : 0;
  const fits = (/** @type {Model | undefined} */ model) =>
    model?.bounds.length === bodies &&
    (model.visuals === visuals || areSame(model.visuals, visuals)) &&
    (model === known.get(shapes) || areSame(model.shapes, shapes));
  const model =
    [known.get(shapes), ...recent.map((each) => each.deref())].find(fits) ?? new Model(shapes, bodies, visuals, assets);
  known.set(shapes, model);
  recent = [new WeakRef(model), ...recent.filter((each) => each.deref() !== model)].slice(0, REMEMBERED);
  return model;
}

/** @param {Shape[]} first @param {Shape[]} second */
function areSame(first, second) {
  /** @param {any} a @param {any} b */
  const isSame = (a, b) => {
    if (a === b || !Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return a === b;
    return a.length > 7 ? digestOf(a) === digestOf(b) : a.every((value, index) => value === b[index]);
  };
  /** @param {any} a @param {any} b */
  const isSameShape = (a, b) => {
    for (const key in a) if (!isSame(a[key], b[key])) return false;
    for (const key in b) if (!(key in a)) return false;
    return true;
  };
  return first.length === second.length && first.every((shape, index) => isSameShape(shape, second[index]));
}
