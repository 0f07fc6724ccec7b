"""The fields of Isaac Lab's PhysX configs that are translated. PhysX is not run."""

from typing import Any, ClassVar

from steelviz_solver.settings.declaration import setting
from steelviz_solver.translation.translated_settings import TranslatedSettings


def _number(unit: str, means: str, least: float = 0.0, most: float = 1e39) -> Any:
    # Isaac Lab leaves what is not given to each asset, so these defaults are never translated.
    return setting(0, unit=unit, within=(least, most), means=means)


class PhysxSettings(TranslatedSettings):
    engine: ClassVar[str] = "physx"
    title: ClassVar[str] = "PhysX"
    sections = ("sim", "physx", "rigid_props", "collision_props", "articulation_props")

    max_depenetration_velocity: float = _number("m/s", "Fastest that a contact may push an overlap out.")
    solver_position_iteration_count: int = _number("1", "Iterations that correct positions.", least=1, most=255)
    solver_velocity_iteration_count: int = _number("1", "Iterations that follow those.", least=0, most=255)
    contact_offset: float = _number("m", "How far around each shape contacts are sought.")
    rest_offset: float = _number("m", "How far from a shape's surface others come to rest.", least=-1e6)
    bounce_threshold_velocity: float = _number("m/s", "Least closing speed at which a contact bounces.")
    sleep_threshold: float = _number("J/kg", "Kinetic energy for each kilogram below which a body may sleep.")
    linear_damping: float = _number("1/s", "Rate at which a body loses speed.")
    angular_damping: float = _number("1/s", "Rate at which a body loses spin.")
    max_linear_velocity: float = _number("m/s", "Bound on a body's speed.")
    max_angular_velocity: float = _number("deg/s", "Bound on a body's spin.")
