"""Settings as the configuration of an Isaac Lab task that runs on Steel, in the shape of its env.yaml."""

import math
from dataclasses import dataclass, field
from typing import Any

from steelviz_solver.settings.isaaclab.defaults import SOLVER_DEFAULTS
from steelviz_solver.settings.isaaclab.task import ActuatorGroup, Asset, JointField
from steelviz_solver.settings.keys.capacities import NEWTON_FREE_BODY_ROWS
from steelviz_solver.settings.resolve import changed_keys
from steelviz_solver.settings.to_newton import solver_arguments

SOLVER = "sim/physics/solver_cfg"
USUAL_ROBOT = Asset.model_construct(path=("scene", "robot"))
ENDLESS = 1e9
_GAIN_KEYS: dict[str, JointField] = {"kp_scale": "kp", "kd_scale": "kd", "armature": "armature"}
_REASONS = {
    "rigid_contact_max": "Isaac Lab's is for all of its environments together, so let Newton estimate it.",
    "enable_contact": "In Isaac Lab each asset says whether it collides, in its collision_props.",
    **dict.fromkeys(("mass_scale", "friction_scale"), "Isaac Lab has no such factor. Change the assets themselves."),
    **dict.fromkeys(("sanity_check", "strict"), "It is steelviz's own check, which Isaac Lab does not run."),
    **dict.fromkeys(_GAIN_KEYS, "It changes the actuators' values, and these settings hold none. Read env.yaml first."),
}


@dataclass(frozen=True)
class Fate:
    """What became of one setting, as in a translation's `Entry`."""

    becomes: dict[str, Any] = field(default_factory=dict)
    formula: str | None = None
    limits: str | None = None
    reason: str | None = None


