import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { arrange, decodeReplay, framesAround, valueAt } from "../../steelviz/player/src/replay.js";
import { Timeline } from "../../steelviz/player/src/timeline.js";

const sample = (name) => decodeReplay(JSON.parse(readFileSync(new URL(`../samples/${name}.json`, import.meta.url))));

test("an old file decodes, with its missing keys null", () => {
  const { variants, duration } = sample("overlap");
  assert.equal(duration, 1.5);
  assert.equal(variants[0].poses.length, 46 * 3 * 7);
  assert.equal(variants[0].poses[2 * 7 + 2], Math.fround(0.17));
  assert.deepEqual([variants[0].scene, variants[0].particles], [null, null]);
  assert.equal(valueAt(variants[1].metrics.get("top_z"), 1 / 30), 0.18962);
});

test("a null metric stays a gap", () => {
  assert.equal(valueAt(sample("shapes").variants[0].metrics.get("seconds_to_ground"), 0), null);
});

test("a value is read at the nearest of uneven times", () => {
  const series = { times: [0, 0.1, 0.11, 0.5], values: [1, 2, 3, 4] };
  assert.deepEqual(
    [0.04, 0.104, 0.2, 9].map((time) => valueAt(series, time)),
    [1, 2, 3, 4],
  );
});

test("runs take free places in order, and a ghost joins its slot", () => {
  const run = (label, slot = null, ghost = false) => ({ label, slot, ghost });
  const views = arrange([run("a"), run("b", 0), run("c"), run("over b", 0, true), run("over a", 1, true)]);
  assert.deepEqual(
    views.map((view) => view.map(({ label }) => label)),
    [["b", "over b"], ["a", "over a"], ["c"]],
  );
});

test("a short run holds its last frame", () => {
  assert.deepEqual(framesAround({ fps: 10, frames: 4 }, 0.25), { before: 2, after: 3, blend: 0.5 });
  assert.deepEqual(framesAround({ fps: 10, frames: 4 }, 9), { before: 3, after: 3, blend: 0 });
});

test("the timeline rests at both ends, and loops", () => {
  const timeline = Object.assign(new Timeline(), { duration: 1, playing: true });
  const times = Array.from({ length: 6 }, () => {
    timeline.advance(0.5);
    return timeline.time;
  });
  assert.deepEqual(times, [0, 0.5, 1, 1, 0, 0]);
});
