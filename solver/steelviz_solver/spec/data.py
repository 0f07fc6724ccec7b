"""What a scene is made of: plain, frozen data that no engine owns. A scene file is these, as JSON."""

import itertools
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, InstanceOf, model_validator

from steelviz_replay.arrays import PackedFloats, PackedIndices
from steelviz_replay.looks import Look
from steelviz_replay.record import Color
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import MAX_KEYFRAMES, MAX_TERRAIN_POINTS
from steelviz_solver.core.rotations import IDENTITY_POSE, IDENTITY_QUAT
from steelviz_solver.spec.kinds import (
    ANY_CASE,
    Interval,
    Name,
    NonNegative,
    Number,
    Period,
    PoissonRatio,
    Pose,
    Positive,
    Quat,
    Share,
    Switch,
    Vector,
    Whole,
    ordered,
)

ZERO = (0.0, 0.0, 0.0)
GeomKind = Literal[
    "plane", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "cone", "convex_mesh", "heightfield"
]
JointKind = Literal["hinge", "slider", "ball", "fixed", "compound"]
TargetKind = Literal["position", "velocity", "effort"]
CommandKind = TargetKind | Literal["control"]
ActuatorKind = Literal["position", "velocity", "effort", "force"]
RandomField = Literal[
    "position",
    "x",
    "y",
    "z",
    "density",
    "mass",
    "mass_scale",
    "inertia_scale",
    "center_of_mass",
    "friction",
    "restitution",
    "kp",
    "kd",
    "gravity",
    "kp_scale",
    "kd_scale",
    "armature",
    "damping",
    "joint_friction",
    "effort_limit",
    "velocity_limit",
    "joint_position",
]
_Item = TypeVar("_Item")
Several = Annotated[tuple[_Item, ...], Field(fail_fast=True)]  # A million wrong items would make a million errors.
Index = Annotated[Whole, Field(ge=0, lt=2**31)]


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Mesh(Data):
    vertices: PackedFloats
    faces: PackedIndices

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.vertices.size % 3 or not np.isfinite(self.vertices).all():
            raise ValueError("must have three finite numbers for each vertex")
        if self.faces.size % 3 or not self.faces.size:
            raise ValueError("must have one face or more, with three corners each")
        if not 0 <= self.faces.min() <= self.faces.max() < self.vertices.size // 3:
            raise ValueError("has a face that refers to a vertex that it lacks")
        return self

    @property
    def points(self) -> Array:
        return self.vertices.reshape(-1, 3)

    @property
    def triangles(self) -> Array:
        return self.faces.reshape(-1, 3)


class HeightField(Data):
    """Heights on an even grid. A row of `columns` runs along x, and the rows follow each other in y."""

    columns: Annotated[Whole, Field(ge=2)]
    values: PackedFloats

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.values.size % self.columns or not 2 * self.columns <= self.values.size <= MAX_TERRAIN_POINTS:
            raise ValueError(f"must have two whole rows or more, and at most {MAX_TERRAIN_POINTS:,} 'values'")
        if not np.isfinite(self.values).all():
            raise ValueError("must have finite 'values'")
        return self

    @property
    def grid(self) -> Array:
        return self.values.reshape(-1, self.columns)


class Geom(Data):
    """One shape of a body. `size` is as in a replay: radii and half lengths, or a mesh's scale.

    A height field's `size` is its half lengths in x and y, and a factor on its heights. `surface_velocity` and
    `surface_spin` are how its surface moves while the shape does not, in its own frame and about its origin.

    Of two shapes that touch, the one with the higher `priority` decides the friction. Two of the same priority
    have the mean of their values, or none if both are `frictionless`.
    """

    name: Name | None = None
    kind: Annotated[GeomKind, ANY_CASE]
    size: Vector
    pose: Pose = IDENTITY_POSE
    mesh: Mesh | None = None
    heights: HeightField | None = None
    sdf: Switch = False
    density: NonNegative = 1000.0
    friction: NonNegative = 1.0
    priority: Annotated[Whole, Field(gt=-(2**31), lt=2**31)] = 0
    frictionless: Switch = False
    restitution: Share = 0.0
    color: Color | None = None
    contact_gap: NonNegative | None = None
    margin: NonNegative = 0.0
    collides: Switch = True
    group: Annotated[Whole, Field(gt=-(2**31), lt=2**31)] = 1
    surface_velocity: Vector = ZERO
    surface_spin: Vector = ZERO

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind.endswith("mesh") != (self.mesh is not None):
            raise ValueError("must have a 'mesh' if, and only if, it is of a mesh kind")
        if (self.kind == "heightfield") != (self.heights is not None):
            raise ValueError("must have 'heights' if, and only if, it is a heightfield")
        if self.is_conveyor and (self.kind in ("plane", "heightfield") or self.sdf):
            raise ValueError("cannot have a moving surface, since it is a plane, a heightfield or an SDF")
        needed = {"plane": 0, "sphere": 1, "capsule": 1, "cylinder": 2, "cone": 2}.get(self.kind, 3)
        if self.mesh is None and (min(self.size) < 0 or 0 in self.size[:needed]):
            raise ValueError("must have a positive 'size'")
        return self

    @property
    def is_conveyor(self) -> bool:
        return any(self.surface_velocity) or any(self.surface_spin)


