// The rules of common/pairs.py, which a contact listener cannot ask Python for.

/**
 * @typedef {{friction: number, restitution: number, priority: number, frictionless: boolean}} Material
 * @typedef {{owners: number[], bodiesApart: number[][], collidersApart: number[][], listed: number[][]}} Rules
 */

// More than there can be bodies or colliders.
const SPAN = 2 ** 26;

/** @param {number[]} pair */
function key([first, second]) {
  return Math.min(first, second) * SPAN + Math.max(first, second);
}

export class PairRules {
  /**
   * @param {Material[]} materials
   * @param {Rules} rules
   */
  constructor(materials, { owners, bodiesApart, collidersApart, listed }) {
    this.materials = materials;
    this.owners = owners;
    this.bodiesApart = new Set(bodiesApart.map(key));
    this.collidersApart = new Set(collidersApart.map(key));
    this.listed = new Map(listed.map((row) => [key(row), row[2]]));
  }

  /** @param {number[]} pair Of colliders. */
  mayMeet(pair) {
    return !this.bodiesApart.has(key(pair.map((each) => this.owners[each]))) && !this.collidersApart.has(key(pair));
  }

  /** Undefined leaves it to Jolt. @param {number[]} pair */
  friction(pair) {
    const [lower, higher] = pair.map((each) => this.materials[each]).sort((a, b) => a.priority - b.priority);
    const isGoverned = lower.priority < higher.priority || (lower.frictionless && higher.frictionless);
    return this.listed.get(key(pair)) ?? (isGoverned ? (higher.frictionless ? 0 : higher.friction) : undefined);
  }
}
