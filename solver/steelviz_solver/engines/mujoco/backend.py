"""Stepping a MuJoCo model, and reading it."""

import copy
from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, multiply, rotate
from steelviz_solver.engines.common.backend import Inputs, Steps, table_of
from steelviz_solver.engines.common.joints import Link, motions_of
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import is_driven
from steelviz_solver.engines.mujoco.build import compiled, wxyz
from steelviz_solver.engines.mujoco.log import captured_log
from steelviz_solver.engines.mujoco.settings import MujocoSettings
from steelviz_solver.results.contact_history import COLLIDERS


class MujocoBackend:
    knows_forces = True

    def __init__(self, model: RigidModel, settings: MujocoSettings, own: list[MujocoSettings]) -> None:
        self._model, self._may_sleep, self._table = model, settings.sleep, table_of([])
        with captured_log() as said:
            self.mj = compiled(model, settings)
            self.data = mujoco.MjData(self.mj)
        model.notes += said
        self._ids = np.array([self.mj.body(f"b{index}").id for index in range(model.moving)])
        self._collider_of = np.array([int(self.mj.geom(index).name[1:]) for index in range(self.mj.ngeom)], dtype=int)
        self._dofs = [
            self.mj.body_dofadr[self._ids[link.child]] + n for link in model.carriers for n in range(len(link.dofs))
        ]
        self._twists = model.twists[model.kinematic]
        self._driven = [dof for dof, axis in enumerate(model.axes) if is_driven(axis)]
        self._gains = np.array([(model.axes[dof].kp, model.axes[dof].kd) for dof in self._driven]).reshape(-1, 2)
        for body in set(range(model.moving)) - {link.child for link in model.carriers}:
            self.put(body, model.poses[body], model.twists[body])
        for link in model.carriers:
            self._start_joint(link)

    def advance(self, inputs: Inputs) -> Steps:
        mj, data, kinematic = self.mj, self.data, self._model.kinematic
        mj.opt.timestep = inputs.dt
        controls = np.hstack([(inputs.targets[:, self._driven, :2] * self._gains).sum(axis=-1), inputs.activations])
        rows, tables = [], []
        with captured_log() as said:
            for step, targets in enumerate(inputs.targets):
                data.ctrl[:], data.qfrc_applied[self._dofs] = controls[step], targets[: len(self._dofs), 2]
                data.xfrc_applied[self._ids] = inputs.wrenches[step]
                self._move_kinematic(inputs.kinematic_poses[step], inputs.kinematic_twists[step], inputs.dt)
                mujoco.mj_step(mj, data)
                self._table = self._with_sleepers(self._contacts_of(data))
                tables.append(self._table)
                for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
                    update(mj, data)
                arms = data.xipos - data.subtree_com[mj.body_rootid]
                rows.append(np.hstack([data.xpos, data.xquat, data.cvel, arms, data.body_awake[:, None]])[self._ids])
        position, rotation, spin, velocity, arms, awake = np.split(np.array(rows), [3, 7, 10, 13, 16], axis=-1)
        with np.errstate(all="ignore"):
            velocity = velocity + np.cross(spin, arms)  # MuJoCo's is that of the point at its tree's centre of mass.
        states = np.concatenate([position, np.roll(rotation, -1, axis=-1), velocity, spin, awake != 0], axis=-1)
        states[:, kinematic, :7], states[:, kinematic, 7:13] = inputs.kinematic_poses[1:], inputs.kinematic_twists
        return Steps(states, tables, tuple(said))

    def put(self, body: int, pose: Array, twist: Array) -> None:
        joint = self.data.joint(self.mj.body_jntadr[self._ids[body]])
        joint.qpos[:] = (*pose[:3], *wxyz(pose[3:]))
        joint.qvel[:] = (*motions_of(pose, twist, self._model.centers[body])[:3], *rotate(inverse(pose[3:]), twist[3:]))

    def contacts_now(self, dt: float) -> Array:
        twin = copy.copy(self.data)
        with captured_log():
            mujoco.mj_forward(self.mj, twin)
        return self._with_sleepers(self._contacts_of(twin))

    def _move_kinematic(self, poses: Array, twists: Array, dt: float) -> None:
        """A force changes their speed, because MuJoCo's friction lags behind a change that it does not see coming."""
        for body, pose, before, after in zip(self._model.kinematic.tolist(), poses, self._twists, twists, strict=True):
            self.put(body, pose, before)
            self.data.xfrc_applied[self._ids[body]] = self.mj.body_mass[self._ids[body]] * (after - before) / dt
        self._twists = twists

    def _with_sleepers(self, table: Array) -> Array:
        """MuJoCo finds no contacts for a body that sleeps, so it keeps those that it had."""
        if not self._may_sleep:
            return table
        is_awake = np.append(self.data.body_awake[self._ids] != 0, False)[self._model.layout.shape_body]
        fresh, old = (is_awake[rows[:, COLLIDERS].astype(int)].any(axis=1) for rows in (table, self._table))
        return np.vstack([table[fresh], self._table[~old]])

    def _start_joint(self, link: Link) -> None:
        joint = link.joint
        if joint.kind != "ball":
            for dof, axis in zip(link.dofs, joint.axes, strict=True):
                self.data.joint(f"d{dof}").qpos, self.data.joint(f"d{dof}").qvel = axis.position, axis.velocity
            return
        # MuJoCo's turn and spin are in the child's own frame, and a scene's in the joint's.
        frame, ball = np.array(joint.child_frame[3:]), self.data.joint(f"d{link.first_dof}")
        ball.qpos = wxyz(multiply(multiply(frame, joint.turn), inverse(frame)))
        ball.qvel = rotate(multiply(frame, inverse(joint.turn)), [axis.velocity for axis in joint.axes])

    def _contacts_of(self, data: Any) -> Array:
        contact, wrenches = data.contact, np.zeros((data.ncon, 6))
        for index, wrench in enumerate(wrenches):
            mujoco.mj_contactForce(self.mj, data, index, wrench)
        frames = contact.frame.reshape(-1, 3, 3)
        forces = np.einsum("ci,cij->cj", wrenches[:, :3], frames)
        return table_of(
            np.hstack([self._collider_of[contact.geom], contact.pos, frames[:, 0], forces, contact.dist[:, None]])
        )
