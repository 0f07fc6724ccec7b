/**
 * Make an element. Strings become text nodes, so a user's label can never be markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} text @param {() => void} action @param {Record<string, string>} attributes */
export function button(text, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", action);
  return made;
}

/** @param {HTMLElement} toggle @param {boolean} isOn */
export function press(toggle, isOn) {
  toggle.setAttribute("aria-pressed", String(isOn));
}

/** @param {string} background @param {string} kind */
export function swatch(background, kind = "swatch") {
  const made = element("span", { class: kind });
  made.style.background = background;
  return made;
}

/**
 * A table whose first column names the rows.
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
export function table(headings, rows) {
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((cell) => element("td", {}, cell))),
  );
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
}
