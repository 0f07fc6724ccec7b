"""Measuring contacts from the shapes, where an engine or a replay reports none."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, inverse, rotate, transform
from steelviz_solver.health.contact_table import ContactTable
from steelviz_solver.health.evidence import Evidence

_NEAR = 0.02  # Of a body's size.
_MOST_PAIRS = 2000


def body_poses(evidence: Evidence, body: int) -> Array:
    return evidence.path.poses[:, body].astype(float) if body >= 0 else np.tile(IDENTITY_POSE, (evidence.samples, 1))


def into_shape(evidence: Evidence, shape: int, points: Array, samples: Array | slice) -> tuple[Array, Array]:
    """World points (samples, n, 3) in a shape's own frame, and that frame's rotation."""
    frames = compose(body_poses(evidence, evidence.geometry.of.body[shape])[samples], evidence.geometry.of.pose[shape])[
        :, None
    ]
    return rotate(inverse(frames[..., 3:]), points - frames[..., :3]), frames[:, 0, 3:]


def middles(evidence: Evidence, shape: int) -> Array:
    return evidence.derived(_middles, int(shape))


def _middles(evidence: Evidence, shape: int) -> Array:
    return transform(body_poses(evidence, evidence.geometry.of.body[shape]), evidence.geometry.middle[shape])


def neighbours(evidence: Evidence, shape: int) -> Iterator[int]:
    """The shapes that may meet this one, and that come near it in some sample or between two."""
    geometry, of = evidence.geometry, evidence.geometry.of
    body, world = of.body[shape], of.world[shape]
    others = np.flatnonzero(
        geometry.is_known & (of.body != body) & ((of.world == world) | (of.world < 0) | (world < 0))
    )
    fixed, bodies = others[of.body[others] < 0], np.unique(of.body[others][of.body[others] >= 0])
    own = middles(evidence, shape)[:, None]
    offsets = np.concatenate([geometry.middle[fixed] - own, evidence.centers[:, bodies] - own], axis=1)
    apart, closing = (
        np.sqrt(np.einsum("sbi,sbi->sb", each, each))
        for each in (offsets, np.diff(offsets, axis=0, append=offsets[-1:]))
    )
    radii = np.concatenate([geometry.radius[fixed], evidence.reach[bodies]]) + geometry.radius[shape]
    is_near = (apart < radii + closing).any(axis=0)
    near = np.isin(others, fixed[is_near[: len(fixed)]]) | np.isin(of.body[others], bodies[is_near[len(fixed) :]])
    for other in others[near].tolist():
        is_tied = of.body[other] >= 0 and evidence.articulation[of.body[other]] == evidence.articulation[body]
        if of.may_meet(shape, other) if of.may_meet else not is_tied:
            yield other


def measure_contacts(evidence: Evidence) -> ContactTable:
    """By probes of each shape in the other, so a depth may come out too small but never too large."""
    geometry, of = evidence.geometry, evidence.geometry.of
    found = [(np.zeros(0, int), np.zeros((0, 2), int), np.zeros(0), np.zeros((0, 3)))]
    movers = np.flatnonzero(geometry.is_known & (of.body >= 0) & np.append(evidence.is_dynamic, False)[of.body])
    pairs: set[tuple[int, int]] = set()
    for shape in movers.tolist():
        if len(pairs) < _MOST_PAIRS:
            pairs |= {pair for other in neighbours(evidence, shape) for pair in ((other, shape), (shape, other))}
    for solid, probing in sorted(pairs):
        if not geometry.is_convex[solid] or geometry.is_plane[probing]:
            continue
        points, radius = geometry.probes(probing)
        in_world = transform(body_poses(evidence, of.body[probing])[:, None], points)
        inside, rotations = into_shape(evidence, solid, in_world, slice(None))
        depths = radius - geometry.distance(solid, inside)
        deepest, size = depths.argmax(axis=1), evidence.size[max(of.body[solid], of.body[probing])]
        samples = np.flatnonzero(depths.max(axis=1) > -_NEAR * size)
        if (
            of.body[solid] < 0
            and len(samples) == evidence.samples
            and (evidence.links == (-1, of.body[probing])).all(axis=1).any()
        ):
            continue  # It is hinged to that scenery.
        around = inside[samples, deepest[samples], None] + 1e-4 * size * np.vstack([np.eye(3), -np.eye(3)])
        slopes = np.subtract(*np.split(geometry.distance(solid, around), 2, axis=1))
        normals = rotate(rotations[samples], slopes / np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), 1e-300))
        found.append(
            (samples, np.tile((solid, probing), (len(samples), 1)), depths[samples, deepest[samples]], normals)
        )
    samples, shapes, depths, normals = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(samples, kind="stable")
    return ContactTable(samples[order], shapes[order], of.body[shapes[order]], depths[order], normals[order])
