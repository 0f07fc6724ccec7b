"""The checks of a watch, and their thresholds. Kernels and the host both read them."""

import math
from enum import IntEnum


class Check(IntEnum):
    """Causes come before what follows from them. Each is a bit of a world's marks."""

    BAD_INERTIA = 0
    BAD_INPUT = 1
    LOST_POSE = 2
    DROPPED_ROWS = 3
    START_OVERLAP = 4
    EJECTION = 5
    SINKING = 6
    RUNAWAY = 7
    UNLIKE_OTHERS = 8
    NON_FINITE = 9
    JOINT_LIMIT = 10
    JITTER = 11

    @property
    def symptom(self) -> str:
        """The doctor's name for it."""
        others = {"BAD_INPUT": "non_finite", "LOST_POSE": "ignored", "UNLIKE_OTHERS": "runaway"}
        return others.get(self.name, self.name.lower())

    @property
    def is_blow_up(self) -> bool:
        return bool(BLOW_UPS & 1 << self)


def _bits(*checks: Check) -> int:
    return sum(1 << check for check in checks)


CHECKS = len(Check)
FAULTS = _bits(*Check)
BLOW_UPS = _bits(Check.BAD_INPUT, Check.RUNAWAY, Check.UNLIKE_OTHERS, Check.NON_FINITE)
# These show in what a step was given, and the others in what it returned.
BEFORE_THE_STEP = _bits(Check.BAD_INERTIA, Check.BAD_INPUT, Check.LOST_POSE, Check.START_OVERLAP)
# The other marks: what the program did since the step before, and that rows were dropped since the solver's reset.
POSE_WRITTEN, VELOCITY_WRITTEN, MODEL_CHANGED, OVERFLOWED = (1 << CHECKS + place for place in range(4))
WRITTEN = POSE_WRITTEN | VELOCITY_WRITTEN

LOPSIDED = 1.5  # No moment of inertia can be more than the other two together. This many times that is a fault.

KEPT = 3  # Blow-ups, and as many other incidents, so that lesser faults cannot crowd a blow-up out.
STEPS_AFTER = 48  # That an incident goes on recording.

# A speed runs away if it is past its floor and this many times what the body has lately had, or been given.
SPEED_FLOOR, SPIN_FLOOR, SUDDEN = 50.0, 200.0, 4.0  # m/s, rad/s
LATELY = 0.25  # s
SPEED_CEILING, SPIN_CEILING = 1e3, 1e4  # Nothing explains these.
FASTEST_ROTOR = 2e3  # rad/s. A velocity target explains no more.
IMPACT = 3.0  # A lever or a heavier body can multiply a speed by about this.

# A world is unlike the others if it is this many times as fast as three in four of them have lately been.
UNLIKE, FEWEST_WORLDS = 6.0, 4
SLOWEST_BIN, BINS = 2.0**-10, 48  # m/s. Each bin of speeds is √2 times the one before.
BIN_LIFE = 0.5  # s, after which a world's peak speed drops by a bin.

DEEP, DEEP_FOR_A_LINK = 0.25, 0.5  # Of a body's thickness. Feet and fingers are thin beside their robots.
NOTICEABLE = 0.05
LASTING, LASTING_STEPS = 0.05, 4  # s
EJECTION_SPEED = 1.0  # m/s, which lifts a body by 5 cm.

FAR_ANGLE, FAR_TRAVEL = math.radians(20), 0.25  # Past a limit. The second is a share of a slider's range.

# Under random commands a joint turns round in two steps out of three, so by chance this is one step in 10⁹.
REVERSALS = 48
JITTER_SPIN, JITTER_SPEED = 2.0, 0.2  # rad/s, m/s
LONGEST_SWING = 0.021  # s, from one reversal to the next, under an effort that is held for several steps.
