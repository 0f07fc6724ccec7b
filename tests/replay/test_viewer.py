import runpy
import sys

import newton
import newton.examples
import numpy as np
import pytest

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "flags"), [("pendulum", []), ("shapes", []), ("urdf", ["--world-count", "2"])], ids=str
)
@pytest.mark.filterwarnings("ignore")
def test_one_of_newtons_examples_is_recorded_unchanged(name, flags, tmp_path, monkeypatch):
    viewer, logged = sv.ReplayViewer(tmp_path / "out.json", seconds=0.3), []
    log_state = viewer.log_state
    viewer.log_state = lambda state: (logged.append(state.body_q.numpy().copy()), log_state(state))
    monkeypatch.setattr(newton.viewer, "ViewerNull", lambda **_: viewer)
    monkeypatch.setattr(sys, "argv", ["example", "--viewer", "null", "--device", "cpu", *flags])
    runpy.run_module(f"newton.examples.basic.example_basic_{name}", run_name="__main__")

    (variant,) = sv.load(tmp_path / "out.json").variants
    assert isinstance(viewer, newton.viewer.ViewerBase)
    assert (variant.fps, variant.frames) == (100, 30)
    np.testing.assert_array_equal(variant.poses, logged)
    assert np.abs(variant.poses[-1] - variant.poses[0]).max() > 0.05
    assert {shape.b for shape in variant.shapes} >= set(range(variant.bodies))


@pytest.mark.parametrize(
    ("times", "fps", "expected_fps", "shown"),
    [
        ([1, 1.1, 1.2, 1.3, 1.4], None, 10, [0, 1, 2, 3, 4]),
        ([0, 0.1, 0.2, 0.3, 0.4], 5, 5, [0, 2, 4]),
        ([0, 0, 0], None, 60, [0, 1, 2]),
    ],
    ids=["own rate", "given rate", "no clock"],
)
def test_frames_and_scalars_follow_the_programs_clock(times, fps, expected_fps, shown):
    model, viewer = boxes_builder(OVERLAPPING_STACK).finalize(), sv.ReplayViewer(fps=fps)
    with pytest.raises(sv.SteelvizError, match="Nothing was recorded"):
        viewer.replay()
    viewer.set_model(model)
    for number, time in enumerate(times):
        viewer.begin_frame(time)
        viewer.log_state(model.state())
        viewer.log_scalar("state", number)
        viewer.end_frame()
    (variant,) = viewer.replay().variants
    assert (variant.fps, [frame["state"] for frame in variant.metric]) == (expected_fps, shown)
