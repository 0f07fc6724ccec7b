import {
  CanvasTexture,
  Group,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  RepeatWrapping,
  ShadowMaterial,
  SRGBColorSpace,
} from "three";
import { matrixOf } from "./geometry.js";
import { once } from "./materials.js";
import { hasGpu, TOWARDS_SUN } from "./studio.js";

/** @import { Theme } from "./theme.js" */

const TILE_PIXELS = 128;
/** Cells to a side. The haze hides the edge. */
const CELLS = 1000;

// In pieces, because depth is imprecise across one huge triangle.
const cells = once(() => new PlaneGeometry(CELLS, CELLS, 20, 20));

const square = once(() => new PlaneGeometry(2, 2));
const shade = once(
  () =>
    new ShadowMaterial({ opacity: 0.22, depthWrite: false, fog: false, polygonOffset: true, polygonOffsetFactor: 1 }),
);

const gridMaterial = once((/** @type {Theme} */ theme) => {
  const tile = document.createElement("canvas");
  tile.width = tile.height = TILE_PIXELS;
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.fillStyle = theme.ground;
  pen.fillRect(0, 0, TILE_PIXELS, TILE_PIXELS);
  pen.strokeStyle = theme.grid;
  pen.lineWidth = 3;
  pen.strokeRect(0, 0, TILE_PIXELS, TILE_PIXELS);
  const map = new CanvasTexture(tile);
  Object.assign(map, {
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    anisotropy: hasGpu() ? 8 : 1,
  });
  map.repeat.setScalar(CELLS);
  return new MeshBasicMaterial({ map, polygonOffset: true, polygonOffsetFactor: 2 });
});

/** An endless plane, with a grid whose cell is the power of ten that suits the camera's distance. */
export class Ground {
  #grid = new Mesh(cells());
  // Looking up shadows is the dearest part of a picture without a GPU, so only this patch does it.
  #shadows = new Mesh(square(), shade());
  mesh = new Group().add(this.#grid, this.#shadows);
  #pose;
  /** The side of a cell, in metres. */
  spacing = 1;
  /** The distance at which it starts to fade. */
  haze = 1;

  /** @param {import("./replay.js").Shape} shape */
  constructor(shape) {
    this.#pose = matrixOf(shape.x);
    this.#pose.decompose(this.mesh.position, this.mesh.quaternion, this.mesh.scale);
    this.#grid.renderOrder = -3; // Before the worlds' numbers, which lie on it.
    Object.assign(this.#shadows, { receiveShadow: true, renderOrder: -1 });
  }

  /** @param {import("./camera.js").Shot} shot @param {Theme} theme */
  spreadUnder({ lens, lit, distance }, theme) {
    this.haze = 1.25 * Math.max(distance, 1.5 * Math.abs(this.#inPlane(lens.position).z));
    const spacing = 10 ** Math.round(Math.log10(this.haze / 25));
    const center = this.#inPlane(lit.center);
    this.#grid.position.copy(center).divideScalar(spacing).round().multiplyScalar(spacing).setZ(0);
    this.#grid.scale.setScalar(spacing);
    this.#grid.material = gridMaterial(theme);
    const sunward = this.#inPlane(lit.center.clone().add(TOWARDS_SUN)).sub(center);
    this.#shadows.position
      .copy(center)
      .addScaledVector(sunward, -center.z / Math.max(sunward.z, 0.3))
      .setZ(0);
    this.#shadows.scale.setScalar(1.2 * lit.radius);
    this.spacing = spacing;
  }

  /** @param {import("three").Vector3} point */
  #inPlane(point) {
    return point.clone().applyMatrix4(this.#pose.clone().invert());
  }
}
