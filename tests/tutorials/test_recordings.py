"""Keeping the recordings true."""

import shutil

import pytest

import steelviz as sv
from steelviz.course.catalog import all_lessons
from tests.support import LESSON_18


def test_all_recordings_together_are_small():
    assert sum(lesson.recording_path.stat().st_size for lesson in all_lessons()) < 15e6


@pytest.mark.slow
def test_recording_again_replaces_only_what_is_stale(cli, tmp_path):
    lesson, recording = tmp_path / LESSON_18.name, tmp_path / "recordings" / f"{LESSON_18.stem}.json"
    shutil.copy(LESSON_18, lesson)
    assert "no readable recording" in cli("record", lesson).out
    first = recording.read_bytes()
    lesson.write_text(lesson.read_text("utf-8").replace("pile explodes", "pile bursts"), "utf-8")
    assert ("unchanged" in cli("record", lesson).out, recording.read_bytes()) == (True, first)
    replay = sv.load(recording)
    replay.variants[1].steps.metric["top_z"] += 0.05
    replay.save(recording)
    assert "'top_z' of 'max 0.2 m/s' differs" in cli("record", lesson).out
    lesson.write_text(lesson.read_text("utf-8").replace("0.16, 0.16", "0.16, 0.161"), "utf-8")
    assert "code has changed" in cli("record", lesson).out
