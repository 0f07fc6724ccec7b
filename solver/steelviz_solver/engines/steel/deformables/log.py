"""Recording cloth, soft bodies or liquid at every step, and joining that to the record of the rigid bodies."""

import dataclasses

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.deformables.solver import DeformableSolver
from steelviz_solver.results.history import StepHistory
from steelviz_solver.results.trajectory import Layout, Trajectory


class DeformableLog:
    def __init__(self, solver: DeformableSolver, layout: Layout, expected_steps: int, keep_every: int) -> None:
        pieces = list(layout.deformables.values())
        self._deformables, self._bodies = solver, [piece.body for piece in pieces]
        self._starts = [piece.span.start for piece in pieces]
        self._masses = np.concatenate([piece.lattice.masses for piece in pieces])
        self._spouts = np.array([piece.lattice.points.mean(axis=0) for piece in pieces])
        self._gravity, self._no_forces = layout.gravity[0], np.zeros((len(layout.mass), 3), np.float32)
        self._history = StepHistory(self._sample(), expected_steps, keep_every)

    def record(self) -> None:
        self._history.extend(self._sample())

    def with_latest(self, rigid: Trajectory) -> Trajectory:
        return self._joined(rigid, self._history.latest())

    def with_kept(self, rigid: Trajectory) -> Trajectory:
        return self._joined(rigid, self._history.kept())

    def _joined(self, rigid: Trajectory, samples: dict[str, Array]) -> Trajectory:
        """Each piece's marker is put at its centre of mass."""
        rigid.poses[:, self._bodies, :3] = samples.pop("centers")
        rigid.twists[:, self._bodies, :3] = samples.pop("velocities")
        return dataclasses.replace(rigid, contact_forces=rigid.contact_forces + samples["point_reactions"], **samples)

    def _sample(self) -> dict[str, Array]:
        points, velocities = self._deformables.points(), self._deformables.state.particle_qd.numpy()
        depths, crossed = self._deformables.probe.readings()
        exists = ~np.isnan(points[:, 0])
        places, masses = np.where(exists[:, None], points, 0), self._masses * exists
        energies = np.einsum("pi,pi->p", velocities, velocities) / 2 - places @ self._gravity
        sums = np.add.reduceat(masses[:, None] * np.column_stack([exists, energies, places, velocities]), self._starts)
        means = sums[:, 2:] / np.maximum(sums[:, :1], 1e-30)
        sample = {
            "points": points,
            "point_depths": np.maximum.reduceat(depths, self._starts),
            "point_crossings": np.add.reduceat(crossed, self._starts, dtype=int),
            "point_energies": sums[:, 1],
            "centers": np.where(sums[:, :1] > 0, means[:, :3], self._spouts),
            "velocities": means[:, 3:],
            "point_reactions": self._no_forces + self._deformables.reactions(),
        }
        return {name: values[None].astype(np.float32) for name, values in sample.items()}
