"""The replay format, declared once for the reader and the writer. `site/replays.md` describes it."""

import json
import math
import numbers
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    AfterValidator,
    Field,
    ModelWrapValidatorHandler,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from steelviz_replay.arrays import PackedFloats
from steelviz_replay.deformables import ParticleGroup, Rod
from steelviz_replay.errors import ReplayError, SteelvizError, shown
from steelviz_replay.files import PathLike, write_atomically
from steelviz_replay.fixtures import Conveyor, Tether
from steelviz_replay.joints import Joints
from steelviz_replay.opening import Opening
from steelviz_replay.record import (
    IF_GIVEN,
    Anything,
    Color,
    Count,
    Finite,
    InconsistentError,
    Items,
    Record,
    Whole,
    check_length,
    check_times,
    shaped,
)
from steelviz_replay.states import MAX_NUMBERS, States
from steelviz_replay.structure import Structure
from steelviz_replay.visuals import Assets, Visual, assets_of, bind_assets, check_assets, check_visuals

FORMAT = 1
MIN_FPS, MAX_FPS = 0.001, 10_000  # That can be asked for. A file may have a program's own, beyond these.
MAX_MEGABYTES = 512
MAX_OWN_MEGABYTES = 2048  # Of a file that we wrote. It is mostly packed numbers, which take little memory to parse.
OWN_START = b'{"format":'
MAX_VARIANTS = 1000
MAX_BODIES = 1_000_000
MAX_STEPS = 10_000_001  # With the start.
MAX_UNPACKED = 400_000_000  # Numbers, in the tables and series of all variants.
METRIC_DECIMALS = 5
_FEWER = "Record fewer or shorter runs in one file."


class TooLargeError(ReplayError):
    """A replay that is past one of the limits."""


class ShapeType(IntEnum):
    """The values of a shape's `t`, which are those of `newton.GeoType`."""

    PLANE = 1
    SPHERE = 3
    CAPSULE = 4
    ELLIPSOID = 5
    CYLINDER = 6
    BOX = 7
    MESH = 8
    CONE = 9
    CONVEX_MESH = 10


MESH_TYPES = (ShapeType.MESH, ShapeType.CONVEX_MESH)
_SIZES_NEEDED = {
    ShapeType.SPHERE: 1,
    **dict.fromkeys((ShapeType.PLANE, ShapeType.CAPSULE, ShapeType.CYLINDER, ShapeType.CONE), 2),
}


