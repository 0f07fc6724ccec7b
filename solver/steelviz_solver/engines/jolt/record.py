"""Jolt's record in the registry."""

from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.engine import Engine, Runner
from steelviz_solver.engines.jolt import package
from steelviz_solver.engines.jolt.settings import JoltSettings
from steelviz_solver.engines.jolt.translation import DIALECT


def _runner(abilities: Abilities) -> Runner:
    from steelviz_solver.engines.common.runner import BackendRunner
    from steelviz_solver.engines.jolt.backend import JoltBackend

    return BackendRunner(JoltBackend, abilities)


JOLT = Engine(
    settings=JoltSettings,
    translation=DIALECT,
    availability=package.availability,
    abilities=Abilities(
        hulls=("ellipsoid",),
        drag_key="mLinearDamping",
        mixing={"friction": "their geometric mean", "restitution": "the larger"},
    ),
    runner=_runner,
    install=package.install,
)
