"""The value of the setting `isaaclab`: the physics of a task that no other setting holds."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

JointField = Literal["kp", "kd", "armature", "effort_limit", "velocity_limit", "friction", "damping"]
JOINT_FIELDS: tuple[JointField, ...] = get_args(JointField)
BodyKey = Literal[
    "max_depenetration_velocity", "linear_damping", "angular_damping", "max_linear_velocity", "max_angular_velocity"
]
IMPLICIT = "ImplicitActuator"


def checked_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


_Pattern = Annotated[str, AfterValidator(checked_pattern)]
_Amount = Annotated[float, Field(ge=0, strict=True)]
_ByJoint = _Amount | dict[_Pattern, _Amount] | None


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in self.model_dump(exclude_defaults=True)]


class ActuatorGroup(_Part):
    """One entry of a robot's `actuators`. A value is one number, or numbers by patterns of joint names.

    Attributes:
        joints: Regular expressions, each of which is held against a joint's whole name.
        model: The name of Isaac Lab's actuator class.
        names: By field, Isaac Lab's name for it, where the task used one of several.
    """

    name: str
    joints: tuple[_Pattern, ...]
    model: str = IMPLICIT
    kp: _ByJoint = None
    kd: _ByJoint = None
    armature: _ByJoint = None
    effort_limit: _ByJoint = None
    velocity_limit: _ByJoint = None
    friction: _ByJoint = None
    damping: _ByJoint = None
    names: dict[JointField, str] = {}

    def values(self) -> dict[JointField, float | dict[str, float]]:
        return {field: value for field in JOINT_FIELDS if (value := getattr(self, field)) is not None}

    def has(self, joint: str) -> bool:
        return any(re.fullmatch(pattern, joint) for pattern in self.joints)

    def values_for(self, joint: str) -> dict[JointField, float]:
        """As in Isaac Lab, a joint of the group that none of a value's patterns matches gets zero."""
        return {
            field: next((each for pattern, each in value.items() if re.fullmatch(pattern, joint)), 0.0)
            if isinstance(value, dict)
            else value
            for field, value in self.values().items()
        }

    def spellings(self, field: JointField) -> tuple[str, ...]:
        """Isaac Lab's names for a field: the present one, and then those that count if that is unset."""
        of_the_solver = ("joint_effort_limit", "effort_limit_sim")
        of_the_model = ("actuator_effort_limit", "effort_limit")
        return {
            "kp": ("stiffness",),
            "kd": ("damping",),
            "armature": ("armature",),
            "effort_limit": (*of_the_solver, "effort_limit")
            if self.model == IMPLICIT
            else of_the_model + of_the_solver,
            "velocity_limit": ("joint_velocity_limit", "velocity_limit_sim"),
            "friction": ("friction",),
            "damping": ("viscous_friction",),
        }[field]


class Asset(_Part):
    """A robot or an object of the task.

    Attributes:
        path: The keys that lead to it in the task's configuration.
        rigid_props: The keys that lead from its `spawn` to the fragment that has PhysX's rigid-body properties. They
            are empty if it has only other fragments, and None if it has none at all.
        follows: The settings that were read from it, and that so replace what its robot file says.
        overrides: Its per-body settings, where they are not those of the whole scene.
    """

    path: Annotated[tuple[str, ...], Field(min_length=1)]
    actuators: tuple[ActuatorGroup, ...] = ()
    rigid_props: tuple[str | int, ...] | None = None
    follows: tuple[BodyKey | Literal["contact_gap"], ...] = ()
    overrides: dict[BodyKey, _Amount | Literal["unbounded"]] = {}
    gravcomp: float | None = None
    self_collisions: bool | None = None
    contact_gap: _Amount | None = None
    margin: _Amount | None = None

    @property
    def name(self) -> str:
        """A direct task keeps its robot as `robot_cfg`."""
        return self.path[-1].removesuffix("_cfg")

    @property
    def changes_bodies(self) -> bool:
        return bool(self.overrides or self.gravcomp or self.margin) or (
            self.self_collisions is False or self.contact_gap is not None
        )


class Task(_Part):
    """Attributes:
    physics: What the task runs on, such as "steel" or "physx". None says that there is no task.
    tick: Its `sim.dt` [s], which is a whole number of solver steps. The policy's rate follows from it.
    margin, friction: For the shapes that have none of their own.
    left_out: The keys that shape the task's motion, and that a run lacks.
    """

    physics: str | None = None
    tick: Annotated[float, Field(gt=0)] | None = None
    margin: _Amount | None = None
    friction: _Amount | None = None
    assets: tuple[Asset, ...] = ()
    left_out: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self != NO_TASK


NO_TASK = Task.model_construct()
