"""The evidence in a bare replay: poses at the frames, and little else."""

import numpy as np

from steelviz_replay.format import Variant
from steelviz_solver.core.rotations import inverse, multiply, to_rotation_vector
from steelviz_solver.health.contacts import measure_contacts
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.geometry import Geometry, colliders_from
from steelviz_solver.health.pivots import pivots
from steelviz_solver.results.trajectory import Joints, Layout, NameIndex, Trajectory
from steelviz_solver.settings import Settings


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
    evidence.links = pivots(evidence) if count and evidence.samples > 2 else no_links
    return evidence
