// Copies a part of the player into a canvas: its pictures, and the labels that the page lays out around them.

const COLORS = /(?:rgba?|color|oklab|oklch)\([^()]*\)/g;

/**
 * Draw `root` with its top left corner at the pen's origin, in CSS pixels.
 * @param {CanvasRenderingContext2D} pen
 * @param {Element} root
 */
export function drawElement(pen, root) {
  const { left, top } = root.getBoundingClientRect();
  pen.save();
  pen.translate(-left, -top);
  draw(pen, root);
  pen.restore();
}

/** @param {CanvasRenderingContext2D} pen @param {Element} item */
function draw(pen, item) {
  const style = getComputedStyle(item);
  if (style.display === "none" || style.visibility === "hidden") return;
  const { left, top, width, height } = item.getBoundingClientRect();
  pen.save();
  if (style.overflowX !== "visible") {
    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
  }
  const stops = style.backgroundImage.match(COLORS) ?? [];
  const ramp = pen.createLinearGradient(left, 0, left + width, 0);
  for (const [place, color] of stops.entries()) ramp.addColorStop(place / (stops.length - 1 || 1), color);
  pen.fillStyle = stops.length ? ramp : style.backgroundColor;
  pen.fillRect(left, top, width, height);
  if (item instanceof HTMLCanvasElement && item.width && item.height) pen.drawImage(item, left, top, width, height);
  for (const child of item.childNodes) {
    if (child instanceof Element) draw(pen, child);
    else if (child instanceof Text) write(pen, child, style);
  }
  pen.restore();
}

/** Word by word, so that lines break where they do on the page.
 * @param {CanvasRenderingContext2D} pen @param {Text} text @param {CSSStyleDeclaration} style
 */
function write(pen, text, { fontStyle, fontWeight, fontSize, fontFamily, color }) {
  Object.assign(pen, { font: `${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`, fillStyle: color });
  const range = new Range();
  for (const word of text.data.matchAll(/\S+/g)) {
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    const [box] = range.getClientRects();
    if (box) pen.fillText(word[0], box.left, box.top + pen.measureText("").fontBoundingBoxAscent);
  }
}
