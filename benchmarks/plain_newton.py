"""Boxes on a plane in an ordinary Newton loop: what steelviz is timed against, and tested against."""

from collections.abc import Sequence
from typing import Any

import newton
import numpy as np
import warp as wp
from numpy.typing import NDArray

import steelviz as sv

SIZE = (0.16, 0.16, 0.10)
OVERLAPPING_STACK = [(0.0, 0.0, 0.03), (0.0, 0.0, 0.10), (0.0, 0.0, 0.17)]

Centers = Sequence[tuple[float, float, float]]


def boxes_scene(centers: Centers) -> sv.Scene:
    scene = sv.Scene()
    scene.add_ground()
    for index, center in enumerate(centers):
        scene.add_box(f"box{index}", size=SIZE, pos=center)
    return scene


def boxes_builder(centers: Centers) -> Any:
    """The same scene, with nothing of ours."""
    builder = newton.ModelBuilder()
    builder.add_ground_plane()
    for center in centers:
        body = builder.add_body(xform=wp.transform(center, wp.quat_identity()))
        builder.add_shape_box(body, hx=SIZE[0] / 2, hy=SIZE[1] / 2, hz=SIZE[2] / 2)
    return builder


def plain_loop(model: Any, pipeline: Any, solver: Any, *, dt: float, steps: int, every: int = 1) -> NDArray[np.float32]:
    """The poses at the start and after every `every` steps: (samples, bodies, 7)."""
    now, after, contacts = model.state(), model.state(), pipeline.contacts()
    poses = [now.body_q.numpy().copy()]
    for step in range(1, steps + 1):
        pipeline.collide(now, contacts)
        solver.step(now, after, None, contacts, dt)
        now, after = after, now
        if step % every == 0:
            poses.append(now.body_q.numpy().copy())
    return np.array(poses)
