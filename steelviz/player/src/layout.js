import { Vector3 } from "three";
import { Bodies } from "./bodies.js";
import { actionOf } from "./camera.js";

const ROOM_BETWEEN_WORLDS = 1.4;

/**
 * Set the worlds out in a grid, the same in every view, and return the box around the action.
 * @param {import("./view.js").View[]} views
 * @param {import("./replay.js").Replay} replay
 */
export function layOut(views, { variants }) {
  const actors = views.flatMap((view) => view.actors);
  const measure = () => actionOf(actors.map((actor) => actor.extents()));
  const worlds = 1 + variants.flatMap(({ shapes }) => shapes).reduce((last, { w = 0 }) => Math.max(last, w), 0);
  if (worlds > 1) {
    const { x, y } = measure().getSize(new Vector3());
    const grid = { columns: Math.ceil(Math.sqrt(worlds)), spacing: ROOM_BETWEEN_WORLDS * Math.max(x, y) };
    for (const actor of actors) if (actor instanceof Bodies) actor.grid = grid;
  }
  return measure();
}
