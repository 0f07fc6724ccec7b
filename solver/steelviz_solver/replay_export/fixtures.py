"""A run's tethers and conveyors, as a replay draws them."""

import numpy as np

from steelviz_replay.fixtures import Conveyor, Tether
from steelviz_replay.format import ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, rotate
from steelviz_solver.health.geometry import Geometry
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.results.trajectory import Layout

_MOST_ALONG, _ACROSS, _ACROSS_A_TURNTABLE = 40, 2, 6


def tethers_of(layout: Layout) -> list[Tether]:
    return [
        Tether(
            name=each.name,
            b=each.body,
            w=_world(layout, layout.bodies.world_of[each.body]),
            anchor=_short(each.anchor),
            point=_short(each.point),
            length=round(each.longest, 6) if np.isfinite(each.longest) else 0.0,
        )
        for each in layout.tethers
    ]


def conveyors_of(record: RunRecord) -> list[Conveyor]:
    layout = record.layout
    if layout.colliders is None or (twists := layout.colliders().surface_twist) is None:
        return []
    geometry = Geometry(layout.colliders())
    return [_conveyor(record, geometry, shape, twists[shape]) for shape in np.flatnonzero(twists.any(axis=1)).tolist()]


def _conveyor(record: RunRecord, geometry: Geometry, shape: int, twist: Array) -> Conveyor:
    """The marks lie on whichever face of the box around the shape is uppermost at the start."""
    of, half = geometry.of, geometry.half[shape]
    body, pose = int(of.body[shape]), of.pose[shape]
    start = compose(record.trajectory.poses[0, body] if body >= 0 else IDENTITY_POSE, pose)
    rises = rotate(start[3:], np.eye(3))[:, 2]
    up = int(np.argmax(np.abs(rises)))
    normal, sides = np.eye(3)[up] * np.sign(rises[up]), 2 * np.delete(half, up)
    spacing = max(sides.min() / (_ACROSS_A_TURNTABLE if twist[3 + up] else _ACROSS), sides.max() / _MOST_ALONG)
    # A mark drifts half a spacing either way, and must not leave the face.
    counts = np.maximum(np.floor(sides / spacing + 1e-6).astype(int), 1)
    grid = np.stack(np.meshgrid(*((np.arange(count) - (count - 1) / 2) * spacing for count in counts)), axis=-1)
    points = np.insert(grid.reshape(-1, 2), up, 0, axis=1)
    if of.kind[shape] == ShapeType.CYLINDER and up == 2:
        points = points[np.linalg.norm(points, axis=1) <= half[0] - spacing / 3]
    elif of.kind[shape] != ShapeType.BOX:  # It may touch that face only in the middle.
        points = np.zeros((1, 3))
    points = geometry.middle[shape] + rotate(pose[3:], points + normal * half)
    velocity, spin, normal = rotate(pose[3:], np.array([twist[:3], twist[3:], normal]))
    velocities = velocity + np.cross(spin, points - pose[:3])
    velocities -= np.outer(velocities @ normal, normal)
    return Conveyor(
        b=body,
        w=_world(record.layout, of.world[shape]),
        normal=_short(normal),
        spacing=round(float(spacing), 6),
        marks=[[_short(point), _short(velocity)] for point, velocity in zip(points, velocities, strict=True)],
    )


def _world(layout: Layout, world: int) -> int | None:
    return int(world) if layout.bodies.worlds > 1 and world >= 0 else None


def _short(values: Array) -> list[float]:
    return [round(float(each), 6) + 0.0 for each in values]
