"""A run or a replay as the checks see it. Arrays have the samples first, and then the bodies of all worlds."""

import copy
import functools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from steelviz_replay.model_structure import LIMIT_SWITCHES
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import transform
from steelviz_solver.health.contact_table import ContactTable
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.geometry import Geometry
from steelviz_solver.results.model_info import Mechanism
from steelviz_solver.results.trajectory import Joints, Layout, Trajectory
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.randomness import Drawn

_USUAL_GRAVITY, _USUAL_SIZE = 9.81, 0.1
_SWITCHES = LIMIT_SWITCHES | {"friction": "enable_joint_friction"}
_Derived = TypeVar("_Derived")


@dataclass
class Evidence:
    """Attributes:
    path: The samples up to the first that is not finite. `whole` has them all.
    dt: The solver's step, as far as it is known.
    settings: By key; empty where they are not known.
    solved: The engine's own contacts, if it reports them. Otherwise `measure` finds them from the shapes.
    pushed, teleported, steered: Whether something outside acted on a body in the step that ended in a sample.
    contents: The scene as it was run. It is empty for a replay, and for a `newton.ModelBuilder`.
    pulled: The bodies whose joints a tendon acts on, or an actuator that is no drive.
    gravcomp: For each body, the share of its weight that is taken off it.
    is_bare: Whether it is only a replay's frames, so that forces and drives are unknown.
    margin: A factor on the thresholds. Below 1, a fix has to pass them with room to spare.
    cut: If worlds were reset or edited on the way, this makes its `parts`. Only those can be checked.
    listed: How many of the first samples have all their contacts in `solved`. Later ones have each world's deepest.
    late_touches: For those later ones, the sample and the two bodies of each touch between bodies.
    is_start, first_poses: For a part, whether an episode starts with it, and the poses that the run started in.
    """

    layout: Layout
    whole: Trajectory
    geometry: Geometry
    dt: float
    settings: Mapping[str, Any]
    solved: ContactTable | None
    measure: Callable[["Evidence"], ContactTable]
    pushed: Array
    teleported: Array
    steered: Array
    links: Array  # (pairs, 2): bodies that a joint holds together.
    mechanism: Mechanism | None = None
    watermarks: Mapping[str, int] = field(default_factory=dict)
    pulled: Sequence[int] = ()
    gravcomp: Array | float = 0.0
    contents: Contents = field(default_factory=Contents)
    is_bare: bool = False
    margin: float = 1.0
    cut: Callable[["Evidence"], list["Part"]] | None = None
    is_start: bool = True
    first_poses: Array | None = None
    listed: int = sys.maxsize
    late_touches: Array = field(default_factory=lambda: np.zeros((0, 3), int))

    def __post_init__(self) -> None:
        whole = self.whole
        is_sound = np.isfinite(whole.poses.sum(axis=(1, 2)) + whole.twists.sum(axis=(1, 2)))
        self.samples = len(is_sound) if is_sound.all() else int(np.argmin(is_sound))
        arrays = {name: array for name, array in vars(whole).items() if isinstance(array, np.ndarray)}
        self.path = Trajectory(**vars(whole) | {name: array[: self.samples] for name, array in arrays.items()})
        self.time, self.names = self.path.time, self.layout.bodies.names
        self.is_dynamic = ~self.layout.is_kinematic
        strength = np.linalg.norm(self.layout.gravity, axis=-1)
        self.g = np.where(strength > 0, strength, _USUAL_GRAVITY)
        of, geometry = self.geometry.of, self.geometry
        own = np.flatnonzero((of.body >= 0) & geometry.is_known & ~geometry.is_plane)
        self.thickness, self.reach = np.zeros((2, len(self.names)))
        off_centre = np.linalg.norm(geometry.middle[own] - self.layout.center_of_mass[of.body[own]], axis=1)
        np.maximum.at(self.thickness, of.body[own], 2 * geometry.half[own].min(axis=1))
        np.maximum.at(self.reach, of.body[own], off_centre + geometry.radius[own])
        self.has_shape = self.reach > 0
        usual = np.median(self.reach[self.has_shape]) if self.has_shape.any() else _USUAL_SIZE
        self.reach[~self.has_shape] = self.thickness[~self.has_shape] = usual
        # The length that thresholds scale with. A sheet's thickness alone would make them absurd.
        self.size = np.maximum(self.thickness, 0.06 * self.reach)
        self._derived: dict[tuple[Any, ...], Any] = {}

    def derived(self, make: Callable[..., _Derived], *arguments: Any) -> _Derived:
        """`make(self, *arguments)`, worked out once for all the checks that share it."""
        if (key := (make, *arguments)) not in self._derived:
            self._derived[key] = make(self, *arguments)
        return self._derived[key]  # type: ignore[no-any-return]

    def tightened(self, margin: float) -> "Evidence":
        other = copy.copy(self)
        other.margin = margin
        return other

    @property
    def parts(self) -> list["Part"]:
        if self.cut:
            return [replace(each, evidence=each.evidence.tightened(self.margin)) for each in self.derived(self.cut)]
        worlds, bodies = np.arange(self.layout.bodies.worlds), np.arange(len(self.names))
        return [Part(self, worlds, bodies, 0.0, 0.0, self.layout.randomized)]

    def leaves_out(self, feature: str) -> bool:
        """Whether this run goes without the joints' "limits", "speed limits" or "friction", or without "tendons"."""
        is_lacking = self.mechanism is not None and feature in self.mechanism.lacks
        return is_lacking or not self.settings.get(_SWITCHES.get(feature, ""), True)

    def switch_of(self, feature: str) -> str | None:
        """The setting that would bring that in, if this engine has one."""
        return _SWITCHES[feature] if _SWITCHES.get(feature) in self.settings else None

    @functools.cached_property
    def centers(self) -> Array:
        poses, offsets = self.path.poses, self.layout.center_of_mass
        return (transform(poses, offsets) if offsets.any() else poses[..., :3]).astype(float)

    @functools.cached_property
    def motion(self) -> Array:
        """Velocity, then spin times reach: six speeds of the body's surface."""
        return np.asarray(self.path.twists * np.where(np.arange(6) < 3, 1, self.reach[:, None]).astype(np.float32))

    @functools.cached_property
    def speeds(self) -> Array:
        return np.asarray(np.sqrt(np.einsum("rbi,rbi->rb", self.motion, self.motion)))

    @functools.cached_property
    def contacts(self) -> ContactTable:
        """Less those between bodies that are welded together. Depths are the shapes' own, without their margins."""
        table, margins = self.solved if self.solved is not None else self.measure(self), self.geometry.of.margin
        if self.solved is not None and margins is not None and margins.any():
            table = replace(table, depths=table.depths - margins[table.shapes].sum(axis=1))
        is_apart = np.not_equal(*self.assembly[table.bodies].T)
        return table if is_apart.all() else table.only(is_apart)

    @functools.cached_property
    def depths(self) -> Array:
        if self.contacts is self.solved:
            return self.path.penetrations
        depths = self.contacts.depths_by_body(len(self.whole.time), len(self.names))[: self.samples]
        if self.solved is None:
            return depths
        # The engine's own are kept for every body, and its single contacts only up to a limit.
        listed = self.solved.depths_by_body(len(self.whole.time), len(self.names))[: self.samples]
        is_unlisted = self.path.penetrations > listed
        is_unlisted[-1], depths[-1] = False, depths[max(0, len(depths) - 2)]  # No step has the last sample's.
        return np.where(is_unlisted, self.path.penetrations, depths)

    @functools.cached_property
    def touching(self) -> Array:
        """Whether a body has a contact in a sample."""
        flags, late = np.zeros((len(self.whole.time), len(self.names) + 1), bool), slice(self.listed, None)
        flags[self.contacts.samples[:, None], self.contacts.bodies] = True
        flags[late, :-1] = self.whole.contact_forces[late].any(axis=-1) | (self.whole.penetrations[late] > 0)
        return flags[:, :-1]

    @functools.cached_property
    def assembly(self) -> Array:
        """For each body, and last for the world: the first of those that it is welded to."""
        joints, closures = self.layout.joints, self.mechanism.closures if self.mechanism else ()
        is_fixed = joints.linear_axes + joints.angular_axes == 0
        welds = [*zip(joints.parent[is_fixed], joints.child[is_fixed], strict=True)]
        welds += [(each.parent, each.child) for each in closures if each.is_weld]
        return _components(len(self.names) + 1, np.array(welds, int).reshape(-1, 2) % (len(self.names) + 1))

    @functools.cached_property
    def articulation(self) -> Array:
        """For each body, the first of those that joints tie it to."""
        return _components(len(self.names), self.links[(self.links >= 0).all(axis=1)])

    @functools.cached_property
    def is_mounted(self) -> Array:
        """For each body, whether joints tie it to the world."""
        return np.isin(self.articulation, self.articulation[self.links[self.links[:, 0] < 0, 1]])

    @functools.cached_property
    def island(self) -> Array:
        """For each body, the first of those that it is tied to or ever touches, directly or not."""
        count, bodies = len(self.names), self.contacts.bodies
        first, second = np.vstack([bodies[bodies.min(axis=1) >= 0], self.late_touches[:, 1:]]).T.astype(np.int64)
        joins = np.append(self.is_dynamic | self.speeds.any(axis=0), False)
        keys = np.unique((first * count + second)[joins[first] & joins[second]])
        tied = np.column_stack([np.arange(count), self.articulation])
        return _components(count, np.vstack([np.column_stack(np.divmod(keys, count)), tied]))

    @functools.cached_property
    def jolted(self) -> Array:
        """Whether a push, a new pose or a kinematic body acted on a body's island."""
        return self._spread((self.pushed | self.teleported)[: self.samples] | ((self.speeds > 0) & ~self.is_dynamic))

    @functools.cached_property
    def stirred(self) -> Array:
        """Whether that did, or a new target."""
        return np.asarray(self.jolted | self._spread(self.steered[: self.samples]))

    def _spread(self, own: Array) -> Array:
        return self.by_island(own)[:, self.island] > 0 if own.any() else own

    def by_island(self, values: Array) -> Array:
        """The sums over each island, in the column of its first body."""
        sums = np.zeros(values.shape)
        order = np.argsort(self.island, kind="stable")
        firsts, starts = np.unique(self.island[order], return_index=True)
        sums[:, firsts] = np.add.reduceat(values[:, order], starts, axis=1, dtype=float)
        return sums

    def samples_in(self, seconds: float, at_least: int) -> int:
        return max(at_least, round(seconds * (self.samples - 1) / (self.time[-1] or 1)))

    def windows(self, samples: int) -> Iterator[tuple[int, int]]:
        """First and last samples of stretches that overlap by half, the last of which ends with the run."""
        return ((last - samples, last) for last in range(self.samples - 1, samples - 1, -max(1, samples // 2)))

    def name_of(self, body: int) -> str:
        name_index = self.layout.bodies
        return repr(self.names[body]) + (f" in world {name_index.world_of[body]}" if name_index.worlds > 1 else "")

    def name_of_shape(self, shape: int) -> str:
        body, own = self.geometry.of.body[shape], self.geometry.of.names[shape]
        is_ground = body < 0 and self.geometry.is_plane[shape]
        return (
            "the ground"
            if is_ground
            else "the scenery"
            if own == "scenery"
            else repr(self.names[body] if body >= 0 else own)
        )

    def finding(
        self,
        body: int | None,
        sample: int,
        value: float,
        unit: str,
        message: str,
        *,
        joint: str | None = None,
        cause: str | None = None,
    ) -> Finding:
        """`Symptom.label` then gives it its symptom and its lesson."""
        name, index = (None, None) if body is None else (self.names[body], int(body))
        world = None if body is None else max(0, int(self.layout.bodies.world_of[body]))
        time, value = float(self.whole.time[sample]), float(f"{min(value, 1e300):.6g}")
        return Finding("", name, time, value, unit, message, 0, world, joint, cause, index)


@dataclass(frozen=True)
class Part:
    """Some worlds of a run, for a time in which none is reset or edited. Its evidence counts time from its own start.

    Attributes:
        bodies: Their places in the run.
        time, began: When it starts in the run, and when its episode did.
        drawn: For its worlds.
    """

    evidence: Evidence
    worlds: Array
    bodies: Array
    time: float
    began: float
    drawn: Drawn

    def in_the_run(self, finding: Finding) -> Finding:
        index = None if finding._index is None else int(self.bodies[finding._index])
        return replace(finding, time=self.time + finding.time, _index=index)


def links_of(joints: Joints, mechanism: Mechanism | None) -> Array:
    closed = [(closure.parent, closure.child) for closure in (mechanism.closures if mechanism else ())]
    child_at = dict(zip(joints.q_start, joints.child, strict=True))  # A fixed joint shares its start with the next.
    closed += [(child_at[each.leader], each.child) for each in (mechanism.couplings if mechanism else ())]
    return np.array([*zip(joints.parent, joints.child, strict=True), *closed], int).reshape(-1, 2)


def _components(count: int, pairs: Array) -> Array:
    labels = np.arange(count)
    while (labels[pairs[:, 0]] != labels[pairs[:, 1]]).any():
        lower = labels[pairs].min(axis=1)
        for ends in labels[pairs].T:
            np.minimum.at(labels, ends, lower)
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels


def stretches(flags: Array) -> Iterator[tuple[int, int]]:
    """The start of each unbroken stretch of true flags, and the sample after its end."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def worst(scores: Array) -> list[int]:
    """The places whose score is above 1, worst first."""
    places = np.flatnonzero(scores > 1)
    return list(map(int, places[np.argsort(-scores[places], kind="stable")]))
