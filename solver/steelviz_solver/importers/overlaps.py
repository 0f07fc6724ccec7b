"""Links that overlap as their file builds them. A URDF has no way to say that two links never collide."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import compose, rotate
from steelviz_solver.importers.welds import exclude
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Geom

Poses = Mapping[str, tuple[float, ...]]
_SKIN = 2e-4  # Taken off each shape, so that two which only touch do not overlap [m].
_MOST_SHAPES, _MOST_PAIRS, _MOST_NAMED = 2000, 20_000, 8
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_RIMS = np.array([(np.cos(a), np.sin(a), z) for a in np.linspace(0, 2 * np.pi, 64, endpoint=False) for z in (-1, 1)])


@dataclass(frozen=True)
class _Solid:
    """All that is within `radius` of the hull of `points`."""

    link: str
    points: Array
    radius: float


def exclude_overlapping(contents: Contents, own_poses: Poses) -> None:
    """Only if they overlap both at the start and in the file's own pose: a pose of the user's is theirs to mend."""
    start = {body.name: body.pose for body in contents.moving()}
    apart = {frozenset((first, second)) for (first, _), (second, _) in contents.never_collide}
    apart |= {frozenset((joint.parent, joint.child)) for joint in contents.joints.values() if joint.parent}
    pairs = _overlapping(contents, start, apart)
    if pairs and start != own_poses:
        built_in = _overlapping(contents, own_poses, apart)
        pairs = [pair for pair in pairs if pair in built_in]
    if pairs:
        exclude(contents, pairs)
        named = "; ".join(f"{shown(first)} and {shown(second)}" for first, second in pairs[:_MOST_NAMED])
        more = f"; and {len(pairs) - _MOST_NAMED} more" if len(pairs) > _MOST_NAMED else ""
        contents.notes.append(
            f"{len(pairs)} pair(s) of links overlap in the file's own pose, so they never collide: {named}{more}. "
            "A pair does collide if add_robot(joint_positions=) starts it apart."
        )


def _overlapping(contents: Contents, poses: Poses, apart: set[frozenset[str]]) -> list[tuple[str, str]]:
    """None are found in a heap far larger than any robot. Its links collide, and the health checks tell of it."""
    shapes = [
        (body.name, geom) for body in contents.moving() for geom in body.geoms if geom.collides and geom.kind != "mesh"
    ]
    if not 1 < len(shapes) <= _MOST_SHAPES:
        return []
    frames = compose([poses[link] for link, _ in shapes], [geom.pose for _, geom in shapes])
    axes = rotate(frames[:, None, 3:], np.eye(3))
    solids = [_solid(*shape, frame[:3], own) for shape, frame, own in zip(shapes, frames, axes, strict=True)]
    low = np.array([each.points.min(axis=0) - each.radius for each in solids])
    high = np.array([each.points.max(axis=0) + each.radius for each in solids])
    near = np.argwhere(np.triu(((low[:, None] < high) & (low < high[:, None])).all(axis=-1), 1))
    found: dict[tuple[str, str], None] = {}
    for first, second in ((solids[i], solids[j]) for i, j in (near.tolist() if len(near) <= _MOST_PAIRS else [])):
        pair = (first.link, second.link)
        if first.link == second.link or pair in found or frozenset(pair) in apart:
            continue
        is_one_robot = contents.root_of(first.link) == contents.root_of(second.link)
        if is_one_robot and _distance(first.points, second.points) < first.radius + second.radius + 1e-7:
            found[pair] = None
    return list(found)


def _solid(link: str, geom: Geom, position: Array, axes: Array) -> _Solid:
    radius, half, _ = geom.size
    if geom.kind in ("sphere", "capsule"):
        return _Solid(link, position + np.outer((-half, half), axes[2]), max(radius - _SKIN, radius / 2))
    if geom.kind == "cylinder":
        points = _RIMS * (radius, radius, half)
    else:
        points = (_CORNERS if geom.mesh is None else geom.mesh.points.astype(float)) * geom.size
    arms = points - points.mean(axis=0)
    points = points - arms * _SKIN / np.maximum(np.linalg.norm(arms, axis=1, keepdims=True), 2 * _SKIN)
    return _Solid(link, position + points @ axes, 0.0)


def _distance(first: Array, second: Array) -> float:
    """Between two hulls: the least between a weighted mean of each. Two heavy rows make the weights add up to 1."""
    from scipy.optimize import nnls

    is_first, middle = np.arange(len(first) + len(second)) < len(first), first.mean(axis=0)
    offsets = np.vstack([first - middle, middle - second]).T
    heavy = 100 * np.abs(offsets).max() or 1.0
    return float(
        nnls(np.vstack([offsets, heavy * is_first, heavy * ~is_first]), [0, 0, 0, heavy, heavy], maxiter=10_000)[1]
    )
