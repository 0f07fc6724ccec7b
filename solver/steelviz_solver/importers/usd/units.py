"""From a stage's own units to SI. Newton's importer takes every number of a stage for SI."""

from dataclasses import dataclass
from typing import Any

import newton
import numpy as np

from steelviz_solver.importers.newton_lists import UNSET_GAP

_NO_LIMIT = 1e10  # What Newton writes for a position limit that is absent.
# The powers of length and of mass in each list of the builder.
_OF_BODIES = {"body_mass": (0, 1), "body_inv_mass": (0, -1), "body_com": (1, 0), "body_inertia": (2, 1)}
_OF_BODIES |= {"body_inv_inertia": (-2, -1), "shape_scale": (1, 0), "shape_margin": (1, 0)}
_POSES = ("body_q", "shape_transform", "joint_X_p", "joint_X_c")
_SPEEDS = ("steel:rigid_body_max_linear_velocity", "steel:rigid_body_max_depenetration_velocity")


@dataclass(frozen=True)
class Units:
    metres: float
    kilograms: float

    def of(self, length: int, mass: int) -> float:
        return self.metres**length * self.kilograms**mass


def to_si(builder: Any, units: Units) -> None:
    """Scales what `newton_lists.py` reads, and no more."""
    if units == Units(1, 1):
        return
    for name, powers in _OF_BODIES.items():
        getattr(builder, name)[:] = [_times(each, units.of(*powers)) for each in getattr(builder, name)]
    for name in _POSES:
        getattr(builder, name)[:] = [_times(each, [units.metres] * 3 + [1] * 4) for each in getattr(builder, name)]
    builder.body_qd[:] = [_times(each, [units.metres] * 3 + [1] * 3) for each in builder.body_qd]
    builder.shape_gap[:] = [gap if gap == UNSET_GAP else gap * units.metres for gap in builder.shape_gap]
    for name in _SPEEDS:
        authored = builder.custom_attributes[name].values or {}
        authored |= {body: speed * units.metres for body, speed in authored.items()}
    lengths = [_scale_joint(builder, joint, units) for joint in range(builder.joint_count)]
    for follower, leader in enumerate(builder.joint_mimic_joint):
        if leader >= 0:
            factors = [lengths[follower], lengths[follower] / lengths[leader]]
            builder.joint_mimic_coeffs[follower] = _times(builder.joint_mimic_coeffs[follower], factors)


def _times(value: Any, factor: Any) -> Any:
    """Of the same type: a float, a tuple, or one of Warp's."""
    scaled = np.ravel(np.asarray(value, dtype=float)) * factor
    if np.ndim(value) == 0:
        return float(scaled[0])
    return tuple(scaled.tolist()) if isinstance(value, tuple | list | np.ndarray) else type(value)(*scaled.tolist())


def _scale_joint(builder: Any, joint: int, units: Units) -> float:
    """Returns the unit of its first coordinate."""
    (linear, angular), q, start = (
        builder.joint_dof_dim[joint],
        builder.joint_q_start[joint],
        builder.joint_qd_start[joint],
    )
    if builder.joint_type[joint] == newton.JointType.FIXED:
        return 1.0
    for place in range(linear):
        for name in ("q", "target_q", "rest_q"):
            getattr(builder, f"joint_{name}")[q + place] *= units.metres
        for name in ("qd", "target_qd", "velocity_limit", "limit_lower", "limit_upper"):
            values = getattr(builder, f"joint_{name}")
            values[start + place] *= units.metres if abs(values[start + place]) < _NO_LIMIT else 1
    for place in range(linear + angular):
        effort, gain = (units.of(1, 1), units.of(0, 1)) if place < linear else (units.of(2, 1),) * 2
        for name in ("f", "effort_limit", "friction"):
            getattr(builder, f"joint_{name}")[start + place] *= effort
        for name in ("target_ke", "target_kd", "stiffness", "damping", "armature"):
            getattr(builder, f"joint_{name}")[start + place] *= gain
    return units.metres if linear else 1.0
