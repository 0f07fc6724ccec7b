"""Liquids, on SolverImplicitMPM. The rigid bodies push them, and do not feel them."""

from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, multiply, to_rotation_vector, transform
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.deformables.obstacles import obstacles_of
from steelviz_solver.engines.steel.deformables.probe import Probe
from steelviz_solver.engines.steel.deformables.solver import DeformableSolver
from steelviz_solver.engines.steel.warp_internals.tiles import summing_tiles_once
from steelviz_solver.spec.accuracy import LIQUID

OPTIONS = {
    "collider_basis": "pic",  # Contacts on the grid let liquid through a wall that is thinner than a cell.
    "warmstart_mode": "particles",
    "max_iterations": 20,
    "tolerance": 1e-3,
    "enable_compliance": False,
    "volume_recovery_time": 0.05,  # Or what is lost at each splash stays lost.
    "critical_fraction": 0.45,  # Or a pour stays as loose as it fell.
    "critical_fraction_measurement": "grid",  # A third of the cost of measuring by particles.
    "collider_recovery_time": 0.05,
    "air_drag": 1e-3,
}
_SEARCH = 3  # Cells around a particle in which the probe looks for walls.


def liquid_model(built: BuiltModel) -> Any:
    builder = obstacles_of(built.model, np.zeros(built.model.body_count, bool), lambda _: {"mu": 0.0})
    newton.solvers.SolverImplicitMPM.register_custom_attributes(builder)
    for piece in built.layout.deformables.values():
        lattice, count = piece.lattice, len(piece.lattice.points)
        builder.add_particles(
            lattice.points.tolist(),
            lattice.velocities.tolist(),
            lattice.masses.tolist(),
            radius=[lattice.radius] * count,
            flags=[int(newton.ParticleFlags.ACTIVE) * (lattice.births is None)] * count,
        )
    model = builder.finalize()
    model.mpm.friction.zero_()
    return model


def liquid_solver(model: Any, cell: float) -> Any:
    config = newton.solvers.SolverImplicitMPM.Config(voxel_size=cell, **OPTIONS)
    solver = newton.solvers.SolverImplicitMPM(model, config, verbose=False)
    solver.setup_collider(body_mass=wp.zeros_like(model.body_mass))  # No mass means that it does not give way.
    return solver


class Liquids(DeformableSolver):
    def __init__(self, built: BuiltModel) -> None:
        self._fineness, self._centers = LIQUID[built.contents.liquid_accuracy], built.layout.center_of_mass
        self._model = model = liquid_model(built)
        self._solver, self.state = liquid_solver(model, self._fineness.cell), model.state()
        search = {"soft_contact_gap": _SEARCH * self._fineness.cell, "rigid_contact_max": 1}
        self.probe = Probe(model, newton.CollisionPipeline(model, verify_buffers=False, **search))
        lattices = [piece.lattice for piece in built.layout.deformables.values()]
        self._births = np.concatenate(
            [np.zeros(len(each.points)) if each.births is None else each.births for each in lattices]
        )
        self._spouts, self._velocities = (array.numpy().copy() for array in (model.particle_q, model.particle_qd))
        self._time, self._steps_behind = 0.0, 0
        with wp.ScopedCapture() as capture:  # The solver's own step can be captured only on CUDA.
            self.probe.measure(self.state)
        self._measuring = capture.graph

    def catch_up(self, rigid: Any, time: float) -> None:
        self._steps_behind += 1
        if self._steps_behind < self._fineness.stride:
            return
        dt, state = time - self._time, self.state
        if (self._births <= self._time).any():
            start, end = state.body_q.numpy(), rigid.body_q.numpy()
            travel = transform(end, self._centers) - transform(start, self._centers)
            rotation = to_rotation_vector(multiply(end[:, 3:], inverse(start[:, 3:])))
            state.body_qd.assign(np.hstack([travel, rotation]).astype(np.float32) / np.float32(dt))
            with summing_tiles_once():
                self._solver.step(state, state, None, None, dt)
        self._pour(time)
        self._time, self._steps_behind = time, 0
        wp.copy(state.body_q, rigid.body_q)
        wp.capture_launch(self._measuring)

    def points(self) -> Array:
        return np.where((self._births <= self._time)[:, None], super().points(), np.nan)

    def _pour(self, time: float) -> None:
        """Each new particle starts as far along as it has come since its birth."""
        new = (self._births > self._time) & (self._births <= time)
        if not new.any():
            return
        points, velocities = self.state.particle_q.numpy(), self.state.particle_qd.numpy()
        points[new] = self._spouts[new] + self._velocities[new] * (time - self._births[new, None])
        velocities[new] = self._velocities[new]
        self.state.particle_q.assign(points)
        self.state.particle_qd.assign(velocities)
        self._model.particle_flags.assign((self._births <= time).astype(np.int32) * int(newton.ParticleFlags.ACTIVE))
        self._solver.notify_model_changed(newton.ModelFlags.PARTICLE_PROPERTIES)
