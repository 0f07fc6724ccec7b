import { Box3, Vector3 } from "three";
import { SharedCamera, sphereAround } from "./camera.js";
import { element } from "./dom.js";
import { scalesOf } from "./layers.js";
import { layOut } from "./layout.js";
import { once } from "./materials.js";
import { arrange, findBody } from "./replay.js";
import { View } from "./view.js";

/** @import { Choices } from "./choices.js" */

/** A press that travels further than this many pixels is a drag. */
const CLICK_SLACK = 4;
/** The side of the box that is framed around a followed body, in its radii. */
const ROOM_TO_FOLLOW = 5;

/** The views, under their one camera. */
export class Stage {
  element = element("div", { class: "views" });
  #choices;
  /** @type {View[]} */
  #views = [];
  /** @type {import("./replay.js").Variant[]} */
  #variants = [];
  #isOverlaid = false;
  /** @type {import("./choices.js").Picked | null} */
  #followed = null;
  scales = once(() => scalesOf([]));

  /** @param {Choices} choices @param {() => void} onChange */
  constructor(choices, onChange) {
    this.#choices = choices;
    this.camera = new SharedCamera(this.element, onChange);
    let pressed = [0, 0];
    this.element.addEventListener("pointerdown", ({ clientX, clientY }) => {
      pressed = [clientX, clientY];
    });
    this.element.addEventListener("click", (click) => {
      if (Math.hypot(click.clientX - pressed[0], click.clientY - pressed[1]) > CLICK_SLACK) return;
      for (const view of this.#views) view.pickAt(click, choices);
    });
  }

  /** @param {import("./replay.js").Variant[]} variants */
  show(variants) {
    this.release();
    this.#variants = variants;
    this.#isOverlaid = this.#choices.overlay;
    this.#views = arrange(variants, this.#isOverlaid).map((members) => new View(members));
    this.camera.action = layOut(this.#views);
    this.scales = once(() => scalesOf(this.#views.flatMap((view) => view.crowds)));
    const count = this.#views.length;
    const rows = Math.ceil(count / (count === 4 ? 4 : 3));
    this.element.style.setProperty("--columns", String(Math.ceil(count / rows)));
    this.element.dataset.count = String(count);
    this.element.replaceChildren(...this.#views.map((view) => view.element));
  }

  /** Frame the action, or the body that is followed. */
  resetView() {
    this.#followed = this.#choices.followed;
    const crowds = this.#views.flatMap((view) => view.crowds);
    const box = crowds.map((crowd) => crowd.bounds[findBody(crowd.variant, this.#followed)]).find(Boolean);
    const side = ROOM_TO_FOLLOW * Math.max(0, box ? sphereAround(box).radius : 0);
    const size = side ? new Vector3(side, side, side) : this.camera.action.getSize(new Vector3());
    this.camera.frame(this.#followed ? new Box3().setFromCenterAndSize(new Vector3(), size) : this.camera.action);
  }

  /** @param {number} time @param {import("./theme.js").Theme} theme */
  draw(time, theme) {
    const choices = this.#choices;
    if (choices.overlay !== this.#isOverlaid) this.show(this.#variants);
    if (choices.followed?.name !== this.#followed?.name) this.resetView();
    for (const view of this.#views) view.draw(this.camera, { time, choices, scales: this.scales, theme });
  }

  release() {
    for (const view of this.#views) view.release();
  }
}
