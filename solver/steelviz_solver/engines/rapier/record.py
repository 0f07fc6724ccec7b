"""Rapier's record in the registry."""

import functools

from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.availability import of_python_package
from steelviz_solver.engines.engine import Engine, Runner
from steelviz_solver.engines.rapier.settings import RapierSettings
from steelviz_solver.engines.rapier.translation import DIALECT


def _runner(abilities: Abilities) -> Runner:
    from steelviz_solver.engines.common.runner import BackendRunner
    from steelviz_solver.engines.rapier.backend import RapierBackend

    return BackendRunner(RapierBackend, abilities)


RAPIER = Engine(
    settings=RapierSettings,
    translation=DIALECT,
    availability=functools.partial(of_python_package, "rapier3d", "rapier3d"),
    abilities=Abilities(hulls=("ellipsoid",), has_margins=True, drag_key="linear_damping"),
    runner=_runner,
)
