"""Reading from a `newton.Model` what the health checks need."""

import functools
from typing import Any

import newton
import numpy as np

from steelviz_replay.newton_model import triangles_of_source
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.engines.steel.surfaces import MovingMesh
from steelviz_solver.results.model_info import Closure, Colliders, Coupling, Mechanism

_HOLD_A_POINT = [int(kind) for kind in (newton.JointType.BALL, newton.JointType.REVOLUTE, newton.JointType.FIXED)]


def colliders_of(model: Any) -> Colliders:
    def read(name: str, *shape: int) -> Array:
        return np.array(getattr(model, name).numpy()) if model.shape_count else np.zeros((0, *shape), int)

    def may_meet(first: int, second: int) -> bool:
        """By Newton's rules. Its own list of pairs grows with the square of the shapes."""
        (one, other), (here, there) = groups[[first, second]], worlds[[first, second]]
        return bool(
            collides[first]
            and collides[second]
            and bodies[first] != bodies[second]
            and (here == there or min(here, there) < 0)
            and (one == other > 0 or (one != other and one != 0 != other and min(one, other) < 0))
            and not model.shape_collision_filter_contains(first, second)
        )

    def mesh(shape: int) -> tuple[Array, Array]:
        return triangles(model.shape_source[shape])

    bodies, worlds, groups = (read(f"shape_{name}") for name in ("body", "world", "collision_group"))
    collides = read("shape_flags") & int(newton.ShapeFlags.COLLIDE_SHAPES) != 0
    triangles = functools.cache(triangles_of_source)
    kinds, sizes, twists = read("shape_type"), read("shape_scale", 3), np.zeros((model.shape_count, 6))
    kinds[kinds == int(newton.GeoType.HFIELD)] = int(newton.GeoType.MESH)
    for shape in np.flatnonzero(kinds == int(newton.GeoType.MESH)):
        if isinstance(source := model.shape_source[shape], MovingMesh):  # The checks know more of a solid.
            geom = source.geom
            kinds[shape], sizes[shape] = newton.GeoType[geom.kind.upper()], 1 if geom.mesh else geom.size
            twists[shape] = (*geom.surface_velocity, *geom.surface_spin)

    return Colliders(
        names=list(model.shape_label),
        body=bodies,
        world=worlds,
        kind=kinds,
        size=sizes,
        pose=read("shape_transform", 7),
        collides=collides,
        friction=read("shape_material_mu"),
        gap=read("shape_gap"),
        mesh=mesh,
        may_meet=may_meet,
        margin=read("shape_margin"),
        surface_twist=twists if twists.any() else None,
    )


def mechanism_of(model: Any) -> Mechanism:
    def read(name: str) -> Array:
        return np.array(getattr(model, f"joint_{name}").numpy())

    def bound(name: str) -> Array:
        return np.where((read(name) > 0) & (read(name) < NO_BOUND), read(name), np.inf)

    kinds, parents, children, starts = read("type"), read("parent"), read("child"), read("q_start")
    on_parent, on_child = read("X_p")[:, :3], read("X_c")[:, :3]
    on_child[~read("enabled").astype(bool)] = np.nan
    closures = [
        Closure(
            model.joint_label[joint],
            parents[joint],
            children[joint],
            on_parent[joint],
            on_child[joint],
            is_weld=kinds[joint] == int(newton.JointType.FIXED),
        )
        for joint in np.flatnonzero((read("articulation") < 0) & np.isin(kinds, _HOLD_A_POINT))
    ]
    leaders, coefficients = read("mimic_joint"), read("mimic_coeffs")
    couplings = [
        Coupling(
            model.joint_label[joint],
            children[joint],
            starts[joint],
            starts[leaders[joint]],
            offset=coefficients[joint, 0],
            ratio=coefficients[joint, 1],
            is_linear=kinds[joint] == int(newton.JointType.PRISMATIC),
        )
        for joint in np.flatnonzero(leaders >= 0)
    ]
    return Mechanism(
        limits=np.column_stack([read("limit_lower"), read("limit_upper")]),
        stiffness=read("stiffness"),
        rest=read("rest_q"),
        armature=read("armature"),
        effort=read("f"),
        damping=read("damping"),
        friction=read("friction"),
        effort_limit=bound("effort_limit"),
        velocity_limit=bound("velocity_limit"),
        closures=tuple(closures),
        couplings=tuple(couplings),
    )
