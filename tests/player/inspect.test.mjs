import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { Euler, Matrix3, Matrix4, Vector3 } from "three";
import { equivalentBox } from "../../steelviz/player/src/inertia.js";
import { bodyCount, found, outlineOf } from "../../steelviz/player/src/outline.js";
import { LINK_COLUMNS, Structure } from "../../steelviz/player/src/structure.js";

const packed = (numbers) => Buffer.from(Float32Array.from(numbers).buffer).toString("base64");

/** A structure that has only these parents. */
function linked(parents) {
  const table = new Float32Array(LINK_COLUMNS * parents.length);
  table.set(parents);
  const bytes = new Uint8Array(table.buffer);
  const planes = bytes.map((_, at) => bytes[4 * (at % table.length) + Math.floor(at / table.length)]);
  const structure = { bodies: deflateSync(planes).toString("base64"), axis_count: 0, names: [], series: {}, time: "" };
  return new Structure({ structure, bodies: parents.length });
}

const labels = (items) => items.map(({ label, children }) => (children.length ? { [label]: labels(children) } : label));

test("a turned box's inertia gives that box back", () => {
  const [mass, sides] = [3, [0.1, 0.25, 0.7]];
  const [a, b, c] = sides.map((side) => (mass * side ** 2) / 12);
  const turn = new Matrix3().setFromMatrix4(new Matrix4().makeRotationFromEuler(new Euler(0.4, -1.1, 2.3)));
  const own = new Matrix3(b + c, 0, 0, 0, a + c, 0, 0, 0, a + b);
  const { elements: at } = turn.clone().multiply(own).multiply(turn.clone().transpose());
  const box = equivalentBox(mass, [at[0], at[4], at[8], at[1], at[2], at[5]]);
  assert.ok(box.isPossible);
  sides.forEach((side, axis) => {
    const same = box.sides.findIndex((each) => Math.abs(each - side) < 1e-6);
    const along = new Vector3()
      .setFromMatrix3Column(box.axes, same)
      .dot(new Vector3().setFromMatrix3Column(turn, axis));
    assert.ok(Math.abs(along) > 1 - 1e-9);
  });
});

test("a moment above the sum of the others is impossible, and a flat plate's is not", () => {
  assert.equal(equivalentBox(1, [1, 1, 2.1, 0, 0, 0]).isPossible, false);
  assert.equal(equivalentBox(1, [1, 1, 2, 0, 0, 0]).isPossible, true);
});

test("bodies are listed by world and by robot, and found by their words", () => {
  const names = ["go/trunk", "go/Épaule", "go/foot", "crate"];
  const variant = {
    bodyNames: [...names, ...names],
    structure: linked([-1, 0, 1, -1, -1, 4, 5, -1]),
    shapes: [0, 2, 3, 4, 6, 7].map((b) => ({ b, w: b >> 2 })), // The middle link has no shape.
  };
  const items = outlineOf(variant);
  const world = [{ go: ["trunk", "Épaule", "foot"] }, "crate"];
  assert.deepEqual(labels(items), [{ "World 0": world }, { "World 1": world }]);
  assert.deepEqual(labels(found(items, "WORLD 1 epau")), [{ "World 1": [{ go: ["Épaule"] }] }]);
  assert.deepEqual(
    ["go/", "crate 1", "world 7", " "].map((query) => bodyCount(found(items, query))),
    [6, 1, 0, 8],
  );
});

test("bodies that hang on each other in a circle count as free", () => {
  const { order, roots } = linked([1, 0, -1, 2, 99]).forest;
  assert.deepEqual(order, [2, 3, 0, 1, 4]);
  assert.deepEqual([...roots], [0, 1, 2, 2, 4]);
});

test("an older recording's joints give their charts", () => {
  const series = { positions: packed([0, 10, 1, 11, 2, 12]), velocities: packed([0, 0, 0, 0, 0, 0]) };
  const joints = {
    names: ["a", "b"],
    bodies: [1, 0],
    linear: [false, true],
    limits: packed([-1, 1, -2, 3]),
    ...series,
  };
  const structure = new Structure({ joints, bodies: 2, frames: 3, fps: 10 });
  const [axis] = structure.axesOf(0);
  assert.deepEqual([axis.name, axis.slides, axis.limits], ["b", true, [-2, 3]]);
  assert.deepEqual([...structure.series("position", axis)], [10, 11, 12]);
  assert.equal(structure.series("effort", axis), null);
  assert.equal(structure.valueAt("position", axis, 0.05), 10.5);
});
