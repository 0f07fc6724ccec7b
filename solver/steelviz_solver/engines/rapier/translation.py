"""Steel and Rapier. Both solve a soft contact by Gauss-Seidel sweeps, so the contact law carries over whole."""

import math
from collections.abc import Callable

from steelviz_solver.engines.rapier.settings import RapierSettings
from steelviz_solver.settings import Settings
from steelviz_solver.translation.rules import Dialect, Direction, Rule
from steelviz_solver.translation.shared_rules import (
    GRAVITY,
    MATCHING,
    NO_CCD,
    OUR_OWN,
    PAIR_GAP,
    PER_AXIS,
    SHARED,
    SWEEPS,
    always,
    because,
    bound_from_steel,
    bound_to_steel,
    damping,
    only,
    require,
    same,
    scaled,
)

RIGID = 1000.0  # The damping ratio that stands for a contact with no softness.
_MOST_BAUMGARTE = 0.999  # All of an overlap in one step would take an endless frequency.
_MOVING, _STATIC = RapierSettings.vectors.values()
_SLEEP_TEST = "The engines test different motions against it."
_SPIN_TEST = "Steel tests every body's spin against it, and Rapier only that of a body without colliders."


def _softness(steel: Settings) -> tuple[float, float]:
    beta, softness = min(steel.baumgarte, _MOST_BAUMGARTE), steel.contact_regularization
    ratio = min(RIGID, (1 - beta) / (2 * math.sqrt(beta * softness))) if beta * softness else RIGID
    return beta * ratio / (math.pi * steel.dt * (1 - beta)), ratio


def _is_within_reach(steel: Settings) -> bool:
    is_rigid = steel.contact_regularization == 0
    return steel.baumgarte <= _MOST_BAUMGARTE and (is_rigid or _softness(steel)[1] < RIGID)


def _substep(rapier: RapierSettings) -> float:
    return rapier.dt / (rapier.timestep_mode_substeps * rapier.num_solver_iterations)


def _contact_law(rapier: RapierSettings) -> tuple[float, float]:
    ratio = rapier.contact_softness_damping_ratio
    turn = 2 * math.pi * rapier.contact_softness_natural_frequency * _substep(rapier)
    beta = turn / (turn + 2 * ratio)
    return beta, (1 - beta) ** 2 / (4 * beta * ratio**2) if beta and ratio < RIGID else 0.0


def _has_one_softness(rapier: RapierSettings) -> bool:
    return [getattr(rapier, key) for key in _MOVING] == [getattr(rapier, key) for key in _STATIC]


def _static_softness(rapier: RapierSettings) -> tuple[()]:
    require(_has_one_softness(rapier), "Steel has one softness for all contacts, and takes that of contact_softness.")
    return ()


def _sleeping(rapier: RapierSettings) -> tuple[bool]:
    is_ruled_out = rapier.warmstart_coefficient > 0 or rapier.num_internal_stabilization_iterations > 0
    reason = "Steel cannot sleep with a warm start or velocity iterations."
    require(not (rapier.enable_sleeping and is_ruled_out), reason)
    return (rapier.enable_sleeping,)


def _keeps_awake(key: str, when: Callable[[RapierSettings], bool]) -> Rule:
    return Rule((key,), ("enable_sleeping",), lambda _: (False,), "off, for a threshold that no body meets", when=when)


_FROM_STEEL = (
    *SHARED,
    Rule(
        ("baumgarte", "contact_regularization"),
        (*_MOVING, *_STATIC),
        lambda steel: _softness(steel) * 2,
        "damping ratio ζ = (1 − β) / (2√(βg)), or 1000 for g = 0, and frequency βζ / (πh(1 − β)), "
        "where β is baumgarte, g is contact_regularization and h is dt",
        "β is held to 0.999 and ζ to 1000.",
        _is_within_reach,
        is_contact_model=True,
    ),
    Rule(
        ("iterations",),
        ("num_internal_pgs_iterations", "num_solver_iterations", "contact_recycling", "friction_in_bias_pass"),
        lambda steel: (steel.iterations, 1, False, True),
        "as many sweeps, with friction in each, in one substep on fresh contacts",
        SWEEPS,
        is_contact_model=True,
    ),
    same(
        "velocity_iterations",
        "num_internal_stabilization_iterations",
        SWEEPS,
        exact_when=lambda steel: steel.velocity_iterations == 0,
        is_contact_model=True,
    ),
    Rule(
        ("contact_warmstart", "contact_warmstart_decay"),
        ("warmstart_coefficient",),
        lambda steel: (min(steel.contact_warmstart_decay, 1.0) * steel.contact_warmstart,),
        "the decay, at most 1, or 0 with no warm start",
        MATCHING,
        lambda steel: not steel.contact_warmstart and steel.contact_warmstart_decay == 1,
        is_contact_model=True,
    ),
    bound_from_steel("max_depenetration_velocity", "normalized_max_corrective_velocity", is_contact_model=True),
    scaled("contact_gap", "normalized_prediction_distance", 2, "twice the gap, as a pair adds its two", PAIR_GAP),
    bound_from_steel("max_linear_velocity", "normalized_max_linear_velocity", PER_AXIS),
    damping("linear_damping"),
    damping("angular_damping"),
    same("enable_sleeping", "can_sleep"),
    same("sleep_quiet_time", "time_until_sleep"),
    same("sleep_linear_threshold", "linear_threshold", _SLEEP_TEST),
    same("sleep_angular_threshold", "angular_threshold", _SPIN_TEST),
    only("enable_joint_limits", True, "Rapier always enforces a joint's limits."),
)

