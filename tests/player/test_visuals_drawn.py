"""Visuals, in a real browser."""

import numpy as np
import pytest
from PIL import Image

from steelviz.player.payload import compact_json, replay_payload
from steelviz_replay.format import Shape, Variant
from steelviz_replay.provenance import new_replay
from steelviz_replay.visual_assets import Texture, Triangles, VisualMesh
from steelviz_replay.visuals import Visual
from steelviz_replay.worlds import opened_on
from tests.pictures import pixels

pytestmark = pytest.mark.slow
HERE = [0.0, 0, 0, 0, 0, 0, 1]
RED, GREEN, BLUE = range(3)
# An upright sheet that faces the camera, with a texture that is red above and blue below.
CORNERS = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
SHEET = VisualMesh.of(Triangles(np.insert(CORNERS - 0.5, 1, 0, axis=1), np.array([(0, 1, 2), (0, 2, 3)]), CORNERS))
PAINT = Texture.of(Image.fromarray(np.repeat(np.uint8([[(255, 0, 0)] * 32, [(0, 0, 255)] * 32]), 16, axis=0)), 32)
PAINTED = Visual(b=0, t=8, s=[1.0] * 3, x=HERE, m=SHEET.key, tx=PAINT.key, c="#ffffff").bound(SHEET, PAINT)


def variant(label, visuals, worlds=1, ghost=False):
    """Each world has a body, whose hidden collider is green and would cover its visuals."""
    own = [{"b": world, "w": world if worlds > 1 else None} for world in range(worlds)]
    shapes = [Shape(t=7, s=[0.5] * 3, x=HERE, c="#00ff00", hidden=True, **each) for each in own]
    rest = {"fps": 30, "bodies": worlds, "frames": 1, "metric": [{}], "wall_s": 0, "overflow": False}
    return Variant(label=label, ghost=ghost, poses=np.tile(HERE, worlds), shapes=shapes, visuals=visuals, **rest)


def replay_of(*variants):
    return new_replay(list(variants), fps=30, device_name="cpu")


def where(picture, part):
    return picture[..., part] > np.delete(picture, part, axis=-1).max(axis=-1) + 80


def test_a_texture_is_drawn_the_right_way_up_in_place_of_the_collider(play, page):
    player = play(replay_of(variant("run", [PAINTED])))
    has_red = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
        .some((value, at, all) => at % 4 === 0 && value > all[at + 2] + 80)"""
    page.wait_for_function(has_red, arg=player.locator(".view canvas").element_handle())
    red, green, blue = (where(pixels(player), part) for part in (RED, GREEN, BLUE))
    assert min(red.mean(), blue.mean()) > 0.02
    assert np.nonzero(red)[0].mean() < np.nonzero(blue)[0].mean()
    assert not green.any()


def test_a_grey_robot_is_grey_alone_and_takes_its_variants_colour_beside_another(play):
    grey = [Visual(b=0, t=3, s=[0.5, 0, 0], x=HERE, c="#505050")]

    def red_over_blue(player, view):
        picture = pixels(player, view)
        middle = picture[len(picture) // 2, picture.shape[1] // 2]
        return middle[RED] - middle[BLUE]

    assert abs(red_over_blue(play(replay_of(variant("one", grey))), 0)) < 12
    player = play(replay_of(variant("orange", grey), variant("blue", grey)))
    assert red_over_blue(player, 0) > 40
    assert red_over_blue(player, 1) < -40


def test_each_world_has_its_own_copies(play):
    ball = {"t": 3, "s": [0.5, 0, 0], "x": HERE, "d": 1}
    visuals = [Visual(b=0, w=0, n=2, c="#ff0000", **ball), Visual(b=2, w=2, n=2, c="#0000ff", **ball)]
    replay = replay_of(variant("run", visuals, worlds=4))
    for world, expected in {"all": [True, True], 1: [True, False], 3: [False, True]}.items():
        picture = pixels(play(opened_on(replay, world=world)))
        assert [where(picture, part).mean() > 0.01 for part in (RED, BLUE)] == expected


def test_variants_are_sent_the_same_mesh_colliders_once(play):
    corners = [0.0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1.125]
    hull = Shape(b=0, t=10, s=[1.0] * 3, x=HERE, c="#00ff00", v=corners, i=[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3])
    replay = replay_of(*(variant(label, []).model_copy(update={"shapes": [hull]}) for label in "ab"))
    assert compact_json(replay_payload(replay)).count("1.125") == 1
    player = play(replay)
    assert min(where(pixels(player, view), GREEN).mean() for view in (0, 1)) > 0.02
