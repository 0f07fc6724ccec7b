// Where the worlds stand, and what the camera should take in.

import { Box3, Vector3 } from "three";
import { cornersOf, extentsOf } from "./extents.js";
import { matrixOf } from "./geometry.js";
import { modelOf } from "./model.js";

/** @import { Boxes } from "./extents.js" */
/** @import { Variant } from "./replay.js" */
/**
 * @typedef {object} Layout
 * @property {Vector3[]} points What is worth seeing lies among these.
 * @property {Box3} lit Around that, and the scenery that stands by it.
 * @property {{columns: number, across: number, deep: number}} grid
 * @property {Box3[]} places Where each world is drawn. Empty if there is only one.
 */

const ROOM_BETWEEN_WORLDS = 1.3;
/** A world hides the floor behind it, where the next row has its numbers, for about this many times its height. */
const ROOM_BEHIND = 1.5;
/** A grid of worlds is this much wider than deep, as a picture is. */
const GRID_SHAPE = 1.5;
/** Motion that spans this many times the start has blown up, and framing it all would leave nothing to see. */
const RUNAWAY = 100;
/** Scenery is framed whole unless that makes what moves this many times smaller. Ghosts are allowed more. */
const [ROOM_FOR_SCENERY, ROOM_FOR_GHOSTS] = [1.7, 8];
/** Else the picture takes in the scenery within this share of the motion's size. */
const NEARBY = 0.15;
/** The share of the worlds that may overstep their place on each side. One that flies off must not spread them all. */
const OUTLIERS = 0.05;
const [MOST_GROUNDS, MOST_SCENERY] = [8, 200];
const IN_PLACE = { columns: 1, across: 0, deep: 0 };

/** @param {Box3} box */
const sizeOf = (box) => (box.isEmpty() ? 0 : box.min.distanceTo(box.max));

/** The boxes of each world, over all variants. @param {Variant[]} variants @returns {Boxes[]} */
function boxesOf(variants) {
  /** @type {Boxes[]} */
  const worlds = [];
  const [box, point] = [new Box3(), new Vector3()];
  for (const variant of variants) {
    const grounds = modelOf(variant).grounds.slice(0, MOST_GROUNDS).map(groundOf);
    for (const [world, { start, moving, fixed }] of extentsOf(variant).worlds.entries()) {
      worlds[world] ??= { start: new Box3(), moving: new Box3(), fixed: new Box3() };
      box.copy(moving);
      for (const { under, isLevel } of start.isEmpty() ? [] : grounds) {
        worlds[world].start.expandByPoint(under(start.getCenter(point)));
        if (isLevel) box.min.z = Math.max(box.min.z, Math.min(start.min.z, point.z)); // What falls through is hidden.
      }
      worlds[world].start.union(start);
      worlds[world].moving.union(box);
      worlds[world].fixed.union(fixed);
    }
  }
  for (const { start, moving, fixed } of worlds) {
    const first = sizeOf(box.copy(start).union(fixed));
    if (sizeOf(moving) > RUNAWAY * first) moving.intersect(box.copy(start).expandByScalar(1.5 * first));
  }
  return worlds;
}

/** Of all worlds, where they were simulated. @param {Boxes[]} worlds */
function together(worlds) {
  const [moving, fixed] = [typical(worlds.map(({ moving }) => moving)), new Box3()];
  for (const world of worlds) {
    if (worlds.length * OUTLIERS >= 1) moving.union(world.start);
    fixed.union(world.fixed);
  }
  return { moving, fixed };
}

/** @param {import("./replay.js").Shape} shape */
function groundOf(shape) {
  const pose = matrixOf(shape.x);
  const [origin, normal] = [3, 2].map((column) => new Vector3().setFromMatrixColumn(pose, column));
  const under = (/** @type {Vector3} */ point) => point.addScaledVector(normal, origin.dot(normal) - point.dot(normal));
  return { under, isLevel: normal.z > 0.9999 };
}

