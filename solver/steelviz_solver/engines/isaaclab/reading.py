"""From a task's configuration, or a part of one, to Steel's settings."""

import os
from collections.abc import Mapping
from typing import Any

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.isaaclab.assets import PROPS, assets_in
from steelviz_solver.engines.isaaclab.physx import read_physx
from steelviz_solver.engines.isaaclab.section import Report, Section, is_config
from steelviz_solver.engines.isaaclab.simulation import NEWTON_KEYS, physics_of, read_newton, read_stepping
from steelviz_solver.engines.isaaclab.writing import NAME, IsaacLabSettings
from steelviz_solver.engines.physx.translation import DIALECT
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.files import read_tree
from steelviz_solver.settings.isaaclab.task import Asset, JointField
from steelviz_solver.settings.yaml_files import is_yaml, read_yaml
from steelviz_solver.translation.report import Translation

_PHYSICAL_EVENTS = ("rigid_body", "actuator_gains", "joint_parameters", "tendon", "gravity", "push", "external_force")
_EVENT = "It changes the physics while the task runs. Scene.randomize and Scene.add_push can do the like."
_SCENE_IS_YOURS = "The robots, the terrain and the start poses come from the scene that you run, and not from the task."


def is_task(given: object) -> bool:
    """Whether settings that were given for a run are a configuration of Isaac Lab's, or a part of one."""
    if isinstance(given, str | os.PathLike):
        return is_yaml(given)
    if isinstance(given, BaseSettings):
        return isinstance(given, IsaacLabSettings)
    fields = _fields_of(given)
    if "sim" in fields:
        return bool(_fields_of(fields["sim"]).keys() & {"dt", "physics", "physx"})
    if "physics" in fields or "physx" in fields:
        physics = _fields_of(fields.get("physics") or fields.get("physx"))
        return "render_interval" in fields or bool(physics.keys() & {*NEWTON_KEYS, "class_type", "solver_type"})
    return "solver_cfg" in fields


def is_whole_task(given: object) -> bool:
    """Whether it is more than the loose fields that the PhysX dialect reads."""
    fields = _fields_of(given)
    is_loose = isinstance(given, Mapping) and not fields.keys() & {"scene", "physics"}
    return is_task(given) and (not is_loose or "physics" in _fields_of(fields.get("sim")))


def _fields_of(given: object) -> Mapping[str, Any]:
    return given if isinstance(given, Mapping) else vars(given) if is_config(given) else {}


def read_task(given: Any) -> Translation:
    """`given` is a file, or as an object or a dictionary a whole task, its `SimulationCfg` or its `NewtonCfg`."""
    if not isinstance(given, str | os.PathLike):
        return _translated(given.to_dict() if isinstance(given, IsaacLabSettings) else given)
    tree = read_yaml(given) if is_yaml(given) else read_tree(given)
    try:
        return _translated(tree)
    except SettingsError as error:
        raise SettingsError(f"{given}: {error}") from None


def _translated(given: Any) -> Translation:
    if not is_config(given):
        raise SettingsError(f"From Isaac Lab, translate takes a file's path, a config or a dict; got {shown(given)}.")
    report = Report()
    root = Section(given, (), report)
    sim, physics = _sim_and_physics(root)
    engine, readers = physics_of(physics), assets_in(root)
    tick = read_stepping(sim, physics, engine)
    shapes = {} if engine == "physx" else read_newton(physics, engine)
    assets = [reader.read(engine, is_first=reader is readers[0]) for reader in readers]
    if engine != "steel":
        _switch_on_what_joints_need(physics, assets, engine)
    if engine == "physx":
        shapes = read_physx(sim, physics, readers, may_sleep=not report.values.get("enable_joint_friction"))
        report.notes.append(DIALECT.caveat or "")
    for reader in readers:
        reader.lose_the_rest(engine)
    _lose_events(root.section("events"))
    # One that says nothing, such as a light, is not worth keeping. A robot is where a fix goes.
    kept = [each for each, reader in zip(assets, readers, strict=True) if reader.is_robot or reader.fragments]
    task = {"physics": engine, "tick": tick, **shapes, "assets": kept, "left_out": report.left_out}
    notes = (*report.notes, *_reach_of_shared_values(kept), *[_SCENE_IS_YOURS] * bool(kept))
    settings = Settings.layered(report.values, {"isaaclab": task})
    return Translation(NAME, Settings.engine, settings, tuple(report.entries), tuple(report.defaults), notes)


def _sim_and_physics(root: Section) -> tuple[Section, Section]:
    nothing = Section(None, ("sim",), root.report)
    if any(key in root.fields for key in NEWTON_KEYS):
        return nothing, root
    if "sim" in root:
        sim = root.section("sim")
    elif any(key in root.fields for key in ("dt", "physics", "physx", *PROPS)):
        sim = root
    elif "solver_type" in root and root.get("solver_type") == "steel":
        return nothing, _around(root)
    else:
        raise SettingsError(
            "This is no configuration of Isaac Lab's, since it has no `sim`, `physics` or `solver_cfg`. Give the "
            "params/env.yaml of a training run, a SimulationCfg or a NewtonCfg. "
            "Steel's own settings go in TOML or JSON."
        )
    physics = sim.section("physics" if "physics" in sim else "physx")  # Before version 3 there was only PhysX.
    if "physx" not in sim and "physx" in root:
        physics = root.section("physx")
    if is_config(physics.fields.get("default")):  # Presets, of which training picks one before it writes its file.
        root.report.notes.append(f"{physics.key()} has several presets, and its default was read.")
        physics = physics.section("default")
    return sim, physics


def _around(solver: Section) -> Section:
    return Section({"solver_cfg": solver.fields}, (), solver.report)


def _switch_on_what_joints_need(physics: Section, assets: list[Asset], engine: str) -> None:
    def is_given(field: JointField) -> bool:
        values = [group.values().get(field) for asset in assets for group in asset.actuators]
        return any(any(value.values()) if isinstance(value, dict) else value for value in values)

    if is_given("friction"):
        physics.carry("", {"enable_joint_friction": True}, f"{engine} always has a joint's friction")
    if engine == "physx" and is_given("velocity_limit"):
        physics.carry("", {"enable_joint_velocity_limits": True}, "physx always enforces a joint's speed limit")


def _lose_events(events: Section) -> None:
    for name in events:
        function = Section(events.fields[name], (), events.report).get("func") if is_config(events.fields[name]) else ""
        if any(word in str(getattr(function, "__name__", function)) for word in _PHYSICAL_EVENTS):
            events.lose(name, _EVENT)


def _reach_of_shared_values(assets: list[Asset]) -> list[str]:
    first = next(iter(assets), None)
    if first is None or not first.follows:
        return []
    return [f"Every body that has none of its own gets the {', '.join(first.follows)} of {shown(first.name)}."]
