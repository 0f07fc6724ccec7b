"""Making the worlds of a model differ: their own positions, and their random fields."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.engines.steel.to_builder import Translated
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.measures import mass_of, volume_of
from steelviz_solver.spec.randomness import driven_axes

Drawn = Mapping[tuple[str | None, str], Array]
_SHAPE_ARRAYS = {"friction": "shape_material_mu", "restitution": "shape_material_restitution"}
_GAIN_ARRAYS = {"kp": "joint_target_ke", "kd": "joint_target_kd"}


def vary(model: Any, contents: Contents, where: Translated, drawn: Drawn) -> Array:
    """Returns how far each body was moved, (bodies, 3)."""
    for (name, field), values in drawn.items():
        if name is None:
            _set_gravity(model, values)
        elif field in _SHAPE_ARRAYS:
            if field == "friction" and contents.pair_frictions:
                raise SceneError(
                    f"The friction of {name!r} is random, which would undo set_friction. Use one of the two."
                )
            shapes = [shape for body in contents.members(name) for shape in where.shapes[body.name]]
            with _by_world(model, _SHAPE_ARRAYS[field]) as array:
                array[:, shapes] = values[:, None]
        elif field in _GAIN_ARRAYS:
            starts = model.joint_qd_start.numpy()
            with _by_world(model, _GAIN_ARRAYS[field]) as array:
                array[:, [starts[where.joints[joint.name]] + axis for joint, axis in driven_axes(contents, name)]] = (
                    values[:, None]
                )
        elif field in ("mass", "density"):
            _set_masses(model, contents, where, name, values, as_density=field == "density")
    return _shift(model, contents, where, _shifts_by_name(contents, drawn))


@contextlib.contextmanager
def _by_world(model: Any, name: str) -> Iterator[Array]:
    """One of the model's arrays, with a first axis for the worlds, to edit."""
    array = getattr(model, name).numpy().copy()
    yield array.reshape(model.world_count, len(array) // model.world_count, *array.shape[1:])
    getattr(model, name).assign(array)


def _set_gravity(model: Any, values: Array) -> None:
    gravity = model.gravity.numpy().copy()
    if values.ndim == 1:
        strength = np.linalg.norm(gravity[0])
        values = np.outer(values, gravity[0] / strength if strength else (0, 0, -1))
    gravity[: len(values)], gravity[len(values) :] = values, values[0]  # The last entry is for bodies of no world.
    model.gravity.assign(gravity)


def _set_masses(
    model: Any, contents: Contents, where: Translated, name: str, values: Array, *, as_density: bool
) -> None:
    bodies = [body for body in contents.members(name) if body.motion == "dynamic" and mass_of(body)]
    bodies = [body for body in bodies if volume_of(body) or not as_density]
    places = [where.bodies[body.name] for body in bodies]
    with _by_world(model, "body_mass") as masses:
        present = masses[:, places]
    if as_density:
        factors = np.outer(values, [volume_of(body) for body in bodies]) / present
    else:
        factors = np.outer(values / present.sum(axis=1), np.ones(len(bodies)))
    for key, power in {"body_mass": 1, "body_inv_mass": -1, "body_inertia": 1, "body_inv_inertia": -1}.items():
        with _by_world(model, key) as array:
            array[:, places] *= (factors**power).reshape(factors.shape + (1,) * (array.ndim - 2))


def _shifts_by_name(contents: Contents, drawn: Drawn) -> dict[str, Array]:
    """(worlds, 3) for each body that is moved in some world."""
    shifts = {body.name: np.array(body.shifts) for body in contents.bodies.values() if body.shifts}
    for (name, field), values in drawn.items():
        if name and field == "position":
            members = [body.name for body in contents.members(name)]
            for member in members:
                if member in contents.carrier and (root := contents.root_of(member)) not in members:
                    raise SceneError(
                        f"{member!r} hangs on {root!r}, so its position cannot be random. Randomize {root!r}."
                    )
                shifts[member] = shifts.get(member, 0) + values
    return shifts


def _shift(model: Any, contents: Contents, where: Translated, shifts: dict[str, Array]) -> Array:
    moved = np.zeros((contents.worlds, len(where.bodies), 3))
    if not shifts:
        return moved.reshape(-1, 3)

    def of_tree(name: str) -> Any:
        root = contents.root_of(name)
        scenery = joint.parent if (joint := contents.carrier.get(root)) else None
        return shifts.get(root, shifts.get(scenery or "", 0))

    starts = model.joint_q_start.numpy()
    with _by_world(model, "joint_q") as coordinates:
        for name, joint in where.free_joints.items():
            moved[:, where.bodies[name]] = of_tree(name)
            coordinates[:, starts[joint] : starts[joint] + 3] += of_tree(name)
    with _by_world(model, "joint_X_p") as frames:
        for each in contents.joints.values():
            if each.parent not in where.bodies:
                frames[:, where.joints[each.name], :3] += of_tree(each.child)
        for name, joint in where.tethers.items():
            moved[:, where.bodies[name]] = of_tree(name)
            frames[:, joint, :3] += of_tree(name)
    with _by_world(model, "shape_transform") as poses:
        for name in shifts.keys() - where.bodies.keys():
            poses[:, where.shapes[name], :3] += shifts[name][:, None]
    return moved.reshape(-1, 3)
