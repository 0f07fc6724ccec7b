"""The course's chapters, and the symptoms that its lessons treat."""

from collections.abc import Iterable

from steelviz_replay.errors import SteelvizError, did_you_mean, shown

# By the number of their first lesson.
CHAPTERS = {
    1: "Basics",
    8: "Friction",
    12: "Impacts and penetration",
    22: "Convergence",
    29: "Joints",
    37: "Rest and stability",
    42: "Your own scene",
    47: "Other engines",
    50: "Cloth, rods and liquids",
}

# The doctor's symptoms, and then those that no check can tell from what was meant.
SYMPTOMS = {
    "start_overlap": "Bodies start inside each other",
    "ejection": "Bodies fly apart",
    "sinking": "Bodies sink into each other",
    "jitter": "Bodies tremble where they should rest",
    "creep": "A held body slowly slips",
    "tunnelling": "A fast body passes through another",
    "energy_gain": "Motion grows from nothing",
    "joint_limit": "A joint bends past its limit",
    "joint_separation": "A linkage comes apart",
    "frozen": "A moving body stops dead",
    "never_sleeps": "A resting pile never sleeps",
    "dropped_rows": "Contacts are dropped",
    "non_finite": "The run blows up",
    "stretch": "Cloth stretches like rubber",
    "penetration": "Cloth sinks into a body",
    "leak": "Liquid runs through a wall",
    "wrong_friction": "Things slide too much, or too little",
    "wrong_bounce": "Things bounce too much, or too little",
    "wrong_shape": "Things rest or collide in the wrong place",
    "wrong_force": "Contact forces read wrong",
    "wrong_motion": "Motion differs from the textbook's",
    "poor_tracking": "A joint lags, sags or rings",
    "not_repeatable": "Two runs differ",
    "slow": "Simulation is slow",
}


def chapter_of(number: int) -> str:
    return CHAPTERS[max(first for first in CHAPTERS if first <= max(number, 1))]


def checked_symptoms(names: Iterable[str]) -> list[str]:
    symptoms = [str(name).strip().lower().replace("-", "_").replace(" ", "_") for name in names]
    for name in symptoms:
        if name not in SYMPTOMS:
            raise SteelvizError(
                f"There is no symptom {shown(name)}.{did_you_mean(name, SYMPTOMS)} There are {', '.join(SYMPTOMS)}."
            )
    return symptoms
