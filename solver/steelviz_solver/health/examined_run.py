"""A run that knows its health."""

import functools

from steelviz_solver.health.examine import examine
from steelviz_solver.health.findings import Health
from steelviz_solver.results.run_readings import RunReadings


class ExaminedRun(RunReadings):
    @functools.cached_property
    def health(self) -> Health:
        """What went wrong, if anything: `status`, `ok`, `symptoms`, `findings` and `notes`."""
        return examine(self._record)
