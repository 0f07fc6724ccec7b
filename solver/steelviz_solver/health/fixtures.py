"""What conveyors do to the bodies that touch them, and whether tethers hold."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, rotate, transform
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.results.model_info import Colliders
from steelviz_solver.results.pair_contacts import unpacked
from steelviz_solver.results.trajectory import Trajectory

_STRETCH = 0.05  # Of a tether's length.


def conveyed(path: Trajectory, colliders: Colliders) -> Array:
    """Whether each body had a contact with a moving surface, its own too, in the step that ended in each sample."""
    flags = np.zeros((len(path.time), path.poses.shape[1] + 1), bool)  # The last column takes the world's.
    if colliders.surface_twist is not None:
        rows, samples = unpacked(path.pair_contacts)
        is_driven = colliders.surface_twist[rows["shapes"]].any(axis=(1, 2))
        flags[samples[is_driven, None], colliders.body[rows["shapes"][is_driven]]] = True
    return flags[:, :-1]


def surface_twists(evidence: Evidence, entries: Array) -> Array:
    """At some contacts: how the second shape's surface moves and turns along the first's, apart from their bodies."""
    table, of = evidence.contacts, evidence.geometry.of
    if of.surface_twist is None or table.points is None:
        return np.zeros((len(entries), 6))
    bodies = table.bodies[entries].T
    poses = np.where(bodies[..., None] < 0, IDENTITY_POSE, evidence.whole.poses[table.samples[entries], bodies])
    return relative_surface_twists(of, table.shapes[entries].T, poses, table.points[entries])


def relative_surface_twists(of: Colliders, shapes: Array, poses: Array, points: Array) -> Array:
    """The contacts' `shapes`, and their bodies' `poses`, have a first axis of 2."""
    assert of.surface_twist is not None
    frames = compose(poses, of.pose[shapes])
    velocity, spin = (rotate(frames[..., 3:], part) for part in np.split(of.surface_twist[shapes], 2, axis=-1))
    first, second = np.concatenate([velocity + np.cross(spin, points - frames[..., :3]), spin], axis=-1)
    return np.asarray(second - first)


def tether_findings(evidence: Evidence) -> Iterator[Finding]:
    """One for each tether that the run leaves out, and that would have acted."""
    seen = set()
    for tether in evidence.layout.tethers if evidence.leaves_out("limits") else ():
        spans = np.linalg.norm(transform(evidence.path.poses[:, tether.body], tether.point) - tether.anchor, axis=1)
        beyond = np.abs(spans - np.clip(spans, tether.shortest, tether.longest))
        shows = beyond > _STRETCH * (tether.longest if np.isfinite(tether.longest) else tether.shortest)
        if shows.any() and tether.name not in seen:
            seen.add(tether.name)
            message = f"The tether {tether.name!r} does not act, and goes {length(beyond.max())} past its limit."
            cause = "enable_joint_limits is off."
            yield evidence.finding(tether.body, int(np.argmax(shows)), beyond.max(), "m", message, cause=cause)
