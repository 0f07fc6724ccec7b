"""MuJoCo's record in the registry."""

import functools

from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.availability import of_python_package
from steelviz_solver.engines.engine import Engine, Runner
from steelviz_solver.engines.mujoco.settings import MujocoSettings
from steelviz_solver.engines.mujoco.translation import DIALECT


def _runner(abilities: Abilities) -> Runner:
    from steelviz_solver.engines.common.runner import BackendRunner
    from steelviz_solver.engines.mujoco.backend import MujocoBackend

    return BackendRunner(MujocoBackend, abilities)


MUJOCO = Engine(
    settings=MujocoSettings,
    translation=DIALECT,
    availability=functools.partial(of_python_package, "mujoco", "mujoco-core"),
    abilities=Abilities(
        hulls=("cone",),
        joint_coordinates=True,
        has_margins=True,
        has_fixtures=True,
        mixing={"friction": "fricmix, by default the larger"},
    ),
    runner=_runner,
)
