"""The methods of `Scene` that add terrain, conveyors and tethers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_TERRAIN_POINTS
from steelviz_solver.core.rotations import as_tuple, inverse, rotate
from steelviz_solver.scene.base import SceneBase
from steelviz_solver.scene.keywords import ORIENTATIONS, choices_of
from steelviz_solver.scene.placing import place_body
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import ZERO, Body, Geom, HeightField, Tether
from steelviz_solver.spec.kinds import subject_of

_SCENERY_KEYWORDS = ("pos", *ORIENTATIONS, "material", "friction", "restitution", "contact_gap", "color")
_EXTENT = kinds.Kind(tuple[kinds.Length, kinds.Length], "its lengths along x and y, each 1e-6 to 1e6 m")


class FixtureMethods(SceneBase):
    def add_terrain(self, name: str, heights: ArrayLike, size: ArrayLike, **keywords: Any) -> str:
        """Static ground from a grid of `heights` [m] that covers `size`, its lengths along x and y.

        `heights[row, column]` lies further in y with each row, and in x with each column. `pos` is the middle of
        the grid at the height 0. It also takes an orientation, `color` and the keywords of `add_ground`.
        """
        subject = subject_of("Terrain", name)
        x, y = _EXTENT.check(size, subject, "size")
        geom = Geom(kind="heightfield", size=(x / 2, y / 2, 1), heights=_height_field(heights, subject))
        return self._add_scenery(name, geom, subject, keywords)

    def add_conveyor(
        self,
        name: str,
        size: ArrayLike,
        *,
        surface_velocity: ArrayLike = ZERO,
        surface_spin: ArrayLike = ZERO,
        **keywords: Any,
    ) -> str:
        """A static box with edges of `size`, whose surface moves and drags along what touches it.

        `surface_velocity` [m/s] is along the box's own axes, so it turns with the box. `surface_spin` [rad/s] is
        about the box's middle, as on a turntable. The other keywords are those of `add_terrain`.
        """
        subject = subject_of("Conveyor", name)
        geom = Geom(
            kind="box",
            size=as_tuple(np.divide(kinds.LENGTHS.check(size, subject, "size"), 2)),
            surface_velocity=kinds.VECTOR.check(surface_velocity, subject, "surface_velocity"),
            surface_spin=kinds.VECTOR.check(surface_spin, subject, "surface_spin"),
        )
        if not geom.is_conveyor:
            raise SceneError(
                f"{subject} would not move. Give it a surface_velocity, such as (0.5, 0, 0), or use "
                "add_box(static=True) for a belt that stands still."
            )
        return self._add_scenery(name, geom, subject, keywords)

    def add_tether(
        self,
        name: str,
        body: str,
        anchor: ArrayLike,
        *,
        length: float | None = None,
        min_length: float = 0.0,
        attach: ArrayLike | None = None,
    ) -> str:
        """A massless cord that keeps a free body, or a floating robot's base, within `length` of a fixed `anchor`.

        `attach` is where the cord meets the body, by default its origin. Both points are in the world's frame. By
        default the cord is just taut. A `min_length` keeps the body from coming nearer, as a strut would.

        Steel solves a tether as a joint limit, so this turns on the scene's `enable_joint_limits`, unless that is set.
        """
        subject, contents = subject_of("Tether", name), self._contents
        contents.require_unused(name)
        try:
            held = contents.members(body)[0]
        except SceneError as error:
            raise SceneError(f"{subject}: {error}") from None
        fixed = kinds.VECTOR.check(anchor, subject, "anchor")
        point = held.pose[:3] if attach is None else kinds.VECTOR.check(attach, subject, "attach")
        span = float(np.linalg.norm(np.subtract(point, fixed)))
        longest = kinds.LENGTH.check(span if length is None else length, subject, "length")
        shortest = kinds.NON_NEGATIVE.check(min_length, subject, "min_length")
        if not shortest - 1e-6 <= span <= longest + 1e-6 or shortest > longest + 1e-6:
            raise SceneError(
                f"{subject}: {shown(held.name)} starts {span:.6g} m from the anchor, and the tether allows "
                f"{shortest:g} to {longest:g} m. Move one of the two, or change the lengths."
            )
        local = as_tuple(rotate(inverse(held.pose[3:]), np.subtract(point, held.pose[:3])))
        contents.add_tether(
            Tether(name=name, body=held.name, anchor=fixed, point=local, limits=(min(shortest, longest), longest))
        )
        self._ask_for_joint_limits()
        return name

    def _ask_for_joint_limits(self) -> None:
        self.settings = self.settings.layered({"enable_joint_limits": True}, self.settings.explicit())

    def _add_scenery(self, name: str, geom: Geom, subject: str, keywords: Mapping[str, Any]) -> str:
        choices = choices_of(keywords, subject, self._contents, _SCENERY_KEYWORDS)
        return place_body(self._contents, Body(name=name, motion="static", geoms=(geom,)), choices)


def _height_field(heights: Any, subject: str) -> HeightField:
    try:
        grid = np.asarray(heights, dtype=float)
    except (TypeError, ValueError):
        grid = np.zeros(0)
    if grid.ndim != 2 or min(grid.shape) < 2:
        raise SceneError(f"{subject}: heights must be a table of numbers, 2 × 2 or larger; got {shown(heights)}.")
    if grid.size > MAX_TERRAIN_POINTS:
        raise SceneError(f"{subject} has {grid.size:,} heights, past the limit of {MAX_TERRAIN_POINTS:,}. Use fewer.")
    for row, column in np.argwhere(~(np.abs(grid) < 1e6))[:1]:
        raise SceneError(f"{subject}: heights[{row}, {column}] is {grid[row, column]}. Give a finite height in metres.")
    return HeightField(columns=grid.shape[1], values=grid.astype(np.float32).ravel())
