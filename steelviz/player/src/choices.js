/** @typedef {{index: number, name: string}} Picked */

/** What the user has chosen to see. The player polls it once a frame, so controls only have to change it. */
export class Choices {
  /** @type {Set<string>} */
  layers = new Set();
  overlay = false;
  /** @type {number | null} The only one on show. */
  world = null;
  /** @type {Picked | null} */
  body = null;
  follow = false;
  /** Whether the tree of bodies is open. */
  isListing = false;

  /** @param {string} layer */
  toggle(layer) {
    if (!this.layers.delete(layer)) this.layers.add(layer);
  }

  /** @param {{bodyNames: string[]}} variant @param {number} index −1 for none */
  pick({ bodyNames }, index) {
    this.body = index < 0 ? null : { index, name: bodyNames[index] };
    this.follow &&= index >= 0;
  }

  /** A picked body belongs to the world before. @param {number | null} world */
  showWorld(world) {
    Object.assign(this, { world, body: null, follow: false });
  }

  get followed() {
    return this.follow ? this.body : null;
  }

  toString() {
    return JSON.stringify([[...this.layers], this.overlay, this.world, this.body, this.follow, this.isListing]);
  }
}
