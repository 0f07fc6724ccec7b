// An anywidget that shows its `code`, with a button that copies it.

import { watchControls } from "./controls.js";
import { button, element } from "./dom.js";

/** @param {{model: import("./lab.js").Model, el: Element}} view */
export async function render({ model, el }) {
  const { stops, release } = await watchControls(model, () => update());
  /** Empty while the kernel has yet to answer the controls' last move. @param {string} name */
  const fresh = (name) => (model.get("stops") === stops() ? model.get(name) : "");
  const text = element("pre", {
    style: "margin: 4px 0; padding: 8px; max-height: 30em; overflow: auto; background: #8881",
  });
  const details = element(
    "details",
    { style: "flex: 1; min-width: 0" },
    element("summary", {}, "Plain Newton code"),
    text,
  );
  const copy = button("Copy Newton code", copyText, { class: "jupyter-widgets jupyter-button widget-button" });
  let isAwaited = false;
  details.addEventListener("toggle", () => {
    model.set("is_open", details.open);
    model.save_changes();
  });
  async function copyText() {
    isAwaited = !fresh("code");
    if (isAwaited) {
      // A whole program is written only once it is wanted.
      details.open = true;
      return;
    }
    try {
      await navigator.clipboard.writeText(model.get("code"));
      copy.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      details.open = true;
      getSelection()?.selectAllChildren(text);
      copy.textContent = "Now press Ctrl+C";
    }
  }
  const update = () => {
    const refusal = fresh("refusal");
    text.textContent = refusal || fresh("code") || "Writing the code…";
    copy.textContent = "Copy Newton code";
    copy.disabled = Boolean(refusal);
    isAwaited &&= !refusal;
    if (isAwaited) copyText();
  };
  update();
  el.append(element("div", { style: "display: flex; gap: 8px; align-items: baseline" }, copy, details));
  model.on("change:code change:refusal change:stops", update);
  return () => {
    release();
    model.off("change:code change:refusal change:stops", update);
  };
}
