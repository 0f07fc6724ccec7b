"""The whole `newton.ModelBuilder` of a request."""

from typing import Any

import numpy as np

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.engines.steel.model import build_model, one_world, replicated
from steelviz_solver.plan.request import Request
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.randomness import OF_MASSES

# What randomness and each world's own positions change in a model, after it has been finalized.
_PLACES = ("body_q", "joint_q", "joint_X_p", "shape_transform")
_VARIED = (*_PLACES, "shape_material_mu", "shape_material_restitution", "joint_target_ke", "joint_target_kd")
_MASSES = ("body_mass", "body_inv_mass", "body_inertia", "body_inv_inertia", "body_com")
_OF_AXES = ("armature", "damping", "joint_friction", "effort_limit", "velocity_limit")


def whole_builder(request: Request) -> tuple[Any, list[str]]:
    """With notes, on the scene and on what a builder cannot hold."""
    contents = request.contents
    if request.is_translated:
        raise SceneError(f"A newton.ModelBuilder is Steel's, and these settings are {request.engine_settings.title}'s.")
    if contents.deformables:
        raise SceneError(
            f"Other solvers than Steel move {listed(contents.deformables)}, so they are in no one builder. "
            "Take them out of the scene."
        )
    built = build_model(request, episode=0)
    builder = replicated(one_world(contents, request.settings).builder, contents.worlds)
    fields = {field for _, field in contents.randomizations}
    of_axes = tuple(f"joint_{field.removeprefix('joint_')}" for field in _OF_AXES if field in fields)
    for name in _VARIED + _MASSES * bool(fields & set(OF_MASSES)) + of_axes:
        own, values = getattr(builder, name), getattr(built.model, name)
        setattr(
            builder,
            name,
            [
                type(old)(new) if np.ndim(new) < 1 else type(old)(*new.ravel())
                for old, new in zip(own, values.numpy() if own else [], strict=True)
            ],
        )
    if "gravity" in fields:
        gravity = [tuple(each) for each in built.model.gravity.numpy().tolist()]
        builder.gravity, builder.world_gravity = gravity[0], gravity[: len(builder.world_gravity)]
    lacking = [
        f"A builder cannot hold {what}. run.to_newton() has a loop's part too."
        for what in [_loop_inputs(contents)]
        if what
    ]
    return builder, [*request.notes, *built.notes, *lacking]


def _loop_inputs(contents: Contents) -> str:
    actuators = contents.actuators.values()
    present = {
        "targets, controls, forces and paths over time": contents.tracks,
        "pushes": contents.pushes,
        "gravity compensation": any(body.gravcomp for body in contents.bodies.values()),
        "tendons": contents.tendons,
        "actuators that have a filter or are no drive": any(
            a.kind == "force" or a.dynamics != "none" for a in actuators
        ),
    }
    return "; ".join(what for what, has in present.items() if has)
