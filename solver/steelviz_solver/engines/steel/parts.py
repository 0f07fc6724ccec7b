"""The names of a `newton.Model`'s shapes and sites, and its tethers."""

from typing import Any

import newton
import numpy as np

from steelviz_solver.results.model_info import PlacedTether
from steelviz_solver.results.parts import Parts, PlacedSite, parts_of
from steelviz_solver.spec.contents import Contents


def parts_of_model(model: Any, contents: Contents) -> Parts:
    """A user's own builder has no scene, and is read by its labels."""
    if contents.bodies:
        return parts_of(
            contents, [(body.name, at) for body in contents.bodies.values() for at in range(len(body.geoms))]
        )
    labels, bodies, poses = list(model.shape_label), model.shape_body.numpy(), model.shape_transform.numpy()
    is_site = model.shape_flags.numpy() & int(newton.ShapeFlags.SITE) != 0
    return Parts(
        owners=[model.body_label[body] if body >= 0 else label for body, label in zip(bodies, labels, strict=True)],
        names=[None if site else label for site, label in zip(is_site, labels, strict=True)],
        sites={
            labels[site]: PlacedSite(model.body_label[bodies[site]], poses[site].tolist())
            for site in np.flatnonzero(is_site & (bodies >= 0))
        },
        copies=1,
        world=np.maximum(model.shape_world.numpy(), 0),
    )


def tethers_of(model: Any) -> tuple[PlacedTether, ...]:
    def read(name: str) -> Any:
        return getattr(model, f"joint_{name}").numpy()

    joints = np.flatnonzero((read("type") == int(newton.JointType.DISTANCE)) & (read("parent") < 0))
    dofs = read("qd_start")[joints]
    columns = (
        [model.joint_label[joint] for joint in joints],
        read("child")[joints].tolist(),
        read("X_p")[joints, :3].copy(),
        read("X_c")[joints, :3].copy(),
        np.maximum(read("limit_lower")[dofs], 0).tolist(),
        np.where(read("limit_upper")[dofs] < 0, np.inf, read("limit_upper")[dofs]).tolist(),
    )
    return tuple(PlacedTether(*row) for row in zip(*columns, strict=True))
