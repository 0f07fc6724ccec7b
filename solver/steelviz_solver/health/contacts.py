"""Measuring contacts from the shapes, where an engine or a replay reports none."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, inverse, rotate, transform
from steelviz_solver.health.approaches import approaches
from steelviz_solver.health.contact_table import ContactTable
from steelviz_solver.health.evidence import Evidence

_NEAR = 0.02  # Of a body's size.


def body_poses(evidence: Evidence, body: int) -> Array:
    return evidence.path.poses[:, body].astype(float) if body >= 0 else np.tile(IDENTITY_POSE, (evidence.samples, 1))


def into_shape(evidence: Evidence, shape: int, points: Array, samples: Array | slice) -> tuple[Array, Array]:
    """World points (samples, n, 3) in a shape's own frame, and that frame's rotation."""
    of = evidence.geometry.of
    frames = compose(body_poses(evidence, of.body[shape])[samples], of.pose[shape])[:, None]
    return rotate(inverse(frames[..., 3:]), points - frames[..., :3]), frames[:, 0, 3:]


def middles(evidence: Evidence, shape: int) -> Array:
    return evidence.derived(_middles, int(shape))


def _middles(evidence: Evidence, shape: int) -> Array:
    return transform(body_poses(evidence, evidence.geometry.of.body[shape]), evidence.geometry.middle[shape])


def measure_contacts(evidence: Evidence) -> ContactTable:
    """By probes of each shape in the other, so a depth may come out too small but never too large."""
    geometry, of = evidence.geometry, evidence.geometry.of
    found = [(np.zeros(0, int), np.zeros((0, 2), int), np.zeros(0), np.zeros((0, 3)))]
    is_moving = geometry.is_known & np.append(evidence.is_dynamic, False)[of.body]
    reach = geometry.extent + _NEAR * evidence.size.max(initial=0)
    hinged = set(evidence.links[evidence.links[:, 0] < 0, 1].tolist())
    for probing, solid in sorted(approaches(evidence, is_moving, reach, between_samples=False), key=lambda p: p[::-1]):
        if not geometry.is_convex[solid]:
            continue
        points, radius = geometry.probes(probing)
        in_world = transform(body_poses(evidence, of.body[probing])[:, None], points)
        inside, rotations = into_shape(evidence, solid, in_world, slice(None))
        depths = radius - geometry.distance(solid, inside)
        deepest, size = depths.argmax(axis=1), evidence.size[max(of.body[solid], of.body[probing])]
        samples = np.flatnonzero(depths.max(axis=1) > -_NEAR * size)
        if not len(samples):
            continue
        if of.body[solid] < 0 and len(samples) == evidence.samples and of.body[probing] in hinged:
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
