import json
import re
from pathlib import Path

import nbformat
import pytest
from nbformat.sign import NotebookNotary

import steelviz as sv
from steelviz.course.catalog import all_lessons, find_lesson
from steelviz.course.topics import symptom_words
from steelviz.lessons.jupyter import jupyter_arguments
from steelviz.lessons.links import symptom_table
from steelviz.owned_folder import MANIFEST, OwnedFolder
from steelviz_solver.health.registry import SYMPTOMS
from tests.support import one_box

NOTEBOOK = Path("steelviz-lab/18_depenetration_velocity.ipynb")


def is_trusted(path):
    notary = NotebookNotary()
    try:
        return notary.check_signature(nbformat.read(path, as_version=4))
    finally:
        notary.store.close()


@pytest.mark.slow
def test_a_written_notebook_is_valid_signed_and_holds_its_recording(cli):
    assert cli("lab", "--write-only").status == 0
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    (output,) = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "max 0.2 m/s" in output.data["text/html"]
    assert is_trusted(NOTEBOOK)
    for path in NOTEBOOK.parent.glob("*.ipynb"):
        text = " ".join(cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "markdown")
        assert [link for link in re.findall(r"\]\(([^#)]+)\)", text) if not (path.parent / link).exists()] == []


@pytest.mark.slow
@pytest.mark.parametrize("symptom", symptom_words())
def test_the_start_notebook_and_the_command_give_the_same_lessons_for_a_symptom(cli, symptom):
    (row,) = [line for line in symptom_table(all_lessons(), ".ipynb").splitlines() if f"`{symptom}`" in line]
    listed = [each["number"] for each in json.loads(cli("list", "--symptom", symptom, "--json").out)]
    assert sorted(map(int, re.findall(r"\((\d\d)_", row))) == listed != []


def test_the_doctor_points_to_lessons_that_treat_the_symptom():
    assert [name for name, each in SYMPTOMS.items() if name not in find_lesson(str(each.lesson)).symptoms] == []


def test_an_edited_notebook_is_neither_overwritten_nor_signed(cli, monkeypatch):
    monkeypatch.setattr("steelviz.lessons.notebooks.all_lessons", lambda: [find_lesson("18")])
    cli("lab", "--write-only")
    edited = NOTEBOOK.read_text("utf-8").replace("0.16, 0.16", "0.20, 0.16")
    NOTEBOOK.write_text(edited, "utf-8")
    for _ in range(2):
        assert f"Kept your edits to {NOTEBOOK}" in cli("lab", "--write-only").err
    assert NOTEBOOK.read_text("utf-8") == edited
    assert not is_trusted(NOTEBOOK)
    NOTEBOOK.unlink()
    assert "Kept" not in cli("lab", "--write-only").err
    assert is_trusted(NOTEBOOK)


def test_only_files_that_are_still_as_written_are_updated(tmp_path):
    (tmp_path / "theirs").write_bytes(b"mine")
    with OwnedFolder(tmp_path) as folder:
        assert [folder.write(name, b"1") for name in ("untouched", "edited", "theirs")] == [True, True, False]
    (tmp_path / "edited").write_bytes(b"1, edited")
    with OwnedFolder(tmp_path) as folder:
        assert [folder.write(name, b"2") for name in ("untouched", "edited", "theirs")] == [True, False, False]
    (tmp_path / MANIFEST).write_text("[damaged")
    with OwnedFolder(tmp_path) as folder:
        assert not folder.write("untouched", b"3")
    assert [(tmp_path / name).read_bytes() for name in ("untouched", "edited", "theirs")] == [
        b"2",
        b"1, edited",
        b"mine",
    ]


def test_jupyter_listens_on_loopback_unless_told_otherwise(tmp_path):
    assert "--ServerApp.ip=127.0.0.1" in jupyter_arguments(tmp_path, NOTEBOOK, ["--port=9000"])
    given = jupyter_arguments(tmp_path, NOTEBOOK, ["--ip", "::1"])
    assert [argument for argument in given if argument.startswith(("--ip", "--ServerApp.ip"))] == ["--ip"]


@pytest.mark.slow
def test_a_notebook_has_a_runs_notes_under_the_player_and_not_in_the_log(monkeypatch, caplog):
    shown = []
    monkeypatch.setattr("steelviz.lessons.lesson.in_notebook", lambda: True)
    monkeypatch.setattr("steelviz.lessons.lesson.show", shown.append)
    lesson = sv.Lesson(one_box(), seconds=0.01)
    lesson.variant("idle", sleep_quiet_time=1)
    lesson.show()
    lesson.check()
    assert "has no effect" in shown[0].variants[0].notes[0]
    assert "has no effect" not in caplog.text
    sv.simulate(one_box(), seconds=0.01, sleep_quiet_time=1)
    assert "has no effect" in caplog.text


def test_a_lesson_of_ones_own_that_is_not_python_is_told_by_line(cli):
    Path("mine.py").write_bytes(b"import steelviz as sv\nlesson = sv.Lesson(\n")
    done = cli("check", "mine.py")
    assert (done.status, "mine.py is not valid Python. Correct line 2" in done.err) == (2, True)
