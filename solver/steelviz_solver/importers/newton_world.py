"""One world of a finalized `newton.Model`: which of its elements are that world's, and their values on the host."""

import functools
import itertools
import types
from collections.abc import Callable, Mapping
from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array

# By what they have one entry for: the arrays that a scene is made from.
_ARRAYS = {
    "body": "q qd mass com inertia flags",
    "shape": "transform scale flags type body gap margin collision_group material_mu material_restitution "
    "material_friction_mode",
    "joint": "type parent child X_p X_c enabled articulation dof_dim q_start qd_start mimic_joint mimic_coeffs",
    "joint_coord": "q target_q rest_q",
    "joint_dof": "qd f axis armature damping friction stiffness target_qd target_ke target_kd limit_lower limit_upper "
    "effort_limit velocity_limit",
}
KIND_OF = {f"{kind.partition('_')[0]}_{name}": kind for kind, names in _ARRAYS.items() for name in names.split()}
STATE = ("joint_q", "joint_qd", "body_q", "body_qd")
BODY_SETTINGS = (
    "max_depenetration_velocity",
    "linear_damping",
    "angular_damping",
    "max_linear_velocity",
    "max_angular_velocity",
)
KIND_OF |= {f"rigid_body_{key}": "body" for key in BODY_SETTINGS} | {"gravity": "world"}


def array_of(model: Any, name: str) -> Any:
    """The Warp array, or None if the model has none."""
    return getattr(getattr(model, "steel", None) if name.startswith("rigid_body_") else model, name, None)


def world_starts(model: Any, kind: str) -> Array:
    """Where each world's elements begin. Those that all worlds share lie before the first and after the last."""
    if kind == "world":
        return np.array([*range(model.world_count + 1), model.world_count])
    return np.asarray(getattr(model, f"{kind}_world_start").numpy())


def members(starts: Array, world: int) -> Array:
    """The elements of `world`, with those that all worlds share, in the model's order."""
    return np.asarray(np.r_[: starts[0], starts[world] : starts[world + 1], starts[-2] : starts[-1]])


class ModelWorld:
    """Its attributes are those of a `newton.ModelBuilder` that holds this world alone, as far as scenes need them.

    `values` replace the model's arrays, by name. They are this world's part of each.
    """

    def __init__(self, model: Any, world: int, values: Mapping[str, Array] | None = None) -> None:
        self.model, self.world = model, world
        self.indices = {kind: members(world_starts(model, kind), world) for kind in set(KIND_OF.values())}
        self.values = {
            name: np.array(values[name] if values and name in values else array.numpy()[self.indices[kind]])
            for name, kind in KIND_OF.items()
            if (array := array_of(model, name)) is not None
        }
        self.body_count, self.joint_count = len(self.indices["body"]), len(self.indices["joint"])
        self.particle_count = model.particle_count
        self.body_label, self.joint_label, self.shape_label, self.shape_source = (
            [getattr(model, name)[index] for index in self.indices[name.partition("_")[0]]]
            for name in ("body_label", "joint_label", "shape_label", "shape_source")
        )
        references = {"shape_body": "body", "joint_parent": "body", "joint_child": "body", "joint_mimic_joint": "joint"}
        for name, kind in (references | {"joint_q_start": "joint_coord", "joint_qd_start": "joint_dof"}).items():
            self.values[name] = self.local(kind, self.values.get(name, np.zeros(0, int)))

    def __getattr__(self, name: str) -> Any:
        if name in self.__dict__.get("values", ()):
            return self.values[name]
        raise AttributeError(name)

    def local(self, kind: str, indices: Any) -> Array:
        """From the model's numbers to this world's. A negative one stays."""
        return np.asarray(np.where(np.less(indices, 0), indices, np.searchsorted(self.indices[kind], indices)))

    @functools.cached_property
    def body_shapes(self) -> dict[int, list[int]]:
        shapes: dict[int, list[int]] = {body: [] for body in range(-1, self.body_count)}
        for shape, body in enumerate(self.shape_body):
            shapes[body].append(shape)
        return shapes

    @property
    def shape_color(self) -> Array:
        return np.asarray(self.model.shape_color.numpy()[self.indices["shape"]])

    @property
    def shape_opacity(self) -> Array:
        return np.asarray(self.model.shape_opacity.numpy()[self.indices["shape"]])

    @property
    def shape_material_mu_static(self) -> Array:
        """Steel does not read it."""
        return np.zeros(len(self.shape_body))

    @functools.cached_property
    def _excluded(self) -> set[tuple[int, int]]:
        pairs = self.model.shape_collision_filter_pairs_array()
        own = self.local("shape", pairs[np.isin(pairs, self.indices["shape"]).all(axis=1)])
        return set(map(tuple, own.tolist()))

    def _between_ends(self, joint: int) -> set[tuple[int, int]]:
        """The pairs of colliders that a joint's parent and child make."""
        ends = [
            [shape for shape in self.body_shapes[body] if self.shape_flags[shape] & newton.ShapeFlags.COLLIDE_SHAPES]
            for body in (self.joint_parent[joint], self.joint_child[joint])
        ]
        return {(min(pair), max(pair)) for pair in itertools.product(*ends)}

    @functools.cached_property
    def joint_collision_filter_parent(self) -> list[bool]:
        return [self._between_ends(joint) <= self._excluded for joint in range(self.joint_count)]

    @property
    def shape_collision_filter_pairs(self) -> set[tuple[int, int]]:
        return self._excluded


