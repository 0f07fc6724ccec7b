"""A damaged replay is refused in our own words, or else everything that takes a replay can take it."""

import json

import pytest

import steelviz as sv
from steelviz_replay.summary import report, summary_document
from tests.faults.mutation import outcome_of, seeds
from tests.faults.replays import damaged_replay


def opened(chance, folder):
    content, changes = damaged_replay(chance)
    (folder / "damaged.json").write_bytes(content)
    return outcome_of(lambda: sv.load(folder / "damaged.json"), changes), changes


def read_and_report(replay, folder):
    assert sv.load(replay.save(folder / "again.json")).to_json() == replay.to_json()
    report(replay, None)
    json.dumps(summary_document(replay), allow_nan=False)
    diagnosis = sv.doctor(replay)
    json.dumps(diagnosis.to_dict(), allow_nan=False)
    repr(diagnosis).encode()
    sv.export(diagnosis, folder / "table.csv")


def draw(replay, folder):
    sv.export(replay, folder / "page.html")
    outcome_of(lambda: sv.export(replay, folder / "motion.gif", width=64, speed=4), "a GIF")


@pytest.mark.slow
@pytest.mark.parametrize(("use", "trials"), [(read_and_report, 200), (draw, 40)])
def test_fuzzed_replays_are_refused_or_can_be_used(use, trials, tmp_path):
    replays = [opened(chance, tmp_path) for chance in seeds(trials)]
    accepted = [(replay, changes) for replay, changes in replays if replay]
    assert len(replays) / 5 < len(accepted) < len(replays)
    for replay, changes in accepted:
        assert outcome_of(lambda replay=replay: use(replay, tmp_path) or True, changes), changes
