"""Damaged visuals, in a replay that Python or a page reads, and in a scene's file."""

import json

import pytest

import steelviz as sv
from steelviz_replay.reader import parse_replay
from tests.faults.mutation import mutated, outcome_of, seeds
from tests.faults.replays import bare
from tests.faults.test_browser_reader import check_one, reader  # noqa: F401
from tests.player.test_visuals_drawn import HERE, PAINT, PAINTED, SHEET

BALLS = {"b": 0, "t": 3, "s": [0.1, 0, 0], "x": HERE, "c": "#102030", "opacity": 0.5, "roughness": 0.2, "metalness": 1}


def damaged(chance, **more):
    """The list of visuals, the keys of their meshes and textures, and what was done."""
    whole = {"visuals": [PAINTED.model_dump(), BALLS | more]}
    whole |= {"meshes": {SHEET.key: SHEET.model_dump()}, "textures": {PAINT.key: PAINT.model_dump()}}
    parts, changes = mutated(whole, chance)
    parts = parts if isinstance(parts, dict) else whole
    return parts.pop("visuals", []), parts, changes


def damaged_replay(chance):
    (visuals, assets, changes), replay = damaged(chance, w=0, n=2, d=1), bare()
    replay["variants"][0]["visuals"] = visuals
    return json.dumps(assets | replay), changes


def test_python_refuses_a_replay_or_reads_all_its_visuals():
    opened = []
    for text, changes in map(damaged_replay, seeds(200)):
        if replay := outcome_of(lambda text=text: parse_replay(text, "it"), changes):
            assert parse_replay(replay.to_json(), "it").variants[0].visuals == replay.variants[0].visuals
        opened.append(replay is not None)
    assert len(opened) / 20 < sum(opened) < len(opened)


@pytest.mark.slow
def test_a_page_opens_the_visuals_that_python_opens_and_then_plays(reader):  # noqa: F811
    replays = enumerate(map(damaged_replay, seeds(60)))
    accepted = [check_one(reader, text.encode(), changes, play=trial % 10 == 0) for trial, (text, changes) in replays]
    assert 0 < sum(accepted) < len(accepted)


def test_a_scene_is_refused_or_can_be_saved_again():
    (scene := sv.Scene()).add_box("box", (1, 1, 1))
    opened = []
    for visuals, assets, changes in map(damaged, seeds(200)):
        document = assets | scene.to_dict() | {"visuals": visuals}
        if again := outcome_of(lambda document=document: sv.Scene.from_dict(document), changes):
            assert sv.Scene.from_dict(again.to_dict()).to_dict() == again.to_dict()
        opened.append(again is not None)
    assert len(opened) / 20 < sum(opened) < len(opened)
