"""Rapier's `IntegrationParameters`, and the properties of its rigid bodies that are tuned along with them."""

from typing import ClassVar, Literal

from steelviz_solver.settings.declaration import Idle, setting
from steelviz_solver.settings.keys.idle import off
from steelviz_solver.translation.translated_settings import TranslatedSettings

_FREQUENCY = {"unit": "Hz", "within": (0.0, 1e12), "slider": (1.0, 1000.0), "lesson": 48}
_DAMPING = {"unit": "1", "within": (1e-6, 1e6), "slider": (0.1, 100.0), "lesson": 48}
_NO_CCD = (Idle("max_ccd_substeps is 0", lambda settings: settings.max_ccd_substeps == 0),)
_NO_SLEEP = (off("can_sleep"),)
_NEVER_QUIET = Idle("a sleep threshold keeps every body awake", lambda s: s.can_sleep and not s.enable_sleeping)
_HAS_COLLIDERS = Idle(
    "Rapier tests the spin of a body that has colliders against linear_threshold",
    lambda settings: settings.angular_threshold >= 0,
    unless_it_has="bodies without colliders",
)
_NO_STABILIZATION = Idle(
    "num_internal_stabilization_iterations is 0", lambda settings: settings.num_internal_stabilization_iterations == 0
)
_F32_MAX = 3.4028235e38  # Rapier's way to switch a cap off.


