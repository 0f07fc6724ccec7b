"""Reading a `SimulationCfg`: which engine a task runs on, its step, and on Newton its solver and shape defaults."""

import difflib
import math
from typing import Any

from steelviz_replay.errors import shown
from steelviz_solver.engines.isaaclab.section import Section, class_name
from steelviz_solver.settings import Settings
from steelviz_solver.settings.isaaclab.defaults import DEFAULTS, SOLVER_DEFAULTS, TICK
from steelviz_solver.settings.isaaclab.on_builders import USUAL_FRICTION

NEWTON_KEYS = ("solver_cfg", "num_substeps", "collision_decimation", "default_shape_cfg")
NO_OWN_FRICTION = "It goes to the shapes whose friction is 1, since a scene does not say which were given none."
_OLDER_MODES = {
    "matrix_free": ("an older word for serial, which Newton runs on the CPU too, though Isaac Lab asks for CUDA", None),
    "split": ("Newton now runs serial in its place", "The split solve was removed, so earlier releases differ."),
}
_NO_PENALTIES = (Ellipsis, "Steel's contacts are rigid, so it does not read this in Isaac Lab either.")
_SOFT = (Ellipsis, "It is for contacts with particles, which a rigid scene does not have.")
_SIZED_HERE = (Ellipsis, "It makes room for all of the task's environments, and steelviz sizes its own.")
_OF_THE_SOLVER = {
    "contact_torsion": (Ellipsis, "It acts on shapes that have a torsion radius, which a scene's shapes do not."),
    "filter_fixed_root_contacts": (Ellipsis, "A scene always leaves out the pairs of shapes that cannot move."),
}
_OF_THE_PIPELINE = {
    **dict.fromkeys(("rigid_contact_max", "rigid_contact_max_per_world", "max_triangle_pairs"), _SIZED_HERE),
    **dict.fromkeys(("soft_contact_max", "soft_contact_margin", "enable_rigid_soft_full_surface_contact"), _SOFT),
    "broad_phase": (Ellipsis, "It chooses how pairs of shapes are sought, and not which are found."),
    "reduce_contacts": (True, "steelviz always reduces the contacts between meshes."),
    "sdf_hydroelastic_config": (None, "A scene has no hydroelastic contacts."),
}


def physics_of(physics: Section) -> str:
    """The engine's name. Without any, a task runs on PhysX, and a `NewtonCfg` on MuJoCo Warp."""
    if not (any(key in physics.fields for key in NEWTON_KEYS) or "newton" in class_name(physics).lower()):
        return "physx"
    solver = physics.section("solver_cfg")
    kind = str(solver.get("solver_type", "None")).strip().lower()
    if kind != "steel" and (not kind.isascii() or difflib.get_close_matches(kind[:200], ["steel"], cutoff=0.8)):
        raise solver.refusal("solver_type", f"is {shown(kind)}, which is no solver's name. For Steel, write steel")
    if kind != "none":
        return kind
    if name := class_name(solver) or class_name(physics):
        return "steel" if "steel" in name.lower() else name.removeprefix("Newton").removesuffix("Manager").lower()
    return "steel" if set(solver) & set(Settings.declarations()) else "mujoco_warp"


def read_stepping(sim: Section, physics: Section, engine: str) -> float:
    """Returns the tick [s]."""
    tick = sim.number("dt", TICK)
    substeps = physics.number("num_substeps", 1, least=1, whole=True)
    sim.carry("dt", {"dt": tick / substeps}, "sim.dt / num_substeps", default=TICK)
    if "gravity" in sim:
        sim.carry("gravity", {"gravity": sim.get("gravity")})
    if engine == "physx":
        return float(tick)
    physics.carry("num_substeps", {"dt": tick / substeps}, "sim.dt / num_substeps", default=1)
    every = physics.number("collision_decimation", 0, whole=True)
    interval, how = min(every or substeps, substeps), "the same value, and num_substeps for 0"
    if engine == "mujoco_warp" and physics.section("solver_cfg").switch("use_mujoco_contacts") is not False:
        interval, how = 1, "MuJoCo Warp finds its own contacts at every substep"
    uneven = f"Isaac Lab also collides at the start of every tick of {substeps} substeps."
    limits = uneven if substeps % interval else None
    physics.carry("collision_decimation", {"collision_interval": interval}, how, limits, default=0)
    return float(tick)


