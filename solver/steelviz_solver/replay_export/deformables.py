"""A run's cloth, soft bodies, liquids and rods, as a replay holds them."""

from typing import Any

import numpy as np

from steelviz_replay.deformables import ParticleGroup, Rod
from steelviz_replay.format import Particles
from steelviz_solver.core.arrays import Array
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.spec.deformable_data import Cloth, Deformable, SoftBody


def particles_of(record: RunRecord, steps: Array) -> Particles | None:
    pieces = record.layout.deformables.values()
    if not pieces:
        return None
    triangles = np.concatenate([piece.lattice.triangles + piece.span.start for piece in pieces])
    return Particles(
        count=record.trajectory.points.shape[1],
        frames=record.trajectory.points[steps],
        radius=max(piece.lattice.radius for piece in pieces),
        tris=triangles.ravel().tolist() or None,
        groups=[
            ParticleGroup(name=thing.name, kind=_kind(thing), count=len(piece.lattice.points), c=thing.color)
            for piece in pieces
            for thing in [piece.thing]
        ],
    )


def rods_of(record: RunRecord) -> list[Rod]:
    return [
        Rod(name=name, bodies=[record.layout.bodies.find(body, world) for body in chain.bodies])
        for name, chain in record.layout.rods.items()
        for world in range(record.layout.bodies.worlds)
    ]


def _kind(thing: Deformable) -> Any:
    return f"soft {thing.shape}" if isinstance(thing, SoftBody) else "cloth" if isinstance(thing, Cloth) else "liquid"
