"""The first use of a kernel cache: a second process compiles the solver while this one compiles the rest."""

import newton

from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.physics import new_pipeline
from steelviz_solver.engines.steel.warp_internals.log import CompileWatcher
from steelviz_solver.engines.steel.warp_internals.second_compiler import Compiler
from steelviz_solver.settings import Settings


def compile_the_rest(built: BuiltModel, settings: Settings, compiler: Compiler, watcher: CompileWatcher) -> None:
    """Collision, whose kernels depend on the scene, and kinematics. Then wait for the solver."""
    model = built.model
    pipeline, state = new_pipeline(model, settings, is_crowded=built.is_crowded), model.state()
    pipeline.collide(state, pipeline.contacts())
    newton.eval_fk(model, state.joint_q, state.joint_qd, state)
    if watcher.compiled and compiler.stdout:  # Otherwise plain Newton has filled this cache already.
        for line in compiler.stdout:
            watcher.count(line.strip())
