"""Boxes and spheres with `rigid=False`, and the keywords that all things which deform share."""

from collections.abc import Mapping
from typing import Any, Literal

from steelviz_solver.core.errors import SceneError
from steelviz_solver.scene.keywords import ORIENTATIONS, Choices, choices_of
from steelviz_solver.scene.materials import find_material
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import ZERO, Material
from steelviz_solver.spec.deformable_data import SoftBody
from steelviz_solver.spec.deformable_rules import add_deformable
from steelviz_solver.spec.lattices import volume_of

_KEYWORDS = ("pos", *ORIENTATIONS, "velocity", "spin", "material", "mass", "density", "friction", "color")


def require_one_place(choices: Choices) -> Choices:
    if choices.shifts:
        raise SceneError(f"{choices.subject} takes one position, not one for each world. Give pos three numbers.")
    return choices


def material_of(contents: Contents, name: object, choices: Choices, volume: float | None = None) -> Material:
    """The material, with what the keywords have changed. A mass counts only where the `volume` is given."""
    material = find_material(contents, name, choices.subject)
    density = choices.mass / volume if choices.mass and volume else choices.density
    return material.but(density=density or material.density, friction=choices.surface["friction"])


def place_soft_body(
    contents: Contents, name: str, shape: Literal["box", "sphere"], size: Any, keywords: Mapping[str, Any]
) -> str:
    subject = f"Soft {shape} {name!r}"
    if keywords.get("material") is None:
        raise SceneError(f'{subject} needs a soft material. Give material="rubber", "foam" or one of your own.')
    choices = require_one_place(choices_of(keywords, subject, contents, _KEYWORDS))
    body = SoftBody(
        kind="soft body",
        name=name,
        pose=choices.pose,
        color=choices.surface.get("color"),
        shape=shape,
        size=kinds.LENGTHS.check(size, subject, "its extents"),
        material=Material(),
        velocity=choices.velocity or ZERO,
        spin=choices.spin or ZERO,
    )
    material = material_of(contents, keywords["material"], choices, volume_of(body))
    return add_deformable(contents, body.but(material=material))