class Config:
    """`settings` have no relative value left.

    Attributes:
        tree: The configuration.
        fates: By setting, for all that were set or are written.
        assets: Each one that is written, with its rigid-body properties and its actuators' fields.
    """

    def __init__(self, settings: Any) -> None:
        self._settings = settings
        self.tree: dict[str, Any] = {}
        self.fates: dict[str, Fate] = {}
        self.assets: list[tuple[Asset, dict[str, float], dict[str, dict[str, Any]]]] = []
        self._write_stepping()
        self._write_solver()
        self._write_assets()
        for key in settings.explicit():
            if key not in self.fates:
                is_lost = key in changed_keys(settings) and not settings.declaration(key).relative_to
                self.fates[key] = Fate(reason=_REASONS[key]) if is_lost else Fate(formula="it needs no key")

    def _put(self, path: list[str], value: Any) -> None:
        section = self.tree
        for name in path[:-1]:
            section = section.setdefault(name, {})
        section[path[-1]] = value

    def _write(self, key: str, becomes: dict[str, Any], how: str = "the same value", limits: str | None = None) -> None:
        for path, value in becomes.items():
            self._put(path.split("/"), value)
        self.fates[key] = Fate(becomes, how, limits)

    def _write_stepping(self) -> None:
        """A task keeps its tick, and with that its policy's rate, so another step is another number of substeps."""
        dt, interval, task = self._settings.dt, self._settings.collision_interval, self._settings.isaaclab
        tick = task.tick or dt * interval
        substeps = max(1, math.ceil(tick / dt - 1e-6))
        limits = f"The task's tick of {tick:g} s is kept, so the step is {tick / substeps:g} s and not {dt:g} s."
        self._write(
            "dt",
            {"sim/dt": tick, "sim/physics/num_substeps": substeps},
            "the step is sim.dt / num_substeps",
            None if math.isclose(tick / substeps, dt, rel_tol=1e-6) else limits,
        )
        self._write(
            "collision_interval",
            {"sim/physics/collision_decimation": interval if interval < substeps else 0},
            "the same value, and 0 for once a tick",
            f"Isaac Lab also collides at the start of every tick of {substeps} step(s)."
            if substeps % interval
            else None,
        )
        self._write("gravity", {"sim/gravity": list(self._settings.gravity)})

    def _write_solver(self) -> None:
        settings, task = self._settings, self._settings.isaaclab
        self._put([*SOLVER.split("/"), "solver_type"], "steel")
        options = {key: getattr(settings, key) for key in SOLVER_DEFAULTS} | solver_arguments(settings)
        if mode := options.pop("deterministic", None):
            self._write("deterministic", {"sim/physics/deterministic_mode": mode})
        for key, value in options.items():
            self._write(key, {f"{SOLVER}/{key}": value})
        if options["free_body_constraint_max"] is None:
            self._write(
                "free_body_constraint_max",
                {f"{SOLVER}/free_body_constraint_max": NEWTON_FREE_BODY_ROWS},
                "Newton's default for auto",
                "In Isaac Lab the room for rows does not grow. run.settings has what a run needed.",
            )
        if options["friction_anchor_beta"] is None:
            self._write("friction_anchor_beta", {f"{SOLVER}/friction_anchor_beta": 0.2}, "0.2 for auto")
        if not settings.enable_friction:
            self.fates["enable_friction"] = Fate(self.fates["contact_friction_gap_max"].becomes, "no gap is so small")
        if settings.contact_warmstart:
            limits = (
                "It needs a collision pipeline that matches contacts, which NewtonCollisionPipelineCfg cannot ask for."
            )
            self._write("contact_warmstart", {f"{SOLVER}/contact_warmstart": True}, limits=limits)
        self._write("contact_gap", {"sim/physics/default_shape_cfg/gap": settings.contact_gap})
        for name, value in (("margin", task.margin), ("mu", task.friction)):
            if value is not None:
                self._put(["sim", "physics", "default_shape_cfg", name], value)

    def _write_assets(self) -> None:
        settings, task = self._settings, self._settings.isaaclab
        shared = {key: getattr(settings, key) for key in settings.per_body_keys() if key in settings.explicit()}
        for asset in task.assets or [USUAL_ROBOT] * bool(shared):
            props = {key: _as_physx(key, value) for key, value in (shared | asset.overrides).items()}
            groups = {group.name: self._fields_of(group) for group in asset.actuators}
            self.assets.append((asset, props, groups))
            spawn = {
                "rigid_props": props,
                "articulation_props": {"self_collision_enabled": asset.self_collisions},
                "collision_props": {"contact_gap": asset.contact_gap, "contact_margin": asset.margin},
            }
            for section, values in spawn.items():
                for name in (name for name, value in values.items() if value is not None):
                    self._put([*asset.path, "spawn", section, name], values[name])
            for group in asset.actuators:
                identity = {"class_type": group.model, "joint_names_expr": list(group.joints)}
                self._put([*asset.path, "actuators", group.name], identity | groups[group.name])
            for key in (key for key in shared if key not in asset.overrides):
                becomes = self.fates.get(key, Fate()).becomes | {
                    f"{'/'.join(asset.path)}/spawn/rigid_props/{key}": props[key]
                }
                formula = "in degrees a second" if key == "max_angular_velocity" else "the same value"
                limits = None if task.assets else "Give it to every asset of your scene, and not only to the robot."
                self.fates[key] = Fate(becomes, formula, limits)
        for key in shared.keys() - self.fates.keys():
            self.fates[key] = Fate(reason="Every asset has a value of its own.")
        self._tell_of_gains([group for asset in task.assets for group in asset.actuators])
        if task:
            weightless = [asset.name for asset in task.assets if asset.gravcomp]
            limits = (
                f"In Isaac Lab, Steel does not take the weight off {', '.join(weightless)}." if weightless else None
            )
            self.fates["isaaclab"] = Fate(formula="each value goes back to where it was read", limits=limits)

    def _fields_of(self, group: ActuatorGroup) -> dict[str, Any]:
        settings = self._settings
        for name, factor in (("kp", settings.kp_scale), ("kd", settings.kd_scale)):
            group = group.but(**{name: _times(getattr(group, name), factor)})
        values = (group if settings.armature is None else group.but(armature=settings.armature)).values()
        return {
            group.names[name] if group.names.get(name) in group.spellings(name) else group.spellings(name)[0]: value
            for name, value in values.items()
        }

    def _tell_of_gains(self, groups: list[ActuatorGroup]) -> None:
        for key, name in _GAIN_KEYS.items():
            missed = [group.name for group in groups if key != "armature" and getattr(group, name) is None]
            if key in changed_keys(self._settings) and len(missed) < len(groups):
                limits = (
                    f"It does not reach {', '.join(missed)}, whose gains are in the robot's file." if missed else None
                )
                self.fates[key] = Fate(formula="it is worked into each actuator's values", limits=limits)


def _times(value: float | dict[str, float] | None, factor: float) -> float | dict[str, float] | None:
    if isinstance(value, dict):
        return {pattern: each * factor for pattern, each in value.items()}
    return value and value * factor


def _as_physx(key: str, value: Any) -> float:
    if value in ("unbounded", math.inf):
        return ENDLESS
    return float(f"{math.degrees(value):.12g}") if key == "max_angular_velocity" else float(value)
