"""What an engine hands back. Bodies and joints are listed flat, over all worlds."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.arrays import Floats
from steelviz_replay.drawing import Drawing
from steelviz_replay.errors import shown
from steelviz_replay.format import Shape
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import full_name
from steelviz_solver.core.notes import Note
from steelviz_solver.results.model_info import Change, Colliders, Mechanism, PlacedTether
from steelviz_solver.results.parts import Parts
from steelviz_solver.settings.other import EngineSettings
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.deformable_data import Clamp, Deformable
from steelviz_solver.spec.lattices import Lattice

Indices = NDArray[np.intp]
WorldIndex = int | Literal["all"]


@dataclass(frozen=True)
class NameIndex:
    """Names, each of which may occur once in every world."""

    noun: str
    names: list[str]
    world_of: Indices  # −1 for what all worlds share.
    worlds: int
    _found: dict[Any, Any] = field(default_factory=dict)

    @functools.cached_property
    def by_name(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            places.setdefault(name, []).append(index)
        return places

    def find(self, name: str, world: WorldIndex) -> Any:
        """The index in one world, or for "all" an array with the index in each."""
        key = (str(name), self.checked(world))
        if key not in self._found:
            places = np.array(self.by_name[full_name(name, self.by_name, self.noun)])
            if world != "all":
                places = places[np.isin(self.world_of[places], (world, -1))]
            if len(places) == 0 or len(set(self.world_of[places])) < len(places):
                how_many = "No" if len(places) == 0 else "More than one"
                raise SceneError(
                    f"{how_many} {self.noun} in world {world} is labelled {shown(name)}. Give each its own label."
                )
            self._found[key] = places if world == "all" else int(places[0])
        return self._found[key]

    def find_in(self, name: str, worlds: Indices) -> Indices:
        """The index in each of those. With all of the worlds, it is in each that has the name."""
        if len(worlds) == 1:
            return np.array([self.find(name, int(worlds[0]))])
        places = self.find(name, "all")
        if len(places) == self.worlds:
            return np.asarray(places[worlds])
        return np.array(places if len(worlds) == self.worlds else [self.find(name, each) for each in worlds], np.intp)

    def chosen(self, world: Any) -> Indices:
        """The numbers of the worlds that a number, a list, a mask or "all" stands for."""
        if isinstance(world, str | int | np.integer | None) and not isinstance(world, bool):
            return np.arange(self.worlds) if self.checked(world) == "all" else np.array([world], np.intp)
        try:
            given = np.asarray(world)
        except ValueError:
            given = np.zeros(())
        if given.dtype == bool and given.shape == (self.worlds,):
            return np.flatnonzero(given)
        is_list = given.ndim == 1 and (given.dtype.kind in "iu" or not given.size)
        if is_list and ((given >= 0) & (given < self.worlds)).all() and len(np.unique(given)) == len(given):
            return given.astype(np.intp)
        raise SceneError(
            f"world must be a number from 0 to {self.worlds - 1}, a list of such numbers without repeats, a mask of "
            f"{self.worlds} booleans, or 'all'; got {shown(world)}."
        )

    def checked(self, world: object) -> WorldIndex:
        if isinstance(world, int | np.integer) and 0 <= world < self.worlds:
            return int(world)
        if isinstance(world, str) and world == "all":
            return "all"
        raise SceneError(f"world must be a number from 0 to {self.worlds - 1}, or 'all'; got {shown(world)}.")


@dataclass(frozen=True)
class Joints:
    """The joints that carry a body. Coordinates are laid out as in Newton's `joint_q` and `joint_qd`."""

    name_index: NameIndex  # Each joint, and after them each named axis of a compound joint.
    joint: Indices  # For each entry of `name_index`: its joint,
    axis: Indices  # and its one axis, or −1 for a joint that has none or several.
    parent: Indices  # From here on, for each joint.
    child: Indices
    parent_frame: Floats
    child_frame: Floats
    q_start: Indices
    qd_start: Indices
    linear_axes: Indices
    angular_axes: Indices
    is_ball: NDArray[np.bool_]
    directions: Floats  # For each degree of freedom, as are the two gains.
    kp: Floats
    kd: Floats

    def places(self, axis: str) -> tuple[Indices, Indices]:
        """Of an axis in each world: in `joint_q`, and in `joint_qd`."""
        entries = self.name_index.find(axis, "all")
        joint, within = self.joint[entries], self.axis[entries]
        return self.q_start[joint] + within, self.qd_start[joint] + within

    @functools.cached_property
    def axis_names(self) -> tuple[str, ...]:
        """Of the hinges, sliders and compound joints' axes, in the order of their coordinates."""
        firsts = {name: own[0] for name, own in self.name_index.by_name.items() if self.axis[own[0]] >= 0}
        return tuple(sorted(firsts, key=lambda name: (self.joint[firsts[name]], self.axis[firsts[name]])))

    @functools.cached_property
    def axis_entries(self) -> Indices:
        """(worlds, axes)"""
        columns = [self.name_index.find(name, "all") for name in self.axis_names]
        if any(len(column) != self.name_index.worlds for column in columns):
            raise SceneError("The worlds have different joints, so those make no one array. Use their names.")
        return np.array(columns, np.intp).reshape(-1, self.name_index.worlds).T

    def axis_places(self, starts: Indices) -> Indices:
        """(worlds, axes): in `joint_q` or in `joint_qd`, given the joints' starts in that."""
        return starts[self.joint[self.axis_entries]] + self.axis[self.axis_entries]


