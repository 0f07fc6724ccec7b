// One physics system: building it, stepping it and reading it.

import { addBody, MOVING_LAYER, STATIC_LAYER, setTwist, stateOf } from "./bodies.mjs";
import { Contacts } from "./contacts.mjs";
import { jointOf } from "./joints.mjs";
import { Jolt, point, quaternion, vector, xyz } from "./jolt.mjs";

/**
 * @typedef {object} Scene
 * @property {number[]} gravity
 * @property {Record<string, number | boolean>} settings
 * @property {import("./bodies.mjs").Body[]} bodies
 * @property {import("./pairs.mjs").Material[]} materials By collider.
 * @property {import("./joints.mjs").Joint[]} joints
 * @property {import("./pairs.mjs").Rules} pairs
 * @typedef {[number, number[][]][]} ByBody A body's index, with a row for each step.
 */

const CONTACT_COLUMNS = 12;
// More would not fit the build's fixed scratch memory.
const MOST_CONTACTS = 10_240;

/** @param {number} bodies */
function newInterface(bodies) {
  const settings = new Jolt.JoltSettings();
  const pairs = new Jolt.ObjectLayerPairFilterTable(2);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(2, 2);
  for (const layer of [STATIC_LAYER, MOVING_LAYER]) {
    pairs.EnableCollision(layer, MOVING_LAYER);
    layers.MapObjectToBroadPhaseLayer(layer, new Jolt.BroadPhaseLayer(layer));
  }
  settings.mMaxBodies = bodies;
  settings.mMaxContactConstraints = MOST_CONTACTS;
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 2, pairs, 2);
  const made = new Jolt.JoltInterface(settings);
  Jolt.destroy(settings);
  return made;
}

/** @param {number[]} numbers */
function packed(numbers) {
  return Buffer.from(new Float32Array(numbers).buffer).toString("base64");
}

export class World {
  /** @param {Scene} scene */
  constructor(scene) {
    this.jolt = newInterface(scene.bodies.length + 1);
    this.system = this.jolt.GetPhysicsSystem();
    this.system.SetGravity(vector(scene.gravity));
    this.system.SetPhysicsSettings(Object.assign(this.system.GetPhysicsSettings(), scene.settings));
    this.access = this.system.GetBodyInterface();
    this.bodies = scene.bodies.map((body, index) => addBody(this.access, body, index));
    this.moving = this.bodies.filter((body) => !body.IsStatic());
    this.joints = scene.joints.map((joint) => {
      const ends = joint.bodies.map((index) => this.bodies[index] ?? this.jolt.sGetFixedToWorldBody());
      const made = jointOf(joint, ends);
      for (const constraint of made.constraints) this.system.AddConstraint(constraint);
      return { ...made, child: ends[1], goal: "" };
    });
    this.contacts = new Contacts(this.bodies, scene);
    this.system.SetContactListener(this.contacts.listener);
    this.system.OptimizeBroadPhase();
  }

  /** The values that Jolt now holds for the scene's settings, and for those of its first body. @param {Scene} scene */
  applied(scene) {
    /** @type {(holder: any, wanted?: object) => [string, unknown][]} */
    const read = (holder, wanted = {}) => Object.keys(wanted).map((key) => [key, holder[key]]);
    return Object.fromEntries([
      ...read(this.system.GetPhysicsSettings(), scene.settings),
      ...read(this.bodies[0].GetBodyCreationSettings(), scene.bodies[0].moving?.settings),
      ["gravity", xyz(this.system.GetGravity())],
    ]);
  }

  /** @param {{dt: number, steps: number, goals: number[][][], pushes: ByBody, paths: ByBody}} inputs */
  advance({ dt, steps, goals, pushes, paths }) {
    const states = [];
    const tables = [];
    for (let step = 0; step < steps; step++) {
      for (const [index, joint] of this.joints.entries()) {
        const goal = goals[index][step];
        if (!goal || String(goal) === joint.goal) continue;
        joint.goal = String(goal);
        joint.drive(goal);
        this.access.ActivateBody(joint.child.GetID());
      }
      for (const [body, rows] of pushes.filter(([, rows]) => rows[step].some(Boolean))) {
        this.access.ActivateBody(this.bodies[body].GetID());
        this.bodies[body].AddForce(vector(rows[step]));
        this.bodies[body].AddTorque(vector(rows[step].slice(3)));
      }
      for (const [body, rows] of paths) {
        this.access.MoveKinematic(this.bodies[body].GetID(), point(rows[step]), quaternion(rows[step].slice(3)), dt);
      }
      tables.push(this.step(dt));
      states.push(this.moving.flatMap(stateOf));
    }
    const counts = tables.map((table) => table.length / CONTACT_COLUMNS);
    return { states: packed(states.flat()), contacts: packed(tables.flat()), counts };
  }

  /** @param {number} dt */
  step(dt) {
    for (const joint of this.joints) joint.beforeStep?.();
    this.contacts.forgetAwake();
    this.jolt.Step(dt, 1);
    // Jolt drops those that do not fit, and this build does not say when it has.
    if (this.contacts.manifolds >= MOST_CONTACTS) {
      throw new Error(`it has more than the ${MOST_CONTACTS} contacts that this build has room for. Use fewer bodies.`);
    }
    return this.contacts.rows();
  }

  /** @param {{body: number, pose: number[], twist: number[]}} message */
  put({ body, pose, twist }) {
    const id = this.bodies[body].GetID();
    this.access.SetPositionAndRotation(id, point(pose), quaternion(pose.slice(3)), Jolt.EActivation_Activate);
    this.access.ActivateBody(id);
    setTwist(this.bodies[body], twist);
    return null;
  }

  /** The contacts of the present. Jolt finds them only in a step, so one is taken and undone. @param {{dt: number}} message */
  look({ dt }) {
    const saved = new Jolt.StateRecorderImpl();
    const found = this.contacts.found;
    this.system.SaveState(saved);
    const table = this.step(dt);
    saved.Rewind();
    this.system.RestoreState(saved);
    this.contacts.found = found;
    Jolt.destroy(saved);
    return packed(table);
  }

  destroy() {
    Jolt.destroy(this.jolt);
    Jolt.destroy(this.contacts.listener);
  }
}
