"""The fields of Isaac Lab's PhysX configs that are translated. PhysX is not run."""

from collections.abc import Mapping
from typing import Any, ClassVar

from steelviz_solver.engines.physx.unread import NOT_PHYSICS, UNREAD
from steelviz_solver.settings.declaration import setting
from steelviz_solver.settings.other import Spelt
from steelviz_solver.translation.translated_settings import TranslatedSettings

_OF_A_TASK = (
    *("disable_gravity", "enabled_self_collisions"),
    *(f"{end}_{kind}_iteration_count" for end in ("min", "max") for kind in ("position", "velocity")),
)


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

    @classmethod
    def spelt(cls, values: Mapping[str, Any]) -> list[Spelt]:
        """A section may be None. An articulation's value overrules that of its links, as it does in PhysX."""
        rigid, own = (values.get(name) for name in ("rigid_props", "articulation_props"))
        overruled = []
        if isinstance(rigid, Mapping) and isinstance(own, Mapping):
            both = [key for key in rigid if key in own]
            overruled = [
                Spelt(f"rigid_props/{key}", f"rigid_props/{key}", rigid[key]) for key in both if own[key] is not None
            ]
            values = {
                **values,
                "rigid_props": {key: value for key, value in rigid.items() if own.get(key) is None},
                "articulation_props": {
                    key: value for key, value in own.items() if key not in both or value is not None
                },
            }
        is_section = [(each, each.written.rpartition("/")[2] in cls.sections) for each in super().spelt(values)]
        return [*(each for each, is_one in is_section if not (is_one and each.value in (None, {}))), *overruled]

    @classmethod
    def why_unavailable(cls, written: str) -> str | None:
        name = written.rpartition("/")[2].lower()
        if written == f"rigid_props/{name}" and name in cls.declarations():
            return "articulation_props has it too, and that value counts."
        if name.startswith(NOT_PHYSICS):
            return "It is not physics."
        if name in _OF_A_TASK:
            return "It needs the whole task. Translate the task's env.yaml from 'isaaclab' to carry it."
        return UNREAD[name][1] if name in UNREAD else None
