"""Two-way coupling of SolverVBD with Steel's free bodies.

SolverVBD steps first, with a stand-in for each body. A stand-in starts where its body is, and is given the
acceleration that Steel's contacts and forces have lately given the body. Whatever more it gains came from the cloth,
and Steel then applies that to the body. The stand-in's contacts are implicit, so a light body on a stiff cloth is as
stable as a heavy one.
"""

# mypy: disable-error-code="untyped-decorator"

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array

wp.set_module_options({"enable_backward": False})


@wp.func
def _times(linear: float, angular: wp.mat33, pose: wp.transform, vector: wp.spatial_vector) -> wp.spatial_vector:
    """A body's mass and inertia, or their inverses, times a vector in the world's frame."""
    rotation = wp.transform_get_rotation(pose)
    turning = wp.quat_rotate(rotation, angular * wp.quat_rotate_inv(rotation, wp.spatial_bottom(vector)))
    return wp.spatial_vector(linear * wp.spatial_top(vector), turning)


@wp.func
def _gyroscopic(inertia: wp.mat33, pose: wp.transform, twist: wp.spatial_vector) -> wp.spatial_vector:
    momentum = wp.spatial_bottom(_times(0.0, inertia, pose, twist))
    return wp.spatial_vector(wp.vec3(), wp.cross(momentum, wp.spatial_bottom(twist)))


@wp.kernel
def _hand_over(
    dt: float,
    feels: wp.array[int],
    is_near: wp.array[int],
    mass: wp.array[float],
    inertia: wp.array[wp.mat33],
    gravity: wp.vec3,
    body_q: wp.array[wp.transform],
    twists_before: wp.array[wp.spatial_vector],
    twists_after: wp.array[wp.spatial_vector],
    expected: wp.array[wp.spatial_vector],
    reactions: wp.array[wp.spatial_vector],
    body_f: wp.array[wp.spatial_vector],
) -> None:
    body = wp.tid()
    reaction = wp.spatial_vector()
    if feels[body] != 0 and is_near[body] != 0:
        change = (twists_after[body] - twists_before[body]) / dt - wp.spatial_vector(gravity, wp.vec3())
        reaction = _times(mass[body], inertia[body], body_q[body], change) - expected[body]
        reaction -= _gyroscopic(inertia[body], body_q[body], twists_before[body])
    reactions[body] = reaction
    body_f[body] += reaction


@wp.kernel
def _expect(
    dt: float,
    feels: wp.array[int],
    mass: wp.array[float],
    inertia: wp.array[wp.mat33],
    gravity: wp.vec3,
    body_q: wp.array[wp.transform],
    twists_before: wp.array[wp.spatial_vector],
    twists_after: wp.array[wp.spatial_vector],
    reactions: wp.array[wp.spatial_vector],
    lately: wp.array[wp.spatial_vector],
    expected: wp.array[wp.spatial_vector],
) -> None:
    body = wp.tid()
    if feels[body] == 0:
        return
    change = (twists_after[body] - twists_before[body]) / dt - wp.spatial_vector(gravity, wp.vec3())
    now = _times(mass[body], inertia[body], body_q[body], change) - reactions[body]
    now -= _gyroscopic(inertia[body], body_q[body], twists_before[body])
    # Only what two steps agree on: an impact does not come again.
    steady = wp.spatial_vector()
    for axis in range(6):
        steady[axis] = wp.clamp(now[axis], wp.min(lately[body][axis], 0.0), wp.max(lately[body][axis], 0.0))
    expected[body] = steady
    lately[body] = now


class Coupling:
    """Every method but the constructor can be captured.

    Attributes:
        reactions: The wrench on each body in the last step.
    """

    def __init__(self, stand_ins: Any, feels: Array) -> None:
        gravity = stand_ins.gravity.numpy()[0]
        self._feels = wp.array(feels, dtype=int)
        self._constants = [stand_ins.body_mass, stand_ins.body_inertia, wp.vec3(gravity)]
        lifts = np.outer(stand_ins.body_mass.numpy() * ~feels, [*-gravity, 0, 0, 0])  # These keep their velocity.
        self._expected = wp.array(lifts, dtype=wp.spatial_vector)
        self.reactions, self._lately, self._own_forces = (wp.zeros_like(self._expected) for _ in range(3))

    def load(self, state: Any) -> None:
        """Put on the stand-ins what Steel is expected to put on the bodies."""
        wp.copy(state.body_f, self._expected)

    def push(self, rigid: Any, stand_ins: Any, is_near: Any, dt: float) -> None:
        """Before Steel's step, and after that of the stand-ins."""
        wp.copy(self._own_forces, rigid.body_f)
        motion = [rigid.body_q, rigid.body_qd, stand_ins.body_qd]
        inputs = [dt, self._feels, is_near, *self._constants, *motion, self._expected]
        wp.launch(_hand_over, dim=len(self._feels), inputs=inputs, outputs=[self.reactions, rigid.body_f])

    def learn(self, before: Any, after: Any, dt: float) -> None:
        """After Steel's step."""
        wp.copy(before.body_f, self._own_forces)
        inputs = [dt, self._feels, *self._constants, before.body_q, before.body_qd, after.body_qd, self.reactions]
        wp.launch(_expect, dim=len(self._feels), inputs=inputs, outputs=[self._lately, self._expected])
