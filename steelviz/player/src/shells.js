// See-through solids with their edges, over the picture. They hide each other, but nothing else hides them.

import {
  BufferGeometry,
  Color,
  EdgesGeometry,
  Group,
  InstancedMesh,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
} from "three";
import { once } from "./materials.js";

/** @import { Material, Matrix4 } from "three" */

const OVER = { transparent: true, fog: false };
const BEHIND_THE_EDGES = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
const materials = once(() => ({
  depth: new MeshBasicMaterial({ ...OVER, ...BEHIND_THE_EDGES, colorWrite: false }),
  faces: new MeshLambertMaterial({ ...OVER, ...BEHIND_THE_EDGES, opacity: 0.42, depthWrite: false }),
  edges: new MeshBasicMaterial({ ...OVER, opacity: 0.7, depthWrite: false, wireframe: true }),
}));
/** Faces that meet at less than this many degrees have no edge between them. */
const CREASE = 5;
const [tint, EDGE_SHADE] = [new Color(), 0.3];

/** As triangles without area, since three.js instances only meshes. @param {BufferGeometry} geometry */
function edgesOf(geometry) {
  const edges = new EdgesGeometry(geometry, CREASE);
  const length = 1.5 * edges.attributes.position.count;
  return edges.setIndex(Array.from({ length }, (_, corner) => 2 * Math.floor(corner / 3) + Math.min(corner % 3, 1)));
}

/** Filled anew for each picture. */
export class Shells extends Group {
  /** @type {Map<BufferGeometry, InstancedMesh[]>} The meshes for depth, faces and edges. */
  #meshes = new Map();
  #order;

  /** @param {number} order Its `renderOrder`, of which it takes the next tenth. */
  constructor(order) {
    super();
    this.#order = order;
    const wipe = Object.assign(new Mesh(new BufferGeometry(), materials().depth), { frustumCulled: false });
    wipe.renderOrder = order;
    wipe.onBeforeRender = (renderer) => {
      renderer.state.buffers.depth.setMask(true);
      renderer.clearDepth();
    };
    this.add(wipe);
  }

  begin() {
    for (const [geometry, meshes] of this.#meshes) {
      if (!meshes.at(-1)?.count) this.#drop(geometry);
      for (const mesh of meshes) Object.assign(mesh, { count: 0, visible: false });
    }
    return this;
  }

  /** @param {BufferGeometry} geometry @param {Matrix4} matrix @param {Color} color @param {boolean} hasFaces */
  draw(geometry, matrix, color, hasFaces = true) {
    if (!matrix.elements.every(Number.isFinite)) return;
    const meshes = this.#meshesOf(geometry);
    for (const mesh of hasFaces ? meshes : meshes.slice(-1)) {
      mesh.setMatrixAt(mesh.count, matrix);
      mesh.setColorAt(mesh.count++, tint.copy(color).multiplyScalar(mesh === meshes.at(-1) ? EDGE_SHADE : 1));
      for (const changed of [mesh.instanceMatrix, mesh.instanceColor]) if (changed) changed.needsUpdate = true;
      mesh.visible = true;
    }
  }

  /** Free what it holds on the GPU. */
  release() {
    for (const geometry of this.#meshes.keys()) this.#drop(geometry);
  }

  /** With room for one more. @param {BufferGeometry} geometry */
  #meshesOf(geometry) {
    const old = this.#meshes.get(geometry) ?? [];
    const room = old.at(-1)?.instanceMatrix.count ?? 0;
    if ((old.at(-1)?.count ?? 0) < room) return old;
    const own = old[0]?.geometry ?? geometry.clone(); // So that freeing it takes nothing from the bodies.
    const shapes = [own, own, old.at(-1)?.geometry ?? edgesOf(geometry)];
    const meshes = Object.values(materials()).map((/** @type {Material} */ material, pass) => {
      const mesh = new InstancedMesh(shapes[pass], material, Math.max(8, 2 * room));
      mesh.setColorAt(0, tint);
      mesh.instanceMatrix.array.set(old[pass]?.instanceMatrix.array ?? []);
      mesh.instanceColor?.array.set(old[pass]?.instanceColor?.array ?? []);
      old[pass]?.removeFromParent().dispose();
      const count = old[pass]?.count ?? 0;
      return Object.assign(mesh, { count, frustumCulled: false, renderOrder: this.#order + 0.02 * (pass + 1) });
    });
    this.#meshes.set(geometry, meshes);
    this.add(...meshes);
    return meshes;
  }

  /** @param {BufferGeometry} geometry */
  #drop(geometry) {
    for (const mesh of this.#meshes.get(geometry) ?? []) {
      mesh.removeFromParent().dispose();
      mesh.geometry.dispose();
    }
    this.#meshes.delete(geometry);
  }
}
