// What a variant's shapes make, whatever their motion. Runs of the same scene share one, so it is built once.

import { Box3, Sphere } from "three";
import { digestOf, geometryOf, isEndless, matrixOf } from "./geometry.js";
import { palette } from "./theme.js";

/** @import { Shape, Variant } from "./replay.js" */
/** @typedef {import("./batch.js").Part & {shape: Shape, box: Box3, identity: string}} ShapePart */

const SPHERE = 3;
/** How many models a new one is compared with. */
const REMEMBERED = 16;

export class Model {
  /** @type {Map<string, {levels: import("./detail.js").Levels, shade: number, parts: ShapePart[]}>} */
  groups = new Map();
  /** @type {ShapePart[]} Those that are on no body. */
  fixed = [];
  /** @type {Map<number, Sphere>} The bodies that are one ball, whose box would overstate them as they roll. */
  balls = new Map();
  worlds = 1;
  triangles = 0;

  /** @param {Shape[]} shapes @param {number} bodies */
  constructor(shapes, bodies) {
    this.shapes = shapes;
    /** The box around each body, in its own frame. */
    this.bounds = Array.from({ length: bodies }, () => new Box3());
    this.worldOf = new Int32Array(bodies);
    this.grounds = shapes.filter(isEndless);
    /** Worlds that share one terrain stay where they are on it. */
    this.sharesTerrain = shapes.some(({ g, w }) => g && (w ?? null) === null);
    shapes.forEach((shape, index) => {
      const [body, world] = [shape.b, shape.w ?? 0];
      if (isEndless(shape) || body >= bodies) return;
      const { key, scale, levels } = geometryOf(shapes, index);
      const local = matrixOf(shape.x, scale);
      const box = levels.box.clone().applyMatrix4(local);
      const part = { body, world, local, shape, box, identity: body < 0 ? `${key} ${scale} ${shape.x} ${world}` : "" };
      const shade = body % palette.shades.length;
      const group = this.groups.get(`${shade} ${key}`) ?? { levels, shade, parts: [] };
      this.groups.set(`${shade} ${key}`, group);
      group.parts.push(part);
      this.worlds = Math.max(this.worlds, world + 1);
      this.triangles += levels.triangles;
      if (body < 0) this.fixed.push(part);
      else {
        const isBall = shape.t === SPHERE && this.bounds[body].isEmpty();
        if (isBall) this.balls.set(body, new Sphere(box.getCenter(box.min.clone()), shape.s[0]));
        else this.balls.delete(body);
        this.bounds[body].union(box);
        this.worldOf[body] = world;
      }
    });
  }
}

/** @type {WeakMap<Shape[], Model>} */
const known = new WeakMap();
/** @type {WeakRef<Model>[]} */
let recent = [];

/** @param {Variant} variant */
export function modelOf({ shapes, motion }) {
  const bodies = motion.times.length ? motion.bodies : 0;
  const fits = (/** @type {Model | undefined} */ model) =>
    model?.bounds.length === bodies && (model === known.get(shapes) || areSame(model.shapes, shapes));
  const model = [known.get(shapes), ...recent.map((each) => each.deref())].find(fits) ?? new Model(shapes, bodies);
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
