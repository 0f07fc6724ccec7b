"""A stand-in for dry joint friction, which Steel solves only on CUDA.

A joint at rest is held by implicit damping, plus the force that held it in the step before. Once that would be more
than its friction, it slides against a constant force. Near a stop, damping takes over again, so that it cannot chatter.
"""

from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.core.notes import Note
from steelviz_solver.engines.steel.layout import overwrite
from steelviz_solver.results.trajectory import Joints
from steelviz_solver.settings import Settings

wp.set_module_options({"enable_backward": False})

NOTE = Note(
    "engine",
    "enable_joint_friction",
    "On the CPU, joint friction is a stand-in: damping holds a joint until its load passes its friction, "
    "and a constant force then brakes it. Steel's own friction rows need CUDA.",
)
_AT_REST = {"angular": 1e-3, "linear": 1e-4}  # rad/s and m/s
_UNSET = (0.0, -1.0, 0.0)


@wp.kernel
def _brake(
    dofs: wp.array[int],
    at_rest: wp.array[float],
    frictions: wp.array[float],
    joint_qd: wp.array[float],
    memory: wp.array[wp.vec3],
    joint_damping: wp.array[float],
    joint_f: wp.array[float],
) -> None:
    """`memory` has the constant force, the damping and the speed of the step before."""
    index = wp.tid()
    dof = dofs[index]
    limit = frictions[dof]
    speed = joint_qd[dof]
    last = memory[index]
    acted = last[0] + last[1] * speed
    if last[1] < 0.0:  # The first step.
        acted = wp.where(wp.abs(speed) > at_rest[index], limit * wp.sign(speed), 0.0)
        last = wp.vec3(acted, wp.where(acted == 0.0, 1.0, 0.0), speed)
    force = wp.clamp(acted, -limit, limit)
    excess = acted - force
    slides = excess != 0.0
    if last[1] == 0.0:
        slides = speed * force > 2.0 * wp.max(0.0, (last[2] - speed) * force)  # It will not stop within two steps.
    damping = 0.0
    if not slides:
        damping = limit / wp.max(wp.abs(speed), at_rest[index])
        if last[1] == 0.0 or wp.abs(speed) > at_rest[index]:
            force = 0.0
    memory[index] = wp.vec3(force, damping, speed)
    joint_damping[dof] += damping
    joint_f[dof] += excess - force  # What the damping took beyond the friction is given back.


class JointFriction:
    def __init__(self, model: Any, joints: Joints, settings: Settings) -> None:
        if settings.enable_sleeping:
            raise SettingsError(
                "On the CPU, enable_joint_friction is a stand-in that wakes every body at every step, so it cannot "
                "run with enable_sleeping. Switch one of them off, or run with device='cuda'."
            )
        dofs = np.flatnonzero(model.joint_friction.numpy() > 0)
        linear = [
            start + at for start, count in zip(joints.qd_start, joints.linear_axes, strict=True) for at in range(count)
        ]
        self._model, self._dofs, self._own_damping = model, wp.array(dofs, dtype=int), wp.clone(model.joint_damping)
        self._at_rest = wp.array(np.where(np.isin(dofs, linear), _AT_REST["linear"], _AT_REST["angular"]), dtype=float)
        self._memory = wp.full(len(dofs), wp.vec3(_UNSET), dtype=wp.vec3)

    def restart(self) -> None:
        self._memory.fill_(wp.vec3(_UNSET))

    def reset(self, is_chosen: Array) -> None:
        """For the degrees of freedom in that mask."""
        overwrite(self._memory, is_chosen[self._dofs.numpy()], _UNSET)

    def read_the_model(self) -> None:
        wp.copy(self._own_damping, self._model.joint_damping)

    def add(self, state: Any, solver: Any, joint_f: Any) -> None:
        model = self._model
        inputs = [self._dofs, self._at_rest, model.joint_friction, state.joint_qd]
        wp.launch(_brake, dim=len(self._dofs), inputs=inputs, outputs=[self._memory, model.joint_damping, joint_f])
        solver.notify_model_changed(newton.ModelFlags.JOINT_DOF_FORCE_PROPERTIES)  # It takes a copy of the damping.
        wp.copy(model.joint_damping, self._own_damping)


def needs_stand_in(model: Any, settings: Settings) -> bool:
    is_asked = settings.enable_joint_friction and not model.device.is_cuda
    return bool(is_asked and model.joint_dof_count and (model.joint_friction.numpy() > 0).any())
