"""Force elements at work in a step, in every world."""

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.settings import Settings

wp.set_module_options({"enable_backward": False})


@wp.kernel
def _pull(
    starts: wp.array[int],
    coordinates: wp.array2d[int],
    dofs: wp.array2d[int],
    ratios: wp.array[float],
    offsets: wp.array[float],
    gains: wp.array[wp.vec3],
    biases: wp.array[wp.vec3],
    bounds: wp.array[wp.vec2],
    actuators: wp.array[int],
    is_penalty: wp.array[wp.bool],
    held_for: wp.array[float],
    dt: float,
    softening: float,
    activations: wp.array2d[float],
    joint_q: wp.array[float],
    joint_qd: wp.array[float],
    held: wp.array2d[wp.vec2],
    actuated: wp.array[float],
    joint_f: wp.array[float],
) -> None:
    """One thread does all of a world's elements, so that their sums have one order.

    `held` has each element's force, and the time that is left until it is worked out anew.
    """
    world = wp.tid()
    for element in range(offsets.shape[0]):
        terms = wp.vec3(1.0, offsets[element], 0.0)
        for term in range(starts[element], starts[element + 1]):
            terms += ratios[term] * wp.vec3(0.0, joint_q[coordinates[world, term]], joint_qd[dofs[world, term]])
        force = wp.dot(biases[element], terms)
        if actuators[element] >= 0:
            force += wp.dot(gains[element], terms) * activations[world, actuators[element]]
        if is_penalty[element]:
            force *= softening
        force = wp.clamp(force, bounds[element][0], bounds[element][1])
        if held_for[element] > 0.0:
            last = held[world, element]
            if last[1] < 0.5 * dt:
                last = wp.vec2(force, last[1] + held_for[element])
            force = last[0]
            held[world, element] = wp.vec2(force, last[1] - dt)
        for term in range(starts[element], starts[element + 1]):
            if actuators[element] >= 0:
                actuated[dofs[world, term]] += ratios[term] * force
            else:
                joint_f[dofs[world, term]] += ratios[term] * force


@wp.kernel
def _add_within_limits(limits: wp.array[float], actuated: wp.array[float], joint_f: wp.array[float]) -> None:
    dof = wp.tid()
    joint_f[dof] += wp.clamp(actuated[dof], -limits[dof], limits[dof])
    actuated[dof] = 0.0


class TendonForces:
    def __init__(self, built: BuiltModel, settings: Settings) -> None:
        elements = [each for each in built.elements if settings.enable_joint_limits or not each.is_limit]
        terms = [term for each in elements for term in each.along.ratios]
        joints, self._worlds, self._dt = built.layout.joints, built.contents.worlds, settings.dt
        places = np.array([joints.places(axis) for axis, _ in terms], int).reshape(-1, 2, self._worlds)
        columns = [
            (np.cumsum([0, *(len(each.along.ratios) for each in elements)]), int),
            (places[:, 0].T, int),
            (places[:, 1].T, int),
            ([ratio for _, ratio in terms], float),
            ([each.along.offset for each in elements], float),
            ([each.gain for each in elements], wp.vec3),
            ([each.bias for each in elements], wp.vec3),
            ([each.bounds for each in elements], wp.vec2),
            ([each.actuator for each in elements], int),
            ([each.is_penalty for each in elements], wp.bool),
            ([each.held_for for each in elements], float),
        ]
        self._table = [wp.array(np.ascontiguousarray(values), dtype=kind) for values, kind in columns if elements]
        limits = built.model.joint_effort_limit.numpy()
        self._limits = wp.array(np.where(limits > 0, limits, np.inf), dtype=float)
        self._actuated = wp.zeros_like(self._limits)
        self._held = wp.zeros((self._worlds, len(elements)), dtype=wp.vec2)

    def restart(self) -> None:
        self._held.zero_()

    def add(self, state: Any, activations: Any, dt: float, joint_f: Any) -> None:
        if not self._table:
            return
        softening = min(1.0, self._dt / dt) ** 2  # Penalties were sized for the settings' step.
        inputs = [*self._table, dt, softening, activations, state.joint_q, state.joint_qd]
        wp.launch(_pull, dim=self._worlds, inputs=inputs, outputs=[self._held, self._actuated, joint_f])
        wp.launch(_add_within_limits, dim=len(joint_f), inputs=[self._limits], outputs=[self._actuated, joint_f])
