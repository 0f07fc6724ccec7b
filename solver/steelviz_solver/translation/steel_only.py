"""Why a key of Steel's has no counterpart, where no rule of the target's reads it."""

from steelviz_solver.settings.keys.capacities import CapacityKeys
from steelviz_solver.settings.keys.execution import ExecutionKeys
from steelviz_solver.translation.shared_rules import because

STEEL_ONLY = {
    **because("It sizes or watches Steel's buffers, and the other engine sizes its own.", *CapacityKeys.declarations()),
    **because("It chooses how Steel lays its work out on a device.", *ExecutionKeys.declarations()),
    **because(
        "It tunes Steel's own sweeps, and the other engine has no such option.",
        "relaxation", "cfm", "row_schedule", "nesterov_momentum", "update_mass_matrix_interval",
    ),
    **because(
        "It chooses which contacts get rows in Steel and where they act, which the other engine does not let you.",
        "contact_gap_gate", "contact_speculative_scale", "contact_shared_anchor",
    ),
    **because(
        "It tunes Steel's friction patches and rows, which the other engine does not have.",
        "friction_anchor_beta", "friction_mode", "contact_friction_position_iterations", "contact_friction_gap_max",
        "contact_friction_shared_anchor", "contact_torsion_device",
    ),
    **because(
        "It chooses how Steel solves joints, and the other engine has one way.",
        "joint_limit_activation_gap", "enable_joint_velocity_limits", "velocity_limit_activation_fraction",
        "fuse_joint_velocity_limits", "enable_joint_friction", "drive_mode", "velocity_drive_mode",
        "enable_bilateral_preelimination", "bilateral_preelimination_include_mimics",
    ),
    **because(
        "In the other engine this belongs to shapes and materials. Change those in the scene.",
        "enable_contact", "enable_friction", "contact_friction_scale", "enable_restitution",
    ),
    "collision_interval": "The other engine looks for contacts at every step.",
    "isaaclab": "An Isaac Lab task's gains and properties are used on Steel only. Give them with scene.edit.",
    "contact_compliance": "The other engine has no hydroelastic contacts.",
    "contact_warmstart_decay": "The other engine's warm start cannot be scaled.",
    "sleep_skip_constraints": "The other engine always skips sleeping bodies.",
}  # fmt: skip
