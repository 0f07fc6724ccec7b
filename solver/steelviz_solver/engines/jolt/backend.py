"""A model as the messages that `js/server.mjs` takes, and its answers as arrays."""

import base64
import weakref
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, rotate
from steelviz_solver.engines.common.backend import Inputs, Steps, table_of
from steelviz_solver.engines.common.inertia import principal_axes
from steelviz_solver.engines.common.joints import Link, gimbal_turn
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import Motor
from steelviz_solver.engines.common.shapes import Y_TO_Z, Collider
from steelviz_solver.engines.common.spin_bound import spin_notes
from steelviz_solver.engines.common.stops import NEAR, ROOM, start_angle, stop_angle
from steelviz_solver.engines.jolt.process import JoltProcess
from steelviz_solver.engines.jolt.settings import JoltSettings
from steelviz_solver.settings.other import SharedSettings

_OF_A_MATERIAL = {"friction", "restitution", "priority", "frictionless"}
_SPIN_BOUND = "Jolt's mMaxAngularVelocity allows, which holds it back. Raise that setting."


class JoltBackend:
    knows_forces = False

    def __init__(self, model: RigidModel, settings: JoltSettings, own: list[JoltSettings]) -> None:
        self._model, self._process = model, JoltProcess.borrow()
        weakref.finalize(self, self._process.give_back)
        self._most_spin = [each.mMaxAngularVelocity for each in own]
        shapes: list[list[dict[str, Any]]] = [[] for _ in model.bodies]
        for number, collider in enumerate(model.colliders):
            shapes[collider.body].append(_shape(number, collider))
        # What Jolt holds afterwards, read back from it.
        self.applied: dict[str, Any] = self._process.ask(
            "build",
            gravity=settings.gravity,
            settings=_values(settings, of_bodies=False),
            bodies=[_body(model, index, own) | {"shapes": shapes[index]} for index in range(len(model.bodies))],
            materials=[each.geom.model_dump(include=_OF_A_MATERIAL) for each in model.colliders],
            joints=[_joint(model, link) for link in model.links],
            pairs={
                "owners": model.pairs.owners,
                "bodiesApart": sorted(model.pairs.bodies_apart),
                "collidersApart": sorted(model.pairs.colliders_apart),
                "listed": [(*pair, friction) for pair, friction in model.pairs.listed.items()],
            },
        )

    def advance(self, inputs: Inputs) -> Steps:
        model, pushed = self._model, np.flatnonzero(inputs.wrenches.any(axis=(0, 2)))
        answer = self._process.ask(
            "advance",
            dt=inputs.dt,
            steps=len(inputs.targets),
            goals=[_goals(link, inputs.targets) for link in model.links],
            pushes=[(body, inputs.wrenches[:, body].tolist()) for body in pushed.tolist()],
            paths=[
                (body, inputs.kinematic_poses[1:, row].tolist()) for row, body in enumerate(model.kinematic.tolist())
            ],
        )
        tables = np.split(table_of(_floats(answer["contacts"])), np.cumsum(answer["counts"])[:-1])
        states = _floats(answer["states"]).reshape(-1, model.moving, 14)
        return Steps(states, tables, spin_notes(model, states, self._most_spin, _SPIN_BOUND))

    def put(self, body: int, pose: Array, twist: Array) -> None:
        self._process.ask("put", body=body, pose=pose.tolist(), twist=twist.tolist())

    def contacts_now(self, dt: float) -> Array:
        return table_of(_floats(self._process.ask("look", dt=dt)))


def _floats(text: str) -> Array:
    return np.frombuffer(base64.b64decode(text), "<f4").astype(float)


def _values(settings: JoltSettings, *, of_bodies: bool) -> dict[str, Any]:
    return {
        key: getattr(settings, key)
        for key, declared in settings.declarations().items()
        if key not in SharedSettings.declarations() and (declared.target == "body") == of_bodies
    }


def _shape(number: int, collider: Collider) -> dict[str, Any]:
    geom = collider.geom
    pose = compose(geom.pose, Y_TO_Z if geom.kind in ("capsule", "cylinder", "cone") else IDENTITY_POSE)
    points = [] if collider.points is None else collider.points.tolist()
    return {"number": number, "kind": collider.kind, "size": geom.size, "pose": pose.tolist(), "points": points}


def _body(model: RigidModel, index: int, own: list[JoltSettings]) -> dict[str, Any]:
    body = model.bodies[index]
    described = {"name": body.name, "motion": body.motion, "pose": model.poses[index].tolist()}
    if index >= model.moving:
        return described
    moments, axes = principal_axes(np.array(model.inertials[index].inertia))
    lump = model.inertials[index].model_dump() | {"moments": moments.tolist(), "axes": axes.tolist()}
    return described | {
        "moving": lump | {"twist": model.twists[index].tolist(), "settings": _values(own[index], of_bodies=True)}
    }


def _joint(model: RigidModel, link: Link) -> dict[str, Any]:
    """Each frame is its origin from the body's centre of mass, its x axis and its y axis."""
    frames = [
        [(frame[:3] - (model.centers[body] if body >= 0 else 0)).tolist(), *rotate(frame[3:], np.eye(3)[:2]).tolist()]
        for frame, body in zip(link.frames_along_x(), (link.parent, link.child), strict=True)
    ]
    axes = [
        {
            "limits": axis.limits and [end - link.middle for end in axis.limits],
            "stiffness": Motor(axis).stiffness,
            "damping": Motor(axis).damping,
            "effort": Motor(axis).limit,
        }
        for axis in link.joint.axes
    ]
    joint = {"kind": link.joint.kind, "bodies": (link.parent, link.child), "frames": frames, "axes": axes}
    if end := stop_angle(link):
        return joint | {"stops": {"end": end, "start": start_angle(link), "near": NEAR, "room": ROOM}}
    return joint


def _goals(link: Link, targets: Array) -> list[list[float]]:
    """For each step: a position and a velocity, or for three axes a quaternion and a spin. Empty without a motor."""
    motors = [Motor(axis) for axis in link.joint.axes]
    if not any(motor.is_on for motor in motors):
        return []
    goals = np.stack([motor.goals(targets[:, dof]) for motor, dof in zip(motors, link.dofs, strict=True)], axis=-1)
    positions = goals[:, 0] - link.middle if len(motors) == 1 else gimbal_turn(goals[:, 0])
    rows: list[list[float]] = np.hstack([positions, goals[:, 1]]).tolist()
    return rows
