import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { BODY } from "../../steelviz/player/src/motion.js";
import { arrange, decodeReplay, valueAt } from "../../steelviz/player/src/replay.js";
import { samplesAround } from "../../steelviz/player/src/samples.js";
import { formatInput, formatVector, roundedUp } from "../../steelviz/player/src/text.js";
import { Timeline } from "../../steelviz/player/src/timeline.js";

const sample = (name) => decodeReplay(JSON.parse(readFileSync(new URL(`../samples/${name}.json`, import.meta.url))));

test("an old file decodes, with its missing keys null", () => {
  const { variants, duration } = sample("overlap");
  assert.equal(duration, 1.5);
  assert.equal(variants[0].motion.times.length, 46);
  assert.equal(variants[0].motion.value(BODY.position + 2, 0, 2), Math.fround(0.17));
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
  assert.deepEqual(samplesAround([0, 1, 2, 4], 3), { before: 2, after: 3, blend: 0.5 });
  assert.deepEqual(samplesAround([0, 1, 2, 4], 9), { before: 3, after: 3, blend: 0 });
});

test("the timeline rests at both ends, and loops", () => {
  const timeline = Object.assign(new Timeline(), { duration: 1, playing: true });
  const times = Array.from({ length: 6 }, () => {
    timeline.advance(0.5);
    return timeline.time;
  });
  assert.deepEqual(times, [0, 0.5, 1, 1, 0, 0]);
});

test("states that Python deflated are read back, at every step", () => {
  const { motion } = sample("../../tutorials/recordings/18_depenetration_velocity").variants[1];
  const weight = 3 * 0.16 * 0.16 * 0.1 * 1000 * 9.81;
  const onGround = motion.contactsAt(300).filter(({ point }) => point[2] < 0.01);
  assert.equal(motion.times.length, 361);
  assert.ok(Math.abs(motion.value(BODY.velocity + 2, 3, 2) - 0.6) < 0.02);
  assert.ok(Math.abs(onGround.reduce((sum, { force }) => sum + force[2], 0) / weight - 1) < 0.03);
});

test("velocities of an old file come from its frames", () => {
  const { motion } = sample("overlap").variants[0];
  const [early, late] = [3, 9].map((frame) => motion.value(BODY.velocity + 2, frame, 2));
  assert.ok(Math.abs((late - early) / 0.2 + 9.81) < 0.01);
});

test("steps visit every variant's samples once, from between two as well", () => {
  const timeline = Object.assign(new Timeline(), { duration: 1, playing: true });
  timeline.setStops([
    [0, 0.3, 1],
    [0, Math.fround(0.3), 0.6, 1],
  ]);
  const after = (start, count) => {
    timeline.seek(start);
    timeline.step(count);
    return Number(timeline.time.toFixed(6));
  };
  assert.deepEqual([after(0, 1), after(0.3, 1), after(0.4, -1), after(0.3, -1), after(0.4, 10)], [0.3, 0.6, 0.3, 0, 1]);
  assert.equal(timeline.playing, false);
});

test("speed scales time, a run that is being computed holds it back, and without loop it stops", () => {
  const timeline = Object.assign(new Timeline(), { duration: 1, playing: true, time: 0.1, speed: 0.05, loop: false });
  timeline.changeSpeed(-1);
  timeline.advance(5);
  assert.equal(timeline.time, 0.2);
  Object.assign(timeline, { speed: 4, ready: 0.5 }).advance(1);
  assert.deepEqual([timeline.time, timeline.playing], [0.5, true]);
  Object.assign(timeline, { ready: 1 }).advance(1);
  timeline.advance(1);
  assert.deepEqual([timeline.time, timeline.playing], [1, false]);
});

test("numbers read as people write them", () => {
  assert.equal(formatInput("dt", 1 / 240), "1/240");
  assert.equal(formatInput("floor_gap", null), "not set");
  assert.equal(formatVector([-1e-9, 0.0123, 25.1136]), "0, 0, 25.1");
  assert.deepEqual([0.03, 2, 7].map(roundedUp), [0.05, 2, 10]);
});
