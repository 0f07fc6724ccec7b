import { CanvasTexture, Mesh, MeshLambertMaterial, PlaneGeometry, RepeatWrapping, SRGBColorSpace } from "three";
import { matrixOf } from "./geometry.js";

/** @import { Sphere } from "three" */
/** @import { Theme } from "./theme.js" */

const TILE_PIXELS = 128;
/** Cells to a side. The fog hides the edge. */
const CELLS = 1000;

/**
 * The side of a grid cell, in metres: the power of ten that suits the action.
 * @param {Sphere} action
 */
export const gridSpacing = ({ radius }) => 10 ** Math.round(Math.log10(radius / 5));

/**
 * An endless plane with a grid, centred under the action.
 * @param {import("./replay.js").Shape} shape
 * @param {Sphere} action
 * @param {Theme} theme
 */
export function makeGround(shape, action, theme) {
  const spacing = gridSpacing(action);
  const pose = matrixOf(shape.x);
  const center = action.center.clone().applyMatrix4(pose.clone().invert());
  const [x, y] = [center.x, center.y].map((along) => Math.round(along / spacing) * spacing);
  // In pieces, because depth is imprecise across one huge triangle.
  const geometry = new PlaneGeometry(CELLS * spacing, CELLS * spacing, 20, 20).translate(x, y, 0).applyMatrix4(pose);
  const material = new MeshLambertMaterial({
    map: gridTexture(theme),
    polygonOffset: true,
    polygonOffsetFactor: 1,
  });
  const ground = new Mesh(geometry, material);
  ground.receiveShadow = true;
  return ground;
}

/** @param {Theme} theme */
function gridTexture(theme) {
  const tile = document.createElement("canvas");
  tile.width = tile.height = TILE_PIXELS;
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.fillStyle = theme.ground;
  pen.fillRect(0, 0, TILE_PIXELS, TILE_PIXELS);
  pen.strokeStyle = theme.grid;
  pen.lineWidth = 3;
  pen.strokeRect(0, 0, TILE_PIXELS, TILE_PIXELS);
  const texture = new CanvasTexture(tile);
  texture.colorSpace = SRGBColorSpace;
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.setScalar(CELLS);
  texture.anisotropy = 4;
  return texture;
}
