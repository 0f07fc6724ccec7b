"""What Steel has no drive for, as forces along sums of axes: tendons, and actuators that are no servo on one axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import newton
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.engines.steel.to_builder import Translated
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import ZERO, Tendon, Transmission

_PULLS, _PUSHES, _EITHER = (-math.inf, 0.0), (0.0, math.inf), (-math.inf, math.inf)
# A limit's or a lock's spring and damper, in mass per step² and per step: a quarter of what would be unstable.
_PENALTY_STIFFNESS, _PENALTY_DAMPING = 0.2, 0.4


@dataclass(frozen=True)
class Element:
    """Its force is gain × activation + bias, within `bounds`, where `gain` and `bias` are as an `Actuator`'s."""

    along: Transmission
    bias: tuple[float, ...]
    bounds: tuple[float, float] = _EITHER
    gain: tuple[float, ...] = ZERO
    actuator: int = -1  # Its place among the actuators of the kind "force".
    is_penalty: bool = False
    is_limit: bool = False
    held_for: float = 0.0  # Seconds.


def has_elements(contents: Contents) -> bool:
    return bool(contents.tendons) or any(each.kind == "force" for each in contents.actuators.values())


def elements_of(
    contents: Contents, builder: Any, model: Any, where: Translated, dt: float
) -> tuple[list[Element], list[str]]:
    """`model` is of the one world in `builder`. These forces are explicit, so axes that are too light for them get
    more armature there, with a note."""
    dofs = {
        name: builder.joint_qd_start[where.joints[joint.name]] + at for name, (joint, at) in contents.axes().items()
    }
    masses = _Masses(model, dofs, dt)
    forces = [each for each in contents.actuators.values() if each.kind == "force"]
    elements = [
        Element(each, each.bias, each.force_range or _EITHER, each.gain, index, held_for=each.update_period or 0.0)
        for index, each in enumerate(forces)
    ]
    gains: list[tuple[Any, ...]] = [
        (each, *(max(0, -each.bias[at]) + abs(each.gain[at]) for at in (1, 2)))
        for each in forces
        if each.update_period is None
    ]
    for tendon in contents.tendons.values():
        elements += _of_tendon(tendon, masses.along(tendon, with_damping=False), dt)
        gains.append((tendon, tendon.stiffness, tendon.damping))
    raised = []
    for along, stiffness, damping in gains:
        if (needed := stiffness * dt**2 + 2 * damping * dt) > masses.along(along, with_damping=True):
            raised.append(along.name)
            for axis, ratio in along.ratios:
                builder.joint_armature[dofs[axis]] += needed * abs(ratio) * sum(abs(each) for _, each in along.ratios)
    note = (
        f"The forces of {listed(raised)} are applied from step to step, and are too stiff for that at dt={dt:.3g}. "
        "Their joints were given more armature, which slows them. A smaller dt needs less."
    )
    return elements, [note] * bool(raised)


def _of_tendon(tendon: Tendon, mass: float, dt: float) -> Iterator[Element]:
    if tendon.stiffness:
        for rest, bounds in zip(tendon.rest, (_PUSHES, _PULLS), strict=True):
            yield Element(tendon, (tendon.stiffness * rest, -tendon.stiffness, 0.0), bounds)
    if tendon.damping:
        yield Element(tendon, (0.0, 0.0, -tendon.damping))
    stiffness, damping = _PENALTY_STIFFNESS * mass / dt**2, _PENALTY_DAMPING * mass / dt
    if tendon.locked:
        yield Element(tendon, (0.0, -stiffness, -damping), is_penalty=True)
    for end, bounds in zip(tendon.limits, (_PUSHES, _PULLS), strict=True) if tendon.limits else ():
        yield Element(tendon, (stiffness * end, -stiffness, -damping), bounds, is_penalty=True, is_limit=True)


class _Masses:
    """The mass that a force along a transmission meets, in the start pose."""

    def __init__(self, model: Any, dofs: dict[str, int], dt: float) -> None:
        state = model.state()
        newton.eval_fk(model, model.joint_q, model.joint_qd, state)
        self._matrices, self._dofs = newton.eval_mass_matrix(model, state).numpy().astype(float), dofs
        first_joints = model.articulation_start.numpy()[: model.articulation_count]
        self._starts = model.joint_qd_start.numpy()[first_joints]
        # The solver takes a joint's own damping implicitly, so over one step that acts as mass.
        self._damped = (model.joint_damping.numpy() + model.joint_target_kd.numpy()) * dt

    def along(self, transmission: Transmission, *, with_damping: bool) -> float:
        rows: dict[int, Array] = {}
        for axis, ratio in transmission.ratios:
            tree = int(np.searchsorted(self._starts, self._dofs[axis], side="right") - 1)
            rows.setdefault(tree, np.zeros(self._matrices.shape[1]))[self._dofs[axis] - self._starts[tree]] += ratio
        mobility = 0.0
        for tree, row in rows.items():
            used = np.flatnonzero(np.diag(self._matrices[tree]))
            matrix = self._matrices[tree][np.ix_(used, used)]
            matrix = matrix + np.diag(self._damped[self._starts[tree] + used]) * with_damping
            mobility += row[used] @ np.linalg.lstsq(matrix, row[used], rcond=None)[0]
        return 1 / mobility if mobility > 0 else 0.0
