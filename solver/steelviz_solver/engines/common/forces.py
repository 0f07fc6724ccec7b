"""Contact forces and joint loads. Rapier and Jolt do not report them all, so they come from Newton's second law."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, rotate, transform
from steelviz_solver.engines.common.backend import TOUCHING, Inputs
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.results.contact_history import COLLIDERS, DISTANCE, FORCE, POINT


def loads_of(
    model: RigidModel, states: Array, inputs: Inputs, steps: Array, table: Array, knows_forces: bool, drags: Array
) -> tuple[Array, Array]:
    """The contact force on each body and the wrench from its parent, in each step. NaN is what cannot be known.

    `states` starts with the one before the first step, `steps` says in which step each row of `table` was found,
    and `drags` is each body's linear damping.
    """
    count, layout = model.moving, model.layout
    poses, twists = states[..., :7], states[..., 7:13]
    centers = transform(poses[:-1], model.centers[:count])
    owners = layout.shape_body[table[:, COLLIDERS].astype(int)]  # −1 lands in a spare last column.
    needed = _needed(model, poses, twists, inputs, drags)
    contact = np.zeros((len(centers), count + 1, 6))
    if knows_forces:
        for side, sign in enumerate((-1, 1)):
            arms = table[:, POINT] - centers[steps, owners[:, side]]
            wrenches = np.hstack([table[:, FORCE], np.cross(arms, table[:, FORCE])])
            np.add.at(contact, (steps, owners[:, side]), sign * wrenches)
    else:
        touched = np.zeros(contact.shape[:2], bool)
        touched[steps[:, None], owners] = True
        is_free = ~layout.is_kinematic
        is_free[[end for link in model.links for end in (link.parent, link.child) if 0 <= end < count]] = False
        contact[:, :count] = np.where((touched[:, :count] & is_free)[..., None], needed, 0)
        # On any other body a contact's share cannot be told from that of its joints or its path.
        is_near = table[:, DISTANCE] < TOUCHING + inputs.dt * np.abs(twists[..., :3]).max(axis=(1, 2))[steps] * 2
        touched[:] = False
        touched[steps[is_near, None], owners[is_near]] = True
        contact[:, :count][touched[:, :count] & ~is_free] = np.nan
    contact = contact[:, :count]
    return contact[..., :3], _from_parents(model, needed - contact, centers)


def _needed(model: RigidModel, poses: Array, twists: Array, inputs: Inputs, drags: Array) -> Array:
    """What contacts and joints together must have exerted."""
    layout, rotations = model.layout, poses[..., 3:]
    acceleration = np.diff(twists[..., :3], axis=0) / inputs.dt + drags[:, None] * twists[1:, :, :3]
    force = layout.mass[:, None] * (acceleration - layout.gravity)
    if not model.carriers:
        return np.concatenate([force - inputs.wrenches[..., :3], 0 * force], axis=-1)
    momentum = rotate(rotations, np.einsum("bij,sbj->sbi", layout.inertia, rotate(inverse(rotations), twists[..., 3:])))
    return np.asarray(np.concatenate([force, np.diff(momentum, axis=0) / inputs.dt], axis=-1) - inputs.wrenches)


def _from_parents(model: RigidModel, wrenches: Array, centers: Array) -> Array:
    """A joint carries what its child needs, and all that hangs on the child."""
    if not model.carriers:
        return wrenches[:, :0]
    for link in reversed(model.links):
        if link.joint.closes_loop:
            wrenches[:, [end for end in (link.parent, link.child) if 0 <= end < model.moving]] = np.nan
        elif 0 <= link.parent < model.moving:
            carried, arm = wrenches[:, link.child], centers[:, link.child] - centers[:, link.parent]
            wrenches[:, link.parent] += carried
            wrenches[:, link.parent, 3:] += np.cross(arm, carried[:, :3])
    return np.where(np.isin(np.arange(model.moving), model.layout.joints.child)[:, None], wrenches, 0)
