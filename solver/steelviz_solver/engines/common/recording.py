"""From an engine's states and contacts to the samples of a trajectory."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.engines.common.backend import TOUCHING, Inputs, Steps
from steelviz_solver.engines.common.forces import loads_of
from steelviz_solver.engines.common.joints import coordinates_of, motions_of
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.results.contact_history import COLLIDERS, DISTANCE, FORCE, ContactHistory
from steelviz_solver.results.history import StepHistory
from steelviz_solver.results.pair_contacts import no_pairs, packed
from steelviz_solver.results.trajectory import Contacts, Trajectory


class Recording:
    def __init__(self, model: RigidModel, drags: Array, expected_steps: int, keep_every: int) -> None:
        self._model, self._drags, count = model, drags, model.moving
        self.state = np.hstack([model.poses, model.twists, np.ones((len(model.bodies), 1))])[:count]
        self._angles = [np.array([axis.position for axis in link.joint.axes]) for link in model.carriers]
        loads = np.zeros((1, count, 3)), np.zeros((1, count if model.carriers else 0, 6))
        start = self._rows_of(np.zeros(1), self.state[None], np.zeros((1, len(model.axes), 3)), *loads)
        self._samples = StepHistory(start | {"pair_contacts": no_pairs(1)}, expected_steps, keep_every)
        self._touches = ContactHistory(model.layout.shape_body, model.layout.bodies.world_of, keep_every)

    def add(self, times: Array, inputs: Inputs, done: Steps, knows_forces: bool) -> Array:
        """Returns the joint coordinates after each of these steps."""
        steps = np.repeat(np.arange(len(times)), [len(table) for table in done.contacts])
        table, states = np.concatenate(done.contacts), np.concatenate([self.state[None], done.states])
        with np.errstate(all="ignore"):  # A run that blew up gets a note.
            loads = loads_of(self._model, states, inputs, steps, table, knows_forces, self._drags)
            pairs = {"pair_contacts": self._pairs(steps, table, None if knows_forces else loads[0], len(times))}
            self._samples.extend(self._rows_of(times, done.states, inputs.targets, *loads) | pairs)
            self._samples.recent["penetrations"][:-1] = self._depths(steps, table, len(times))
            self._keep(steps, table, len(times))
        self.state = done.states[-1].copy()
        return self._samples.recent["joint_q"][1:]

    def amend(self, body: int, pose: Array, twist: Array) -> None:
        """A free body was put elsewhere."""
        self.state[body], samples = (*pose, *twist, 1), self._samples.recent
        samples["poses"][-1, body], samples["twists"][-1, body] = pose, twist

    def latest(self) -> Trajectory:
        return Trajectory(**self._samples.latest())

    def trajectory(self, contacts_now: Array) -> Trajectory:
        self._samples.recent["penetrations"][-1:] = self._depths(np.zeros(len(contacts_now), int), contacts_now, 1)
        return Trajectory(**self._samples.kept())

    def contacts(self) -> Contacts:
        return self._touches.so_far()

    def _rows_of(self, times: Array, states: Array, targets: Array, forces: Array, wrenches: Array) -> dict[str, Array]:
        positions, rates = self._coordinates(states)
        floats = {
            "poses": states[..., :7],
            "twists": states[..., 7:13],
            "contact_forces": forces,
            "penetrations": np.zeros(states.shape[:2]),
            "joint_q": positions,
            "joint_qd": rates,
            "joint_wrenches": wrenches,
            "joint_commands": targets,
        }
        flags = {"awake": states[..., 13] > 0, "overflowed": np.zeros(len(times), bool)}
        return {"time": times, **flags} | {name: array.astype(np.float32) for name, array in floats.items()}

    def _coordinates(self, states: Array) -> tuple[Array, Array]:
        model, found = self._model, [(np.zeros((len(states), 0)),) * 2]
        if model.carriers:
            still = np.vstack([model.poses[model.moving :], IDENTITY_POSE])  # The static bodies, and at −1 the world.
            poses = np.concatenate([states[..., :7], np.tile(still, (len(states), 1, 1))], axis=1)
            motions = np.zeros((*poses.shape[:2], 6))
            motions[:, : model.moving] = motions_of(states[..., :7], states[..., 7:13], model.centers[: model.moving])
        for number, link in enumerate(model.carriers):
            if link.joint.axes:
                ends = [link.parent, link.child]
                found.append(coordinates_of(link.joint, poses[:, ends], motions[:, ends], self._angles[number]))
                self._angles[number] = found[-1][0][-1]
        return np.hstack([each[0] for each in found]), np.hstack([each[1] for each in found])

    def _depths(self, steps: Array, table: Array, count: int) -> Array:
        depths = np.zeros((count, self._model.moving + 1))  # The last column takes the static bodies'.
        owners = self._model.layout.shape_body[table[:, COLLIDERS].astype(int)]
        np.fmax.at(depths, (steps[:, None], owners), -table[:, DISTANCE, None])
        return depths[:, :-1]

    def _pairs(self, steps: Array, table: Array, totals: Array | None, count: int) -> Array:
        """Where the engine's forces are not whole, a pair's is known only as the `totals` of a body with no other."""
        steps, table = _touching(steps, table)
        shapes, forces = table[:, COLLIDERS].astype(int), table[:, FORCE]
        if totals is not None:
            rows = np.unique(np.column_stack([steps, np.sort(shapes, axis=1)]), axis=0)
            steps, shapes, forces = rows[:, 0], rows[:, 1:], np.full((len(rows), 3), np.nan)
            owners, partners = self._model.layout.shape_body[shapes], np.zeros((count, self._model.moving + 1), int)
            np.add.at(partners, (steps[:, None], owners), 1)
            for bodies, sign in zip(owners.T, (-1, 1), strict=True):
                is_sole = (bodies >= 0) & (partners[steps, bodies] == 1) & np.isnan(forces[:, 0])
                forces[is_sole] = sign * totals[steps[is_sole], bodies[is_sole]]
        return packed(count, steps, shapes, forces)

    def _keep(self, steps: Array, table: Array, count: int) -> None:
        steps, table = _touching(steps, table)
        self._touches.add(np.bincount(steps, minlength=count), table)


def _touching(steps: Array, table: Array) -> tuple[Array, Array]:
    matters = (table[:, DISTANCE] < TOUCHING) | table[:, FORCE].any(axis=1)
    return steps[matters], table[matters]
