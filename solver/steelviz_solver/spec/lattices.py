"""Cloth, soft bodies and liquids, cut into points."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import rotate, transform
from steelviz_solver.spec.deformable_data import Cloth, Deformable, Liquid, Pour, SoftBody

WATER_DENSITY = 1000.0
_SKIN = 0.005  # A soft body's points lie this share of its least extent inside its surface.
_NUMBERS_AT_ONCE = 2_000_000
_JITTER = 0.2  # Of the spacing. Particles in perfect columns would stand on each other, and not flow.


@dataclass(frozen=True)
class Lattice:
    """In the world's frame, at the start."""

    points: Array
    velocities: Array
    masses: Array
    radius: float  # How far from a point its material reaches.
    triangles: Array = field(default_factory=lambda: np.zeros((0, 3), int))  # The surface.
    tetrahedra: Array = field(default_factory=lambda: np.zeros((0, 4), int))
    pinned: Array = field(default_factory=lambda: np.zeros(0, int))
    births: Array | None = None  # When each point of a pour appears [s].

    def stretch(self, points: Array) -> Array:
        """For each row of `points`, how much longer than at rest the most stretched edge is."""
        cells = self.tetrahedra if len(self.tetrahedra) else self.triangles
        pairs = cells[:, list(itertools.combinations(range(cells.shape[1]), 2))].reshape(-1, 2)
        first, second = np.unique(np.sort(pairs), axis=0).T
        at_rest = np.linalg.norm(self.points[first] - self.points[second], axis=-1)
        lengths = (np.linalg.norm(part[:, first] - part[:, second], axis=-1) for part in _in_parts(points))
        return np.concatenate([(each / at_rest).max(axis=1) - 1 for each in lengths])

    def swelling(self, points: Array) -> Array:
        """For each row of `points`, the volume over that at rest."""
        volumes = [_signed_volumes(part, self.tetrahedra).sum(axis=1) for part in _in_parts(points)]
        return np.asarray(np.concatenate(volumes) / _signed_volumes(self.points, self.tetrahedra).sum())


def volume_of(thing: Deformable) -> float:
    if isinstance(thing, Pour):
        return thing.volume
    if isinstance(thing, Cloth):
        return math.prod(thing.size) * thing.thickness
    return math.prod(thing.size) * {"box": 1, "cylinder": math.pi / 4, "sphere": math.pi / 6}[thing.shape]


def mass_of(thing: Deformable) -> float:
    return volume_of(thing) * (thing.material.density if isinstance(thing, Cloth | SoftBody) else WATER_DENSITY)


def cells_of(thing: Cloth | SoftBody) -> Array:
    if isinstance(thing, Cloth):
        return np.array(thing.cells)
    across = 6 if thing.shape == "sphere" else 4
    return np.asarray(np.clip(np.rint(across * np.divide(thing.size, math.prod(thing.size) ** (1 / 3))), 2, 24), int)


def least_cell_of(thing: Cloth | SoftBody) -> float:
    return float((thing.size / cells_of(thing)).min())


def point_count(thing: Deformable, spacing: float) -> int:
    """Without making them. For liquid at rest it is an estimate."""
    if isinstance(thing, Cloth | SoftBody):
        return int(np.prod(cells_of(thing) + 1))
    return round(volume_of(thing) / spacing**3)


def lattice_of(thing: Deformable, spacing: float) -> Lattice:
    """`spacing` is that of a liquid's particles."""
    if isinstance(thing, Cloth):
        return _sheet(thing)
    if isinstance(thing, SoftBody):
        return _solid(thing)
    return _pool(thing, spacing) if isinstance(thing, Liquid) else _stream(thing, spacing)


