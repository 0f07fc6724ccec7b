// The layers that show what a robot is made of. They keep nothing of a run, so they follow any that is swapped in.

import { Color, Matrix4, Vector3 } from "three";
import { Focus } from "./focus.js";
import { drawInertia } from "./inertia.js";
import { drawJoints } from "./joints.js";
import { once } from "./materials.js";
import { findBody } from "./replay.js";
import { Shells } from "./shells.js";
import { palette } from "./theme.js";

/** @import { Bodies } from "./bodies.js" */
/** @import { Shot } from "./camera.js" */
/** @import { Model, ShapePart } from "./model.js" */
/** @typedef {{part: ShapePart, geometry: import("three").BufferGeometry}} Collider */

const MESHES = [8, 10];
/** A click within this many pixels of a joint picks that, and not the body behind it. */
const NEAR = 12;

/** @type {WeakMap<Model, Map<number, Collider[]>>} */
const colliders = new WeakMap();

/** By body. Terrain is drawn as it collides, and its edges would cover everything. @param {Model} model */
function collidersOf(model) {
  let byBody = colliders.get(model);
  if (!byBody) {
    byBody = new Map();
    for (const { levels, parts, visual } of model.groups.values()) {
      if (visual) continue;
      for (const part of parts.filter(({ shape }) => shape.collides !== false && !shape.g)) {
        const collider = { part, geometry: levels.at(MESHES.includes(part.shape.t) ? 0 : 1) };
        if (!byBody.get(part.body)?.push(collider)) byBody.set(part.body, [collider]);
      }
    }
    colliders.set(model, byBody);
  }
  return byBody;
}

/** @param {Shells} shells @param {Focus} focus */
function drawColliders(shells, { crowd, bodies, point, reach }) {
  const [byBody, matrix, place] = [collidersOf(crowd.model), new Matrix4(), new Vector3()];
  const colors = palette.colliders.map((color) => new Color(color));
  for (const body of [-1, ...bodies]) {
    for (const { part, geometry } of byBody.get(body) ?? []) {
      place.setFromMatrixPosition(crowd.place(part, matrix));
      if (body < 0 && place.distanceTo(point) > reach + part.box.min.distanceTo(part.box.max)) continue;
      // Scenery that is its own collider gets only edges, or it would tint all that stands before it.
      shells.draw(geometry, matrix, colors[(body + 1) % colors.length], body >= 0 || Boolean(part.shape.hidden));
    }
  }
}

/** The layers Colliders, Inertia and Joints of one view. */
export class Overlays {
  #colliders = new Shells(0.2);
  #boxes = new Shells(0.4);
  /** @type {Map<number, Vector3>} */
  #anchors = new Map();

  /**
   * Returns what is to be drawn besides the sketch.
   * @param {import("./layers.js").Sketch} sketch @param {Bodies} crowd @param {Shot} shot
   * @param {import("./view.js").Moment} moment
   */
  draw(sketch, crowd, shot, { time, choices, theme }) {
    const focus = once(() => new Focus(crowd, shot.lit.center));
    const { layers } = choices;
    const { hasLinks } = crowd.variant.structure;
    const content = [];
    if (layers.has("colliders")) {
      content.push(this.#colliders.begin());
      drawColliders(this.#colliders, focus());
    }
    if (layers.has("inertia") && hasLinks) {
      content.push(this.#boxes.begin());
      drawInertia(this.#boxes, sketch, focus(), theme);
    }
    const moment = { time, theme, pixel: shot.pixel, picked: findBody(crowd.variant, choices.body) };
    this.#anchors = layers.has("joints") && hasLinks ? drawJoints(sketch, focus(), moment) : new Map();
    return content;
  }

  /**
   * The body whose joint was drawn at a place in the picture, or −1.
   * @param {import("three").Vector2} place From −1 to 1.
   * @param {Shot} shot @param {{width: number, height: number}} size
   */
  jointAt(place, { lens }, { width, height }) {
    let [nearest, least] = [-1, NEAR];
    for (const [body, anchor] of this.#anchors) {
      const { x, y, z } = anchor.clone().project(lens);
      const distance = Math.hypot((x - place.x) * width, (y - place.y) * height) / 2;
      if (distance < least && Math.abs(z) < 1) [nearest, least] = [body, distance];
    }
    return nearest;
  }

  /** Free what they hold on the GPU. */
  release() {
    this.#colliders.release();
    this.#boxes.release();
  }
}
