"""Joint limits, drives and couplings."""

import math
from typing import Literal

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting
from steelviz_solver.settings.keys.idle import (
    NO_DRIVE_ROWS,
    NO_VELOCITY_ITERATIONS,
    NO_VELOCITY_LIMIT_ROWS,
    off,
)


class JointKeys(BaseSettings):
    enable_joint_limits: bool = setting(
        False, needs="joints", lesson=32,
        means="Enforces the joints' lower and upper limits.",
        too_low="Joints bend straight through the limits that their file declares.",
        too_high="Each limit takes a row.",
    )  # fmt: skip
    joint_limit_activation_gap: float = setting(
        math.inf, unit="m or rad", within=(0.0, 1e9), word="unbounded", slider=(0.001, 1.0),
        idle=(off("enable_joint_limits"),), needs="joints", lesson=32,
        means="How near a joint must come to a limit for the limit to get a row.",
        too_low="A fast joint overshoots before its limit acts.",
        too_high="Limits that are far away take up rows.",
    )  # fmt: skip
    enable_joint_velocity_limits: bool = setting(
        False, idle=(NO_VELOCITY_LIMIT_ROWS,), needs="joints", lesson=32,
        means="Enforces the joints' speed limits.",
        too_low="Joints move faster than their motors could.",
        too_high="Each limited axis takes two rows.",
    )  # fmt: skip
    velocity_limit_activation_fraction: float = setting(
        0.0, unit="1", within=(0.0, 1.0), word="unbounded", needs="speed limits", lesson=39,
        means="Share of its speed limit that a joint or a free body must reach for the limit to get rows. "
        "Unbounded is never.",
        too_low="Slow joints and bodies take up rows.",
        too_high="Whatever speeds up sharply is held back one step late.",
    )  # fmt: skip
    fuse_joint_velocity_limits: bool = setting(
        True, idle=(*NO_DRIVE_ROWS, off("enable_joint_velocity_limits"), NO_VELOCITY_LIMIT_ROWS), needs="joints",
        means="Holds a driven joint to its speed limit by a clamp after each sweep, in place of two rows.",
        too_low="Driven joints take two more rows each.",
        too_high="Driven joints are left out of the scaling that slows a whole articulation before the solve.",
    )  # fmt: skip
    enable_joint_friction: bool = setting(
        False, needs="joints",
        means="Enforces dry friction in joints (MuJoCo's frictionloss). Steel solves it only on CUDA, so on the CPU "
        "steelviz uses a stand-in.",
        too_low="Joints that should stick swing freely.",
        too_high="On CUDA, Steel's specialised fast solves are bypassed, even if no joint has friction.",
    )  # fmt: skip
    drive_mode: Literal["augmented", "rows"] = setting(
        "augmented", needs="joints", lesson=31,
        means="How drives are solved. 'augmented' folds them into the mass matrix, and can exceed an effort "
        "limit under load; 'rows' solves them with the contacts, and keeps to the limit.",
    )  # fmt: skip
    velocity_drive_mode: Literal["freeze", "active"] = setting(
        "freeze", read="capture", idle=(*NO_DRIVE_ROWS, NO_VELOCITY_ITERATIONS), needs="joints",
        means="Whether drive rows keep their impulses during the velocity iterations, or go on being solved.",
    )  # fmt: skip
    enable_bilateral_preelimination: bool = setting(
        False, needs="joints", lesson=35,
        means="Solves mimic joints and loop closures directly, before the sweeps.",
        too_low="Closed loops and coupled fingers come apart when iterations are few.",
        too_high="Reported joint forces leave out the closures' reactions.",
    )  # fmt: skip
    bilateral_preelimination_include_mimics: bool = setting(
        True, idle=(off("enable_bilateral_preelimination"),), needs="joints", lesson=34,
        means="Whether that direct solve takes mimic joints as well as loop closures.",
        too_low="Mimic joints depend on the iteration count.",
        too_high="A mimic joint that nearly repeats a closure makes the direct solve ill-conditioned.",
    )  # fmt: skip
