"""One world of a finalized `newton.Model`, in a given state, as a scene's plain data."""

import numbers
import types
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import newton
import numpy as np
from pydantic import ValidationError

from steelviz_replay.errors import shown
from steelviz_replay.newton_model import triangles_of_source
from steelviz_replay.reader import first_fault
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.importers.newton_lists import UNSET_GAP, Names, Start, contents_of_lists
from steelviz_solver.importers.newton_world import BODY_SETTINGS, KIND_OF, STATE, ModelWorld, WorldKinematics
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents

_PARTS = {"Geom": "shape", "Axis": "joint", "Inertial": "body", "Mimic": "mimic joint"}


def import_model(model: Any, state: Any, world: int | None) -> tuple[Contents, dict[str, Any]]:
    """The contents, and the settings that the model holds."""
    if not isinstance(model, newton.Model):
        raise SceneError(f"Expected a newton.Model, which builder.finalize() returns; got {shown(model)}.")
    if not model.body_count:
        raise SceneError("This model has no rigid body, and a scene is made from those alone.")
    if state is not None and not (isinstance(state, newton.State) and _sizes(state) == _sizes(model)):
        raise SceneError(f"state must be a newton.State of this model, as model.state() returns; got {shown(state)}.")
    own = ModelWorld(model, checked_world(0 if world is None else world, model))
    for name in STATE:
        if (array := getattr(state, name, None)) is not None:
            own.values[name] = array.numpy()[own.indices[KIND_OF[name]]]
    before = own.body_q
    own.values |= WorldKinematics(own).from_joints({})
    notes = []
    if world is None and model.world_count > 1:
        notes.append(f"this is world 0 of the model's {model.world_count:,}. Scene.from_model takes any with world=.")
    if state is not None and (apart := np.flatnonzero(np.abs(own.body_q - before)[:, :3].max(axis=1) > 1e-3)).size:
        notes.append(
            f"the body_q of {listed([Names.of(own).bodies[body] for body in apart])} differs from what joint_q gives. "
            "Steel's state is joint_q, so that was taken. For another solver's state, call newton.eval_ik first."
        )
    return import_world(own, notes, with_looks=True)


def checked_world(world: Any, model: Any) -> int:
    if isinstance(world, bool) or not (isinstance(world, numbers.Integral) and 0 <= int(world) < model.world_count):
        raise SceneError(f"world must be a whole number from 0 to {model.world_count - 1}; got {shown(world)}.")
    return int(world)


def _sizes(holder: Any) -> list[int]:
    return [0 if array is None else len(array) for array in (holder.body_q, holder.joint_q)]


def import_world(
    own: ModelWorld, notes: list[str], *, loose_bodies_move: bool = False, with_looks: bool = False
) -> tuple[Contents, dict[str, Any]]:
    """`own` is changed on the way. A loose body is one that no joint carries, and Steel does not move it."""
    Contents().require_room(own.body_count)
    names = Names.of(own)
    _refuse_unusable(own, names)
    if not loose_bodies_move and (loose := sorted(set(range(own.body_count)) - set(own.joint_child))):
        own.body_flags[loose] = newton.BodyFlags.KINEMATIC
        own.body_qd[loose] = 0
        notes.append(f"Steel does not move a body without a joint, such as {shown(names.bodies[loose[0]])}.")
    own.joint_effort_limit[own.joint_effort_limit == 0] = np.inf  # As Steel reads it.
    mesh_heightfields(own)
    notes += [f"not honoured: {what}." for what in _lost(own, names)]
    settings, overrides = _shared_settings(own)
    try:
        start = Start(own.body_q, own.body_qd, overrides)
        return contents_of_lists(own, names, start, notes, with_looks=with_looks), settings
    except ValidationError as error:
        part, fault = _PARTS.get(error.title, error.title.lower()), first_fault(error).replace("'' ", "it ", 1)
        raise SceneError(f"World {own.world} has a {part} that cannot be run: {fault}. Correct its numbers.") from None


def _refuse_unusable(own: ModelWorld, names: Names) -> None:
    for name in ("body_q", "body_qd", "body_mass", "body_inertia"):
        for body in np.flatnonzero(~np.isfinite(own.values[name].reshape(own.body_count, -1)).all(axis=1))[:1]:
            way_out = "Give a state from before that." if name.startswith("body_q") else "Correct the model."
            raise SceneError(
                f"In world {own.world}, the {name} of {shown(names.bodies[body])} is not finite. {way_out}"
            )


def _shared_settings(own: ModelWorld) -> tuple[dict[str, Any], list[dict[str, float]]]:
    """What most bodies or shapes have becomes a setting, so that a slider or a fix for it takes effect."""
    settings: dict[str, Any] = {"gravity": tuple(_short(own.gravity[0]))}
    overrides: list[dict[str, float]] = [{} for _ in range(own.body_count)]
    for key in (key for key in BODY_SETTINGS if f"rigid_body_{key}" in own.values):
        declared = Settings.declaration(key)
        lowest, highest = declared.within or (0, np.inf)
        values = [
            each if lowest <= each <= highest else declared.default for each in _short(own.values[f"rigid_body_{key}"])
        ]
        settings[key] = declared.default if declared.default in values else _commonest(values)
        for body, value in enumerate(values):
            overrides[body] |= {key: value} if value != settings[key] else {}
    gaps = np.array(_short(own.shape_gap))
    if (collides := own.shape_flags & newton.ShapeFlags.COLLIDE_SHAPES != 0).any():
        settings["contact_gap"] = max(0.0, _commonest(gaps[collides].tolist()))
    own.values["shape_gap"] = np.where(collides & (gaps != settings.get("contact_gap")), gaps, UNSET_GAP)
    return {key: value for key, value in settings.items() if value != Settings.declaration(key).default}, overrides


def _short(values: Array) -> list[float]:
    """0.08, not 0.07999999821."""
    return [float(text) + 0 for text in values.astype(np.float32).astype(str)]


def _commonest(values: Iterable[float]) -> float:
    return Counter(values).most_common(1)[0][0]


def mesh_heightfields(own: ModelWorld) -> None:
    """Each becomes a mesh of the same triangles."""
    for shape in np.flatnonzero(own.shape_type == newton.GeoType.HFIELD):
        points, faces = triangles_of_source(own.shape_source[shape])
        own.shape_source[shape] = types.SimpleNamespace(vertices=points, indices=faces.ravel())
        own.shape_type[shape] = newton.GeoType.MESH


def _lost(own: ModelWorld, names: Names) -> Iterator[str]:
    model, is_carried = own.model, own.joint_type != newton.JointType.FREE
    is_moving = is_carried & (own.joint_type != newton.JointType.FIXED)
    if steered := [
        names.bodies[each] for each in own.joint_child[is_moving] if own.body_flags[each] & newton.BodyFlags.KINEMATIC
    ]:
        yield f"that {listed(steered)} are kinematic, since joints carry them"
    if any(getattr(source, "enable_surface_velocity", False) for source in own.shape_source):
        yield "the surface velocity of its meshes, which add_conveyor gives a scene"
    if model.tendon_count:
        yield "the model's tendons"
    if model.custom_frequency_counts.get("mujoco:equality_constraint"):
        yield "the model's MuJoCo equality constraints, other than those that became loops and mimic joints"
