"""What holds for every lesson. `pytest tests/tutorials -k 18_` tests one."""

import re
from dataclasses import replace
from types import SimpleNamespace

import nbclient
import newton
import numpy as np
import pytest
import warp as wp

from benchmarks.plain_newton import boxes_builder
from steelviz.course.catalog import all_lessons
from steelviz.lessons.claims import NUMBER, decimal_of, pattern_of
from steelviz.lessons.lesson import plan_of
from steelviz.lessons.notebooks import notebook_of
from steelviz.lessons.recordings import disagreement, why_stale
from steelviz_replay.errors import SteelvizError
from steelviz_solver.engines.steel import session
from tests.tutorials.unnoticed import UNNOTICED

slow = pytest.mark.slow
# How many of a unit make the SI unit in which the code has the value.
UNITS = {"cm": 100, "mm": 1000, "ms": 1000, "µm": 1e6, "g": 1000, "%": 100}


@pytest.fixture(scope="module", params=all_lessons(), ids=lambda lesson: lesson.stem)
def lesson(request):
    return request.param


@pytest.fixture(scope="module")
def plan(lesson):
    return plan_of(lesson)


@pytest.fixture(scope="module")
def runs(plan):
    return plan.run_all()


def failures(plan, runs, text=None):
    return [str(verdict) for verdict in plan.judge(runs, text) if verdict.problem]


def replay_of(plan, runs):
    return plan.replay_of({label: runs[label] for label in plan.variants})


@slow
def test_its_claims_hold(lesson, plan, runs):
    assert failures(plan, runs, lesson.text) == []


def inputs_of(run):
    return run.settings, run.parameters


@slow
def test_each_setting_of_each_run_is_missed_if_it_has_no_effect(lesson, plan, runs):
    """The run is made again without that one setting. A claim must then fail, or the recording differ."""

    def is_missed(label, key):
        recipe = {other: value for other, value in recipes[label].items() if other != key}
        try:
            changed = runs | replace(plan, variants={label: recipe}, experiments={}).run_all()
        except SteelvizError:
            return True  # The run's other settings need this one.
        if inputs_of(changed[label]) == inputs_of(runs[label]):
            return True  # It only spells out the default.
        with np.errstate(all="ignore"):
            return bool(
                failures(plan, changed)
                or disagreement(lesson.recording(), replay_of(plan, changed), plan.repeatable_until)
            )

    assert failures(plan, runs) == [], "Otherwise every setting would seem to be missed."
    assert disagreement(lesson.recording(), replay_of(plan, runs), plan.repeatable_until) is None
    recipes = {label: each for label, each in (plan.variants | plan.experiments).items() if not callable(each)}
    unnoticed = {
        (label, key)
        for label, recipe in recipes.items()
        for key in recipe.keys() - runs[label].parameters.keys() - {"seconds", "row_watermark"}
        if not is_missed(label, key)
    }
    assert unnoticed == {(label, key) for number, label, key in UNNOTICED if number == int(lesson.number)}


@slow
def test_its_claims_tell_its_runs_apart(plan, runs):
    """Every run that `simulate` made is replaced by the first. This covers lessons that vary only their scene."""
    first = next(iter(runs.values()))
    same = {label: first if type(run) is type(first) else run for label, run in runs.items()}

    def fails(claim):
        with np.errstate(all="ignore"):
            verdict = claim.judge(same, None)
        return verdict.problem and "raised" not in verdict.problem  # That one needs what only the real run has.

    assert any(map(fails, plan.claims.values()))


@slow
def test_no_claim_can_be_measured_from_the_inputs_alone(plan, runs):
    """A run that the lesson makes itself is withheld whole, since its settings may be what a search found."""
    recipes = plan.variants | plan.experiments
    inputs = {
        label: SimpleNamespace(settings=run.settings, parameters=run.parameters, time=run.time)
        for label, run in runs.items()
        if not callable(recipes[label])
    }

    def needs_results(claim):
        try:
            claim.measure(inputs)
        except (AttributeError, KeyError):
            return True
        return False

    assert [phrase for phrase, claim in plan.claims.items() if not needs_results(claim)] == []


