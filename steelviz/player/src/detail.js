// Levels of detail: a shape that is small on the screen is drawn with fewer triangles.

import { Box3, BufferGeometry, Float32BufferAttribute, Vector3 } from "three";
import { hasGpu } from "./studio.js";

/** The least radius in pixels for each level. What is smaller still is a sprite. */
const WITH_GPU = [48, 14, 4];
/** Drawing in software, an instance costs as much as a draw call. */
const WITHOUT_GPU = [48, 20, 9];
export const SPRITE = WITH_GPU.length;
/** @type {number[] | undefined} */
let leastPixels;
/** At each level, the cells along a mesh's diagonal within which its vertices are merged. */
const CELLS = [0, 24, 7];

/** @param {number} pixels A shape's radius on the screen. */
export function levelFor(pixels) {
  leastPixels ??= hasGpu() ? WITH_GPU : WITHOUT_GPU;
  let level = 0;
  while (level < SPRITE && pixels < leastPixels[level]) level++;
  return level;
}

/** One geometry at each level of detail. The coarser ones are made when they are first drawn. */
export class Levels {
  #made;
  #make;

  /** @param {BufferGeometry} finest @param {(level: number) => BufferGeometry} [make] */
  constructor(finest, make) {
    this.#made = [finest];
    this.box = new Box3().setFromBufferAttribute(/** @type {any} */ (finest.attributes.position));
    this.triangles = (finest.index ?? finest.attributes.position).count / 3;
    this.#make = make ?? ((/** @type {number} */ level) => clustered(finest, this.box, CELLS[level]));
  }

  /** @param {number} level */
  at(level) {
    this.#made[level] ??= this.#make(level);
    return this.#made[level];
  }

  /** Free them on the GPU. Drawing one uploads it again. */
  dispose() {
    for (const geometry of this.#made) geometry?.dispose();
  }
}

/**
 * The vertices in each cell of a grid become one, at their mean, and the triangles that collapse are dropped.
 * @param {BufferGeometry} geometry @param {Box3} box @param {number} cells
 */
function clustered(geometry, box, cells) {
  const { position } = geometry.attributes;
  const [size, point] = [box.getSize(new Vector3()), new Vector3()];
  // Two cells at least along each axis, so that a thin part keeps its thickness.
  const counts = size
    .clone()
    .setLength(cells)
    .ceil()
    .max(new Vector3(2, 2, 2));
  const perMetre = counts.clone().multiplyScalar(0.999).divide(size.clone().addScalar(1e-30));
  /** @type {Map<number, {sum: Vector3, count: number, first: number}>} */
  const clusters = new Map();
  const clusterOf = Array.from({ length: position.count }, (_, vertex) => {
    const { x, y, z } = point.fromBufferAttribute(position, vertex).sub(box.min).multiply(perMetre).floor();
    const key = (x * cells + y) * cells + z;
    const cluster = clusters.get(key) ?? { sum: new Vector3(), count: 0, first: vertex };
    clusters.set(key, cluster);
    cluster.sum.add(point.fromBufferAttribute(position, vertex));
    cluster.count++;
    return cluster;
  });
  /** @type {Map<string, typeof clusterOf>} */
  const triangles = new Map();
  for (let corner = 0; corner < (geometry.index ?? position).count; corner += 3) {
    const own = [corner, corner + 1, corner + 2].map((each) => clusterOf[geometry.index?.getX(each) ?? each]);
    if (new Set(own).size === 3) triangles.set(String(own.map(({ first }) => first).sort()), own);
  }
  const corners = [...triangles.values()].flat();
  const points = corners.flatMap(({ sum, count }) => point.copy(sum).divideScalar(count).toArray());
  const coarse = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(points, 3));
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    if (name === "position" || name === "normal") continue;
    const { itemSize } = attribute;
    const values = corners.flatMap(({ first }) =>
      Array.from({ length: itemSize }, (_, part) => attribute.getComponent(first, part)),
    );
    coarse.setAttribute(name, new Float32BufferAttribute(values, itemSize));
  }
  coarse.computeVertexNormals();
  return coarse;
}
