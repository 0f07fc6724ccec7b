"""Isaac Lab's defaults, under the names of Steel's settings."""

from typing import Any

TICK = 1 / 60  # `SimulationCfg.dt`
# The fields of `SteelSolverCfg` that are options of Steel's, besides solve_mode.
SOLVER_DEFAULTS: dict[str, Any] = {
    "iterations": 8,
    "baumgarte": 0.05,
    "update_mass_matrix_interval": 1,
    "use_parallel_streams": False,
    "enable_joint_limits": False,
    "joint_limit_activation_gap": 0.2,
    "enable_joint_velocity_limits": False,
    "velocity_limit_activation_fraction": 0.7,
    "articulation_constraint_max": 32,
    "free_body_constraint_max": 512,
    "friction_anchor_beta": 0.0,
    "contact_friction_gap_max": None,
    "contact_friction_position_iterations": -1,
    "contact_torsion_device": False,
    "parallel_tree": False,
}
DEFAULTS: dict[str, Any] = {
    "dt": TICK,
    "gravity": (0.0, 0.0, -9.81),
    "collision_interval": 1,
    "contact_gap": 0.01,
    "solve_mode": "matrix_free",  # An older word for "serial".
    **SOLVER_DEFAULTS,
}
