"""Running a file on both sides without some of their differences, and finding the fewest that matter."""

import contextlib
import copy
import functools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.importers.mjcf.reference import Motion, Reference
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.scene.base import contents_of
from steelviz_solver.search.crosscheck.differences import Difference
from steelviz_solver.search.crosscheck.parting import Parting, Parts, parting_of
from steelviz_solver.search.fixing import UNCHECKED
from steelviz_solver.spec.contents import Contents

_NUDGE = 1e-4  # m/s and rad/s
_LATER = 0.1  # Of the run: how much later two runs must part for a cause to have done that,
_LESS = 2  # or by what factor less.


class Trials:
    """Attributes:
    first, theirs: Steel's run and MuJoCo's motion, with every difference in place.
    """

    def __init__(
        self,
        scene: Scene,
        reference: Reference,
        values: Mapping[str, Any],
        seconds: float,
        tolerance: float,
        device: str | None,
    ) -> None:
        self._scene, self._reference, self._values, self._tolerance = (
            scene,
            reference,
            {**values, **UNCHECKED},
            tolerance,
        )
        self._rerunner = Rerunner(scene, seconds, None, "steel", device)
        self.first = self._rerunner.run(self._values)
        self.parts, self._times = _parts_of(scene, reference), self.first.time
        self.theirs = reference.motion(self._times)
        self._steels: dict[frozenset[Difference], tuple[Array, Array]] = {frozenset(): self.motion_of(self.first)}
        self._mujocos: dict[frozenset[Difference], Motion] = {frozenset(): self.theirs}

    def motion_of(self, run: Run) -> tuple[Array, Array]:
        """At the first run's times."""
        return motion_at(run, self.parts, self._times)

    def parting(self, without: Collection[Difference] = ()) -> Parting | None:
        ours = frozenset(each for each in without if each.settings or each.edit)
        theirs = frozenset(each for each in without if each.change)
        if ours not in self._steels:
            self._steels[ours] = self.motion_of(self._run(ours))
        if theirs not in self._mujocos:  # The step is shortened first, since the hardest contact depends on it.
            changes = [each.change for each in sorted(theirs, key=lambda each: not each.settings) if each.change]
            self._mujocos[theirs] = self._reference.motion(self._times, changes)
        return self._between(self._steels[ours], self._mujocos[theirs])

    @functools.cached_property
    def own_parting(self) -> Parting | None:
        """Of MuJoCo from itself, after a nudge that no one could see."""
        nudged = self._reference.motion(self._times, nudge=_NUDGE)
        return self._between((nudged.poses, nudged.positions), self.theirs)

    def causes(self, differences: Sequence[Difference]) -> list[Difference]:
        """The fewest without which the two agree. Failing that: without which they part later, or by far less."""
        with TaskProgress("Trying runs without a difference") as self._progress:
            usable = []
            for each in differences:
                with contextlib.suppress(SettingsError):  # The user's own settings do not go with this one.
                    if self._tried([each]) is None:
                        return [each]
                    usable.append(each)
            found = self._fewest(usable, lambda parting: parting.time / (_LATER * self._times[-1]))
            if found or self.own_parting:  # In a chaotic motion, chance decides how far apart two runs end.
                return found
            return self._fewest(usable, lambda parting: -math.log(min(parting.mismatch, 1e30), _LESS))

    def _fewest(self, differences: list[Difference], merit: Callable[[Parting], float]) -> list[Difference]:
        """A gain of 1 in `merit` is one that counts."""

        def merit_without(removed: list[Difference]) -> float:
            try:
                return merit(parting) if (parting := self._tried(removed)) else math.inf
            except SettingsError:
                return -math.inf

        kept = max([*([each] for each in differences), differences], key=merit_without)
        if (best := merit_without(kept)) < merit_without([]) + 1:
            return []
        for each in reversed(kept):
            rest = [other for other in kept if other is not each]
            kept = rest if merit_without(rest) >= best - 0.5 else kept
        return kept

    def _tried(self, without: Collection[Difference]) -> Parting | None:
        self._progress.show(str(len(self._steels) + len(self._mujocos) - 1))
        return self.parting(without)

    def _run(self, without: Collection[Difference]) -> Run:
        values = self._values | {key: value for each in without for key, value in each.settings.items()}
        if not (edits := [each.edit for each in without if each.edit]):
            return self._rerunner.run(values)
        scene = copy.deepcopy(self._scene)
        for edit in edits:
            edit(contents_of(scene))
        return Rerunner(scene, self._rerunner.seconds, None, "steel", self._rerunner.device).run(values)

    def _between(self, ours: tuple[Array, Array], theirs: Motion) -> Parting | None:
        return parting_of(self.parts, self._times, ours, (theirs.poses, theirs.positions), self._tolerance)


def motion_at(run: Run, parts: Parts, times: Array) -> tuple[Array, Array]:
    """The poses of its bodies, and the positions of its axes."""
    rows = np.minimum(np.rint(times / run.settings.dt).astype(int), len(run.time) - 1)
    poses = [np.hstack([run.position(name), run.orientation(name)])[rows] for name in parts.bodies]
    positions = np.array([run.joint_position(name)[rows] for name in parts.axes]).reshape(-1, len(rows))
    return np.stack(poses, axis=1).astype(float), positions.T.astype(float)


def _parts_of(scene: Scene, reference: Reference) -> Parts:
    (robot,) = contents_of(scene).sources
    return parts_of(
        contents_of(scene), *([f"{robot}/{name}" for name in each] for each in (reference.bodies, reference.axes))
    )


def parts_of(contents: Contents, bodies: list[str], names: list[str]) -> Parts:
    """`names` are those of axes."""
    axes = contents.axes()
    carriers = [contents.carrier.get(name) for name in bodies]
    return Parts(
        bodies=bodies,
        trees=np.unique([contents.root_of(name) for name in bodies], return_inverse=True)[1],
        turn_freely=np.array([joint is None or joint.kind == "ball" for joint in carriers]),
        axes=names,
        is_linear=np.array([axes[name][0].axes[axes[name][1]].linear for name in names], dtype=bool),
        children=[axes[name][0].child for name in names],
    )
