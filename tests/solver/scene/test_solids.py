"""Each shape's mass and resting height, and the keywords that they share."""

from math import cos, pi, sin

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import DT, G, one_box

R, H, T = 0.05, 0.08, 0.005
# How to add it; its volume; and the height at which it rests.
SOLIDS = {
    "box": ({"size": (0.1, 0.2, H)}, 0.02 * H, H / 2),
    "sphere": ({"radius": R}, 4 / 3 * pi * R**3, R),
    "cylinder": ({"radius": R, "height": H}, pi * R**2 * H, H / 2),
    "capsule": ({"radius": R, "half_height": H / 2, "rpy": (pi / 2, 0, 0)}, pi * R**2 * (H + 4 / 3 * R), R),
    "cone": ({"radius": R, "height": H}, pi * R**2 * H / 3, H / 2),
    "ellipsoid": ({"radii": (0.08, 0.06, 0.03)}, 4 / 3 * pi * 0.08 * 0.06 * 0.03, 0.03),
    "open_box": ({"size": (0.1, 0.2, H)}, 0.02 * H - (0.1 - 2 * T) * (0.2 - 2 * T) * (H - T), H / 2),
    "open_cylinder": ({"radius": R, "height": H}, pi * (R**2 * H - (R - T) ** 2 * (H - T)), H / 2),
}


@pytest.mark.parametrize("kind", SOLIDS)
def test_a_solid_has_its_mass_and_rests_at_its_height(kind):
    arguments, volume, height = SOLIDS[kind]
    scene = sv.Scene()
    scene.add_ground(z=1)
    add = getattr(scene, f"add_{kind}")
    assert add("dense", **arguments, pos=(0, 0, 1.01 + height), density=700) == "dense"
    add("weighed", **arguments, pos=(1, 0, 1.01 + height), mass=3)
    run = sv.simulate(scene, seconds=0.4)
    for name, mass in {"dense": 700 * volume, "weighed": 3}.items():
        assert run.mass(name) == approx(mass, rel=1e-5)
        assert run.position(name)[-1, 2] == approx(1 + height, abs=2e-4)
        assert run.contact_force(name)[-20:, 2].mean() == approx(mass * G, rel=0.01)


@pytest.mark.parametrize("kind", ["open_box", "open_cylinder"])
def test_a_container_holds_a_ball(kind):
    scene = sv.Scene()
    getattr(scene, f"add_{kind}")("holder", **SOLIDS[kind][0], static=True)
    scene.add_sphere("ball", 0.01, pos=(0, 0, 0), velocity=(0.5, 0, 0))
    run = sv.simulate(scene, seconds=0.5)
    assert run.position("ball")[-1, 2] == approx(-H / 2 + T + 0.01, abs=2e-4)
    assert run.position("ball")[:, 0].max() == approx(0.05 - T - 0.01, abs=2e-4)


def test_three_spellings_of_an_orientation_and_two_of_a_size_agree():
    c, s = cos(0.2), sin(0.2)
    # A roll of 0.4, then a yaw of 0.4.
    xyzw = (c * s, s * s, s * c, c * c)
    scenes = [
        one_box(quat_xyzw=np.multiply(xyzw, 3)),
        one_box(quat_wxyz=np.roll(xyzw, 1)),
        one_box(rpy=(0.4, 0, 0.4), size=None, half_extents=(0.05, 0.05, 0.05)),
    ]
    for scene in scenes:
        run = sv.simulate(scene, seconds=DT)
        assert (run.orientation("box")[0], run.mass("box")) == (approx(xyzw, abs=1e-6), approx(1))


