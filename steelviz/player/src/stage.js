import { Box3, Vector3 } from "three";
import { SharedCamera, sphereAround } from "./camera.js";
import { columnsFor } from "./columns.js";
import { element } from "./dom.js";
import { cornersOf, extentsOf } from "./extents.js";
import { FaultLine } from "./faults.js";
import { scalesOf } from "./layers.js";
import { layOut } from "./layout.js";
import { once } from "./materials.js";
import { arrange, findBody } from "./replay.js";
import { formatLength } from "./text.js";
import { View } from "./view.js";
import { texturesPending } from "./visuals.js";

/** @import { Choices } from "./choices.js" */
/** @import { Variant } from "./replay.js" */

/** A press that travels further than this many pixels is a drag. */
const CLICK_SLACK = 4;
/** The side of the box that is framed around a followed body, in its radii. */
const ROOM_TO_FOLLOW = 5;

/** The views, under their one camera. */
export class Stage {
  element = element("div", { class: "views" });
  faults = new FaultLine();
  /** Says how large a cell of the ground is. */
  scale = element("span", { class: "scale" });
  #choices;
  #onChange;
  /** @type {View[]} */
  #views = [];
  /** @type {Variant[]} */
  #variants = [];
  #layout = layOut([]);
  #isOverlaid = false;
  /** The width that the views were last put into rows for. */
  #width = 0;
  /** @type {import("./choices.js").Picked | null} */
  #followed = null;
  scales = once(() => scalesOf([]));

  /** @param {Choices} choices @param {() => void} onChange */
  constructor(choices, onChange) {
    this.#choices = choices;
    this.#onChange = onChange;
    this.camera = new SharedCamera(this.element, onChange);
    let pressed = [0, 0];
    this.element.addEventListener("pointerdown", ({ clientX, clientY }) => {
      pressed = [clientX, clientY];
    });
    this.element.addEventListener("pointermove", (pointer) => {
      if (!pointer.buttons) for (const view of this.#views) view.pointAt(pointer);
    });
    this.element.addEventListener("click", (click) => {
      if (Math.hypot(click.clientX - pressed[0], click.clientY - pressed[1]) > CLICK_SLACK) return;
      for (const view of this.#views) view.pickAt(click, choices);
    });
  }

  /** Do the slow part of `show` ahead of time. @param {Variant[]} variants */
  prepare(variants) {
    for (const variant of variants) extentsOf(variant);
  }

  /** The views stay, and so do the meshes of a scene that was on show already. @param {Variant[]} variants */
  show(variants) {
    this.#layout = layOut(variants);
    this.#variants = variants;
    this.#isOverlaid = this.#choices.overlay;
    const arranged = arrange(variants, this.#isOverlaid);
    const count = arranged.length;
    if (count !== this.#views.length) {
      for (const view of this.#views.splice(count)) view.release();
      while (this.#views.length < count) this.#views.push(new View());
      this.#width = 0;
      this.element.replaceChildren(...this.#views.map((view) => view.element));
    }
    const isTinted = arranged.flat().filter(({ ghost }) => !ghost).length > 1;
    for (const [place, view] of this.#views.entries()) {
      view.show(
        arranged[place].map((variant) => ({ ...variant, isTinted })),
        this.#layout,
      );
    }
    texturesPending()?.then(this.#onChange);
    this.faults.show(variants);
    this.camera.action = this.#layout.lit;
    this.scales = once(() => scalesOf(this.#views.flatMap((view) => view.crowds)));
  }

  /** Frame the action, or the body that is followed. */
  resetView() {
    this.#followed = this.#choices.followed;
    this.#width = 0;
    const crowds = this.#views.flatMap((view) => view.crowds);
    const box = crowds.map((crowd) => crowd.bounds[findBody(crowd.variant, this.#followed)]).find(Boolean);
    const side = ROOM_TO_FOLLOW * Math.max(0, box ? sphereAround(box).radius : 0);
    const size = side ? new Vector3(side, side, side) : this.camera.action.getSize(new Vector3());
    if (this.#followed) this.camera.frame(cornersOf(new Box3().setFromCenterAndSize(new Vector3(), size)));
    else this.camera.frame(this.#layout.points, this.#layout.places.length);
  }

  /** Move the camera only if the runs that `show` was given need that. @param {boolean} areWhole Or still growing. */
  keepInView(areWhole) {
    if (!this.#followed) this.camera.keepInView(this.#layout.points, this.#layout.places.length, areWhole);
  }

  /** @param {number} time @param {import("./theme.js").Theme} theme */
  draw(time, theme) {
    const choices = this.#choices;
    if (choices.overlay !== this.#isOverlaid) this.show(this.#variants);
    if (choices.followed?.name !== this.#followed?.name) this.resetView();
    if (this.element.clientWidth !== this.#width) this.#setRows();
    for (const view of this.#views) view.draw(this.camera, { time, choices, scales: this.scales, theme });
    this.faults.update(time);
    const spacing = this.#views.map((view) => view.gridSpacing).find(Boolean);
    const scale = spacing ? `grid ${formatLength(spacing)}` : "";
    if (this.scale.textContent !== scale) this.scale.textContent = scale;
  }

  release() {
    for (const view of this.#views) view.release();
  }

  #setRows() {
    this.#width = this.element.clientWidth;
    const labels = this.#variants.map(({ label }) => label);
    const { columns, share } = columnsFor(this.#views.length, this.#width, this.camera.shape, labels);
    this.element.style.setProperty("--columns", String(columns));
    this.element.style.setProperty("--share", String(share));
  }
}
