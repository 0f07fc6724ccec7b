"""Where Warp and Steel behave otherwise on a GPU than on the CPU."""

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.notes import Note
from steelviz_solver.settings import Settings
from steelviz_solver.settings.resolve import idle_note

# Steel's sweep keeps a float for each articulated row and each degree of freedom of a world in a kernel's 48 KiB.
_SWEEP_FLOATS = 48 * 1024 // 4
# It finds the six floats of each free-body row, in all worlds together, by 32-bit offsets.
_FREE_BODY_ROWS = 2**31 // 6


def is_capturing() -> bool:
    """Asking a GPU opens a context on it, which takes memory from whoever uses it. One without a context is idle."""
    return any(device.is_capturing for device in wp.get_devices() if device.is_cpu or device.has_context)


def read_rows(array: Any, rows: slice) -> Array:
    """From a GPU, `numpy()` copies the whole array. On the CPU it is a view, and quicker than Warp's slices."""
    return np.asarray(array[rows].numpy() if array.device.is_cuda and array.size else array.numpy()[rows])


def write_rows(array: Any, rows: slice, values: Array) -> None:
    if array.device.is_cuda and array.size:
        array[rows].assign(np.ascontiguousarray(values, np.float32))
    else:
        array.numpy()[rows] = values


def largest_capacities(model: Any) -> dict[str, int]:
    """Those that a GPU bounds. Steel refuses to make a solver with more."""
    worlds = np.maximum(model.joint_world.numpy(), 0)  # What all worlds share is solved with the first.
    dofs = np.diff(model.joint_qd_start.numpy()) * (model.joint_articulation.numpy() >= 0)
    return {
        "articulation_constraint_max": _SWEEP_FLOATS - int(np.bincount(worlds, dofs, minlength=1).max()),
        "free_body_constraint_max": _FREE_BODY_ROWS // max(1, model.world_count),
    }


def kinematics_notes(settings: Settings, solver: Any, *, is_state_written: bool) -> tuple[Note, ...]:
    """On `reuse_kinematics`, for the reasons that show only once the model is built."""
    if solver.reuse_kinematics and is_state_written:
        return (idle_note("reuse_kinematics", ["kinematic, cloth or soft bodies change the state in each step"]),)
    is_said = settings.enable_sleeping or settings.enable_joint_velocity_limits or settings.parallel_tree
    if settings.reuse_kinematics and not (solver.reuse_kinematics or is_said):
        return (idle_note("reuse_kinematics", ["a free joint is not the first of its articulation"]),)
    return ()
