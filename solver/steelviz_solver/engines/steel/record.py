"""Steel's record in the registry."""

import functools

from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.availability import of_python_package
from steelviz_solver.engines.engine import Engine, Runner
from steelviz_solver.settings import Settings


def _runner(_: Abilities) -> Runner:
    from steelviz_solver.engines.steel import session

    return session


STEEL = Engine(
    settings=Settings,
    translation=None,
    availability=functools.cache(functools.partial(of_python_package, "newton", "newton")),
    abilities=Abilities(joint_coordinates=True, has_margins=True, takes_builders=True),
    runner=_runner,
)
