"""The first use of a kernel cache: other cores compile the solver while this one compiles the rest."""

import contextlib
from collections.abc import Iterator
from typing import Any

import newton
import warp as wp

from steelviz_solver.core.cores import usable_cores
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.physics import new_pipeline
from steelviz_solver.engines.steel.warp_internals import kernel_cache
from steelviz_solver.engines.steel.warp_internals.compiling import compiling_ahead
from steelviz_solver.engines.steel.warp_internals.log import CompileWatcher
from steelviz_solver.settings import Settings
from steelviz_solver.settings.to_newton import solver_arguments

_STEEL = "newton._src.solvers.steel"


@contextlib.contextmanager
def solver_compiling(device: Any, settings: Settings, watcher: CompileWatcher) -> Iterator[bool]:
    """Gives whether it is."""
    if not (device.is_cpu and wp.config.cache_kernels and kernel_cache.is_new_to_us()) or usable_cores() < 2:
        yield False
        return
    assert newton.solvers.SolverSteel  # Newton imports it, and so defines its kernels, only now.
    with compiling_ahead(_sure_to_be_launched(settings), usable_cores() - 1, watcher.count):
        yield True


def _sure_to_be_launched(settings: Settings) -> list[str]:
    """The slowest first. Those of collision depend on the scene's shapes, and are left to `compile_collision`."""
    has_patches = solver_arguments(settings).get("friction_anchor_beta") != 0
    return [
        f"{_STEEL}.kernels",
        "newton._src.sim.articulation",
        *[f"{_STEEL}.friction_patches"] * has_patches,
        f"{_STEEL}.cpu_fallback",
        f"{_STEEL}.solver_steel",
        kernels.__name__,
        "newton._src.geometry.differentiable_contacts",
    ]


def compile_collision(built: BuiltModel, settings: Settings) -> None:
    """Before the solver is made, which waits for its own modules."""
    pipeline = new_pipeline(built.model, settings, is_crowded=built.is_crowded)
    pipeline.collide(built.model.state(), pipeline.contacts())
