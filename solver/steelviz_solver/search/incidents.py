"""The doctor on an incident that no trial can cure, or that has no scene to run."""

from collections.abc import Collection

from steelviz_solver.health.findings import Health
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.diagnosis import Diagnosis
from steelviz_solver.search.report import report_for, without
from steelviz_solver.watching.incident import Incident, Reproduction


def as_recorded(
    incident: Incident, run: Run | None, again: Reproduction | None, tolerate: Collection[str]
) -> Diagnosis:
    """What the watch found stands, whatever a new run shows."""
    notes = [note for variant in incident.replay.variants for note in variant.notes]
    health = without(
        Health(incident.findings, tuple(dict.fromkeys([*notes, *(run.health.notes if run else ())]))), tolerate
    )
    if again is None:
        opening, why = "This incident holds no scene, so it cannot be run again. Its notes say why.", []
    elif incident.origin == "input":
        opening, why = (
            again.sentence,
            ["The program's own input was bad first, and no setting cures that. Mend the input."],
        )
    else:
        opening, why = again.sentence, ["A fix cannot be shown for a fault that does not come again. Mend its cause."]
    report = report_for(health, health.status, {"No fix": why if health.findings else []}, opening=opening)
    return Diagnosis(health, incident.replay, report, reproduced=again.reproduced if again else False)