def test_a_material_gives_density_friction_and_restitution_unless_a_keyword_does():
    scene = sv.Scene()
    assert scene.add_material("slick wood", like="wood", friction=0.1) == "slick wood"
    scene.add_ground(material="slick wood")
    scene.add_box("slider", (0.1,) * 3, pos=(0, 0, 0.05), velocity=(2, 0, 0), material="slick wood")
    scene.add_sphere("ball", 0.05, pos=(0, 1, 0.051), velocity=(0, 0, -3), material="Steel", restitution=0.7, mass=2)
    run = sv.simulate(scene, seconds=0.25)
    assert (run.mass("slider"), run.mass("ball")) == approx((0.6, 2))
    assert run.velocity("slider")[-1, 0] == approx(2 - 0.1 * G * 0.25, rel=0.01)
    assert run.velocity("ball")[:, 2].max() == approx(3 * (0.3 + 0.7) / 2, rel=0.01)


def test_an_objects_own_gap_decides_whether_it_tunnels():
    scene = sv.Scene({"contact_gap": 0.001, "gravity": (0, 0, 0)})
    scene.add_box("wall", (0.002, 3, 1), static=True)
    scene.add_sphere("blind", 0.01, pos=(-0.53, 0, 0), velocity=(10, 0, 0))
    scene.add_sphere("wary", 0.01, pos=(-0.53, 1, 0), velocity=(10, 0, 0), contact_gap=10 * DT)
    run = sv.simulate(scene, seconds=0.1)
    assert (run.position("blind")[-1, 0], run.position("wary")[-1, 0]) == approx((0.47, -0.011), abs=1e-4)


def test_colours_reach_the_replay(tmp_path):
    scene = one_box(color="#F80")
    scene.add_sphere("ball", 0.1, pos=(1, 0, 0), color=(0, 0, 1), static=True)
    (variant,) = sv.load(sv.simulate(scene, seconds=DT).save(tmp_path / "r.json")).variants
    assert [shape.c for shape in variant.shapes] == [None, "#ff8800", "#0000ff"]


def test_the_inertia_floor_raises_only_light_slender_bodies_and_names_them():
    scene = sv.Scene({"gravity": (0, 0, 0), "angular_damping": 0})
    bodies = {"pencil": (0.004, 0.18, 0.005), "bar": (0.02, 1, 10), "bead": (0.004, 0.008, 0.005)}
    for place, (name, (radius, height, mass)) in enumerate(bodies.items()):
        scene.add_cylinder(name, radius, height, mass=mass, pos=(place, 0, 0))
        scene.set_force(name, torque=(0, 0, 1e-7))

    def inertias(run):
        return [1e-7 * 0.1 / run.spin(name)[-1, 2] for name in bodies]

    true = [mass * radius**2 / 2 for radius, _, mass in bodies.values()]
    assert inertias(plain := sv.simulate(scene, seconds=0.1)) == approx(true, rel=1e-3)
    scene.set_inertia_floor(True)
    assert inertias(floored := sv.simulate(scene, seconds=0.1)) == approx([1e-5, *true[1:]], rel=1e-3)
    assert (plain.notes, floored.notes) == ((), ("The inertia floor raised the rotational inertia of 'pencil'.",))


def sliders(count):
    scene = sv.Scene()
    scene.add_ground(friction=0.5)
    for index in range(count):
        scene.add_box("abcd"[index], (0.1, 0.1, 0.05), pos=(0, index, 0.025), velocity=(2, 0, 0), friction=0.5)
    return scene


def friction_felt(run, name):
    return (2 - run.velocity(name)[-1, 0]) / (G * run.time[-1])


def test_a_pairs_friction_is_met_and_the_others_keep_theirs():
    scene = sliders(2)
    scene.set_friction("a", "ground", 0.2)
    run = sv.simulate(scene, seconds=0.1)
    assert [friction_felt(run, name) for name in "ab"] == approx([0.2, 0.5], rel=0.01)
    assert run.notes == ()


def test_pairs_that_cannot_keep_their_friction_are_named():
    scene = sliders(4)
    scene.set_friction("a", "ground", 0.1)
    scene.set_friction("ground", "b", 0.9)
    run = sv.simulate(scene, seconds=0.1)
    assert [friction_felt(run, name) for name in "abcd"] == approx([0.1, 0.9, 0.5, 0.5], rel=0.01)
    assert "'c' and 'd' get 0.8 in place of 0.5" in run.notes[0]


