// The checks of a replay's visuals, with their meshes and textures. `format.js` has the rest.

import { flag, insist, listOf, mapOf, nullable, number, optional, record, such, text, whole } from "./checks.js";
import { bytesOf } from "./packing.js";
import { numbersIn, unpacked } from "./visual-meshes.js";

const [MAX_VISUALS, MAX_WORLDS, MAX_TRIANGLES, MAX_NUMBERS] = [10_000_000, 1_000_000, 1_000_000, 100_000_000];
const [MAX_TEXTURES, MAX_TEXTURE_SIDE] = [1000, 2048];
const MESH = 8;

const coordinate = number(-1e30, 1e30);
const share = nullable(number(0, 1));
const color = such((value) => typeof value === "string" && /^#[0-9a-f]{6}$/.test(value), "a colour, as #rrggbb");

const mesh = record(() => ({
  vertices: whole(1, 3 * MAX_TRIANGLES),
  triangles: whole(1, MAX_TRIANGLES),
  origin: listOf(coordinate, 3),
  step: number(Number.MIN_VALUE, 1e20),
  uv: flag,
  data: text,
}));

/** The longer side of a JPEG picture, from the segment that starts its frame. NaN if it has none. @param {string} jpeg */
function sideOf(jpeg) {
  try {
    const file = new DataView(bytesOf(jpeg).buffer);
    let at = 2;
    while (![0xffc0, 0xffc1, 0xffc2].includes(file.getUint16(at))) at += 2 + file.getUint16(at + 2);
    return file.getUint16(0) === 0xffd8 ? Math.max(file.getUint16(at + 5), file.getUint16(at + 7)) : Number.NaN;
  } catch {
    return Number.NaN;
  }
}

const texture = record(() => ({
  jpeg: such(
    (value) => typeof value === "string" && sideOf(value) <= MAX_TEXTURE_SIDE,
    `base64 of a JPEG picture, of at most ${MAX_TEXTURE_SIDE} pixels on a side`,
  ),
}));

/** @param {number} bodies @param {any} meshes @param {any} textures */
const visual = (bodies, meshes, textures) =>
  record(
    () => ({
      b: whole(-1, bodies - 1),
      t: whole(3, 9),
      s: listOf(coordinate, 3),
      x: listOf(coordinate, 7),
      c: nullable(color),
      ...{ opacity: share, roughness: share, metalness: share },
      n: optional(whole(1, MAX_WORLDS)),
    }),
    ({ b, t, n = 1 }) => ({
      w: n > 1 ? whole(0, MAX_WORLDS - n) : nullable(whole(0, MAX_WORLDS - 1)),
      d: optional(whole(0, b < 0 ? 0 : n > 1 ? Math.floor((bodies - 1 - b) / (n - 1)) : 2 ** 31 - 1)),
      m: such(
        (key) => (t === MESH ? typeof key === "string" && Object.hasOwn(meshes, key) : key == null),
        "one of 'meshes' for a mesh, and absent for any other",
      ),
    }),
    ({ m }) => ({
      tx: nullable(
        such(
          (key) => typeof key === "string" && Object.hasOwn(textures, key) && meshes[m]?.uv,
          "one of 'textures', on a mesh with 'uv'",
        ),
      ),
    }),
  );

/** Throws unless the player can show them. @param {any} json A replay whose variants have passed their checks. */
export function checkVisuals(json) {
  record(() => ({ meshes: optional(mapOf(mesh)), textures: optional(mapOf(texture)) }))(json, "");
  const { meshes = {}, textures = {} } = json;
  const numbers = Object.values(meshes).reduce((sum, each) => sum + numbersIn(each), 0);
  insist(numbers <= MAX_NUMBERS, "meshes", `would unpack past the limit of ${MAX_NUMBERS} numbers`);
  insist(Object.keys(textures).length <= MAX_TEXTURES, "textures", `is past the limit of ${MAX_TEXTURES}`);
  for (const [key, each] of Object.entries(meshes)) {
    try {
      unpacked(each);
    } catch {
      insist(false, `meshes.${key}.data`, "does not hold the mesh that it should");
    }
  }
  for (const [index, { bodies, visuals = [] }] of json.variants.entries()) {
    const key = `variants[${index}].visuals`;
    listOf(visual(bodies, meshes, textures))(visuals, key);
    const copies = visuals.reduce((/** @type {number} */ sum, /** @type {any} */ { n = 1 }) => sum + n, 0);
    insist(copies <= MAX_VISUALS, key, `has more copies than the limit of ${MAX_VISUALS}`);
  }
}
