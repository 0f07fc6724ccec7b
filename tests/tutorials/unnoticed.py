"""The settings that a run of a lesson could do without, as (lesson, run, setting). Every other one must matter."""

# That the setting changes nothing, or next to nothing, is what the lesson claims.
SHOWN_TO_CHANGE_NOTHING = {
    (2, "iterated", "iterations"),
    (10, "strong", "friction_anchor_beta"),
    (14, "short step", "dt"),
    (16, "converged", "iterations"),
    (19, "converged", "iterations"),
    (27, "iterations", "iterations"),
    (28, "large twin", "restitution_velocity_threshold_relative"),
    (29, "coarse", "iterations"),
    (30, "rows", "drive_mode"),
    (31, "rows 2", "drive_mode"),
    (31, "rows 3", "drive_mode"),
    (32, "capped", "max_depenetration_velocity"),
    (33, "iterated", "iterations"),
    (40, "fine", "dt"),
    (41, "sorted", "deterministic"),
    (44, "damped", "linear_damping"),
    (44, "iterations", "iterations"),
    (48, "allowed error", "normalized_allowed_linear_error"),
    (49, "mujoco, converged", "engine"),
    (49, "rapier, converged", "engine"),
    (60, "substeps", "dt"),
    (67, "iterations", "iterations"),
    (53, "iterated", "iterations"),
    (56, "iterated", "iterations"),
    (58, "stiff", "kp_scale"),
    (59, "iterated", "iterations"),
}

# The setting does harm in another run, and this one shows what undoes that harm.
CURED = {
    (10, "iterated", "friction_anchor_beta"),
    (10, "light", "friction_anchor_beta"),
    (11, "cured", "dt"),
    (26, "cfm, converged", "cfm"),
    (26, "under, converged", "relaxation"),
    (34, "loops only", "enable_bilateral_preelimination"),
    (35, "4, direct solve", "iterations"),
    (39, "late rows", "max_linear_velocity"),
}

# The default lies on the same side of the limit that the run is about.
AS_GOOD_AS_THE_DEFAULT = {
    (8, "tall, grippy", "contact_friction_scale"),
    (13, "low, stack", "restitution_velocity_threshold"),
    (16, "gap 25 mm", "contact_gap"),
    (28, "inside the gaps", "contact_gap_relative"),
    (38, "high thresholds", "sleep_linear_threshold"),
    (38, "patient", "sleep_linear_threshold"),
    (67, "one short", "articulation_constraint_max"),
}

# The setting keeps the run like the one that it is compared with, or keeps a second effect out of it.
FOR_A_FAIR_COMPARISON = {
    (28, "above the gaps", "dt"),
    (32, "capped", "enable_contact"),
    (34, "converged", "iterations"),
    (48, "10 Hz", "can_sleep"),
    (48, "10 Hz", "num_solver_iterations"),
    (49, "Rapier, by hand", "warmstart_coefficient"),
    (49, "Rapier, spring alone", "static_contact_softness"),
}

UNNOTICED = SHOWN_TO_CHANGE_NOTHING | CURED | AS_GOOD_AS_THE_DEFAULT | FOR_A_FAIR_COMPARISON
