"""What a backend is built from."""

from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.layout import layout_of
from steelviz_solver.engines.common.multibody import Multibody
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.spec.contents import Contents


class RigidModel(Multibody):
    """Attributes:
    layout: By which a run's readings find their columns.
    notes: What the engine has to say as it builds the model.
    """

    def __init__(self, contents: Contents, settings: OtherSettings, abilities: Abilities) -> None:
        super().__init__(contents, abilities)
        self.layout = layout_of(self, settings, abilities)
        self.notes: list[str] = []
