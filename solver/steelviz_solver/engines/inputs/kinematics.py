"""Where the kinematic bodies are at each time."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import from_rotation_vector, inverse, multiply, to_rotation_vector, transform
from steelviz_solver.results.trajectory import Layout
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.keyframes import sampler_of, since


class KinematicPaths:
    """A body keeps its start velocity and spin, follows its tracks, or goes where it was last sent.

    Args:
        start: The poses and twists of `bodies`.
        centers: Their centres of mass, in their own frames.
        shifts: How far each starts from where the scene put it.
    """

    def __init__(
        self,
        contents: Contents,
        layout: Layout,
        bodies: Array,
        start: tuple[Array, Array],
        centers: Array,
        shifts: Array,
    ) -> None:
        self.bodies, self._start, self._centers, self._shifts = bodies, start, centers, shifts
        self._tracks = [
            (track.quantity, np.searchsorted(bodies, layout.bodies.find(track.of, "all")), sampler_of(track))
            for track in contents.tracks.values()
            if track.quantity in ("pos", "quat_xyzw")
        ]
        self._goals, self._began = np.full((len(bodies), 7), np.nan), np.zeros(len(bodies))
        self._now = self._departure = self.planned(np.zeros(1))[0]
        self._steps_to_goal = self._steps_taken = 0

    def restart(self, is_chosen: Array, time: float, poses: Array, shifts: Array) -> None:
        """These bodies go back to the beginning of their paths. `poses` and `shifts` are for all."""
        self._start, self._shifts = (poses, self._start[1]), shifts
        self._goals[is_chosen], self._began[is_chosen] = np.nan, time
        self._now = np.where(is_chosen[:, None], self.planned(np.array([time]))[0], self._now)

    def planned(self, times: Array) -> Array:
        """(times, bodies, 7), if none were sent anywhere."""
        poses = _moved(*self._start, np.subtract.outer(times, self._began))
        for quantity, places, sample in self._tracks:
            if quantity == "pos":
                poses[:, places, :3] = since(self._began[places], sample, times) + self._shifts[places]
            else:
                poses[:, places, 3:] = since(self._began[places], sample, times)
        return poses

    def send(self, bodies: Array, poses: Array) -> None:
        """They leave their paths for good. NaN keeps that part of where each was going."""
        places = np.searchsorted(self.bodies, bodies)
        so_far = np.where(np.isnan(self._goals[places]), self._now[places], self._goals[places])
        self._goals[places] = np.where(np.isnan(poses), so_far, poses)
        self._steps_to_goal = self._steps_taken = 0

    def poses_at(self, times: Array, steps_left: int) -> Array:
        """(times, bodies, 7). `times` starts with the present. A body that was sent arrives after `steps_left`."""
        if steps_left != self._steps_to_goal - self._steps_taken:
            # The way is laid out once, so that its rounding does not depend on how the steps are batched.
            self._departure, self._steps_to_goal, self._steps_taken = self._now, steps_left, 0
        poses, is_sent = self.planned(times), ~np.isnan(self._goals[:, 0])
        if is_sent.any():
            departure, steps = self._departure[is_sent], self._steps_taken + np.arange(len(times))
            poses[:, is_sent] = _moved(
                departure, _between(departure, self._goals[is_sent]) / self._steps_to_goal, steps[:, None]
            )
        return poses

    def arrive(self, poses: Array) -> None:
        """The steps between these `poses` have been taken."""
        self._now, self._steps_taken = poses[-1], self._steps_taken + len(poses) - 1

    def twists_between(self, poses: Array, dt: float) -> Array:
        """(times − 1, bodies, 6): what takes each pose to the next in one step."""
        twists = _between(poses[:-1], poses[1:])
        twists[..., :3] = np.diff(transform(poses, self._centers), axis=0)
        return twists / dt


def _between(start: Array, end: Array) -> Array:
    """The shift and the rotation vector from one pose to another."""
    rotation = to_rotation_vector(multiply(end[..., 3:], inverse(start[..., 3:])))
    return np.concatenate([end[..., :3] - start[..., :3], rotation], axis=-1)


def _moved(poses: Array, rates: Array, amounts: Array) -> Array:
    """`amounts` is (times, 1 or bodies)."""
    shift, rotation = np.split(amounts[..., None] * rates, 2, axis=-1)
    return np.concatenate([poses[:, :3] + shift, multiply(from_rotation_vector(rotation), poses[:, 3:])], axis=-1)
