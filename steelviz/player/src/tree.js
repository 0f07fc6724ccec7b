// The searchable tree of bodies. Only the rows in sight exist, so it stays quick with thousands of worlds.

import { element } from "./dom.js";
import { bodyCount, found, outlineOf, pathTo } from "./outline.js";
import { findBody } from "./replay.js";

/** @import { Item } from "./outline.js" */
/** @import { Variant } from "./replay.js" */

const ROW = 24;
const IN_SIGHT = 24;
/** A tree of up to this many bodies starts with all of them in the list. */
const FEW = 200;

export class BodyTree {
  #search = element("input", {
    type: "search",
    placeholder: "Body, joint or world",
    "aria-label": "Find a body",
    autocomplete: "off",
  });
  #count = element("span", { class: "count", role: "status" });
  #rowsInSight = element("div", { class: "rows", role: "none" });
  #list = element("div", { class: "list", role: "tree", "aria-label": "Bodies", tabindex: "0" }, this.#rowsInSight);
  element = element("div", { class: "tree" }, element("div", { class: "find" }, this.#search, this.#count), this.#list);
  #choices;
  /** @type {Variant | undefined} */
  #variant;
  /** @type {Item[]} */
  #items = [];
  /** @type {Item[]} What the search leaves of them. */
  #found = [];
  /** @type {{item: Item, depth: number}[]} */
  #rows = [];
  #startsOpen = false;
  /** @type {Set<string>} The groups that are not as they started. */
  #toggled = new Set();
  #active = -1;
  #picked = -1;

  /** @param {import("./choices.js").Choices} choices */
  constructor(choices) {
    this.#choices = choices;
    this.#search.addEventListener("input", () => this.#filter());
    this.#list.addEventListener("scroll", () => this.#render());
    this.#list.addEventListener("click", ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[data-row]");
      if (row instanceof HTMLElement) this.#activate(Number(row.dataset.row));
    });
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Call it while the tree is in sight. @param {Variant} variant */
  update(variant) {
    const [before, names] = [this.#variant?.bodyNames, variant.bodyNames];
    this.#variant = variant;
    if (before !== names && (before?.length !== names.length || names.some((name, body) => name !== before[body]))) {
      this.#items = outlineOf(variant);
      this.#filter();
    }
    const picked = findBody(variant, this.#choices.body);
    if (picked === this.#picked) return;
    this.#picked = picked;
    for (const item of (picked >= 0 && pathTo(this.#found, picked)?.slice(0, -1)) || []) this.#setOpen(item, true);
    this.#layOut();
    if (picked >= 0) this.#moveTo(this.#rows.findIndex(({ item }) => item.body === picked));
  }

  #filter() {
    const isSearch = this.#search.value.trim() !== "";
    this.#found = found(this.#items, this.#search.value);
    const [some, all] = [this.#found, this.#items].map(bodyCount);
    const total = all.toLocaleString("en");
    this.#count.textContent = isSearch ? `${some.toLocaleString("en")} of ${total}` : total;
    this.#startsOpen = isSearch || all <= FEW;
    this.#toggled.clear();
    this.#active = -1;
    this.#list.scrollTop = 0;
    this.#layOut();
  }

  /** @param {Item} item */
  #isOpen({ key }) {
    return this.#startsOpen !== this.#toggled.has(key);
  }

  /** @param {Item} item @param {boolean} isOpen */
  #setOpen(item, isOpen) {
    if (isOpen === this.#startsOpen) this.#toggled.delete(item.key);
    else this.#toggled.add(item.key);
    // A world that holds just one robot would only ask for another click.
    if (isOpen && item.children.length === 1 && item.children[0].body < 0) this.#setOpen(item.children[0], true);
  }

  #layOut() {
    this.#rows = [];
    const add = (/** @type {Item[]} */ items, depth = 0) => {
      for (const item of items) {
        this.#rows.push({ item, depth });
        if (item.body < 0 && this.#isOpen(item)) add(item.children, depth + 1);
      }
    };
    add(this.#found);
    this.#rowsInSight.style.height = `${ROW * this.#rows.length}px`;
    this.#render();
  }

  #render() {
    const first = Math.max(0, Math.floor(this.#list.scrollTop / ROW) - 2);
    const rows = this.#rows.slice(first, first + IN_SIGHT).map(({ item, depth }, offset) => {
      const [at, isGroup] = [first + offset, item.body < 0];
      const detail = isGroup ? bodyCount(item.children).toLocaleString("en") : item.joint;
      const state = isGroup ? ["aria-expanded", this.#isOpen(item)] : ["aria-selected", item.body === this.#picked];
      const row = element(
        "div",
        {
          class: "item",
          role: "treeitem",
          id: `row-${at}`,
          "data-row": `${at}`,
          "aria-level": `${depth + 1}`,
          "aria-label": item.label,
        },
        element("span", {}, item.label),
        element("em", {}, detail),
      );
      row.setAttribute(String(state[0]), String(state[1]));
      row.title = isGroup ? item.label : [item.label, item.joint].filter(Boolean).join(", on ");
      row.classList.toggle("active", at === this.#active);
      Object.assign(row.style, { top: `${ROW * at}px`, paddingLeft: `${18 + 12 * depth}px` });
      return row;
    });
    this.#rowsInSight.replaceChildren(...rows);
    this.#list.setAttribute("aria-activedescendant", this.#active < 0 ? "" : `row-${this.#active}`);
  }

  /** Pick a row's body, or open or close its group. @param {number} at */
  #activate(at) {
    const item = this.#rows[at]?.item;
    if (!item || !this.#variant) return;
    this.#active = at;
    if (item.body < 0) this.#setOpen(item, !this.#isOpen(item));
    else {
      const { world, follow } = this.#choices;
      if (world !== null && item.world !== null && item.world !== world) this.#choices.showWorld(item.world);
      this.#choices.pick(this.#variant, item.body);
      this.#choices.follow = follow;
    }
    this.#layOut();
  }

  /** @param {number} at */
  #moveTo(at) {
    const list = this.#list;
    this.#active = Math.max(0, Math.min(at, this.#rows.length - 1));
    const top = ROW * this.#active;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW - list.clientHeight));
    this.#render();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter")) return;
    const [at, rows] = [this.#active, this.#rows];
    const { item, depth = 0 } = rows[at] ?? {};
    const isOpen = item && item.body < 0 ? this.#isOpen(item) : null;
    const parent = () => rows.reduce((last, row, index) => (index < at && row.depth < depth ? index : last), 0);
    /** @type {Record<string, () => unknown>} */
    const inList = {
      ArrowDown: () => this.#moveTo(at + 1),
      ArrowUp: () => this.#moveTo(at - 1),
      PageDown: () => this.#moveTo(at + 8),
      PageUp: () => this.#moveTo(at - 8),
      Home: () => this.#moveTo(0),
      End: () => this.#moveTo(rows.length - 1),
      ArrowRight: () => (isOpen === false ? this.#activate(at) : isOpen && this.#moveTo(at + 1)),
      ArrowLeft: () => (isOpen ? this.#activate(at) : depth && this.#moveTo(parent())),
      Enter: () => this.#activate(at),
    };
    /** @type {Record<string, () => unknown>} */
    const inSearch = {
      ArrowDown: () => [this.#list.focus(), this.#moveTo(0)],
      Enter: () => this.#activate(rows.findIndex((row) => row.item.body >= 0)),
    };
    const isTyping = event.target === this.#search;
    const command = (isTyping ? inSearch : inList)[event.key];
    if (isTyping) event.stopPropagation();
    if (!command) return;
    event.stopPropagation();
    event.preventDefault();
    command();
  }
}
