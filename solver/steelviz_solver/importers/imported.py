"""What goes into an import, and what comes out."""

from dataclasses import dataclass, field
from typing import Any, Literal

from steelviz_solver.spec.contents import Contents

Collision = Literal["convex", "decompose", "mesh"]


@dataclass(frozen=True)
class Options:
    floating: bool | None
    keyframe: int | str | None
    joint_positions: dict[str, float]
    self_collisions: bool
    collision: Collision | None = None


@dataclass(frozen=True)
class Imported:
    contents: Contents  # Under the file's own names. Its notes say what was lost.
    settings: dict[str, Any]
    has_start_pose: bool
    # The keywords with which Newton's own `add_mjcf`, `add_urdf` or `add_usd` comes nearest to this import.
    newton_options: dict[str, Any] = field(default_factory=dict)
    format: Literal["mjcf", "urdf", "usd"] = "mjcf"
    # By link, where the format cannot say which links never collide: the pose that the file itself gives it.
    own_poses: dict[str, tuple[float, ...]] = field(default_factory=dict)
