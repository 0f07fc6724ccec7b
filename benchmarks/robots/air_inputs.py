"""The air test's start pose and controls."""

from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.arrays import Array

SECONDS, DT = 0.25, 0.0005
TURN, SLIDE = 0.3, 0.03  # About how far the pose is from the file's, and how far a control moves a joint [rad, m].


def seeded_inputs(model: Any) -> tuple[Array, Array]:
    """`qpos` and `ctrl`."""
    random, data = np.random.default_rng(0), mujoco.MjData(model)
    joint_types = model.jnt_type[model.dof_jntid]
    reach = np.where(joint_types == mujoco.mjtJoint.mjJNT_SLIDE, SLIDE, TURN)
    is_seeded = joint_types != mujoco.mjtJoint.mjJNT_FREE
    mujoco.mj_integratePos(model, data.qpos, reach * is_seeded * random.uniform(-1, 1, model.nv), 1)
    for joint in np.flatnonzero(model.jnt_limited & (model.jnt_type != mujoco.mjtJoint.mjJNT_BALL)):
        data.joint(joint).qpos = np.clip(data.joint(joint).qpos, *model.jnt_range[joint])
    _close_equalities(model, data)
    return data.qpos.copy(), _controls(model, data, reach, random)


def _close_equalities(model: Any, data: Any) -> None:
    """By Newton's method. How fast a broken constraint closes is a trait of the solver, and not of the robot."""
    for _ in range(50):
        mujoco.mj_forward(model, data)
        if np.abs(data.efc_pos).max(initial=0) < 1e-10:
            return
        jacobian = np.zeros((model.nv, data.nefc))
        for column, unit in zip(jacobian, np.eye(model.nv), strict=True):
            mujoco.mj_mulJacVec(model, data, column, unit)
        step = np.linalg.lstsq(jacobian.T, -data.efc_pos, rcond=1e-6)[0]
        mujoco.mj_integratePos(model, data.qpos, step, min(1, TURN / max(np.abs(step).max(), TURN)))


def _controls(model: Any, data: Any, reach: Array, random: np.random.Generator) -> Array:
    """Each moves its joints by about their `reach`. A share of the control range would spin a light link wildly."""
    mujoco.mj_forward(model, data)
    inertia, moments = np.zeros((model.nv, model.nv)), np.zeros((model.nout, model.nv))
    mujoco.mj_fullM(model, data, inertia)
    mujoco.mju_sparse2dense(moments, data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind)
    passive = model.dof_damping / SECONDS + model.jnt_stiffness[model.dof_jntid]
    compliance = np.linalg.inv(2 * inertia / SECONDS**2 + np.diag(passive))
    controls = random.uniform(0.5, 1, model.nu) * random.choice([-1, 1], model.nu)
    for actuator, (place, output) in enumerate(zip(model.actuator_ctrladr, model.actuator_outadr, strict=True)):
        moment, gain = moments[output], model.actuator_gainprm[actuator, 0]
        if model.actuator_gaintype[actuator] != mujoco.mjtGain.mjGAIN_FIXED or not (gain and moment.any()):
            continue
        bias = model.actuator_biasprm[actuator, :3] * (model.actuator_biastype[actuator] != mujoco.mjtBias.mjBIAS_NONE)
        travel = controls[place] * np.abs(moment * reach).max()
        force = travel * (1 / (moment @ compliance @ moment) - bias[1] - bias[2] / SECONDS)
        controls[place] = (force - bias[0] - bias[1] * data.actuator_length[output]) / gain
    low, high = model.actuator_ctrlrange.T
    margin = 0.05 * (high - low)  # A control at the end of its range is often zero, and moves nothing.
    within = np.where(controls < low, low + margin, np.where(controls > high, high - margin, controls))
    return np.asarray(np.where(model.actuator_ctrllimited, within, controls))
