"""What holds for every lesson. `pytest tests/tutorials -k 18_` tests one."""

import os
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import nbclient
import newton
import numpy as np
import pytest
import warp as wp
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.plain_newton import boxes_builder
from steelviz.course.catalog import all_lessons
from steelviz.lessons.claims import NUMBER, decimal_of, pattern_of
from steelviz.lessons.lesson import plan_of
from steelviz.lessons.notebooks import notebook_of
from steelviz.lessons.recordings import disagreement, why_stale
from steelviz.site.grid_layout import layout_of
from steelviz.site.grids import budget_of, described
from steelviz.site.pages import GridOnPage, Outputs, lesson_page
from steelviz_replay.errors import SteelvizError
from steelviz_solver.settings import Settings
from tests.support import ROOT
from tests.tutorials.slider_runs import SliderRuns
from tests.tutorials.unnoticed import UNNOTICED

slow = pytest.mark.slow
# How many of a unit make the SI unit in which the code has the value.
UNITS = {"cm": 100, "mm": 1000, "ms": 1000, "µm": 1e6, "g": 1000, "%": 100}
GREEK = re.compile(
    r"(?i)\\(?:var)?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|"
    r"rho|sigma|tau|phi|chi|psi|omega|ell)"
)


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
            if (name := name_of(recipe)) not in made:
                made[name] = replace(plan, variants={label: recipe}, experiments={}).run_all()[label]
            changed = runs | {label: made[name]}
        except SteelvizError:
            return True  # The run's other settings need this one.
        if inputs_of(changed[label]) == inputs_of(runs[label]):
            return True  # It only spells out the default.
        with np.errstate(all="ignore"):
            return bool(failures(plan, changed)) or (label in plan.variants and is_unlike_the_recording(changed))

    def is_unlike_the_recording(runs):
        return disagreement(recording, replay_of(plan, runs), plan.repeatable_until) is not None

    def name_of(recipe):
        return repr(sorted(recipe.items()))

    assert failures(plan, runs) == [], "Otherwise every setting would seem to be missed."
    recording = lesson.recording()
    assert not is_unlike_the_recording(runs)
    recipes = {label: each for label, each in (plan.variants | plan.experiments).items() if not callable(each)}
    made = {name_of(recipe): runs[label] for label, recipe in recipes.items()}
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


def test_it_opens_on_its_picture(lesson):
    introduction, code = lesson.notebook().cells[:2]
    assert len(introduction.source) <= 700
    assert code.source.endswith("lesson.show()")


def test_its_text_speaks_of_no_cells(lesson):
    """It is on the site too, which has none."""
    assert re.findall(r"(?i)\b(?:run the cells?|(?:next|this|new|last) cell|cell (?:above|below))\b", lesson.text) == []


def symbols_in(markdown):
    formulas = " ".join(re.findall(r"(?s)\$\$.*?\$\$|\$.*?\$", re.sub(r"(?s)```.*?```|`.*?`", "", markdown)))
    bare = re.sub(r"\\(?:text|mathrm|operatorname)\{.*?\}", "{}", formulas)
    bare = re.sub(r"_(?:\{[^{}]*\}|\w)", "", bare)
    return {name for name in re.findall(r"\\[A-Za-z]+|[A-Za-z]", bare) if len(name) == 1 or GREEK.fullmatch(name)}


def test_its_symbols_are_in_the_glossary(lesson):
    listed = symbols_in((ROOT / "site" / "glossary.md").read_text("utf-8").partition("## Symbols")[2])
    assert symbols_in(lesson.text) - listed == set()


@pytest.fixture(scope="module")
def sliders(lesson, plan, runs):
    return [SliderRuns(plan, each, budget_of(lesson, plan), runs) for each in plan.explorations]


@slow
def test_each_question_on_its_page_sets_the_sliders_to_runs_that_the_site_has(lesson, plan):
    budget, outputs = budget_of(lesson, plan), Outputs()
    for exploration in plan.explorations:
        layout = layout_of(plan, exploration, budget)
        grid = described(plan, exploration, layout, budget)
        outputs.grids.append(GridOnPage("", grid, exploration.questions))
        assert set(layout.stops) >= set(exploration.keys)
        assert min(map(len, layout.stops.values())) >= 2
        assert set(grid["cells"]) >= set(layout.neighbours(layout.start))
        for question, on_page in zip(exploration.questions, grid["questions"], strict=True):
            for values, cell in zip(question.tries, on_page["cells"], strict=True):
                assert cell in grid["cells"]
                assert Settings.flatten(layout.values(cell), values) == layout.values(cell)
    section = lesson_page(lesson, lesson.recording(), outputs).partition("## Try changing")[2].partition("\n## ")[0]
    asked = sum(len(each.questions) for each in plan.explorations)
    assert "<details>" not in section, "Give it a lesson.question(...) that quotes it."
    assert len(set(re.findall(r'data-question="(.*?)"', section))) == asked >= 2


