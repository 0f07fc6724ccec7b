"""The reader of files that are dropped on a page, held against Python's, and the player on what it lets through."""

import base64
import json
import zlib

import numpy as np
import pytest

from steelviz.player.embed import bundle
from steelviz_replay.files import decode_text
from steelviz_replay.reader import parse_replay
from steelviz_replay.states import deflated
from tests.faults.mutation import outcome_of, seeds
from tests.faults.oversized import REPLAYS
from tests.faults.replays import bare, damaged_replay, packed, recorded

pytestmark = pytest.mark.slow

READ = """async content => {
    const file = new File([await (await fetch(`data:;base64,${content}`)).blob()], "dropped.json");
    return steelviz.readReplayFile(file).then(json => void (window.json = json), error => error.message);
}"""
PLAY = """async () => {
    const player = new steelviz.Player(document.body, json);
    const drawn = () => new Promise((done, fail) => {
        player.onChange = done;
        window.onerror = message => fail(new Error(message));
    });
    const frame = document.querySelector(".steelviz-player").shadowRoot.querySelector(".player");
    await drawn();
    for (const key of ["1", "2", "3", "4", "6", "7", "8", "b", "t", "o", "End", "ArrowLeft"])
        frame.dispatchEvent(new KeyboardEvent("keydown", { key }));
    for (const tab of frame.querySelectorAll(".tabs button")) await tab.click();
    await drawn();
    player.dispose();
}"""
# A field that the reader let through unchecked would show as one of JavaScript's own complaints.
OURS = (
    "dropped.json cannot be played: '",
    "dropped.json cannot be played: a table",
    "dropped.json is",
    "dropped.json has",
)


@pytest.fixture(scope="module")
def reader(browser):
    """Not the usual page, whose tests fail on what three.js logs about a shape that is not finite."""
    page = browser.new_page(viewport={"width": 320, "height": 400}, reduced_motion="reduce")
    page.add_script_tag(content=bundle("player.js"))
    yield page
    page.close()


def refusal(page, content):
    return page.evaluate(READ, base64.b64encode(content).decode())


def check_one(page, content, changes, *, play):
    """Whether the browser accepts it."""
    message = refusal(page, content)
    if message is None:
        if play:
            outcome_of(lambda: page.evaluate(PLAY), changes)
        return True
    assert message.startswith(OURS), (message, changes)
    in_python = outcome_of(lambda: parse_replay(decode_text(content, errors="replace"), "dropped.json"), changes)
    assert in_python is None, (message, changes)
    return False


def test_fuzzed_replays_open_wherever_python_opens_them_and_then_play(reader):
    accepted = [
        check_one(reader, *damaged_replay(chance), play=trial % 10 == 0) for trial, chance in enumerate(seeds(150))
    ]
    assert len(accepted) / 5 < sum(accepted) < len(accepted)


@pytest.mark.parametrize("name", REPLAYS)
def test_a_replay_past_the_limits_is_refused(reader, name):
    assert refusal(reader, REPLAYS[name][0]().encode()).startswith(OURS)


def test_a_label_that_looks_like_a_bare_nan_stays_as_it_is(reader):
    replay, label = bare(), 'error": NaN, or Infinity'
    replay["variants"][0] |= {"label": label, "body_masses": [1.0, float("nan"), float("-inf")]}
    assert refusal(reader, json.dumps(replay).encode()) is None
    assert reader.evaluate("[json.variants[0].label, json.variants[0].body_masses]") == [label, [1, None, None]]


@pytest.mark.parametrize("level", [0, 3])
def test_a_table_of_many_pieces_unpacks_whole(reader, level):
    replay, samples = recorded(), 4000
    table = np.random.default_rng(0).random((samples, 1, 18), np.float32)
    table[-1, 0, :3] = (1, 2, 3)
    stored = zlib.compress(zlib.decompress(base64.b64decode(deflated(table))), level)
    replay["variants"][0]["states"] = {
        "time": packed(np.arange(samples) / 240),
        "bodies": base64.b64encode(stored).decode(),
        "contact_counts": [0] * samples,
        "contacts": deflated(np.zeros((0, 10))),
    }
    assert refusal(reader, json.dumps(replay).encode()) is None
    reader.evaluate("() => { window.player = new steelviz.Player(document.body, json); player.pauseAt(99); }")
    reader.get_by_role("button", name="View").click()  # The page is narrow, so its buttons are folded away.
    reader.get_by_role("button", name="Bodies").click()
    reader.get_by_role("treeitem", name="box").click()
    reader.get_by_role("cell", name="1, 2, 3").wait_for()
    reader.evaluate("player.dispose()")
