import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { once } from "./materials.js";
import { BODY } from "./motion.js";
import { samplesAround } from "./samples.js";
import { colorOf } from "./theme.js";
import { isShown } from "./worlds.js";

const MOST_SEGMENTS = 20_000;

const pencil = once((/** @type {string} */ color) => new LineMaterial({ color, linewidth: 2 }));

/** The paths of a variant's bodies so far. The segments are in order of time, so a count cuts them all. */
export class Trails extends LineSegments2 {
  #motion;
  #stride;
  #count;

  /** @param {import("./bodies.js").Bodies} crowd */
  constructor(crowd) {
    super(new LineSegmentsGeometry(), pencil(colorOf(crowd.variant)));
    const { motion } = crowd.variant;
    this.#motion = motion;
    const bodies = [...crowd.bounds.keys()].filter((body) => isShown(crowd.variant, body));
    this.#count = bodies.length;
    this.#stride = Math.max(1, Math.ceil((motion.times.length * bodies.length) / MOST_SEGMENTS));
    const offsets = crowd.bounds.map((_, body) => crowd.offsetOf(body).toArray());
    const points = [];
    for (let sample = this.#stride; sample < motion.times.length; sample += this.#stride) {
      for (const body of bodies) {
        const ends = [sample - this.#stride, sample].flatMap((each) => motion.vector(BODY.position, each, body));
        const isSound = ends.every(Number.isFinite);
        points.push(...ends.map((along, place) => (isSound ? along + offsets[body][place % 3] : 0)));
      }
    }
    this.geometry.setPositions(points);
    this.frustumCulled = false;
  }

  /** @param {number} time */
  showAt(time) {
    const { before } = samplesAround(this.#motion.times, time);
    this.geometry.instanceCount = Math.floor(before / this.#stride) * this.#count;
  }
}