def test_pairs_that_conflict_are_refused_and_named():
    scene = sliders(3)
    scene.set_friction("c", "ground", 0.3)
    scene.set_friction("a", "ground", 0.1)
    scene.set_friction("b", "ground", 0.1)
    with pytest.raises(
        sv.SteelvizError, match=r"conflict: 'a' and 'ground' at 0.1; 'b' and 'ground' at 0.1; 'a' and 'b' at 1\."
    ):
        scene.set_friction("a", "b", 1.0)
    scene.set_friction("a", "b", 0.2)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda scene: scene.add_sphere("box", 1), "already has an object named 'box'"),
        (lambda scene: scene.add_sphere("", 1), "the name must be text"),
        (lambda scene: scene.add_box("b", (1, -1, 1)), "Box 'b': size must be three lengths"),
        (lambda scene: scene.add_box("b", (1, 1, 1), half_extents=(1, 1, 1)), "either size or half_extents"),
        (lambda scene: scene.add_cone("b", 1), "Cone 'b' needs either height or half_height"),
        (lambda scene: scene.add_sphere("b", -1), "Sphere 'b': radius must be a length"),
        (lambda scene: scene.add_sphere("b", 1, pos=(0, np.inf, 0)), "pos must be three finite numbers"),
        (lambda scene: scene.add_sphere("b", 1, pos=[(0, 0, 0)] * 2), "'b' has 2 positions, and the scene has 1"),
        (lambda scene: scene.add_sphere("b", 1, rpy=(0, 0, 0), quat_wxyz=(1, 0, 0, 0)), "'b' has two orientations"),
        (lambda scene: scene.add_sphere("b", 1, quat_xyzw=(0, 0, 0, 0)), "'b': quat_xyzw is all zeros"),
        (lambda scene: scene.add_sphere("b", 1, mass=1, density=1), "both a mass and a density"),
        (lambda scene: scene.add_sphere("b", 1, colour="red"), "no keyword 'colour'. Did you mean 'color'"),
        (lambda scene: scene.add_sphere("b", 1, color="reddish"), "color must be '#rrggbb'"),
        (lambda scene: scene.add_sphere("b", 1, linear_damping=-1), "Sphere 'b': Setting 'linear_damping' must be"),
        (lambda scene: scene.add_sphere("b", 1, material="rubbr"), "Did you mean 'rubber'.*'wood'"),
        (lambda scene: scene.add_sphere("b", 1, static=True, kinematic=True), "both static and kinematic"),
        (lambda scene: scene.add_sphere("b", 1, static=True, velocity=(1, 0, 0)), "velocity would have no effect"),
        (lambda scene: scene.add_ground("g", mass=1), "Ground 'g' has no keyword 'mass'"),
        (lambda scene: scene.add_open_box("b", (1, 1, 1), thickness=0.5), "leaves no room inside"),
        (lambda scene: scene.set_friction("box", "flor", 1), "No body is named 'flor'.*'ground', 'box'"),
        (lambda scene: sv.Scene(worlds=10**9), "worlds must be a whole number from 1 to 100,000"),
    ],
)
def test_bad_input_names_the_object_and_leaves_the_scene_as_it_was(attempt, message):
    scene = one_box()
    with pytest.raises(sv.SteelvizError, match=message):
        attempt(scene)
    assert scene.to_dict() == one_box().to_dict()


def test_too_many_bodies_are_refused_as_they_are_added():
    scene = sv.Scene(worlds=100_000)
    for index in range(10):
        scene.add_sphere(f"ball {index}", 1)
    with pytest.raises(sv.SteelvizError, match="past the limits of 10,000 in a world and 1,000,000 in all"):
        scene.add_sphere("one more", 1)
