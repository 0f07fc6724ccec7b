"""Whether an engine is ready, and how to get it if not."""

import importlib.metadata
import importlib.util
from dataclasses import dataclass

from steelviz_solver.core.extras import pip_command


@dataclass(frozen=True)
class Availability:
    package: str
    version: str | None  # None unless it is ready.
    install: str | None  # The command that would make it so.


def of_python_package(module: str, package: str) -> Availability:
    if importlib.util.find_spec(module) is None:
        return Availability(package, None, pip_command("steelviz[engines]"))
    return Availability(package, importlib.metadata.version(package), None)
