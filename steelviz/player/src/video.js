// Saves what is on show as an MP4. Each frame is drawn for its own time, so a slow machine drops none.

// Its successor, mediabunny, would add almost four times as much to every page and notebook.
import { ArrayBufferTarget, Muxer } from "mp4-muxer";
import { button, element } from "./dom.js";
import { drawElement } from "./snapshot.js";

const FPS = 30;
const BITS_A_PIXEL = 0.25;
const MOST_FRAMES = 10 * 60 * FPS;
/** Each key frame lets a viewer jump there. */
const KEY_EVERY = 2 * FPS;
const MOST_QUEUED = 4;
const CLOCK_HEIGHT = 22;
/** H.264 plays everywhere, but not every browser may write it. @type {["avc" | "vp9", string][]} */
const CODECS = [
  ["avc", "avc1.640033"],
  ["avc", "avc1.420033"],
  ["vp9", "vp09.00.51.08"],
];
const LABEL = "Save video";
const WAY_OUT = 'In Python, sv.export(run, "clip.mp4") needs no browser.';

/**
 * @typedef {object} Subject
 * @property {import("./timeline.js").Timeline} timeline
 * @property {() => Element[]} parts What the video shows, from top to bottom.
 * @property {() => void} draw Brings those up to the timeline's time.
 */

export class VideoButton {
  element = button(LABEL, () => this.#toggle(), { title: "Save what is on show as an MP4, at the chosen speed" });
  /** Why the last video was not saved. */
  trouble = element("p", { class: "trouble", role: "alert", hidden: "" });
  #subject;
  /** @type {AbortController | null} */
  #saving = null;

  /** @param {Subject} subject */
  constructor(subject) {
    this.#subject = subject;
  }

  /** A video must not go on with another run. */
  cancel() {
    this.#saving?.abort();
  }

  async #toggle() {
    if (this.#saving) return this.cancel();
    const { timeline } = this.#subject;
    const { time, playing } = timeline;
    this.#saving = new AbortController();
    const { signal } = this.#saving;
    this.trouble.hidden = true;
    try {
      const file = await record(this.#subject, signal, (share) => {
        this.element.textContent = `Stop (${Math.floor(100 * share)}%)`;
      });
      const href = URL.createObjectURL(file);
      element("a", { href, download: "steelviz.mp4" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      const cause = error instanceof Error ? error.message.replace(/\.$/, "") : error;
      Object.assign(this.trouble, { hidden: signal.aborted, textContent: `No video was saved. ${cause}. ${WAY_OUT}` });
    } finally {
      this.#saving = null;
      this.element.textContent = LABEL;
      timeline.seek(time);
      timeline.playing = playing;
    }
  }
}

/** @param {Subject} subject @param {AbortSignal} signal @param {(share: number) => void} onProgress */
async function record({ timeline, parts, draw }, signal, onProgress) {
  const [duration, step] = [Math.min(timeline.duration, timeline.ready), timeline.speed / FPS];
  const count = Math.ceil(duration / step - 1e-4) + 1;
  if (count > MOST_FRAMES) throw new Error("It would play for over ten minutes, so choose a higher speed");
  const film = new Film(parts());
  const [track, config] = await encoding(film.canvas);
  const video = { codec: track, width: config.width, height: config.height, frameRate: FPS };
  const muxer = new Muxer({ target: new ArrayBufferTarget(), video, fastStart: "in-memory" });
  /** @type {unknown} */
  let failure;
  const encoder = new VideoEncoder({
    output: (chunk, about) => {
      try {
        muxer.addVideoChunk(chunk, about);
      } catch (error) {
        failure = error;
      }
    },
    error: (error) => {
      failure = error;
    },
  });
  try {
    encoder.configure(config);
    for (let index = 0; index < count; index++) {
      signal.throwIfAborted();
      if (failure) throw failure;
      timeline.pauseAt(index * step);
      draw();
      film.expose(timeline);
      const frame = new VideoFrame(film.canvas, { timestamp: (1e6 * index) / FPS, duration: 1e6 / FPS });
      encoder.encode(frame, { keyFrame: index % KEY_EVERY === 0 });
      frame.close();
      onProgress(index / count);
      do await new Promise((next) => setTimeout(next));
      while (encoder.encodeQueueSize > MOST_QUEUED);
    }
    await encoder.flush();
    if (failure) throw failure;
    muxer.finalize();
  } finally {
    if (encoder.state !== "closed") encoder.close();
  }
  return new Blob([muxer.target.buffer], { type: "video/mp4" });
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<["avc" | "vp9", VideoEncoderConfig]>} */
async function encoding({ width, height }) {
  if (!isSecureContext) throw new Error("A browser encodes video only on a page from https, localhost or a file");
  for (const [track, codec] of "VideoEncoder" in globalThis ? CODECS : []) {
    const config = { codec, width, height, framerate: FPS, bitrate: Math.round(BITS_A_PIXEL * width * height * FPS) };
    if ((await VideoEncoder.isConfigSupported(config)).supported) return [track, config];
  }
  throw new Error(`This browser cannot encode a video of ${width} × ${height} pixels`);
}

/** The parts one under another, as sharp as they are on the screen, with a clock below them. */
class Film {
  canvas = element("canvas");
  #parts;
  #sharpness = Math.min(devicePixelRatio, 2);
  #width;
  #height;
  #style;

  /** @param {Element[]} parts */
  constructor(parts) {
    this.#parts = parts.map((part) => ({ part, box: part.getBoundingClientRect() })).filter(({ box }) => box.height);
    this.#width = Math.max(...this.#parts.map(({ box }) => box.width));
    this.#height = this.#parts.reduce((sum, { box }) => sum + Math.round(box.height), CLOCK_HEIGHT);
    this.#style = getComputedStyle(parts[0]);
    // Encoders take only even sizes.
    const [width, height] = [this.#width, this.#height].map((side) => 2 * Math.floor((side * this.#sharpness) / 2));
    Object.assign(this.canvas, { width, height });
  }

  /** @param {import("./timeline.js").Timeline} timeline */
  expose({ time, speed }) {
    const pen = this.canvas.getContext("2d", { alpha: false });
    if (!pen) return;
    pen.save();
    pen.scale(this.#sharpness, this.#sharpness);
    pen.fillStyle = this.#style.getPropertyValue("--paper");
    pen.fillRect(0, 0, this.#width, this.#height);
    const first = Math.min(...this.#parts.map(({ box }) => box.left));
    for (const { part, box } of this.#parts) {
      pen.translate(box.left - first, 0);
      drawElement(pen, part);
      pen.translate(first - box.left, Math.round(box.height));
    }
    Object.assign(pen, { font: `12px ${this.#style.fontFamily}`, fillStyle: this.#style.color, textAlign: "right" });
    pen.fillText(`${time.toFixed(3)} s${speed === 1 ? "" : `, at ${speed}×`}`, this.#width - 8, 15);
    pen.restore();
  }
}
