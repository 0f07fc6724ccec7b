"""What an engine may tell the health checks about its model, beyond what a run's readings need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from steelviz_solver.core.arrays import Array


@dataclass(frozen=True)
class Colliders:
    """The model's shapes, numbered as its contacts number them. `kind` and `size` are as in a replay."""

    names: list[str]
    body: Array  # −1 is the world.
    world: Array  # −1 is all of them.
    kind: Array
    size: Array
    pose: Array
    collides: Array
    friction: Array  # NaN where unknown, as is the gap.
    gap: Array
    mesh: Callable[[int], tuple[Array, Array]]  # Unscaled vertices, and triangles.
    may_meet: Callable[[int, int], bool] | None = None
    margin: Array | None = None  # A contact's depth includes those of its two shapes.
    surface_twist: Array | None = None  # If any is a conveyor: each surface's velocity and spin, in its own frame.


class PlacedTether(NamedTuple):
    """From `anchor`, in the world, to `point`, in the body's frame."""

    name: str
    body: int
    anchor: Array
    point: Array
    shortest: float
    longest: float


class Closure(NamedTuple):
    """A joint that holds two points together. While it is switched off, its `child_point` is NaN."""

    name: str
    parent: int
    child: int
    parent_point: Array
    child_point: Array
    is_weld: bool = False


class Coupling(NamedTuple):
    """follower = offset + ratio × leader, as places in `joint_q`."""

    name: str
    child: int
    follower: int
    leader: int
    offset: float
    ratio: float
    is_linear: bool


@dataclass(frozen=True)
class Mechanism:
    """The arrays are for each degree of freedom, as `joint_qd` is."""

    limits: Array  # (dofs, 2)
    stiffness: Array
    rest: Array
    armature: Array
    effort: Array
    damping: Array
    friction: Array
    effort_limit: Array  # Endless where there is none, as is the next.
    velocity_limit: Array
    closures: tuple[Closure, ...] = ()
    couplings: tuple[Coupling, ...] = ()
    lacks: frozenset[str] = frozenset()  # What the engine leaves out at any settings: "friction", "tendons" and so on.


class Command(NamedTuple):
    """Something that a controller did to `bodies`, during the steps that end in samples `first` to `last`."""

    kind: Literal["push", "teleport", "steer"]
    first: int
    last: int
    bodies: Array


class Change(NamedTuple):
    """A reset, new joint positions or an edit of the model, in `worlds`, after so many steps.

    Attributes:
        ended: The sample that those worlds had until then, as `Selection.last_sample` gives it.
        undo: By parameter of the layout, the places that it changed, and what they had before.
    """

    kind: Literal["reset", "set_joints", "edit"]
    step: int
    time: float
    worlds: Array
    ended: Mapping[str, Array]
    undo: Mapping[Any, tuple[Array, Array]]
