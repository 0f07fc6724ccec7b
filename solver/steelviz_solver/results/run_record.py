"""All that is known of a run. This is the inner interface by which the other layers read one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from steelviz_solver.results.model_info import Command
from steelviz_solver.results.trajectory import Outcome
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents


@dataclass(frozen=True)
class RunRecord(Outcome):
    """An engine's outcome, with what was asked of it. `notes` are all of the run's."""

    contents: Contents
    asked_settings: Settings  # Before any was translated, or any capacity sized.
    parameters: Mapping[str, Any]
    keep_every: int
    commands: tuple[Command, ...]  # What a controller did, for which the solver is not to blame.
