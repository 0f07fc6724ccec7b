"""The course's chapters, and the symptoms that its lessons treat."""

from collections.abc import Iterable

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.health.registry import SYMPTOMS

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
    53: "Robots",
    60: "Training",
}

# The doctor's symptoms that readers meet most often. Any others follow these.
_COMMONEST = ("start_overlap", "ejection", "sinking", "jitter", "creep", "tunnelling", "energy_gain")
# Those that no check can tell from what was meant.
_UNDIAGNOSED = {
    "wrong_friction": "Things slide too much, or too little",
    "wrong_bounce": "Things bounce too much, or too little",
    "wrong_shape": "Things rest or collide in the wrong place",
    "wrong_force": "Contact forces read wrong",
    "wrong_motion": "Motion differs from the textbook's",
    "poor_tracking": "A joint lags behind a moving target",
    "not_repeatable": "Two runs differ",
    "slow": "Simulation is slow",
}


def symptom_words() -> dict[str, str]:
    """What a user sees, by symptom."""
    return {name: SYMPTOMS[name].words for name in (*_COMMONEST, *SYMPTOMS)} | _UNDIAGNOSED


def chapter_of(number: int) -> str:
    return CHAPTERS[max(first for first in CHAPTERS if first <= max(number, 1))]


def checked_symptoms(names: Iterable[str]) -> list[str]:
    symptoms = [str(name).strip().lower().replace("-", "_").replace(" ", "_") for name in names]
    known = symptom_words()
    for name in symptoms:
        if name not in known:
            raise SteelvizError(
                f"There is no symptom {shown(name)}.{did_you_mean(name, known)} There are {', '.join(known)}."
            )
    return symptoms
