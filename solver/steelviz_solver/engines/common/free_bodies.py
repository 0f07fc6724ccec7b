"""A model with joints, on an engine whose joints are constraints between free bodies."""

from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.common.backend import Inputs, MakeBackend, Steps
from steelviz_solver.engines.common.efforts import Efforts
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.substitutes import shared_drives, with_followers, with_substitutes
from steelviz_solver.engines.common.welding import Welding


class FreeBodies:
    """A `Backend` around the engine's own, which gets welded links as one body and efforts as wrenches."""

    def __init__(self, make_backend: MakeBackend, model: RigidModel, settings: Any, own: list[Any]) -> None:
        self._welding, self._efforts, self._shared = Welding(model), Efforts(model), shared_drives(model)
        built = with_substitutes(self._welding.model, self._shared)
        self._backend = make_backend(built, settings, [own[top] for top in self._welding.tops[: built.moving]])
        self.knows_forces, self._poses = self._backend.knows_forces, model.poses[: model.moving].copy()

    def advance(self, inputs: Inputs) -> Steps:
        if not (inputs.targets[..., 2].any() or self._welding.needs_poses(inputs.wrenches)):
            return self._advance(inputs, inputs.wrenches)
        done = []
        for step in map(inputs.of_step, range(len(inputs.targets))):  # These wrenches turn with the bodies.
            with np.errstate(all="ignore"):
                wrenches = step.wrenches + np.nan_to_num(self._efforts.wrenches(step.targets[0, :, 2], self._poses))
            done.append(self._advance(step, wrenches))
        notes = tuple(note for each in done for note in each.notes)
        return Steps(np.concatenate([each.states for each in done]), [each.contacts[0] for each in done], notes)

    def put(self, body: int, pose: Array, twist: Array) -> None:
        self._backend.put(int(self._welding.hosts[body]), pose, twist)
        self._poses[body] = pose

    def contacts_now(self, dt: float) -> Array:
        return self._backend.contacts_now(dt)

    def _advance(self, inputs: Inputs, wrenches: Array) -> Steps:
        with np.errstate(all="ignore"):
            on_hosts = np.nan_to_num(self._welding.wrenches_on_hosts(wrenches, self._poses))
        targets = with_followers(inputs.targets, self._shared)
        done = self._backend.advance(
            Inputs(inputs.dt, targets, on_hosts, inputs.kinematic_poses, inputs.kinematic_twists)
        )
        states = self._welding.states_of_parts(done.states)
        self._poses = states[-1, :, :7].copy()
        return Steps(states, done.contacts, done.notes)
