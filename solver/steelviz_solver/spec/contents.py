"""A scene's contents, and the rules that tie them together. The `add_*` methods and the file reader share these."""

import copy
import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_BODIES, MAX_BODIES_IN_ALL_WORLDS
from steelviz_solver.core.names import full_name
from steelviz_solver.spec.data import (
    ZERO,
    Actuator,
    Axis,
    Body,
    ContactPair,
    Geom,
    GeomReference,
    Joint,
    Material,
    Mimic,
    Omission,
    PairFriction,
    Push,
    Randomization,
    Tendon,
    Tether,
    Track,
    Transmission,
)
from steelviz_solver.spec.deformable_data import (
    Cloth,
    ClothAccuracy,
    Deformable,
    Liquid,
    LiquidAccuracy,
    Pour,
    Rod,
    SoftBody,
)

AnyTransmission = TypeVar("AnyTransmission", bound=Transmission)


@dataclass(frozen=True)
class Source:
    """Where a robot came from. `file` is a path, or XML text, and `frame` the pose of its origin."""

    file: Path | str
    format: str
    newton_options: Mapping[str, Any]
    frame: tuple[float, ...]


@dataclass
class Contents:
    worlds: int = 1
    seed: int = 0
    inertia_floor: float = 0.0
    materials: dict[str, Material] = field(default_factory=dict)
    bodies: dict[str, Body] = field(default_factory=dict)
    joints: dict[str, Joint] = field(default_factory=dict)
    mimics: dict[str, Mimic] = field(default_factory=dict)
    actuators: dict[str, Actuator] = field(default_factory=dict)
    tendons: dict[str, Tendon] = field(default_factory=dict)
    tethers: dict[str, Tether] = field(default_factory=dict)  # By body.
    never_collide: list[tuple[GeomReference, GeomReference]] = field(default_factory=list)
    contact_pairs: list[ContactPair] = field(default_factory=list)
    pair_frictions: dict[frozenset[str], PairFriction] = field(default_factory=dict)
    tracks: dict[tuple[str, str], Track] = field(default_factory=dict)
    pushes: list[Push] = field(default_factory=list)
    randomizations: dict[tuple[str | None, str], Randomization] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    rods: dict[str, Rod] = field(default_factory=dict)
    deformables: dict[str, Deformable] = field(default_factory=dict)  # What is made of points, not of bodies.
    cloth_accuracy: ClothAccuracy = "default"
    liquid_accuracy: LiquidAccuracy = "default"
    sources: dict[str, Source] = field(default_factory=dict)  # By robot. A saved scene stands alone, and has none.
    # Derived:
    groups: dict[str, list[str]] = field(default_factory=dict)  # The bodies of each robot or placed object.
    carrier: dict[str, Joint] = field(default_factory=dict)  # By child: its joint in the tree.

    def copy(self) -> "Contents":
        """The items are frozen, so only their containers are copied."""
        return Contents(**{name: copy.copy(value) for name, value in vars(self).items()})

    def require_unused(self, name: str) -> None:
        names = (self.bodies, self.joints, self.mimics, self.groups, self.deformables)
        if any(name in taken for taken in names) or any(name == each.name for each in self.tethers.values()):
            raise SceneError(f"The scene already has an object named {shown(name)}. Choose another name.")

    def require_room(self, more_bodies: int) -> None:
        count = len(self.bodies) + more_bodies
        if count > MAX_BODIES or count * self.worlds > MAX_BODIES_IN_ALL_WORLDS:
            raise SceneError(
                f"{count:,} bodies in {self.worlds:,} world(s) are past the limits of {MAX_BODIES:,} in a world "
                f"and {MAX_BODIES_IN_ALL_WORLDS:,} in all. Use fewer."
            )

    def body(self, name: str) -> Body:
        if isinstance(name, str) and name in self.deformables:
            raise SceneError(
                f"{shown(name)} is a {self.deformables[name].kind}, and this takes a rigid body. Name one."
            )
        return self.bodies[full_name(name, self.bodies, "body")]

    def members(self, name: str) -> list[Body]:
        """One body, or all of a robot's."""
        if isinstance(name, str) and name in self.groups and name not in self.bodies:
            return [self.bodies[member] for member in self.groups[name]]
        return [self.body(name)]

    def moving(self) -> list[Body]:
        return [body for body in self.bodies.values() if body.motion != "static"]

    @property
    def is_slow(self) -> bool:
        """Whether a run is likely to take seconds, and not a moment."""
        return bool(self.deformables or self.rods)

    def elastics(self) -> list[Cloth | SoftBody]:
        return [each for each in self.deformables.values() if isinstance(each, Cloth | SoftBody)]

    def liquids(self) -> list[Liquid | Pour]:
        return [each for each in self.deformables.values() if isinstance(each, Liquid | Pour)]

    def axes(self) -> dict[str, tuple[Joint, int]]:
        """The degrees of freedom that take a target, by name: a hinge's or slider's own, or a compound's axis's."""
        return {
            axis.name or (joint.name if len(joint.axes) == 1 else f"{joint.name}/{index}"): (joint, index)
            for joint in self.carrier.values()
            if joint.kind != "ball"
            for index, axis in enumerate(joint.axes)
        }

    def axis(self, name: str) -> tuple[str, Axis]:
        axes = self.axes()
        found = full_name(name, axes, "hinge, slider or joint axis")
        joint, index = axes[found]
        return found, joint.axes[index]

    def change_axes(self, changes: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
        """Each is an axis's full name, and new values for its fields."""
        axes = self.axes()
        for name, values in changes:
            joint, index = self.joints[axes[name][0].name], axes[name][1]
            changed = (*joint.axes[:index], joint.axes[index].but(**values), *joint.axes[index + 1 :])
            self.replace_joint(joint.but(axes=changed))

    def replace_joint(self, joint: Joint) -> None:
        self.joints[joint.name] = joint
        if not joint.closes_loop:
            self.carrier[joint.child] = joint

    def geom(self, reference: GeomReference) -> Geom:
        return self.bodies[reference[0]].geoms[reference[1]]

    def weld_of(self, name: str) -> str | None:
        """The topmost of the bodies that fixed joints join to `name`. None is the world, with all that is static."""
        while (joint := self.carrier.get(name)) and joint.kind == "fixed":
            if joint.parent is None:
                return None
            name = joint.parent
        return None if self.bodies[name].motion == "static" else name

    def pairs_fixed_to_the_world(self) -> list[tuple[GeomReference, GeomReference]]:
        """Neither shape of these can move, so a contact between them could only go wrong."""
        links, scenery = (
            [(body.name, at) for body in bodies for at, geom in enumerate(body.geoms) if geom.collides]
            for bodies in (
                [self.bodies[name] for name in self.carrier if self.weld_of(name) is None],
                [body for body in self.bodies.values() if body.motion == "static"],
            )
        )
        pairs = [*itertools.combinations(links, 2), *itertools.product(links, scenery)]
        return [(first, second) for first, second in pairs if first[0] != second[0]]

    def root_of(self, name: str) -> str:
        """The moving body at the top of the tree that holds `name`."""
        while (joint := self.carrier.get(name)) and joint.parent and self.bodies[joint.parent].motion != "static":
            name = joint.parent
        return name

    def would_close_loop(self, parent: str | None, child: str) -> bool:
        return child in self.carrier or (parent is not None and self.root_of(parent) == child)

    def add_body(self, body: Body) -> None:
        if body.name in self.bodies:
            self.require_unused(body.name)
        self.require_room(1)
        if len(body.shifts) not in (0, self.worlds):
            raise SceneError(
                f"{shown(body.name)} has {len(body.shifts)} positions, and the scene has {self.worlds} world(s). "
                "Give one position, or one for each of Scene(worlds=...)."
            )
        self.bodies[body.name] = body
        if "/" in body.name:
            self.groups.setdefault(body.name.partition("/")[0], []).append(body.name)

    def add_joint(self, joint: Joint) -> None:
        if joint.name in self.joints:
            self.require_unused(joint.name)
        child, parent = self.body(joint.child), self.body(joint.parent) if joint.parent else None
        joint = joint.but(child=child.name, parent=parent and parent.name)
        if problem := self._problem_with(joint, parent, child):
            raise SceneError(f"Joint {shown(joint.name)}: {problem}")
        self.replace_joint(joint)

    def _problem_with(self, joint: Joint, parent: Body | None, child: Body) -> str | None:
        if child is parent:
            return f"{shown(child.name)} cannot be joined to itself."
        if child.motion != "dynamic":
            return f"its child {shown(child.name)} is {child.motion}. Make that body the parent."
        if joint.closes_loop:
            plain = all(axis == Axis(direction=axis.direction) for axis in joint.axes)
            if plain and joint.kind in ("hinge", "ball", "fixed"):
                return None
            return (
                "it closes a loop, which only a plain hinge, ball or fixed joint can do. "
                "Add the loop's sliders and its joints with limits, drives, springs or damping first."
            )
        if self.would_close_loop(joint.parent, child.name):
            return "it closes a loop, but is not marked as 'closes_loop'."
        if child.name in self.tethers:
            return f"its child {shown(child.name)} has a tether, which needs a free body. Make that body the parent."
        if child.velocity != ZERO or child.spin != ZERO:
            return f"{shown(child.name)} has a start velocity, which a joint overrules. Give the joint velocity=."
        if parent and parent.motion != "static" and child.shifts not in ((), parent.shifts):
            return f"{shown(child.name)} has positions of its own in each world, but must follow its parent."
        return None

    def add_tether(self, tether: Tether) -> None:
        """Steel has a distance joint only in the place of a free one, so a mechanism has at most one, on its root."""
        body, subject = self.body(tether.body), f"Tether {shown(tether.name)}"
        if body.motion != "dynamic":
            raise SceneError(f"{subject}: {shown(body.name)} is {body.motion}, so no cord can pull it. Name another.")
        if body.name in self.carrier:
            raise SceneError(
                f"{subject}: a joint holds {shown(body.name)}, and Steel tethers only a free body or a floating "
                "robot's base. Name one of those."
            )
        if other := self.tethers.get(body.name):
            raise SceneError(
                f"{subject}: {shown(body.name)} has the tether {shown(other.name)}, and Steel takes one for a body. "
                "Leave one out."
            )
        self.tethers[body.name] = tether.but(body=body.name)

    def add_rod(self, rod: Rod) -> None:
        if rod.segments > len(self.bodies) or not all(
            name in self.bodies
            and self.bodies[name].motion != "static"
            and [geom.kind for geom in self.bodies[name].geoms] == ["capsule"]
            for name in rod.bodies
        ):
            raise SceneError(f"Rod {shown(rod.name)} needs {rod.segments} moving bodies of one capsule each.")
        self.rods[rod.name] = rod

    def add_transmissions(self, items: Iterable[AnyTransmission], to: dict[str, AnyTransmission]) -> None:
        axes = self.axes()
        for item in items:
            if item.name in to:
                raise SceneError(f"The scene has two actuators or tendons named {shown(item.name)}. Rename one.")
            ratios = tuple((full_name(name, axes, "hinge, slider or joint axis"), ratio) for name, ratio in item.ratios)
            to[item.name] = item.but(ratios=ratios)

    def add_mimic(self, mimic: Mimic) -> None:
        follower, leader = (full_name(name, self.joints, "joint") for name in (mimic.follower, mimic.leader))
        subject = f"Mimic {shown(mimic.name)}"
        for joint in (self.joints[follower], self.joints[leader]):
            if joint.kind not in ("hinge", "slider") or joint.closes_loop:
                raise SceneError(f"{subject}: {shown(joint.name)} must be a hinge or a slider that closes no loop.")
        followers = {other.follower for other in self.mimics.values()}
        leaders = {other.leader for other in self.mimics.values()}
        if follower == leader or leader in followers or follower in followers | leaders:
            raise SceneError(f"{subject}: a joint follows one leader, and a leader follows none. Use the first leader.")
        self.mimics[mimic.name] = mimic.but(follower=follower, leader=leader)
