"""Friction at contacts."""

from typing import Literal

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import relative_to, setting
from steelviz_solver.settings.keys.idle import FRICTION_PATCHES, NO_CONTACT, NO_FRICTION


class FrictionKeys(BaseSettings):
    enable_friction: bool = setting(
        True, target="steelviz", idle=NO_CONTACT, lesson=8,
        means="Whether contacts have friction rows.",
        too_low="Everything slides as on ice.",
        too_high="Contacts take up to three times the rows.",
    )  # fmt: skip
    contact_friction_scale: float = setting(
        1.0, unit="1", within=(0.0, 1e6), slider=(0.0, 2.0), idle=NO_FRICTION, lesson=8,
        means="Factor on every shape's friction coefficient. A pair uses the mean of its two.",
        too_low="Parts slide down slopes and out of grippers.",
        too_high="Parts stick, or tip over where they should slide.",
    )  # fmt: skip
    friction_anchor_beta: float | None = setting(
        None, unit="1", within=(0.0, 1.0), word="auto", idle=NO_FRICTION, lesson=10,
        means="Share of a friction patch's slip that one step takes back. Zero gives point friction in place of "
        "patches; 'auto' is 0.2, or zero where patches cannot run.",
        too_low="Bodies creep under a steady load.",
        too_high="A body that has slipped is pulled back to its anchor abruptly.",
    )  # fmt: skip
    friction_mode: Literal["fixed_normal", "bisection", "bisection_desaxce", "coulomb_newton"] = setting(
        "fixed_normal", cuda_only=True, idle=NO_FRICTION,
        means="How friction is solved. 'fixed_normal' holds the normal impulse meanwhile; the others solve both "
        "together, cost more, and use point friction.",
    )  # fmt: skip
    contact_friction_position_iterations: int = setting(
        -1, unit="1", within=(-1, 100_000), slider=(-1, 12), idle=NO_FRICTION, lesson=10,
        means="How many of the last sweeps solve friction. −1 is all of them.",
        too_low="Friction does not converge, so bodies slip. Zero leaves it to the velocity iterations.",
        too_high="Every sweep pays for friction, as with −1.",
    )  # fmt: skip
    contact_friction_gap_max: float | None = setting(
        None, unit="m", within=(-1e6, 1e6), word="unbounded", slider=(0.0001, 0.1), read="capture",
        idle=NO_FRICTION,
        means="Contacts further apart than this get no friction rows. Below zero, they must overlap that deep.",
        too_low="Resting contacts lose their friction now and then, and slip.",
        too_high="Contacts that do not touch take up friction rows.",
    )  # fmt: skip
    contact_friction_gap_max_relative: float = relative_to("contact_friction_gap_max", unit="1", idle=NO_FRICTION)
    contact_friction_shared_anchor: bool = setting(
        False, idle=(*NO_FRICTION, FRICTION_PATCHES),
        means="Applies point friction midway between the two surfaces.",
        too_low="Friction across a gap or an overlap adds a small false torque.",
        too_high="Friction's lever arm is off by half of the gap or the overlap.",
    )  # fmt: skip
    contact_torsion_device: bool = setting(
        False, cuda_only=True, idle=NO_FRICTION, needs="torsion radii",
        means="Prepares the rows that resist spin at a contact on the GPU, not on the host.",
        too_low="Torsion reads the contacts back at every step, and cannot be captured in a graph.",
        too_high="Bad torsion input in a captured step is reported only afterwards.",
    )  # fmt: skip