class WorldKinematics:
    """Completes one world's state, from its joints or from its bodies. What is not given is the world's own."""

    def __init__(self, own: ModelWorld) -> None:
        self._own, model = own, own.model
        self._state = types.SimpleNamespace(
            **{name: wp.clone(getattr(model, name), requires_grad=False) for name in STATE if name in own.values}
        )
        worlds = model.articulation_world.numpy() if model.articulation_count else np.zeros(0)
        self._trees = wp.array(np.flatnonzero(np.isin(worlds, (-1, own.world))), dtype=int, device=model.device)
        self._spans = {name: _spans(own.indices[KIND_OF[name]]) for name in vars(self._state)}

    def from_joints(self, given: Mapping[str, Array]) -> dict[str, Array]:
        model, state = self._own.model, self._state
        return self._after(
            given, lambda: newton.eval_fk(model, state.joint_q, state.joint_qd, state, indices=self._trees)
        )

    def from_bodies(self, given: Mapping[str, Array]) -> dict[str, Array]:
        model, state = self._own.model, self._state
        return self._after(
            given, lambda: newton.eval_ik(model, state, state.joint_q, state.joint_qd, indices=self._trees)
        )

    def _after(self, given: Mapping[str, Array], evaluate: Callable[[], None]) -> dict[str, Array]:
        values = {name: np.array(given.get(name, self._own.values[name]), np.float32) for name in self._spans}
        if not len(self._trees):
            return values
        pieces = [
            (getattr(self._state, name)[start : start + count], values[name][at : at + count])
            for name, spans in self._spans.items()
            for start, at, count in spans
        ]
        for on_device, on_host in pieces:
            on_device.assign(on_host)
        with quietly():
            evaluate()
        for on_device, on_host in pieces:
            on_host[:] = on_device.numpy()
        return values


def _spans(indices: Array) -> list[tuple[int, int, int]]:
    """For each run of consecutive indices: its first, its place among them, and its length."""
    places = np.flatnonzero(np.diff(indices, prepend=-2) != 1)
    counts = np.diff(places, append=len(indices))
    return list(zip(indices[places].tolist(), places.tolist(), counts.tolist(), strict=True))


def quietly() -> Any:
    """A context in which Warp does not tell of the kernels that it loads. The output is the user's program's."""
    return wp.ScopedLogLevel(max(wp.config.log_level, wp.LOG_WARNING))
