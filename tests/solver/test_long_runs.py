"""Keeping fewer steps, and word of the memory and the time that a run will take."""

import logging

import numpy as np
import pytest

import steelviz as sv
from steelviz_solver.results import memory
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.requests import make_request
from tests.support import DT, ENGINES, SCENES, one_box, overlapping_stack, poses_of

STEPS = 75  # More than two of Steel's batches.


def rows(every):
    return [*range(0, STEPS, every), STEPS]


def both(scene, every, **keywords):
    return (sv.simulate(scene, seconds=STEPS * DT, keep_every=each, **keywords) for each in (1, every))


def pendulum():
    scene = sv.Scene()
    scene.add_box("arm", size=(0.4, 0.04, 0.04), pos=(0.2, 0, 1))
    scene.add_hinge("pivot", None, "arm", anchor=(0, 0, 1), axis=(0, 1, 0))
    return scene


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("every", [7, 25, 1000])
def test_the_kept_steps_are_those_of_the_whole_run(engine, every):
    whole, thin = both(overlapping_stack(), every, engine=engine)
    kept = rows(every)
    assert np.array_equal(thin.time, whole.time[kept])
    assert np.array_equal(poses_of(thin), poses_of(whole)[kept])
    for reading in ("velocity", "contact_force", "penetration"):
        assert np.array_equal(getattr(thin, reading)("middle"), getattr(whole, reading)("middle")[kept], equal_nan=True)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_joints_force_is_read_in_the_pose_that_its_own_step_began_with(engine):
    whole, thin = both(pendulum(), 10, engine=engine)
    assert np.array_equal(thin.joint_position("pivot"), whole.joint_position("pivot")[rows(10)])
    assert np.array_equal(thin.joint_force("pivot"), whole.joint_force("pivot")[rows(10)], equal_nan=True)


@pytest.mark.slow
def test_cloth_is_thinned_with_the_bodies():
    scene = one_box()
    scene.add_cloth("sheet", size=(0.3, 0.3), pos=(0, 0, 0.12), resolution=4)
    whole, thin = both(scene, 10)
    assert np.array_equal(thin.points("sheet"), whole.points("sheet")[rows(10)])
    assert np.array_equal(thin.contact_force("box"), whole.contact_force("box")[rows(10)])


def test_a_controller_still_sees_every_step():
    heights = []
    whole, _ = both(one_box(pos=(0, 0, 1)), 10, controller=lambda sim: heights.append(sim.state.position("box")[2]))
    assert heights == [*whole.position("box")[:-1, 2]] * 2


def test_reading_a_simulation_on_the_way_changes_no_later_row():
    simulation = overlapping_stack().build(keep_every=10)
    for _ in range(STEPS // 3):
        simulation.step(steps=3)
        assert simulation.run.time[-1] == simulation.time
    _, thin = both(overlapping_stack(), 10)
    assert np.array_equal(poses_of(simulation.run), poses_of(thin))
    assert np.array_equal(simulation.run.penetration("middle"), thin.penetration("middle"))


def test_a_thinned_run_says_what_it_cannot_check_and_saves_what_it_has(tmp_path):
    _, thin = both(overlapping_stack(), 25)
    assert any("not checked: ejection" in note for note in thin.health.notes)
    replay = sv.load(thin.save(tmp_path / "thin.json"))
    assert (replay.fps, replay.variants[0].steps) == (pytest.approx(240 / 25), None)


def test_the_command_line_keeps_fewer_steps(cli, tmp_path):
    cli("run", SCENES / "ok_rest.xml", "--seconds", "1", "--keep-every", "48", "--record", tmp_path / "thin.json")
    assert sv.load(tmp_path / "thin.json").fps == pytest.approx(
        1 / 48 / sv.Scene.load(SCENES / "ok_rest.xml").settings.dt
    )


@pytest.mark.parametrize("every", [0, -1, 2.5, True, "10", None])
def test_keep_every_must_be_a_count(every):
    with pytest.raises(sv.SteelvizError, match="keep_every must be a whole number"):
        sv.simulate(one_box(), keep_every=every)


@pytest.mark.parametrize("scene", [one_box, pendulum])
@pytest.mark.parametrize("every", [1, 5])
def test_the_memory_that_is_promised_covers_what_is_taken(scene, every):
    run = sv.simulate(scene(), seconds=1, keep_every=every)
    taken = sum(
        array.nbytes for part in (record_of(run).trajectory, record_of(run).contacts) for array in vars(part).values()
    )
    assert taken <= make_request(scene(), None).keeping(every).bytes_for(240) <= 4 * taken


def test_a_large_run_says_its_memory_before_its_first_step(monkeypatch, caplog):
    monkeypatch.setattr(memory, "WORTH_SAYING", 10e6)
    with caplog.at_level(logging.INFO, "steelviz.progress"), pytest.raises(ZeroDivisionError):
        sv.simulate(one_box(), seconds=1000, controller=lambda _: 1 / 0)
    assert "will take about 80 MB of memory" in caplog.text


def test_a_run_past_the_limit_names_a_keep_every_that_fits():
    scene = sv.Scene(worlds=1000)
    scene.add_box("box", size=(0.1, 0.1, 0.1))
    with pytest.raises(sv.SteelvizError, match=r"about 1[\d.]+ GB.* keep_every=5\."):
        sv.simulate(scene, seconds=1000)
    assert make_request(scene, None).keeping(5).steps_for(1000) == 240_000
