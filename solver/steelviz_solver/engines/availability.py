"""Which engines are ready, and how to get the others."""

import importlib.metadata
import importlib.util
from dataclasses import dataclass

from steelviz_solver.choice import SETTINGS_OF
from steelviz_solver.engines import jolt_package
from steelviz_solver.errors import MissingEngineError
from steelviz_solver.extras import pip_command

# The module, and the package that holds it.
_PACKAGES = {"steel": ("newton", "newton"), "rapier": ("rapier3d", "rapier3d"), "mujoco": ("mujoco", "mujoco-core")}


@dataclass(frozen=True)
class Availability:
    name: str
    package: str
    version: str | None  # None unless it is ready.
    install: str | None  # The command that would make it so.


def availability_of(engine: str) -> Availability:
    if engine == "jolt":
        version = jolt_package.installed_version()
        command = None if version else "steelviz engines --install jolt"
        if jolt_package.node() is None:
            version, command = None, " && ".join(filter(None, [jolt_package.INSTALL_NODE, command]))
        return Availability(engine, jolt_package.NAME, version, command)
    module, package = _PACKAGES[engine]
    if importlib.util.find_spec(module) is None:
        return Availability(engine, package, None, pip_command("steelviz[engines]"))
    return Availability(engine, package, importlib.metadata.version(package), None)


def require_installed(engine: str) -> None:
    if command := availability_of(engine).install:
        raise MissingEngineError(f"{SETTINGS_OF[engine].title} is not installed. To install it, run: {command}")
