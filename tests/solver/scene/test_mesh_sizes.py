"""Meshes that are tiny, or that are in millimetres."""

import pytest
import trimesh
from pytest import approx

import steelviz as sv
from steelviz_solver.scene.base import contents_of

CUBE = trimesh.creation.box()


def with_cube(side, **keywords):
    scene = sv.Scene()
    scene.add_mesh("part", vertices=CUBE.vertices * side, faces=CUBE.faces, **keywords)
    return scene


@pytest.mark.parametrize("collision", ["convex", "mesh"])
@pytest.mark.parametrize(("side", "scale"), [(0.001, 1), (1, 0.001)])
def test_a_cube_of_one_millimetre_has_its_mass_and_inertia(side, scale, collision):
    lump = contents_of(with_cube(side, scale=scale, collision=collision)).bodies["part"].inertial
    assert (lump.mass, lump.inertia[0][0]) == approx((1e-6, 1e-6 * 0.001**2 / 6), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("side", "keywords", "message"),
    [
        (0.001, {"scale": 0.001}, "spans 1e-06 m.*already in metres"),
        (0.001, {"scale": (1, 0.01, 0.01)}, "encloses 1e-13 m³.*larger scale"),
        (500, {}, "spans 500 m.*scale=0.001"),
    ],
)
def test_a_size_that_cannot_be_run_is_refused_with_the_way_out(side, keywords, message):
    with pytest.raises(sv.SteelvizError, match=message):
        with_cube(side, **keywords)


def test_a_part_that_seems_to_be_in_millimetres_gets_a_note_and_scenery_none():
    assert "it spans 40 m" in contents_of(with_cube(40)).notes[0]
    assert contents_of(with_cube(500, static=True)).notes == contents_of(with_cube(40, scale=0.001)).notes == []
