import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  Mesh,
  Vector3,
} from "three";
import { surface } from "./materials.js";
import { samplesAround } from "./samples.js";
import { colorOf } from "./theme.js";

/** @import { Particles, Variant } from "./replay.js" */

/** A variant's particles: a sheet if they have triangles, and else small balls. */
export class ParticleCloud extends Group {
  #particles;
  #now;
  #mesh;

  /** @param {Variant} variant @param {Particles} particles */
  constructor(variant, particles) {
    super();
    this.#particles = particles;
    this.#now = new BufferAttribute(new Float32Array(3 * particles.count), 3);
    const material = surface(variant.ghost ? "ghost" : "solid", 0, colorOf(variant));
    const radius = particles.radius || this.extents().moving.getSize(new Vector3()).length() / 200;
    this.#mesh = particles.tris?.length
      ? new Mesh(new BufferGeometry().setAttribute("position", this.#now).setIndex(particles.tris), material)
      : new InstancedMesh(new IcosahedronGeometry(radius, 1), material, particles.count);
    this.#mesh.castShadow = !variant.ghost;
    this.#mesh.frustumCulled = false;
    this.add(this.#mesh);
  }

  /** @param {number} time */
  showAt(time) {
    const { before, after, blend } = samplesAround(this.#particles.times, time);
    const { positions, count } = this.#particles;
    const now = this.#now.array;
    for (let i = 0; i < now.length; i++) {
      const from = positions[before * now.length + i];
      now[i] = blend > 0 ? from + blend * (positions[after * now.length + i] - from) : from;
    }
    if (this.#mesh instanceof InstancedMesh) {
      const matrix = new Matrix4();
      for (let i = 0; i < count; i++) {
        this.#mesh.setMatrixAt(i, matrix.makeTranslation(now[3 * i], now[3 * i + 1], now[3 * i + 2]));
      }
      this.#mesh.instanceMatrix.needsUpdate = true;
    } else {
      this.#now.needsUpdate = true;
      this.#mesh.geometry.computeVertexNormals();
    }
  }

  /** @returns {import("./layout.js").Extents} */
  extents() {
    const [moving, point, { positions }] = [new Box3(), new Vector3(), this.#particles];
    for (let i = 0; i < positions.length; i += 3) {
      if (Number.isFinite(point.fromArray(positions, i).lengthSq())) moving.expandByPoint(point);
    }
    return { start: moving.clone(), moving, fixed: new Box3() };
  }
}