@dataclass(frozen=True)
class Piece:
    """A cloth, a soft body or a liquid."""

    thing: Deformable
    lattice: Lattice
    body: int  # Has no shape, and marks its centre of mass.
    span: slice  # Its part of the trajectory's points.


@dataclass(frozen=True)
class Chain:
    """A rod's segments, from its start."""

    bodies: list[str]
    half_lengths: NDArray[np.float64]
    rotations: NDArray[np.float64]  # At rest.
    clamp: Clamp | None


def chains_of(contents: Contents) -> dict[str, Chain]:
    return {
        rod.name: Chain(
            rod.bodies,
            np.array([contents.bodies[name].geoms[0].size[1] for name in rod.bodies]),
            np.array([contents.bodies[name].pose[3:] for name in rod.bodies]),
            rod.clamp,
        )
        for rod in contents.rods.values()
    }


@dataclass(frozen=True)
class Layout:
    """What changes only by a reset or an edit. The first axis of an array is the body."""

    bodies: NameIndex
    mass: Floats
    inertia: Floats  # (bodies, 3, 3), about the centre of mass, in the body's frame
    center_of_mass: Floats  # in the body's frame
    gravity: Floats  # of the body's world
    is_kinematic: NDArray[np.bool_]
    joints: Joints
    shape_body: Indices  # For each shape; −1 is the world.
    shapes: Callable[[], list[Shape]]  # Only a replay needs them.
    randomized: Mapping[tuple[str | None, str], NDArray[Any]]
    # Without these, the health checks take the drawn shapes for colliders, and know of no limits or springs.
    colliders: Callable[[], Colliders] | None = None
    mechanism: Callable[[], Mechanism] | None = None
    parts: Callable[[], Parts] | None = None
    drawing: Callable[[], Drawing] | None = None  # Of a user's own model, whose looks no scene holds.
    tethers: tuple[PlacedTether, ...] = ()
    rods: Mapping[str, Chain] = field(default_factory=dict)
    deformables: Mapping[str, Piece] = field(default_factory=dict)


def _absent() -> Floats:
    return np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class Trajectory:
    """The start and each step that was kept, along the first axis. Without joints, their arrays are empty."""

    time: NDArray[np.float64]
    poses: Floats  # position, quaternion
    twists: Floats  # velocity of the centre of mass, spin
    contact_forces: Floats
    penetrations: Floats
    awake: NDArray[np.bool_]
    joint_q: Floats
    joint_qd: Floats
    joint_wrenches: Floats  # On each body from its parent: force, and torque about its centre of mass.
    overflowed: NDArray[np.bool_]  # Whether this step, or one before it, dropped contacts or rows.
    pair_contacts: NDArray[Any] = field(default_factory=_absent)  # As `pair_contacts.py` packs them.
    # For each degree of freedom, in the step that ended here: its position and velocity targets, and its effort.
    joint_commands: Floats = field(default_factory=_absent)
    # What each sample's step started from, where there are joints and that is not the sample before.
    poses_before: Floats = field(default_factory=_absent)
    joint_q_before: Floats = field(default_factory=_absent)
    points: Floats = field(default_factory=_absent)  # Of all deformables. Then, for each of those:
    point_depths: Floats = field(default_factory=_absent)  # its deepest point inside a rigid shape,
    point_crossings: Floats = field(default_factory=_absent)  # how many of its points went through one,
    point_energies: Floats = field(default_factory=_absent)  # and its kinetic and potential energy.
    point_reactions: Floats = field(default_factory=_absent)  # Their part of `contact_forces`, by body.


@dataclass(frozen=True)
class Contacts:
    """The contacts that overlapped or pushed, step after step. Step n's are found in sample n of the trajectory."""

    counts: Indices  # For each step, how many are kept,
    is_whole: NDArray[np.bool_]  # and whether that is all of them.
    shapes: Indices  # (contacts, 2)
    points: Floats
    normals: Floats  # From the first shape to the second.
    forces: Floats  # On the second.
    distances: Floats

    @functools.cached_property
    def steps(self) -> Indices:
        return np.repeat(np.arange(len(self.counts)), self.counts)


@dataclass(frozen=True)
class Outcome:
    layout: Layout
    trajectory: Trajectory
    contacts: Contacts
    settings: EngineSettings  # with the capacities that were used
    device_name: str
    wall_seconds: float
    watermarks: Mapping[str, int]
    notes: tuple[Note, ...]
    changes: tuple[Change, ...] = field(default=(), kw_only=True)  # `layout` is as the last of them left it.
