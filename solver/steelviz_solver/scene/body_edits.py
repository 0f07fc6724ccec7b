"""Changing the fields of bodies and of their shapes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.scene.keywords import ORIENTATIONS, checked_overrides, choices_of, orientation_of
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, Geom
from steelviz_solver.spec.measures import inertial_of, mass_of, volume_of, with_mass_times
from steelviz_solver.spec.patterns import Matches
from steelviz_solver.spec.posing import follow_joints
from steelviz_solver.spec.visuals import after_edit, painted

_PLACING = ("pos", *ORIENTATIONS)
_MASSES = ("mass", "density", "inertia", "center_of_mass")
BODY_FIELDS = (*_MASSES, "gravcomp", *_PLACING, "velocity", "spin", *Settings.per_body_keys())
_SURFACE = ("material", "friction", "restitution", "contact_gap", "color")
_OF_SHAPES = {
    "margin": kinds.NON_NEGATIVE,
    "collides": kinds.SWITCH,
    "priority": kinds.Kind(Geom.model_fields["priority"].rebuild_annotation(), "a whole number"),
}
# By field: the kinds of shape that have it, and where it is in their size, which holds half of a full length.
_SIZES: dict[str, tuple[tuple[str, ...], slice, float]] = {
    "size": (("box",), slice(0, 3), 0.5),
    "radii": (("ellipsoid",), slice(0, 3), 1.0),
    "radius": (("sphere", "capsule", "cylinder", "cone"), slice(0, 1), 1.0),
    "half_height": (("capsule", "cylinder", "cone"), slice(1, 2), 1.0),
}
SHAPE_FIELDS = (*_SURFACE, *_OF_SHAPES, *_SIZES)
_INERTIA = kinds.Kind(
    tuple[kinds.Positive, kinds.Positive, kinds.Positive] | tuple[kinds.Vector, kinds.Vector, kinds.Vector],
    "three positive moments, or a 3 × 3 matrix",
)


def edit_bodies(contents: Contents, matches: Matches, fields: Mapping[str, Any], subject: str) -> None:
    """Each field goes to those of the bodies that can have it."""
    if "mass" in fields and "density" in fields:
        raise SceneError(f"{subject} has both a mass and a density. Give one of them.")
    orientation_of(fields, subject)
    for key, value in fields.items():
        able, what = _able(contents, matches.bodies, key)
        if not able:
            raise SceneError(f"{subject}: {key} would have no effect, because it is only for {what}.")
        total = sum(map(mass_of, able)) if matches.is_group else None
        contents.bodies |= {body.name: _edited_body(body, key, value, total, subject) for body in able}
    if fields.keys() & _PLACING:
        follow_joints(contents)


def _able(contents: Contents, names: list[str], key: str) -> tuple[list[Body], str]:
    bodies = [contents.bodies[name] for name in names]
    roots = [body for body in bodies if body.name not in contents.carrier]
    dynamic = [body for body in bodies if body.motion == "dynamic"]
    if key in _PLACING:
        return roots[:1] * (len(roots) == 1), "one body that no joint carries"
    if key in ("velocity", "spin"):
        return [body for body in roots if body.motion != "static"], "moving bodies that no joint carries"
    if key in ("inertia", "center_of_mass"):
        whole = [body for body in dynamic if body.inertial and body.inertial.mass == mass_of(body) > 0]
        return whole, "bodies whose mass does not come from their shapes, as an imported link's does not"
    if key in ("mass", "density"):
        able = [body for body in dynamic if mass_of(body) and (key == "mass" or volume_of(body))]
        return able, "dynamic bodies that have a mass" + " and a volume" * (key == "density")
    if key == "max_depenetration_velocity":
        return [body for body in bodies if body.motion != "static"], "bodies that move"
    return dynamic, "dynamic bodies"


def _edited_body(body: Body, key: str, value: Any, total_mass: float | None, subject: str) -> Body:
    if key in ("mass", "density"):
        wanted = kinds.POSITIVE.check(value, subject, key)
        present = mass_of(body) / volume_of(body) if key == "density" else total_mass or mass_of(body)
        return with_mass_times(body, wanted / present)
    if key in ("inertia", "center_of_mass"):
        assert body.inertial is not None
        center = kinds.VECTOR.check(value, subject, key) if key == "center_of_mass" else body.inertial.center
        inertia = _inertia(value, subject) if key == "inertia" else body.inertial.inertia
        return body.but(inertial=inertial_of(body.inertial.mass, center, inertia))
    if key == "pos":
        return body.but(pose=(*kinds.VECTOR.check(value, subject, key), *body.pose[3:]))
    if key in ORIENTATIONS:
        return body.but(pose=(*body.pose[:3], *orientation_of({key: () if value is None else value}, subject)))
    if key in Settings.per_body_keys():
        return body.but(overrides=body.overrides | checked_overrides({key: value}, subject))
    return body.but(**{key: (kinds.NUMBER if key == "gravcomp" else kinds.VECTOR).check(value, subject, key)})


def _inertia(value: Any, subject: str) -> Any:
    given = np.array(_INERTIA.check(np.asarray(value, dtype=object).tolist(), subject, "inertia"))
    matrix = np.diag(given) if given.ndim == 1 else given
    least, middle, most = np.linalg.eigvalsh(matrix)
    if not (np.allclose(matrix, matrix.T) and least > 0 and least + middle >= most * (1 - 1e-6)):
        raise SceneError(
            f"{subject}: no body has the inertia {shown(value)}. It must be symmetric, and each of its principal "
            "moments positive and at most the sum of the other two."
        )
    return matrix


def edit_shapes(contents: Contents, matches: Matches, fields: Mapping[str, Any], subject: str) -> None:
    for key in (key for key in _SURFACE if fields.get(key, 0) is None and key != "contact_gap"):
        raise SceneError(f"{subject}: {key} must be a value; got None.")
    values = choices_of({key: fields[key] for key in _SURFACE if key in fields}, subject, contents).surface
    values |= {key: kind.check(fields[key], subject, key) for key, kind in _OF_SHAPES.items() if key in fields}
    if "contact_gap" in fields:  # None gives it back to the setting.
        values.setdefault("contact_gap", None)
    if "friction" in values:
        values["frictionless"], chosen = False, set(matches.shapes)
        contents.contact_pairs = [
            pair.but(friction=values["friction"]) if {pair.first, pair.second} & chosen else pair
            for pair in contents.contact_pairs
        ]
    sizes = {key: value for key, value in fields.items() if key in _SIZES}
    for key in sizes:
        if not any(contents.geom(each).kind in _SIZES[key][0] for each in matches.shapes):
            raise SceneError(
                f"{subject}: {key} would have no effect, because no {' or '.join(_SIZES[key][0])} matches."
            )
    for name, place in matches.shapes if fields else ():
        body = contents.bodies[name]
        geoms = list(body.geoms)
        geoms[place] = _resized(geoms[place].but(**values), sizes, subject)
        contents.bodies[name] = body.but(
            geoms=tuple(geoms), looks=after_edit(body.looks, body.geoms[place], geoms[place])
        )
    for body in [contents.bodies[name] for name in matches.bodies if "color" in values]:
        contents.bodies[body.name] = body.but(looks=painted(body.looks, values["color"]))


def _resized(geom: Geom, sizes: Mapping[str, Any], subject: str) -> Geom:
    size = np.array(geom.size)
    for key, value in sizes.items():
        shapes, part, factor = _SIZES[key]
        if geom.kind in shapes:
            size[part] = np.multiply(
                (kinds.LENGTHS if part.stop == 3 else kinds.LENGTH).check(value, subject, key), factor
            )
    return geom.but(size=tuple(size.tolist()))
