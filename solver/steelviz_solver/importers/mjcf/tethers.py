"""Spatial tendons that Steel can run: those that are a tether."""

from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.names import unused
from steelviz_solver.core.rotations import as_tuple, inverse, rotate
from steelviz_solver.importers.mjcf.geoms import is_fixed
from steelviz_solver.importers.mjcf.joints import FREE
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.spec.data import Tether


def tether_sites(model: Any, tendon: int) -> tuple[int, int] | None:
    """The fixed site and the moving one, if a limited tendon runs straight from the world to a free body."""
    path = np.arange(model.tendon_num[tendon]) + model.tendon_adr[tendon]
    is_straight = len(path) == 2 and (model.wrap_type[path] == int(mujoco.mjtWrap.mjWRAP_SITE)).all()
    if not (is_straight and model.tendon_limited[tendon] and model.tendon_range[tendon, 1] > 0):
        return None
    for fixed, moving in (model.wrap_objid[path], model.wrap_objid[path[::-1]]):
        holder, held = model.site_bodyid[[fixed, moving]]
        if is_fixed(model, holder) and model.body_weldid[held] in model.jnt_bodyid[model.jnt_type == FREE]:
            return int(fixed), int(moving)
    return None


def add_tether(tree: Tree, tendon: int) -> bool:
    """Returns whether the tendon's limits now act."""
    model, contents = tree.model, tree.contents
    if (sites := tether_sites(model, tendon)) is None:
        return False
    body = contents.bodies[tree.bodies[model.body_weldid[model.site_bodyid[sites[1]]]] or ""]
    if body.name in contents.carrier or body.name in contents.tethers:
        return False
    anchor, point = tree.data.site_xpos[list(sites)]
    tether = Tether(
        name=unused(model.tendon(tendon).name or f"tendon_{tendon}", {*contents.bodies, *contents.joints}),
        body=body.name,
        anchor=as_tuple(anchor),
        point=as_tuple(rotate(inverse(body.pose[3:]), point - body.pose[:3])),
        limits=as_tuple(np.maximum(model.tendon_range[tendon], 0)),
    )
    contents.add_tether(tether)
    tree.tethered.add(tendon)
    return True
