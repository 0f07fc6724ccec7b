"""Steel's per-body attributes. Set here they hold for the whole scene; `add_box` overrides them for one body."""

import math

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import relative_to, setting
from steelviz_solver.settings.keys.idle import NO_CONTACT, NO_VELOCITY_LIMIT_ROWS

# Steel reads a bound of zero as no bound at all, so the limits keep clear of it.
_BOUND = (1e-9, 1e9)


class BodyKeys(BaseSettings):
    max_depenetration_velocity: float = setting(
        math.inf, unit="m/s", within=_BOUND, word="unbounded", slider=(0.01, 5.0), target="body", read="step",
        idle=NO_CONTACT, lesson=18,
        means="Fastest that a contact may push an overlap out. A contact takes the smaller cap of its two bodies.",
        too_low="Overlaps linger, and loaded contacts sink faster than they recover.",
        too_high="Bodies that start inside each other are thrown apart.",
    )  # fmt: skip
    max_depenetration_velocity_relative: float = relative_to("max_depenetration_velocity", unit="1/s", idle=NO_CONTACT)
    linear_damping: float = setting(
        0.0, unit="1/s", within=(0.0, 1e6), slider=(0.01, 20.0), target="body", read="step", lesson=39,
        means="Rate at which a free body or a floating base loses speed.",
        too_low="Only contact slows a body.",
        too_high="Bodies fall as if through syrup, and jitter is hidden but not cured.",
    )  # fmt: skip
    angular_damping: float = setting(
        0.05, unit="1/s", within=(0.0, 1e6), slider=(0.01, 20.0), target="body", read="step", lesson=39,
        means="Rate at which a free body or a floating base loses spin.",
        too_low="Balls roll and tops spin for ever.",
        too_high="Bodies stop rolling, and topple in slow motion.",
    )  # fmt: skip
    max_linear_velocity: float = setting(
        math.inf, unit="m/s", within=_BOUND, word="unbounded", slider=(0.1, 100.0), target="body", read="step",
        idle=(NO_VELOCITY_LIMIT_ROWS,), lesson=39,
        means="Bound on a free body's velocity, along each axis.",
        too_low="Falling and thrown bodies move in slow motion.",
        too_high="Nothing holds back a body that a fault has launched.",
    )  # fmt: skip
    max_linear_velocity_relative: float = relative_to("max_linear_velocity", unit="1/s", idle=(NO_VELOCITY_LIMIT_ROWS,))
    max_angular_velocity: float = setting(
        math.inf, unit="rad/s", within=_BOUND, word="unbounded", slider=(0.5, 500.0), target="body", read="step",
        idle=(NO_VELOCITY_LIMIT_ROWS,), lesson=39,
        means="Bound on a free body's spin, about each axis. PhysX gives its own in degrees a second.",
        too_low="Small wheels and balls skid, because they cannot turn fast enough to roll.",
        too_high="A thin body that is hit off centre can turn too far in one step.",
    )  # fmt: skip
