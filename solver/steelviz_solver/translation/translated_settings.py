"""The base of every other engine's settings, which can say what they would be on Steel."""

from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.translation.reading import read_input
from steelviz_solver.translation.translate import translated


class TranslatedSettings(OtherSettings):
    def to_newton(self) -> str:
        """Plain Newton code for the nearest settings that Steel has."""
        return self._heading() + self._nearest().to_newton()

    def to_isaaclab(self) -> str:
        """Code for an Isaac Lab task, with the nearest settings that Steel has."""
        return self._heading() + self._nearest().to_isaaclab()

    def _heading(self) -> str:
        return f"# The nearest that Steel has to these settings of {self.title}; `sv.translate` says how near.\n"

    def _nearest(self) -> Settings:
        nearest = translated(read_input(self, self.dialect, None), self.dialect, None, None).settings
        return Settings(**nearest.explicit())
