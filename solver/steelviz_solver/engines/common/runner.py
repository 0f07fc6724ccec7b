"""Checking and starting runs on an engine that supplies only a `Backend`."""

from dataclasses import dataclass

from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.backend import MakeBackend
from steelviz_solver.engines.common.session import OtherSession
from steelviz_solver.engines.common.support import check_request
from steelviz_solver.plan.request import Request


@dataclass(frozen=True)
class BackendRunner:
    make_backend: MakeBackend
    abilities: Abilities

    def is_busy(self) -> bool:
        return False

    def uses_gpu(self, device: str | None) -> bool:
        return False

    def check(self, request: Request, device: str | None) -> None:
        check_request(request, device, self.abilities)

    def start(self, request: Request, device: str | None, *, expected_steps: int) -> OtherSession:
        return OtherSession(self.make_backend, self.abilities, request, expected_steps)
