"""Getting actuators' targets, efforts and activations into a captured graph."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.input_table import InputTable
from steelviz_solver.engines.steel.layout import overwrite
from steelviz_solver.engines.steel.recording import Recording
from steelviz_solver.spec.actuation import Actuation
from steelviz_solver.spec.data import ActuatorKind


class ActuatorInputs:
    """Attributes:
    activations: (worlds, actuators), of those whose kind is "force".
    """

    def __init__(self, built: BuiltModel, recording: Recording) -> None:
        self._contents, joints = built.contents, built.layout.joints
        self._actuation = Actuation(self._contents)
        outputs = self._actuation.outputs
        self.activations = wp.zeros((self._contents.worlds, len(outputs.get("force", [None]))), dtype=float)
        self._places = {
            kind: np.arange(self.activations.size).reshape(self.activations.shape)
            if kind == "force"
            else np.array([joints.places(name)[int(kind != "position")] for name in names]).T
            for kind, names in outputs.items()
        }
        self._room = recording.room
        self._tables = {kind: InputTable(places, self._room, recording.sample) for kind, places in self._places.items()}
        self.restart()

    def restart(self) -> None:
        self._actuation = Actuation(self._contents)
        self._start = self._actuation.at_start().get("force")
        self.reset_worlds(np.arange(self._contents.worlds), 0.0)

    def reset_worlds(self, worlds: Array, time: float) -> None:
        self._actuation.restart(worlds, time)
        if self._start is not None:
            overwrite(self.activations, worlds, self._start)
        self._empty()

    def set_controls(self, places: Array, values: Array) -> None:
        self._actuation.set_controls(places, values)

    def release(self, kind: ActuatorKind, places: Array) -> None:
        """These places of the control have been set directly."""
        if kind in self._places and self._actuation.is_active:
            self._actuation.release(kind, np.isin(self._places[kind], places))
            if not self._actuation.is_active:
                self._empty()

    def load(self, first_sample: int, times: Array) -> None:
        if self._actuation.is_active:
            for kind, values in self._actuation.advance(times).items():
                self._tables[kind].load(first_sample, values)

    def launch(self, targets: Mapping[str, Any]) -> None:
        for kind, table in self._tables.items():
            table.launch(self.activations.flatten() if kind == "force" else targets[kind])

    def _empty(self) -> None:
        for kind, table in self._tables.items():
            table.load(0, np.full((self._room, self._places[kind].size), np.nan))
