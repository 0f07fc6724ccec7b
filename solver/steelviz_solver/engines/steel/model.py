"""A request as a `newton.Model`."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import newton
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.deformables.markers import add_markers
from steelviz_solver.engines.steel.deformables.openings import narrow_opening_notes
from steelviz_solver.engines.steel.force_elements import Element, elements_of, has_elements
from steelviz_solver.engines.steel.layout import layout_of
from steelviz_solver.engines.steel.shards import Splitter
from steelviz_solver.engines.steel.to_builder import Translated, translate
from steelviz_solver.engines.steel.user_builder import model_of_builder
from steelviz_solver.engines.steel.variation import Variation
from steelviz_solver.plan.request import Request
from steelviz_solver.results.trajectory import chains_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.to_newton import is_crowded
from steelviz_solver.spec.contents import Contents

_SLENDER = 0.1


@dataclass(frozen=True)
class BuiltWorld:
    """One world of a scene, before anything is drawn at random."""

    builder: Any
    where: Translated
    elements: tuple[Element, ...]
    notes: list[Note]


def new_builder() -> Any:
    builder = newton.ModelBuilder()
    newton.solvers.SolverSteel.register_custom_attributes(builder)
    return builder


def body_overrides(model: Any, body: int) -> dict[str, float]:
    """The per-body attributes that a file has moved from Steel's defaults."""
    values = {key: getattr(model.steel, f"rigid_body_{key}").numpy()[body] for key in Settings.per_body_keys()}
    return {
        key: float(str(value))
        for key, value in values.items()
        if value != np.float32((declared := Settings.declaration(key)).default)
        and declared.within
        and declared.within[0] <= value <= declared.within[1]
    }


def build_model(request: Request, episode: int) -> BuiltModel:
    contents, settings = request.contents, request.settings
    if request.builder is not None:
        model = model_of_builder(request.builder, settings)
        return BuiltModel(model, contents, layout_of(model, contents, {}, []), np.zeros((model.body_count, 3)), [])
    world = one_world(contents, settings)
    translated, given = world.where, np.array(world.builder.body_inertia, dtype=float).reshape(-1, 3, 3)
    pieces = add_markers(world.builder, contents)
    model, worlds = finalized(replicated(world.builder, contents.worlds)), np.arange(contents.worlds)
    notes = world.notes + notes_of("inertia", None, _altered_inertias(model, given))
    variation = Variation(model, contents, translated)
    drawn = variation.draws(worlds, np.full(len(worlds), episode))
    arrays, shifts = variation.at_start(worlds, drawn)
    variation.write(worlds, arrays)
    shifts = np.vstack([shifts, np.zeros((len(pieces), 3))])
    if contents.joints or shifts.any():  # Steel's state is joint_q, and the first contacts are found from body_q.
        newton.eval_fk(model, model.joint_q, model.joint_qd, model)
    layout = replace(layout_of(model, contents, drawn, translated.colors), rods=chains_of(contents), deformables=pieces)
    notes += notes_of("scene", None, narrow_opening_notes(contents, layout))
    splitter = Splitter(model, lambda count: finalized(replicated(world.builder, count))) if len(worlds) > 1 else None
    crowded = is_crowded(model.shape_count, len(worlds))
    return BuiltModel(model, contents, layout, shifts, notes, world.elements, variation, splitter, crowded)


def one_world(contents: Contents, settings: Settings) -> BuiltWorld:
    builder = new_builder()
    builder.gravity = settings.gravity
    where = translate(contents, settings, builder)
    notes = notes_of("scene", None, [*where.notes, *_raise_inertias(builder, contents.inertia_floor)])
    if not has_elements(contents):
        return BuiltWorld(builder, where, (), notes)
    elements, said = elements_of(contents, builder, finalized(builder), where, settings.dt)
    return BuiltWorld(builder, where, tuple(elements), notes + notes_of("engine", "dt", said))


def replicated(world: Any, count: int) -> Any:
    if count == 1:
        return world
    builder = new_builder()
    builder.gravity = world.gravity
    builder.replicate(world, count)
    return builder


def finalized(builder: Any, **options: Any) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Inertia validation corrected")  # Our own note names the bodies.
        warnings.filterwarnings("ignore", "Heightfield-vs-heightfield")  # They are static, and so never meet.
        return builder.finalize(**options)


def _altered_inertias(model: Any, given: Array) -> list[str]:
    used = model.body_inertia.numpy()[: len(given)]
    is_altered = np.abs(used - given).max(axis=(1, 2)) > 1e-3 * np.abs(given).max(axis=(1, 2))
    is_dynamic = model.body_flags.numpy()[: len(given)] & int(newton.BodyFlags.KINEMATIC) == 0
    names = [model.body_label[body] for body in np.flatnonzero(is_altered & is_dynamic)]
    return [f"Newton: the inertia of {listed(names)} was impossible or too small, and was altered."] if names else []


def set_body_settings(built: BuiltModel, request: Request) -> None:
    """Write the per-body settings into a model that was built from the same scene."""
    bodies, settings = built.contents.bodies, request.settings
    for key in Settings.per_body_keys():
        attribute, shared = getattr(built.model.steel, f"rigid_body_{key}"), getattr(settings, key)
        if request.builder is None:
            values = [bodies[name].overrides.get(key, shared) for name in built.layout.bodies.names]
            attribute.assign(np.array([np.inf if value == "unbounded" else value for value in values], np.float32))
        elif key in settings.explicit():
            attribute.fill_(shared)


def _raise_inertias(builder: Any, floor: float) -> list[str]:
    changed = []
    for body, inertia in enumerate(builder.body_inertia if floor else []):
        moments, axes = np.linalg.eigh(np.array(inertia, dtype=float).reshape(3, 3))
        if moments[0] < min(floor, _SLENDER * moments[2]) and not builder.body_flags[body] & newton.BodyFlags.KINEMATIC:
            raised = np.maximum(moments, min(floor, moments[2]))
            builder.body_inertia[body] = type(inertia)(axes * raised @ axes.T)
            builder.body_inv_inertia[body] = type(inertia)(axes / raised @ axes.T)
            changed.append(builder.body_label[body])
    return [f"The inertia floor raised the rotational inertia of {listed(changed)}."] if changed else []
