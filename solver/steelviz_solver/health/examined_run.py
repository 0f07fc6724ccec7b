"""A run that knows its health."""

import functools

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examine import examine
from steelviz_solver.health.findings import Health
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.results.run_readings import RunReadings, record_of


class ExaminedRun(RunReadings):
    @functools.cached_property
    def health(self) -> Health:
        """What went wrong, if anything: `status`, `ok`, `symptoms`, `findings` and `notes`."""
        return examine(self._record)


def examined(run: ExaminedRun) -> Evidence:
    """Works out its health, and returns the evidence, which is too large for every run to keep."""
    with np.errstate(all="ignore"):
        evidence = evidence_of(record_of(run))
    run.health = examine(record_of(run), evidence)
    return evidence
