"""The masses that a URDF leaves out."""

import numpy as np

from steelviz_solver.core.names import listed
from steelviz_solver.engines.common.inertia import SOLID_DENSITY, solid_inertial
from steelviz_solver.importers.urdf.tree import Tree
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.measures import inertial_of, mass_of

_TOKEN_MASS, _TOKEN_INERTIA = 1e-6, 1e-6  # The inertia is what Newton gives a body that has too little.


def fill_in_masses(contents: Contents, tree: Tree) -> None:
    """A link without an <inertial> weighs what its colliders do, unless it is welded to something that has mass."""
    weighed = {tree.welds[name] for name, body in contents.bodies.items() if mass_of(body)}
    if weighed and tree.root in contents.carrier:
        weighed.add(tree.root)  # It is welded to the world.
    filled = {
        name: body.but(inertial=inertial)
        for name, body in contents.bodies.items()
        if body.inertial is None and tree.welds[name] not in weighed and (inertial := solid_inertial(body))
    }
    contents.bodies |= filled
    if filled:
        contents.notes.append(
            f"the link(s) {listed(filled)} have no <inertial>, so their colliders were given a density of "
            f"{SOLID_DENSITY:g} kg/m³, which adds {sum(map(mass_of, filled.values())):.3g} kg."
        )
    _weigh_empty_limbs(contents, tree)


def _weigh_empty_limbs(contents: Contents, tree: Tree) -> None:
    """A joint with no mass on one of its sides has no acceleration, and the first step would not be finite."""
    beyond = {name: mass_of(body) for name, body in contents.bodies.items()}
    for joint in reversed(tree.joints):
        beyond[joint.parent] += beyond[joint.child] * (joint.kind != "floating")
    limbs = [joint for joint in tree.joints if joint.kind not in ("fixed", "floating")]
    empty = [joint.child for joint in limbs if not beyond[joint.child]]
    on_base = [joint.child for joint in limbs if tree.welds[joint.parent] == tree.root and beyond[joint.child]]
    if tree.root not in contents.carrier and len(on_base) == 1 and beyond[on_base[0]] == beyond[tree.root]:
        empty.insert(0, tree.root)
    if empty:
        token = inertial_of(_TOKEN_MASS, np.zeros(3), _TOKEN_INERTIA * np.eye(3))
        contents.bodies |= {name: contents.bodies[name].but(inertial=token) for name in empty}
        contents.notes.append(
            f"the link(s) {listed(empty)} move and have no mass, so each was given {_TOKEN_MASS:g} kg "
            f"and {_TOKEN_INERTIA:g} kg·m²."
        )