@slow
def test_its_recording_is_not_stale(lesson, plan, runs):
    assert why_stale(lesson, replay_of(plan, runs), plan.repeatable_until) is None, "Run `make recordings`."


@slow
def test_it_holds_under_another_cpus_rounding(lesson, plan, monkeypatch):
    """Gravity and masses that are off in their last bits stand in for that. A lesson's own loop is out of reach."""
    if any(map(callable, (plan.variants | plan.experiments).values())):
        pytest.skip("it compares with a loop of its own")
    build_model = session.build_model

    def nudged(request, episode):
        built = build_model(request, episode)
        for array in (built.model.gravity, built.model.body_mass):
            array.assign(array.numpy() * np.float32(1 + 3e-7))
        return built

    monkeypatch.setattr(session, "build_model", nudged)
    runs = plan.run_all()
    assert failures(plan, runs) == []
    assert disagreement(lesson.recording(), replay_of(plan, runs), plan.repeatable_until) is None


@slow
def test_it_is_held_to_theory_and_charts_it(plan):
    assert len(plan.claims) >= 2
    assert any(claim.theory is not None for claim in plan.claims.values())
    assert any(metric.analytic is not None for metric in plan.metrics.values())


@slow
def test_each_number_in_its_prose_is_claimed_or_is_a_value_in_its_code(lesson, plan):
    prose = lesson.text.partition("\n")[2]
    for phrase in sorted(plan.claims, key=len, reverse=True):
        prose = pattern_of(phrase).sub("", prose)
    prose = re.sub(r"(?s)```.*?```|\$\$.*?\$\$|\$.*?\$|`.*?`|<code>.*?</code>|\]\(.*?\)", "", prose)
    code = re.sub(r"(?ms)^(lesson\.)?claim\(.*?\)$|\"[^\n]*?\"", "", lesson.code)
    inputs = [abs(float(number)) for number in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?:e[-+]?\d+)?", code)]
    for number in NUMBER.finditer(prose):
        unit = re.match(r"\s*(%|\w*)", prose[number.end() :])[1]
        value = abs(float(decimal_of(number[0])))
        assert np.isclose(inputs, value / UNITS.get(unit, 1), atol=0).any(), prose[number.start() - 30 : number.end()]


def test_it_has_the_usual_parts(lesson):
    assert re.fullmatch(rf"{lesson.number} · \S.*", lesson.title)
    headings = re.findall(r"^##+ (.+)", lesson.text, re.MULTILINE)
    assert headings[:7] == [
        "What to look at", "Key parameter", "Try changing", "Concept", "What it is", "In this scene", "Considerations",
    ]  # fmt: skip
    assert re.findall(r"\*\*(Cost|Accuracy|Interactions|Use it when)", lesson.text) == [
        "Cost", "Accuracy", "Interactions", "Use it when",
    ]  # fmt: skip
    assert lesson.symptoms
    for part in ("<details><summary>", "$$", "```python", ".py)", "lesson.explore(", "lesson.check()"):
        assert part in lesson.source


@slow
def test_its_plain_newton_code_runs(lesson):
    """It may take for granted the imports, and a `builder` with a ground and one box."""
    names = {"newton": newton, "np": np, "wp": wp, "builder": boxes_builder([(0, 0, 1)])}
    for block in re.findall(r"(?s)```python\n(.*?)```", lesson.text):
        exec(block, names)
    assert (names.get("model") or names["builder"].finalize()).body_count


@slow
def test_its_notebook_runs_from_top_to_bottom_beside_a_users_solver_module(lesson, plan, tmp_path):
    (tmp_path / "solver.py").write_text("raise RuntimeError('the user\\'s own module')")
    if "from replay import" not in lesson.code:
        (tmp_path / "replay.py").write_text("raise RuntimeError('the user\\'s own module')")
    notebook = nbclient.execute(notebook_of(lesson), cwd=str(tmp_path), timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = {kind for output in outputs for kind in output.get("data", {})}
    assert {"application/javascript", "application/vnd.jupyter.widget-view+json"} <= kinds
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert re.findall(r"^(ok|FAILED) ", printed, re.MULTILINE) == ["ok"] * len(plan.claims)
