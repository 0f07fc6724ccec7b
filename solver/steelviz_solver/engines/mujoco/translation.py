"""Steel and MuJoCo. A MuJoCo contact whose damping is 1 / dt follows Steel's contact law."""

import math

from steelviz_solver.engines.mujoco.settings import MujocoSettings
from steelviz_solver.settings import Settings
from steelviz_solver.translation.rules import Dialect, Direction, Rule
from steelviz_solver.translation.shared_rules import SHARED, always, because, only, require, same, warm_start_to_steel

_HARDEST = 0.9999  # The most impedance that MuJoCo takes.
_SOLREF, _SOLIMP = MujocoSettings.vectors.values()
_SOLVERS = "MuJoCo's Newton solver converges in far fewer iterations than Steel's sweeps do."
_NO_SPIN = "Steel has no setting for friction against spin or rolling."
_WARM = "Steel starts from the last impulses, and MuJoCo from the last accelerations."
_SLEEP = "MuJoCo waits ten steps where Steel waits sleep_quiet_time, and has one threshold for speed and spin."


def _solref_and_solimp(steel: Settings) -> tuple[float, ...]:
    impedance = min(1 / (1 + steel.contact_regularization), _HARDEST)
    return -impedance * steel.baumgarte / steel.dt**2, -impedance / steel.dt, impedance, impedance, 0.001


def _damping_in_a_step(mujoco: MujocoSettings) -> float:
    return mujoco.spring[1] / mujoco.solimp_dwidth * mujoco.dt


def _contact_law(mujoco: MujocoSettings) -> tuple[float, float]:
    (stiffness, damping), impedance = mujoco.spring, mujoco.solimp_dwidth
    require(damping > 0, "Steel has no contact without damping.")
    softness = (1 / impedance - 1) / _damping_in_a_step(mujoco) if impedance < _HARDEST else 0.0
    return min(1.0, mujoco.dt * stiffness / damping), softness


def _is_steels_law(mujoco: MujocoSettings) -> bool:
    is_even = mujoco.solimp_d0 == mujoco.solimp_dwidth < _HARDEST and mujoco.diagexact
    return is_even and math.isclose(_damping_in_a_step(mujoco), 1) and _contact_law(mujoco)[0] < 1


def _friction(mujoco: MujocoSettings) -> tuple[bool]:
    require(mujoco.condim <= 3, _NO_SPIN)
    return (mujoco.condim == 3,)


_FROM_STEEL = (
    *SHARED,
    Rule(
        ("baumgarte", "contact_regularization"),
        (*_SOLREF, *_SOLIMP[:3], "cone", "diagexact"),
        lambda steel: (*_solref_and_solimp(steel), "elliptic", True),
        "solimp = (d, d, 0.001) and solref = (−dβ/h², −d/h), "
        "where d = 1 / (1 + contact_regularization), β is baumgarte and h is dt",
        "d is held to 0.9999, so a contact cannot be quite rigid.",
        lambda steel: 1 / (1 + steel.contact_regularization) < _HARDEST,
        is_contact_model=True,
    ),
    same("iterations", limits=_SOLVERS, is_contact_model=True),
    only("max_depenetration_velocity", math.inf, "MuJoCo has no cap on the speed of a push."),
    only("velocity_iterations", 0, "MuJoCo cannot take the speed of a push off a body again."),
    only("linear_damping", 0.0, "MuJoCo damps joints, and has no rate for free bodies."),
    only("angular_damping", 0.0, "MuJoCo damps joints, and has no rate for free bodies."),
    only("max_linear_velocity", math.inf, "MuJoCo bounds no speed."),
    only("max_angular_velocity", math.inf, "MuJoCo bounds no spin."),
    same("enable_contact", "contact"),
    same("enable_joint_limits", "limit"),
    Rule(("enable_friction",), ("condim",), lambda steel: (3 if steel.enable_friction else 1,), "3, or 1 for off"),
    same("contact_warmstart", "warmstart", _WARM),
    same("enable_sleeping", "sleep", _SLEEP, exact_when=lambda steel: not steel.enable_sleeping),
    same("sleep_linear_threshold", "sleep_tolerance", _SLEEP),
)

_TO_STEEL = (
    *SHARED,
    Rule(
        (*_SOLREF, *_SOLIMP[:2], "refsafe"),
        ("baumgarte", "contact_regularization"),
        _contact_law,
        "β = hk / b, at most 1, and g = (1 − d) / (hb), where h is dt, d is solimp_dwidth, "
        "and k and b are the stiffness and damping that solref stands for",
        "The resting depth and the rate of recovery are kept. Steel stops an impact in one step, and its softness "
        "does not change with depth.",
        _is_steels_law,
    ),
    same("iterations", limits=_SOLVERS),
    same("contact", "enable_contact"),
    same("limit", "enable_joint_limits"),
    Rule(("condim",), ("enable_friction",), _friction, "on for 3, and off for 1"),
    warm_start_to_steel("warmstart", _WARM),
    same("sleep", "enable_sleeping", _SLEEP, exact_when=lambda mujoco: not mujoco.sleep),
    same("sleep_tolerance", "sleep_linear_threshold", _SLEEP),
    only("cone", "elliptic", "Steel's friction is the same in every direction."),
    only("integrator", "euler", "Steel has one integrator, semi-implicit Euler."),
    only("diagexact", True, "Steel always scales softness by the true effective mass."),
    always("angular_damping", 0.0, "MuJoCo does not damp a free body"),
)

DIALECT = Dialect(
    MujocoSettings,
    up="z",
    own_dt=0.002,
    from_steel=Direction(
        _FROM_STEEL,
        {
            "contact_gap": "A MuJoCo contact pushes only once it touches, so finding it earlier stops nothing.",
            "restitution_velocity_threshold": "MuJoCo bounces by its contacts' springs, at any speed.",
            **because(_SLEEP, "sleep_quiet_time", "sleep_angular_threshold"),
        },
    ),
    to_steel=Direction(
        _TO_STEEL,
        {
            **because("Steel's softness does not change with depth.", *_SOLIMP[2:]),
            **because("Steel takes the mean of two shapes' friction, and has one softness.", "fricmix", "solmix"),
            **because(_NO_SPIN, "friction_torsional", "friction_rolling"),
            **because(
                "It makes up for MuJoCo's soft friction, and Steel's is not soft.",
                *("impratio", "noslip_iterations", "noslip_tolerance", "primalnoslip"),
            ),
            **because(
                "It tunes MuJoCo's solver, and Steel runs a fixed number of sweeps.",
                *("solver", "jacobian", "tolerance", "ls_iterations", "ls_tolerance", "island", "eulerdamp"),
            ),
            **because(
                "It tunes how MuJoCo finds contacts, which Steel has no setting for.",
                *("ccd_iterations", "ccd_tolerance", "midphase", "nativeccd", "multiccd"),
            ),
            **because("Steel's contacts always act ahead of a touch, within contact_gap.", "gap", "speculative"),
            "margin": "In Steel a margin belongs to a shape, and not to the settings.",
        },
    ),
)
