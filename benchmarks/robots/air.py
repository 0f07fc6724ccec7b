"""The air test: does an MJCF robot move in steelviz as in MuJoCo? It compares the robots, and not the solvers.

Both run a copy of the file from a seeded pose, under controls that move every actuator, with the base held and with no
contacts, limits, joint friction or fluid.
"""

import copy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

import steelviz as sv
from benchmarks.robots.air_copy import write_air_copy
from benchmarks.robots.air_inputs import DT, SECONDS
from benchmarks.robots.verdict import Verdict
from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.mujoco.log import captured_log

MASS_SHARE, LEAST_MASS = 0.005, 1e-9
LENGTH, TRAVEL_SHARE = 0.001, 0.05
ANGLE, ANGLE_SHARE = 0.01, 0.1
_MOST_NAMED = 3
_SHORTER = 20


def air_test(path: Path) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        model = write_air_copy(path, file := Path(folder, path.name))
        scene = sv.Scene()
        scene.add_robot("robot", file, keyframe="air")
    run = sv.simulate(scene, seconds=SECONDS, dt=DT, enable_contact=False)
    faults = tuple(differences(model, run))
    return Verdict(faults, run.notes, _solver_trait_behind(model, scene) if faults else None)


def _solver_trait_behind(model: Any, scene: sv.Scene) -> str | None:
    """The trait of the solvers without which the two agree, if there is one."""
    run = sv.simulate(scene, seconds=SECONDS, dt=DT / _SHORTER, iterations=200, enable_contact=False)
    fine = copy.copy(model)
    fine.opt.timestep = DT / _SHORTER
    hard = copy.copy(fine)
    hard.eq_solref[:], hard.eq_solimp[:, :2] = (4 * DT, 1), 0.999
    trials = {"the step is too long for MuJoCo's integrator": fine, "MuJoCo's equalities are soft": hard}
    agreeing = (trait for trait, changed in trials.items() if not any(differences(changed, run)))
    return next((f"differ only because {trait}" for trait in agreeing), None)


def differences(model: Any, run: sv.Run) -> Iterator[str]:
    """Between a run of the air copy, and what MuJoCo makes of `model`."""
    with captured_log() as said:
        positions, qpos = _reference_motion(model)
    yield from said
    moving = np.flatnonzero(model.body_dofnum[model.body_weldid])
    bodies = _by_name(model.body, moving)
    hinges = _by_name(model.joint, np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE))
    if missing := [name for name in bodies if name not in run.names] + [n for n in hinges if n not in run.joint_names]:
        yield f"{len(missing)} bodies or hinges are missing, or cannot move: {', '.join(missing[:_MOST_NAMED])}"
        return

    masses, theirs = np.array([run.mass(name) for name in bodies]), model.body_mass[list(bodies.values())]
    yield from _beyond("mass", "kg", list(bodies), masses - theirs, np.maximum(MASS_SHARE * theirs, LEAST_MASS))

    ours, theirs = np.stack([run.position(name) for name in bodies], axis=1), positions[:, list(bodies.values())]
    yield from _beyond("start position", "m", list(bodies), np.linalg.norm(ours[0] - theirs[0], axis=-1), LENGTH)
    ours, theirs = ours - ours[0], theirs - theirs[0]
    allowed = max(LENGTH, TRAVEL_SHARE * np.linalg.norm(theirs, axis=-1).max())
    yield from _beyond("travel", "m", list(bodies), np.linalg.norm(ours - theirs, axis=-1).max(axis=0), allowed)

    if hinges:
        ours = np.stack([run.joint_position(name) for name in hinges], axis=1)
        theirs = (qpos - model.qpos0)[:, model.jnt_qposadr[list(hinges.values())]]
        allowed = np.maximum(ANGLE, ANGLE_SHARE * np.abs(theirs - theirs[0]).max(axis=0))
        yield from _beyond("angle", "rad", list(hinges), np.abs(ours - theirs).max(axis=0), allowed)


def _reference_motion(model: Any) -> tuple[Array, Array]:
    """The bodies' positions and `qpos`, at the start and after each step."""
    data, positions, qpos = mujoco.MjData(model), [], []
    mujoco.mj_resetDataKeyframe(model, data, model.key("air").id)
    for _ in range(round(SECONDS / model.opt.timestep) + 1):
        mujoco.mj_kinematics(model, data)
        positions.append(data.xpos.copy())
        qpos.append(data.qpos.copy())
        mujoco.mj_step(model, data)
    return np.array(positions), np.array(qpos)


def _by_name(item: Any, indices: Array) -> dict[str, int]:
    """What an attached file leaves without a name cannot be matched."""
    return {f"robot/{item(index).name}": index for index in indices.tolist() if item(index).name}


def _beyond(what: str, unit: str, names: list[str], errors: Array, allowed: Array | float) -> Iterator[str]:
    bounds = np.broadcast_to(allowed, errors.shape)
    excess = np.nan_to_num(np.abs(errors) / bounds, nan=np.inf)
    worst = [index for index in np.argsort(-excess) if excess[index] > 1]
    if worst:
        named = (f"{names[i]} by {errors[i]:.3g} {unit} (allowed {bounds[i]:.2g})" for i in worst[:_MOST_NAMED])
        yield f"{what} differs for {len(worst)} of {len(names)}: {'; '.join(named)}"
