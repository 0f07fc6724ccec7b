"""States of the settings that leave other keys without effect."""

import math

from steelviz_solver.settings.declaration import Idle


def off(switch: str) -> Idle:
    return Idle(f"{switch} is off", lambda settings: not getattr(settings, switch))


def on(switch: str) -> Idle:
    return Idle(f"{switch} is on", lambda settings: bool(getattr(settings, switch)))


def unless(key: str, choice: str) -> Idle:
    return Idle(f"{key} is not {choice!r}", lambda settings: getattr(settings, key) != choice)


NO_CONTACT = (off("enable_contact"),)
NO_FRICTION = (*NO_CONTACT, off("enable_friction"))
NO_SLEEP = (off("enable_sleeping"),)
NO_PROPAGATION = (unless("articulated_contact_response", "propagation"),)
NO_DRIVE_ROWS = (unless("drive_mode", "rows"),)
NO_VELOCITY_ITERATIONS = Idle("velocity_iterations is 0", lambda settings: settings.velocity_iterations == 0)
NO_VELOCITY_LIMIT_ROWS = Idle(
    "velocity_limit_activation_fraction is unbounded",
    lambda settings: settings.velocity_limit_activation_fraction == math.inf,
)
FRICTION_PATCHES = Idle(
    "friction acts through patches (friction_anchor_beta is not 0)",
    lambda settings: (
        settings.friction_anchor_beta != 0
        and settings.friction_mode == "fixed_normal"
        and not settings.contact_compliance
    ),
)
# Steel walks branches side by side only if some robot has them and none has a loop, and then carries no kinematics.
PARALLEL_TREE = Idle(
    "parallel_tree is on, and a robot branches",
    lambda settings: settings.parallel_tree,
    unless_it_has="closed loops",
    if_it_has="robots that branch",
)
LOOPED_TREE = Idle("the scene has a closed loop", lambda settings: settings.parallel_tree, if_it_has="closed loops")
