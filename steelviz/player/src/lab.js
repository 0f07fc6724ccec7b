// The lab's player, as an anywidget. The kernel sends the runs of the neighbouring stops ahead of time, so that a
// small move is drawn at once. The kernel's answer, which follows, has the last word.

import { watchControls } from "./controls.js";
import { changeLab, provide } from "./shared.js";

/**
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(message: object) => void} send
 * @property {(event: string, call: (...details: any[]) => void) => void} on
 * @property {(event: string, call: (...details: any[]) => void) => void} off
 * @property {{get_model(id: string): Promise<Model>}} widget_manager
 * @property {object} [comm] Absent from a model that was restored from the notebook's file.
 * @typedef {object} Sent A run, as the ids of the widgets that hold its parts.
 * @property {number} run
 * @property {string} motion
 * @property {string} shapes
 * @property {string} assets
 * @typedef {Sent & {variant: {label: string}, tables: import("./shared.js").Assets}} Run
 * @typedef {{current: Run, ghost: Run | null, pins: Run[], progress: {ready?: number}}} View
 */

/** @param {{model: Model}} widget */
export async function initialize({ model }) {
  const carrier = await model.widget_manager.get_model(model.get("carrier"));
  changeLab(model.get("lab_id"), { isLive: Boolean(carrier.comm) });
}

/** @param {{model: Model, el: Element}} widget */
export async function render({ model, el }) {
  const modelOf = (/** @type {string} */ id) => model.widget_manager.get_model(id);
  const { Player } = await provide((await modelOf(model.get("carrier"))).get("text"));
  const runs = new Runs(modelOf);
  /** @type {InstanceType<typeof Player> | undefined} */
  let player;
  /** @type {View | undefined} */
  let shown;
  /** @type {{current: Run | null, ghost: Run | null} | undefined} As they were when the present drag began. */
  let before;
  /** @type {Map<string, Run>} By the stops of the controls. */
  let ahead = new Map();
  /** The stops whose run is on show although the kernel has not answered yet. */
  let guessed = "";
  let [received, drawn] = [0, 0];
  const { stops, release } = await watchControls(model, move);

  /** @param {View} view */
  function show(view) {
    if (shown && signatureOf(view) === signatureOf(shown)) return;
    const [replay, progress] = [replayOf(view, model.get("opening")), { ...view.progress, run: view.current.run }];
    if (player) player.load(replay, progress);
    else player = new Player(el, replay, progress);
    shown = view;
  }

  async function receive() {
    const [turn, content] = [++received, JSON.parse(model.get("content"))];
    runs.keepOnly([content.current, content.ghost ?? [], content.pins, Object.values(content.ahead)].flat());
    const [current, ghost, ...pins] = await Promise.all(
      [content.current, content.ghost, ...content.pins].map((sent) => sent && runs.get(sent)),
    );
    if (turn < drawn) return;
    drawn = turn;
    // An answer to a stop that the slider has already passed would take the picture back.
    if (!guessed || guessed === content.stops) show({ current, ghost, pins, progress: content.progress });
    if (guessed === content.stops) guessed = "";
    ahead = new Map([...ahead].filter(([key]) => key in content.ahead));
    for (const [key, sent] of Object.entries(content.ahead)) {
      if (ahead.get(key)?.motion === sent.motion) continue;
      await new Promise((later) => setTimeout(later));
      if (turn !== received) return;
      const run = await runs.get(sent);
      player?.prepare(replayOf({ current: run, ghost: null, pins: [] }, model.get("opening")));
      ahead.set(key, run);
    }
    el.setAttribute("data-stops-ready", [...ahead.keys()].join(" "));
  }

  /** @param {boolean} isByHand */
  function move(isByHand) {
    const current = isByHand && ahead.get(stops());
    guessed = "";
    if (!(current && shown && before)) return;
    const ghost = current.run === before.current?.run ? before.ghost : before.current;
    guessed = stops();
    show({ current, ghost, pins: shown.pins, progress: {} });
  }

  /** A drag, or a key that is held down, is one move however many stops it passes. @param {Event} event */
  function beginMove(event) {
    const control = event.target instanceof Element ? event.target.closest(".steelviz-control") : null;
    const isOurs = control?.closest(".steelviz-lab")?.contains(el);
    if (!(isOurs && shown) || (event instanceof KeyboardEvent && event.repeat)) return;
    before = shown.progress.ready === undefined ? shown : { current: shown.ghost, ghost: null };
    model.send({ begins: "move" });
  }

  const showChart = (/** @type {{chart: string}} */ { chart }) => player?.showChart(chart);
  const listening = new AbortController();
  for (const type of ["pointerdown", "keydown"])
    document.addEventListener(type, beginMove, { capture: true, signal: listening.signal });
  model.on("change:content", receive);
  model.on("msg:custom", showChart);
  await receive();
  return () => {
    listening.abort();
    release();
    model.off("change:content", receive);
    model.off("msg:custom", showChart);
    player?.dispose();
  };
}

/** Each part is parsed once. The player recognises what it has built by the identity of those objects. */
class Runs {
  /** @type {Map<string, Promise<any>>} */
  #parts = new Map();
  #modelOf;

  /** @param {(id: string) => Promise<Model>} modelOf */
  constructor(modelOf) {
    this.#modelOf = modelOf;
  }

  /** @param {Sent} sent @returns {Promise<Run>} */
  async get(sent) {
    const [motion, shapes, tables] = await Promise.all(partsOf(sent).map((id) => this.#part(id)));
    return { ...sent, variant: { ...motion, ...shapes }, tables };
  }

  /** @param {Sent[]} runs */
  keepOnly(runs) {
    const wanted = new Set(runs.flatMap(partsOf));
    for (const id of this.#parts.keys()) if (!wanted.has(id)) this.#parts.delete(id);
  }

  /** @param {string} id */
  #part(id) {
    const part = this.#parts.get(id) ?? this.#modelOf(id).then((model) => JSON.parse(model.get("text")));
    this.#parts.set(id, part);
    return part;
  }
}

const partsOf = (/** @type {Sent} */ { motion, shapes, assets }) => [motion, shapes, assets];

/** @param {View} view */
const signatureOf = ({ current, ghost, pins }) => [current, ghost, ...pins].map((run) => run?.motion).join();

/** Arranged as `LabRuns.replay` saves it. @param {Omit<View, "progress">} view @param {object} opening */
function replayOf({ current, ghost, pins }, opening) {
  const runs = [current, ...pins, ...(ghost ? [ghost] : [])];
  return {
    variants: [
      { ...current.variant, slot: 0 },
      ...pins.map(({ variant }) => ({ ...variant, label: `pinned: ${variant.label}` })),
      ...(ghost ? [{ ...ghost.variant, ghost: true, slot: 0 }] : []),
    ],
    meshes: Object.assign({}, ...runs.map(({ tables }) => tables.meshes)),
    textures: Object.assign({}, ...runs.map(({ tables }) => tables.textures)),
    opening,
  };
}
