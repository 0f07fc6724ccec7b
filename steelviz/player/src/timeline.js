import { samplesAround } from "./samples.js";

/** Seconds for which the first and the last frame stay up, so that the eye catches both. */
const HOLD = 0.5;
/** Times that are closer than this share are one, but for float32's rounding. */
const SAME = 1e-6;

export const SPEEDS = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4];

/** The one clock that all views and the chart follow. */
export class Timeline {
  time = 0;
  duration = 0;
  /** How far a run that is still being computed has got. */
  ready = Number.POSITIVE_INFINITY;
  playing = false;
  loop = true;
  speed = 1;
  /** @type {number[]} The times at which some variant has a sample. */
  #stops = [];
  #held = 0;

  /** @param {number[][]} timesOfEach */
  setStops(timesOfEach) {
    const sorted = Float64Array.from(timesOfEach.flat()).sort();
    this.#stops = [...sorted].filter((time, index) => index === 0 || time > sorted[index - 1] * (1 + SAME));
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.max(0, Math.min(time, this.duration, this.ready));
    this.#held = 0;
  }

  /** @param {number} time */
  pauseAt(time) {
    this.playing = false;
    this.seek(time);
  }

  togglePlaying() {
    this.playing = !this.playing;
    if (this.playing && this.time >= this.duration) this.seek(0);
  }

  /** Pause, and go this many samples on or back. @param {number} count */
  step(count) {
    const { before } = samplesAround(this.#stops, this.time * (1 + SAME));
    const isBetween = this.time > this.#stops[before] * (1 + SAME);
    const stop = before + count + (isBetween && count < 0 ? 1 : 0);
    this.pauseAt(this.#stops[Math.max(0, Math.min(stop, this.#stops.length - 1))] ?? 0);
  }

  /** @param {1 | -1} direction */
  changeSpeed(direction) {
    const beyond = SPEEDS.filter((speed) => Math.sign(speed - this.speed) === direction);
    this.speed = beyond.at(direction > 0 ? 0 : -1) ?? this.speed;
  }

  /** @param {number} seconds of real time since the last call */
  advance(seconds) {
    if (!this.playing) return;
    const atEnd = this.time >= this.duration;
    if (atEnd && !this.loop) this.playing = false;
    else if ((atEnd || this.time === 0) && this.#held < HOLD) this.#held += seconds;
    else this.seek(atEnd ? 0 : this.time + this.speed * seconds);
  }

  /** Play from the start at once, so that a change shows without delay. */
  startOver() {
    this.seek(0);
    this.#held = HOLD;
  }

  toString() {
    return [this.time, this.playing, this.loop, this.speed].join();
  }
}
