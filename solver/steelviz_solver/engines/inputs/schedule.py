"""A scene's targets, forces and pushes, worked out on the host for a batch of steps."""

from collections.abc import Callable

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.inputs.clock import Episodes
from steelviz_solver.results.trajectory import Layout
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Push
from steelviz_solver.spec.keyframes import sampler_of, since
from steelviz_solver.spec.randomness import generator

TARGET_KINDS = ("position", "velocity", "effort")


class Schedule:
    """Attributes:
    places: For each kind of target, and for "wrench", the places that it fills in that flat array.
    """

    def __init__(self, contents: Contents, layout: Layout, episodes: Episodes) -> None:
        joints = layout.joints
        self._contents, self._episodes = contents, episodes
        self._targets: dict[str, list[tuple[Array, Callable[[Array], Array]]]] = {kind: [] for kind in TARGET_KINDS}
        pushed = [track for track in contents.tracks.values() if track.quantity in ("force", "torque")]
        names = list(dict.fromkeys([*(track.of for track in pushed), *(push.body for push in contents.pushes)]))
        self._column = {name: index for index, name in enumerate(names)}
        self._forces = [(track, sampler_of(track)) for track in pushed]
        for track in contents.tracks.values():
            if track.quantity in TARGET_KINDS:
                places = joints.places(track.of)[int(track.quantity != "position")]
                self._targets[track.quantity].append((places, sampler_of(track)))
        self.places = {
            kind: np.concatenate([places for places, _ in tracks]) for kind, tracks in self._targets.items() if tracks
        }
        if names:
            bodies = np.array([layout.bodies.find(name, "all") for name in names])
            self.places["wrench"] = (6 * bodies[..., None] + np.arange(6)).ravel()

    def values(self, kind: str, times: Array) -> Array:
        """(steps, places), for the steps between `times`."""
        middles = (times[:-1] + times[1:]) / 2  # A force taken here gives the right impulse.
        starts = self._episodes.starts
        if kind != "wrench":
            at = middles if kind == "effort" else times[:-1]
            return np.hstack([since(starts, sample, at)[..., 0] for _, sample in self._targets[kind]])
        wrenches = np.zeros((len(middles), len(self._column), self._contents.worlds, 6))
        for track, sample in self._forces:
            first = 0 if track.quantity == "force" else 3
            wrenches[:, self._column[track.of], :, first : first + 3] += since(starts, sample, middles)
        for number, push in enumerate(self._contents.pushes):
            wrenches[:, self._column[push.body], :, :3] += self._push_forces(push, number, times)
        return wrenches.reshape(len(middles), -1)

    def _push_forces(self, push: Push, number: int, times: Array) -> Array:
        """(steps, worlds, 3). A step that a push partly covers gets that part, so the impulse is the same at any dt."""
        forces = np.zeros((len(times) - 1, self._contents.worlds, 3))
        own = np.subtract.outer(times, self._episodes.starts)
        counts, lasts = np.maximum(1, (own[0] / push.every).astype(int)), (own[-1] / push.every).astype(int)
        for _ in range((lasts - counts).max() + 1):
            shares = np.diff(np.clip(own - counts * push.every, 0, push.duration), axis=0) / np.diff(times)[:, None]
            forces += shares[..., None] * self._directed(push, number, counts, shares.any(axis=0))
            counts = counts + 1
        return forces

    def _directed(self, push: Push, number: int, counts: Array, is_pushed: Array) -> Array:
        """The force of each world's push of that count."""
        if isinstance(push.force, tuple):
            return np.array(push.force)
        angles, episodes = np.zeros(len(counts)), self._episodes.numbers
        for episode, count in set(zip(episodes[is_pushed].tolist(), counts[is_pushed].tolist(), strict=True)):
            drawn = generator(self._contents, "push", number, episode, count).uniform(0, 2 * np.pi, len(counts))
            angles = np.where((episodes == episode) & (counts == count), drawn, angles)
        return np.asarray(push.force * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=-1))


def lifting_wrenches(contents: Contents, layout: Layout) -> Array:
    """(bodies, 6): gravity compensation, as a steady force on each body's centre of mass."""
    shares = {body.name: body.gravcomp for body in contents.bodies.values() if body.motion == "dynamic"}
    lifted = np.array([shares.get(name, 0.0) for name in layout.bodies.names]) * layout.mass
    return np.hstack([0 - lifted[:, None] * layout.gravity, np.zeros((len(lifted), 3))])
