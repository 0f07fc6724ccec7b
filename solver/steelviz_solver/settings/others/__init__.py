"""The settings of the engines other than Steel, under those engines' own names and with their defaults."""

from steelviz_solver.settings.others.base import OtherSettings
from steelviz_solver.settings.others.jolt import JoltSettings
from steelviz_solver.settings.others.mujoco import MujocoSettings
from steelviz_solver.settings.others.rapier import RapierSettings

OTHER_SETTINGS: dict[str, type[OtherSettings]] = {
    each.engine: each for each in (RapierSettings, JoltSettings, MujocoSettings)
}

__all__ = ["OTHER_SETTINGS", "JoltSettings", "MujocoSettings", "OtherSettings", "RapierSettings"]
