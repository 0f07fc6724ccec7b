"""The rigid bodies, copied into a model for another solver. The bodies keep their numbers."""

from collections.abc import Callable
from typing import Any

import newton
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.layout import host

# So heavy that no cloth changes its course, and yet the solver carries it along at its velocity.
_IMMOVABLE = 1e6


def obstacles_of(model: Any, feels: Array, surface: Callable[[float], dict[str, float]]) -> Any:
    """A builder whose shapes meet only points.

    Args:
        feels: For each body, whether it keeps its own mass, and so gives way.
        surface: From a shape's friction to the keywords of its `ShapeConfig`.
    """
    builder = newton.ModelBuilder()
    builder.gravity = tuple(host(model, "gravity")[0].tolist())
    columns = [host(model, f"body_{name}") for name in ("q", "com", "mass", "inertia")]
    for gives_way, pose, center, mass, inertia in zip(feels, *columns, strict=True):
        builder.add_body(
            xform=wp.transform(*pose),
            com=wp.vec3(center),
            mass=float(mass) if gives_way else _IMMOVABLE,
            inertia=wp.mat33(inertia) if gives_way else wp.diag(wp.vec3(_IMMOVABLE)),
        )
    names = ("flags", "body", "type", "transform", "scale", "material_mu")
    columns = [host(model, f"shape_{name}") for name in names] if model.shape_count else []
    for source, flags, body, kind, pose, scale, friction in zip(model.shape_source, *columns, strict=True):
        if flags & int(newton.ShapeFlags.COLLIDE_SHAPES):
            builder.add_shape(
                body=int(body),
                type=newton.GeoType(kind),
                xform=wp.transform(*pose),
                scale=wp.vec3(scale),
                src=source,
                cfg=builder.ShapeConfig(density=0, has_shape_collision=False, **surface(float(friction))),
                is_static=body < 0,
            )
    return builder
