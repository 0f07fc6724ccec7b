// Joints, with their limits and motors. A single axis is the x axis of both frames.

import { Jolt, point, quaternion, vector } from "./jolt.mjs";

/**
 * @typedef {{limits: number[] | null, stiffness: number, damping: number, effort: number | null}} Axis
 * @typedef {{end: number, start: number, near: number, room: number}} Stops See common/stops.py.
 * @typedef {{kind: string, bodies: number[], frames: number[][][], axes: Axis[], stops?: Stops}} Joint
 * @typedef {import("jolt-physics").default.Body} Body
 * @typedef {object} Made
 * @property {import("jolt-physics").default.Constraint[]} constraints
 * @property {(goal: number[]) => void} drive
 * @property {() => void} [beforeStep]
 */

/**
 * Sets a motor up, and returns the state that it runs in.
 * @param {import("jolt-physics").default.MotorSettings} motor
 * @param {Axis} axis
 */
function setMotor(motor, { stiffness, damping, effort }) {
  const spring = { mMode: Jolt.ESpringMode_StiffnessAndDamping, mStiffness: stiffness, mDamping: damping };
  Object.assign(motor.mSpringSettings, spring);
  if (effort !== null) {
    motor.mMinForceLimit = motor.mMinTorqueLimit = -effort;
    motor.mMaxForceLimit = motor.mMaxTorqueLimit = effort;
  }
  return stiffness || damping ? Jolt.EMotorState_PositionAndVelocity : Jolt.EMotorState_Off;
}

/**
 * @param {any} settings Of any kind of constraint. They are used up.
 * @param {Joint} joint
 * @param {Body[]} ends
 * @param {string[]} names What `settings` calls a frame's origin, x axis and y axis.
 */
function constraintOf(settings, joint, ends, names) {
  settings.mSpace = Jolt.EConstraintSpace_LocalToBodyCOM;
  for (const [side, frame] of joint.frames.entries()) {
    for (const [part, name] of names.entries()) settings[`${name}${side + 1}`] = (part ? vector : point)(frame[part]);
  }
  const constraint = settings.Create(...ends);
  Jolt.destroy(settings);
  return constraint;
}

/** @type {(joint: Joint, ends: Body[]) => Made} */
function singleAxis(joint, ends) {
  const [axis] = joint.axes;
  const isHinge = joint.kind === "hinge";
  const settings = isHinge ? new Jolt.HingeConstraintSettings() : new Jolt.SliderConstraintSettings();
  if (axis.limits) [settings.mLimitsMin, settings.mLimitsMax] = axis.limits;
  const state = setMotor(settings.mMotorSettings, axis);
  const constraint = constraintOf(settings, joint, ends, [
    "mPoint",
    isHinge ? "mHingeAxis" : "mSliderAxis",
    "mNormalAxis",
  ]);
  const typed = isHinge
    ? Jolt.castObject(constraint, Jolt.HingeConstraint)
    : Jolt.castObject(constraint, Jolt.SliderConstraint);
  typed.SetMotorState(state);
  /** @param {number[]} goal */
  function drive([position, velocity]) {
    if ("SetTargetAngle" in typed) {
      typed.SetTargetAngle(position);
      typed.SetTargetAngularVelocity(velocity);
    } else {
      typed.SetTargetPosition(position);
      typed.SetTargetVelocity(velocity);
    }
  }
  return { constraints: [constraint], drive };
}

/**
 * A second hinge, whose angle is zero at one end of the range, where it has its limit.
 * @type {(joint: Joint, ends: Body[], stops: Stops, side: number) => Made["constraints"][number]}
 */
function stopOf(joint, ends, { end, room }, side) {
  const [[origin, x, y], child] = joint.frames;
  const z = [0, 1, 2].map((i) => x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3]);
  const turned = y.map((part, i) => part * Math.cos(side * end) + z[i] * Math.sin(side * end));
  const limits = side > 0 ? [-room, 0] : [0, room];
  const axes = [{ limits, stiffness: 0, damping: 0, effort: null }];
  return singleAxis({ ...joint, frames: [[origin, x, turned], child], axes }, ends).constraints[0];
}

/** @type {(joint: Joint, ends: Body[], stops: Stops) => Made} */
function hingeWithStops(joint, ends, stops) {
  const free = singleAxis({ ...joint, axes: [{ ...joint.axes[0], limits: null }] }, ends);
  const hinge = Jolt.castObject(free.constraints[0], Jolt.HingeConstraint);
  const [lower, upper] = [-1, 1].map((side) => stopOf(joint, ends, stops, side));
  let angle = stops.start;
  return {
    constraints: [hinge, lower, upper],
    drive: ([position, velocity]) => free.drive([Math.min(Math.max(position, -stops.end), stops.end), velocity]),
    beforeStep() {
      const within = hinge.GetCurrentAngle();
      angle = within + 2 * Math.PI * Math.round((angle - within) / (2 * Math.PI));
      lower.SetEnabled(angle < stops.near - stops.end);
      upper.SetEnabled(angle > stops.end - stops.near);
    },
  };
}

/** @type {(joint: Joint, ends: Body[]) => Made} */
function threeAxes(joint, ends) {
  const settings = new Jolt.SixDOFConstraintSettings();
  settings.mSwingType = Jolt.ESwingType_Pyramid;
  const turning = joint.axes.map((_, index) => Jolt.SixDOFConstraintSettings_EAxis_RotationX + index);
  for (const [index, { limits }] of joint.axes.entries()) {
    settings.MakeFixedAxis(Jolt.SixDOFConstraintSettings_EAxis_TranslationX + index);
    if (limits) settings.SetLimitedAxis(turning[index], limits[0], limits[1]);
  }
  const constraint = constraintOf(settings, joint, ends, ["mPosition", "mAxisX", "mAxisY"]);
  const typed = Jolt.castObject(constraint, Jolt.SixDOFConstraint);
  for (const [index, axis] of joint.axes.entries()) {
    typed.SetMotorState(turning[index], setMotor(typed.GetMotorSettings(turning[index]), axis));
  }
  /** @param {number[]} goal */
  function drive(goal) {
    typed.SetTargetOrientationCS(quaternion(goal));
    typed.SetTargetAngularVelocityCS(vector(goal.slice(4)));
  }
  return { constraints: [constraint], drive };
}

/** @type {(joint: Joint, ends: Body[]) => Made} */
export function jointOf(joint, ends) {
  if (joint.stops) return hingeWithStops(joint, ends, joint.stops);
  if (joint.axes.length) return (joint.axes.length === 1 ? singleAxis : threeAxes)(joint, ends);
  const constraint = constraintOf(new Jolt.FixedConstraintSettings(), joint, ends, ["mPoint", "mAxisX", "mAxisY"]);
  return { constraints: [constraint], drive() {} };
}
