"""What the health checks need to know of a model."""

import functools
from typing import Any

import numpy as np

from steelviz_replay.format import ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose
from steelviz_solver.engines.common.multibody import Multibody
from steelviz_solver.results.model_info import Closure, Colliders, Mechanism
from steelviz_solver.spec.surfaces import surface_triangles


def colliders_for_checks(model: Multibody, shape_body: Array) -> Colliders:
    """The checks' rules for friction and the gap are Steel's, so those two are left unknown."""
    owners, count = [each.body for each in model.colliders], len(model.colliders)
    geoms = [each.geom for each in model.colliders]
    frames = [model.poses[body] if body >= model.moving else IDENTITY_POSE for body in owners]

    twists = np.array([(*geom.surface_velocity, *geom.surface_spin) for geom in geoms])

    @functools.cache
    def mesh(shape: int) -> tuple[Array, Array]:
        return surface_triangles(geoms[shape].but(size=(1, 1, 1)))

    return Colliders(
        names=[model.bodies[body].name for body in owners],
        body=shape_body,
        world=np.zeros(count, int),
        kind=np.array([ShapeType["MESH" if geom.heights else geom.kind.upper()] for geom in geoms], dtype=int),
        size=np.reshape([geom.size for geom in geoms], (-1, 3)),
        pose=np.reshape([compose(frame, geom.pose) for frame, geom in zip(frames, geoms, strict=True)], (-1, 7)),
        collides=np.ones(count, bool),
        friction=np.full(count, np.nan),
        gap=np.full(count, np.nan),
        mesh=mesh,
        may_meet=model.pairs.may_meet,
        margin=np.array([geom.margin for geom in geoms]),
        surface_twist=twists if twists.any() else None,
    )


def mechanism_for_checks(model: Multibody, *, can_separate: bool) -> Mechanism:
    """Where joints are constraints between free bodies, any of them can come apart, and not only a loop's last."""
    closures = [
        Closure(
            link.joint.name,
            link.parent if link.parent < model.moving else -1,
            link.child,
            model.parent_frame(link)[:3],
            np.array(link.joint.child_frame[:3]),
        )
        for link in model.links
        if can_separate and link.joint.kind != "slider"
    ]
    keys = ("stiffness", "rest", "armature", "effort", "damping", "friction")
    each_axis: dict[str, Any] = {key: np.array([getattr(axis, key) for axis in model.axes]) for key in keys}
    for key in ("effort_limit", "velocity_limit"):
        each_axis[key] = np.array([getattr(axis, key) or np.inf for axis in model.axes])
    return Mechanism(
        limits=np.reshape([axis.limits or (-np.inf, np.inf) for axis in model.axes], (-1, 2)),
        **each_axis,
        closures=tuple(closures),
        lacks=frozenset({"speed limits", *(("friction", "tendons") if can_separate else ())}),
    )