def read_newton(physics: Section, engine: str) -> dict[str, Any]:
    """Returns the task's defaults for shapes."""
    solver = physics.section("solver_cfg")
    solver.pass_over("solver_type")
    if engine == "steel":
        _read_steel(solver)
    else:
        for name in solver.rest():
            solver.lose(name, f"It is an option of {engine}, and Steel keeps its own defaults.", matters=False)
        solver.carry("", {"enable_joint_limits": True}, f"{engine} always enforces a joint's limits")
    if physics.get("deterministic_mode", "not_guaranteed") != "not_guaranteed":
        limits = (
            "Steel repeats a run only on the same GPU." if physics.get("deterministic_mode") == "gpu_to_gpu" else None
        )
        mode = "run_to_run" if limits else physics.get("deterministic_mode")
        physics.carry("deterministic_mode", {"deterministic": mode}, limits=limits)
    elif physics.switch("deterministic"):
        physics.carry("deterministic", {"deterministic": "run_to_run"})
    physics.pass_over("deterministic", "deterministic_mode")
    physics.section("collision_cfg").lose_the_rest(_OF_THE_PIPELINE)
    defaults = _read_shapes(physics.section("default_shape_cfg"))
    physics.lose_the_rest({"soft_contact_cfg": _SOFT})
    return defaults


def _read_steel(solver: Section) -> None:
    mode = str(solver.get("solve_mode", DEFAULTS["solve_mode"])).strip().lower()
    how, limits = _OLDER_MODES.get(mode, ("the same value", None))
    solver.carry("solve_mode", {"solve_mode": "serial" if mode in _OLDER_MODES else mode}, how, limits, default=mode)
    options = [key for key, declared in Settings.declarations().items() if declared.target == "solver"]
    for key in (key for key in options if key != "solve_mode"):
        declared = Settings.declaration(key)
        if key in solver:
            value = solver.get(key)
        elif key in SOLVER_DEFAULTS:
            # Isaac Lab hands a None on to Steel, which takes it for "auto" or "unbounded".
            value = None if key in solver.fields and declared.default is None else SOLVER_DEFAULTS[key]
        else:
            continue
        if key == "contact_friction_gap_max" and value == -math.inf:
            solver.carry(key, {"enable_friction": False}, "no gap is so small")
            continue
        needs_cuda = declared.cuda_only and value != declared.default
        limits = f"It needs CUDA. A run on the CPU has {declared.default} in its place." if needs_cuda else None
        solver.carry(key, {key: value}, limits=limits, default=value)
    for name in (name for name in solver.rest() if name not in _OF_THE_SOLVER):
        # A newer Isaac Lab may have keys that are unknown here, so only what looks like a slip is refused.
        for near in difflib.get_close_matches(name.lower()[:200], options, n=1, cutoff=0.9):
            raise solver.refusal(name, f"is no option of Steel's. Write {shown(near)} if you mean that")
    solver.lose_the_rest(_OF_THE_SOLVER)


def _read_shapes(shapes: Section) -> dict[str, Any]:
    shapes.carry("gap", {"contact_gap": shapes.get("gap", DEFAULTS["contact_gap"])}, default=DEFAULTS["contact_gap"])
    defaults = {}
    for name, field, usual, limits in (
        ("margin", "margin", 0, None),
        ("mu", "friction", USUAL_FRICTION, NO_OWN_FRICTION),
    ):
        if (value := shapes.number(name, usual)) != usual:
            defaults[field] = value
            shapes.carry(name, {f"isaaclab/{field}": value}, "for the shapes that have none of their own", limits)
        elif name in shapes:
            shapes.carry(name, {}, "a scene's shapes have the same default")
    shapes.lose_the_rest(dict.fromkeys(("ke", "kd"), _NO_PENALTIES))
    return defaults
