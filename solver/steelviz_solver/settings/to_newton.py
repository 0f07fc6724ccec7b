"""Settings in Newton's own terms: as arguments for the engine, and as code for the user."""

import math
from typing import TYPE_CHECKING, Any

from steelviz_solver.errors import SettingsError
from steelviz_solver.settings.resolve import changed_keys

if TYPE_CHECKING:
    from steelviz_solver.settings.steel import Settings


def _changed(settings: "Settings", target: str) -> dict[str, Any]:
    return {key: getattr(settings, key) for key in changed_keys(settings) if settings.declaration(key).target == target}


def solver_arguments(settings: "Settings") -> dict[str, Any]:
    """Keywords for `SolverSteel`. `deterministic` is still the name of its mode."""
    arguments = _changed(settings, "solver")
    if not settings.enable_friction:
        arguments["contact_friction_gap_max"] = -math.inf
    if settings.contact_compliance or settings.friction_mode != "fixed_normal":
        arguments["friction_anchor_beta"] = 0.0  # Steel would choose the same, with a warning.
    return arguments


def pipeline_arguments(settings: "Settings") -> dict[str, Any]:
    """Keywords for `CollisionPipeline`. `deterministic` is still the name of its mode."""
    arguments = {
        "rigid_contact_max": settings.rigid_contact_max,
        "deterministic": settings.deterministic,
        "contact_matching": "latest" if settings.contact_warmstart else None,
    }
    return {name: value for name, value in arguments.items() if value is not None}


def newton_code(settings: "Settings") -> str:
    for key, value in settings.explicit().items():
        if settings.declaration(key).relative_to and value > 0:
            raise SettingsError(
                f"Setting {key!r} depends on a scene's size, and Newton takes only absolute values. "
                "Simulate the scene, and call run.settings.to_newton()."
            )
    explicit, per_body = settings.explicit(), _changed(settings, "body")
    lines = ["import newton"]
    if settings.deterministic:
        lines.append("import warp as wp")
    lines += ["", "# `builder` is your newton.ModelBuilder, with its bodies and shapes added."]
    if per_body:
        lines.append("newton.solvers.SolverSteel.register_custom_attributes(builder)")
    if "contact_gap" in explicit:
        lines.append(f"builder.shape_gap = [{settings.contact_gap!r}] * builder.shape_count")
    if not settings.enable_contact:
        lines.append("builder.shape_collision_group = [0] * builder.shape_count  # Group 0 meets nothing.")
    lines.append("model = builder.finalize()")
    if "gravity" in explicit:
        lines.append(f"model.set_gravity({settings.gravity!r})")
    lines += [f"model.steel.rigid_body_{key}.fill_({value!r})" for key, value in per_body.items()]
    lines += [
        _call("pipeline = newton.CollisionPipeline", pipeline_arguments(settings)),
        "contacts = pipeline.contacts()",
        _call("solver = newton.solvers.SolverSteel", solver_arguments(settings)),
        f"dt = {_time_step(settings.dt)}",
    ]
    return "\n".join(lines) + "\n"


def _call(start: str, arguments: dict[str, Any]) -> str:
    parts = ["model", *(f"{name}={_literal(name, value)}" for name, value in arguments.items())]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= 100 else f"{start}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _literal(name: str, value: Any) -> str:
    if name == "deterministic":
        return f"wp.DeterministicMode.{value.upper()}"
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return f'"{value}"' if isinstance(value, str) else repr(value)


def _time_step(dt: float) -> str:
    rate = round(1 / dt)
    return f"1 / {rate}" if 1 / rate == dt else repr(dt)
