"""How large each unknown is likely to be. Many start at 0, so their own values cannot say."""

from dataclasses import dataclass

import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import compose, transform
from steelviz_solver.search.fit.log import Log
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.measures import bounds_of, mass_of

TOPPLING_RATE = 8.0  # rad/s: about that of an upright link of 15 cm.


@dataclass(frozen=True)
class Motion:
    """Attributes:
    size: The standard deviation of the joint that moves most [rad or m].
    pace: Its typical frequency [rad/s].
    begins: When a joint first leaves its start [s].
    """

    size: float
    pace: float
    begins: float


def motion_of(log: Log) -> Motion:
    times = np.linspace(0, log.time[-1], len(log.time))
    even = np.array([np.interp(times, log.time[np.isfinite(q)], q[np.isfinite(q)]) for q in log.positions.values()])
    if (size := float(even.std(axis=1).max())) < 1e-7:
        raise SteelvizError("No joint moves in this log, so it says nothing of how they move. Log a swing or a sweep.")
    power = np.cumsum((np.abs(np.fft.rfft(even)[:, 1:]) ** 2).sum(axis=0))
    cycles = 1 + np.searchsorted(power, 0.75 * power[-1])  # Unlike a speed from differences, this ignores noise.
    begins = times[(np.abs(even - even[:, :1]).max(axis=0) > size / 2).argmax()]
    return Motion(size, float(2 * np.pi * cycles / times[-1]), float(begins))


def start_of(log: Log, name: str, motion: Motion) -> tuple[float, float]:
    """A first guess at an axis's position and velocity in the first row."""
    known = np.isfinite(log.positions[name])
    times, positions = log.time[known], log.positions[name][known]
    count = max(4, int(np.searchsorted(times, times[0] + 0.3 / motion.pace)))
    position, velocity, _ = np.polynomial.polynomial.polyfit(times[:count] - times[0], positions[:count], 2)
    return float(position), float(velocity)


def inertia_about(contents: Contents, name: str) -> float:
    """Roughly, of all that an axis carries."""
    joint, at = contents.axes()[name]
    carried = [joint.child]
    for parent in carried:
        carried += [each.child for each in contents.carrier.values() if each.parent == parent]
    anchor, total = compose(contents.bodies[joint.child].pose, joint.child_frame)[:3], 0.0
    for body in (contents.bodies[each] for each in carried):
        lump = body.inertial
        from_shapes = mass_of(body) - (lump.mass if lump else 0)
        if joint.axes[at].linear:
            total += mass_of(body)
            continue
        if lump:
            total += lump.mass * _squared(transform(body.pose, lump.center) - anchor) + np.trace(lump.inertia) / 3
        if from_shapes:
            low, high = bounds_of([body])
            total += from_shapes * (_squared((low + high) / 2 - anchor) + _squared(high - low) / 18)
    return max(float(total), 1e-9)


def inertia_by_efforts(log: Log, name: str, motion: Motion) -> float:
    """Roughly, from the efforts that its motion took. A geared wrist has hundreds of times what its file says."""
    if (name, "effort") not in log.commands or name not in log.positions:
        return 0.0
    size = max(float(np.nanstd(log.positions[name])), 0.3 * motion.size)
    return float(np.nanstd(log.commands[name, "effort"]) / (size * max(motion.pace, TOPPLING_RATE) ** 2))


def scale_of(field: str, inertia: float, values: dict[str, float], motion: Motion) -> float:
    """The value at which a joint's `field` would resist its motion as much as all else does, with its `values`."""
    pace = motion.pace
    impedance = (inertia + values["armature"]) * pace + values["damping"] + values["kd"] + values["kp"] / pace
    factors = {"damping": 1.0, "kd": 1.0, "armature": 1 / pace, "kp": pace, "friction": pace * motion.size}
    return impedance * factors[field]


def _squared(vector: Array) -> float:
    return float(vector @ vector)
