"""The settings of the Steel engine."""

from collections.abc import Iterator

from steelviz_solver.settings.conflicts import steel_conflicts
from steelviz_solver.settings.keys.bodies import BodyKeys
from steelviz_solver.settings.keys.capacities import CapacityKeys
from steelviz_solver.settings.keys.checks import CheckKeys
from steelviz_solver.settings.keys.contacts import ContactKeys
from steelviz_solver.settings.keys.execution import ExecutionKeys
from steelviz_solver.settings.keys.friction import FrictionKeys
from steelviz_solver.settings.keys.isaaclab import IsaacLabKeys
from steelviz_solver.settings.keys.joints import JointKeys
from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.settings.keys.sleeping import SleepKeys
from steelviz_solver.settings.keys.stepping import SteppingKeys
from steelviz_solver.settings.to_isaaclab.code import isaaclab_code
from steelviz_solver.settings.to_newton import newton_code


# Pydantic lists the last base's keys first.
class Settings(
    IsaacLabKeys,
    CheckKeys,
    ScalingKeys,
    ExecutionKeys,
    CapacityKeys,
    SleepKeys,
    JointKeys,
    BodyKeys,
    FrictionKeys,
    ContactKeys,
    SteppingKeys,
):
    """Settings for a run, as keywords: `Settings(iterations=64, max_depenetration_velocity=0.2)`.

    A key that `SolverSteel` has keeps Steel's name and default. `steelviz config-schema` lists them all.
    """

    @classmethod
    def per_body_keys(cls) -> list[str]:
        """The keys that a single body can override.

        :meta private:
        """
        return [key for key, declared in cls.declarations().items() if declared.target == "body"]

    def _conflicts(self) -> Iterator[str]:
        return steel_conflicts(self)

    def to_newton(self) -> str:
        """The lines of plain Newton code that apply these settings to a `ModelBuilder` named `builder`."""
        return newton_code(self)

    def to_isaaclab(self) -> str:
        """The lines of Python that give these settings to the configuration of an Isaac Lab task, named `cfg`."""
        return isaaclab_code(self)
