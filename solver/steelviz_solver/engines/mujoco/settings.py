"""MuJoCo's solver options and flags, and the contact parameters that all geoms get."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from steelviz_solver.settings.declaration import Idle, setting
from steelviz_solver.settings.keys.idle import off
from steelviz_solver.translation.translated_settings import TranslatedSettings

_NO_CONTACT = (off("contact"),)
_NO_SEARCH = (Idle("solver is 'pgs'", lambda settings: settings.solver == "pgs"),)
_NO_NOSLIP = (Idle("noslip_iterations is 0", lambda settings: settings.noslip_iterations == 0),)
_TOLERANCE = {"unit": "1", "within": (0.0, 1.0), "slider": (1e-12, 0.1), "too_low": "Each step costs more."}
_IMPEDANCE = {"unit": "1", "within": (1e-4, 0.9999), "slider": (0.5, 0.9999), "idle": _NO_CONTACT, "lesson": 49}


def _below_condim(least: int) -> tuple[Idle, ...]:
    return (*_NO_CONTACT, Idle(f"condim is under {least}", lambda settings: settings.condim < least))


class MujocoSettings(TranslatedSettings):
    engine: ClassVar[str] = "mujoco"
    title: ClassVar[str] = "MuJoCo"
    aliases = {"timestep": "dt"}
    vectors = {
        "solref": ("solref_timeconst", "solref_dampratio"),
        "solimp": ("solimp_d0", "solimp_dwidth", "solimp_width", "solimp_midpoint", "solimp_power"),
    }
    sections = ("option", "flag", "geom")

    solref_timeconst: float = setting(
        0.02, unit="s", within=(-1e13, 1e6), slider=(0.002, 0.2), idle=_NO_CONTACT, lesson=47,
        means="Time in which a contact removes an overlap. If negative, it is minus a stiffness in 1/s².",
        too_low="Overlapping bodies are thrown apart.", too_high="Contacts are spongy, and impacts go deep.",
    )  # fmt: skip
    solref_dampratio: float = setting(
        1.0, unit="1", within=(-1e7, 1e6), slider=(0.1, 5.0), idle=_NO_CONTACT, lesson=47,
        means="A contact's damping ratio. If negative, it is minus a damping in 1/s.",
        too_low="Contacts are stiff, and bounce.", too_high="Bodies rest sunk in.",
    )  # fmt: skip
    solimp_d0: float = setting(
        0.9, **_IMPEDANCE,
        means="Impedance of a contact that just touches: the share of its constraint that it enforces.",
        too_low="Light contacts are soft.", too_high="Contacts set in abruptly.",
    )  # fmt: skip
    solimp_dwidth: float = setting(
        0.95, **_IMPEDANCE,
        means="Impedance of a contact that is solimp_width deep, or deeper.",
        too_low="Loaded contacts sink and slip.", too_high="The solve is less well conditioned.",
    )  # fmt: skip
    solimp_width: float = setting(
        0.001, unit="m", within=(0.0, 1e6), slider=(1e-5, 0.05), idle=_NO_CONTACT,
        means="Depth over which the impedance goes from the one value to the other.",
        too_low="Contacts stiffen abruptly.", too_high="Contacts stay at solimp_d0.",
    )  # fmt: skip
    solimp_midpoint: float = setting(
        0.5, unit="1", within=(1e-4, 0.9999), slider=(0.05, 0.95), idle=_NO_CONTACT,
        means="Share of that depth at which the impedance rises fastest.",
        too_low="Contacts stiffen early.", too_high="Contacts stiffen late.",
    )  # fmt: skip
    solimp_power: float = setting(
        2.0, unit="1", within=(1.0, 100.0), slider=(1.0, 6.0), idle=_NO_CONTACT,
        means="Exponent of that rise.", too_low="The rise is a straight line.", too_high="The rise is a jump.",
    )  # fmt: skip
    solmix: Literal["average", "series"] = setting(
        "average", idle=_NO_CONTACT,
        means="Whether a contact averages the softness of its two geoms, or puts them in series.",
    )  # fmt: skip
    margin: float = setting(
        0.0, unit="m", within=(0.0, 1e6), slider=(0.0, 0.02), idle=_NO_CONTACT,
        means="Distance from a geom at which its contacts begin to push.",
        too_low="Fast bodies sink in before they are pushed.", too_high="Bodies hover.",
    )  # fmt: skip
    gap: float = setting(
        0.0, unit="m", within=(0.0, 1e6), slider=(0.0, 0.1), idle=_NO_CONTACT,
        means="Further distance within which contacts are found, but do not yet push.",
        too_low="Contacts are found only once they push.", too_high="Contacts that never touch cost time.",
    )  # fmt: skip
    condim: int = setting(
        3, unit="1", within=(1, 6), idle=_NO_CONTACT,
        means="Directions in which a contact acts: 1 has no friction, 3 resists sliding, 4 spin too, and 6 rolling.",
        too_low="Bodies slide, spin or roll for ever.", too_high="Each contact takes more rows.",
    )  # fmt: skip
    friction_torsional: float = setting(
        0.005, unit="m", within=(0.0, 1e6), slider=(1e-4, 0.1), idle=_below_condim(4),
        means="Friction against spin about the normal: the second number of a geom's friction.",
        too_low="A pinched body swivels.", too_high="A top stops at once.",
    )  # fmt: skip
    friction_rolling: float = setting(
        1e-4, unit="m", within=(0.0, 1e6), slider=(1e-5, 0.05), idle=_below_condim(6),
        means="Friction against rolling: the third number of a geom's friction.",
        too_low="Balls roll for ever.", too_high="Balls stay put on a slope.",
    )  # fmt: skip
    fricmix: Literal["max", "geometric", "min"] = setting(
        "max", idle=_below_condim(3), means="How a contact's friction follows from that of its two geoms."
    )
    cone: Literal["pyramidal", "elliptic"] = setting(
        "pyramidal", idle=_below_condim(3),
        means="Shape of the friction cone. A pyramid gives less friction along its diagonals.",
    )  # fmt: skip
    impratio: float = setting(
        1.0, unit="1", within=(1e-6, 1e6), slider=(0.1, 100.0), idle=_below_condim(3),
        means="How much harder friction is than the push of a contact.",
        too_low="Held bodies creep.", too_high="The solve converges slowly.",
    )  # fmt: skip
    integrator: Literal["euler", "rk4", "implicit", "implicitfast", "discrete"] = setting(
        "euler", means="How a step moves the state. The implicit ones keep strong damping stable."
    )
    solver: Literal["newton", "cg", "pgs"] = setting("newton", means="The method that solves the constraints.")
    jacobian: Literal["auto", "dense", "sparse"] = setting("auto", means="How the constraints' matrix is stored.")
    iterations: int = setting(
        100, unit="1", within=(0, 100_000), slider=(1, 200),
        means="Most iterations of the solver in a step.",
        too_low="Contacts sink and slip.", too_high="Nothing, since the solver stops at its tolerance.",
    )  # fmt: skip
    tolerance: float = setting(
        1e-8, **_TOLERANCE, means="Gain at which the solver stops.", too_high="Contacts tremble and slip."
    )
    ls_iterations: int = setting(
        50, unit="1", within=(1, 100_000), slider=(1, 100), idle=_NO_SEARCH,
        means="Most iterations of the line search.",
        too_low="The solver needs more iterations.", too_high="Nothing, since the search stops at its tolerance.",
    )  # fmt: skip
    ls_tolerance: float = setting(
        0.01, **_TOLERANCE, idle=_NO_SEARCH,
        means="Where the line search stops, as a share of tolerance.", too_high="The solver needs more iterations.",
    )  # fmt: skip
    noslip_iterations: int = setting(
        0, unit="1", within=(0, 100_000), slider=(0, 20),
        means="Iterations of a further pass, which takes the softness out of friction.",
        too_low="Held bodies creep.", too_high="Each step costs more.",
    )  # fmt: skip
    noslip_tolerance: float = setting(
        1e-6, **_TOLERANCE, idle=_NO_NOSLIP, means="Gain at which that pass stops.", too_high="Some creep remains."
    )
    ccd_iterations: int = setting(
        35, unit="1", within=(1, 10_000), slider=(1, 200), idle=_NO_CONTACT,
        means="Most iterations in finding the contact of two convex shapes.",
        too_low="Depths and normals are rough.", too_high="Curved shapes cost more.",
    )  # fmt: skip
    ccd_tolerance: float = setting(
        1e-6, **_TOLERANCE, idle=_NO_CONTACT,
        means="Error at which that search stops.", too_high="Depths and normals are rough.",
    )  # fmt: skip
    sleep_tolerance: float = setting(
        1e-3, unit="m/s", within=(0.0, 1e6), slider=(1e-5, 0.5), idle=(off("sleep"),),
        means="Speed below which a body counts as quiet.",
        too_low="A trembling pile never sleeps.", too_high="A body that is still moving freezes.",
    )  # fmt: skip
    # The flags.
    contact: bool = setting(True, means="Whether geoms collide at all.")
    limit: bool = setting(True, needs="joints", means="Enforces the joints' limits.")
    warmstart: bool = setting(True, means="Starts the solver from the accelerations of the step before.")
    refsafe: bool = setting(True, means="Raises a solref_timeconst that is under two steps to that.")
    eulerdamp: bool = setting(True, needs="joints", means="Lets the Euler integrator treat joint damping implicitly.")
    midphase: bool = setting(True, means="Searches a tree of boxes for the geoms of two bodies that may touch.")
    nativeccd: bool = setting(True, means="Collides convex shapes with MuJoCo's own code, and not with libccd.")
    multiccd: bool = setting(True, means="Gives two convex shapes several contact points, and not one.")
    island: bool = setting(True, means="Solves groups of bodies that do not touch each other separately.")
    sleep: bool = setting(False, means="Lets groups of quiet bodies freeze.")
    diagexact: bool = setting(
        False, lesson=49, means="Scales a contact's softness by its true effective mass, and not by an estimate."
    )
    speculative: bool = setting(False, idle=_NO_CONTACT, means="Lets a contact act before its two geoms have met.")
    primalnoslip: bool = setting(
        False, idle=(*_NO_NOSLIP, *_NO_SEARCH), means="Runs the no-slip pass with the main solver's method."
    )

    @property
    def enable_sleeping(self) -> bool:
        return self.sleep

    @property
    def solref(self) -> tuple[float, ...]:
        return tuple(getattr(self, key) for key in self.vectors["solref"])

    @property
    def solimp(self) -> tuple[float, ...]:
        return tuple(getattr(self, key) for key in self.vectors["solimp"])

    @property
    def spring(self) -> tuple[float, float]:
        """The stiffness [1/s²] and damping [1/s] that `solref` stands for, before the impedance scales them."""
        time, ratio = self.solref
        if time <= 0:
            return -time, -ratio
        time = max(time, 2 * self.dt) if self.refsafe else time
        return (time * ratio) ** -2, 2 / time

    def _conflicts(self) -> Iterator[str]:
        if self.condim in (2, 5):
            yield f"Setting 'condim' must be 1, 3, 4 or 6; got {self.condim}."
        if (self.solref_timeconst > 0) != (self.solref_dampratio > 0):
            yield f"MuJoCo cannot run solref={self.solref}. Make both numbers positive, or neither."
        if self.sleep and (self.integrator == "rk4" or not self.island):
            yield "MuJoCo's sleep needs island=True, and an integrator other than 'rk4'. Change those, or leave it off."
