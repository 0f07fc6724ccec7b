/** Seconds for which the first and the last frame stay up, so that the eye catches both. */
const HOLD = 0.5;

/** The one clock that all views and the chart follow. It loops. */
export class Timeline {
  time = 0;
  duration = 0;
  playing = false;
  #held = 0;

  /** @param {number} time */
  seek(time) {
    this.time = Math.max(0, Math.min(time, this.duration));
    this.#held = 0;
  }

  /** @param {number} seconds of real time since the last call */
  advance(seconds) {
    if (!this.playing) return;
    const atEnd = this.time >= this.duration;
    if ((atEnd || this.time === 0) && this.#held < HOLD) this.#held += seconds;
    else this.seek(atEnd ? 0 : this.time + seconds);
  }
}