class RapierSettings(TranslatedSettings):
    engine: ClassVar[str] = "rapier"
    title: ClassVar[str] = "Rapier"
    vectors = {
        name: (f"{name}_natural_frequency", f"{name}_damping_ratio")
        for name in ("contact_softness", "static_contact_softness")
    }
    # Besides Rapier's own, there are the names of its plugin for the Bevy game engine, which has a TimestepMode.
    sections = (
        "integration_parameters", "activation", "timestep_mode", "timestepmode", "fixed", "variable", "interpolated",
    )  # fmt: skip
    unavailable = {
        "soft_bodies": "It is for Rapier's soft bodies, and only rigid bodies are run on Rapier.",
        "broad_phase_optimization_strategy": "It changes how fast Rapier finds pairs of shapes, and not which.",
        "max_dt": "It bounds a step that follows the frame rate, and steps here are fixed. Give its value as dt.",
        "time_scale": "It ties simulated time to a game's clock, and a run here follows no clock.",
    }
    aliases = {
        "normalized_linear_threshold": "linear_threshold",
        "substeps": "timestep_mode_substeps",
        **{key: key for key in unavailable},
    }

    timestep_mode_substeps: int = setting(
        1, unit="1", within=(1, 1000), slider=(1, 16),
        means="The substeps of TimestepMode: whole steps of Rapier in each dt, each with a collision pass of its own.",
        too_low="Fast bodies move far between two collision passes.",
        too_high="Each step costs as many times more.",
    )  # fmt: skip
    length_unit: float = setting(
        1.0, unit="1/m", within=(1e-6, 1e6), slider=(0.01, 100.0),
        means="How many of the scene's units Rapier takes for a metre. It multiplies every normalized_ value.",
        too_low="Contacts are found late, overlaps linger, and speeds are capped low.",
        too_high="Tolerances are coarse for the scene, and overlaps are pushed out fast.",
    )  # fmt: skip
    num_solver_iterations: int = setting(
        4, unit="1", within=(1, 100_000), slider=(1, 32), lesson=48,
        means="Substeps in each step. They share one collision pass.",
        too_low="Stacks and chains sag and sway.",
        too_high="Each step costs more.",
    )  # fmt: skip
    num_internal_pgs_iterations: int = setting(
        1, unit="1", within=(1, 100_000), slider=(1, 200), lesson=49,
        means="Gauss-Seidel sweeps in each substep.",
        too_low="A heavy body sinks into a light one.",
        too_high="Each step costs more; substeps usually gain more for the same cost.",
    )  # fmt: skip
    num_internal_stabilization_iterations: int = setting(
        1, unit="1", within=(0, 100_000), slider=(0, 16), lesson=47,
        means="Sweeps after each substep's move, which take the push-out speed off the bodies.",
        too_low="Overlapping bodies fly apart. At zero, friction is solved in the sweeps that push overlaps out.",
        too_high="Each step costs more.",
    )  # fmt: skip
    warmstart_coefficient: float = setting(
        1.0, unit="1", within=(0.0, 1.0),
        means="Share of the last impulses that a substep starts from.",
        too_low="Stacks need more sweeps to carry their weight.",
        too_high="Carried-over impulses can make a stack tremble.",
    )  # fmt: skip
    warmstart_joints: bool = setting(
        False, needs="joints", idle=(Idle("warmstart_coefficient is 0", lambda s: s.warmstart_coefficient == 0),),
        means="Gives joints a warm start, as contacts have.",
        too_low="Loaded chains stretch.",
        too_high="A joint's last impulse lingers after its load has changed.",
    )  # fmt: skip
    friction_in_bias_pass: bool = setting(
        False,
        idle=(_NO_STABILIZATION,),
        means="Solves friction also in the sweeps that push overlaps out. With no stabilization sweeps it always is.",
        too_low="Only the stabilization sweeps solve friction.",
        too_high="Contacts cost more, and tall stacks are less steady.",
    )  # fmt: skip
    friction_model: Literal["simplified", "coulomb"] = setting(
        "simplified",
        means="'simplified' gives a contact patch one sliding and one twisting constraint; 'coulomb' gives each of "
        "its points friction of its own.",
    )  # fmt: skip
    contact_softness_natural_frequency: float = setting(
        30.0, **_FREQUENCY,
        means="Frequency of the spring that a contact between two moving bodies acts as.",
        too_low="Bodies rest sunk into each other.",
        too_high="Overlaps are removed abruptly.",
    )  # fmt: skip
    contact_softness_damping_ratio: float = setting(
        10.0, **_DAMPING,
        means="Damping ratio of that spring.",
        too_low="Contacts ring.",
        too_high="Overlaps close slowly.",
    )  # fmt: skip
    static_contact_softness_natural_frequency: float = setting(
        60.0, **_FREQUENCY,
        means="Frequency of the spring that a contact with a static body acts as.",
        too_low="Bodies rest sunk into the ground.",
        too_high="Overlaps with the ground are removed abruptly.",
    )  # fmt: skip
    static_contact_softness_damping_ratio: float = setting(
        10.0, **_DAMPING,
        means="Damping ratio of the spring for contacts with a static body.",
        too_low="Contacts with the ground ring.",
        too_high="Overlaps with the ground close slowly.",
    )  # fmt: skip
    normalized_prediction_distance: float = setting(
        0.02, unit="m", within=(0.0, 1e7), slider=(0.001, 0.5),
        means="How far apart two shapes can be and still get a contact.",
        too_low="Fast bodies sink in before a contact is found.",
        too_high="Contacts that never touch cost time, and can deflect a body that only passes.",
    )  # fmt: skip
    normalized_allowed_linear_error: float = setting(
        0.005, unit="m", within=(0.0, 1e6), slider=(0.0001, 0.05), lesson=48,
        means="The overlap that Rapier tolerates. In Rapier 0.36 it does not change how deep a body rests.",
        too_low="Nothing that shows in a resting body.",
        too_high="Nothing that shows in a resting body.",
    )  # fmt: skip
    normalized_max_corrective_velocity: float = setting(
        3.0, unit="m/s", within=(0.0, _F32_MAX), slider=(0.01, 10.0), lesson=49,
        means="Fastest that a contact may push an overlap out. f32::MAX switches the cap off.",
        too_low="Overlaps linger.",
        too_high="Deep overlaps are removed abruptly.",
    )  # fmt: skip
    normalized_max_linear_velocity: float = setting(
        400.0, unit="m/s", within=(1e-9, _F32_MAX), slider=(0.1, 1000.0),
        means="Bound on a body's speed. f32::MAX switches it off.",
        too_low="Falling and thrown bodies move in slow motion.",
        too_high="Nothing holds back a body that a fault has launched.",
    )  # fmt: skip
    contact_clustering: bool = setting(
        True,
        means="Merges the contact patches of a shape that has many parts, before the solve.",
        too_low="Such shapes take more constraints.",
        too_high="Patches that nearly line up are solved as one.",
    )  # fmt: skip
    contact_recycling: bool = setting(
        True,
        means="Keeps a pair's contact points while its two bodies hardly move against each other.",
        too_low="Every step finds every contact anew.",
        too_high="Contact points lag behind a body that slowly rolls or tips.",
    )  # fmt: skip
    normalized_contact_recycle_distance: float = setting(
        0.05, unit="m", within=(0.0, 1e6), slider=(0.001, 0.5), idle=(off("contact_recycling"),),
        means="How far a pair may drift before its contact points are found anew.",
        too_low="Recycling saves no time.",
        too_high="Small bodies are held by points where they no longer touch.",
    )  # fmt: skip
    max_ccd_substeps: int = setting(
        1, unit="1", within=(0, 1000), slider=(0, 8),
        means="Most pieces that continuous collision detection cuts a step into. Zero switches it off.",
        too_low="A fast body loses the rest of the step in which it hits, or at zero passes through.",
        too_high="Steps with fast impacts cost more.",
    )  # fmt: skip
    min_ccd_dt: float = setting(
        1 / 6000, unit="s", within=(0.0, 1.0), slider=(1e-5, 0.01),
        idle=(Idle("max_ccd_substeps is under 2", lambda settings: settings.max_ccd_substeps < 2),),
        means="Shortest of those pieces.",
        too_low="The pieces are used up before the step is over.",
        too_high="Impacts that follow closely are not told apart.",
    )  # fmt: skip
    ccd_enabled: bool = setting(
        False, target="body", idle=_NO_CCD,
        means="Asks for full continuous collision detection for each body.",
        too_low="A fast body can pass through another that moves.",
        too_high="Fast bodies cost more.",
    )  # fmt: skip
    linear_damping: float = setting(
        0.0, unit="1/s", within=(0.0, 1e6), slider=(0.01, 20.0), target="body",
        means="Rate at which each body loses speed.",
        too_low="Only contact slows a body.",
        too_high="Bodies fall as if through syrup.",
    )  # fmt: skip
    angular_damping: float = setting(
        0.0, unit="1/s", within=(0.0, 1e6), slider=(0.01, 20.0), target="body",
        means="Rate at which each body loses spin.",
        too_low="Balls roll for ever.",
        too_high="Bodies topple in slow motion.",
    )  # fmt: skip
    can_sleep: bool = setting(
        True, target="body",
        means="Lets groups of bodies that have been quiet for a while freeze.",
        too_low="Resting bodies cost as much as moving ones.",
        too_high="Slow bodies can freeze while moving.",
    )  # fmt: skip
    linear_threshold: float = setting(
        0.05, unit="m/s", within=(-1e6, 1e6), slider=(0.001, 1.0), target="body", idle=_NO_SLEEP,
        means="Speed of a body's farthest point below which it counts as quiet. length_unit multiplies it. "
        "If it is negative, no body sleeps.",
        too_low="A trembling pile never sleeps.",
        too_high="A body that is still sliding freezes.",
    )  # fmt: skip
    angular_threshold: float = setting(
        0.5, unit="rad/s", within=(-1e6, 1e6), slider=(0.01, 5.0), target="body", idle=(*_NO_SLEEP, _HAS_COLLIDERS),
        means="Spin below which a body without colliders counts as quiet. For all other bodies only its sign matters: "
        "if it is negative, no body sleeps.",
        too_low="A rocking body without colliders never sleeps.",
        too_high="A body without colliders freezes while it slowly turns.",
    )  # fmt: skip
    time_until_sleep: float = setting(
        0.5, unit="s", within=(1e-9, 1e6), slider=(0.02, 5.0), target="body", idle=(*_NO_SLEEP, _NEVER_QUIET),
        means="How long a group must stay quiet before it sleeps.",
        too_low="A body freezes at the turning point of a swing.",
        too_high="Resting bodies stay awake, and cost, for longer.",
    )  # fmt: skip

    @property
    def enable_sleeping(self) -> bool:
        return self.can_sleep and self.linear_threshold > 0 and self.angular_threshold >= 0
