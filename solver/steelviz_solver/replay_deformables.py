"""A run's cloth, soft bodies, liquids and rods, as a replay holds them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz_replay.deformables import ParticleGroup, Rod
from steelviz_replay.format import Particles
from steelviz_solver.rotations import Array
from steelviz_solver.scene.deformable_data import Cloth, Deformable, SoftBody

if TYPE_CHECKING:
    from steelviz_solver.run import Run


def particles_of(run: "Run", steps: Array) -> Particles | None:
    pieces = run._layout.deformables.values()
    if not pieces:
        return None
    triangles = np.concatenate([piece.lattice.triangles + piece.span.start for piece in pieces])
    return Particles(
        count=run._trajectory.points.shape[1],
        frames=run._trajectory.points[steps],
        radius=max(piece.lattice.radius for piece in pieces),
        tris=triangles.ravel().tolist() or None,
        groups=[
            ParticleGroup(name=thing.name, kind=_kind(thing), count=len(piece.lattice.points), c=thing.color)
            for piece in pieces
            for thing in [piece.thing]
        ],
    )


def rods_of(run: "Run") -> list[Rod]:
    return [
        Rod(name=name, bodies=[run._layout.bodies.find(body, world) for body in chain.bodies])
        for name, chain in run._layout.rods.items()
        for world in range(run.worlds)
    ]


def _kind(thing: Deformable) -> Any:
    return f"soft {thing.shape}" if isinstance(thing, SoftBody) else "cloth" if isinstance(thing, Cloth) else "liquid"
