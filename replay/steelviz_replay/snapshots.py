"""Copying what a Newton program offers in one frame, before its next step overwrites it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steelviz_replay.arrays import Floats
from steelviz_replay.newton_model import contact_geometry
from steelviz_replay.slips import slip_speeds
from steelviz_replay.states import CONTACT_COLUMNS

# Without forces, only its distance [m] tells a contact that touches from one that is merely near.
_TOUCHING = 1e-4
_MOST_CONTACTS_A_BODY = 16


def copy_of(array: Any) -> Floats:
    # On the CPU, `numpy()` is a view of memory that the next step overwrites.
    return np.array(array.numpy() if hasattr(array, "numpy") else array, dtype=np.float32)


@dataclass(frozen=True)
class StateCopy:
    """What the state lacks is None."""

    body_q: Floats | None
    body_qd: Floats | None
    joint_q: Floats | None
    joint_qd: Floats | None

    @classmethod
    def of(cls, state: Any) -> "StateCopy":
        arrays = (getattr(state, name, None) for name in ("body_q", "body_qd", "joint_q", "joint_qd"))
        return state if isinstance(state, cls) else cls(*(None if each is None else copy_of(each) for each in arrays))


@dataclass(frozen=True)
class ContactsCopy:
    """Attributes:
    table: The contacts that touch, with the columns of `States.contacts`.
    slips: How fast each of those slips [m/s]. It is NaN where that is not known.
    forces: (bodies, 3), the sum on each body [N]. All forces are NaN if the program offers none.
    penetrations: (bodies,), each body's deepest overlap [m].
    is_whole: Whether the table has all of them.
    """

    table: Floats
    slips: Floats
    forces: Floats
    penetrations: Floats
    is_whole: bool = True

    @classmethod
    def unknown(cls, bodies: int) -> "ContactsCopy":
        nothing = np.full((bodies, 4), np.nan, np.float32)
        table = np.zeros((0, CONTACT_COLUMNS), np.float32)
        return cls(table, table[:, 0], nothing[:, :3], nothing[:, 3], is_whole=False)

    @classmethod
    @np.errstate(all="ignore")  # The program may have blown up.
    def of(cls, model: Any, state: Any, contacts: Any, observables: Any, bodies_kept: Any = None) -> "ContactsCopy":
        """With the mask `bodies_kept`, the table has only the contacts among those and the world."""
        slots, (first, second), points, normals, distances = contact_geometry(model, state, contacts)
        wrenches = getattr(observables, "contact_f", None)
        wrenches = getattr(contacts, "force", None) if wrenches is None else wrenches
        on_first = np.full_like(normals, np.nan) if wrenches is None else wrenches.numpy()[slots, :3]
        # The last row takes what acts on the world.
        forces = np.full((model.body_count + 1, 3), np.nan if wrenches is None else 0, np.float32)
        penetrations = np.zeros(model.body_count + 1, np.float32)
        for bodies, sign in ((first, 1), (second, -1)):
            np.add.at(forces, bodies, sign * on_first)
            np.fmax.at(penetrations, bodies, -distances)
        strengths = np.linalg.norm(on_first, axis=1)
        touching = np.flatnonzero(distances < _TOUCHING if wrenches is None else (distances < 0) | (strengths > 0))
        if bodies_kept is not None:
            touching = touching[np.append(bodies_kept, True)[[first[touching], second[touching]]].all(axis=0)]
        order = np.argsort((distances if wrenches is None else -strengths)[touching], kind="stable")
        kept = np.sort(touching[order[: _MOST_CONTACTS_A_BODY * model.body_count]])
        table = contact_rows(points[kept], normals[kept], -on_first[kept], first[kept], second[kept])
        slips = _slips(model, state, contacts, slots[kept], points[kept], normals[kept])
        return cls(table, slips, forces[:-1], penetrations[:-1], len(kept) == len(touching))


def _slips(model: Any, state: Any, contacts: Any, slots: Any, points: Floats, normals: Floats) -> Floats:
    if getattr(state, "body_qd", None) is None or not len(slots):
        return np.full(len(slots), np.nan, np.float32)
    shapes = np.array([contacts.rigid_contact_shape0.numpy()[slots], contacts.rigid_contact_shape1.numpy()[slots]])
    bodies = model.shape_body.numpy()[shapes]
    twists = np.where(bodies[..., None] < 0, 0, state.body_qd.numpy()[bodies])
    speeds = slip_speeds(points, normals, state.body_q.numpy()[bodies], twists, model.body_com.numpy()[bodies])
    # A conveyor's surface moves although its body does not.
    conveyors = [
        shape for shape in np.unique(shapes) if getattr(model.shape_source[shape], "enable_surface_velocity", False)
    ]
    speeds[np.isin(shapes, conveyors).any(axis=0)] = np.nan
    return speeds


def contact_rows(points: Floats, normals: Floats, on_second: Floats, first: Any, second: Any) -> Floats:
    """An arrow shows the force on the body that can move, or else on the upper one. The world is the body −1."""
    is_reversed = (second < 0) | ((first >= 0) & (normals[:, 2] < 0))
    signs = np.where(is_reversed, -1, 1)[:, None]
    columns = [points, signs * normals + 0, signs * on_second + 0, np.where(is_reversed, first, second)[:, None]]
    return np.concatenate(columns, axis=-1, dtype=np.float32)
