"""The engines other than Steel. Each one's package is imported only when a run starts on it."""

import importlib
from dataclasses import dataclass

from steelviz_solver.engines.common.abilities import Abilities
from steelviz_solver.engines.common.session import OtherSession
from steelviz_solver.engines.common.support import check_request
from steelviz_solver.request import Request


@dataclass(frozen=True)
class OtherEngine:
    world: str  # The class, in the engine's module `world`.
    abilities: Abilities

    def is_busy(self) -> bool:
        return False

    def check(self, request: Request, device: str | None) -> None:
        check_request(request, device, self.abilities)

    def start(self, request: Request, device: str | None, *, expected_steps: int) -> OtherSession:
        module = importlib.import_module(f"steelviz_solver.engines.{request.engine}.world")
        return OtherSession(getattr(module, self.world), self.abilities, request, expected_steps)


OTHER_ENGINES = {
    "rapier": OtherEngine("RapierWorld", Abilities(hulls=("ellipsoid",), has_margins=True, drag_key="linear_damping")),
    "jolt": OtherEngine(
        "JoltWorld",
        Abilities(
            hulls=("ellipsoid",),
            drag_key="mLinearDamping",
            mixing={"friction": "their geometric mean", "restitution": "the larger"},
        ),
    ),
    "mujoco": OtherEngine(
        "MujocoWorld",
        Abilities(
            hulls=("cone",),
            joint_coordinates=True,
            has_margins=True,
            mixing={"friction": "fricmix, by default the larger"},
        ),
    ),
}
