"""A weak spring and damper that pull each joint towards its log.

Under given efforts an upright arm is unstable, so any run leaves its log, however right its values. The guide keeps
it near, and exerts no force on a run that follows the log.
"""

from collections.abc import Mapping

import numpy as np

from steelviz_solver.search.fit.log import Log
from steelviz_solver.search.fit.scales import TOPPLING_RATE, Motion
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Track


def guided(contents: Contents, log: Log, motion: Motion, inertias: Mapping[str, float], dt: float) -> Contents:
    """A copy, in which the logged axes that have no drive have the guide as one."""
    own, rate = contents.copy(), max(motion.pace, TOPPLING_RATE)
    times = np.arange(int(log.time[-1] / dt) + 2) * dt
    for name, logged in log.positions.items():
        if (axis := contents.axis(name)[1]).kp or axis.kd:
            continue
        inertia, known = inertias[name], np.isfinite(logged)
        own.change_axes([(name, {"kp": inertia * rate**2, "kd": inertia * rate, "effort_limit": None})])
        path = np.interp(times, log.time[known], logged[known])
        # Steel holds a drive's targets against the end of the step.
        for kind, values in {"position": path[1:], "velocity": np.diff(path) / dt}.items():
            own.tracks[name, kind] = Track.model_construct(
                of=name, quantity=kind, times=tuple(times[:-1].tolist()), values=tuple(zip(values.tolist()))
            )
    return own
