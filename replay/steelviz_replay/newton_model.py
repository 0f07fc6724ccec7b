"""What a replay needs from Newton and Warp, which are imported only when called for."""

import inspect
import math
import warnings
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import MESH_TYPES, Shape, ShapeType


def find_device(name: str | None) -> Any:
    """The Warp device called `name`, or the default one."""
    import warp as wp

    try:
        return wp.get_device(name.lower() if isinstance(name, str) else name)
    except (ValueError, RuntimeError):
        choices = ", ".join(repr(str(device)) for device in wp.get_devices())
        raise SteelvizError(f"There is no device {name!r} on this machine. It has: {choices}.") from None


def make_default_device(name: str) -> None:
    import warp as wp

    wp.set_device(find_device(name))


def drawn_shapes(model: Any, colors: Sequence[str | None] = ()) -> list[Shape]:
    """The visible shapes of a `newton.Model`, and the colliders of bodies that have no visible one."""
    import newton

    if not model.shape_count:
        return []
    bodies, types, flags = model.shape_body.numpy(), model.shape_type.numpy(), model.shape_flags.numpy()
    sizes, poses = model.shape_scale.numpy(), model.shape_transform.numpy()
    visible = flags & int(newton.ShapeFlags.VISIBLE) != 0
    collides = flags & int(newton.ShapeFlags.COLLIDE_SHAPES) != 0
    stands_in = collides & (bodies >= 0) & ~np.isin(bodies, bodies[visible])
    worlds = model.shape_world.numpy() if model.world_count > 1 else np.full(model.shape_count, -1)
    # Each world may have its own endless ground, but side by side they would all lie in one place.
    repeats = (types == ShapeType.PLANE) & ~sizes[:, :2].all(axis=1) & (worlds > 0)
    shapes = []
    for index in np.flatnonzero((visible | stands_in) & ~repeats).tolist():
        kind = int(types[index])
        if kind not in tuple(ShapeType):
            message = f"A replay cannot show {newton.GeoType(kind).name} shapes, so they are left out."
            warnings.warn(message, stacklevel=2)
            continue
        mesh = model.shape_source[index] if kind in MESH_TYPES else None
        shapes.append(
            Shape(
                b=int(bodies[index]),
                t=kind,
                s=_short(sizes[index]),
                x=_short(poses[index]),
                v=None if mesh is None else _short(mesh.vertices),
                i=None if mesh is None else np.ravel(mesh.indices).tolist(),
                c=colors[index] if colors else None,
                w=int(worlds[index]) if worlds[index] >= 0 else None,
            )
        )
    return shapes


def _short(values: Any) -> list[float]:
    """The shortest decimals that read back as the same float32: 0.08, not 0.07999999821."""
    return [float(text) for text in np.ravel(values).astype(np.float32).astype(str)]


def solver_options(solver: Any) -> dict[str, Any]:
    """The constructor options that a Newton solver shows as attributes, spelt as in a settings file."""
    options: dict[str, Any] = {}
    for name in inspect.signature(type(solver)).parameters:
        value = getattr(solver, name, None)
        if isinstance(value, Enum):
            options[name] = value.name.lower()
        elif isinstance(value, float) and not math.isfinite(value):
            options[name] = "unbounded" if value > 0 else str(value)
        elif isinstance(value, bool | int | float | str):
            options[name] = value
    return options
