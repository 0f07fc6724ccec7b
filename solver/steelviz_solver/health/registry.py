"""Every symptom that the doctor looks for. All lists of symptoms are read from this one."""

import importlib

from steelviz_solver.health.symptom import Symptom

# The files of `symptoms/`. Causes come before what follows from them, and findings are listed in this order.
_FILES = (
    "dropped_rows",
    "bad_inertia",
    "start_overlap",
    "ejection",
    "joint_limit",
    "ignored",
    "sinking",
    "tunnelling",
    "escaped",
    "joint_separation",
    "runaway",
    "non_finite",
    "energy_gain",
    "saturation",
    "ringing",
    "tracking",
    "creep",
    "slip",
    "jitter",
    "frozen",
    "never_sleeps",
    "penetration",
    "leak",
    "stretch",
)
SYMPTOMS: dict[str, Symptom] = {
    name: importlib.import_module(f"steelviz_solver.health.symptoms.{name}").SYMPTOM.for_the_worst_part()
    for name in _FILES
}
