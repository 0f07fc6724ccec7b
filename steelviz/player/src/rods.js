import { BufferAttribute, BufferGeometry, CatmullRomCurve3, Mesh, Vector3 } from "three";

/** @import { Color, Material, Matrix4 } from "three" */
/** @typedef {{pose: Matrix4, color: Color}} Segment A capsule along its own z. */

const SIDES = 14;
const RINGS_A_SEGMENT = 6;
const RINGS_A_CAP = 4;

/** A rod as one tube with round ends, on a spline through the ends of its segments. */
export class RodTube extends Mesh {
  #radius;
  #halfLengths;
  #rings;

  /** @param {number} radius @param {number[]} halfLengths @param {Material} material */
  constructor(radius, halfLengths, material) {
    super(new BufferGeometry(), material);
    this.#radius = radius;
    this.#halfLengths = halfLengths;
    this.#rings = halfLengths.length * RINGS_A_SEGMENT + 1 + 2 * RINGS_A_CAP;
    for (const name of ["position", "normal", "color"]) {
      this.geometry.setAttribute(name, new BufferAttribute(new Float32Array(3 * SIDES * this.#rings), 3));
    }
    const corners = [];
    for (let here = 0; here < SIDES * (this.#rings - 1); here++) {
      const next = here + 1 - ((here + 1) % SIDES ? 0 : SIDES);
      corners.push(here, next, next + SIDES, here, next + SIDES, here + SIDES);
    }
    this.geometry.setIndex(corners);
    this.frustumCulled = false;
  }

  /** @param {Segment[]} segments */
  follow(segments) {
    const ends = segments.map(({ pose }, i) => new Vector3(0, 0, this.#halfLengths[i]).applyMatrix4(pose));
    ends.unshift(new Vector3(0, 0, -this.#halfLengths[0]).applyMatrix4(segments[0].pose));
    this.visible = ends.every((end) => Number.isFinite(end.lengthSq()));
    if (!this.visible) return;
    const curve = new CatmullRomCurve3(ends);
    const { position, normal, color } = this.geometry.attributes;
    const across = new Vector3(1, 0, 0).transformDirection(segments[0].pose);
    const [center, along, third, out] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
    const last = segments.length * RINGS_A_SEGMENT;
    for (let ring = 0; ring < this.#rings; ring++) {
      const step = Math.min(Math.max(ring - RINGS_A_CAP, 0), last);
      const latitude = ((ring - RINGS_A_CAP - step) / RINGS_A_CAP) * (Math.PI / 2);
      curve.getPoint(step / last, center);
      curve.getTangent(step / last, along);
      third.crossVectors(along, across.projectOnPlane(along).normalize());
      const { r, g, b } = segments[Math.min(Math.floor(step / RINGS_A_SEGMENT), segments.length - 1)].color;
      for (let side = 0; side < SIDES; side++) {
        const [angle, vertex] = [(2 * Math.PI * side) / SIDES, ring * SIDES + side];
        out.copy(across).multiplyScalar(Math.cos(angle)).addScaledVector(third, Math.sin(angle));
        out.multiplyScalar(Math.cos(latitude)).addScaledVector(along, Math.sin(latitude));
        normal.setXYZ(vertex, out.x, out.y, out.z);
        out.multiplyScalar(this.#radius).add(center);
        position.setXYZ(vertex, out.x, out.y, out.z);
        color.setXYZ(vertex, r, g, b);
      }
    }
    position.needsUpdate = normal.needsUpdate = color.needsUpdate = true;
  }
}
