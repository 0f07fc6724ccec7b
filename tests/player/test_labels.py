"""The picture has most of the player, and no label lies on it or breaks inside a word."""

import pytest

import steelviz as sv
from steelviz_replay.format import Event
from tests.pictures import scrub_to
from tests.support import RECORDING_18

pytestmark = pytest.mark.slow

# The words that lie on a picture, run over two lines or are cut short, and the share of the player that is picture.
SURVEY = r"""host => {
    const pictures = [...host.shadowRoot.querySelectorAll(".view canvas")].map(each => each.getBoundingClientRect());
    const walker = document.createTreeWalker(host.shadowRoot.querySelector(".player"), NodeFilter.SHOW_TEXT);
    const found = { words: 0, covering: [], broken: [] };
    while (walker.nextNode()) {
        const { currentNode: node } = walker;
        if (!node.parentElement.checkVisibility({ visibilityProperty: true })) continue;
        for (const { 0: word, index } of node.data.matchAll(/\w+/g)) {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            const [box, ...more] = range.getClientRects();
            if (!box) continue;
            found.words++;
            const { right } = node.parentElement.getBoundingClientRect();
            if (more.length || box.right > right + 1) found.broken.push(word);
            const meets = each => ["left right", "top bottom"].map(sides => sides.split(" "))
                .every(([low, high]) => box[low] < each[high] && each[low] < box[high]);
            if (pictures.some(meets)) found.covering.push(word);
        }
    }
    const area = ({ width, height }) => width * height;
    const shown = pictures.reduce((sum, each) => sum + area(each), 0);
    return { ...found, share: shown / area(host.getBoundingClientRect()) };
}"""


def test_labels_stay_whole_and_off_the_picture_at_any_width(play, page):
    replay = sv.load(RECORDING_18)
    for variant, cap in zip(replay.variants, ("unbounded", "0.2 m/s"), strict=True):
        variant.label = f"max_depenetration_velocity {cap}"
        variant.events = [Event(time=0.3, label="'top' is thrown out of its overlap at 3.5 m/s", body=2)]
    player = play(replay)
    for width, least_share in ((1100, 0.55), (360, 0.38)):
        page.set_viewport_size({"width": width, "height": 900})
        scrub_to(player, 0.3)
        found = player.evaluate(SURVEY)
        assert (found["covering"], found["broken"]) == ([], [])
        assert found["words"] > 30
        assert found["share"] > least_share
    assert not player.get_by_role("button", name="Contacts").is_visible()
    player.get_by_role("button", name="Layers").click()
    assert player.get_by_role("button", name="Contacts").is_visible()


def test_the_legend_sets_a_value_apart_from_its_label(play):
    value = play(sv.load(RECORDING_18)).locator(".legend b").first
    frame = value.evaluate("each => getComputedStyle(each).borderLeftWidth")
    assert (frame, value.locator("..").locator(".name").inner_text()) == ("1px", "unbounded (default)")
