// Reading a file that a user drops on a page. Everywhere else, Python has checked the replay already.

import { checkReplay, FORMAT } from "./format.js";
import { decodeReplay } from "./replay.js";
import { checkVisuals } from "./visual-format.js";

const MAX_MEGABYTES = 512;
const WAY_OUT = "Copy or record it again.";
const TEXT_OR_NOT_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g;

/** UTF-8, or the UTF-16 that Windows PowerShell writes. @param {Uint8Array} bytes */
function textOf(bytes) {
  const isBig = bytes[0] === 0xfe || bytes[0] === 0;
  const isLittle = bytes[0] === 0xff || bytes[1] === 0;
  return new TextDecoder(isBig ? "utf-16be" : isLittle ? "utf-16le" : "utf-8").decode(bytes);
}

/** Python writes a number that is not finite as a bare word, which JSON does not have. @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text.replace(TEXT_OR_NOT_FINITE, (_, quoted) => quoted ?? "null"));
  }
}

/**
 * A replay's JSON, or an error whose message names the cause and the way out.
 * @param {File} file
 */
export async function readReplayFile(file) {
  if (file.size > MAX_MEGABYTES * 2 ** 20)
    throw new Error(`${file.name} is larger than the limit of ${MAX_MEGABYTES} MB.`);
  let json;
  try {
    json = parsed(textOf(new Uint8Array(await file.arrayBuffer())));
  } catch {
    throw new Error(`${file.name} is not JSON, or was cut short. ${WAY_OUT}`);
  }
  if (!Array.isArray(json?.variants))
    throw new Error(`${file.name} is not a replay: it has no 'variants'. \`--record OUT.json\` writes one.`);
  if (typeof json.format === "number" && json.format > FORMAT)
    throw new Error(
      `${file.name} has format ${json.format}, and this page reads up to ${FORMAT}. Use a newer steelviz.`,
    );
  if (!json.variants.length) throw new Error(`${file.name} has no run to play: its 'variants' are empty. ${WAY_OUT}`);
  try {
    checkReplay(json);
    checkVisuals(json);
    // The player's own payloads use these two keys. In a file they are someone else's.
    for (const variant of json.variants) {
      delete variant.index;
      for (const shape of variant.shapes) delete shape.like;
    }
    for (const { structure } of decodeReplay(json).variants) structure.unpack();
  } catch (error) {
    throw new Error(`${file.name} cannot be played: ${error instanceof Error ? error.message : error}. ${WAY_OUT}`);
  }
  return json;
}
