"""What the tour and the lessons on robots say of their reports, which no claim can measure."""

import numpy as np
import pytest

import steelviz as sv
from steelviz.course.catalog import LessonFile, find_lesson
from steelviz.lessons.lesson import plan_of
from steelviz.resources import TUTORIALS

pytestmark = pytest.mark.slow


def report_of(number):
    (make,) = plan_of(find_lesson(number)).reports
    return make()


def test_the_tour_runs_what_its_recording_shows(monkeypatch):
    monkeypatch.setattr(sv, "show", lambda *_, **__: None)
    names = {}
    exec(LessonFile(TUTORIALS / "start.py").notebook().cells[1].source, names)
    recorded = find_lesson("56").recording().variants
    assert list(names["runs"]) == [variant.label for variant in recorded]
    for run, variant in zip(names["runs"].values(), recorded, strict=True):
        held = np.flatnonzero(run.time < 1.2)
        assert 100 * run.position("part")[held, 2] == pytest.approx(variant.steps.metric["height"][held], abs=0.2)
    thrown, arrived = (np.hypot(*run.position("part")[-1, :2] - (0, -0.398)) for run in names["runs"].values())
    assert thrown > 0.1
    assert arrived < 0.005


def test_tuning_the_grasp_ends_at_the_default_settings():
    assert report_of("56").settings == {"dt": 1 / 240, "iterations": 12}


def test_the_doctor_filters_the_pair_that_jams_the_arm():
    (edit,) = report_of("58").fix.edits
    assert (edit.field, {edit.target, edit.new}) == ("exclude", {"arm/base", "arm/upper_arm"})


def test_the_crosscheck_names_both_causes_of_the_port():
    causes = [cause.partition(":")[0] for cause in report_of("59").causes]
    assert causes[:2] == ["limits off", "friction mixing"]
