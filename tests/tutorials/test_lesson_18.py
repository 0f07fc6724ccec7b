"""The script, and what the lesson says without giving a number."""

import json
import re

import newton
import pytest

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder, boxes_scene, plain_loop
from steelviz.course.catalog import find_lesson
from tests.support import LESSON_18, SAMPLES, one_box, python


@pytest.mark.slow
def test_the_script_prints_final_metrics_and_records(tmp_path):
    done = python(LESSON_18.name, "--record", tmp_path / "out.json", "--device", "cpu", cwd=LESSON_18.parent)
    assert done.returncode == 0, done.stderr
    replay, published = sv.load(tmp_path / "out.json"), sv.load(SAMPLES / "overlap.json")
    assert (replay.script, replay.fps) == (LESSON_18.name, 30)
    for line, ours, steels in zip(done.stdout.splitlines(), replay.variants, published.variants, strict=True):
        assert re.fullmatch(rf"{re.escape(steels.label)} +{re.escape(json.dumps(ours.metric[-1]))}  [\d.]+ s", line)
        assert (ours.frames, ours.units, ours.shapes) == (46, {"top_z": "m", "top_speed": "m/s"}, steels.shapes)
        assert ours.poses[:12] == pytest.approx(steels.poses[:12], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "message"), [(["--device", "tpu"], "no device 'tpu'"), (["--recrod"], "--recrod")])
def test_the_script_refuses_bad_flags_without_a_traceback(flags, message):
    done = python(LESSON_18, *flags)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_its_newton_code_applies_the_cap():
    names = {"newton": newton, "builder": boxes_builder(OVERLAPPING_STACK)}
    exec(re.search(r"(?s)```python\n(.*?)```", find_lesson("18").text)[1], names)
    model = names["model"]
    poses = plain_loop(model, newton.CollisionPipeline(model), newton.solvers.SolverSteel(model), dt=1 / 240, steps=90)
    assert poses[:, 2, 2].max() == pytest.approx(0.25, abs=0.001)


def test_velocity_iterations_are_another_cure():
    run = sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=0.5, velocity_iterations=8)
    assert run.position("box2")[:, 2].max() == pytest.approx(0.25, abs=0.005)
    assert run.penetration()[-1] < 0.001


def test_the_cap_leaves_an_impact_alone():
    scene = one_box(pos=(0, 0, 0.5))
    free, capped = sv.compare(scene, {"free": {}, "capped": {"max_depenetration_velocity": 0.2}}, seconds=0.5).values()
    assert capped.position("box") == pytest.approx(free.position("box"), abs=1e-5)


def test_a_contact_uses_the_smaller_cap_and_adds_no_rows():
    def first_step(lower, upper):
        scene = one_box(ground=False, max_depenetration_velocity=lower)
        scene.add_box("upper", (0.1, 0.1, 0.1), pos=(0, 0, 0.12), max_depenetration_velocity=upper)
        run = sv.simulate(scene, seconds=1 / 240, iterations=100, row_watermark=True)
        return (run.velocity("upper") - run.velocity("box"))[1, 2], run.row_watermarks["free_body_high_water"]

    _, rows = first_step("unbounded", "unbounded")
    assert first_step(0.1, 0.4) == first_step(0.4, 0.1) == (pytest.approx(0.1, rel=1e-3), rows)