def _in_parts(points: Array) -> list[Array]:
    """A few steps at a time, because the edges of all steps would take ten times the run's memory."""
    return np.array_split(points, min(len(points), 1 + points.size // _NUMBERS_AT_ONCE))


def _signed_volumes(points: Array, tetrahedra: Array) -> Array:
    corners = points[..., tetrahedra, :]
    return np.asarray(np.linalg.det(corners[..., 1:, :] - corners[..., :1, :]) / 6)


def _simplices(cells: Array) -> tuple[Array, Array]:
    """Points from −1 to 1, and the triangles or tetrahedra between them.

    Each cell mirrors its neighbours, so that the whole leans no way.
    """
    axes = len(cells)
    points = np.indices(tuple(cells + 1)).reshape(axes, -1).T * 2 / cells - 1
    steps = np.eye(axes, dtype=int)
    paths = np.array([np.cumsum([0 * steps[0], *order], axis=0) for order in itertools.permutations(steps)])
    origins = np.indices(tuple(cells)).reshape(axes, -1).T[:, None, None]
    corners = (origins + (paths ^ (origins + cells // 2) % 2)).reshape(-1, axes + 1, axes)
    simplices = np.ravel_multi_index(tuple(np.moveaxis(corners, -1, 0)), tuple(cells + 1))
    backwards = np.linalg.det(corners[:, 1:] - corners[:, :1]) < 0
    simplices[backwards, :2] = simplices[backwards, 1::-1]
    return points, simplices


def _shares(cells: Array, sizes: Array) -> Array:
    """Each point's part of the whole, when each cell's size is split among its corners."""
    shares = np.bincount(cells.ravel(), np.repeat(sizes, cells.shape[1]))
    return np.asarray(shares / shares.sum())


def _sheet(cloth: Cloth) -> Lattice:
    unit, triangles = _simplices(cells_of(cloth))
    sides = {f"{sign}{axis}": unit[:, "xy".index(axis)] == int(f"{sign}1") for sign in "-+" for axis in "xy"}
    held = sides | {x + y: sides[x] & sides[y] for x in ("-x", "+x") for y in ("-y", "+y")}
    held["corners"] = (np.abs(unit) == 1).all(axis=1)
    pinned = np.flatnonzero(np.any([held[pin] for pin in cloth.pinned], axis=0))
    velocities = np.tile(cloth.velocity, (len(unit), 1))
    velocities[pinned] = 0
    return Lattice(
        points=transform(cloth.pose, np.column_stack([unit * cloth.size / 2, np.zeros(len(unit))])),
        velocities=velocities,
        masses=mass_of(cloth) * _shares(triangles, np.ones(len(triangles))),
        radius=cloth.thickness / 2,
        triangles=triangles,
        pinned=pinned,
    )


def _solid(body: SoftBody) -> Lattice:
    unit, tetrahedra = _simplices(cells_of(body))
    if body.shape == "sphere":  # Each cubic shell becomes a round one.
        unit = unit * (np.abs(unit).max(axis=1) / np.maximum(np.linalg.norm(unit, axis=1), 1e-9))[:, None]
    skin = _SKIN * min(body.size)
    arms = rotate(body.pose[3:], unit * (np.divide(body.size, 2) - skin))
    faces = tetrahedra[:, [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]].reshape(-1, 3)
    _, first, uses = np.unique(np.sort(faces), axis=0, return_index=True, return_counts=True)
    return Lattice(
        points=arms + body.pose[:3],
        velocities=body.velocity + np.cross(body.spin, arms),
        masses=mass_of(body) * _shares(tetrahedra, _signed_volumes(arms, tetrahedra)),
        radius=skin,
        triangles=faces[first[uses == 1]],
        tetrahedra=tetrahedra,
    )


def _pool(liquid: Liquid, spacing: float) -> Lattice:
    counts = np.maximum(np.rint(np.divide(liquid.size, spacing)), 1).astype(int)
    unit = (np.indices(tuple(counts)).reshape(3, -1).T + 0.5) * 2 / counts - 1
    if liquid.shape == "cylinder":
        unit = unit[np.hypot(unit[:, 0], unit[:, 1]) < 1]
    return _drops(liquid, unit * liquid.size / 2, spacing)


def _stream(pour: Pour, spacing: float) -> Lattice:
    """Layer after layer across the spout, whose area is the rate over the speed."""
    count = point_count(pour, spacing)
    in_layer = min(count, max(1, round(pour.rate / pour.speed / spacing**2)))
    side = 2 * math.ceil(math.sqrt(in_layer)) + 1
    grid = np.indices((side, side, 1)).reshape(3, -1).T - (side // 2, side // 2, 0)
    layer = grid[np.argsort((grid**2).sum(axis=1), kind="stable")[:in_layer]] * spacing
    order = np.arange(count)
    births = (order // in_layer + 0.5) * in_layer * pour.volume / count / pour.rate
    return _drops(pour, layer[order % in_layer], spacing, pour.speed, births)


def _drops(
    thing: Liquid | Pour, points: Array, spacing: float, speed: float = 0, births: Array | None = None
) -> Lattice:
    count = len(points)
    points = points + spacing * np.random.default_rng(0).uniform(-_JITTER, _JITTER, points.shape)
    return Lattice(
        points=transform(thing.pose, points),
        velocities=np.tile(rotate(thing.pose[3:], (0, 0, -speed)), (count, 1)),
        masses=np.full(count, mass_of(thing) / count),
        radius=(volume_of(thing) / count) ** (1 / 3) / 2,  # Newton takes a particle for a cube, twice this across.
        births=births,
    )
