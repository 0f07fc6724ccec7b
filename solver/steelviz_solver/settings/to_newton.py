"""Settings in Newton's own terms: as arguments for the engine, and as code for the user."""

import math
from typing import Any

from steelviz_solver.core.errors import SettingsError
from steelviz_solver.settings.isaaclab.on_builders import builder_lines
from steelviz_solver.settings.resolve import changed_keys

# By key, the lists of a `newton.ModelBuilder` that it is a factor on.
SCALED_LISTS = {
    "kp_scale": ("joint_target_ke",),
    "kd_scale": ("joint_target_kd",),
    "mass_scale": ("body_mass", "body_inertia"),
    "friction_scale": ("shape_material_mu",),
}
PAIRS_A_CONTACT = 2  # The room of a crowded world's broad phase.
_CROWD = 2000  # Shapes in a world.
_SHARING_PIPELINE = """

class SharedPasses(newton.CollisionPipeline):
    \"""Call `collide` before every step, as usual. A captured graph must hold a multiple of {interval} steps.\"""

    calls = 0

    def collide(self, state, contacts, **options):
        if self.calls % {interval} == 0:  # collision_interval
            super().collide(state, contacts, **options)
        self.calls += 1

"""


def solver_arguments(settings: Any) -> dict[str, Any]:
    """Keywords for `SolverSteel`. `deterministic` is still the name of its mode."""
    arguments = {
        key: getattr(settings, key) for key in changed_keys(settings) if settings.declaration(key).target == "solver"
    }
    if not settings.enable_friction:
        arguments["contact_friction_gap_max"] = -math.inf
    if settings.contact_compliance or settings.friction_mode != "fixed_normal":
        arguments["friction_anchor_beta"] = 0.0  # Steel would choose the same, with a warning.
    return arguments


def is_crowded(shapes: int, worlds: int) -> bool:
    """Whether Newton's list of every pair of shapes, its default broad phase, would take most of time and memory."""
    return shapes > _CROWD * worlds


def pipeline_arguments(settings: Any, *, is_crowded: bool = False) -> dict[str, Any]:
    """Keywords for `CollisionPipeline`. `deterministic` is still the name of its mode."""
    arguments = {
        "rigid_contact_max": settings.rigid_contact_max,
        "deterministic": settings.deterministic,
        "contact_matching": "latest" if settings.contact_warmstart else None,
    }
    if is_crowded:
        room = settings.rigid_contact_max
        arguments |= {"broad_phase": "sap", "shape_pairs_max": room and PAIRS_A_CONTACT * room}
    return {name: value for name, value in arguments.items() if value is not None}


def refuse_relative(settings: Any, taker: str, method: str) -> None:
    for key, value in settings.explicit().items():
        if settings.declaration(key).relative_to and value > 0:
            raise SettingsError(
                f"Setting {key!r} depends on a scene's size, and {taker} takes only absolute values. "
                f"Simulate the scene, and call run.settings.{method}()."
            )


def newton_code(settings: Any, *, is_crowded: bool = False) -> str:
    refuse_relative(settings, "Newton", "to_newton")
    explicit = settings.explicit()
    # One that was set to Steel's default is kept, since a USD file may have given bodies another.
    per_body = {key: getattr(settings, key) for key in settings.per_body_keys() if key in explicit}
    lines = ["import newton", *["import warp as wp"] * bool(settings.deterministic or not settings.enable_contact)]
    lines[:0] = ["import re", ""] * any(asset.actuators for asset in settings.isaaclab.assets)
    lines += ["", "# `builder` is your newton.ModelBuilder, with its bodies and shapes added."]
    if per_body:
        lines.append("newton.solvers.SolverSteel.register_custom_attributes(builder)")
    if "contact_gap" in explicit:
        lines.append(f"builder.shape_gap = [{settings.contact_gap!r}] * builder.shape_count")
    lines += [*builder_lines(settings.isaaclab), *_scaling_lines(settings), "model = builder.finalize()"]
    if "gravity" in explicit:
        lines.append(f"model.set_gravity({settings.gravity!r})")
    lines += [f"model.steel.rigid_body_{key}.fill_({_literal(key, value)})" for key, value in per_body.items()]
    return "\n".join([*lines, *solver_lines(settings, is_crowded=is_crowded)]) + "\n"


def _scaling_lines(settings: Any) -> list[str]:
    lines = [
        f"builder.{name} = [each * {getattr(settings, key)!r} for each in builder.{name}]"
        for key, names in SCALED_LISTS.items()
        for name in names
        if getattr(settings, key) != 1
    ]
    if settings.armature is not None:
        lines += [
            "for kind, start, counts in zip(builder.joint_type, builder.joint_qd_start, builder.joint_dof_dim):",
            "    if kind not in (newton.JointType.FREE, newton.JointType.DISTANCE):",
            f"        builder.joint_armature[start : start + sum(counts)] = [{settings.armature!r}] * sum(counts)",
        ]
    return lines


def solver_lines(settings: Any, *, is_crowded: bool = False) -> list[str]:
    is_crowded &= settings.enable_contact
    """From `model`, they make `pipeline`, `contacts`, `solver` and `dt`."""
    pipeline, solver = (
        {name: _literal(name, value) for name, value in arguments.items()}
        for arguments in (pipeline_arguments(settings, is_crowded=is_crowded), solver_arguments(settings))
    )
    remarks = []
    if not settings.enable_contact:
        remarks.append("# enable_contact is off, so the pipeline gets no pairs of shapes to look at.")
        pipeline["shape_pairs_filtered"] = "wp.zeros(0, dtype=wp.vec2i)"
    if settings.enable_joint_friction:
        remarks.append(
            "# Steel solves joint friction only on CUDA. On the CPU, steelviz has a stand-in, and this has none."
        )
        solver["enable_joint_friction"] = "model.device.is_cuda"
    shares_passes = settings.collision_interval > 1
    return [
        *[_SHARING_PIPELINE.format(interval=settings.collision_interval)] * shares_passes,
        *remarks,
        _call(f"pipeline = {'SharedPasses' if shares_passes else 'newton.CollisionPipeline'}", pipeline),
        "contacts = pipeline.contacts()",
        _call("solver = newton.solvers.SolverSteel", solver),
        f"dt = {_time_step(settings.dt)}",
    ]


def _call(start: str, arguments: dict[str, str]) -> str:
    parts = ["model", *(f"{name}={text}" for name, text in arguments.items())]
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
