"""What a replay needs from Newton and Warp, which are imported only when called for."""

import functools
import inspect
import math
import warnings
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from steelviz_replay.arrays import Floats
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import MESH_TYPES, Shape, ShapeType
from steelviz_replay.height_fields import grid_triangles
from steelviz_replay.joints import Joints
from steelviz_replay.simplifying import outline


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


def drawn_shapes(
    model: Any, colors: Sequence[str | None] = (), hidden: Any = False, left_out: Any = False
) -> list[Shape]:
    """The visible shapes of a `newton.Model`, and the colliders of bodies that have no visible one.

    The last two are masks: of shapes that are listed behind visuals, and of those that are not listed at all.
    """
    import newton

    if not model.shape_count:
        return []
    bodies, types, flags = model.shape_body.numpy(), model.shape_type.numpy(), model.shape_flags.numpy()
    sizes, poses = model.shape_scale.numpy(), model.shape_transform.numpy()
    visible = flags & int(newton.ShapeFlags.VISIBLE) != 0
    collides = flags & int(newton.ShapeFlags.COLLIDE_SHAPES) != 0
    stands_in = collides & (bodies >= 0) & ~np.isin(bodies, bodies[visible])
    worlds = model.shape_world.numpy().copy() if model.world_count > 1 else np.full(model.shape_count, -1)
    # Each world may have its own endless ground, but side by side they would all lie in one place.
    repeats = (types == ShapeType.PLANE) & ~sizes[:, :2].all(axis=1) & (worlds > 0)
    is_terrain = types == int(newton.GeoType.HFIELD)
    copies: dict[tuple[int, bytes], list[int]] = {}
    for index in np.flatnonzero(is_terrain).tolist():
        copies.setdefault(
            (hash(model.shape_source[index]), poses[index].tobytes() + sizes[index].tobytes()), []
        ).append(index)
    for first, *others in copies.values():  # Terrain is large, so one that all worlds have is written once.
        if len(set(worlds[[first, *others]])) == model.world_count:
            repeats[others], worlds[first] = True, -1
    shapes, hidden = [], np.broadcast_to(hidden, flags.shape)
    outline_of = functools.cache(lambda source: outline(source.vertices))
    for index in np.flatnonzero((visible | stands_in | hidden) & ~(repeats | left_out)).tolist():
        kind = int(ShapeType.MESH if is_terrain[index] else types[index])
        if kind not in tuple(ShapeType):
            message = f"A replay cannot show {newton.GeoType(kind).name} shapes, so they are left out."
            warnings.warn(message, stacklevel=2)
            continue
        is_stand_in = bool(hidden[index] and not collides[index])
        mesh = (
            (outline_of if is_stand_in else triangles_of_source)(model.shape_source[index])
            if kind in MESH_TYPES
            else None
        )
        shapes.append(
            Shape(
                b=int(bodies[index]),
                t=kind,
                s=_short(sizes[index]),
                x=_short(poses[index]),
                v=None if mesh is None else _short(mesh[0]),
                i=None if mesh is None else mesh[1].ravel().tolist(),
                c=colors[index] if colors else None,
                w=int(worlds[index]) if worlds[index] >= 0 else None,
                g=bool(is_terrain[index]),
                hidden=bool(hidden[index]),
                collides=not is_stand_in,
            )
        )
    return shapes


def triangles_of_source(source: Any) -> tuple[Floats, Any]:
    """The vertices and faces of a `newton.Mesh` or a `newton.Heightfield`, before its shape's scale."""
    import newton

    if isinstance(source, newton.Heightfield):
        return grid_triangles(source.min_z + source.data * (source.max_z - source.min_z), source.hx, source.hy)
    return source.vertices, np.reshape(source.indices, (-1, 3))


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


def body_worlds(model: Any) -> list[int | None] | None:
    """None for a body that all worlds share, and in place of the list if there is only one."""
    if model.world_count <= 1 or not model.body_count:
        return None
    return [world if world >= 0 else None for world in model.body_world.numpy().tolist()]


def joints_of(model: Any, positions: Floats, velocities: Floats) -> Joints | None:
    """From (frames, coordinates) and (frames, degrees of freedom). Free and ball joints have no single angles."""
    import newton

    kinds = [int(each) for each in (newton.JointType.REVOLUTE, newton.JointType.PRISMATIC, newton.JointType.D6)]
    sizes, q_starts, qd_starts = (
        each.numpy() for each in (model.joint_dof_dim, model.joint_q_start, model.joint_qd_start)
    )
    chosen = np.flatnonzero(np.isin(model.joint_type.numpy(), kinds))
    axes = [(joint, axis) for joint in chosen for axis in range(sizes[joint].sum())]
    if not axes:
        return None
    joint, axis = np.array(axes).T
    limits = np.column_stack([model.joint_limit_lower.numpy(), model.joint_limit_upper.numpy()])[
        qd_starts[joint] + axis
    ]
    return Joints(
        names=[f"{model.joint_label[j]}{f'/{at}' if sizes[j].sum() > 1 else ''}" for j, at in axes],
        bodies=model.joint_child.numpy()[joint].tolist(),
        linear=(axis < sizes[joint, 0]).tolist(),
        limits=np.where(np.abs(limits) < newton.MAXVAL, limits, np.copysign(np.inf, limits)),
        positions=positions[:, q_starts[joint] + axis],
        velocities=velocities[:, qd_starts[joint] + axis],
    )


def coordinates_from_bodies(model: Any, poses: Floats, twists: Floats) -> tuple[Floats, Floats]:
    """Each frame's joint positions and velocities, for a solver that moves only the bodies."""
    import newton

    state, positions, velocities = model.state(), [], []
    for pose, twist in zip(poses, twists, strict=True):
        state.body_q.assign(pose)
        state.body_qd.assign(twist)
        newton.eval_ik(model, state, state.joint_q, state.joint_qd)
        positions.append(state.joint_q.numpy().copy())
        velocities.append(state.joint_qd.numpy().copy())
    return np.array(positions), np.array(velocities)


def contact_geometry(model: Any, state: Any, contacts: Any) -> tuple[Any, Any, Floats, Floats, Floats]:
    """Of the rigid contacts: their slots, their bodies as (2, contacts), and their points, normals and distances."""
    import newton
    import warp as wp

    room = contacts.rigid_contact_max
    distances, points = (wp.zeros(room, dtype=kind, device=model.device) for kind in (float, wp.vec3))
    newton.eval_rigid_contact_kinematics(model, state, contacts, out_distance=distances, out_point0_world=points)
    shapes = np.array([contacts.rigid_contact_shape0.numpy(), contacts.rigid_contact_shape1.numpy()])
    slots = np.flatnonzero((shapes[:, : contacts.rigid_contact_count.numpy()[0]] >= 0).all(axis=0))
    gaps, normals = distances.numpy()[slots], contacts.rigid_contact_normal.numpy()[slots]
    middles = points.numpy()[slots] + (contacts.rigid_contact_margin0.numpy()[slots] + gaps / 2)[:, None] * normals
    return slots, model.shape_body.numpy()[shapes[:, slots]], middles, normals, gaps


def read_recording(path: Path) -> tuple[Any, list[dict[str, Any]]]:
    """The model in a file of `newton.viewer.ViewerFile`, and each frame's arrays by name."""
    import newton
    import warp as wp

    with wp.ScopedDevice("cpu"):
        recording, model = newton.viewer.ViewerFile(str(path), auto_save=False), newton.Model(device="cpu")
        recording.load_recording()
        recording.load_model(model)
    return model, list(recording.history)
