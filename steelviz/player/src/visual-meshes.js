// A visual's packed mesh as three.js geometry. `steelviz_replay/visual_assets.py` packs it.

import { unzlibSync } from "fflate";
import { BufferAttribute, BufferGeometry } from "three";
import { bytesOf } from "./packing.js";

/** @typedef {{vertices: number, triangles: number, origin: number[], step: number, uv: boolean, data: string}} PackedMesh */

const UV_LEVELS = 4096;
/** Faces that meet at more than 40° have an edge between them. */
const SMOOTH = Math.cos((40 * Math.PI) / 180);
/** Smoothing takes the square of the number of faces at a vertex. So many meet only in the middle of a flat cap. */
const MOST_AROUND = 200;

/** @param {PackedMesh} mesh */
export const numbersIn = ({ vertices, triangles, uv }) => (uv ? 5 : 3) * vertices + 3 * triangles;

/** Its whole numbers: a column for each coordinate, and then the indices. Throws if they do not fit. @param {PackedMesh} mesh */
export function unpacked(mesh) {
  const count = numbersIn(mesh);
  const planes = unzlibSync(bytesOf(mesh.data), { out: new Uint8Array(4 * count + 1) });
  if (planes.length !== 4 * count) throw new Error(`does not hold the ${count} numbers that it should`);
  const values = new Int32Array(count);
  for (let at = 0, value = 0; at < count; at++) {
    const code =
      planes[at] | (planes[count + at] << 8) | (planes[2 * count + at] << 16) | (planes[3 * count + at] << 24);
    value = values[at] = (value + ((code >>> 1) ^ -(code & 1))) | 0;
  }
  const indices = values.subarray(count - 3 * mesh.triangles);
  if (indices.some((index) => index < 0 || index >= mesh.vertices))
    throw new Error("has a triangle that refers to a vertex that it lacks");
  return { values, indices };
}

/** Smooth, but for its edges. @param {PackedMesh} mesh */
export function geometryOfPacked(mesh) {
  const { vertices, origin, step } = mesh;
  const { values, indices } = unpacked(mesh);
  const { normals, areas } = faceNormals(values, indices, vertices);
  const { starts, corners } = cornersByPlace(values, indices, vertices, mesh.uv);
  /** @type {number[][]} */
  const [positions, smoothed, uvs] = [[], [], []];
  const index = new Uint32Array(indices.length);
  for (let place = 0; place < vertices; place++) {
    const [first, end] = [starts[place], starts[place + 1]];
    const isCap = end - first > MOST_AROUND;
    for (let at = first; at < end; at++) {
      const [corner, face] = [corners[at], 3 * Math.floor(corners[at] / 3)];
      let [x, y, z] = [0, 0, 0];
      // A large face decides the normal, so that a flat side stays flat beside its narrow bevel.
      for (let other = isCap ? at : first; other < (isCap ? at + 1 : end); other++) {
        const near = 3 * Math.floor(corners[other] / 3);
        const cosine =
          normals[face] * normals[near] + normals[face + 1] * normals[near + 1] + normals[face + 2] * normals[near + 2];
        if (cosine < SMOOTH) continue;
        x += areas[near / 3] * normals[near];
        y += areas[near / 3] * normals[near + 1];
        z += areas[near / 3] * normals[near + 2];
      }
      const length = Math.hypot(x, y, z);
      [x, y, z] = length ? [x / length, y / length, z / length] : [0, 0, 1];
      let same = isCap ? at : first;
      for (; same < at; same++) {
        const made = 3 * index[corners[same]];
        const cosine = x * smoothed[made] + y * smoothed[made + 1] + z * smoothed[made + 2];
        if (indices[corners[same]] === indices[corner] && cosine > 0.9995) break;
      }
      index[corner] = same < at ? index[corners[same]] : positions.length / 3;
      if (same < at) continue;
      const vertex = indices[corner];
      for (let axis = 0; axis < 3; axis++) positions.push(origin[axis] + step * values[axis * vertices + vertex]);
      smoothed.push(x, y, z);
      if (mesh.uv) uvs.push(values[3 * vertices + vertex] / UV_LEVELS, values[4 * vertices + vertex] / UV_LEVELS);
    }
  }
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(index, 1));
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(positions), 3));
  geometry.setAttribute("normal", new BufferAttribute(new Float32Array(smoothed), 3));
  return mesh.uv ? geometry.setAttribute("uv", new BufferAttribute(new Float32Array(uvs), 2)) : geometry;
}

/** @param {Int32Array} values @param {Int32Array} indices @param {number} vertices */
function faceNormals(values, indices, vertices) {
  const [normals, areas] = [new Float32Array(indices.length), new Float32Array(indices.length / 3)];
  /** @param {number} face @param {number} corner @param {number} axis */
  const edge = (face, corner, axis) =>
    values[axis * vertices + indices[face + corner]] - values[axis * vertices + indices[face]];
  for (let face = 0; face < indices.length; face += 3) {
    for (let axis = 0; axis < 3; axis++) {
      const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
      normals[face + axis] = edge(face, 1, u) * edge(face, 2, v) - edge(face, 1, v) * edge(face, 2, u);
    }
    areas[face / 3] = Math.hypot(normals[face], normals[face + 1], normals[face + 2]);
    for (let axis = 0; axis < 3; axis++) normals[face + axis] /= areas[face / 3] || 1;
  }
  return { normals, areas };
}

/**
 * The corners at place `p` are `corners[starts[p]]` up to `corners[starts[p + 1]]`.
 * @param {Int32Array} values @param {Int32Array} indices @param {number} vertices
 * @param {boolean} hasSeams Along which a texture's two sides have vertices of their own, in one place.
 */
function cornersByPlace(values, indices, vertices, hasSeams) {
  const firstAt = new Map();
  const placeOf = Int32Array.from({ length: vertices }, (_, vertex) => {
    if (!hasSeams) return vertex;
    const key = (values[vertex] * 2 ** 16 + values[vertices + vertex]) * 2 ** 16 + values[2 * vertices + vertex];
    return firstAt.get(key) ?? firstAt.set(key, vertex).get(key);
  });
  const starts = new Int32Array(vertices + 1);
  for (const vertex of indices) starts[placeOf[vertex] + 1]++;
  for (let place = 0; place < vertices; place++) starts[place + 1] += starts[place];
  const [next, corners] = [starts.slice(), new Int32Array(indices.length)];
  for (let corner = 0; corner < indices.length; corner++) corners[next[placeOf[indices[corner]]]++] = corner;
  return { starts, corners };
}
