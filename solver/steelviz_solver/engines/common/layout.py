"""A model as the `Layout` by which a run's readings find their columns."""

import functools
import itertools

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.model_info import colliders_for_checks, mechanism_for_checks
from steelviz_solver.engines.common.multibody import Multibody
from steelviz_solver.engines.common.shapes import drawn_shapes
from steelviz_solver.results.model_info import PlacedTether
from steelviz_solver.results.parts import parts_of
from steelviz_solver.results.trajectory import Joints, Layout, NameIndex
from steelviz_solver.settings.other import OtherSettings


def layout_of(model: Multibody, settings: OtherSettings, abilities: Abilities) -> Layout:
    moving, owners = model.bodies[: model.moving], np.array([each.body for each in model.colliders], dtype=np.intp)
    has_mass = np.array([body.name not in model.stand_ins for body in moving])
    shape_body = np.where(owners < model.moving, owners, -1)
    shapes = [(model.bodies[each.body].name, each.place) for each in model.colliders]
    return Layout(
        bodies=NameIndex("moving body", [body.name for body in moving], np.zeros(model.moving, np.intp), 1),
        mass=_floats([lump.mass for lump in model.inertials]) * has_mass,
        inertia=_floats([lump.inertia for lump in model.inertials]) * has_mass[:, None, None],
        center_of_mass=_floats(model.centers[: model.moving]),
        gravity=_floats([settings.gravity] * model.moving),
        is_kinematic=np.array([body.motion == "kinematic" for body in moving]),
        joints=_joints(model),
        shape_body=shape_body,
        shapes=functools.cache(functools.partial(drawn_shapes, model.contents, model.index)),
        randomized={},
        colliders=functools.cache(functools.partial(colliders_for_checks, model, shape_body)),
        mechanism=functools.partial(mechanism_for_checks, model, can_separate=not abilities.joint_coordinates),
        parts=functools.cache(functools.partial(parts_of, model.contents, shapes)),
        tethers=tuple(
            PlacedTether(each.name, model.index[each.body], np.array(each.anchor), np.array(each.point), *each.limits)
            for each in model.contents.tethers.values()
        ),
    )


def _joints(model: Multibody) -> Joints:
    links, joints = model.carriers, [link.joint for link in model.carriers]
    numbers = {joint.name: number for number, joint in enumerate(joints)}
    entries = [(joint.name, number, 0 if len(joint.axes) == 1 else -1) for number, joint in enumerate(joints)]
    entries += [
        (name, numbers[joint.name], axis)
        for name, (joint, axis) in model.contents.axes().items()
        if len(joint.axes) > 1
    ]
    sizes = [4 if joint.kind == "ball" else len(joint.axes) for joint in joints]
    linear = _indices([sum(axis.linear for axis in joint.axes) for joint in joints])
    return Joints(
        name_index=NameIndex(
            "joint that carries a body", [name for name, _, _ in entries], _indices([0] * len(entries)), 1
        ),
        joint=_indices([number for _, number, _ in entries]),
        axis=_indices([axis for _, _, axis in entries]),
        parent=_indices([link.parent if link.parent < model.moving else -1 for link in links]),
        child=_indices([link.child for link in links]),
        parent_frame=_floats([model.parent_frame(link) for link in links]).reshape(-1, 7),
        child_frame=_floats([joint.child_frame for joint in joints]).reshape(-1, 7),
        q_start=_indices(list(itertools.accumulate(sizes, initial=0))[:-1]),
        qd_start=_indices([link.first_dof for link in links]),
        linear_axes=linear,
        angular_axes=_indices([len(joint.axes) for joint in joints]) - linear,
        is_ball=np.array([joint.kind == "ball" for joint in joints], dtype=bool),
        directions=_floats([axis.direction for axis in model.axes]).reshape(-1, 3),
        kp=_floats([axis.kp for axis in model.axes]),
        kd=_floats([axis.kd for axis in model.axes]),
    )


def _floats(values: object) -> Array:
    return np.array(values, dtype=np.float32)


def _indices(values: object) -> Array:
    return np.array(values, dtype=np.intp)
