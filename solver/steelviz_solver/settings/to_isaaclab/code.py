"""Settings as Python code that changes the configuration of an Isaac Lab task."""

import json
import keyword
import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from steelviz_solver.settings.isaaclab.defaults import SOLVER_DEFAULTS
from steelviz_solver.settings.isaaclab.task import Asset
from steelviz_solver.settings.to_isaaclab.config import Config
from steelviz_solver.settings.to_newton import refuse_relative

_WIDTH = 100
_IMPORTS = {
    "ImplicitActuatorCfg(": "from isaaclab.actuators import ImplicitActuatorCfg",
    "@configclass": "from isaaclab.utils import configclass",
    "NewtonCfg(": "from isaaclab_newton.physics import NewtonCfg, NewtonShapeCfg, SteelSolverCfg",
    "PhysxRigidBodyCfg(": "from isaaclab_physx.sim.schemas import PhysxRigidBodyCfg",
}


def isaaclab_code(settings: Any, *, new_actuators: bool = False, remarks: Iterable[str] = ()) -> str:
    """With `new_actuators`, the robot's are replaced, and not changed in place."""
    refuse_relative(settings, "Isaac Lab", "to_isaaclab")
    config = Config(settings)
    blocks = [list(_simulation(config.tree["sim"], has_tick=settings.isaaclab.tick is not None))]
    for asset, props, groups in config.assets:
        if asset.path[1:] and asset.path[0] != "scene":  # A file does not show how a task's own classes are reached.
            blocks.append(_comment(f"Give {'/'.join(asset.path)} these rigid_props yourself: {props}") if props else [])
            continue
        actuators = _new_actuators(asset, groups) if new_actuators else _actuators(asset, groups)
        blocks.append([*_rigid_props(asset, props), *actuators])
    said = [f"{key}: {why}" for key, fate in config.fates.items() if (why := fate.reason or fate.limits)]
    blocks.append([line for remark in (*said, *remarks) for line in _comment(remark)])
    body = "\n\n".join("\n".join(block) for block in blocks if block)
    return "\n".join(line for word, line in _IMPORTS.items() if word in body) + f"\n\n{body}\n"


def _simulation(sim: Mapping[str, Any], *, has_tick: bool) -> Iterator[str]:
    physics = dict(sim["physics"])
    options = {key: value for key, value in physics.pop("solver_cfg").items() if key != "solver_type"}
    further = {key: options.pop(key) for key in list(options) if key not in (*SOLVER_DEFAULTS, "solve_mode")}
    if further:
        yield "\n@configclass\nclass TunedSolverCfg(SteelSolverCfg):"
        yield '    """Isaac Lab hands Steel every field that has the name of one of its options."""\n'
        yield from (f"    {key}: {type(value).__name__} = {_literal(value)}" for key, value in further.items())
        yield "\n"
    yield "# `cfg` is your task's configuration. In its __post_init__, that is `self`."
    if not has_tick:
        yield "# The policy acts every cfg.decimation ticks of sim.dt, so look at that too if sim.dt changes."
    yield f"cfg.sim.dt = {_literal(sim['dt'])}"
    yield f"cfg.sim.gravity = {tuple(sim['gravity'])!r}"
    shapes = _call("NewtonShapeCfg", _literals(physics.pop("default_shape_cfg")))
    solver = _call("TunedSolverCfg" if further else "SteelSolverCfg", _literals(options))
    yield _call("cfg.sim.physics = NewtonCfg", _literals(physics) | {"solver_cfg": solver, "default_shape_cfg": shapes})


def _rigid_props(asset: Asset, props: Mapping[str, float]) -> Iterator[str]:
    spawn = f"{_place(asset)}.spawn"
    if asset.rigid_props:
        fragment = spawn + ".rigid_props" + "".join(f"[{_literal(part)}]" for part in asset.rigid_props[1:])
        yield from (f"{fragment}.{key} = {_literal(value)}" for key, value in props.items())
    elif props and asset.rigid_props is None:
        yield _call(f"{spawn}.rigid_props = PhysxRigidBodyCfg", _literals(props))
    elif props:
        own = f"{spawn}.rigid_props"
        yield _call("fragment = PhysxRigidBodyCfg", _literals(props))
        yield f"own = {own}"
        yield f"if isinstance(own, dict):\n    {own} = {{path: [*each, fragment] for path, each in own.items()}}"
        yield f"else:\n    {own} = [*own, fragment] if isinstance(own, list) else [own, fragment]"


def _actuators(asset: Asset, groups: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for name, fields in groups.items():
        for field, value in fields.items():
            yield f"{_place(asset)}.actuators[{_literal(name)}].{field} = {_literal(value)}"


def _new_actuators(asset: Asset, groups: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for group in asset.actuators:
        fields = {"joint_names_expr": list(group.joints), "stiffness": None, "damping": None, **groups[group.name]}
        made = _call("ImplicitActuatorCfg", _literals(fields))
        yield f"{_place(asset)}.actuators = {{{_literal(group.name)}: {made}}}"


def _place(asset: Asset) -> str:
    """A collection keeps its objects in a dictionary, and all else is an attribute."""
    place = "cfg"
    for section, name in zip(("", *asset.path), asset.path, strict=False):
        is_attribute = section != "rigid_objects" and name.isidentifier() and not keyword.iskeyword(name)
        place += f".{name}" if is_attribute else f"[{_literal(name)}]"
    return place


def _call(start: str, arguments: Mapping[str, str]) -> str:
    return _bracketed(f"{start}(", [f"{name}={text}" for name, text in arguments.items()], ")")


def _bracketed(start: str, parts: list[str], end: str) -> str:
    line = start + ", ".join(parts) + end
    if len(line) <= _WIDTH - 30 and "\n" not in line:
        return line
    return f"{start}\n" + "".join(textwrap.indent(f"{part},\n", "    ") for part in parts) + end


def _literals(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: _literal(value) for name, value in values.items()}


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return _bracketed("{", [f"{_literal(key)}: {_literal(each)}" for key, each in value.items()], "}")
    if isinstance(value, list):
        return _bracketed("[", list(map(_literal, value)), "]")
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) and value.isprintable() else repr(value)


def _comment(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ")
