"""Steel and PhysX, by the field names of Isaac Lab's configs. These rules follow from definitions: PhysX is not run."""

import math
from dataclasses import replace

from steelviz_solver.engines.physx.settings import PhysxSettings
from steelviz_solver.settings import Settings
from steelviz_solver.translation.rules import Dialect, Direction, Rule
from steelviz_solver.translation.shared_rules import (
    ENDLESS,
    GRAVITY,
    PAIR_GAP,
    PER_AXIS,
    SCALING,
    SHARED,
    always,
    because,
    bound_from_steel,
    bound_to_steel,
    damping,
    only,
    same,
    unless_endless,
)

_SUBSTEPS = "PhysX's default solver, TGS, makes a substep of each position iteration, and so gains more from one."
_ENERGY = "PhysX adds the energy of spin to that of travel, and Steel has a threshold for each."


def _sleeping(physx: PhysxSettings) -> tuple[bool, float]:
    speed = math.sqrt(2 * physx.sleep_threshold)
    is_possible = physx.solver_velocity_iteration_count == 0
    return speed > 0 and is_possible, speed or Settings.declaration("sleep_linear_threshold").default


_FROM_STEEL = (
    same("dt"),
    GRAVITY,
    *SCALING,
    bound_from_steel("max_depenetration_velocity", "max_depenetration_velocity"),
    same("iterations", "solver_position_iteration_count", _SUBSTEPS),
    same("velocity_iterations", "solver_velocity_iteration_count", _SUBSTEPS),
    same("contact_gap", "contact_offset", PAIR_GAP),
    same("restitution_velocity_threshold", "bounce_threshold_velocity"),
    damping("linear_damping"),
    damping("angular_damping"),
    bound_from_steel("max_linear_velocity", "max_linear_velocity", PER_AXIS),
    Rule(
        ("max_angular_velocity",),
        ("max_angular_velocity",),
        lambda steel: (min(math.degrees(steel.max_angular_velocity), ENDLESS),),
        "in degrees a second, and 1e9 for unbounded",
        PER_AXIS,
    ),
    Rule(
        ("enable_sleeping", "sleep_linear_threshold"),
        ("sleep_threshold",),
        lambda steel: (steel.enable_sleeping * steel.sleep_linear_threshold**2 / 2,),
        "half the square of the speed, or 0 with sleeping off",
        _ENERGY,
    ),
    only("enable_joint_limits", True, "PhysX always enforces a joint's limits."),
)

_TO_STEEL = (
    *SHARED,
    bound_to_steel("max_depenetration_velocity", "max_depenetration_velocity"),
    same("solver_position_iteration_count", "iterations", _SUBSTEPS),
    same("solver_velocity_iteration_count", "velocity_iterations", _SUBSTEPS),
    same("contact_offset", "contact_gap", PAIR_GAP),
    only("rest_offset", 0.0, "In Steel this is a shape's margin, and not a setting."),
    same("bounce_threshold_velocity", "restitution_velocity_threshold"),
    damping("linear_damping"),
    damping("angular_damping"),
    bound_to_steel("max_linear_velocity", "max_linear_velocity", PER_AXIS),
    Rule(
        ("max_angular_velocity",),
        ("max_angular_velocity",),
        lambda physx: (math.radians(unless_endless(physx.max_angular_velocity)),),
        "in radians a second, and unbounded for 1e9",
        PER_AXIS,
    ),
    Rule(
        ("sleep_threshold",),
        ("enable_sleeping", "sleep_linear_threshold"),
        _sleeping,
        "the speed √(2 × sleep_threshold), and no sleeping for 0",
        f"{_ENERGY} Steel cannot sleep with velocity iterations, so with those sleeping stays off.",
    ),
)

DIALECT = Dialect(
    PhysxSettings,
    up="z",
    takes_none=True,
    caveat="PhysX was not run: its rules follow from what its fields are defined to mean, and were not measured.",
    to_steel=Direction(
        (
            *(replace(rule, only_if_given=True) for rule in _TO_STEEL),
            always("enable_joint_limits", True, "PhysX always enforces a joint's limits"),
        )
    ),
    from_steel=Direction(
        _FROM_STEEL,
        {
            **because("It is steelviz's own check, which PhysX does not run.", "sanity_check", "strict"),
            **because(
                "It is built into PhysX, or set outside the fields that are translated.",
                *("baumgarte", "contact_regularization", "contact_warmstart", "sleep_quiet_time"),
            ),
            "sleep_angular_threshold": _ENERGY,
        },
    ),
)
