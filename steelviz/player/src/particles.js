import {
  BackSide,
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  FrontSide,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  Mesh,
  Vector3,
} from "three";
import { surface, variedSurface } from "./materials.js";
import { samplesAround } from "./samples.js";
import { colorOf } from "./theme.js";

/** @import { ParticleGroup, Particles, Variant } from "./replay.js" */

/** A particle stands for a cube. A ball of the same volume is this much wider, and leaves fewer gaps. */
const BALL_OF_A_CUBE = 1.24;
/** How much lighter a cloth's back is than its front, so that folds can be told apart. */
const BACK_LIGHTNESS = 0.2;

/** A variant's particles: surfaces if they have triangles, and else small balls. */
export class ParticleCloud extends Group {
  #particles;
  #now;
  /** @type {BufferGeometry[]} */
  #surfaces = [];
  /** @type {Map<InstancedMesh, number>} With the first particle of each. */
  #balls = new Map();

  /** @param {Variant} variant @param {Particles} particles */
  constructor(variant, particles) {
    super();
    this.#particles = particles;
    this.#now = new BufferAttribute(new Float32Array(3 * particles.count), 3);
    let first = 0;
    for (const group of particles.groups?.length ? particles.groups : [{ count: particles.count }]) {
      const color = (!variant.ghost && group.c) || colorOf(variant);
      const finish = variant.ghost ? "ghost" : "solid";
      if (particles.tris?.length) this.#addSurface(group, first, particles.tris, finish, color);
      else this.#addBalls(group, first, finish, color);
      first += group.count;
    }
    for (const mesh of this.children) Object.assign(mesh, { castShadow: !variant.ghost, frustumCulled: false });
  }

  /** @param {number} time */
  showAt(time) {
    const { before, after, blend } = samplesAround(this.#particles.times, time);
    const { positions } = this.#particles;
    const now = this.#now.array;
    for (let i = 0; i < now.length; i++) {
      const from = positions[before * now.length + i];
      now[i] = blend > 0 ? from + blend * (positions[after * now.length + i] - from) : from;
    }
    this.#now.needsUpdate = true;
    for (const geometry of this.#surfaces) geometry.computeVertexNormals();
    const [matrix, point] = [new Matrix4(), new Vector3()];
    for (const [mesh, first] of this.#balls) {
      for (let i = 0; i < mesh.count; i++) {
        const isPoured = Number.isFinite(point.fromArray(now, 3 * (first + i)).lengthSq());
        mesh.setMatrixAt(i, isPoured ? matrix.makeTranslation(point) : matrix.makeScale(0, 0, 0));
      }
      mesh.instanceMatrix.needsUpdate = true;
    }
  }

  /** The diagonal of the box around all that they do. */
  #span() {
    const [moving, point, { positions }] = [new Box3(), new Vector3(), this.#particles];
    for (let i = 0; i < positions.length; i += 3) {
      if (Number.isFinite(point.fromArray(positions, i).lengthSq())) moving.expandByPoint(point);
    }
    return moving.getSize(point).length();
  }

  /**
   * @param {ParticleGroup} group @param {number} first @param {number[]} tris
   * @param {import("./materials.js").Finish} finish @param {string} color
   */
  #addSurface({ count, kind }, first, tris, finish, color) {
    const own = tris.filter((_, i) => tris[i - (i % 3)] >= first && tris[i - (i % 3)] < first + count);
    const geometry = new BufferGeometry().setAttribute("position", this.#now).setIndex(own);
    const back = `#${new Color(color).offsetHSL(0, 0, BACK_LIGHTNESS).getHexString()}`;
    this.#surfaces.push(geometry);
    this.add(new Mesh(geometry, variedSurface(finish, color, { side: FrontSide, flatShading: kind === "soft box" })));
    if (!kind?.startsWith("soft")) this.add(new Mesh(geometry, variedSurface(finish, back, { side: BackSide })));
  }

  /**
   * @param {ParticleGroup} group @param {number} first
   * @param {import("./materials.js").Finish} finish @param {string} color
   */
  #addBalls({ count, kind }, first, finish, color) {
    const radius = this.#particles.radius || this.#span() / 200;
    const ball = new IcosahedronGeometry(radius * (kind === "liquid" ? BALL_OF_A_CUBE : 1), 1);
    const mesh = new InstancedMesh(ball, surface(finish, 0, color), count);
    this.#balls.set(mesh, first);
    this.add(mesh);
  }
}