_TO_STEEL = (
    GRAVITY,
    *OUR_OWN,
    Rule(
        ("dt", "timestep_mode_substeps", "num_solver_iterations"),
        ("dt",),
        lambda rapier: (_substep(rapier),),
        "dt / (timestep_mode_substeps × num_solver_iterations), since both are substeps",
        "Steel finds contacts at every step, and Rapier once for all its substeps.",
        lambda rapier: rapier.num_solver_iterations == 1,
    ),
    Rule(
        ("length_unit",),
        (),
        lambda _: (),
        "Steel works in metres, as the normalized_ values do. Divide your scene's lengths by it",
    ),
    Rule(
        _MOVING,
        ("baumgarte", "contact_regularization"),
        _contact_law,
        "β = hω / (hω + 2ζ) and g = (1 − β)² / (4βζ²), or 0 from ζ = 1000, "
        "where h is a substep, ω is 2π × the frequency and ζ is the damping ratio",
        "Contacts with static bodies get this softness too, in place of static_contact_softness.",
        _has_one_softness,
    ),
    Rule(_STATIC, (), _static_softness, "it must equal contact_softness, since Steel has one softness"),
    same("num_internal_pgs_iterations", "iterations", SWEEPS),
    same("num_internal_stabilization_iterations", "velocity_iterations", SWEEPS),
    Rule(
        ("warmstart_coefficient",),
        ("contact_warmstart", "contact_warmstart_decay"),
        lambda rapier: (rapier.warmstart_coefficient > 0, rapier.warmstart_coefficient or 1.0),
        "a warm start with this decay, or none for 0",
        MATCHING,
        lambda rapier: rapier.warmstart_coefficient == 0,
    ),
    bound_to_steel("normalized_max_corrective_velocity", "max_depenetration_velocity"),
    bound_to_steel("normalized_max_linear_velocity", "max_linear_velocity", PER_AXIS),
    scaled("normalized_prediction_distance", "contact_gap", 0.5, "half, as a pair adds its two gaps", PAIR_GAP),
    damping("linear_damping"),
    damping("angular_damping"),
    Rule(("can_sleep",), ("enable_sleeping",), _sleeping, "the same value, with no warm start or stabilization"),
    same("time_until_sleep", "sleep_quiet_time"),
    same("linear_threshold", "sleep_linear_threshold", _SLEEP_TEST),
    same("angular_threshold", "sleep_angular_threshold", _SPIN_TEST),
    _keeps_awake("linear_threshold", lambda rapier: rapier.linear_threshold <= 0),
    _keeps_awake("angular_threshold", lambda rapier: rapier.angular_threshold < 0),
    always("enable_joint_limits", True, "Rapier always enforces a joint's limits"),
)

DIALECT = Dialect(
    RapierSettings,
    own_dt=1 / 60,
    from_steel=Direction(
        _FROM_STEEL,
        {
            "max_angular_velocity": "Rapier's bound on spin is built in.",
            "restitution_velocity_threshold": "Rapier has no setting for the least speed of a bounce.",
        },
    ),
    to_steel=Direction(
        _TO_STEEL,
        {
            **because(NO_CCD, "max_ccd_substeps", "min_ccd_dt", "ccd_enabled"),
            **because(
                "Steel finds every contact anew at every step, and merges none.",
                *("contact_recycling", "normalized_contact_recycle_distance", "contact_clustering"),
            ),
            "normalized_allowed_linear_error": "Steel tolerates no overlap.",
            "warmstart_joints": "Steel's joints are coordinates, and need no impulses to hold.",
            "friction_in_bias_pass": "Steel solves friction in every sweep.",
            "friction_model": "Steel's friction patches are neither of Rapier's models.",
        },
    ),
)
