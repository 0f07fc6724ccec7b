"""What to do about a scene or a run that is not healthy. These hold for every engine."""

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting


class CheckKeys(BaseSettings):
    sanity_check: bool = setting(
        False, target="steelviz", read="step", lesson=44,
        means="Refuses a scene that fails the checks before the run, such as one whose bodies start inside each other.",
        too_low="A faulty scene runs, and only run.health says so.",
        too_high="A scene that overlaps on purpose cannot run.",
    )  # fmt: skip
    strict: bool = setting(
        False, target="steelviz", read="step", lesson=44,
        means="Raises UnhealthyError at the end of a run that has a finding, for use in your own tests.",
        too_low="An unhealthy run is returned, and only run.health says so.",
        too_high="One finding stops the program. The error still has the run.",
    )  # fmt: skip