@slow
def test_the_chart_shows_the_answer_to_each_question(plan, sliders):
    def is_shown(runs, question, cells):
        chart = question.chart or plan.charted[0].name
        cells = [runs.layout.start, *cells] if len(cells) == 1 else cells
        if len(set(cells)) == 1:
            return question.chart is not None  # It asks only for a look at that chart.
        if question.same:
            return runs.chart_difference(cells, chart) <= 0.02
        return runs.charts_differ(cells, chart)

    assert [
        question.text
        for runs in sliders
        for question, cells in zip(runs.exploration.questions, runs.layout.answers, strict=True)
        if not is_shown(runs, question, cells)
    ] == []


@slow
def test_no_slider_is_dead_from_where_it_starts(sliders):
    """Unless a question's answer is that it changes nothing."""
    dead = []
    for runs in sliders:
        layout, questions = runs.layout, runs.exploration.questions
        excused = {key for question in questions if question.same for each in question.tries for key in each}
        for slider, key in enumerate(layout.stops):
            cells = [cell for cell in layout.neighbours(layout.start) if cell[slider] != layout.start[slider]]
            cells.sort(key=lambda cell: runs.known(cell) is None)
            if key not in excused and not any(map(runs.differs_from_start, cells)):
                dead.append(key)
    assert dead == []


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all lessons, because starting it takes longer than most of them."""
    home = beside_a_users_modules(tmp_path_factory.mktemp("kernel"), "solver", "replay")
    folders = ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "STEELVIZ_CACHE")
    client = nbclient.NotebookClient(new_notebook(), timeout=600, kernel_name="python3")
    with client.setup_kernel(cwd=str(home), env=os.environ | {name: str(home / name) for name in folders}):
        source = Path(__file__).with_name("in_the_kernel.py").read_text("utf-8")
        code = (
            f"import builtins, types\nbuiltins.watcher = types.ModuleType('watcher')\nexec({source!r}, vars(watcher))"
        )
        executed(client, [new_code_cell(code)])
        yield client


def beside_a_users_modules(folder, *names):
    for name in names:
        (folder / f"{name}.py").write_text("raise RuntimeError('the module of a user')")
    return folder


def executed(client, cells):
    client.nb = new_notebook(cells=cells)
    client.reset_execution_trackers()
    return [client.execute_cell(cell, index) for index, cell in enumerate(client.nb.cells)]


@slow
def test_its_notebook_runs_and_its_questions_click_under_another_cpus_rounding(lesson, plan, kernel, tmp_path):
    """Beside a user's own solver.py. A lesson that compares with a loop of its own keeps this CPU's rounding."""
    beside_a_users_modules(tmp_path, "solver", *([] if "from replay import" in lesson.code else ["replay"]))
    is_nudged = not any(map(callable, (plan.variants | plan.experiments).values()))
    cells = [new_code_cell(f"%reset -f\nwatcher.begin({str(tmp_path)!r}, is_nudged={is_nudged})")]
    for cell in (cell for cell in notebook_of(lesson).cells if cell.cell_type == "code"):
        cells += [cell, new_code_cell("watcher.click_questions()")] if "lesson.explore(" in cell.source else [cell]
    cells.append(new_code_cell(f"watcher.compare_with_recording(lesson, {str(lesson.recording_path)!r})"))
    cells = executed(kernel, cells)
    outputs = [output for cell in cells for output in cell.outputs]
    kinds = {kind for output in outputs for kind in output.get("data", {})}
    assert {"application/javascript", "application/vnd.jupyter.widget-view+json"} <= kinds
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert re.findall(r"^(?:ok|FAILED.*)(?= |$)", printed, re.MULTILINE) == ["ok"] * len(plan.claims)
    tries = sum(len(question.tries) for each in plan.explorations for question in each.questions)
    assert len(re.findall(r"^clicked ", printed, re.MULTILINE)) == tries
    on_the_site = re.compile(r"lesson\.(show|explore|report|check)\(|watcher\.")
    assert [cell.source for cell in cells if cell.outputs and not on_the_site.search(cell.source)] == []
    reports = [cell for cell in cells if "lesson.report(" in cell.source]
    assert all(any("data" in output for output in cell.outputs) for cell in reports)
