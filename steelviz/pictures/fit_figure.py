"""A fit: each joint's log against the run, with what is left between them."""

from typing import TYPE_CHECKING

import numpy as np

from steelviz.pictures.canvas import new_figure
from steelviz.pictures.palette import LIGHT, variant_color
from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.names import full_name
from steelviz_solver.search.fit import Fit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_JOINTS = 40


def log_against_fit(fit: Fit, names: tuple[str, ...]) -> "Figure":
    joints = [full_name(name, fit._curves, "logged joint") for name in names] or list(fit._curves)
    if len(joints) > MOST_JOINTS:
        raise SteelvizError(f"A figure has room for {MOST_JOINTS} joints. Name those that you want.")
    figure, charts = new_figure(len(joints), height=1.8, columns=(2, 1))
    for joint, motion, rest in zip(joints, charts[::2], charts[1::2], strict=True):
        curve, time = fit._curves[joint], fit._time
        motion.plot(time, curve.logged, ".", color=LIGHT["ink"], markersize=7, alpha=0.2, mew=0, label="log")
        known = np.isfinite(curve.logged)
        motion.plot(time[known], curve.fitted[known], color=variant_color(0), linewidth=1.2, label="fit", zorder=3)
        motion.set_ylim(motion.get_ylim())  # The run before the fit may be anywhere.
        motion.plot(time, curve.before, "--", color=variant_color(1), linewidth=1, label="before the fit")
        motion.set_ylabel(f"{joint}\n({curve.unit})", parse_math=False)
        rest.axhline(0, color=LIGHT["ink"], linewidth=0.6)
        rest.plot(time, curve.fitted - curve.logged, ".", color=variant_color(0), markersize=2.5, mew=0)
        rest.set_ylabel(f"fit − log ({curve.unit})")
        rest.ticklabel_format(axis="y", scilimits=(-3, 3))
    for axes in charts:
        axes.grid(alpha=0.3)
    for axes in charts[-2:]:
        axes.set_xlabel("time (s)")
    figure.align_ylabels()
    figure.legend(handles=charts[0].get_lines(), loc="outside upper left", ncols=3, frameon=False, markerscale=1.5)
    return figure
