"""From a stretch and the program's model to the subject of an incident, its scene and its shapes."""

from dataclasses import replace
from typing import Any

import newton
import numpy as np

from steelviz_replay.format import Shape
from steelviz_replay.model_structure import COMMANDS, model_structure
from steelviz_replay.newton_model import drawn_shapes, solver_options
from steelviz_replay.structure import Structure
from steelviz_solver.core.arrays import Array
from steelviz_solver.importers.newton_lists import Names
from steelviz_solver.importers.newton_model import import_world, mesh_heightfields
from steelviz_solver.importers.newton_world import KIND_OF, ModelWorld, WorldKinematics, world_starts
from steelviz_solver.spec.contents import Contents
from steelviz_solver.watching.checks import FEWEST_WORLDS
from steelviz_solver.watching.device.layout import by_world
from steelviz_solver.watching.device.recorder import Recorder
from steelviz_solver.watching.model_faults import COMPARED, is_impossible
from steelviz_solver.watching.replaying import held_finite
from steelviz_solver.watching.stretch import STATE_FIELDS, Stretch
from steelviz_solver.watching.subject import Parts, Subject


class Reader:
    def __init__(self, solver: Any, recorder: Recorder) -> None:
        self._solver, self._recorder, self._model = solver, recorder, recorder.model
        self._at_first = {
            name: getattr(self._model, name).numpy().copy() for name in COMPARED if name in recorder.layout.model
        }

    def subject_of(self, stretch: Stretch) -> Subject:
        recorder, own = self._recorder, ModelWorld(self._model, stretch.world, stretch.model)
        usual_model, is_among_worlds = self._usual_model(own)
        return Subject(
            stretch=replace(stretch, fields={**stretch.fields, **self._whole_state(own, stretch)}),
            parts=self._parts(own),
            solver="SolverSteel" if recorder.is_steel else type(self._solver).__name__,
            options=solver_options(self._solver),
            worlds=self._model.world_count,
            usual_model=usual_model,
            is_usual_among_worlds=is_among_worlds,
            usual_inputs={
                name: float(np.quantile(np.nan_to_num(np.abs(values), posinf=0).max(axis=1), 0.75, method="lower"))
                for name, values in recorder.latest_inputs().items()
                if len(values) >= FEWEST_WORLDS
            },
            contact_room=recorder.contact_room,
        )

    def _whole_state(self, own: ModelWorld, stretch: Stretch) -> dict[str, Array]:
        """The ring has only the solver's own state, and the poses. The rest follows from those."""
        kinematics, samples = WorldKinematics(own), []
        convert = kinematics.from_joints if self._recorder.in_joint_space else kinematics.from_bodies
        for sample in range(stretch.steps + 1):
            samples.append(
                convert({name: stretch.fields[name][sample] for name in STATE_FIELDS if name in stretch.fields})
            )
        return {name: np.array([each[name] for each in samples]) for name in samples[0]}

    def _parts(self, own: ModelWorld) -> Parts:
        structure, names = self._recorder.structure, Names.of(own)
        bodies, dofs = structure.bodies[own.indices["body"]], structure.dofs[own.indices["joint_dof"]]
        counts = own.joint_dof_dim.sum(axis=1) if own.joint_count else []
        return Parts(
            bodies=names.bodies,
            axes=[
                name + f"/{axis}" * bool(count > 1)
                for name, count in zip(names.joints, counts, strict=True)
                for axis in range(count)
            ],
            shapes={
                int(index): names.bodies[body] if body >= 0 else label.rpartition("/")[2]
                for index, body, label in zip(own.indices["shape"], own.shape_body, own.shape_label, strict=True)
            },
            in_model=own.indices,
            is_movable=bodies["is_movable"],
            radii=bodies["radius"],
            body_of=own.local("body", dofs["body"]),
            coordinate_of=own.local("joint_coord", dofs["coordinate"]),
            is_linear=dofs["is_linear"],
        )

    def _usual_model(self, own: ModelWorld) -> tuple[dict[str, Array], bool]:
        usual, is_among_worlds = {}, False
        for name, at_first in self._at_first.items():
            indices, starts = own.indices[KIND_OF[name]], world_starts(self._model, KIND_OF[name])
            usual[name] = values = at_first[indices]
            if len(worlds := by_world(getattr(self._model, name).numpy(), starts)) >= 3:
                is_own = (indices >= starts[0]) & (indices < starts[-2])
                values[is_own] = np.median(np.nan_to_num(worlds), axis=0).reshape(-1, *values.shape[1:])
                is_among_worlds = True
        return usual, is_among_worlds

    def contents_of(self, subject: Subject, sample: int) -> tuple[Contents, dict[str, Any]]:
        """The world as it was at `sample`, and the settings that its model holds."""
        stretch = subject.stretch
        own = ModelWorld(self._model, stretch.world, stretch.model)
        state = {
            name: held_finite(stretch.fields[name], own.values[name])[sample]
            for name in STATE_FIELDS
            if name in own.values
        }
        own.values |= WorldKinematics(own).from_joints(state) if self._recorder.in_joint_space else state
        # A usual value stands in for one that no scene can hold.
        usual = subject.usual_model
        is_bad = is_impossible(own.body_mass, own.body_inertia)
        for name, values in usual.items():
            bad = is_bad if name.startswith("body") else ~(np.isfinite(own.values[name]) & (own.values[name] >= 0))
            own.values[name][bad] = np.abs(np.nan_to_num(values[bad], posinf=0, neginf=0))
        own.values["joint_f"] = np.zeros(len(own.indices["joint_dof"]))  # The recorded efforts take its place.
        # Simplifying visual meshes would hold the program up, and make the file large.
        has_no_meshes = all(source is None for source in own.shape_source)
        return import_world(own, [], loose_bodies_move=not self._recorder.in_joint_space, with_looks=has_no_meshes)

    def structure_of(self, subject: Subject) -> Structure:
        stretch = subject.stretch
        own = ModelWorld(self._model, stretch.world, stretch.model)
        history = {name: stretch.fields[name] for name in ("joint_q", "joint_qd") if name in stretch.fields}
        told = np.maximum(np.arange(stretch.steps + 1) - 1, 0)  # The step that ended in each sample.
        history |= {name: stretch.fields[name][told] for name in COMMANDS if name in stretch.fields}
        return model_structure(own.values.__getitem__, Names.of(own).joints, stretch.times, history, subject.options)

    def shapes_of(self, stretch: Stretch) -> list[Shape]:
        return drawn_shapes(_DrawnWorld(ModelWorld(self._model, stretch.world, stretch.model)))


class _Host:
    """What `drawn_shapes` needs of a Warp array."""

    def __init__(self, values: Array) -> None:
        self.numpy = lambda: values


class _DrawnWorld:
    """One world, as a model of its own. Colliders stand in for what is visible: they are what met, and far smaller."""

    world_count = 1

    def __init__(self, own: ModelWorld) -> None:
        mesh_heightfields(own)
        if "shape_flags" in own.values:
            collides = own.shape_flags & newton.ShapeFlags.COLLIDE_SHAPES != 0
            own.shape_flags[np.isin(own.shape_body, own.shape_body[collides])] &= ~int(newton.ShapeFlags.VISIBLE)
            own.shape_flags[collides] |= int(newton.ShapeFlags.VISIBLE)
        self.shape_count, self.shape_source = len(own.shape_body), own.shape_source
        for name in ("shape_body", "shape_type", "shape_flags", "shape_scale", "shape_transform"):
            setattr(self, name, _Host(own.values.get(name, np.zeros(0))))
