"""What goes into an import, and what comes out."""

from dataclasses import dataclass
from typing import Any

from steelviz_solver.scene.contents import Contents


@dataclass(frozen=True)
class Options:
    floating: bool | None
    keyframe: int | str | None
    joint_positions: dict[str, float]
    self_collisions: bool


@dataclass(frozen=True)
class Imported:
    contents: Contents  # Under the file's own names. Its notes say what was lost.
    settings: dict[str, Any]
    has_start_pose: bool
