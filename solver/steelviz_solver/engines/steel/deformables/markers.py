"""The place of cloth, soft bodies and liquids in Steel's model."""

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.results.trajectory import Piece
from steelviz_solver.spec.accuracy import LIQUID
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.lattices import lattice_of


def add_markers(builder: Any, contents: Contents) -> dict[str, Piece]:
    """Each deformable gets a body with no shape, which a run moves with its centre of mass.

    So it has a position, a velocity and a mass like any body, and the player can follow it.
    """
    pieces, first = {}, 0
    for thing in contents.deformables.values():
        lattice = lattice_of(thing, LIQUID[contents.liquid_accuracy].spacing)
        body = builder.add_body(
            xform=wp.transform(*np.average(lattice.points, axis=0, weights=lattice.masses), 0, 0, 0, 1),
            mass=float(lattice.masses.sum()),
            inertia=wp.diag(wp.vec3(1.0)),
            label=thing.name,
            is_kinematic=True,
        )
        pieces[thing.name] = Piece(thing, lattice, body, slice(first, first := first + len(lattice.points)))
    return pieces
