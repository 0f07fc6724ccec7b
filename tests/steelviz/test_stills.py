"""What a still or a video shows, and from where. The replays are written by hand, so nothing is simulated."""

import av
import numpy as np
import pytest
from PIL import Image
from pytest import approx

import steelviz as sv
from steelviz.pictures.camera import Viewpoint
from steelviz.pictures.sheet import Sheet
from steelviz_replay.format import Event, Replay, Shape, Variant
from steelviz_replay.visual_assets import Texture, Triangles, VisualMesh
from steelviz_replay.visuals import Visual
from tests.pictures import coloured

ORIGIN = [0.0, 0, 0, 0, 0, 0, 1]
GROUND = Shape(b=-1, t=1, s=[0.0, 0.0], x=ORIGIN)
RED, GREEN, BLUE = "#ff0000", "#00ff00", "#0000ff"
TIMES = np.arange(31) / 30


def balls(*paths, label="run", colors=(RED, GREEN, BLUE), worlds=False, **more):
    """Of radius 0.1 m, for a second. A path is x, y and z, each a number or one for each frame."""
    poses = np.tile(np.float32(ORIGIN), (len(TIMES), len(paths), 1))
    for body, path in enumerate(paths):
        poses[:, body, :3] = np.column_stack(np.broadcast_arrays(*path, TIMES)[:3])
    shapes = [Shape(b=b, t=3, s=[0.1], x=ORIGIN, c=colors[b], w=b if worlds else None) for b in range(len(paths))]
    sizes = {"fps": 30, "bodies": len(paths), "frames": len(TIMES), "metric": [{}] * len(TIMES), "wall_s": 0}
    names = [f"robot/ball{body}" for body in range(len(paths))]
    parts = {"poses": poses, "shapes": [GROUND, *shapes], "body_names": names} | more
    return Variant(label=label, ghost=False, overflow=False, **sizes, **parts)


def replay_of(*variants):
    unknown = dict.fromkeys(("script", "script_sha256", "newton_version", "warp_version", "gpu"), "")
    return Replay(fps=30, variants=list(variants), **unknown)


@pytest.fixture
def still(tmp_path):
    def draw(*variants, **options):
        with Image.open(sv.export(replay_of(*variants), tmp_path / "still.png", width=400, **options)) as image:
            return np.asarray(image).astype(int)

    return draw


def where(picture, color):
    """The rows and the columns that are mostly red, green or blue."""
    channel = (RED, GREEN, BLUE).index(color)
    return np.nonzero(picture[..., channel] > 2 * np.delete(picture, channel, axis=-1).max(axis=-1) + 20)


def middle(picture, color):
    return np.mean(where(picture, color), axis=1)


def diameter(picture, color):
    return np.sqrt(4 * len(where(picture, color)[0]) / np.pi)


def moment_of(*variants):
    return Sheet(replay_of(*variants), 64, Viewpoint(), is_still=True).time


def frames_of(path):
    with av.open(str(path)) as container:
        return [(each.time, each.to_ndarray(format="rgb24").astype(int)) for each in container.decode(video=0)]


def test_a_still_picks_a_telling_moment():
    hop, rest = (0, 0, 0.1 + 0.3 * (np.abs(TIMES - 0.8) < 0.01)), (0, 0, 0.1)
    fault = [Event(time=0.2, label="sinks")]
    assert moment_of(balls(hop)) == approx(0.8)
    assert moment_of(balls(hop, events=fault)) == approx(0.2)
    assert moment_of(balls(hop, events=fault), balls(rest)) == approx(0.8)
    turning = balls(rest)
    turning.poses[15, 0, 3:] = (0, 0, 1, 0)
    assert moment_of(turning) == approx(0.5)
    lost = balls((0, 0, np.where(TIMES < 0.59, 0.1, np.nan)), events=[Event(time=0.6, label="blew up")])
    assert moment_of(lost) == approx(17 / 30)


def test_the_action_fills_the_picture(still):
    assert diameter(still(balls((0, 0, 0.1))), RED) > 0.7 * 200
    assert diameter(still(balls((30 * TIMES, 0, 0.1)), time=0.5), RED) > 0.15 * 200  # Its path is 150 times its size.


def test_worlds_that_are_spaced_apart_stay_where_they_are(still):
    spaced = still(balls((0, 0, 0.1), (0.3, 0, 0.1), (0.9, 0, 0.1), worlds=True), camera="top")
    red, green, blue = (middle(spaced, color) for color in (RED, GREEN, BLUE))
    assert (blue - red) == approx(3 * (green - red), abs=2)
    assert (blue - red) / diameter(spaced, GREEN) == approx((0, 0.9 / 0.2), abs=0.15)
    stacked = still(balls(*[(0, 0, 0.1)] * 3, worlds=True), camera="top")
    assert diameter(stacked, RED) == approx(diameter(stacked, BLUE), rel=0.05)


def test_one_world_that_flies_off_does_not_shrink_the_others(still):
    def crowd(height):
        return balls(*[(0, 0, 0.1)] * 24, (0, 0, 0.1 + height * TIMES), colors=[RED] * 25, worlds=True)

    calm, wild = (len(where(still(crowd(height), time=0), RED)[0]) for height in (0, 8))
    assert wild == approx(calm, rel=0.05)


