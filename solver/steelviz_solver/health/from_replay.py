"""The evidence in a bare replay: poses at the frames, and little else."""

import itertools

import numpy as np

from steelviz_replay.format import Variant
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, inverse, multiply, rotate, to_rotation_vector
from steelviz_solver.health.contacts import measure_contacts
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.geometry import Geometry, colliders_from
from steelviz_solver.results.trajectory import Joints, Layout, NameIndex, Trajectory
from steelviz_solver.settings import Settings

_PIVOT_ERROR = 1e-3  # Of the distance between two bodies' far ends.


def evidence_of(variant: Variant) -> Evidence:
    frames, count = variant.frames, variant.bodies
    names = variant.body_names or [f"body {body}" for body in range(count)]
    geometry = Geometry(colliders_from(variant.shapes, names))
    own = np.flatnonzero(geometry.of.body >= 0)
    volumes, world_of = np.zeros(count), np.zeros(count, int)
    np.add.at(volumes, geometry.of.body[own], 8 * geometry.half[own].prod(axis=1))
    world_of[geometry.of.body[own]] = np.maximum(geometry.of.world[own], 0)
    mass = np.nan_to_num(np.array(variant.body_masses, float)) if variant.body_masses else 1000 * volumes + 1e-9
    poses, twists = variant.poses, np.zeros((frames, count, 6), np.float32)
    rotations = to_rotation_vector(multiply(poses[1:, :, 3:], inverse(poses[:-1, :, 3:])))
    twists[1:] = np.concatenate([np.diff(poses[..., :3], axis=0), rotations], axis=-1) * variant.fps
    nothing = np.zeros(0, np.intp)
    layout = Layout(
        bodies=NameIndex("moving body", names, world_of, int(world_of.max(initial=0)) + 1),
        mass=mass.astype(np.float32),
        inertia=np.zeros((count, 3, 3), np.float32),
        center_of_mass=np.zeros((count, 3), np.float32),
        gravity=np.tile(np.array(Settings().gravity, np.float32), (count, 1)),
        is_kinematic=mass <= 0,
        joints=Joints(NameIndex("joint", [], nothing, 1), *[nothing] * 14),  # type: ignore[arg-type]
        shape_body=geometry.of.body,
        shapes=lambda: variant.shapes,
        randomized={},
    )
    never, empty = np.zeros((frames, count), bool), np.zeros((frames, 0), np.float32)
    path = Trajectory(
        time=np.arange(frames) / variant.fps,
        poses=poses,
        twists=twists,
        contact_forces=np.zeros((frames, count, 3), np.float32),
        penetrations=np.zeros((frames, count), np.float32),
        awake=np.array(variant.awake, bool) if variant.awake else ~never,
        joint_q=empty,
        joint_qd=empty,
        joint_wrenches=empty,
        overflowed=(np.arange(frames) == frames - 1) & variant.overflow,  # It is known only at the end.
    )
    settings, no_links = variant.settings or {}, np.zeros((0, 2), int)
    dt = min(Settings().dt, 1 / variant.fps)  # A replay from a plain loop does not say.
    evidence = Evidence(
        layout, path, geometry, dt, settings, None, measure_contacts, never, never, never, no_links, is_bare=True
    )
    evidence.links = _pivots(evidence) if count and evidence.samples > 2 else no_links
    return evidence


def _pivots(evidence: Evidence) -> Array:
    """The pairs that keep a point in common while they turn, and so have a joint. Links overlap there on purpose."""
    from scipy.spatial import cKDTree

    poses = evidence.path.poses[:: 1 + evidence.samples // 30].astype(float)
    poses = np.concatenate([poses, np.broadcast_to(IDENTITY_POSE, (len(poses), 1, 7))], axis=1)
    axes = rotate(poses[..., None, 3:], np.eye(3)).swapaxes(-1, -2)
    near = cKDTree(poses[0, :-1, :3]).query_pairs(2 * evidence.reach.max())
    world_of, links = np.append(evidence.layout.bodies.world_of, -1), []
    for first, second in itertools.chain(sorted(near), ((-1, body) for body in range(len(evidence.names)))):
        span = evidence.reach[second] + evidence.reach[first] * (first >= 0)
        rotations = to_rotation_vector(multiply(inverse(poses[:, first, 3:]), poses[:, second, 3:]))
        offsets = poses[:, second, :3] - poses[:, first, :3]
        if world_of[first] not in (world_of[second], -1):
            continue
        system = np.concatenate([axes[:, first], -axes[:, second]], axis=-1).reshape(-1, 6)
        misses = system @ np.linalg.lstsq(system, offsets.ravel(), rcond=1e-6)[0] - offsets.ravel()
        has_moved = np.ptp(rotations, axis=0).max() > 0.01 or (
            first >= 0 and np.ptp(poses[:, second], axis=0).max() > 0.01 * span
        )
        if has_moved and np.abs(misses).max() < _PIVOT_ERROR * span:
            links.append((first, second))
    return np.array(links, int).reshape(-1, 2)
