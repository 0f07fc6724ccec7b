"""Bodies without mass, such as a URDF file's `world` and `tool0`. Every engine but Steel needs some."""

import numpy as np

from steelviz_solver.engines.common.shapes import collides
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.data import Inertial
from steelviz_solver.scene.measures import inertial_of, mass_of

_NEGLIGIBLE = 1e-5  # Of the lightest body's mass.
_REACH = 0.1  # The radius of gyration of a negligible mass [m].


def stand_in_inertials(contents: Contents, *, joint_coordinates: bool) -> dict[str, Inertial]:
    """By name, for each such body that can be given a mass which leaves the motion as it is."""
    masses = {body.name: mass_of(body) for body in contents.moving() if body.motion == "dynamic"}
    real = [mass for mass in masses.values() if mass]
    if not real:
        return {}
    children: dict[str | None, list[str]] = {}
    for name, joint in contents.carrier.items():
        children.setdefault(joint.parent, []).append(name)

    def is_welded(name: str) -> bool:
        return name in contents.carrier and contents.carrier[name].kind == "fixed"

    def is_bolted_down(name: str | None) -> bool:
        while name in masses and is_welded(name):
            name = contents.carrier[name].parent
        return name is None or contents.bodies[name].motion == "static"

    def is_only_a_frame(name: str) -> bool:
        is_empty = masses.get(name) == 0 and not any(map(collides, contents.bodies[name].geoms))
        return is_empty and is_welded(name) and all(map(is_only_a_frame, children.get(name, ())))

    def is_part_of_a_mass(name: str) -> bool:
        """Where joints are constraints, a light body that carries a load or meets a shape would give way."""
        return is_welded(name) or any(masses.get(child) and is_welded(child) for child in children.get(name, ()))

    heavy, light = sum(real), _NEGLIGIBLE * min(real)
    inertials = {}
    for name in (name for name, mass in masses.items() if not mass):
        if is_part_of_a_mass(name) if joint_coordinates else is_only_a_frame(name):
            inertials[name] = inertial_of(light, np.zeros(3), light * _REACH**2 * np.eye(3))
        elif is_bolted_down(name):
            inertials[name] = inertial_of(heavy, np.zeros(3), heavy * np.eye(3))
    return inertials
