// Bodies and their shapes.

import { Jolt, point, quaternion, vector, xyz } from "./jolt.mjs";

/**
 * @typedef {{number: number, kind: string, size: number[], pose: number[], points: number[][]}} Shape
 * @typedef {{mass: number, center: number[], inertia: number[][], moments: number[], axes: number[]}} Inertial
 * @typedef {Inertial & {twist: number[], settings: Record<string, any>}} Moving
 * @typedef {{name: string, motion: string, pose: number[], shapes: Shape[], moving?: Moving}} Body
 */

export const STATIC_LAYER = 0;
export const MOVING_LAYER = 1;
// Jolt's planes end somewhere.
const PLANE_REACH = 10_000;

/** The convex radius is zero, so that corners are as sharp as in the other engines. @param {Shape} shape */
function shapeSettings({ kind, size, points }) {
  const [radius, half] = size;
  if (kind === "plane") {
    const settings = new Jolt.PlaneShapeSettings(new Jolt.Plane(vector([0, 0, 1]), 0));
    settings.mHalfExtent = PLANE_REACH;
    return settings;
  }
  if (kind === "box") return new Jolt.BoxShapeSettings(vector(size), 0);
  if (kind === "sphere" || (kind === "capsule" && half === 0)) return new Jolt.SphereShapeSettings(radius);
  if (kind === "capsule") return new Jolt.CapsuleShapeSettings(half, radius);
  if (kind === "cylinder") return new Jolt.CylinderShapeSettings(half, radius, 0);
  if (kind === "cone") return new Jolt.TaperedCylinderShapeSettings(half, 0, radius, 0);
  const hull = new Jolt.ConvexHullShapeSettings();
  hull.mMaxConvexRadius = 0;
  hull.mHullTolerance = 1e-5;
  for (const each of points) hull.mPoints.push_back(vector(each));
  return hull;
}

/**
 * @param {import("jolt-physics").default.ShapeSettings} settings
 * @param {string} name
 */
function created(settings, name) {
  const result = settings.Create();
  if (result.HasError()) throw new Error(`the shape of '${name}': ${result.GetError().c_str()}`);
  return result.Get();
}

/** Each part has its collider's number as user data. @param {Body} body */
function wholeShape({ name, shapes, moving }) {
  const parts = new Jolt.StaticCompoundShapeSettings();
  for (const shape of shapes) {
    const part = shapeSettings(shape);
    part.mUserData = shape.number;
    parts.AddShape(vector(shape.pose), quaternion(shape.pose.slice(3)), part, 0);
  }
  const whole = shapes.length ? parts : new Jolt.EmptyShapeSettings();
  if (!shapes.length) Jolt.destroy(parts);
  const own = xyz(created(whole, name).GetCenterOfMass());
  const offset = (moving?.center ?? [0, 0, 0]).map((value, axis) => value - own[axis]);
  return new Jolt.OffsetCenterOfMassShapeSettings(vector(offset), whole);
}

/**
 * @param {import("jolt-physics").default.BodyInterface} bodies
 * @param {Body} body
 * @param {number} index
 */
export function addBody(bodies, body, index) {
  const { pose, moving } = body;
  const motion = { dynamic: Jolt.EMotionType_Dynamic, kinematic: Jolt.EMotionType_Kinematic }[body.motion];
  const shape = wholeShape(body);
  const settings = new Jolt.BodyCreationSettings(
    created(shape, body.name),
    point(pose),
    quaternion(pose.slice(3)),
    motion ?? Jolt.EMotionType_Static,
    moving ? MOVING_LAYER : STATIC_LAYER,
  );
  settings.mUserData = index;
  if (moving) {
    const isCast = moving.settings.mMotionQuality === "linearcast";
    Object.assign(settings, moving.settings, {
      mMotionQuality: isCast ? Jolt.EMotionQuality_LinearCast : Jolt.EMotionQuality_Discrete,
    });
    settings.mOverrideMassProperties = Jolt.EOverrideMassProperties_MassAndInertiaProvided;
    const properties = settings.mMassPropertiesOverride;
    properties.mMass = moving.mass;
    properties.mInertia = Jolt.Mat44.prototype.sIdentity();
    for (const [column, values] of moving.inertia.entries()) properties.mInertia.SetColumn3(column, vector(values));
  }
  const made = bodies.CreateBody(settings);
  Jolt.destroy(settings);
  Jolt.destroy(shape);
  if (moving) {
    // Jolt takes moments under 1e-6 kg m², such as a marble's, for zero, and gives the body those of a 1 m ball.
    const inverse = vector(moving.moments.map((moment) => 1 / moment));
    made.GetMotionProperties().SetInverseInertia(inverse, quaternion(moving.axes));
    setTwist(made, moving.twist);
  }
  bodies.AddBody(made.GetID(), moving ? Jolt.EActivation_Activate : Jolt.EActivation_DontActivate);
  return made;
}

/**
 * @param {import("jolt-physics").default.Body} body
 * @param {number[]} twist
 */
export function setTwist(body, twist) {
  body.SetLinearVelocityClamped(vector(twist));
  body.SetAngularVelocityClamped(vector(twist.slice(3)));
}

/** Pose, twist, and whether it is awake. @param {import("jolt-physics").default.Body} body */
export function stateOf(body) {
  const turn = body.GetRotation();
  const pose = [...xyz(body.GetPosition()), ...xyz(turn), turn.GetW()];
  return [...pose, ...xyz(body.GetLinearVelocity()), ...xyz(body.GetAngularVelocity()), Number(body.IsActive())];
}
