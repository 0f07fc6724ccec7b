"""Cloth and soft bodies, on SolverVBD."""

from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.deformables.coupling import Coupling
from steelviz_solver.engines.steel.deformables.obstacles import obstacles_of
from steelviz_solver.engines.steel.deformables.probe import Probe
from steelviz_solver.engines.steel.deformables.solver import DeformableSolver
from steelviz_solver.plan.deformable_info import effort_for
from steelviz_solver.spec.deformable_data import Cloth, SoftBody
from steelviz_solver.spec.lattices import Lattice, least_cell_of

_FASTEST = 5.0  # Contacts are sought as far as this speed [m/s] goes in a step.
# Damping over stiffness [s]. More would slow a soft body's convergence, and lose its momentum.
_CLOTH_RETARDATION, _SOFT_RETARDATION = 0.002, 0.0002
_COULOMB_SHARE = 0.22  # Found by measuring: sliding cloth then slows at about μg.
_LEAST_FRICTION = 1e-4
_AT_REST = {"pos": wp.vec3(), "rot": wp.quat(0, 0, 0, 1), "scale": 1.0, "vel": wp.vec3(), "density": 1.0}


def elastic_model(built: BuiltModel, feels: Array, dt: float) -> Any:
    things = built.contents.elastics()
    stiffness = max(_contact_stiffness(each, dt / effort_for(built.contents, dt).substeps) for each in things)
    friction = max(things[0].material.friction, _LEAST_FRICTION)
    contact = {"ke": stiffness, "kd": 0.0}
    # SolverVBD takes the geometric mean of two frictions. These values make that the mean, as it is in Steel.
    builder = obstacles_of(built.model, feels, lambda own: contact | {"mu": ((own + friction) / 2) ** 2 / friction})
    for thing in things:
        lattice, first = built.layout.deformables[thing.name].lattice, builder.particle_count
        if isinstance(thing, Cloth):
            _add_cloth(builder, thing, lattice)
        else:
            _add_soft_body(builder, thing, lattice)
        builder.particle_qd[first:] = map(wp.vec3, lattice.velocities)
        builder.particle_mass[first:] = lattice.masses.tolist()
        for point in lattice.pinned + first:
            builder.particle_mass[point] = 0.0
            builder.particle_flags[point] &= ~newton.ParticleFlags.ACTIVE
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = stiffness, 0.0, friction
    return model


def solver_arguments(built: BuiltModel, dt: float) -> dict[str, Any]:
    things, effort = built.contents.elastics(), effort_for(built.contents, dt)
    arguments: dict[str, Any] = {"iterations": effort.iterations}
    if len(things) > 1 or (isinstance(things[0], Cloth) and things[0].self_contact):
        margin = 2 * max(each.lattice.radius for each in built.layout.deformables.values())
        arguments |= {
            "particle_enable_self_contact": True,
            "particle_self_contact_margin": margin,
            # In a substep the solver lets a point go 0.425 of the distance that it has searched.
            "particle_self_contact_gap": max(margin, _FASTEST * dt / effort.substeps / 0.425),
        }
    return arguments


def pipeline_arguments(dt: float) -> dict[str, Any]:
    return {"soft_contact_gap": _FASTEST * dt, "enable_rigid_soft_full_surface_contact": True, "rigid_contact_max": 1}


class Elastics(DeformableSolver):
    def __init__(self, built: BuiltModel, dt: float) -> None:
        self._rigid_model, joints = built.model, built.layout.joints
        self._substeps = effort_for(built.contents, dt).substeps
        # A link's true inertia is that of its whole mechanism, which a stand-in does not have.
        feels = ~built.layout.is_kinematic
        feels[joints.child] = feels[joints.parent[joints.parent >= 0]] = False
        model = elastic_model(built, feels, dt)
        self.probe = Probe(model, newton.CollisionPipeline(model, verify_buffers=False, **pipeline_arguments(dt)))
        self._solver = newton.solvers.SolverVBD(
            model, rigid_body_particle_contact_buffer_size=self._room(model), **solver_arguments(built, dt)
        )
        self.state, self._spare, self._control = model.state(), model.state(), model.control()
        self._coupling = Coupling(model, feels)

    def _room(self, model: Any) -> int:
        return max(1, min(self.probe.contacts.soft_contact_max, 8 * model.particle_count))

    def before_step(self, before: Any, dt: float) -> None:
        newton.eval_fk(self._rigid_model, before.joint_q, before.joint_qd, before)  # For the kinematic velocities.
        wp.copy(self.state.body_qd, before.body_qd)
        self._solver.reset(self.state, flags=0)  # Or the stand-ins' move to their bodies would count as speed.
        states = [self.state, self._spare]
        for state in states:
            self._coupling.load(state)
        for _ in range(self._substeps):
            self._solver.step(*states, self._control, self.probe.contacts, dt / self._substeps)
            states.reverse()
        self._coupling.push(before, self.state, self.probe.is_near, dt)

    def after_step(self, before: Any, after: Any, dt: float) -> None:
        self._coupling.learn(before, after, dt)
        self._follow(after)

    def reactions(self) -> Array:
        return np.asarray(self._coupling.reactions.numpy()[:, :3])


def _contact_stiffness(thing: Cloth | SoftBody, substep: float) -> float:
    """Near that of a cell. A much stiffer contact chatters, and holds its load too high."""
    if isinstance(thing, SoftBody):
        return 3 * thing.material.youngs_modulus * least_cell_of(thing)
    # A solve that stops early rubs in proportion to this stiffness over the cloth's own, damping included.
    return _COULOMB_SHARE * thing.material.youngs_modulus * thing.thickness * (1 + _CLOTH_RETARDATION / substep)


def _add_cloth(builder: Any, cloth: Cloth, lattice: Lattice) -> None:
    """As a thin plate of its material, in plane stress."""
    ratio = cloth.material.poisson_ratio
    membrane = cloth.material.youngs_modulus * cloth.thickness / (1 - ratio**2)
    bending = membrane * cloth.thickness**2 / 12 / least_cell_of(cloth)
    builder.add_cloth_mesh(
        vertices=list(map(wp.vec3, lattice.points)),
        indices=lattice.triangles.ravel().tolist(),
        tri_ke=membrane * (1 - ratio) / 2,
        tri_ka=membrane * ratio,
        tri_kd=_CLOTH_RETARDATION * membrane * (1 - ratio) / 2,
        edge_ke=bending,
        edge_kd=_CLOTH_RETARDATION * bending,
        particle_radius=lattice.radius,
        **_AT_REST,
    )


def _add_soft_body(builder: Any, body: SoftBody, lattice: Lattice) -> None:
    shear, first = body.material.lame
    builder.add_soft_mesh(
        vertices=list(map(wp.vec3, lattice.points)),
        indices=lattice.tetrahedra.ravel().tolist(),
        k_mu=shear,
        k_lambda=first,
        k_damp=_SOFT_RETARDATION * shear,
        particle_radius=lattice.radius,
        **_AT_REST,
    )
