// Listening to contacts: which are allowed, what they are made of, and where they are.

import { Jolt, xyz } from "./jolt.mjs";
import { PairRules } from "./pairs.mjs";

export class Contacts {
  /** Rows of the table in common/world.py, by pair of bodies. @type {Map<number, number[]>} */
  found = new Map();
  /** Those of the bodies that sleep. @type {Map<number, number[]>} */
  kept = new Map();
  manifolds = 0;
  listener = new Jolt.ContactListenerJS();

  /**
   * @param {import("jolt-physics").default.Body[]} bodies
   * @param {import("./world.mjs").Scene} scene
   */
  constructor(bodies, { bodies: described, materials, pairs }) {
    this.bodies = bodies;
    this.rules = new PairRules(materials, pairs);
    this.isMixed = described.map(({ shapes }, index) => {
      const own = shapes.map((shape) => materials[shape.number]);
      bodies[index].SetFriction(own[0]?.friction ?? 0);
      bodies[index].SetRestitution(own[0]?.restitution ?? 0);
      return new Set(own.map((each) => String([each.friction, each.restitution]))).size > 1;
    });
    /** @type {(first: number, second: number, offset: number, result: number) => number} */
    const validate = (first, second, _, result) =>
      this.rules.mayMeet(collidersOf(bodyAt(first), bodyAt(second), Jolt.wrapPointer(result, Jolt.CollideShapeResult)))
        ? Jolt.ValidateResult_AcceptContact
        : Jolt.ValidateResult_RejectContact;
    /** @type {(...addresses: number[]) => void} */
    const note = (...addresses) => this.note(addresses);
    Object.assign(this.listener, { OnContactValidate: validate, OnContactAdded: note, OnContactPersisted: note });
    this.listener.OnContactRemoved = () => {};
  }

  /**
   * @param {number} first
   * @param {number} second
   */
  key(first, second) {
    return Math.min(first, second) * this.bodies.length + Math.max(first, second);
  }

  /** Before a step. Jolt says nothing of bodies that sleep, and they keep the contacts that they had. */
  forgetAwake() {
    const count = this.bodies.length;
    const isAwake = this.bodies.map((body) => body.IsActive());
    this.kept = new Map([...this.found].filter(([key]) => !isAwake[Math.floor(key / count)] && !isAwake[key % count]));
    this.found = new Map();
    this.manifolds = 0;
  }

  /** After it. */
  rows() {
    this.found = new Map([...this.kept, ...this.found]);
    return [...this.found.values()].flat();
  }

  /** @param {number[]} addresses Of the two bodies, the manifold, and the contact's settings. */
  note(addresses) {
    const [first, second] = [bodyAt(addresses[0]), bodyAt(addresses[1])];
    const manifold = Jolt.wrapPointer(addresses[2], Jolt.ContactManifold);
    const pair = collidersOf(first, second, manifold);
    const governed = this.rules.friction(pair);
    // Jolt has one material for a whole body. For one that has several, its rules are applied to the two shapes.
    if (governed !== undefined || this.isMixed[first.GetUserData()] || this.isMixed[second.GetUserData()]) {
      const [one, other] = pair.map((collider) => this.rules.materials[collider]);
      const settings = Jolt.wrapPointer(addresses[3], Jolt.ContactSettings);
      settings.mCombinedFriction = governed ?? Math.sqrt(one.friction * other.friction);
      settings.mCombinedRestitution = Math.max(one.restitution, other.restitution);
    }

    const key = this.key(first.GetUserData(), second.GetUserData());
    const rows = this.found.get(key) ?? [];
    const normal = xyz(manifold.mWorldSpaceNormal);
    for (let index = 0; index < manifold.mRelativeContactPointsOn1.size(); index++) {
      const from = xyz(manifold.GetWorldSpaceContactPointOn1(index));
      const to = xyz(manifold.GetWorldSpaceContactPointOn2(index));
      const distance = normal.reduce((sum, part, axis) => sum + part * (to[axis] - from[axis]), 0);
      rows.push(...pair, ...from.map((value, axis) => (value + to[axis]) / 2), ...normal, 0, 0, 0, distance);
    }
    this.found.set(key, rows);
    this.manifolds++;
  }
}

/**
 * @param {import("jolt-physics").default.Body} first
 * @param {import("jolt-physics").default.Body} second
 * @param {import("jolt-physics").default.ContactManifold | import("jolt-physics").default.CollideShapeResult} hit
 */
function collidersOf(first, second, hit) {
  return [
    first.GetShape().GetSubShapeUserData(hit.mSubShapeID1),
    second.GetShape().GetSubShapeUserData(hit.mSubShapeID2),
  ];
}

/** @param {number} address */
function bodyAt(address) {
  return Jolt.wrapPointer(address, Jolt.Body);
}
