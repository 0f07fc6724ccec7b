"""Stepping a Rapier world, and reading it."""

from typing import Any

import numpy as np
import rapier3d as rapier

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import (
    compose,
    from_rotation_vector,
    inverse,
    multiply,
    to_rotation_vector,
    transform,
)
from steelviz_solver.engines.common.backend import Inputs, Steps, table_of
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import Motor
from steelviz_solver.engines.common.spin_bound import spin_notes
from steelviz_solver.engines.common.stops import Stops, stop_angle
from steelviz_solver.engines.rapier import build
from steelviz_solver.engines.rapier.build import isometry, vector
from steelviz_solver.engines.rapier.hooks import Hooks
from steelviz_solver.engines.rapier.settings import RapierSettings

_MOST_TURN = np.pi / 4  # Of a body in one step. It is built into Rapier.
_SPIN_BOUND = "Rapier allows, an eighth of a turn in a step, which holds it back. Shorten dt."


class RapierBackend:
    knows_forces = False  # It reports the push of each contact, but not its friction.

    def __init__(self, model: RigidModel, settings: RapierSettings, own: list[RapierSettings]) -> None:
        self._model, self._substeps = model, settings.timestep_mode_substeps
        world: Any = rapier.PhysicsWorld(gravity=settings.gravity)
        world.set_num_threads(1)
        build.set_parameters(world.integration_parameters, settings)
        world.integration_parameters.dt = settings.dt / self._substeps
        handles = [
            world.rigid_bodies.insert(build.body_of(model, index, own[index] if index < model.moving else None))
            for index in range(len(model.bodies))
        ]
        handles.append(world.rigid_bodies.insert(rapier.RigidBody.fixed().build()))  # The world, at −1.
        hooks, self._numbers = Hooks(model), {}
        for number, each in enumerate(model.colliders):
            made = build.collider_of(each, number, model.bodies[each.body].name, hooks.wanted_by(number))
            self._numbers[world.add_collider(made, parent=handles[each.body])] = number
        world.physics_hooks = hooks
        self._motors, self._stopped = [], []
        for link in model.links:
            joint = world.impulse_joints.insert(handles[link.parent], handles[link.child], build.joint_of(link))
            if stop_angle(link):
                self._stopped.append(world.impulse_joints[joint].data)
            for dof, free in zip(link.dofs, build.free_axes(link), strict=True):
                if (motor := Motor(model.axes[dof])).is_on:
                    self._motors.append((world.impulse_joints[joint].data, free, dof, motor, link))
        self._stops = Stops([link for link in model.links if stop_angle(link)]) if self._stopped else None
        self._limits: list[list[float]] = [[] for _ in self._stopped]
        self.world, self.bodies = world, [world.rigid_bodies[handle] for handle in handles[: model.moving]]
        for body in self.bodies:  # Or the first step's forces would act on a body with no mass yet.
            body.recompute_mass_properties_from_colliders(world.colliders)
        self._owners = np.array([collider.body for collider in model.colliders], dtype=int)
        self._margins = np.array([collider.geom.margin for collider in model.colliders])
        self._frames = np.array([build.frame_of(collider) for collider in model.colliders]).reshape(-1, 7)
        self._poses, self._wrenches = model.poses.copy(), np.zeros((model.moving, 6))
        self._goals: dict[int, list[float]] = {}

    def advance(self, inputs: Inputs) -> Steps:
        world, count = self.world, len(inputs.targets)
        dt = world.integration_parameters.dt = inputs.dt / self._substeps
        goals = [motor.goals(inputs.targets[:, dof]).tolist() for _, _, dof, motor, _ in self._motors]
        states, found = [], []
        for step in range(count):
            self._drive([each[step] for each in goals])
            self._push(inputs.wrenches[step])
            for substep in range(1, self._substeps + 1):
                self._send_kinematic(inputs.kinematic_poses[step : step + 2], substep / self._substeps)
                self._set_stops()
                world.step()
            found.append(self._points_of(world))
            states.append([_state_of(body) for body in self.bodies])
        after = np.array(states)
        before = np.tile(self._poses, (count, 1, 1))
        before[1:, : self._model.moving], self._poses[: self._model.moving] = after[:-1, :, :7], after[-1, :, :7]
        notes = spin_notes(self._model, after, _MOST_TURN / dt, _SPIN_BOUND)
        return Steps(after, self._tables(found, before, dt), notes)

    def put(self, body: int, pose: Array, twist: Array) -> None:
        moved = self.bodies[body]
        moved.position, moved.linvel, moved.angvel = isometry(pose), vector(twist[:3]), vector(twist[3:])
        moved.wake_up()
        self._poses[body] = pose

    def contacts_now(self, dt: float) -> Array:
        twin: Any = rapier.PhysicsWorld.restore(self.world.snapshot())
        twin.set_num_threads(1)
        twin.physics_hooks = self.world.physics_hooks
        twin.detect_collisions()
        return self._tables([self._points_of(twin)], self._poses[None], dt / self._substeps)[0]

    def _send_kinematic(self, ends: Array, share: float) -> None:
        """Sends each kinematic body to this share of the way between its two poses."""
        start, poses = ends
        if share < 1:
            turns = from_rotation_vector(share * to_rotation_vector(multiply(poses[:, 3:], inverse(start[:, 3:]))))
            poses = np.hstack([start[:, :3] + share * (poses - start)[:, :3], multiply(turns, start[:, 3:])])
        for body, pose in zip(self._model.kinematic, poses, strict=True):
            self.bodies[body].set_next_kinematic_position(isometry(pose))

    def _set_stops(self) -> None:
        if self._stops is not None:
            rotations = self._poses[:, 3:].copy()
            rotations[: len(self.bodies)] = [(q.i, q.j, q.k, q.w) for q in (body.rotation for body in self.bodies)]
            limits = self._stops.limits(rotations)
            for joint, now, before in zip(self._stopped, limits, self._limits, strict=True):
                if now != before:
                    joint.set_limits(rapier.JointAxis.ANG_X, *now)
            self._limits = limits

    def _drive(self, goals: list[list[float]]) -> None:
        for (joint, free, dof, motor, link), goal in zip(self._motors, goals, strict=True):
            if goal != self._goals.get(dof):
                joint.set_motor(free, goal[0] - link.middle, goal[1], motor.stiffness, motor.damping)
                self.bodies[link.child].wake_up()
                self._goals[dof] = goal

    def _push(self, wrenches: Array) -> None:
        for index in np.flatnonzero((wrenches != self._wrenches).any(axis=1)):  # Rapier keeps a force until reset.
            body = self.bodies[index]
            body.reset_forces()
            body.reset_torques()
            body.add_force(vector(wrenches[index, :3]))
            body.add_torque(vector(wrenches[index, 3:]))
        self._wrenches = wrenches

    def _points_of(self, world: Any) -> list[tuple[float, ...]]:
        rows = []
        for pair in world.narrow_phase.contact_pairs():
            first, second = self._numbers[pair.collider1], self._numbers[pair.collider2]
            for manifold in pair.manifolds:
                start = (first, second, *manifold.local_n1.to_tuple())
                rows += [(*start, *p.local_p1.to_tuple(), *p.local_p2.to_tuple(), p.impulse) for p in manifold.points]
        return rows

    def _tables(self, found: list[list[tuple[float, ...]]], poses: Array, dt: float) -> list[Array]:
        """Distances are measured anew, since a contact that is recycled keeps the one that it was found with."""
        counts = [len(rows) for rows in found]
        rows = np.array([row for rows in found for row in rows]).reshape(-1, 12)
        steps, pairs = np.repeat(np.arange(len(found)), counts), rows[:, :2].astype(int)
        with np.errstate(all="ignore"):
            frames = compose(poses[steps[:, None], self._owners[pairs]], self._frames[pairs])
            points = transform(frames, rows[:, 5:11].reshape(-1, 2, 3))
            normals = transform(frames[:, 0], rows[:, 2:5]) - frames[:, 0, :3]
            distances = ((points[:, 1] - points[:, 0]) * normals).sum(axis=1, keepdims=True)
            distances -= self._margins[pairs].sum(axis=1, keepdims=True)
            table = np.hstack([pairs, points.mean(axis=1), normals, normals * rows[:, 11:] / dt, distances])
        return np.split(table_of(table), np.cumsum(counts)[:-1])


def _state_of(body: Any) -> tuple[float, ...]:
    rotation = body.rotation
    motion = (*body.linvel.to_tuple(), *body.angvel.to_tuple())
    return (*body.translation.to_tuple(), rotation.i, rotation.j, rotation.k, rotation.w, *motion, not body.is_sleeping)