/** @param {Variant[]} variants @param {Boxes[]} worlds @returns {Layout} */
function inPlace(variants, worlds) {
  const runs = variants.filter(({ ghost }) => !ghost);
  const [own, all] = [together(runs.length < variants.length ? boxesOf(runs) : worlds), together(worlds)];
  const room = ROOM_FOR_GHOSTS * sizeOf(own.moving);
  const [framed, { moving, fixed }] = room && sizeOf(all.moving) > room ? [runs, own] : [variants, all];
  const points = framed.flatMap((variant) =>
    extentsOf(variant).outline.map((point) => moving.clampPoint(point, new Vector3())),
  );
  const lit = fixed.clone().union(moving);
  const size = sizeOf(moving);
  const nearby = moving.clone().expandByScalar(NEARBY * size);
  const isWhole = !size || sizeOf(lit) <= ROOM_FOR_SCENERY * size;
  const scenery = framed.flatMap((variant) => modelOf(variant).fixed.map(({ box }) => box));
  for (const box of scenery.length > MOST_SCENERY ? [fixed] : scenery) {
    const part = isWhole ? box : box.clone().intersect(nearby);
    if (!part.isEmpty()) points.push(...cornersOf(part));
  }
  if (!isWhole) lit.intersect(moving.clone().expandByScalar(size));
  return { points, lit, grid: IN_PLACE, places: worlds.length > 1 ? worlds.map(({ start }) => start) : [] };
}

/** Whether the program that was recorded has set its worlds apart itself. @param {Boxes[]} worlds */
function standApart(worlds) {
  const starts = worlds.map(({ start }) => start).filter((start) => !start.isEmpty());
  const cell = typical(starts.map((start) => start.clone().translate(start.min.clone().negate()))).max;
  const cells = starts.map((start) => start.getCenter(new Vector3()).divide(cell).round());
  const pairsMeet = starts.some((start, index) => index && start.intersectsBox(starts[index - 1]));
  return starts.length > 1 && !pairsMeet && new Set(cells.map(({ x, y }) => `${x} ${y}`)).size === starts.length;
}

/** The box that holds all of these but the outliers. @param {Box3[]} all */
function typical(all) {
  const boxes = all.filter((box) => !box.isEmpty());
  const [result, spared] = [new Box3(), Math.floor(OUTLIERS * boxes.length)];
  for (const axis of boxes.length ? [0, 1, 2] : []) {
    const [lows, highs] = [boxes.map(({ min }) => min), boxes.map(({ max }) => max)].map((ends) =>
      Float64Array.from(ends, (end) => end.getComponent(axis)).sort(),
    );
    result.min.setComponent(axis, lows[spared]);
    result.max.setComponent(axis, highs[highs.length - 1 - spared]);
  }
  return result;
}

/** @param {Boxes[]} worlds @returns {Layout} */
function inGrid(worlds) {
  const [count, lit] = [worlds.length, new Box3()];
  const taken = worlds.map(({ moving, fixed }) => {
    const whole = fixed.union(moving);
    return sizeOf(moving) && sizeOf(moving) < sizeOf(whole) / 3 ? moving : whole;
  });
  const cell = typical(taken);
  const { x, y, z } = cell.getSize(new Vector3());
  // Worlds that are long and narrow, as a slide's are, stand side by side.
  const [across, least] = [Math.max(x, y / 8), Math.max(y, x / 8)].map((side) => ROOM_BETWEEN_WORLDS * side);
  const deep = Math.max(least, y + ROOM_BEHIND * z);
  const rows = Math.max(1, Math.min(count, Math.round(Math.sqrt((count * across) / (GRID_SHAPE * deep))) || 1));
  const columns = Math.ceil(count / rows);
  const places = worlds.map((_, world) =>
    cell.clone().translate(new Vector3(across * (world % columns), deep * Math.floor(world / columns), 0)),
  );
  const lastRow = columns * Math.floor((count - 1) / columns);
  const outermost = [0, columns - 1, Math.max(0, lastRow - 1), lastRow, count - 1].map((world) => places[world]);
  for (const place of outermost) lit.union(place);
  return { points: outermost.flatMap(cornersOf), lit, grid: { columns, across, deep }, places };
}

/** It is the same in every view. @param {Variant[]} variants @returns {Layout} */
export function layOut(variants) {
  const worlds = boxesOf(variants);
  const stays = worlds.length < 2 || variants.some((variant) => modelOf(variant).sharesTerrain) || standApart(worlds);
  const layout = stays ? inPlace(variants, worlds) : inGrid(worlds);
  const size = sizeOf(new Box3().setFromPoints(layout.points));
  if (size > 0 && Number.isFinite(size)) return layout;
  const lit = new Box3(new Vector3(-0.5, -0.5, 0), new Vector3(0.5, 0.5, 1));
  return { ...layout, points: cornersOf(lit), lit };
}
