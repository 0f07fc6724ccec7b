"""Changes to MuJoCo's own model, each of which takes out one thing that a run on Steel has not."""

import copy
from collections.abc import Collection
from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.limits import MAX_TERRAIN_POINTS
from steelviz_solver.importers.mjcf.geoms import GROUNDS, is_fixed
from steelviz_solver.importers.mjcf.joints import BALL, FREE
from steelviz_solver.importers.mjcf.reference import Change
from steelviz_solver.importers.mjcf.tethers import tether_sites


def has_effect(model: Any, change: Change) -> bool:
    changed = copy.copy(model)
    change(changed)
    return _saved(changed) != _saved(model)


def _saved(model: Any) -> bytes:
    buffer = np.zeros(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, buffer)
    return buffer.tobytes()


def _harden(model: Any, *pairs: tuple[str, str]) -> None:
    """As hard as MuJoCo's step allows."""
    for solref, solimp in pairs:
        getattr(model, solref)[:] = 2 * model.opt.timestep, 1
        getattr(model, solimp)[:, :2] = mujoco.mjMAXIMP


def harden_contacts(model: Any) -> None:
    _harden(model, ("geom_solref", "geom_solimp"), ("pair_solref", "pair_solimp"))


def harden_joints(model: Any) -> None:
    _harden(model, ("jnt_solref", "jnt_solimp"), ("dof_solref", "dof_solimp"), ("eq_solref", "eq_solimp"))
    _harden(model, ("tendon_solref_lim", "tendon_solimp_lim"))


def drop_limits(model: Any) -> None:
    """Those that enable_joint_limits would give Steel."""
    model.jnt_limited[model.jnt_type != BALL] = model.tendon_limited[~_is_lost_limit(model)] = 0


def _is_spatial(model: Any) -> Any:
    return model.wrap_type[model.tendon_adr] != int(mujoco.mjtWrap.mjWRAP_JOINT)


def _is_lost_limit(model: Any) -> Any:
    return _is_spatial(model) & np.array([not tether_sites(model, at) for at in range(model.ntendon)], bool)


def _drop_spatial_tendons(model: Any) -> None:
    _zero(_is_spatial(model), "tendon_stiffness", "tendon_damping")(model)
    model.tendon_limited[_is_lost_limit(model)] = 0


def drop_joint_friction(model: Any) -> None:
    model.dof_frictionloss[model.jnt_type[model.dof_jntid] != FREE] = 0


def drop_contacts_of(bodies: Collection[int]) -> Change:
    def change(model: Any) -> None:
        _zero(np.isin(model.geom_bodyid, list(bodies)), "geom_contype", "geom_conaffinity")(model)

    return change


def round_the_cone(model: Any) -> None:
    model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC


def integrate_implicitly(model: Any) -> None:
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST


def shorten_the_step(factor: float) -> Change:
    def change(model: Any) -> None:
        model.opt.timestep /= factor

    return change


def lost_features(model: Any, run_actuators: Collection[int]) -> dict[str, Change]:
    """By what a report calls each. `run_actuators` are the numbers of those that Steel runs."""
    is_ball, is_free = model.jnt_type == BALL, model.jnt_type == FREE
    of_free = is_free[model.dof_jntid]
    is_lost = ~np.isin(np.arange(model.nactuator), list(run_actuators))
    is_coupling = np.isin(model.eq_type, [int(mujoco.mjtEq.mjEQ_JOINT), int(mujoco.mjtEq.mjEQ_TENDON)])
    is_odd = model.geom_type == int(mujoco.mjtGeom.mjGEOM_SDF)
    for geom in np.flatnonzero(model.geom_type == int(mujoco.mjtGeom.mjGEOM_HFIELD)):
        points = (model.hfield_nrow * model.hfield_ncol)[model.geom_dataid[geom]]
        is_odd[geom] = points > MAX_TERRAIN_POINTS or not is_fixed(model, model.geom_bodyid[geom])
    every = slice(None)
    return {
        "the fluid": _drain,
        "rolling and spin friction": _only_slide,
        "the limits and springs of ball joints": _zero(is_ball, "jnt_limited", "jnt_stiffness"),
        "the damping, armature and friction of free joints": _zero(
            of_free, "dof_damping", "dof_armature", "dof_frictionloss"
        ),
        "spatial tendons": _drop_spatial_tendons,
        "tendons' friction, armature and force limits": _zero(
            every, "tendon_frictionloss", "tendon_armature", "tendon_actfrclimited"
        ),
        "the actuators that Steel does not run": _zero(is_lost, "actuator_gainprm", "actuator_biasprm"),
        "the delay of controls": _zero(every, "actuator_delay"),
        "springs and dampers that are not linear": _zero(
            every, "jnt_stiffnesspoly", "dof_dampingpoly", "tendon_stiffnesspoly", "tendon_dampingpoly"
        ),
        "equalities that are no straight line": _zero(is_coupling & model.eq_data[:, 2:5].any(axis=1), "eq_active0"),
        "SDF shapes, and height fields that move or are too large": _zero(is_odd, "geom_contype", "geom_conaffinity"),
        "adhesion": _zero(every, "geom_adhesion", "pair_adhesion"),
        "the surface velocity of planes and height fields": _zero(np.isin(model.geom_type, GROUNDS), "geom_surfacevel"),
        "contact with deformables": _zero(every, "flex_contype", "flex_conaffinity"),
    }


def _zero(where: Any, *arrays: str) -> Change:
    def change(model: Any) -> None:
        for name in arrays:
            getattr(model, name)[where] = 0

    return change


def _drain(model: Any) -> None:
    model.opt.density = model.opt.viscosity = 0


def _only_slide(model: Any) -> None:
    model.geom_condim[:], model.pair_dim[:] = np.minimum(model.geom_condim, 3), np.minimum(model.pair_dim, 3)