@pytest.mark.parametrize(
    ("camera", "x_points", "y_points"),
    [
        ("top", (0, 1), (-1, 0)),
        ("Side", (0, 1), None),
        ("front", None, (0, 1)),
        ({"azimuth": 90, "elevation": 30}, (0, -1), (1, 0)),
        ({"position": (0, 0, 9), "target": (0, 0, 0)}, (0, 1), (-1, 0)),
    ],
)
def test_a_camera_looks_from_where_it_is_told(still, camera, x_points, y_points):
    for offset, expected in (((1, 0), x_points), ((0, 1), y_points)):
        if expected:
            picture = still(balls((0, 0, 0.1), (*offset, 0.1)), camera=camera)
            step = middle(picture, GREEN) - middle(picture, RED)
            assert step / np.linalg.norm(step) == approx(expected, abs=0.02)


def test_zoom_scales_the_picture_about_the_target(still):
    pair = balls((0, 0, 0.1), (1, 0, 0.1))
    plain, close = (still(pair, camera={"target": (1, 0, 0.1), "zoom": zoom}) for zoom in (1, 2))
    assert diameter(close, GREEN) == approx(2 * diameter(plain, GREEN), rel=0.03)
    assert middle(close, GREEN) == approx(middle(plain, GREEN), abs=1)
    assert middle(close, GREEN)[1] == approx(199.5, abs=1)


@pytest.mark.parametrize("label", ["short", "a label of many words that needs more than one line " * 3, "x" * 150])
def test_labels_never_cover_the_motion(still, label):
    picture = still(*[balls((0, 0, 0.1), label=label)] * 2, camera={"zoom": 3})  # The ball fills its view.
    is_ink = (picture.max(axis=-1) < 130) & (np.ptp(picture, axis=-1) < 30)
    assert np.flatnonzero(is_ink.any(axis=1)).max() < where(picture, RED)[0].min() <= 0.35 * 200


def test_visuals_are_drawn_in_place_of_the_shapes_that_they_hide(still):
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)
    mesh = VisualMesh.of(Triangles(square, np.array([(0, 1, 2), (0, 2, 3)]), (square[:, :2] + 1) / 2))
    quarters = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]).repeat(16, 0).repeat(16, 1)
    texture = Texture.of(Image.fromarray(quarters), 32)
    painted = Visual(b=0, t=8, s=[0.05] * 3, x=ORIGIN, m=mesh.key, tx=texture.key).bound(mesh, texture)
    hidden = [Shape(b=0, t=3, s=[0.1], x=ORIGIN, c=RED, hidden=True)]
    picture = still(balls((0, 0, 0.1), shapes=hidden, visuals=[painted]), camera="top")
    red, green, blue = (middle(picture, color) for color in (RED, GREEN, BLUE))
    assert np.array([green - red, blue - red]) == approx(np.array([(0, 80), (80, 0)]), abs=6)


def test_variants_of_one_robot_can_be_told_apart(still):
    grey = balls((0, 0, 0.1), shapes=[], visuals=[Visual(b=0, t=7, s=[0.1] * 3, x=ORIGIN, c="#808080")])
    assert np.ptp(still(grey)[110, 200]) < 3
    first, second = still(grey, grey)[110, [100, 300]]
    assert first[0] > first[2] + 30
    assert second[2] > second[0] + 30


def test_an_mp4_plays_the_motion_in_its_colours_and_at_its_speed(tmp_path):
    replay = replay_of(balls((TIMES, 0, 0.1), colors=[BLUE]))
    frames = frames_of(sv.export(replay, tmp_path / "clip.MP4", width=250, speed=0.5, camera="top"))
    times, columns = np.array([(time, middle(picture[20:], BLUE)[1]) for time, picture in frames]).T
    assert times == approx(np.arange(61) / 30)
    assert np.diff(columns) == approx(diameter(frames[30][1], BLUE) / 0.2 / 60, abs=0.8)  # Between frames too.
    assert frames[0][1][2, 120] == approx((0xF1, 0xF3, 0xF6), abs=3)
    content = (tmp_path / "clip.MP4").read_bytes()
    assert 0 < content.index(b"avc1") < content.index(b"moov") < content.index(b"mdat")


def test_the_command_writes_a_video_that_follows_a_body(cli, tmp_path):
    replay_of(balls((5 * TIMES, 0, 0.1), (0, 0.3, 0.1))).save("walk.json")
    flags = ("--width", 200, "--speed", 4, "--camera", "target=ball0", "--camera", "Azimuth=-90")
    assert cli("export", "walk.json", "walk.mp4", *flags).status == 0
    pictures = [picture for _, picture in frames_of(tmp_path / "walk.mp4")]
    assert [middle(each[20:], RED)[1] for each in pictures] == approx([99.5] * 9, abs=1.5)
    assert diameter(pictures[-1], RED) > 40
    assert not coloured(pictures[-1][25:, :50]).any()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.png", {"camera": "fornt"}, "Did you mean 'front'"),
        ("a.png", {"camera": (1, 2)}, "camera must be one of"),
        ("a.png", {"camera": {"azimut": 3}}, "Did you mean 'azimuth'"),
        ("a.png", {"camera": {"zoom": float("nan")}}, "zoom must be a number from"),
        ("a.png", {"camera": {"position": (1, 2)}}, "three numbers"),
        ("a.png", {"camera": {"position": (1, 2, 3), "elevation": 3}}, "Leave out azimuth and elevation"),
        ("a.png", {"camera": {"position": (1, 2, 3), "target": (1, 2, 3)}}, "Move one of the two"),
        ("a.gif", {"camera": {"target": "bal0"}}, "Did you mean 'ball0'"),
        ("a.html", {"camera": "top"}, "no effect"),
        ("a.mp4", {"width": 301}, "must be even"),
        ("a.mp4", {"time": 0.1}, "no effect"),
    ],
)
def test_bad_requests_are_refused(name, options, message, tmp_path):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.export(replay_of(balls((0, 0, 0.1))), tmp_path / name, **options)
    assert not (tmp_path / name).exists()
