"""A model whose worlds are drawn again, or edited, while it runs."""

import functools
import operator
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.engine import ModelEdit
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.layout import carrying_joints, host
from steelviz_solver.engines.steel.model_info import mechanism_of
from steelviz_solver.results.changes import differences, parameters_of, with_parameters
from steelviz_solver.spec.randomness import Drawn

_FLAGS = newton.ModelFlags
# The narrowest notice for each array. The solver does not read `joint_q` from the model, and reads limits in each step.
_NOTICES = {
    **dict.fromkeys(
        ("body_mass", "body_inv_mass", "body_inertia", "body_inv_inertia", "body_com"), _FLAGS.BODY_INERTIAL_PROPERTIES
    ),
    **dict.fromkeys(("shape_material_mu", "shape_material_restitution", "shape_transform"), _FLAGS.SHAPE_PROPERTIES),
    **dict.fromkeys(("joint_X_p", "joint_X_c", "joint_enabled"), _FLAGS.JOINT_PROPERTIES),
    "joint_armature": _FLAGS.JOINT_DOF_INERTIAL_PROPERTIES,
    "joint_velocity_limit": _FLAGS.JOINT_DOF_PROPERTIES,
    "gravity": _FLAGS.MODEL_PROPERTIES,
    "joint_q": _FLAGS.NONE,
}
_PARAMETERS = {
    "body_mass": "mass",
    "body_inertia": "inertia",
    "body_com": "center_of_mass",
    "joint_target_ke": "kp",
    "joint_target_kd": "kd",
    "shape_material_mu": "shape_friction",
    "shape_transform": "shape_pose",
}
Undo = dict[Any, tuple[Array, Array]]


class LiveModel:
    """Making one puts the model back as it was built.

    Attributes:
        layout: As the model is now. Those that it had before stay as they were.
        shifts: How far each body starts from where the scene put it.
        changed: The names of the model's arrays that the last call changed.
    """

    def __init__(self, built: BuiltModel) -> None:
        self._built, self._model, self._variation = built, built.model, built.variation
        self.layout, self.shifts = built.layout, built.shifts.copy()
        self.changed: list[str] = []
        if self._variation and self._variation.has_moved_on:
            worlds = np.arange(built.contents.worlds)
            self._variation.write(worlds, self._variation.at_start(worlds, built.layout.randomized)[0])
            self._variation.has_moved_on = False
            newton.eval_fk(self._model, self._model.joint_q, self._model.joint_qd, self._model)

    def mask(self, worlds: Array) -> Any:
        """As Newton takes it. Its last entry is for what is in no world, which with only one world is part of that."""
        chosen = np.zeros(self._model.world_count + 1, bool)
        chosen[-1] = self._model.world_count <= 1
        chosen[worlds] = True
        return wp.array(chosen, dtype=wp.bool)

    def draw_again(self, worlds: Array, episodes: Array, solver: Any) -> Undo:
        self.changed = []
        is_random = any(each.when == "reset" for each in self._built.contents.randomizations.values())
        if not (self._variation and (is_random or self._variation.has_moved_on)):
            return {}
        drawn = self._variation.draws(worlds, episodes)
        arrays, shifts = self._variation.at_start(worlds, drawn)
        self.shifts[np.isin(self.layout.bodies.world_of, worlds)] = shifts
        undo = self._write(worlds, arrays, drawn)
        # The solver's reset brings these worlds their gravity, and a notice of it would wake the others.
        self._notify(solver, worlds, [name for name in self.changed if name != "gravity"])
        return undo

    def edit(self, worlds: Array, edits: Iterable[ModelEdit], state: Any, solver: Any) -> Undo:
        assert self._variation is not None
        undo = self._write(worlds, self._variation.edited(worlds, edits, state.body_q.numpy()), {})
        self._notify(solver, worlds, self.changed)
        return undo

    def _notify(self, solver: Any, worlds: Array, names: list[str]) -> None:
        notices = (int(_NOTICES.get(name, _FLAGS.JOINT_DOF_FORCE_PROPERTIES)) for name in names)
        if flags := functools.reduce(operator.or_, notices, 0):
            solver.notify_model_changed(flags, world_mask=self.mask(worlds))

    def _write(self, worlds: Array, arrays: Mapping[str, Array], drawn: Drawn) -> Undo:
        assert self._variation is not None
        old, model = parameters_of(self.layout), self._model  # A layout reads some of these from the model only now.
        if "shape_transform" in arrays:
            self.layout.shapes()
        self._variation.has_moved_on = True
        self.changed = self._variation.write(worlds, arrays)
        new = dict(old)
        if any(name.startswith("joint_") and name != "joint_q" for name in self.changed):
            mechanism = mechanism_of(model)
            new = parameters_of(replace(self.layout, mechanism=lambda: mechanism))
        new |= {_PARAMETERS[name]: host(model, name) for name in self.changed if name in _PARAMETERS}
        if "gravity" in self.changed:
            new["gravity"] = host(model, "gravity")[self.layout.bodies.world_of]
        if "joint_X_p" in self.changed:
            new["parent_frame"] = host(model, "joint_X_p")[carrying_joints(model)]
        for key, values in drawn.items():
            new[key] = old[key].copy()
            new[key][worlds] = values
        self.layout = with_parameters(self._built.layout, new)
        return differences(old, new)
