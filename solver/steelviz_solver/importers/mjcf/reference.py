"""An MJCF file as MuJoCo itself runs it, for comparing with."""

import copy
import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from steelviz_replay.files import PathLike, expanded
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_ELASTIC_POINTS, MAX_STEPS
from steelviz_solver.engines.mujoco.log import captured_log
from steelviz_solver.importers.mjcf.compiling import compile_document
from steelviz_solver.importers.mjcf.joints import HINGE, SLIDE
from steelviz_solver.importers.mjcf.start import keyframe_of
from steelviz_solver.importers.xml_files import Numbers, read_xml

Change = Callable[[Any], None]
_OVERLAP = 1e-3  # m


@dataclass(frozen=True)
class Motion:
    """At each time that was asked for. `said` has MuJoCo's warnings."""

    poses: Array  # (times, bodies, 7)
    positions: Array  # (times, axes), counted from each joint's `ref`
    said: tuple[str, ...]


class Reference:
    """Attributes:
    model: Compiled from the file as it is, with nothing repaired or left out.
    bodies, axes: By name in the scene, less the robot's: the numbers of the model's bodies, hinges and slides.
    """

    def __init__(self, source: PathLike, keyframe: int | str | None, *, is_text: bool) -> None:
        document = read_xml(source, is_text=is_text)
        if document.root.tag != "mujoco":
            raise SceneError(f"{document.name} is not MJCF, and a crosscheck runs an MJCF file in MuJoCo. Give that.")
        for grid in document.root.iter("flexcomp"):
            if math.prod(document.numbers(grid, "count", Numbers(1, 3, low=0)) or [1]) > MAX_ELASTIC_POINTS:
                raise SceneError(f"{document.place_of(grid)}: this has over {MAX_ELASTIC_POINTS:,} points. Use fewer.")
        ours = compile_document(document, [])  # Its parts all have names, and it has passed our limits.
        self._key = keyframe_of(ours, keyframe)
        try:
            with captured_log(), warnings.catch_warnings(action="ignore"):
                load = mujoco.MjModel.from_xml_string if is_text else mujoco.MjModel.from_xml_path
                self.model = load(str(source if is_text else expanded(source)))
        except ValueError as error:
            reason = " ".join(str(error).split())[:300]
            raise SceneError(
                f"MuJoCo refuses {document.name}, so there is nothing to compare with: {reason}. Correct the file."
            ) from None
        model = self.model
        self.bodies = _numbers(model.body, model.nbody, ours.model.body, ours.model.nbody)
        joints = _numbers(model.joint, model.njnt, ours.model.joint, ours.model.njnt)
        self.axes = {name: at for name, at in joints.items() if model.jnt_type[at] in (SLIDE, HINGE)}
        del self.bodies["world"]

    def motion(self, times: Array, changes: Iterable[Change] = (), *, nudge: float = 0.0) -> Motion:
        """MuJoCo keeps its own step, and the nearest state stands for each time. `nudge` is added to each speed."""
        model = copy.copy(self.model)
        for change in changes:
            change(model)
        data, steps = self._start(model), np.rint(times / model.opt.timestep).astype(int)
        if steps[-1] > MAX_STEPS:
            raise SceneError(f"At the file's time step, that is past the limit of {MAX_STEPS:,} steps. Run for less.")
        data.qvel += nudge
        bodies, places = list(self.bodies.values()), model.jnt_qposadr[list(self.axes.values())]
        poses, positions = np.zeros((len(times), len(bodies), 7)), np.zeros((len(times), len(places)))
        with captured_log() as said:
            for sample, count in enumerate(np.diff(steps, prepend=0)):
                if count:
                    mujoco.mj_step(model, data, count)
                mujoco.mj_kinematics(model, data)
                poses[sample, :, :3], poses[sample, :, 3:] = data.xpos[bodies], data.xquat[bodies][:, [1, 2, 3, 0]]
                positions[sample] = data.qpos[places] - model.qpos0[places]
        return Motion(poses, positions, tuple(dict.fromkeys(said)))

    def overlapping_links(self) -> list[str]:
        """Of each two links of one mechanism that start inside each other, the outer."""
        model, data = self.model, self._start(self.model)
        with captured_log():
            mujoco.mj_forward(model, data)
        pairs = data.contact.geom[(data.contact.dist < -_OVERLAP) & (data.contact.geom >= 0).all(axis=1)]
        bodies = model.geom_bodyid[pairs].reshape(-1, 2)
        outer = bodies[np.ptp(model.body_rootid[bodies], axis=1) == 0].max(axis=1)
        return [name for name, index in self.bodies.items() if index in outer]

    def _start(self, model: Any) -> Any:
        data = mujoco.MjData(model)
        if self._key is not None:
            mujoco.mj_resetDataKeyframe(model, data, self._key)
        return data


def _numbers(item: Any, count: int, named_item: Any, named_count: int) -> dict[str, int]:
    """Where MuJoCo has fused bodies or added a flex's, only those that the file names can be matched."""
    names = ((named_item if count == named_count else item)(index).name for index in range(count))
    return {name: index for index, name in enumerate(names) if name}
