"""Making the worlds of a model differ: by their own positions, their random fields, and edits while they run."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, relative
from steelviz_solver.engines.engine import ModelEdit
from steelviz_solver.engines.steel.to_builder import Translated
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.measures import volume_of
from steelviz_solver.spec.randomness import OF_AXES, OF_PLACES, OF_SHAPES, Drawn, draw, parts_of

_ARRAYS = {
    "friction": "shape_material_mu",
    "restitution": "shape_material_restitution",
    "kp": "joint_target_ke",
    "kd": "joint_target_kd",
    "joint_friction": "joint_friction",
    **{field: f"joint_{field}" for field in ("damping", "armature", "effort_limit", "velocity_limit")},
}
_POWERS_OF_MASS = {"body_mass": 1, "body_inv_mass": -1, "body_inertia": 1, "body_inv_inertia": -1}


class WorldArrays(dict[str, Array]):
    """The rows of some worlds in a model's arrays, by name. Each is fetched when it is first used."""

    def __init__(self, fetch: Callable[[str], Array]) -> None:
        self._fetch = fetch

    def __missing__(self, name: str) -> Array:
        return self.setdefault(name, self._fetch(name))


class Variation:
    """Writes into a model whose worlds are copies of one, and remembers what all of them had at first.

    Attributes:
        has_moved_on: Whether the model has been written to since it was built.
    """

    def __init__(self, model: Any, contents: Contents, where: Translated) -> None:
        self._model, self._contents, self._where, self.has_moved_on = model, contents, where, False
        self._plain: dict[str, Array] = {}
        self._q_start, self._qd_start = model.joint_q_start.numpy(), model.joint_qd_start.numpy()
        # Factors come last, so that they scale what another field has replaced.
        self._random = sorted(contents.randomizations.items(), key=lambda item: item[1].field.endswith("_scale"))
        self._parts = {
            (name, field): parts_of(contents, name, field, f"Random {field} of {name!r}") if name else []
            for name, field in contents.randomizations
        }

    def draws(self, worlds: Array, episodes: Array) -> dict[tuple[str | None, str], Array]:
        """For these worlds, each in its own episode."""
        numbers, of_world = np.unique(episodes, return_inverse=True)
        drawn = {}
        for key, random in self._contents.randomizations.items():
            own = numbers.tolist() if random.when == "reset" else [0]
            table = np.array([draw(self._contents, random, len(self._parts[key]), episode) for episode in own])
            drawn[key] = table[of_world % len(own), worlds]
        return drawn

    def at_start(self, worlds: Array, drawn: Drawn) -> tuple[WorldArrays, Array]:
        """What these worlds start with, edits undone; and how far each of their bodies is moved, (bodies, 3)."""
        arrays = WorldArrays(lambda name: np.repeat(self._plain_world(name), len(worlds), axis=0))
        for name in list(self._plain):
            arrays.__missing__(name)
        bodies = self._contents.bodies.values()
        shifts = {body.name: np.array(body.shifts)[worlds] for body in bodies if body.shifts}
        for key, random in self._random:
            parts, values = self._parts[key], drawn[key] if random.each else drawn[key][:, None]
            if random.field in OF_PLACES:
                if random.field != "position":
                    values = values[..., None] * np.eye(3)["xyz".index(random.field)]
                for place, name in enumerate(parts):
                    shifts[name] = shifts.get(name, 0) + values[:, place * random.each]
            elif random.field == "friction" and self._contents.pair_frictions:
                raise SceneError(
                    f"The friction of {random.name!r} is random, which would undo set_friction. Use one of the two."
                )
            else:
                is_total = random.name in self._contents.groups and not random.each
                self._set(arrays, random.field, parts, values, is_total=is_total)
        return arrays, self._shift(arrays, shifts, len(worlds))

    def edited(self, worlds: Array, edits: Iterable[ModelEdit], poses: Array) -> WorldArrays:
        """What these worlds have after the edits. `poses` are those of all bodies at present."""
        arrays = WorldArrays(lambda name: self._by_world(name)[worlds])
        for each in edits:
            if each.field == "enabled":
                self._switch(arrays, each.parts, each.values, poses.reshape(self._contents.worlds, -1, 7)[worlds])
            else:
                self._set(arrays, each.field, each.parts, each.values[:, None], is_total=each.is_total)
        return arrays

    def write(self, worlds: Array, arrays: Mapping[str, Array]) -> list[str]:
        """Into the model's own memory, which its graphs read. Returns the names of the arrays that this changed."""
        changed = []
        for name, rows in arrays.items():
            self._plain_world(name)
            if not np.array_equal(self._by_world(name)[worlds], rows):
                whole = np.array(getattr(self._model, name).numpy())
                self._by_world(name, whole)[worlds] = rows
                if name == "gravity":  # Its last entry is for bodies of no world.
                    whole[self._contents.worlds :] = whole[0]
                getattr(self._model, name).assign(whole)
                changed.append(name)
        return changed

    def _by_world(self, name: str, whole: Array | None = None) -> Array:
        whole, worlds = getattr(self._model, name).numpy() if whole is None else whole, self._contents.worlds
        return whole[:worlds] if name == "gravity" else whole.reshape(worlds, len(whole) // worlds, *whole.shape[1:])

    def _plain_world(self, name: str) -> Array:
        if name not in self._plain:
            self._plain[name] = self._by_world(name)[:1].copy()
        return self._plain[name]

    def _set(self, arrays: WorldArrays, field: str, parts: list[Any], values: Array, *, is_total: bool) -> None:
        """`values` is (worlds, 1 or parts, ...)."""
        where = self._where
        if field == "gravity":
            down = self._plain_world("gravity")[0]
            down = down / strength if (strength := np.linalg.norm(down)) else np.array((0, 0, -1))
            arrays["gravity"][:] = values[:, 0] if values.ndim == 3 else values * down
        elif field in OF_SHAPES:
            arrays[_ARRAYS[field]][:, [where.shapes[body][at] for body, at in parts]] = values
        elif field in OF_AXES:
            self._set_axes(arrays, field, parts, values)
        elif field == "center_of_mass":
            arrays["body_com"][:, [where.bodies[name] for name in parts]] += values
        else:
            places = [where.bodies[name] for name in parts]
            masses = arrays["body_mass"][:, places]
            if field == "density":
                values = values * [volume_of(self._contents.bodies[name]) for name in parts] / masses
            elif field == "mass":
                values = values / (masses.sum(axis=1, keepdims=True) if is_total else masses)
            for name, power in _POWERS_OF_MASS.items():
                if field != "inertia_scale" or name.endswith("inertia"):
                    arrays[name][:, places] *= (values**power).reshape(values.shape + (1,) * (arrays[name].ndim - 2))

    def _set_axes(self, arrays: WorldArrays, field: str, parts: list[Any], values: Array) -> None:
        dofs = [self._qd_start[self._where.joints[joint]] + at for joint, at in parts]
        axes = [self._contents.joints[joint].axes[at] for joint, at in parts]
        if field == "joint_position":
            places, q = [self._q_start[self._where.joints[joint]] + at for joint, at in parts], arrays["joint_q"]
            limits, before = np.array([axis.limits or (-np.inf, np.inf) for axis in axes]), q.copy()
            q[:, places] = np.clip(q[:, places] + values, *limits.T)
            for each in self._contents.mimics.values():
                follower, leader = (self._q_start[self._where.joints[name]] for name in (each.follower, each.leader))
                q[:, follower] += each.ratio * (q[:, leader] - before[:, leader])
        elif field == "limits":
            arrays["joint_limit_lower"][:, dofs], arrays["joint_limit_upper"][:, dofs] = np.moveaxis(values, -1, 0)
        elif field.endswith("_scale"):
            arrays[_ARRAYS[field[:2]]][:, dofs] *= values
        elif field == "armature":  # What was added to keep a tendon's force stable stays.
            added = self._plain_world("joint_armature")[:, dofs] - np.array([a.armature for a in axes], np.float32)
            arrays["joint_armature"][:, dofs] = values + added
        else:
            arrays[_ARRAYS[field]][:, dofs] = values

    def _switch(self, arrays: WorldArrays, names: list[str], is_on: Array, poses: Array) -> None:
        """A joint that is switched on holds its child where that is now."""
        for name in names:
            joint, place = self._contents.joints[name], self._where.joints[name]
            parent, child = (
                poses[:, self._where.bodies[body]] if body in self._where.bodies else IDENTITY_POSE
                for body in (joint.parent or "", joint.child)
            )
            takes_hold = is_on & ~arrays["joint_enabled"][:, place]
            frames = relative(child, compose(parent, arrays["joint_X_p"][:, place]))
            arrays["joint_X_c"][takes_hold, place] = frames[takes_hold]
            arrays["joint_enabled"][:, place] = is_on

    def _shift(self, arrays: WorldArrays, shifts: dict[str, Array], worlds: int) -> Array:
        contents, where = self._contents, self._where
        moved = np.zeros((worlds, len(where.bodies), 3))
        if not shifts:
            return moved.reshape(-1, 3)

        def of_tree(name: str) -> Any:
            root = contents.root_of(name)
            scenery = joint.parent if (joint := contents.carrier.get(root)) else None
            return shifts.get(root, shifts.get(scenery or "", 0))

        for name, joint in where.free_joints.items():
            moved[:, where.bodies[name]] = of_tree(name)
            arrays["joint_q"][:, self._q_start[joint] : self._q_start[joint] + 3] += of_tree(name)
        for each in contents.joints.values():
            if each.parent not in where.bodies:
                arrays["joint_X_p"][:, where.joints[each.name], :3] += of_tree(each.child)
        for name, joint in where.tethers.items():
            moved[:, where.bodies[name]] = of_tree(name)
            arrays["joint_X_p"][:, joint, :3] += of_tree(name)
        for name in shifts.keys() - where.bodies.keys():
            arrays["shape_transform"][:, where.shapes[name], :3] += shifts[name][:, None]
        return moved.reshape(-1, 3)
