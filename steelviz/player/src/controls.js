/** @import { Model } from "./lab.js" */

const MOVES = "change:index change:value";

/**
 * Follow a lab's controls in the page, without waiting for the kernel.
 * @param {Model} model A widget whose `controls` are their ids.
 * @param {(isByHand: boolean) => void} onMove
 */
export async function watchControls(model, onMove) {
  /** @type {Model[]} */
  const controls = await Promise.all(
    model.get("controls").map((/** @type {string} */ id) => model.widget_manager.get_model(id)),
  );
  /** @param {unknown} _model @param {unknown} _value @param {{updated_view?: object}} [options] */
  const listener = (_model, _value, options) => onMove(Boolean(options?.updated_view));
  for (const control of controls) control.on(MOVES, listener);
  return {
    /** Where they are, spelt as the kernel spells it. */
    stops: () => controls.map((control) => Number(control.get("index") ?? control.get("value"))).join(),
    release() {
      for (const control of controls) control.off(MOVES, listener);
    },
  };
}
