"""Engines. Each is a module that is imported only when a run asks for it."""

import importlib
from typing import Protocol, cast

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.request import Request
from steelviz_solver.trajectory import Outcome

ENGINE_MODULES = {"steel": "steelviz_solver.engines.steel"}


class Engine(Protocol):
    def check(self, request: Request, device: str | None) -> None:
        """Raise, before any costly work, if the engine cannot run all of `request` on `device`."""

    def run(self, request: Request, device: str | None) -> Outcome:
        """Run a request that has passed `check`."""


def find_engine(name: str) -> Engine:
    module = ENGINE_MODULES.get(str(name).lower())
    if module is None:
        raise SteelvizError(f"Unknown engine {shown(name)}. The engines are: {', '.join(ENGINE_MODULES)}.")
    return cast(Engine, importlib.import_module(module))
