"""The methods of `Scene` that make things happen over time."""

import functools
import numbers
from typing import get_args

from numpy.typing import ArrayLike

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import full_name
from steelviz_solver.scene.base import SceneBase
from steelviz_solver.scene.keywords import orientation_of
from steelviz_solver.spec import kinds
from steelviz_solver.spec.actuation import output_of
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import ZERO, Push, TargetKind, Track
from steelviz_solver.spec.keyframes import OverTime, make_track

SAMPLED_SECONDS = 10.0
SAMPLE_RATE = 500.0


class MotionMethods(SceneBase):
    """A value over time is one value, keyframes as `{time: value}` or `[(time, value), ...]`, or a function of time.

    A function is sampled at once, `rate` times a second for `seconds`, so that the scene holds no code and does
    not depend on `dt`. Values are interpolated, and the last one holds.
    """

    def set_target(
        self,
        joint: str,
        target: OverTime,
        *,
        kind: TargetKind = "position",
        seconds: float = SAMPLED_SECONDS,
        rate: float = SAMPLE_RATE,
    ) -> None:
        """Give a joint's drive its "position" or "velocity" target, or apply an "effort" [N or N·m] to it."""
        name, _ = self._contents.axis(joint)
        subject = f"The target of {shown(name)}"
        check = functools.partial(kinds.NUMBER.check, subject=subject, key="each value")
        add_track(
            self._contents, make_track(name, checked_kind(kind), target, check, subject, seconds=seconds, rate=rate)
        )

    def set_control(
        self, actuator: str, control: OverTime, *, seconds: float = SAMPLED_SECONDS, rate: float = SAMPLE_RATE
    ) -> None:
        """Drive one of an MJCF file's actuators, in that file's units. Its control range, gear and filter apply."""
        name = full_name(actuator, self._contents.actuators, "actuator")
        subject = f"The control of {shown(name)}"
        check = functools.partial(kinds.NUMBER.check, subject=subject, key="each value")
        add_track(self._contents, make_track(name, "control", control, check, subject, seconds=seconds, rate=rate))
        driven = self._contents.actuators[name]
        if driven.kind != "force":  # Of a control and a target for the same axis, the later one holds.
            self._contents.tracks.pop((output_of(driven), driven.kind), None)

    def set_path(
        self,
        body: str,
        pos: OverTime | None = None,
        *,
        quat_xyzw: OverTime | None = None,
        quat_wxyz: OverTime | None = None,
        rpy: OverTime | None = None,
        seconds: float = SAMPLED_SECONDS,
        rate: float = SAMPLE_RATE,
    ) -> None:
        """Move a kinematic body through positions, orientations or both. A turn takes the short way round."""
        name = self._contents.body(body).name
        subject = f"The path of {shown(name)}"
        spellings = {"quat_xyzw": quat_xyzw, "quat_wxyz": quat_wxyz, "rpy": rpy}
        rotations = {key: given for key, given in spellings.items() if given is not None}
        if len(rotations) > 1 or (pos is None and not rotations):
            raise SceneError(f"{subject} needs pos, one orientation (quat_xyzw, quat_wxyz or rpy), or both.")
        tracks = []
        if pos is not None:
            check = functools.partial(kinds.VECTOR.check, subject=subject, key="each pos")
            tracks.append(make_track(name, "pos", pos, check, subject, seconds=seconds, rate=rate))
        for key, given in rotations.items():
            check = functools.partial(_checked_turn, key=key, subject=subject)
            tracks.append(make_track(name, "quat_xyzw", given, check, subject, seconds=seconds, rate=rate))
        for track in tracks:
            add_track(self._contents, track)

    def set_force(
        self,
        body: str,
        force: OverTime | None = None,
        *,
        torque: OverTime | None = None,
        seconds: float = SAMPLED_SECONDS,
        rate: float = SAMPLE_RATE,
    ) -> None:
        """Apply a force [N] at a body's centre of mass, a torque [N·m], or both, in the world's frame."""
        name = self._contents.body(body).name
        subject = f"The force on {shown(name)}"
        if force is None and torque is None:
            raise SceneError(f"{subject} needs force, torque or both.")
        for key, given in (("force", force), ("torque", torque)):
            if given is not None:
                check = functools.partial(kinds.VECTOR.check, subject=subject, key=f"each {key}")
                add_track(self._contents, make_track(name, key, given, check, subject, seconds=seconds, rate=rate))

    def add_push(self, name: str, force: float | ArrayLike, every: float, duration: float) -> str:
        """Push the body `name`, or a robot's first body, for `duration` seconds, at `every`, twice `every`, and so on.

        `force` [N] is a vector, or a strength whose level direction is drawn anew for each push and world.
        """
        body = next((body for body in self._contents.members(name) if body.motion != "static"), None)
        subject = f"The push on {shown(name)}"
        push = Push(
            body=body.name if body else name,
            force=(kinds.POSITIVE if isinstance(force, numbers.Real) else kinds.VECTOR).check(force, subject, "force"),
            every=kinds.PERIOD.check(every, subject, "every"),
            duration=kinds.POSITIVE.check(duration, subject, "duration"),
        )
        add_push(self._contents, push)
        return name


def _checked_turn(value: object, key: str, subject: str) -> object:
    return orientation_of({key: () if value is None else value}, subject)


def checked_kind(kind: TargetKind) -> TargetKind:
    if kind not in get_args(TargetKind):
        raise SceneError(f"A target's kind is 'position', 'velocity' or 'effort'; got {shown(kind)}.")
    return kind


def require_drive(name: str, kind: str, kp: float, kd: float) -> None:
    if (kind == "position" and not kp) or (kind == "velocity" and not kd):
        gain = "kp" if kind == "position" else "kd"
        raise SceneError(
            f"Joint {shown(name)} has no {gain}, so a {kind} target would have no effect. "
            f"Give it {gain}=, or use kind='effort'."
        )


def add_track(contents: Contents, track: Track) -> None:
    if track.quantity in ("force", "torque"):
        name = _pushable(contents, track.of)
    elif track.quantity in ("pos", "quat_xyzw"):
        body = contents.body(track.of)
        name = body.name
        if body.motion != "kinematic":
            raise SceneError(
                f"{shown(name)} is {body.motion}, and only a kinematic body follows a path. Add it with kinematic=True."
            )
        if (body.velocity if track.quantity == "pos" else body.spin) != ZERO:
            raise SceneError(
                f"{shown(name)} has a steady velocity or spin, which this path would overrule. Give one of them."
            )
    elif track.quantity == "control":
        name = full_name(track.of, contents.actuators, "actuator")
    else:
        name, axis = contents.axis(track.of)
        require_drive(name, track.quantity, axis.kp, axis.kd)
    contents.tracks[name, track.quantity] = track.but(of=name)


def add_push(contents: Contents, push: Push) -> None:
    if push.duration > push.every:
        raise SceneError(f"The push on {shown(push.body)} lasts longer than its period. Keep duration within every.")
    contents.pushes.append(push.but(body=_pushable(contents, push.body)))


def _pushable(contents: Contents, name: str) -> str:
    body = contents.body(name)
    if body.motion != "dynamic":
        raise SceneError(f"{shown(body.name)} is {body.motion}, so a force would not move it. Choose another body.")
    return body.name
