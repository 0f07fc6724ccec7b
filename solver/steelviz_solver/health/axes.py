"""The axes of all hinges, sliders and compound joints, as one table."""

import functools
import re

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.health.energy import dofs_of_joints
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length, speed

_ANGLE = np.radians(5)
_TRAVEL, _LEAST_TRAVEL, _MOST_TRAVEL = 0.1, 0.002, 0.02  # A share of a slider's range or length, and metres.
_TURNS = 6  # In a second.
_SIDES = re.compile(r"(?i)left|right|front|rear|hind|back|(?<![a-z])(?:[fhrb][lr]|[lr][fhrb]?)(?![a-z])")


class Axes:
    """Arrays have an entry for each axis, after the samples if they have those.

    Attributes:
        target, target_speed, effort: What it was told in the step that ended in each sample.
        tolerance: How far off a position must be to matter [rad or m].
        followers: By axis, those that mimic it, each with its ratio.
    """

    def __init__(self, evidence: Evidence) -> None:
        joints, mechanism, path = evidence.layout.joints, evidence.mechanism, evidence.path
        assert mechanism is not None
        owners, dofs, places = dofs_of_joints(evidence)
        in_rods = {name for rod in evidence.layout.rods.values() for name in rod.bodies}  # Their drives are springs.
        is_rod = np.isin(evidence.names, list(in_rods))[joints.child] if in_rods else False
        is_kept = ~(joints.is_ball | is_rod)[owners]
        self.joint, dofs, self.place = owners[is_kept], dofs[is_kept], places[is_kept]
        self._evidence, self.body = evidence, joints.child[self.joint]
        self.is_linear = self.place < joints.linear_axes[self.joint]
        self.coordinate = joints.q_start[self.joint] + self.place
        self.q, self.speed = path.joint_q[:, self.coordinate], path.joint_qd[:, dofs]
        commands = path.joint_commands[:, dofs]
        commands[0] = commands[min(1, len(commands) - 1)]
        self.target, self.target_speed, self.effort = commands.transpose(2, 0, 1)
        self.kp, self.kd = joints.kp[dofs].astype(float), joints.kd[dofs].astype(float)
        self.effort_limit, self.velocity_limit = mechanism.effort_limit[dofs], mechanism.velocity_limit[dofs]
        self.stiffness, self.rest = mechanism.stiffness[dofs], mechanism.rest[dofs]
        self.damping, self.friction = mechanism.damping[dofs], mechanism.friction[dofs]
        self.armature, limits = mechanism.armature[dofs], mechanism.limits[dofs]
        self.low, self.high = np.where(np.abs(limits) < NO_BOUND, limits, (-np.inf, np.inf)).T
        stroke = np.where(np.isfinite(self.high - self.low), self.high - self.low, 2 * evidence.reach[self.body])
        self.tolerance = np.where(self.is_linear, np.clip(_TRAVEL * stroke, _LEAST_TRAVEL, _MOST_TRAVEL), _ANGLE)
        self.followers: dict[int, list[tuple[int, float]]] = {}
        at = {place: axis for axis, place in enumerate(self.coordinate.tolist())} if mechanism.couplings else {}
        for each in (each for each in mechanism.couplings if each.leader in at and each.follower in at):
            self.followers.setdefault(at[each.leader], []).append((at[each.follower], float(each.ratio)))

    @functools.cached_property
    def is_driven(self) -> Array:
        """Whether it has a position target, or a speed to keep. A `kd` alone, with no speed, is only a damper."""
        return np.asarray((self.kp > 0) | ((self.kd > 0) & self.target_speed.any(axis=0)))

    @functools.cached_property
    def is_erratic(self) -> Array:
        """Whether its target darts about, as a policy's does. Such a target is a way to push, and no place to be."""
        moves = np.sign(np.diff(self.target, axis=0))
        latest = np.maximum.accumulate(np.where(moves != 0, np.arange(len(moves))[:, None], 0), axis=0)
        turns = (np.abs(np.diff(np.take_along_axis(moves, latest, axis=0), axis=0)) == 2).sum(axis=0)
        return np.asarray((self.kp > 0) & (turns > _TURNS * max(1, self._evidence.time[-1])))

    @functools.cached_property
    def _entries(self) -> dict[tuple[int, int], int]:
        joints = self._evidence.layout.joints
        return {pair: entry for entry, pair in enumerate(zip(joints.joint.tolist(), joints.axis.tolist(), strict=True))}

    def name(self, axis: int) -> str:
        joint = int(self.joint[axis])
        return self._evidence.layout.joints.name_index.names[self._entries.get((joint, int(self.place[axis])), joint)]

    def named(self, axis: int) -> str:
        """For a sentence."""
        bodies = self._evidence.layout.bodies
        world = f" in world {bodies.world_of[self.body[axis]]}" if bodies.worlds > 1 else ""
        return f"Joint {self.name(axis)!r}{world}"

    def demand(self, axis: int) -> Array:
        """What its drive would exert without an effort limit."""
        error, speed_error = self.target[:, axis] - self.q[:, axis], self.target_speed[:, axis] - self.speed[:, axis]
        return np.asarray(self.kp[axis] * error + self.kd[axis] * speed_error)

    def finding(self, axis: int, sample: int, value: float, message: str, cause: str, per: str = "") -> Finding:
        unit = ("m" if self.is_linear[axis] else "rad") + per
        return self._evidence.finding(self.body[axis], sample, value, unit, message, joint=self.name(axis), cause=cause)

    def distance(self, axis: int, value: float) -> str:
        return length(value) if self.is_linear[axis] else f"{value:.3g} rad"

    def pace(self, axis: int, value: float) -> str:
        return speed(value) if self.is_linear[axis] else f"{figure(value)} rad/s"

    def load(self, axis: int, value: float) -> str:
        return f"{figure(value)} {'N' if self.is_linear[axis] else 'N·m'}"


def axes_of(evidence: Evidence) -> Axes | None:
    """None if the evidence has no joints."""
    if evidence.mechanism is None or not evidence.path.joint_commands.size or evidence.samples < 2:
        return None
    axes = evidence.derived(Axes)
    return axes if len(axes.joint) else None


def without_side(name: str) -> str:
    """What the same joint of each leg, or of each arm, has in common."""
    robot, slash, part = name.rpartition("/")
    return robot + slash + _SIDES.sub("*", part)


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"
