// Visuals: what a robot's file says that it looks like. `steelviz_replay/visuals.py` declares them.

import { Color, DoubleSide, MeshStandardMaterial, RepeatWrapping, SRGBColorSpace, Texture } from "three";
import { Levels } from "./detail.js";
import { geometryOf } from "./geometry.js";
import { OPACITY } from "./materials.js";
import { geometryOfPacked } from "./visual-meshes.js";

/** @import { Finish } from "./materials.js" */
/** @import { Shape } from "./replay.js" */
/**
 * @typedef {object} Surface
 * @property {string} [m]
 * @property {string} [tx]
 * @property {number} [opacity]
 * @property {number} [roughness]
 * @property {number} [metalness]
 * @typedef {Shape & Surface & {n?: number, d?: number}} Visual
 * @typedef {object} Assets
 * @property {Record<string, import("./visual-meshes.js").PackedMesh>} meshes
 * @property {Record<string, {jpeg: string}>} textures
 */

/** With several solid variants on show, how much of its variant's colour a visual takes on. */
const VARIANT_TINT = 0.45;
const ROUGHNESS = 0.36;
/** There are no surroundings for a metal to mirror, so a pure one would be black. */
const MOST_METAL = 0.35;

/**
 * Lights alone leave white parts flat and black parts featureless. So a surface darkens as it turns away from the eye,
 * and a glossy one mirrors a sky that is bright overhead.
 */
const STUDIO_SHEEN = `
  vec3 towardsEye = normalize(vViewPosition);
  float facing = clamp(dot(normal, towardsEye), 0.0, 1.0);
  float upwards = dot(reflect(-towardsEye, normal), viewMatrix[2].xyz);
  float sky = 0.25 + smoothstep(-0.2 - roughnessFactor, 0.5 + roughnessFactor, upwards);
  outgoingLight *= 0.55 + 0.5 * sqrt(facing);
  outgoingLight += sky * (1.0 - roughnessFactor) * (0.035 + 0.28 * pow(1.0 - facing, 4.0));
  #include <opaque_fragment>`;

/** What is made from a mesh or a texture is shared by every replay on the page, for as long as one has it. */
const made = new Map();

/** @template {object} Value @param {string} key @param {() => Value} make @returns {Value} */
function shared(key, make) {
  const value = made.get(key)?.deref() ?? make();
  made.set(key, new WeakRef(value));
  return value;
}

/** As `geometryOf` does for a shape. @param {Visual} visual @param {Assets} assets */
export function geometryOfVisual(visual, { meshes }) {
  if (!visual.m) return geometryOf([{ b: visual.b, t: visual.t, s: visual.s, x: visual.x }], 0);
  const mesh = meshes[visual.m];
  const key = `visual ${visual.m} ${mesh.data.length} ${mesh.origin}`;
  return { key, scale: visual.s, levels: shared(key, () => new Levels(geometryOfPacked(mesh))) };
}

/** The body and the world of each of its copies. @param {Visual} visual */
export const copiesOf = ({ b, w, n = 1, d = 0 }) =>
  Array.from({ length: n }, (_, copy) => ({ body: b + copy * d, world: (w ?? 0) + copy }));

/** Those of one world and those that all share, as if there were no other. @param {Visual[]} visuals @param {number} world */
export const visualsIn = (visuals, world) =>
  visuals.flatMap(({ w, n = 1, d = 0, ...visual }) => {
    const copy = world - (w ?? world);
    return copy >= 0 && copy < n ? [{ ...visual, b: visual.b + copy * d }] : [];
  });

/** @type {Set<Promise<unknown>>} */
const decoding = new Set();

/** Resolves once the textures that are being decoded can be drawn. Undefined if there are none. */
export const texturesPending = () => (decoding.size ? Promise.all(decoding) : undefined);

/** For where the mesh is too small on the screen to have its texture. @param {HTMLImageElement} image */
function meanOf(image) {
  const canvas = new OffscreenCanvas(8, 8);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(image, 0, 0, 8, 8);
  const { data } = context.getImageData(0, 0, 8, 8);
  const [r, g, b] = [0, 1, 2].map((part) => data.reduce((sum, value, at) => sum + (at % 4 === part ? value : 0), 0));
  return { mean: new Color(r, g, b).multiplyScalar(4 / data.length / 255).convertSRGBToLinear() };
}

/** @param {Visual} visual @param {Assets} assets */
export function textureOf({ tx }, { textures }) {
  if (!tx) return null;
  const { jpeg } = textures[tx];
  return shared(`texture ${tx} ${jpeg.length}`, () => {
    const [image, texture] = [new Image(), new Texture()];
    Object.assign(texture, { colorSpace: SRGBColorSpace, wrapS: RepeatWrapping, wrapT: RepeatWrapping, anisotropy: 4 });
    /** @type {Promise<unknown>} */
    const done = new Promise((resolve) => {
      image.onload = () => resolve(Object.assign(texture, { image, needsUpdate: true, userData: meanOf(image) }));
      image.onerror = resolve;
    }).then(() => decoding.delete(done));
    decoding.add(done);
    image.src = `data:image/jpeg;base64,${jpeg}`;
    return texture;
  });
}

/**
 * @param {Surface} visual
 * @param {Texture | null} map
 * @param {Finish} finish
 * @param {string | null} tint Its variant's colour, if it is to take on some of that.
 */
export function materialOfVisual({ opacity, roughness, metalness }, map, finish, tint) {
  // No colour can brighten what is black in a texture, so that glows a little in its variant's.
  const emissive = new Color(map && tint ? tint : "#000000").multiplyScalar(0.16);
  const values = { roughness: roughness ?? ROUGHNESS, metalness: MOST_METAL * (metalness ?? 0) };
  const shown = OPACITY[finish] * (opacity ?? 1);
  return shared(JSON.stringify([map?.uuid, emissive, values, shown, finish]), () => {
    const material = new MeshStandardMaterial({ ...values, map, emissive, side: DoubleSide, fog: false });
    material.setValues({ opacity: shown, transparent: shown < 1, depthWrite: shown === 1, forceSinglePass: true });
    // Where a ghost is in the same pose as its run, the run shows.
    material.setValues({ polygonOffset: finish === "ghost", polygonOffsetFactor: 1, polygonOffsetUnits: 4 });
    material.onBeforeCompile = (shader) => {
      shader.fragmentShader = shader.fragmentShader.replace("#include <opaque_fragment>", STUDIO_SHEEN);
    };
    return material;
  });
}

/** Mixed as they are written, in sRGB, as `steelviz/pictures` does. @param {string} own @param {string} tint */
export function tinted(own, tint) {
  const [first, second] = [own, tint].map((each) => new Color(each).convertLinearToSRGB());
  return first.lerp(second, VARIANT_TINT).convertSRGBToLinear();
}
