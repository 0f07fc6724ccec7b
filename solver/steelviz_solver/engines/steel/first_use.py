"""The first use of a kernel cache: a second process compiles the solver while this one compiles the rest."""

from typing import Any

import newton

from steelviz_solver.engines.steel.stepper import new_pipeline
from steelviz_solver.engines.steel.warp_internals.log import CompileWatcher
from steelviz_solver.engines.steel.warp_internals.second_compiler import Compiler
from steelviz_solver.settings import Settings


def compile_the_rest(model: Any, settings: Settings, compiler: Compiler, watcher: CompileWatcher) -> None:
    """Collision, whose kernels depend on the scene, and kinematics. Then wait for the solver."""
    pipeline, state = new_pipeline(model, settings), model.state()
    pipeline.collide(state, pipeline.contacts())
    newton.eval_fk(model, state.joint_q, state.joint_qd, state)
    if watcher.compiled and compiler.stdout:  # Otherwise plain Newton has filled this cache already.
        for line in compiler.stdout:
            watcher.count(line.strip())
