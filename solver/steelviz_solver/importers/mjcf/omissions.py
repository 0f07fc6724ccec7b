"""Of what a run leaves out, that whose effect the health checks can judge."""

from collections.abc import Iterator

import mujoco
import numpy as np

from steelviz_solver.core.rotations import as_tuple
from steelviz_solver.importers.mjcf.joints import BALL, interval
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.spec.data import Omission

_Off = mujoco.mjtDisableBit


def add_omissions(tree: Tree) -> None:
    tree.contents.omissions += [*_spatial_tendons(tree), *_ball_limits(tree), *_fluid(tree)]


def _spatial_tendons(tree: Tree) -> Iterator[Omission]:
    """Only those that run straight from site to site have a length that is known here."""
    model, compiled = tree.model, tree.compiled
    for index in range(model.ntendon):
        path = np.arange(model.tendon_num[index]) + model.tendon_adr[index]
        stiffness = float(model.tendon_stiffness[index]) * (not compiled.disables(_Off.mjDSBL_SPRING))
        is_limited = model.tendon_limited[index] and not compiled.disables(_Off.mjDSBL_LIMIT, _Off.mjDSBL_CONSTRAINT)
        is_limited = is_limited and index not in tree.tethered
        if (model.wrap_type[path] == int(mujoco.mjtWrap.mjWRAP_SITE)).all() and (stiffness > 0 or is_limited):
            sites = model.wrap_objid[path]
            yield Omission(
                kind="tendon",
                name=model.tendon(index).name or f"tendon_{index}",
                line=compiled.line_of("tendons", index),
                bodies=tuple(tree.bodies[body] for body in model.site_bodyid[sites]),
                points=tuple(map(as_tuple, model.site_pos[sites])),
                limits=interval(model.tendon_range[index], is_limited),
                stiffness=max(0.0, stiffness),
                rest=as_tuple(model.tendon_lengthspring[index]),
            )


def _ball_limits(tree: Tree) -> Iterator[Omission]:
    model = tree.model
    if tree.compiled.disables(_Off.mjDSBL_LIMIT, _Off.mjDSBL_CONSTRAINT):
        return
    for index in np.flatnonzero((model.jnt_type == BALL) & (model.jnt_limited != 0)).tolist():
        yield Omission(
            kind="ball limit",
            name=model.joint(index).name or f"joint_{index}",
            line=tree.compiled.line_of("joints", index),
            bodies=(tree.bodies[model.jnt_bodyid[index]],),
            limits=(0.0, float(model.jnt_range[index].max())),
        )


def _fluid(tree: Tree) -> Iterator[Omission]:
    option, document = tree.model.opt, tree.compiled.document
    if option.density > 0 or option.viscosity > 0:
        yield Omission(
            kind="fluid",
            name="fluid",
            line=document.line_of([document.root, *document.root.findall("option")][-1]),
            bodies=tuple(tree.bodies[1:]),
            density=max(0.0, float(option.density)),
            viscosity=max(0.0, float(option.viscosity)),
        )


def omit_actuator(tree: Tree, index: int, name: str) -> None:
    """One whose control is 0 is idle, and a scene cannot give it another."""
    model = tree.model
    if tree.data.ctrl[model.actuator_ctrladr[index] :][: model.actuator_ctrlnum[index]].any():
        line = tree.compiled.line_of("actuators", index)
        tree.contents.omissions.append(Omission(kind="actuator", name=name, line=line, bodies=_moved(tree, index)))


def _moved(tree: Tree, actuator: int) -> tuple[str | None, ...]:
    model, target = tree.model, tree.model.actuator_trnid[actuator, 0]
    owners = {mujoco.mjtTrn.mjTRN_SITE: model.site_bodyid, mujoco.mjtTrn.mjTRN_JOINT: model.jnt_bodyid}
    through = mujoco.mjtTrn(model.actuator_trntype[actuator])
    if through == mujoco.mjtTrn.mjTRN_TENDON:
        return _along(tree, target)
    return (tree.bodies[owners[through][target] if through in owners else target * (target < model.nbody)],)


def _along(tree: Tree, tendon: int) -> tuple[str | None, ...]:
    model = tree.model
    owners = {int(mujoco.mjtWrap.mjWRAP_SITE): model.site_bodyid, int(mujoco.mjtWrap.mjWRAP_JOINT): model.jnt_bodyid}
    path = np.arange(model.tendon_num[tendon]) + model.tendon_adr[tendon]
    wraps = zip(model.wrap_type[path].tolist(), model.wrap_objid[path], strict=True)
    return tuple(tree.bodies[owners[kind][item]] for kind, item in wraps if kind in owners)


def omit_equality(tree: Tree, index: int) -> None:
    model, kind = tree.model, mujoco.mjtEq(tree.model.eq_type[index])
    ends = [item for item in (model.eq_obj1id[index], model.eq_obj2id[index]) if item >= 0]
    if kind == mujoco.mjtEq.mjEQ_JOINT:
        bodies = tuple(tree.bodies[model.jnt_bodyid[joint]] for joint in ends)
    elif kind == mujoco.mjtEq.mjEQ_TENDON:
        bodies = tuple(body for tendon in ends for body in _along(tree, tendon))
    else:
        return
    name, line = model.equality(index).name or f"equality_{index}", tree.compiled.line_of("equalities", index)
    tree.contents.omissions.append(Omission(kind="equality", name=name, line=line, bodies=bodies))
