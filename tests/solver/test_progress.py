"""Long runs say how far they are and can be stopped, and their results do not depend on the clock."""

import logging
import signal
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import steelviz as sv
from steelviz_solver.core import pacing, progress
from steelviz_solver.engines.steel.stepper import Stepper
from tests.support import ENGINES, one_box, overlapping_stack, poses_of


@pytest.fixture
def said(monkeypatch, caplog):
    logger = logging.getLogger("steelviz.progress")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    with caplog.at_level(logging.INFO, "steelviz.progress"):
        yield caplog


@pytest.fixture
def clock(monkeypatch):
    """The time that progress sees, which stands still until a test moves it."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def play(clock, steps, seconds_a_step):
    run = progress.RunProgress(steps)
    for step in range(steps + 1):
        run.reach(step)
        clock.now += seconds_a_step


def test_a_run_of_just_over_two_seconds_speaks_at_its_start_and_a_shorter_one_never(clock, said):
    play(clock, 19, 0.1)
    assert said.messages == []
    play(clock, 21, 0.1)
    assert said.messages == ["Simulating: step 4 of 21, about 2 s left", "Simulated 21 steps in 2 s."]


def test_the_time_that_is_left_leaves_out_compiling(clock, said):
    run = progress.RunProgress(12)
    for step, clock.now in {1: 0, 2: 40, 3: 44}.items():
        run.reach(step, had_to_compile=step == 2)
    assert said.messages == ["Simulating: step 3 of 12, about 36 s left"]


def test_the_runs_of_a_search_report_under_its_title(clock, said):
    with progress.TaskProgress("Trying changes") as task:
        task.show("1 run")
        play(clock, 30, 0.1)
    assert said.messages == ["Trying changes: 1 run, step 24 of 30, about 1 s left", "Trying changes: 1 run, in 3 s."]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rigid_scene_reports_on_every_engine(engine, clock, said):
    def controller(_):
        clock.now += 0.125

    sv.simulate(one_box(), seconds=0.1, engine=engine)
    assert said.messages == []
    sv.simulate(one_box(), seconds=0.1, engine=engine, controller=controller)
    assert said.messages[0] == "Simulating: step 3 of 24, about 3 s left"
    assert said.messages[-1] == "Simulated 24 steps in 3 s."


def test_a_batch_fits_its_time_and_grows_by_degrees():
    pace, sizes = pacing.Pace(), []
    for seconds_a_step in (1e-4, 1e-4, 1e-4, 1e-4, 0.024, 6):
        pace.record(pace.steps, pace.steps * seconds_a_step)
        sizes.append((pace.steps, pace.may_be_slow))
    assert sizes == [(8, False), (64, False), (512, False), (1000, False), (4, False), (1, True)]


def test_a_step_that_takes_long_is_reported_and_ctrl_c_does_not_wait_for_it(monkeypatch, clock, said):
    simulation, advance, may_end, ended = one_box().build(), Stepper.advance, threading.Event(), []

    def slow(*arguments):
        clock.now += 5
        may_end.wait(60)
        ended.append(advance(*arguments))

    def press_ctrl_c(record):
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Stepper, "advance", slow)
    monkeypatch.setattr(said.handler, "emit", lambda record: (said.records.append(record), press_ctrl_c(record)))
    with pytest.raises(KeyboardInterrupt):
        simulation.step(steps=100)
    assert (said.messages, ended) == (["Simulating: step 0 of 100"], [])
    may_end.set()
    assert simulation.state.time == 1 / 240


def _busy_scene():
    """It overflows in mid-run, a hinge goes round and round, and a kinematic body is sent somewhere."""
    scene = overlapping_stack()
    for number in range(20):
        scene.add_box(f"cube {number}", size=(0.05, 0.05, 0.05), pos=(2, 0.051 * (number % 5), 0.3 + number // 5 * 0.4))
    scene.add_box("hand", size=(0.1, 0.1, 0.1), pos=(-0.2, 0, 0.06), kinematic=True)
    scene.add_sphere("wheel", 0.1, pos=(5, 0, 1))
    scene.add_hinge("axle", None, "wheel", axis=(0, 0, 1), velocity=40)
    return scene


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_the_results_are_the_same_at_any_pace(engine, monkeypatch):
    runs = []
    for seconds in (0, 1e6):
        monkeypatch.setattr(pacing, "SECONDS_A_BATCH", seconds + 1e-4)
        simulation = _busy_scene().build(engine=engine)
        simulation.step(steps=100)
        simulation.set_pose("hand", (0.1, 0.03, 0.07), rpy=(0, 0, 0.7))
        simulation.step(steps=50)
        runs.append(simulation.run)
    singly, batched = runs
    assert np.array_equal(poses_of(singly), poses_of(batched))
    assert np.array_equal(singly.joint_position("axle"), batched.joint_position("axle"))
    assert singly.joint_position("axle")[-1] > 20
    assert (singly.settings, singly.notes) == (batched.settings, batched.notes)
