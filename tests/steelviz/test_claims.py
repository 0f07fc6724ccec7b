"""What a claim's words allow, and how a notebook opens."""

import pytest

import steelviz as sv
from steelviz.course.catalog import all_lessons, find_lesson
from steelviz.course.topics import symptom_words
from steelviz.course.ways_in import first_lesson
from steelviz.lessons.claims import Claim
from steelviz.lessons.links import treating
from steelviz.lessons.notebooks import notebook_of
from steelviz_replay.errors import SteelvizError
from tests.support import one_box


@pytest.mark.parametrize(
    ("phrase", "meaning", "holds", "fails"),
    [
        ("never bounces", {}, 0, 1e-9),
        ("has no rows", {}, 0, 1),
        ("Twice as far", {}, 2.09, 2.11),
        ("half the creep", {}, 0.48, 0.47),
        ("at most one row", {}, 1, 2),
        ("more than four times", {}, 40, 3.9),
        ("one ball sinks 3.0 mm", {}, 3.04, 1),
        ("stays put", {"below": 1e-5}, 1e-6, 1e-4),
        ("crosses itself", {"above": 1}, 1, 0),
        ("is the same", {"equals": 0}, 0, 1e-12),
        ("is the same", {"equals": 0}, 0, float("nan")),
    ],
)
def test_a_claim_in_words_holds_and_fails(phrase, meaning, holds, fails):
    claim = Claim(phrase, lambda runs: runs["value"], **meaning)
    assert [claim.judge({"value": value}, f"It {phrase}.").problem is None for value in (holds, fails)] == [True, False]


@pytest.mark.parametrize(
    ("phrase", "meaning", "message"),
    [
        ("stays put", {}, "has 0 numbers"),
        ("no more than half", {}, "has 2 numbers"),
        ("sinks 3 mm", {"below": 4}, "says twice"),
        ("stays put", {"below": 1, "rel": 0.01}, "takes no rel"),
    ],
)
def test_a_claim_that_is_unclear_is_refused(phrase, meaning, message):
    with pytest.raises(SteelvizError, match=message):
        Claim(phrase, len, **meaning)


def test_a_question_about_a_chart_that_is_not_there_is_refused():
    with pytest.raises(SteelvizError, match="Did you mean 'energy'"):
        sv.Lesson(one_box(), seconds=1).question("Why?", chart="enrgy")


def test_each_symptoms_first_lesson_treats_it():
    firsts = {name: int(treating(name, all_lessons())[0].number) for name in symptom_words()}
    assert firsts == {name: first_lesson(name) for name in symptom_words()}


def test_a_notebook_folds_the_code_that_stands_above_its_picture():
    cell = notebook_of(find_lesson("15")).cells[1]
    assert (cell.metadata["jupyter"]["source_hidden"], len(cell.outputs)) == (True, 1)
