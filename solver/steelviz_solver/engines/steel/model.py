"""A scene as a `newton.Model`."""

import math
from typing import Any

import newton
import warp as wp

from steelviz_replay.newton_model import drawn_shapes
from steelviz_solver.scene.objects import Box, Ground, SceneObject
from steelviz_solver.scene.scene import Scene, objects_of
from steelviz_solver.settings import Settings
from steelviz_solver.trajectory import Bodies


def build_model(scene: Scene, settings: Settings) -> Any:
    builder = newton.ModelBuilder(gravity=settings.gravity)
    newton.solvers.SolverSteel.register_custom_attributes(builder)
    builder.rigid_gap = settings.contact_gap
    for item in objects_of(scene):
        if isinstance(item, Ground):
            builder.add_ground_plane(height=item.z, cfg=_surface(item, settings), label=item.name)
        elif isinstance(item, Box):
            _add_box(builder, item, settings)
    return builder.finalize()


def _surface(item: SceneObject, settings: Settings, **more: Any) -> Any:
    return newton.ModelBuilder.ShapeConfig(
        mu=item.friction, restitution=item.restitution, collision_group=int(settings.enable_contact), **more
    )


def _add_box(builder: Any, box: Box, settings: Settings) -> None:
    attributes = {key: getattr(settings, key) for key in Settings.per_body_keys()} | box.overrides
    body = builder.add_body(
        xform=wp.transform(box.pos, box.quat_xyzw),
        label=box.name,
        custom_attributes={f"steel:rigid_body_{key}": value for key, value in attributes.items()},
    )
    # Steel's state is the free joint's; the body's copy is only what the first sample shows.
    builder.joint_qd[-6:] = [*box.velocity, *box.spin]
    builder.body_qd[body] = wp.spatial_vector(*box.velocity, *box.spin)
    density = box.density if box.mass is None else box.mass / math.prod(box.size)
    hx, hy, hz = (edge / 2 for edge in box.size)
    builder.add_shape_box(body, hx=hx, hy=hy, hz=hz, cfg=_surface(box, settings, density=density), label=box.name)


def bodies_of(model: Any) -> Bodies:
    return Bodies(
        names=tuple(model.body_label),
        mass=model.body_mass.numpy().copy(),
        inertia=model.body_inertia.numpy().copy(),
        center_of_mass=model.body_com.numpy().copy(),
        shapes=drawn_shapes(model),
    )
