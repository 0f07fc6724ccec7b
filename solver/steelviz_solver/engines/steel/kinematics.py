"""Where the kinematic bodies are at each time. Steel leaves moving them to its caller."""

import numpy as np

from steelviz_solver.engines.steel.layout import FreeJoints, host
from steelviz_solver.engines.steel.model import Built
from steelviz_solver.rotations import Array, from_rotation_vector, inverse, multiply, to_rotation_vector, transform
from steelviz_solver.scene.keyframes import sampler_of


class KinematicPaths:
    """A body keeps its start velocity and spin, follows its tracks, or goes where it was last sent."""

    def __init__(self, built: Built, free: FreeJoints) -> None:
        layout = built.layout
        self.bodies = np.flatnonzero(layout.is_kinematic & (free.of_body >= 0))
        self._start = host(built.model, "joint_q")[free.coordinates(self.bodies)].astype(float)
        self._twists = host(built.model, "joint_qd")[free.velocities(self.bodies)].astype(float)
        self._centers, self._shifts = layout.center_of_mass[self.bodies], built.shifts[self.bodies]
        self._tracks = [
            (track.quantity, np.searchsorted(self.bodies, layout.bodies.find(track.of, "all")), sampler_of(track))
            for track in built.contents.tracks.values()
            if track.quantity in ("pos", "quat_xyzw")
        ]
        self._goals = np.full((len(self.bodies), 7), np.nan)
        self.now = self._planned(np.zeros(1))[0]

    def send(self, bodies: Array, poses: Array) -> None:
        rows = np.searchsorted(self.bodies, bodies)
        so_far = np.where(np.isnan(self._goals[rows]), self.now[rows], self._goals[rows])
        self._goals[rows] = np.where(np.isnan(poses), so_far, poses)

    def poses_at(self, times: Array, steps_to_goal: int) -> Array:
        """(times, bodies, 7). `times` starts with the present, and rises by one step."""
        poses, sent = self._planned(times), ~np.isnan(self._goals[:, 0])
        if sent.any():
            share, now, goal = (np.arange(len(times)) / steps_to_goal)[:, None, None], self.now[sent], self._goals[sent]
            turn = to_rotation_vector(multiply(goal[:, 3:], inverse(now[:, 3:])))
            poses[:, sent, :3] = now[:, :3] + share * (goal[:, :3] - now[:, :3])
            poses[:, sent, 3:] = multiply(from_rotation_vector(share * turn), now[:, 3:])
        return poses

    def twists_between(self, poses: Array, dt: float) -> Array:
        """(times − 1, bodies, 6): what takes each pose to the next in one step."""
        velocity = np.diff(transform(poses, self._centers), axis=0)
        spin = to_rotation_vector(multiply(poses[1:, :, 3:], inverse(poses[:-1, :, 3:])))
        return np.concatenate([velocity / dt, spin / dt], axis=-1)

    def _planned(self, times: Array) -> Array:
        travel = times[:, None, None] * self._twists
        turns = multiply(from_rotation_vector(travel[..., 3:]), self._start[:, 3:])
        poses = np.concatenate([self._start[:, :3] + travel[..., :3], turns], axis=-1)
        for quantity, rows, sample in self._tracks:
            if quantity == "pos":
                poses[:, rows, :3] = sample(times)[:, None] + self._shifts[rows]
            else:
                poses[:, rows, 3:] = sample(times)[:, None]
        return poses
