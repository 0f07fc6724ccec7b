"""A body whose middle passes through another shape. No step need show an overlap."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.contacts import into_shape, middles, neighbours
from steelviz_solver.health.evidence import Evidence, stretches, worst
from steelviz_solver.health.findings import Finding, speed
from steelviz_solver.health.remedies import LATE_CONTACTS, wider_gaps
from steelviz_solver.health.symptom import Symptom

_FAST = 0.4  # Of its thickness: what a body must travel in a step, or sink in, to get through anything.
_MOST_SUSPECTS = 40
_MOST_TRIANGLE_TESTS = 2_000_000


def check(evidence: Evidence) -> Iterator[Finding]:
    geometry, of = evidence.geometry, evidence.geometry.of
    if evidence.samples < 2:
        return
    travel = evidence.speeds[1:] * np.diff(evidence.time)[:, None]
    scores = np.maximum(travel.max(axis=0), evidence.depths.max(axis=0)) / (
        _FAST * np.maximum(evidence.thickness, 1e-9)
    )
    scores += evidence.path.overflowed[-1]
    shapes = np.flatnonzero(np.isin(of.body, worst(scores, _MOST_SUSPECTS)) & geometry.is_known).tolist()
    pairs = {
        pair for shape in shapes for near in neighbours(evidence, shape) for pair in ((shape, near), (near, shape))
    }
    found: dict[int, Finding] = {}
    # The faster of two is the one that passes through.
    for mover, wall in sorted(pairs, key=lambda pair: (-scores[of.body[pair[0]]], pair)):
        body, other = int(of.body[mover]), int(of.body[wall])
        if body < 0 or body in found or other in found or not geometry.is_convex[mover]:
            continue
        if (sample := _passage(evidence, mover, wall)) is not None:
            own, others = evidence.path.twists[sample, [body, other], :3]
            fast = float(np.linalg.norm(own - others * (other >= 0)))
            message = f"{evidence.name_of(body)} passes through {evidence.name_of_shape(wall)} at {speed(fast)}."
            found[body] = evidence.finding(body, sample, fast, "m/s", message)
    yield from sorted(found.values(), key=lambda finding: finding.time)


def _passage(evidence: Evidence, mover: int, wall: int) -> int | None:
    """The sample in which the mover's middle has first entered the wall, if it then leaves on the far side."""
    geometry = evidence.geometry
    path = into_shape(evidence, wall, middles(evidence, mover)[:, None], slice(None))[0][:, 0]
    bodies = [body for body in geometry.of.body[[mover, wall]] if body >= 0]
    is_travel, moves = ~evidence.teleported[1 : evidence.samples, bodies].any(axis=1), np.diff(path, axis=0)
    if not geometry.is_convex[wall]:
        is_fast = is_travel & (np.linalg.norm(moves, axis=-1) > _FAST * evidence.thickness[geometry.of.body[mover]])
        return _through_mesh(evidence, wall, path, np.flatnonzero(is_fast))
    distances = geometry.distance(wall, path)
    if geometry.is_plane[wall]:
        entries = np.flatnonzero(is_travel & (path[:-1, 2] > 0) & (path[1:, 2] <= 0) & (distances[1:] <= 0))
        is_lost = len(entries) and path[entries[-1] + 1 :, 2].min() < -geometry.radius[mover] and path[-1, 2] < 0
        return int(entries[-1]) + 1 if is_lost else None
    near = np.flatnonzero(is_travel & (distances[:-1] + distances[1:] <= np.linalg.norm(moves, axis=-1)))
    if not len(near):
        return None
    is_inside = np.zeros(len(moves), bool)
    # Between two frames a body may have curved round an edge, so it has to go deep to count.
    graze = 0.5 * geometry.half[wall].min() if evidence.is_bare else 0
    is_inside[near] = _least_distance(evidence, wall, path[near], moves[near]) < -graze
    for start, end in stretches(is_inside):
        way_in = moves[start]
        is_onward = moves[end - 1] @ way_in > 0.7 * np.linalg.norm(moves[end - 1]) * np.linalg.norm(way_in)
        if distances[start] > 0 and distances[end] > 0 and is_onward and (path[end] - path[start]) @ way_in > 0:
            return start + 1
    return None


def _least_distance(evidence: Evidence, wall: int, starts: Array, moves: Array) -> Array:
    """Along each move. The distance to a convex shape has one minimum, so a grid can close in on it."""
    low, width, grid = np.zeros(len(starts)), 1.0, np.linspace(0, 1, 17)
    for _ in range(5):
        shares = np.clip(low[:, None] + width * grid, 0, 1)
        distances = evidence.geometry.distance(wall, starts[:, None] + shares[..., None] * moves[:, None])
        low, width = low + width * (grid[distances.argmin(axis=1)] - grid[1]), 2 * width * grid[1]
    return np.asarray(distances.min(axis=1))


def _through_mesh(evidence: Evidence, wall: int, path: Array, steps: Array) -> int | None:
    vertices, faces = evidence.geometry.of.mesh(wall)
    corners = (vertices * evidence.geometry.of.size[wall])[faces]
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    ends = np.stack([path[steps], path[steps + 1]])
    steps = steps[((ends.max(axis=0) >= low) & (ends.min(axis=0) <= high)).all(axis=1)]
    for step in steps[: 1 + _MOST_TRIANGLE_TESTS // len(faces)].tolist():
        spokes, move = corners - path[step], path[step + 1] - path[step]
        fans = np.cross(spokes, np.roll(spokes, 1, axis=1))
        volumes = (fans[:, 0] * spokes[:, 1]).sum(axis=-1)
        sides = (fans @ move) * np.sign(volumes)[:, None]
        if ((sides >= 0).all(axis=1) & (sides.sum(axis=1) > np.abs(volumes))).any():
            return int(step) + 1
    return None


SYMPTOM = Symptom(
    name="tunnelling",
    words="A fast body passes through another",
    lesson=16,
    check=check,
    remedies=wider_gaps,
    suspects=LATE_CONTACTS,
    effort="shorter step",
    needs_every_step=True,
)
