"""What holds for every lesson."""

import re

import nbclient
import numpy as np
import pytest

from steelviz.lessons.catalog import all_lessons
from steelviz.lessons.claims import NUMBER, pattern_of
from steelviz.lessons.notebooks import notebook_of

every_lesson = pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.stem)


@every_lesson
def test_its_claims_hold(lesson):
    verdicts = lesson.plan().check(text=lesson.text)
    assert len(verdicts) >= 2
    assert [str(verdict) for verdict in verdicts if verdict.problem] == []


@every_lesson
def test_each_number_in_its_prose_is_claimed_or_is_a_value_in_its_code(lesson):
    prose = re.sub(r"(?s)```.*?```|\$\$.*?\$\$|\$.*?\$|`.*?`", "", lesson.text.partition("\n")[2])
    for phrase in lesson.plan().claims:
        prose = pattern_of(phrase).sub("", prose)
    code = "\n".join(cell.source for cell in lesson.notebook().cells if cell.cell_type == "code")
    inputs = {float(number) for number in NUMBER.findall(re.sub(r"claim\(.*|\".*?\"", "", code))}
    for number in NUMBER.finditer(prose):
        in_centimetres = prose[number.end() :].lstrip().startswith("cm")
        assert float(number[0]) / (100 if in_centimetres else 1) in inputs, prose[number.start() - 30 : number.end()]


@every_lesson
def test_it_has_the_usual_sections(lesson):
    headings = re.findall(r"^##+ (.+)", lesson.text, re.MULTILINE)
    assert headings[:7] == [
        "What to look at", "Key parameter", "Try changing", "Concept", "What it is", "In this scene", "Considerations",
    ]  # fmt: skip
    assert re.findall(r"\*\*(Cost|Accuracy|Interactions|Use it when)", lesson.text) == [
        "Cost", "Accuracy", "Interactions", "Use it when",
    ]  # fmt: skip


@every_lesson
def test_its_recording_agrees_with_a_fresh_run(lesson):
    for kept, fresh in zip(lesson.recording().variants, lesson.plan().record().variants, strict=True):
        for key in ("label", "frames", "shapes", "body_names", "units", "settings"):
            assert getattr(kept, key) == getattr(fresh, key)
        for name, series in fresh.steps.metric.items():  # Peaks, because how a fall ends differs between CPUs.
            np.testing.assert_allclose(kept.steps.metric[name].max(), series.max(), rtol=0.01)


@pytest.mark.slow
@every_lesson
def test_its_notebook_runs_from_top_to_bottom_beside_a_users_modules(lesson, tmp_path):
    for name in ("solver.py", "replay.py"):
        (tmp_path / name).write_text("raise RuntimeError('the user\\'s own module')")
    notebook = nbclient.execute(notebook_of(lesson), cwd=str(tmp_path), timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = {kind for output in outputs for kind in output.get("data", {})}
    assert {"application/javascript", "application/vnd.jupyter.widget-view+json"} <= kinds
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert [line.split()[0] for line in printed.splitlines()] == ["ok"] * len(lesson.plan().claims)
