"""A fault in the last body of the last world is found, however many healthy ones come before it."""

import functools
import itertools

import newton
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import steelviz as sv
from steelviz_replay.format import Shape, ShapeType, Variant
from steelviz_solver.core.errors import OverflowWarning
from steelviz_solver.engines.steel.model_info import colliders_of
from steelviz_solver.health.approaches import _overlapping
from steelviz_solver.results import contact_history
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.settings import to_newton
from tests.solver.health.scenes import grounded, humanoid, shot, slope
from tests.support import DT, SAMPLES, one_box

UPRIGHT = (0, 0, 0, 1)


def boxes_in_worlds(worlds):
    scene = sv.Scene({"max_depenetration_velocity": 0.1}, worlds=worlds)
    scene.add_ground()
    scene.add_box("box", (0.1, 0.1, 0.1), pos=[(0, 0, 0.05)] * (worlds - 1) + [(0, 0, 0.03)])
    return scene


def places(count):
    return [(index % 60 * 0.5, index // 60 * 0.5, 0.05 - 0.02 * (index == count - 1)) for index in range(count)]


def unchecked(health):
    return [note for note in health.notes if "deepest contact" in note]


@pytest.fixture
def no_room(monkeypatch):
    monkeypatch.setattr(contact_history, "CONTACTS_A_RUN", (10, 10))


@pytest.mark.slow
def test_the_last_of_4096_worlds():
    health = sv.simulate(boxes_in_worlds(4096), seconds=2 * DT).health
    assert [(each.symptom, each.world, each.value) for each in health.findings] == [
        ("start_overlap", 4095, approx(0.02, rel=1e-3))
    ]
    assert not unchecked(health)


@pytest.mark.slow
def test_the_last_of_3000_bodies():
    scene = grounded()
    for index, place in enumerate(places(3000)):
        scene.add_box(f"box{index}", (0.1, 0.1, 0.1), pos=place)
    health = sv.simulate(scene, seconds=2 * DT, max_depenetration_velocity=0.1).health
    assert [(each.symptom, each.body) for each in health.findings] == [("start_overlap", "box2999")]


def recording(centres, worlds):
    shapes = [Shape(b=-1, t=ShapeType.PLANE, s=[0, 0, 0], x=[0, 0, 0, *UPRIGHT])]
    shapes += [
        Shape(b=body, t=ShapeType.BOX, s=[0.05] * 3, x=[0, 0, 0, *UPRIGHT], w=world)
        for body, world in enumerate(worlds)
    ]
    poses = np.tile(np.hstack([centres, np.tile(UPRIGHT, (len(centres), 1))]), (5, 1, 1))
    facts = {"label": "boxes", "fps": 30, "ghost": False, "metric": [{}] * 5, "wall_s": 0, "overflow": False}
    boxes = Variant(bodies=len(centres), frames=5, poses=poses.astype("f4"), shapes=shapes, **facts)
    return sv.load(SAMPLES / "overlap.json").model_copy(update={"variants": [boxes]})


def test_the_last_of_1100_recorded_bodies():
    found = sv.doctor(recording(places(1100), [0] * 1100)).health.findings
    assert [(each.symptom, each.body) for each in found] == [("start_overlap", "body 1099")]


def test_the_last_of_1100_recorded_worlds_that_lie_on_top_of_each_other():
    found = sv.doctor(recording([(0, 0, z) for _, _, z in places(1100)], range(1100))).health.findings
    assert [(each.symptom, each.world) for each in found] == [("start_overlap", 1099)]


@pytest.mark.parametrize("wall", ["box", "mesh"])
def test_the_slowest_of_many_fast_bodies_tunnels(wall):
    scene = shot(0.004, 6, wall, distance=3.5 * 6 * DT)
    for index in range(120):
        scene.add_sphere(f"faster{index}", 0.002, pos=(1, index, 5), velocity=(20, 0, 0))
    found = sv.simulate(scene, seconds=0.05).health.findings
    assert [(each.symptom, each.body) for each in found] == [("tunnelling", "ball")]


def test_a_body_sinks_behind_many_that_start_deeper_and_do_not():
    scene = grounded()
    for index in range(120):
        scene.add_box(f"leaves{index}", (0.1, 0.1, 0.1), pos=(index, 0, 0.01))
    scene.add_box("stays", (0.1, 0.1, 0.1), pos=(0, 1, 0.03), max_depenetration_velocity=0.001)
    found = sv.simulate(scene, seconds=0.6).health.findings
    assert [each.body for each in found if each.symptom == "sinking"] == ["stays"]


def test_without_room_each_worlds_deepest_contact_is_kept(no_room):
    run = sv.simulate(boxes_in_worlds(8), seconds=0.6, max_depenetration_velocity=0.001)
    assert record_of(run).contacts.counts[1:].max() <= 8
    sinking = next(each for each in run.health.findings if each.symptom == "sinking")
    assert sinking.message == "'box' in world 7 sinks 2 cm into the ground."


def test_without_room_the_start_of_a_later_episode_is_still_checked(no_room):
    sim = boxes_in_worlds(8).build()
    sim.step(steps=4)
    sim.reset(world=7)
    sim.step(steps=4)
    assert record_of(sim.run).contacts.counts[4] >= 4  # The box's four corners.


@pytest.mark.parametrize("engine", ["steel", "mujoco"])
def test_without_room_the_report_says_what_was_not_looked_at(no_room, engine):
    health = sv.simulate(slope(), seconds=0.1, engine=engine).health
    assert "creep and slip are not checked" in unchecked(health)[0]


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=20)
def test_the_broad_phase_misses_no_pair(seed):
    random = np.random.default_rng(seed)
    centres, worlds = random.normal(size=(60, 3)), random.integers(-1, 3, 60)
    radii = random.choice([0.05, 0.3, 1, 1e30], 60, p=[0.5, 0.3, 0.15, 0.05])
    touch = np.linalg.norm(centres - centres[:, None], axis=-1) <= radii + radii[:, None]
    meet = (worlds == worlds[:, None]) | (np.minimum(worlds, worlds[:, None]) < 0)
    expected = np.argwhere(touch & meet & ~np.eye(60, dtype=bool))
    assert sorted(_overlapping(centres, radii, worlds).tolist()) == expected.tolist()


def test_the_shapes_that_may_meet_are_those_on_newtons_list():
    world = humanoid().to_builder()
    world.shape_collision_group[1:7] = [0, -1, -1, -2, 2, 2]
    builder = newton.ModelBuilder()
    builder.add_ground_plane()
    builder.replicate(world, 2)
    model = builder.finalize()
    may_meet = colliders_of(model).may_meet
    ours = [pair for pair in itertools.combinations(range(model.shape_count), 2) if may_meet(*pair)]
    assert ours == sorted(tuple(sorted(pair)) for pair in model.shape_contact_pairs.numpy().tolist())


@pytest.mark.slow
def test_a_crowded_world_gets_room_for_all_its_pairs(monkeypatch):
    """The boxes around the slanting rods all overlap, while no two rods are near each other."""
    monkeypatch.setattr(to_newton, "_CROWD", 10)
    scene = sv.Scene({"gravity": (0, 0, 0), "contact_gap": 0.001})
    for index in range(80):
        scene.add_capsule(f"rod{index}", 0.001, 4, pos=(0.01 * index, 0, 0), rpy=(0, 0.8, 0.8))
    scene.add_sphere("ball", 0.05, pos=(0, 9, 0))
    scene.add_sphere("in it", 0.05, pos=(0.05, 9, 0))
    run = sv.simulate(scene, seconds=2 * DT)
    assert run.settings.rigid_contact_max * to_newton.PAIRS_A_CONTACT > 80 * 79 / 2
    assert "start_overlap" in run.health.symptoms
    assert "dropped_rows" not in run.health.symptoms
    assert 'broad_phase="sap"' in run.to_newton()
    with pytest.warns(OverflowWarning, match="rigid_contact_max is 100"):
        assert "dropped_rows" in sv.simulate(scene, seconds=2 * DT, rigid_contact_max=100).health.symptoms


def test_triangles_that_newton_has_no_room_for_are_a_finding(monkeypatch):
    monkeypatch.setattr(newton, "CollisionPipeline", functools.partial(newton.CollisionPipeline, max_triangle_pairs=1))
    scene, corners = one_box(ground=False), [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    scene.add_mesh("floor", vertices=corners, faces=[(0, 1, 2), (0, 2, 3)], collision="mesh", static=True)
    with pytest.warns(OverflowWarning, match="Contacts with meshes were dropped"):
        health = sv.simulate(scene, seconds=2 * DT).health
    assert health.status == "invalid"
    assert "use coarser meshes" in next(each.cause for each in health.findings if each.symptom == "dropped_rows")


def test_the_report_says_that_the_checks_stop_where_a_world_blows_up():
    scene = sv.Scene(worlds=2)
    scene.add_box("bob", (0.1, 0.1, 0.1))
    scene.add_slider("spring", None, "bob", axis=(0, 0, 1), stiffness=1e9)
    health = sv.simulate(scene, seconds=0.5).health
    assert "non_finite" in health.symptoms
    assert any("no world is checked after that" in note for note in health.notes)