def _finite_or_none(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


Rate = Annotated[Finite, Field(ge=1e-9, le=1e9), PlainSerializer(lambda fps: int(fps) if fps % 1 == 0 else fps)]
Coordinate = Annotated[Finite, Field(ge=-1e30, le=1e30)]
MetricValue = Annotated[float | None, AfterValidator(_finite_or_none)]


def _check_triangles(key: str, indices: list[int], points: int) -> None:
    if len(indices) % 3:
        raise InconsistentError(key, f"has {len(indices)} entries, which is not three to a triangle")
    if indices and max(indices) >= points:
        raise InconsistentError(key, f"refers to point {max(indices)}, but there are only {points}")


class Shape(Record):
    """Type `t` of size `s`, at pose `x` in body `b` (−1 is the world). Meshes add `v` and `i`."""

    b: Annotated[Whole, Field(ge=-1)]
    t: Whole
    s: Annotated[Items[Coordinate], Field(max_length=3)]
    x: Annotated[Items[Coordinate], Field(min_length=7, max_length=7)]
    v: Items[Coordinate] | None = Field(default=None, exclude_if=lambda v: v is None)
    i: Items[Count] | None = Field(default=None, exclude_if=lambda i: i is None)
    # Format 1 adds a colour, and the world that the shape is in where there are several.
    c: Color | None = Field(default=None, exclude_if=lambda c: c is None)
    w: Annotated[Count, Field(lt=MAX_BODIES)] | None = Field(default=None, exclude_if=lambda w: w is None)
    g: bool = Field(default=False, exclude_if=lambda g: not g)  # Whether it is terrain.
    hidden: bool = Field(default=False, exclude_if=lambda hidden: not hidden)  # Visuals are drawn in its place.
    collides: bool = Field(default=True, exclude_if=lambda collides: collides)  # Said only of hidden ones.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.t not in tuple(ShapeType):
            known = ", ".join(f"{kind.value} ({kind.name.lower()})" for kind in ShapeType)
            raise InconsistentError("t", f"is {self.t}, which is none of {known}")
        kind = ShapeType(self.t)
        if len(self.s) < _SIZES_NEEDED.get(kind, 3):
            raise InconsistentError("s", f"has too few numbers for a {kind.name.lower()}")
        if kind in MESH_TYPES:
            if self.v is None or self.i is None:
                raise InconsistentError("v" if self.v is None else "i", "is missing, and a mesh needs it")
            if len(self.v) % 3:
                raise InconsistentError("v", f"has {len(self.v)} numbers, which is not three to a point")
            _check_triangles("i", self.i, len(self.v) // 3)
        return self


class Particles(Record):
    """Points that move on their own. `frames` is (frames, count, 3), in metres."""

    count: Count
    frames: PackedFloats
    radius: Annotated[Coordinate, Field(ge=0)]
    tris: Items[Count] | None = None
    groups: Items[ParticleGroup] = Field(default=[], exclude_if=lambda groups: not groups)  # Format 1 adds this.


class Steps(Record):
    """Unrounded series with `count` samples, `dt` seconds apart: the start, then every solver step."""

    dt: Annotated[Finite, Field(ge=1e-9, le=1e9)]
    count: Annotated[Count, Field(le=MAX_STEPS)]
    metric: dict[str, PackedFloats]
    time: PackedFloats | None = None  # Where steps differ in length.
    analytic: dict[str, PackedFloats] = {}  # What theory gives for a metric: one number, or one for each sample.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.time is not None:
            shaped("time", self.time, samples=self.count)
            check_times("time", self.time)
        for name, series in self.metric.items():
            shaped(f"metric.{name}", series, samples=self.count)
        for name, series in self.analytic.items():
            shaped(f"analytic.{name}", series, samples=1 if series.size == 1 else self.count)
        return self


class Event(Record):
    """A mark on the timeline. `body` is an index."""

    time: Annotated[Finite, Field(ge=0)]
    label: str
    body: Count | None = None
    fault: bool = True
    # Of a health check's finding:
    symptom: str | None = None
    value: Finite | None = None
    unit: str | None = None
    world: Annotated[Count | None, IF_GIVEN] = None
    joint: Annotated[str | None, IF_GIVEN] = None
    cause: Annotated[str | None, IF_GIVEN] = None
    worlds: Annotated[Items[Count] | None, IF_GIVEN] = None  # All that have this kind of fault, marked or not.


class Variant(Record):
    """One run. `poses` is (frames, bodies, 7): a position in metres, then a quaternion xyzw."""

    label: str
    fps: Rate
    ghost: bool
    slot: Count | None = None
    scene: str | None = None
    bodies: Annotated[Count, Field(le=MAX_BODIES)]
    frames: Count
    poses: PackedFloats
    shapes: Items[Shape]
    metric: Items[dict[str, MetricValue]]
    awake: Items[Items[Annotated[Whole, Field(ge=0, le=1)]]] | None = None
    particles: Particles | None = None
    wall_s: Finite
    overflow: bool
    # Format 1 adds:
    body_names: Items[str] | None = None
    body_masses: Items[MetricValue] | None = None
    units: dict[str, str] = {}
    settings: dict[str, Anything] | None = None
    parameters: dict[str, Anything] = {}
    notes: Items[str] = []
    steps: Steps | None = None
    states: States | None = None
    events: Items[Event] = []
    rods: Items[Rod] = Field(default=[], exclude_if=lambda rods: not rods)
    tethers: Items[Tether] = Field(default=[], exclude_if=lambda tethers: not tethers)
    conveyors: Items[Conveyor] = Field(default=[], exclude_if=lambda conveyors: not conveyors)
    visuals: Items[Visual] = Field(default=[], exclude_if=lambda visuals: not visuals)
    structure: Annotated[Structure | None, IF_GIVEN] = None
    # Of a recorded program. No health check has seen its `frame_states`, as they have the `states` of a run.
    body_worlds: Annotated[Items[Annotated[Count, Field(lt=MAX_BODIES)] | None] | None, IF_GIVEN] = None
    joints: Annotated[Joints | None, IF_GIVEN] = None
    frame_states: Annotated[States | None, IF_GIVEN] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.poses = shaped("poses", self.poses, frames=self.frames, bodies=self.bodies, values=7)
        check_length("metric", self.metric, "frames", self.frames)
        for key in ("shapes", "tethers", "conveyors"):
            for index, item in enumerate(getattr(self, key)):
                if item.b >= self.bodies:
                    raise InconsistentError(f"{key}[{index}].b", f"is {item.b}, but 'bodies' is {self.bodies}")
        check_visuals(self.visuals, self.bodies)
        for index, event in enumerate(self.events):
            if event.body is not None and event.body >= self.bodies:
                raise InconsistentError(f"events[{index}].body", f"is {event.body}, but 'bodies' is {self.bodies}")
        for key in ("body_names", "body_masses", "body_worlds"):
            if getattr(self, key) is not None:
                check_length(key, getattr(self, key), "bodies", self.bodies)
        for key in self.tables() if not self.frames else ():
            raise InconsistentError(key, "is given, but 'frames' is 0")
        if (joints := self.joints) is not None:
            sizes = {"frames": self.frames, "axes": len(joints.names)}
            joints.positions = shaped("joints.positions", joints.positions, **sizes)
            joints.velocities = shaped("joints.velocities", joints.velocities, **sizes)
            if max(joints.bodies, default=-1) >= self.bodies:
                raise InconsistentError("joints.bodies", f"has {max(joints.bodies)}, but 'bodies' is {self.bodies}")
        if self.awake is not None:
            check_length("awake", self.awake, "frames", self.frames)
            for frame, flags in enumerate(self.awake):
                check_length(f"awake[{frame}]", flags, "bodies", self.bodies)
        if (cloud := self.particles) is not None:
            axes = {"frames": self.frames, "particles": cloud.count, "values": 3}
            cloud.frames = shaped("particles.frames", cloud.frames, **axes)
            _check_triangles("particles.tris", cloud.tris or [], cloud.count)
            if cloud.groups and (total := sum(group.count for group in cloud.groups)) != cloud.count:
                raise InconsistentError("particles.groups", f"count {total} particles, but 'count' is {cloud.count}")
        capsules = {shape.b for shape in self.shapes if shape.t == ShapeType.CAPSULE} if self.rods else set()
        for index, rod in enumerate(self.rods):
            if not capsules.issuperset(rod.bodies):
                raise InconsistentError(f"rods[{index}].bodies", "names a body that has no capsule")
        return self

    def tables(self) -> dict[str, States]:
        """By key, those of `states` and `frame_states` that it has."""
        return {key: each for key in ("states", "frame_states") if (each := getattr(self, key)) is not None}

    def __repr__(self) -> str:
        return f"<Variant {self.label!r}: {self.bodies} bodies, {self.frames} frames>"

    __str__ = __repr__


class Replay(Record):
    """A recording of one or more runs, its `variants`, and of where they came from."""

    format: Count = 0
    script: str
    script_sha256: str
    newton_commit: str | None = None
    newton_version: str
    warp_version: str
    gpu: str
    fps: Rate
    variants: Items[Variant]
    # Format 1 adds:
    opening: Opening = Opening()
    code_sha256: str | None = None
    claims: Items[dict[str, Anything]] = []
    # What a watch adds, so that it can be run again.
    incident: dict[str, Anything] | None = Field(default=None, exclude_if=lambda incident: incident is None)

    @model_validator(mode="wrap")
    @classmethod
    def _bind(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """A file's meshes and textures go to the visuals that name them, and are gathered from those again."""
        if not isinstance(data, dict):
            return validate(data)
        assets = Assets.model_validate({key: data[key] for key in Assets.model_fields if key in data})
        replay = validate({key: value for key, value in data.items() if key not in Assets.model_fields})
        check_assets(assets.meshes, assets.textures)
        for index, variant in enumerate(replay.variants):
            bind_assets(f"variants[{index}].visuals", variant.visuals, assets.meshes, assets.textures)
        return replay

    @model_serializer(mode="wrap")
    def _with_assets(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {**dump(self), **assets_of(each for variant in self.variants for each in variant.visuals)}

    def to_json(self) -> str:
        """The replay's file, always in the newest format."""
        check_size(self, "This replay", is_to_be_saved=True)  # Or it could not be opened again.
        text = json.dumps(self.model_dump() | {"format": FORMAT}, separators=(",", ":"), allow_nan=False)
        if len(text) >= MAX_OWN_MEGABYTES * 2**20:
            excess = f"would take {len(text) // 2**20:,} MB, past the limit of {MAX_OWN_MEGABYTES:,} MB"
            raise TooLargeError(f"This replay {excess}. {_FEWER}")
        return text

    def save(self, path: PathLike) -> Path:
        """Write the replay as JSON, and return its path."""
        return write_atomically(path, self.to_json() + "\n")

    def __repr__(self) -> str:
        return f"<Replay of {', '.join(repr(variant.label) for variant in self.variants) or 'nothing'}>"

    __str__ = __repr__


def check_size(replay: Replay, subject: str, *, is_to_be_saved: bool = False) -> None:
    """Deflated tables and series with gaps take far more memory than their text does."""
    if len(replay.variants) > MAX_VARIANTS:
        excess = f"has {len(replay.variants):,} variants, past the limit of {MAX_VARIANTS:,}"
    elif (count := sum(map(_unpacked_numbers, replay.variants))) > MAX_UNPACKED:
        excess = f"would unpack to {count:,} numbers, past the limit of {MAX_UNPACKED:,}"
    elif is_to_be_saved and (count := _largest_table(replay)) > MAX_NUMBERS:
        excess = f"has a table of {count:,} numbers, past the limit of {MAX_NUMBERS:,}"
    else:
        return
    raise TooLargeError(f"{subject} {excess}. {_FEWER}")


def _largest_table(replay: Replay) -> int:
    return max((math.prod(shape) for variant in replay.variants for shape in _table_shapes(variant)), default=0)


def _table_shapes(variant: Variant) -> list[tuple[int, ...]]:
    tables = [shape for each in variant.tables().values() for shape in each.table_shapes(variant.bodies).values()]
    tables += variant.structure.table_shapes(variant.bodies).values() if variant.structure else ()
    return tables


def _unpacked_numbers(variant: Variant) -> int:
    series = variant.frames * len(set().union(*variant.metric))
    times = 8 * variant.steps.count if variant.steps else 0  # The player keeps several lists of them.
    return sum(map(math.prod, _table_shapes(variant))) + series + times


def rounded_metrics(values: dict[str, float]) -> dict[str, float | None]:
    """One frame's metrics as the format keeps them: five decimals, and null where not finite."""
    return {name: _finite_or_none(round(value, METRIC_DECIMALS)) for name, value in values.items()}


def nearest_samples(times: NDArray[Any], wanted: NDArray[Any]) -> NDArray[np.intp]:
    """For each of `wanted`, the index of the nearest of the rising `times`."""
    return np.asarray(np.rint(np.interp(wanted, times, np.arange(len(times)))), dtype=np.intp)


def checked_fps(fps: object) -> float:
    if not (isinstance(fps, numbers.Real) and MIN_FPS <= float(fps) <= MAX_FPS):
        raise SteelvizError(f"fps must be a number from {MIN_FPS} to {MAX_FPS:,}; got {shown(fps)}.")
    return float(fps)


def frame_count(seconds: float, fps: float) -> int:
    """How many frames cover `seconds`, the one at time zero included."""
    return round(seconds * fps) + 1
