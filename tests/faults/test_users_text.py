"""Users' text stays text. What the player and the site do with it in a browser is tested with those."""

import csv
import io
import json
from html.parser import HTMLParser
from pathlib import PurePath

import pytest

import steelviz as sv
from steelviz.notebook.outputs import Output
from steelviz.pictures.tables import csv_text
from steelviz.player.embed import html_page
from steelviz_replay.reader import parse_replay
from steelviz_solver.engines.registry import runnable_engines
from tests.faults.replays import recorded
from tests.support import HOSTILE


def with_text(text):
    """A replay that has `text` wherever it can have a user's."""
    replay = recorded() | dict.fromkeys(("script", "gpu", "newton_version", "warp_version"), text)
    (run,) = replay["variants"]
    run |= {"label": text, "scene": text, "notes": [text], "body_names": [text], "parameters": {text: text}}
    run |= {"metric": [{text: 1.0}] * 4, "units": {text: text}, "events": [{"time": 0, "label": text}]}
    return parse_replay(json.dumps(replay), "texts")


def markup_of(page):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, [name for name, _ in attributes]))
    parser.feed(page)
    return tags


@pytest.mark.parametrize("text", [HOSTILE, '"><b title="', "<!--<script>"])
def test_a_page_has_the_same_markup_whatever_the_text(text):
    assert markup_of(html_page(with_text(text), text)) == markup_of(html_page(with_text("plain"), "plain"))


@pytest.mark.parametrize("text", [HOSTILE, '"><b title="', "<!--<script>"])
def test_a_notebooks_output_has_the_same_markup_whatever_the_text(text):
    hostile, plain = (Output.of(with_text(each)).mime_bundle(carries_player=False) for each in (text, "plain"))
    assert markup_of(hostile["text/html"]) == markup_of(plain["text/html"])


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_cell_of_a_table_is_a_formula_however_a_spreadsheet_splits_it(delimiter):
    texts = ["=1+1", " +1", "-1", "@SUM(1)", "\t=1", "a;=1+1", 'a;"=1', "a\n=1", "a\r\n=1", PurePath("=1")]
    table = csv_text([["first", text] for text in texts])
    cells = [cell for row in csv.reader(io.StringIO(table, newline=""), delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []


def test_a_table_leaves_numbers_and_ordinary_text_alone():
    assert csv_text([[-1, -0.5, None, True, "a=b; c-d é"]]) == "-1,-0.5,,True,a=b; c-d é\r\n"


@pytest.mark.parametrize("kind", [each.settings for each in runnable_engines().values()], ids=runnable_engines())
def test_no_setting_takes_free_text_so_none_reaches_generated_code(kind):
    for key in [*kind.declarations(), "engine"]:
        with pytest.raises(sv.SteelvizError):
            kind(**{key: '"); import os #'})


def test_half_a_character_is_replaced_and_whole_ones_are_kept():
    label = with_text("caf\udce9 😀 \\ud800").variants[0].label  # As from a file name in Latin-1.
    assert label == "caf\ufffd 😀 \\ud800"
