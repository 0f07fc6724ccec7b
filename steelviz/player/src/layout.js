import { Box3, Vector3 } from "three";
import { sphereAround } from "./camera.js";

/** @typedef {{start: Box3, moving: Box3, fixed: Box3}} Extents The moving things at first and ever, and the rest. */

const ROOM_BETWEEN_WORLDS = 1.4;
/** Motion that spans this many times the start has blown up, and framing it all would leave nothing to see. */
const RUNAWAY = 100;

/**
 * The box around what is worth seeing: all that moves, and the fixed shapes unless they dwarf it.
 * @param {Extents[]} extents
 */
function actionOf(extents) {
  const [start, moving, fixed] = [new Box3(), new Box3(), new Box3()];
  for (const each of extents) {
    start.union(each.start);
    moving.union(each.moving);
    fixed.union(each.fixed);
  }
  const first = sphereAround(start.clone().union(fixed)).radius;
  if (sphereAround(moving).radius > RUNAWAY * first) moving.intersect(start.expandByScalar(3 * first));
  const all = fixed.union(moving);
  const [near, wide] = [moving, all].map((box) => sphereAround(box).radius);
  if (wide <= 0) return new Box3(new Vector3(-0.5, -0.5, 0), new Vector3(0.5, 0.5, 1));
  return near > 0 && near < wide / 3 ? moving : all;
}

/**
 * Set the worlds out in a grid, the same in every view, and return the box around the action.
 * @param {import("./view.js").View[]} views
 */
export function layOut(views) {
  const measure = () => actionOf(views.flatMap((view) => view.extents()));
  const crowds = views.flatMap((view) => view.crowds);
  const worlds = Math.max(...crowds.map((crowd) => crowd.worlds));
  // Worlds that share one terrain stay where they are on it.
  const isShared = crowds.some(({ variant }) => variant.shapes.some(({ g, w }) => g && w === undefined));
  if (worlds > 1 && !isShared) {
    const { x, y } = measure().getSize(new Vector3());
    // Worlds that are long and narrow, as a slide's are, stand side by side.
    const [across, deep] = [Math.max(x, y / 8), Math.max(y, x / 8)].map((side) => ROOM_BETWEEN_WORLDS * side);
    const columns = Math.min(worlds, Math.ceil(Math.sqrt((worlds * deep) / across) - 0.05));
    for (const crowd of crowds) crowd.grid = { columns: Math.max(1, columns), across, deep };
  }
  return measure();
}
