"""What an engine declares of itself."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Abilities:
    """Where the engines differ.

    Attributes:
        joint_coordinates: Its joints are coordinates, and not constraints between free bodies. They take armature,
            dry friction, efforts, tendons, limits of any width, and several axes.
        hulls: The primitives that it lacks, and gets as convex hulls.
        mixing: How it combines two shapes' friction or restitution, where that is not by Steel's mean.
        has_margins: Its shapes can hold others off by a margin.
        has_fixtures: It runs height fields, moving surfaces and tethers.
        drag_key: Its setting for linear damping.
        takes_builders: It runs a user's own `newton.ModelBuilder`.
    """

    hulls: tuple[str, ...] = ()
    joint_coordinates: bool = False
    mixing: dict[str, str] = field(default_factory=dict)
    has_margins: bool = False
    has_fixtures: bool = False
    drag_key: str | None = None
    takes_builders: bool = False
