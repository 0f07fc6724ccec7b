"""The camera of a still or a video, and what a user may ask of it."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from steelviz.pictures.palette import TOWARDS_SUN, TOWARDS_VIEWER
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import from_rotation_vector, rotate

CameraChoice = str | Mapping[str, Any] | None
Point = tuple[float, float, float]

_DISTANCE = 4  # In radii of what is framed.
_MARGIN = 1.1
_WIDEST = 1.0  # The tangent of half the field of view.
_AZIMUTH = math.degrees(math.atan2(TOWARDS_VIEWER[1], TOWARDS_VIEWER[0]))
_ELEVATION = math.degrees(math.asin(TOWARDS_VIEWER[2]))
_OVER_WORLDS = (-79, 31)
_NAMED = {"front": (0, 8), "side": (-90, 8), "back": (180, 8), "top": (-90, 90)}
_RANGES = {"azimuth": (-360, 360), "elevation": (-90, 90), "zoom": (0.01, 1000)}


@dataclass(frozen=True)
class Viewpoint:
    """The direction from the target to the camera is in degrees. A `target` that is text names a body."""

    azimuth: float = _AZIMUTH
    elevation: float = _ELEVATION
    zoom: float = 1.0
    position: Point | None = None
    target: Point | str | None = None

    @classmethod
    def of(cls, choice: CameraChoice) -> Self:
        if choice is None:
            return cls()
        if isinstance(choice, str) and choice.lower() in _NAMED:
            return cls(*_NAMED[choice.lower()])
        keys = [field.name for field in fields(cls)]
        if not isinstance(choice, Mapping):
            raise SteelvizError(
                f"camera must be one of {', '.join(_NAMED)}, or give some of {', '.join(keys)}; "
                f"got {shown(choice)}.{did_you_mean(choice, _NAMED)}"
            )
        for key in (key for key in choice if key not in keys):
            raise SteelvizError(f"A camera has no {shown(key)}.{did_you_mean(key, keys)} It has {', '.join(keys)}.")
        if "position" in choice and choice.keys() & {"azimuth", "elevation"}:
            raise SteelvizError("A camera's position sets its direction. Leave out azimuth and elevation.")
        return cls(**{key: _checked(key, value) for key, value in choice.items()})

    def over_worlds(self) -> Self:
        """Unless a direction was chosen, a grid is seen from higher up, so that its rows do not hide each other."""
        is_usual = (self.azimuth, self.elevation) == (_AZIMUTH, _ELEVATION)
        return replace(self, azimuth=_OVER_WORLDS[0], elevation=_OVER_WORLDS[1]) if is_usual else self


def _checked(key: str, value: Any) -> Any:
    if key in _RANGES:
        low, high = _RANGES[key]
        if isinstance(value, numbers.Real) and low <= float(value) <= high:
            return float(value)
        raise SteelvizError(f"The camera's {key} must be a number from {low:g} to {high:g}; got {shown(value)}.")
    if key == "target" and isinstance(value, str):
        return value
    parts = list(value) if isinstance(value, tuple | list) or np.ndim(value) == 1 else []
    if len(parts) == 3 and all(isinstance(part, numbers.Real) and abs(float(part)) < 1e9 for part in parts):
        return tuple(map(float, parts))
    body = ", or a body's name" * (key == "target")
    raise SteelvizError(f"The camera's {key} must be three numbers, in metres{body}; got {shown(value)}.")


@dataclass(frozen=True)
class Camera:
    eye: Array
    target: Array
    axes: Array  # Its rows point right, down and ahead.
    focal: float  # In pixels.
    width: int
    height: int

    @classmethod
    def framing(cls, points: Array, width: int, height: int, viewpoint: Viewpoint | None = None) -> Self:
        """With the points as large as they fit. Unless a target is given, they are in the middle too."""
        viewpoint = viewpoint or Viewpoint()
        is_aimed = isinstance(viewpoint.target, tuple)
        target = np.array(viewpoint.target) if is_aimed else (points.min(axis=0) + points.max(axis=0)) / 2
        if viewpoint.position is None:
            azimuth, elevation = np.radians([viewpoint.azimuth, viewpoint.elevation])
            axes = _axes(azimuth, elevation)
            eye = target - _DISTANCE * np.linalg.norm(np.abs(points - target).max(axis=0)) * axes[2]
        else:
            eye = np.array(viewpoint.position)
            x, y, z = eye - target
            if not (x or y or z):
                raise SteelvizError("The camera's position is the point that it looks at. Move one of the two.")
            axes = _axes(math.atan2(y, x) if x or y else -math.pi / 2, math.atan2(z, math.hypot(x, y)))
        for _ in range(0 if is_aimed or viewpoint.position else 2):
            slopes = _slopes(points, eye, axes)
            shift = (slopes.min(axis=1) + slopes.max(axis=1)) / 2 @ axes[:2] * np.linalg.norm(eye - target)
            eye, target = eye + shift, target + shift
        spread = np.abs(_slopes(points, eye, axes)).max(axis=1).clip(1e-9, _WIDEST)
        focal = viewpoint.zoom * float((np.array([width, height]) / spread).min()) / 2 / _MARGIN
        return cls(eye, target, axes, focal, width, height)

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.eye - self.target))

    @property
    def sun(self) -> Array:
        """The direction of the light, which turns with the camera so that no side is seen in the shade."""
        turn = math.atan2(-self.axes[0, 0], self.axes[0, 1]) - math.radians(_AZIMUTH)
        return rotate(from_rotation_vector((0, 0, turn)), TOWARDS_SUN)

    def lens(self, samples: int = 1) -> Array:
        """From an offset in the world to (column × depth, row × depth, depth), with so many samples across a pixel.

        The target's depth is 1.
        """
        focal, column, row = samples * self.focal, (samples * self.width - 1) / 2, (samples * self.height - 1) / 2
        return np.asarray(np.array([(focal, 0, column), (0, focal, row), (0, 0, 1)]) @ self.axes / self.distance)

    def moved(self, offset: Array) -> Self:
        return replace(self, eye=self.eye + offset, target=self.target + offset)


def _axes(azimuth: float, elevation: float) -> Array:
    right = np.array([-math.sin(azimuth), math.cos(azimuth), 0])
    ahead = -np.array([right[1] * math.cos(elevation), -right[0] * math.cos(elevation), math.sin(elevation)])
    return np.array([right, np.cross(ahead, right), ahead])


def _slopes(points: Array, eye: Array, axes: Array) -> Array:
    seen = axes @ (points - eye).T
    return np.asarray(seen[:2] / np.maximum(seen[2], 1e-30))
