"""Reading what only a PhysX task has, by the rules of the PhysX dialect."""

from typing import Any

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.isaaclab.assets import OF_PHYSX, AssetReader
from steelviz_solver.engines.isaaclab.section import Section
from steelviz_solver.engines.isaaclab.simulation import NO_OWN_FRICTION
from steelviz_solver.engines.physx.translation import DIALECT
from steelviz_solver.engines.physx.unread import UNREAD
from steelviz_solver.settings import Settings
from steelviz_solver.settings.isaaclab.on_builders import USUAL_FRICTION
from steelviz_solver.translation.applying import carry

_ONE_FOR_ALL = "Steel has one value for the whole scene, and takes that of {}."
_MATERIAL = {
    "static_friction": (Ellipsis, "Steel has one friction for rest and for sliding, and takes dynamic_friction."),
    "restitution": (0, "A scene's shapes have their own restitution."),
    **dict.fromkeys(("friction_combine_mode", "restitution_combine_mode"), ("average", "Steel mixes by the mean.")),
    **dict.fromkeys(("compliant_contact_stiffness", "compliant_contact_damping"), (0, "Steel's contacts are rigid.")),
    "improve_patch_friction": (Ellipsis, "It tunes PhysX's own friction."),
}


def read_physx(sim: Section, physics: Section, assets: list[AssetReader], *, may_sleep: bool) -> dict[str, Any]:
    """Returns the task's defaults for shapes."""
    if "isaacsim_physx" in physics or "ovphysx" in physics:  # One of two, whichever the machine has.
        physics = physics.section("isaacsim_physx" if "isaacsim_physx" in physics else "ovphysx")
    sources = {"bounce_threshold_velocity": physics} if "bounce_threshold_velocity" in physics else {}
    values = {name: physics.number(name) for name in sources}
    for name in OF_PHYSX:
        fragments = [fragment for asset in assets if (fragment := asset.having(name))]
        if name == "sleep_threshold" and not may_sleep:
            for fragment in fragments:
                fragment.lose(name, "Steel cannot sleep with its stand-in for joint friction.", matters=False)
        elif fragments:
            # PhysX takes the most iterations that any body asks for, within the bounds of the whole scene.
            sources[name] = max(fragments, key=lambda each: each.number(name)) if "count" in name else fragments[0]
            values[name] = _bounded(sources[name].number(name), name, physics)
            for other in (each for each in fragments if each is not sources[name]):
                other.lose(name, _ONE_FOR_ALL.format(sources[name].key()), matters=False)
    for name, value in values.items():
        try:
            DIALECT.settings(**{name: value})
        except SettingsError as error:
            raise SettingsError(f"{sources[name].key(name)}: {error}") from None
    carried = carry(DIALECT.settings(**values), DIALECT.to_steel, Settings, defaults=True)
    for name, section in sources.items():
        if (entry := carried.entries[name]).reason:
            section.lose(name, entry.reason)
        else:
            section.carry(name, dict(entry.becomes), entry.formula or "", entry.limits)
    for entry in carried.built_in:
        physics.carry("", dict(entry.becomes), entry.formula or "")
    physics.pass_over(*(f"{end}_{kind}_iteration_count" for end in ("min", "max") for kind in ("position", "velocity")))
    physics.lose_the_rest(UNREAD)
    return _read_material(sim.section("physics_material"))


def _bounded(count: float, name: str, physics: Section) -> float:
    kind = name.removeprefix("solver_")
    return float(min(max(count, physics.number(f"min_{kind}", 0)), physics.number(f"max_{kind}", count)))


def _read_material(material: Section) -> dict[str, Any]:
    friction = material.number("dynamic_friction", USUAL_FRICTION)
    if friction != USUAL_FRICTION:
        how = "for the shapes that have none of their own"
        material.carry("dynamic_friction", {"isaaclab/friction": friction}, how, NO_OWN_FRICTION)
    material.lose_the_rest(_MATERIAL | {"dynamic_friction": (USUAL_FRICTION, "")})
    return {} if friction == USUAL_FRICTION else {"friction": friction}
