"""The peak of lesson 18's top box. The heights were measured with each engine's own API, without steelviz."""

import pytest
from pytest import approx

import steelviz as sv
from tests.support import overlapping_stack

TRANSLATED = [
    ({"baumgarte": 0.2}, 0.8089, 0.8155, 0.9294),
    ({"iterations": 200}, 0.9296, 0.9296, 0.9294),
    ({"baumgarte": 0.1}, 0.3382, 0.3422, 0.3619),
    ({"contact_regularization": 0.2}, 0.5012, 0.5021, 0.5011),
    ({"max_depenetration_velocity": 0.2}, 0.2506, 0.2502, None),
]


def peak(settings=None, seconds=0.6, **more):
    return sv.simulate(overlapping_stack(), settings, seconds=seconds, **more).position("top")[:, 2].max()


@pytest.mark.parametrize(
    ("engine", "settings", "height"),
    [
        ("rapier", {}, 0.2454),  # It falls asleep on its way up.
        ("rapier", {"can_sleep": False}, 0.2474),
        ("mujoco", {}, 0.3088),
        ("jolt", {}, 0.190),
        ("jolt", {"mPenetrationSlop": 0}, 0.250),
        ("steel", {}, 0.8089),
    ],
)
def test_on_each_engines_defaults(engine, settings, height):
    """A calm rise is held to a quarter of what sleeping changes. A throw depends more on the CPU's rounding."""
    tolerance = {"rel": 0.01} if height > 0.25 else {"abs": 0.0005}
    assert peak(settings, 1.5, engine=engine) == approx(height, **tolerance)


@pytest.mark.parametrize(("values", "steel", "rapier", "mujoco"), TRANSLATED, ids=str)
def test_on_translated_settings(values, steel, rapier, mujoco):
    assert peak(values) == approx(steel, rel=0.01)
    for engine, height in {"rapier": rapier, "mujoco": mujoco}.items():
        if height is None:
            with pytest.raises(sv.SteelvizError, match=r"max_depenetration_velocity=0\.2 has no counterpart in MuJoCo"):
                peak(values, engine=engine)
            continue
        assert peak(sv.translate(values, "steel", engine)) == approx(height, rel=0.01)
        assert peak(sv.Settings(**values), engine=engine) == approx(height, rel=0.01)


def test_jolts_translated_cap_is_the_speed_at_which_one_contact_opens():
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", 0.1, pos=(0, 0, 0.05))
    run = sv.simulate(scene, seconds=0.1, engine="jolt", max_depenetration_velocity=0.2)
    assert run.position("ball")[-1, 2] - 0.05 == approx(0.2 * 0.1, rel=0.01)


SOFT = {
    "rapier": {
        "contact_softness": (10, 1),
        "static_contact_softness": (10, 1),
        "num_internal_stabilization_iterations": 0,
    },
    "mujoco": {"solimp": (0.5, 0.5), "solref": (0.05, 1), "cone": "elliptic"},
}


@pytest.mark.parametrize(("engine", "values"), SOFT.items())
def test_a_soft_contact_translated_to_steel_rests_as_deep(engine, values):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", 0.1, pos=(0, 0, 0.1))
    own = sv.simulate(scene, values, engine=engine, seconds=1).penetration()[-1]
    ported = sv.simulate(scene, sv.translate(values, engine, "steel"), seconds=1).penetration()[-1]
    assert ported == approx(own, rel=0.02)
    assert own > 1e-3