class Site(Data):
    """A named frame on a body, which marks a ball of `radius` around it."""

    name: Name
    pose: Pose = IDENTITY_POSE
    radius: NonNegative = 0.0


class Inertial(Data):
    """Mass that a body has besides what its shapes' densities give. `inertia` is about `center`."""

    mass: NonNegative
    center: Vector
    inertia: tuple[Vector, Vector, Vector]


class Body(Data):
    """`pose` is at the start, in world 0. `shifts` moves it from there, world by world."""

    name: Name
    motion: Annotated[Literal["dynamic", "static", "kinematic"], ANY_CASE] = "dynamic"
    pose: Pose = IDENTITY_POSE
    shifts: Several[Vector] = ()
    velocity: Vector = ZERO
    spin: Vector = ZERO
    geoms: Several[Geom] = ()
    inertial: Inertial | None = None
    volume: Positive | None = None  # Of its material, where that is not the sum over its shapes.
    gravcomp: Number = 0.0  # The share of its weight that is taken off it.
    overrides: dict[str, Any] = {}  # Per-body settings, spelt as in a settings file.
    sites: Several[Site] = ()
    # Drawn in place of its shapes, and never simulated. A scene's file has them apart, as `visuals`.
    looks: Annotated[Several[InstanceOf[Look]], Field(exclude=True)] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.motion != "static" and any(geom.heights for geom in self.geoms):
            raise ValueError("must be static, since it has a heightfield")
        return self


class Axis(Data):
    """One degree of freedom of a joint. Lengths are in metres and angles in radians."""

    name: Name | None = None
    linear: Switch = False
    direction: Vector
    position: Number = 0.0
    velocity: Number = 0.0
    limits: Interval | None = None
    velocity_limit: NonNegative | None = None
    kp: NonNegative = 0.0
    kd: NonNegative = 0.0
    target: Number = 0.0
    target_velocity: Number = 0.0
    effort: Number = 0.0
    effort_limit: NonNegative | None = None
    stiffness: NonNegative = 0.0
    rest: Number = 0.0
    damping: NonNegative = 0.0
    armature: NonNegative = 0.0
    friction: NonNegative = 0.0


class Joint(Data):
    """A `parent` of None is the world. A compound joint has its linear axes first; a ball starts at `turn`."""

    name: Name
    kind: Annotated[JointKind, ANY_CASE]
    parent: Name | None
    child: Name
    parent_frame: Pose
    child_frame: Pose
    axes: Several[Axis] = ()
    turn: Quat = IDENTITY_QUAT
    collide: Switch = False
    closes_loop: Switch = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        linear = [axis.linear for axis in self.axes]
        fitting = {"hinge": [False], "slider": [True], "ball": [False] * 3, "fixed": []}
        compound = sorted(linear, reverse=True) if max(linear.count(True), linear.count(False)) <= 3 else None
        if linear != fitting.get(self.kind, compound) or not all(any(axis.direction) for axis in self.axes):
            raise ValueError(f"has 'axes' that do not fit a {self.kind} joint")
        return self


class Tether(Data):
    """Keeps the distance from `anchor`, in the world, to `point`, in a free body's frame, within `limits`."""

    name: Name
    body: Name
    anchor: Vector
    point: Vector = ZERO
    limits: Annotated[tuple[NonNegative, Positive], AfterValidator(ordered)]


class Mimic(Data):
    """follower = offset + ratio × leader."""

    name: Name
    follower: Name
    leader: Name
    ratio: Number
    offset: Number


class Transmission(Data):
    """Something whose length is `offset` plus the sum, over some axes, of their positions times their `ratios`."""

    name: Name
    ratios: Annotated[Several[tuple[Name, Number]], Field(min_length=1)]
    offset: Number = 0.0


