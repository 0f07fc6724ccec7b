"""The methods of `Scene` that join bodies."""

from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_POSE, IDENTITY_QUAT, as_tuple, relative
from steelviz_solver.scene.base import SceneBase
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import Axis, Joint, JointKind, Mimic
from steelviz_solver.spec.kinds import subject_of


class AxisKeywords(TypedDict, total=False):
    """In metres and newtons for a slider, and in radians and newton-metres for the others."""

    velocity: Any  # at the start
    limits: Any  # (lower, upper)
    velocity_limit: Any
    kp: Any  # The drive exerts kp × (target − position) + kd × (target_velocity − velocity),
    kd: Any
    target: Any
    target_velocity: Any
    effort_limit: Any  # and at most this.
    stiffness: Any  # A passive spring exerts stiffness × (rest − position).
    rest: Any
    damping: Any
    armature: Any


_SIGNED = {"velocity": kinds.NUMBER, "target": kinds.NUMBER, "target_velocity": kinds.NUMBER, "rest": kinds.NUMBER}
_NEEDS = {"target": ("kp",), "target_velocity": ("kd",), "effort_limit": ("kp", "kd"), "rest": ("stiffness",)}
_FOR_A_PLAIN_BALL = {"velocity", "damping", "armature"}


class JointMethods(SceneBase):
    """A joint holds `child` to `parent`, or to the world if that is None, in the poses that they were given.

    `anchor` (by default the child's origin) and `axis` are in the world's frame, and the joint's position is zero at
    the start. The two bodies do not collide unless `collide`. A second joint onto one child closes a loop.
    """

    def add_hinge(
        self,
        name: str,
        parent: str | None,
        child: str,
        *,
        axis: ArrayLike,
        anchor: ArrayLike | None = None,
        collide: bool = False,
        **keywords: Unpack[AxisKeywords],
    ) -> str:
        subject = subject_of("Hinge", name)
        return self._join(name, "hinge", parent, child, anchor, collide, [_axis(axis, keywords, subject)])

    def add_slider(
        self,
        name: str,
        parent: str | None,
        child: str,
        *,
        axis: ArrayLike,
        anchor: ArrayLike | None = None,
        collide: bool = False,
        **keywords: Unpack[AxisKeywords],
    ) -> str:
        subject = subject_of("Slider", name)
        return self._join(name, "slider", parent, child, anchor, collide, [_axis(axis, keywords, subject, linear=True)])

    def add_ball_joint(
        self,
        name: str,
        parent: str | None,
        child: str,
        *,
        anchor: ArrayLike | None = None,
        collide: bool = False,
        **keywords: Unpack[AxisKeywords],
    ) -> str:
        """Each keyword is one value for all of x, y and z, or three.

        Steel's ball joints take no limits, drives or springs. With any of these the joint is a gimbal of three
        hinges, `name/x`, `name/y` and `name/z`, which locks when `name/y` reaches a right angle.
        """
        subject = subject_of("Ball joint", name)
        is_plain = keywords.keys() <= _FOR_A_PLAIN_BALL
        axes = []
        for index, letter in enumerate("xyz"):
            own = {key: _for_axis(key, value, index) for key, value in keywords.items()}
            axes.append(_axis(np.eye(3)[index], own, subject).but(name=None if is_plain else f"{name}/{letter}"))
        return self._join(name, "ball" if is_plain else "compound", parent, child, anchor, collide, axes)

    def add_fixed_joint(
        self,
        name: str,
        parent: str | None,
        child: str,
        *,
        anchor: ArrayLike | None = None,
        collide: bool = False,
        detachable: bool = False,
    ) -> str:
        """A `detachable` one leaves its child a free body, so that `sim.edit(name, enabled=False)` can let it go."""
        is_loose = kinds.SWITCH.check(detachable, subject_of("Joint", name), "detachable")
        self._join(name, "fixed", parent, child, anchor, collide, [])
        if is_loose and not (joint := self._contents.joints[name]).closes_loop:
            del self._contents.carrier[joint.child]
            self._contents.replace_joint(joint.but(closes_loop=True))
        return name

    def add_mimic(self, name: str, follower: str, leader: str, *, ratio: float = 1.0, offset: float = 0.0) -> str:
        """Gear two hinges or sliders together: follower = offset + ratio × leader."""
        subject = subject_of("Mimic", name)
        self._contents.require_unused(name)
        follower, leader = (kinds.NAME.check(joint, subject, "each joint's name") for joint in (follower, leader))
        ratio, offset = kinds.NUMBER.check(ratio, subject, "ratio"), kinds.NUMBER.check(offset, subject, "offset")
        self._contents.add_mimic(Mimic(name=name, follower=follower, leader=leader, ratio=ratio, offset=offset))
        return name

    def _join(
        self, name: str, kind: JointKind, parent: str | None, child: str, anchor: Any, collide: bool, axes: list[Axis]
    ) -> str:
        subject, contents = subject_of("Joint", name), self._contents
        contents.require_unused(name)
        try:
            held, holder = contents.body(child), None if parent is None else contents.body(parent)
        except SceneError as error:
            raise SceneError(f"{subject}: {error}") from None
        frame = (*(held.pose[:3] if anchor is None else kinds.VECTOR.check(anchor, subject, "anchor")), *IDENTITY_QUAT)
        contents.add_joint(
            Joint(
                name=name,
                kind=kind,
                parent=holder.name if holder else None,
                child=held.name,
                parent_frame=as_tuple(relative(holder.pose if holder else IDENTITY_POSE, frame)),
                child_frame=as_tuple(relative(held.pose, frame)),
                axes=tuple(axes),
                collide=kinds.SWITCH.check(collide, subject, "collide"),
                closes_loop=contents.would_close_loop(holder.name if holder else None, held.name),
            )
        )
        return name


def _for_axis(key: str, value: Any, index: int) -> Any:
    shape = np.asarray(value, dtype=object).shape
    return value[index] if shape == ((3, 2) if key == "limits" else (3,)) else value


def _axis(direction: Any, keywords: Mapping[str, Any], subject: str, *, linear: bool = False) -> Axis:
    known, values = AxisKeywords.__annotations__, {}
    for key, value in keywords.items():
        if key not in known:
            raise SceneError(
                f"{subject} has no keyword {shown(key)}.{did_you_mean(key, known)} It takes {', '.join(known)}."
            )
        if value is not None:
            kind = kinds.INTERVAL if key == "limits" else _SIGNED.get(key, kinds.NON_NEGATIVE)
            values[key] = kind.check(value, subject, key)
    for key, needs in _NEEDS.items():
        if values.get(key) and not any(values.get(need) for need in needs):
            raise SceneError(f"{subject}: {key} has no effect without {' or '.join(needs)}. Give that too.")
    along: Any = kinds.unit_length(kinds.VECTOR.check(direction, subject, "axis"), subject, "axis")
    return Axis(direction=along, linear=linear, **values)
