"""Bodies without mass, such as a URDF file's `world` and `tool0`. Every engine but Steel needs some."""

import numpy as np

from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Inertial
from steelviz_solver.spec.measures import inertial_of, mass_of

_NEGLIGIBLE = 1e-5  # Of the lightest body's mass.
_REACH = 0.1  # The radius of gyration of a negligible mass [m].


def stand_in_inertials(contents: Contents, *, joint_coordinates: bool) -> dict[str, Inertial]:
    """By name, for each such body that can be given a negligible mass, because it moves with a real one or not at all.

    Where joints are constraints, a light link between two joints would give way.
    """
    masses = {body.name: mass_of(body) for body in contents.moving() if body.motion == "dynamic"}
    if all(masses.values()) or not any(masses.values()):
        return {}
    held = {None, *(contents.weld_of(body.name) for body in contents.moving() if masses.get(body.name, 1))}
    for name in list(held) if joint_coordinates else ():
        while name in contents.carrier and (parent := contents.carrier[name].parent):
            if (name := contents.weld_of(parent)) in held:
                break
            held.add(name)
    light = _NEGLIGIBLE * min(filter(None, masses.values()))
    inertial = inertial_of(light, np.zeros(3), light * _REACH**2 * np.eye(3))
    return {name: inertial for name, mass in masses.items() if not mass and contents.weld_of(name) in held}
