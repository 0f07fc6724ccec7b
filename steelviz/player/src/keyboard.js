import { element } from "./dom.js";
import { LAYERS } from "./layers.js";

const TURN = Math.PI / 18;
const ZOOM = 0.85;

const HELP =
  "Space plays. ← and → step, ten at a time with Shift. Home and End jump. − and + change the speed, and L loops. " +
  "1 to 8 switch the layers, B lists the bodies, O overlays, T follows a body and Esc lets it go. " +
  "W, A, S and D orbit, Z and X zoom, R resets the view, and F fills the screen. " +
  "With a mouse, drag to orbit and right-drag to pan; after a click on the picture, the wheel zooms.";

export const keyboardHelp = () => element("details", {}, element("summary", {}, "Keys"), element("p", {}, HELP));

/**
 * @param {HTMLElement} surface
 * @param {object} parts
 * @param {import("./timeline.js").Timeline} parts.timeline
 * @param {import("./choices.js").Choices} parts.choices
 * @param {import("./camera.js").SharedCamera} parts.camera
 * @param {Record<string, () => void>} parts.actions
 */
export function listenToKeys(surface, { timeline, choices, camera, actions }) {
  /** @type {Record<string, (count: number) => unknown>} */
  const commands = {
    " ": () => timeline.togglePlaying(),
    arrowleft: (count) => timeline.step(-count),
    arrowright: (count) => timeline.step(count),
    home: () => timeline.pauseAt(0),
    end: () => timeline.pauseAt(timeline.duration),
    "-": () => timeline.changeSpeed(-1),
    "+": () => timeline.changeSpeed(1),
    "=": () => timeline.changeSpeed(1),
    l: () => Object.assign(timeline, { loop: !timeline.loop }),
    o: () => Object.assign(choices, { overlay: !choices.overlay }),
    b: () => Object.assign(choices, { isListing: !choices.isListing }),
    escape: () => Object.assign(choices, { body: null, follow: false }),
    a: () => camera.move(TURN, 0),
    d: () => camera.move(-TURN, 0),
    w: () => camera.move(0, TURN),
    s: () => camera.move(0, -TURN),
    z: () => camera.move(0, 0, ZOOM),
    x: () => camera.move(0, 0, 1 / ZOOM),
    t: actions.toggleFollowing,
    r: actions.resetView,
    f: actions.toggleFullScreen,
    ...Object.fromEntries(Object.keys(LAYERS).map((layer, index) => [index + 1, () => choices.toggle(layer)])),
  };
  surface.addEventListener("keydown", (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    // A notebook listens further up. It gets every key that neither we nor the focused control have a use for.
    if (isForControl(event)) return event.stopPropagation();
    const command = commands[key.toLowerCase()];
    if (!command || ctrlKey || metaKey || altKey) return;
    event.preventDefault();
    event.stopPropagation();
    command(shiftKey ? 10 : 1);
  });
}

/** Whether the browser acts on this key for the control that has the focus. @param {KeyboardEvent} event */
function isForControl({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  const isCommand = ctrlKey || metaKey;
  const runsOrSaves = key === "Enter" ? shiftKey || isCommand || altKey : isCommand && key.toLowerCase() === "s";
  if (!(target instanceof Element) || runsOrSaves) return false;
  if (target.matches("input:read-write")) return true;
  if (isCommand) return false;
  if (target.matches("select")) return true;
  if (target.matches("input")) return /^(Arrow(Up|Down)|Page)/.test(key);
  return target.matches("button, summary") && (key === " " || key === "Enter");
}
