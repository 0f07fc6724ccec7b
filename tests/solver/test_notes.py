"""Notes are data, and read as text."""

import copy
import json
import pickle

import pytest

import steelviz as sv
from steelviz_solver.core.notes import Note
from tests.support import ENGINES, ROBOTS, one_box


def test_a_note_is_its_text_and_keeps_its_data_in_a_copy():
    note = Note("idle", "dt", "It is idle.")
    assert (note, repr(note), json.dumps([note])) == ("It is idle.", "'It is idle.'", '["It is idle."]')
    for twin in (copy.deepcopy(note), pickle.loads(pickle.dumps(note))):
        assert (twin.kind, twin.subject, twin) == ("idle", "dt", note)


def test_a_runs_notes_have_their_kinds_and_subjects(tmp_path):
    scene = sv.Scene.load(ROBOTS / "stiff_hinge.urdf")
    scene.add_robot("shell", ROBOTS / "shell_mass.urdf", pos=(5, 0, 0))
    for each in (scene, scene.save(tmp_path / "scene.json")):
        run = sv.simulate(each, seconds=0.02, sleep_linear_threshold=0.1)
        assert {(note.kind, note.subject) for note in run.notes} >= {
            ("idle", "sleep_linear_threshold"),
            ("ignored", "enable_joint_friction"),
            ("file", "shell"),
        }


@pytest.mark.parametrize("engine", ENGINES)
def test_every_note_of_a_run_and_of_its_health_is_one(engine):
    run = sv.simulate(ROBOTS / "stiff_hinge.urdf", seconds=0.05, engine=engine, baumgarte=0.1, keep_every=2)
    assert {type(note) for note in (*run.notes, *run.health.notes)} == {Note}


def test_the_health_goes_by_a_notes_kind_and_not_by_its_words():
    scene = sv.Scene()
    scene.add_robot("enable_joint_limits is off", ROBOTS / "shell_mass.urdf")
    assert any(note.kind == "file" for note in sv.simulate(scene, seconds=0.02).health.notes)
    with pytest.warns(sv.OverflowWarning):
        run = sv.simulate(one_box(), seconds=0.02, rigid_contact_max=2)
    assert [(note.kind, note.subject) for note in run.notes] == [("overflow", "rigid_contact_max")]
    assert "overflow" not in {note.kind for note in run.health.notes}
