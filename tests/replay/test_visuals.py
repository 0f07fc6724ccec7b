"""Visuals in a replay's file."""

import json

import numpy as np
import pytest
import trimesh
from PIL import Image

from steelviz_replay.errors import ReplayError
from steelviz_replay.reader import load, parse_replay
from steelviz_replay.visual_assets import Texture, Triangles, VisualMesh
from steelviz_replay.visuals import Visual
from steelviz_replay.worlds import only_world
from tests.support import SAMPLES

AT_ORIGIN = [0.0, 0, 0, 0, 0, 0, 1]


def ball(radius=0.2, center=(3, -2, 1)):
    sphere = trimesh.creation.icosphere(2, radius)
    return Triangles(sphere.vertices + center, sphere.faces, sphere.vertices[:, :2] / radius)


def with_visuals():
    replay = load(SAMPLES / "shapes.json")
    mesh, texture = VisualMesh.of(ball()), Texture.of(Image.new("RGB", (64, 32), "#c02010"), 16)
    visual = Visual(b=0, t=8, s=[1.0] * 3, x=AT_ORIGIN, m=mesh.key, tx=texture.key, w=0, n=3, d=2).bound(mesh, texture)
    variants = [each.model_copy(update={"visuals": [visual]}) for each in replay.variants]
    return replay.model_copy(update={"variants": variants})


@pytest.mark.parametrize("radius", [1e-4, 0.2, 500])
def test_a_packed_mesh_keeps_each_corner_to_half_a_step_of_its_grid(radius):
    given = ball(radius, center=(radius, 0, -3 * radius))
    back = VisualMesh.of(given).unpacked()
    assert np.abs(back.vertices[back.faces] - given.vertices[given.faces]).max() < 1.02 * radius / 8191
    assert np.abs(back.uv[back.faces] - given.uv[given.faces]).max() <= 0.5 / 4096 + 1e-7


def test_a_mesh_and_a_texture_are_written_once_for_all_variants_and_read_back():
    text = with_visuals().to_json()
    (mesh,), (texture,) = (json.loads(text)[key].values() for key in ("meshes", "textures"))
    assert text.count(mesh["data"]) == text.count(texture["jpeg"]) == 1
    again = parse_replay(text, "it")
    assert len(again.variants) > 1
    for variant in again.variants:
        assert variant.visuals[0].mesh.unpacked().faces.shape == (320, 3)
        assert variant.visuals[0].texture.pixels() == pytest.approx(np.full((8, 16, 3), (192, 32, 16)), abs=3)
    assert again.to_json() == text


def test_a_replay_without_visuals_gains_no_key():
    data = json.loads(load(SAMPLES / "shapes.json").to_json())
    assert not {"meshes", "textures", "visuals", "hidden", "collides"} & {
        *data, *data["variants"][0], *data["variants"][0]["shapes"][0]
    }  # fmt: skip


def test_one_world_has_its_own_copy():
    variant = with_visuals().variants[0]
    assert variant.visuals[0].copies() == [(0, 0), (2, 1), (4, 2)]
    (own,) = only_world(variant, 2).visuals
    assert (own.copies(), own.mesh) == ([(4, None)], variant.visuals[0].mesh)
    assert only_world(variant, 3).visuals == []


@pytest.mark.parametrize(
    ("where", "changes", "message"),
    [
        ("visual", {"m": "other"}, r"'variants\[0\].visuals\[0\].m' names a mesh that 'meshes' lacks"),
        ("visual", {"tx": "other"}, r"visuals\[0\].tx' must name one of 'textures'"),
        ("visual", {"n": 1000}, r"visuals\[0\].b' reaches body 1998"),
        ("visual", {"t": 7}, r"visuals\[0\].m' must be given for a mesh, and only"),
        ("meshes", {"triangles": 319}, r"'meshes.\w+.data' does not hold the"),
        ("meshes", {"data": "AAAA"}, r"'meshes.\w+.data' is not base64 of zlib"),
        ("textures", {"jpeg": "AAAA"}, r"'textures.\w+.jpeg' is not base64 of a whole JPEG"),
    ],
)
def test_a_damaged_visual_is_refused_by_its_key(where, changes, message):
    data = json.loads(with_visuals().to_json())
    (data["variants"][0]["visuals"][0] if where == "visual" else next(iter(data[where].values()))).update(changes)
    with pytest.raises(ReplayError, match=message):
        parse_replay(json.dumps(data), "it")
