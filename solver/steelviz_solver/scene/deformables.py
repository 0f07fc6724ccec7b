"""The methods of `Scene` that add cloth, rods and liquids."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_CLOTH_CELLS, MAX_ROD_SEGMENTS
from steelviz_solver.scene.base import SceneBase
from steelviz_solver.scene.keywords import ORIENTATIONS, choices_of
from steelviz_solver.scene.rods import DEFAULT_SEGMENTS, evenly_along, place_rod
from steelviz_solver.scene.soft_bodies import material_of, require_one_place
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import ZERO
from steelviz_solver.spec.deformable_data import Cells, Clamp, Cloth, Liquid, Pin, Pour, Rod
from steelviz_solver.spec.deformable_rules import add_deformable
from steelviz_solver.spec.kinds import one_of, subject_of

_PLACE = ("pos", *ORIENTATIONS, "color")
_SUBSTANCE = ("material", "mass", "density", "friction")
_SIDES = kinds.Kind(tuple[kinds.Length, kinds.Length], "two lengths, each 1e-6 to 1e6 m")
_RESOLUTION = kinds.Kind(Cells | tuple[Cells, Cells], f"a number of cells from 1 to {MAX_CLOTH_CELLS}, or two such")
_PINS = kinds.Kind(tuple[Pin, ...], f"one or more of {', '.join(map(repr, get_args(Pin)))}")
_SEGMENTS = kinds.Kind(
    Annotated[kinds.Whole, Field(ge=1, le=MAX_ROD_SEGMENTS)], f"a whole number from 1 to {MAX_ROD_SEGMENTS}"
)
_POINTS = kinds.Kind(
    Annotated[tuple[kinds.Vector, ...], Field(min_length=2, max_length=100_000)],
    "from 2 to 100,000 points, of three finite numbers each",
)


class DeformableMethods(SceneBase):
    """Each method returns the name that it was given. `summary()` says which solver moves what."""

    def add_cloth(
        self,
        name: str,
        size: ArrayLike,
        *,
        resolution: int | Sequence[int] = 20,
        thickness: float = 0.001,
        material: str = "cotton",
        pinned: Pin | Sequence[Pin] = (),
        self_contact: bool = True,
        **keywords: Any,
    ) -> str:
        """A rectangle of `size` = (x, y) around `pos`, level unless it is given an orientation.

        It also takes `mass` or `density`, `friction`, `velocity` and `color`.

        Args:
            resolution: Cells along the longer side, or along (x, y).
            thickness: With the material, it gives the mass and the stiffness. Layers keep this far apart.
            pinned: What stays where it is: edges such as "-x", corners such as "-x+y", or all "corners".
            self_contact: False is quicker, and lets the cloth pass through itself.
        """
        subject = subject_of("Cloth", name)
        allowed = (*_PLACE, *_SUBSTANCE, "velocity")
        choices = require_one_place(choices_of(keywords | {"material": material}, subject, self._contents, allowed))
        sides, cells = _SIDES.check(size, subject, "size"), _RESOLUTION.check(resolution, subject, "resolution")
        if isinstance(cells, int):
            cells = tuple(max(1, round(cells * side / max(sides))) for side in sides)
        depth = kinds.LENGTH.check(thickness, subject, "thickness")
        cloth = Cloth(
            kind="cloth",
            name=name,
            pose=choices.pose,
            color=choices.surface.get("color"),
            size=sides,
            cells=cells,
            thickness=depth,
            material=material_of(self._contents, material, choices, math.prod(sides) * depth),
            pinned=_PINS.check([pinned] if isinstance(pinned, str) else pinned, subject, "pinned"),
            self_contact=kinds.SWITCH.check(self_contact, subject, "self_contact"),
            velocity=choices.velocity or ZERO,
        )
        return add_deformable(self._contents, cloth)

    def add_rod(
        self,
        name: str,
        points: ArrayLike | None = None,
        *,
        radius: float = 0.005,
        length: float | None = None,
        direction: ArrayLike | None = None,
        material: str = "rubber",
        segments: int | None = None,
        clamp: Clamp | None = None,
        **keywords: Any,
    ) -> str:
        """A round rod or cable: through `points`, or straight from `pos` for a `length` in a `direction` (+x).

        That is its shape at rest. Its segments are the bodies `name/0`, `name/1`, ..., which take joints and forces.
        It also takes `mass` or `density`, `friction`, `restitution`, `contact_gap`, `color` and per-body settings.

        Args:
            segments: By default 16, or one for each stretch between `points` if those are more.
            clamp: The ends that are fixed to the world, in place and in direction.
        """
        subject = subject_of("Rod", name)
        allowed = ("pos", "color", *_SUBSTANCE, "restitution", "contact_gap", *Settings.per_body_keys())
        choices = require_one_place(choices_of(keywords | {"material": material}, subject, self._contents, allowed))
        if points is None:
            line = _straight(choices.pose[:3], length, direction, subject)
        elif length is None and direction is None and keywords.get("pos") is None:
            line = np.array(_POINTS.check(points, subject, "points"))
        else:
            raise SceneError(f"{subject} has points, which leave no use for pos, length or direction. Leave those out.")
        usual = min(max(DEFAULT_SEGMENTS, len(line) - 1), MAX_ROD_SEGMENTS)
        rod = Rod(
            name=name,
            segments=_SEGMENTS.check(usual if segments is None else segments, subject, "segments"),
            clamp=None if clamp is None else one_of(Clamp).check(clamp, subject, "clamp"),
        )
        if "/" in name:
            raise SceneError(f"{subject}: the name cannot have a '/', which comes between it and its segments.")
        self._contents.require_unused(name)
        self._contents.require_room(rod.segments + 1)
        radius, substance = (
            kinds.LENGTH.check(radius, subject, "radius"),
            material_of(self._contents, material, choices),
        )
        place_rod(self._contents, rod, evenly_along(line, rod.segments), radius, substance, choices)
        return name

    def add_liquid(self, name: str, size: ArrayLike, shape: Literal["box", "cylinder"] = "box", **keywords: Any) -> str:
        """Water at rest around `pos`: a box with edges of `size`, or the upright cylinder that fits in that box.

        It also takes an orientation and a `color`.
        """
        subject = subject_of("Liquid", name)
        liquid = Liquid(
            kind="liquid",
            shape=one_of(Literal["box", "cylinder"]).check(shape, subject, "shape"),
            size=kinds.LENGTHS.check(size, subject, "size"),
            **self._placed(name, subject, keywords),
        )
        return add_deformable(self._contents, liquid)

    def add_pour(
        self, name: str, volume: float, pos: ArrayLike, *, rate: float = 1e-4, speed: float = 0.4, **keywords: Any
    ) -> str:
        """A stream of `volume` [m³] of water, which leaves `pos` at `rate` [m³/s] and `speed` [m/s].

        It runs straight down, unless it is given an orientation. It also takes a `color`.
        """
        subject = subject_of("Pour", name)
        given = {"volume": volume, "rate": rate, "speed": speed}
        amounts = {key: kinds.POSITIVE.check(value, subject, key) for key, value in given.items()}
        place = self._placed(name, subject, keywords | {"pos": pos})
        return add_deformable(self._contents, Pour(kind="pour", **amounts, **place))

    def _placed(self, name: str, subject: str, keywords: dict[str, Any]) -> dict[str, Any]:
        choices = require_one_place(choices_of(keywords, subject, self._contents, _PLACE))
        return {"name": name, "pose": choices.pose, "color": choices.surface.get("color")}


def _straight(start: Any, length: Any, direction: Any, subject: str) -> Array:
    if length is None:
        raise SceneError(f"{subject} needs either points or a length. Give one of them.")
    along = kinds.VECTOR.check((1, 0, 0) if direction is None else direction, subject, "direction")
    reach = np.multiply(kinds.unit_length(along, subject, "direction"), kinds.LENGTH.check(length, subject, "length"))
    return np.array([start, start + reach])