class Actuator(Transmission):
    """Its force is gain × activation + bias. Each of those two is a constant, a factor on length and one on speed.

    The activation is the control, or follows it by the `dynamics`. One of the `kind` "force" is applied as that.
    The others give one axis a target of their kind, and that axis's own gains and effort limit act.

    A force with an `update_period` stands for a controller in a user's own loop. It is worked out that often, or in
    each step for 0, and held in between. Nothing is done to keep it stable.
    """

    kind: Annotated[ActuatorKind, ANY_CASE]
    gain: Vector = (1.0, 0.0, 0.0)
    bias: Vector = ZERO
    control: Number = 0.0
    control_range: Interval | None = None
    force_range: Interval | None = None
    dynamics: Annotated[Literal["none", "filter", "integrator"], ANY_CASE] = "none"
    time_constant: Positive = 1.0
    activation: Number = 0.0
    activation_range: Interval | None = None
    update_period: NonNegative | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        _, stiffness, damping = (-part for part in self.bias)
        fits = {
            "position": stiffness > 0 and damping >= 0,
            "velocity": stiffness == 0 and damping > 0,
            "effort": stiffness == damping == 0,
        }
        is_simple = len(self.ratios) == 1 and abs(self.ratios[0][1]) > 1e-12 and not any(self.gain[1:])
        if self.kind != "force" and not (is_simple and fits[self.kind]):
            raise ValueError(f"has 'ratios', a 'gain' or a 'bias' that do not fit the kind {self.kind!r}")
        if self.kind != "force" and self.update_period is not None:
            raise ValueError("has an 'update_period', which only the kind 'force' takes")
        return self


class Tendon(Transmission):
    """Its spring is slack within `rest`. Its `limits` act when joint limits do; a `locked` one has the length 0."""

    stiffness: NonNegative = 0.0
    rest: Interval = (0.0, 0.0)
    damping: NonNegative = 0.0
    limits: Interval | None = None
    locked: Switch = False


class Omission(Data):
    """What a file has and no run does, as far as the health checks need it to tell whether that matters.

    A spatial "tendon" runs through `points` on `bodies`. A "ball limit" is on the joint that carries its one body.
    """

    kind: Literal["tendon", "ball limit", "actuator", "equality", "fluid"]
    name: Name
    line: str
    bodies: Several[Name | None] = ()
    points: Several[Vector] = ()
    limits: Interval | None = None
    stiffness: NonNegative = 0.0
    rest: Interval = (0.0, 0.0)
    density: NonNegative = 0.0
    viscosity: NonNegative = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "tendon" and len(self.points) != len(self.bodies):
            raise ValueError("must have one of 'points' for each of its 'bodies'")
        return self


class Track(Data):
    """Keyframes of one quantity of an axis, an actuator or a body. They hold before the first and after the last."""

    of: Name
    quantity: CommandKind | Literal["pos", "quat_xyzw", "force", "torque"]
    times: Annotated[Several[NonNegative], Field(min_length=1, max_length=MAX_KEYFRAMES)]
    values: Several[Several[Number]]
    sampled: Switch = False  # From a function, which would have gone on after the last keyframe.

    @model_validator(mode="after")
    def _check(self) -> Self:
        width = {"pos": 3, "force": 3, "torque": 3, "quat_xyzw": 4}.get(self.quantity, 1)
        if len(self.values) != len(self.times) or any(len(value) != width for value in self.values):
            raise ValueError(f"must have {width} number(s) in 'values' for each of its 'times'")
        if any(later <= earlier for earlier, later in itertools.pairwise(self.times)):
            raise ValueError("must have rising 'times'")
        if width == 4 and not np.allclose(np.linalg.norm(self.values, axis=1), 1, atol=1e-3):
            raise ValueError("must have quaternions of length 1")
        return self


class Push(Data):
    """A number for `force` is a strength, in a level direction that is drawn for each push and world."""

    body: Name
    force: Vector | Positive
    every: Period
    duration: Positive


class Randomization(Data):
    """`name` may be a pattern. Its parts share one draw in a world, unless `each` has its own."""

    name: Name | None
    field: RandomField
    low: Vector | Number
    high: Vector | Number
    when: Literal["build", "reset"]
    each: Switch = False


class PairFriction(Data):
    first: Name
    second: Name
    mu: NonNegative


class Material(Data):
    density: Positive = 1000.0
    friction: NonNegative = 1.0
    restitution: Share = 0.0
    youngs_modulus: Positive = 1e9
    poisson_ratio: PoissonRatio = 0.3

    @property
    def lame(self) -> tuple[float, float]:
        """Lamé's μ and λ [Pa]."""
        shear = self.youngs_modulus / (2 + 2 * self.poisson_ratio)
        return shear, 2 * shear * self.poisson_ratio / (1 - 2 * self.poisson_ratio)


GeomReference = tuple[Name, Index]


class ContactPair(Data):
    """Two shapes that have a friction of their own with each other."""

    first: GeomReference
    second: GeomReference
    friction: NonNegative
