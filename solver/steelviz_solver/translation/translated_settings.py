"""The base of every other engine's settings, which can say what they would be on Steel."""

from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.translation.reading import read_input
from steelviz_solver.translation.translate import translated


class TranslatedSettings(OtherSettings):
    def to_newton(self) -> str:
        """Plain Newton code for the nearest settings that Steel has."""
        nearest = translated(read_input(self, self.dialect, None), self.dialect, None, None).settings
        heading = f"# The nearest that Steel has to these settings of {self.title}; `sv.translate` says how near.\n"
        return heading + Settings(**nearest.explicit()).to_newton()
