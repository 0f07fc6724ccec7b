"""Figures, CSV, stills and GIFs."""

import csv

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image

import steelviz as sv
from steelviz.pictures.camera import Camera
from steelviz.pictures.meshes import primitive
from steelviz.pictures.pieces import Piece
from steelviz.pictures.raster import NUMBER_MASK, depth_buffer, rasterize
from tests.pictures import coloured, top_row
from tests.support import DT, OLD_REPLAYS, RECORDING_18, SAMPLES, G, one_box

matplotlib.use("agg")
HEIGHT = {"height (m)": lambda run: run.position("box")[:, 2]}


@pytest.fixture(scope="module")
def fall():
    return sv.simulate(one_box(pos=(0, 0, 1)), seconds=0.3)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def test_a_plot_has_every_step_units_and_theory(fall, tmp_path):
    (axes,) = sv.plot(fall, metrics=HEIGHT).axes
    assert axes.get_ylabel() == "height (m)"
    assert axes.lines[0].get_ydata() == pytest.approx(1 - G * fall.time * (fall.time + DT) / 2, abs=1e-5)
    replay = sv.load(RECORDING_18)
    replay.variants[0].label = r"_costs $5 or $\bad"
    figure = sv.plot(replay, "top_z")
    figure.savefig(tmp_path / "plot.png")
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()][::2] == [
        r"_costs $5 or $\bad",
        "theory",
    ]
    assert len(sv.plot(SAMPLES / "overlap.json").axes) == 2
    pyplot.close("all")


def test_csv_has_every_step_and_keeps_text_from_being_a_formula(fall, tmp_path):
    path = sv.export(sv.Comparison({'=1+1, "é"': fall}), tmp_path / "fall.CSV", metrics=HEIGHT)
    head, *rows = csv.reader(path.read_text("utf-8").splitlines())
    assert head == ["variant", "time (s)", "height (m)"]
    assert {row[0] for row in rows} == {'\'=1+1, "é"'}
    assert np.array(rows)[:, 1:].astype(float) == pytest.approx(
        np.column_stack([fall.time, fall.position("box")[:, 2]])
    )


@pytest.mark.parametrize("path", OLD_REPLAYS, ids=lambda path: path.stem)
def test_steels_own_files_export(path, tmp_path):
    start, later = (read(sv.export(path, tmp_path / "still.png", time=time, width=400)) for time in (0, 0.4))
    assert coloured(start).sum() > 100
    assert (coloured(start) != coloured(later)).sum() > 50
    assert len(sv.export(path, tmp_path / "metrics.csv").read_text().splitlines()) > 10


def test_a_still_shows_the_variants_when_they_differ_most(tmp_path):
    picture = read(sv.export(RECORDING_18, tmp_path / "still.png", width=600))[:, 30:]
    assert top_row(picture[:, :250]) < top_row(picture[:, 320:]) - 100


def test_a_gif_moves_and_lasts_as_long_as_its_speed_says(fall, tmp_path):
    with Image.open(sv.export(fall, tmp_path / "fall.gif", width=200, speed=0.5)) as gif:
        tops, milliseconds = [], 0
        for frame in range(gif.n_frames):
            gif.seek(frame)
            tops.append(top_row(np.asarray(gif.convert("RGB")).astype(int)[:, 50:]))
            milliseconds += gif.info["duration"]
    assert milliseconds == pytest.approx(600, abs=40)
    assert tops == sorted(tops)
    assert tops[-1] > tops[0] + 30


def test_runs_that_blew_up_and_empty_replays_still_export(tmp_path):
    replay = sv.load(SAMPLES / "overlap.json")
    replay.variants[0].poses[20:], replay.variants[0].poses[19] = np.nan, 3e38
    assert coloured(read(sv.export(replay, tmp_path / "a.png", time=1.4, width=400))[30:]).sum() > 50
    replay.variants = []
    assert not coloured(read(sv.export(replay, tmp_path / "a.png", width=400))).any()


@pytest.mark.parametrize(
    ("kind", "size", "volume"),
    [
        (3, [2.0], 32 / 3 * np.pi),
        (4, [1.0, 2.0], 16 / 3 * np.pi),
        (5, [1.0, 2.0, 3.0], 8 * np.pi),
        (6, [1.0, 2.0], 4 * np.pi),
        (7, [1.0, 2.0, 3.0], 48),
        (9, [1.0, 3.0], 2 * np.pi),
    ],
)
def test_each_shapes_triangles_enclose_its_volume(kind, size, volume):
    mesh, scale, stretch = primitive(kind, size, 200)
    triangles = Piece(mesh, "#000000", 1, scale=scale, stretch=stretch).placed(mesh.points)[mesh.faces]
    assert mesh.is_closed
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(volume, rel=1e-3)


def test_the_nearer_triangle_wins_also_if_it_reaches_behind_the_camera():
    camera = Camera.framing(np.array(list(np.ndindex(2, 2, 2))) - 0.5, 40, 40)
    floor = np.array([(-100, -100, 0), (100, -100, 0), (0, 100, 0)])
    corners = np.vstack([floor - (0, 0, 0.1), floor, floor / 500 + (0, 0, 0.1)])
    buffer, faces = depth_buffer(np.zeros((40, 40))), np.arange(9).reshape(3, 3).T
    rasterize(
        camera.lens() @ (corners - camera.eye).T, faces, buffer, first=1, bias=np.ones(3), one_sided=np.zeros(3, bool)
    )
    nearest = (buffer & NUMBER_MASK) - 1
    assert (nearest[20, 20], nearest[39, 0], 0 in nearest[10:]) == (1, 1, False)
    assert 2 in nearest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sv.export(RECORDING_18, "a.avi"), ".csv, .png, .gif, .mp4"),
        (lambda: sv.export(RECORDING_18, "a.csv", width=100), "no effect"),
        (lambda: sv.export(RECORDING_18, "a.png", time=9), "from 0 to 1.5"),
        (lambda: sv.export(RECORDING_18, "a.png", width=10**6), "whole number from"),
        (lambda: sv.export(RECORDING_18, "a.gif", width=4000, speed=0.02), "too large"),
        (lambda: sv.plot(RECORDING_18, "topz"), "Did you mean 'top_z'"),
        (lambda: sv.plot(RECORDING_18, metrics=HEIGHT), "need a run"),
        (lambda: sv.show(RECORDING_18, layers=["contact"]), "Did you mean 'contacts'"),
        (lambda: sv.show(RECORDING_18, backend="vtk"), "'pythreejs'"),
        (lambda: sv.show(one_box()), "simulate it first"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(sv.SteelvizError, match=message):
        call()


def test_the_command_exports(cli, tmp_path):
    assert cli("export", RECORDING_18, "still.png", "--width", 320, "--overlay").status == 0
    assert read(tmp_path / "still.png").shape == (160, 320, 3)
