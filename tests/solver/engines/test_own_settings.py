"""Each engine's own settings: all of them are declared, with its defaults, and each reaches it."""

import json
import re
import subprocess

import jsonschema
import mujoco
import numpy as np
import pytest
import rapier3d
from pytest import approx

import steelviz as sv
from steelviz.notebook.controls import setting_control
from steelviz_solver.engines.jolt import package as jolt_package
from steelviz_solver.engines.jolt.settings import JoltSettings
from steelviz_solver.engines.mujoco.settings import MujocoSettings
from steelviz_solver.engines.rapier.settings import RapierSettings
from steelviz_solver.engines.registry import ENGINES
from steelviz_solver.runtime.requests import make_request
from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.settings.messages import choices_of
from tests.support import OTHER_ENGINES, G, one_box

OUR_OWN = ("sanity_check", "strict", *ScalingKeys.declarations())  # They never reach an engine.
OTHER_SETTINGS = {name: ENGINES[name].settings for name in OTHER_ENGINES}
KEYS = [(name, key) for name, kind in OTHER_SETTINGS.items() for key in kind.declarations() if key not in OUR_OWN]


def held_by_rapier(world, body):
    parameters, held = world.integration_parameters, {"gravity": world.gravity.to_tuple()}
    for key in RapierSettings.declarations():
        if spring := re.fullmatch(r"(.*softness)_(.*)", key):
            held[key] = getattr(getattr(parameters, spring[1]), spring[2])
        for holder in (parameters, body, body.activation):
            if hasattr(holder, key):
                held[key] = getattr(holder, key)
    return held | {
        "friction_model": str(held["friction_model"]).split(".")[1].lower(),
        "can_sleep": held["linear_threshold"] > 0,
    }


def held_by_mujoco(model):
    option, held = model.opt, {"dt": model.opt.timestep}
    for key in MujocoSettings.declarations():
        if (flag := f"mjDSBL_{key.upper()}") in mujoco.mjtDisableBit.__members__ and key != "gravity":
            held[key] = not option.disableflags & getattr(mujoco.mjtDisableBit, flag)
        elif (flag := f"mjENBL_{key.upper()}") in mujoco.mjtEnableBit.__members__:
            held[key] = bool(option.enableflags & getattr(mujoco.mjtEnableBit, flag))
        elif hasattr(option, key):
            held[key] = getattr(option, key)
    for kind in ("Solver", "Cone", "Jacobian", "Integrator", "FricMix", "SolMix"):
        held[kind.lower()] = getattr(mujoco, f"mjt{kind}")(held[kind.lower()]).name.split("_")[1].lower()
    for name, keys in (MujocoSettings.vectors | {"friction": ("", "friction_torsional", "friction_rolling")}).items():
        held |= dict(zip(keys, getattr(model, f"geom_{name}")[0], strict=True))
    return held | {key: getattr(model, f"geom_{key}")[0] for key in ("margin", "gap", "condim")}


def held_by(engine, values):
    """Read back from the engine's own objects, after a step."""
    simulation = one_box(pos=(0, 0, 1), velocity=(1, 0, 0)).build(values, engine=engine)
    simulation.step()
    world = simulation._session._backend
    if engine == "jolt":
        quality = ("discrete", "linearcast")[world.applied["mMotionQuality"]]
        return world.applied | {
            "mMotionQuality": quality,
            "dt": simulation.state.position("box")[0] / simulation.state.velocity("box")[0],
        }
    if engine == "rapier":
        held = held_by_rapier(world.world, world.bodies[0])
        return held | {"timestep_mode_substeps": simulation.time / held["dt"]}
    return held_by_mujoco(world.mj)


def moved(kind, key):
    """A value other than the default."""
    declared = kind.declaration(key)
    if choices := choices_of(kind.model_fields[key].annotation):
        return choices[-1]
    if isinstance(declared.default, bool):
        return not declared.default
    if isinstance(declared.default, int):
        return declared.default + 1
    return (1.0, 2.0, 3.0) if key == "gravity" else 0.75 * declared.default or 0.01


def same(held, wanted):
    return held == (wanted if isinstance(wanted, str | bool) else approx(wanted, rel=1e-6))


@pytest.mark.parametrize(("engine", "key"), KEYS)
def test_it_reaches_the_engine_and_has_a_control(engine, key):
    kind = OTHER_SETTINGS[engine]
    value, default = moved(kind, key), kind.declaration(key).default
    assert same(held_by(engine, {key: value})[key], value)
    assert not same(default, value)
    assert key == "gravity" or setting_control(key, default, None, kind).value == default


def test_rapiers_keys_and_defaults_are_its_own():
    world, body = rapier3d.PhysicsWorld(), rapier3d.RigidBody.dynamic().build()
    held, parameters = held_by_rapier(world, body), world.integration_parameters
    assert [key for key, value in RapierSettings() if key in held and not same(held[key], value)] == ["dt", "gravity"]
    fields = {name for name in dir(parameters) if name[0] != "_" and not callable(getattr(parameters, name))}
    assert fields - {*RapierSettings.declarations(), *RapierSettings.vectors} == {"soft_bodies"}


def test_mujocos_defaults_are_its_own():
    held = held_by_mujoco(mujoco.MjModel.from_xml_string('<mujoco><worldbody><geom size="1"/></worldbody></mujoco>'))
    assert [key for key, value in MujocoSettings() if key not in OUR_OWN and not same(held[key], value)] == ["dt"]


def test_jolts_keys_and_defaults_are_its_own():
    types = (jolt_package.folder() / "dist" / "types.d.ts").read_text()
    exposed = re.findall(r"^\s+(m\w+):", re.search(r"(?s)class PhysicsSettings \{.*?\}", types)[0], re.M)
    declared = {key: each for key, each in JoltSettings.declarations().items() if re.match("m[A-Z]", key)}
    assert set(exposed) == {key for key, each in declared.items() if each.target != "body"}
    script = f"""
        const Jolt = await (await import("{(jolt_package.folder() / jolt_package.ENTRY).as_uri()}")).default();
        const [world, body] = [new Jolt.PhysicsSettings(), new Jolt.BodyCreationSettings()];
        console.log(JSON.stringify({list(declared)}.map((key) => world[key] ?? body[key])));"""
    done = subprocess.run([jolt_package.node(), "--input-type=module", "-e", script], capture_output=True, check=True)
    defaults = [0 if each.default == "discrete" else each.default for each in declared.values()]
    assert json.loads(done.stdout) == approx(defaults, rel=1e-6)


@pytest.mark.parametrize("engine", OTHER_ENGINES)
def test_with_none_given_it_runs_on_its_defaults_at_the_scenes_step_and_gravity(engine):
    scene = one_box(settings=sv.Settings(dt=0.01, gravity=(0, 0, -1.62)))
    run = sv.simulate(scene, seconds=0.1, engine=engine)
    assert run.settings == OTHER_SETTINGS[engine](dt=0.01, gravity=(0, 0, -1.62))
    assert (len(run.time), run.notes) == (11, ())
    assert run.contact_force("box")[-1, 2] == approx(1.62, rel=0.05)


def test_length_unit_multiplies_the_normalized_values():
    run = sv.simulate(one_box(ground=False), seconds=1, engine="rapier", length_unit=0.01)
    assert run.velocity("box")[-1, 2] == approx(-400 * 0.01, abs=G / 240)
    assert "length_unit" in run.notes[0]


@pytest.mark.parametrize("engine", OTHER_ENGINES)
def test_the_schema_accepts_what_is_saved(engine, cli, tmp_path):
    schema = json.loads(cli("config-schema", "--engine", engine).out)
    kind = OTHER_SETTINGS[engine]
    jsonschema.validate(kind().to_dict(defaults=True), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"baumgarte": 0.1}, schema)
    key = list(kind.declarations())[-1]
    assert json.loads(cli("config-schema", key.upper(), "--engine", engine).out)["title"] == key
    settings = kind(**{key: moved(kind, key)})
    assert kind.load(settings.save(tmp_path / "own.toml")) == settings


def test_the_engines_own_spellings_are_accepted():
    nested = RapierSettings(contact_softness={"natural_frequency": 5, "damping_ratio": 2})
    assert nested == RapierSettings(contact_softness=np.array([5, 2]))
    assert (
        nested.contact_softness_damping_ratio
        == RapierSettings(**{"Contact_Softness.damping_ratio": 2}).explicit().popitem()[1]
    )
    assert MujocoSettings(option={"timestep": 0.002, "flag": {"island": False}}) == MujocoSettings(
        dt=0.002, island=False
    )
    assert JoltSettings(mbaumgarte=0.5).mBaumgarte == 0.5


@pytest.mark.parametrize(
    ("engine", "values", "message"),
    [
        ("jolt", {"mBaumgart": 0.1}, "Did you mean 'mBaumgarte'.*--engine jolt"),
        ("jolt", {"mBaumgarte": 2}, "from 0 to 1"),
        ("jolt", {"mDeterministicSimulation": True}, "does not expose"),
        ("jolt", {"length_unit": 2}, "is a setting of Rapier, and this run is on Jolt"),
        ("steel", {"mBaumgarte": 0.1}, "is a setting of Jolt, and this run is on Steel"),
        ("rapier", {"num_solver_iterations": 2.5}, "whole number"),
        ("rapier", {"contact_softness": 3}, "must be a list of"),
        ("rapier", {"relaxation": 1.2}, "relaxation=1.2 has no counterpart in Rapier"),
        ("rapier", {"enable_joint_limits": False}, "always enforces"),
        ("mujoco", {"solref": (0.02, -1)}, "both numbers positive"),
        ("mujoco", {"condim": 2}, "1, 3, 4 or 6"),
        ("mujoco", {"timestep": 0.01, "dt": 0.02}, "both set 'dt'"),
        ("mujoco", {"device": "cuda"}, "only on the CPU"),
        ("physx", {}, "can be translated, but it is not run"),
    ],
)
def test_bad_settings_are_refused(engine, values, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.simulate(one_box(), engine=engine, **values)


def test_steels_settings_are_translated_and_the_run_says_what_was_approximate():
    scene = one_box(settings=sv.Settings(iterations=30))
    run = sv.simulate(scene, seconds=0.01, engine="rapier", contact_gap_relative=0.1, sleep_quiet_time=2)
    assert (run.settings.num_internal_pgs_iterations, run.settings.time_until_sleep) == (30, 2)
    assert run.settings.normalized_prediction_distance == approx(2 * 0.1 * 0.1 * 3**0.5)
    approximate = [note.split()[1] for note in run.notes if "approximate" in note]
    assert approximate == ["iterations", "contact_gap"]


def test_an_engines_own_key_wins_over_a_translated_one_and_idle_keys_get_a_note():
    values = {"baumgarte": 0.1, "mBaumgarte": 0.3, "mAllowSleeping": False, "mTimeBeforeSleep": 2}
    run = sv.simulate(one_box(), values, seconds=0.01, engine="jolt")
    assert run.settings.mBaumgarte == 0.3
    assert "Steel's baumgarte is overruled by mBaumgarte, as given." in run.notes
    assert "Setting 'mTimeBeforeSleep' has no effect, because mAllowSleeping is off." in run.notes


@pytest.mark.parametrize(
    ("given", "idle"),
    [
        ({"enable_joint_limits": True}, ["enable_joint_limits"]),
        ({"enable_joint_limits": False}, []),  # Steel's default, though not MuJoCo's.
        ({"limit": False}, ["limit"]),
        ({"baumgarte": 0.1, "sleep_linear_threshold": 0.1}, ["sleep_linear_threshold"]),
    ],
)
def test_an_idle_key_is_named_as_it_was_given(given, idle):
    notes = make_request(one_box(), given, engine="mujoco").notes
    assert [note.split("'")[1] for note in notes if "has no effect" in note] == idle


def test_each_key_that_is_overruled_is_named():
    given = {"baumgarte": 0.1, "contact_regularization": 0.1, "cone": "pyramidal"}
    notes = make_request(one_box(), given, engine="mujoco").notes
    assert "Steel's baumgarte with contact_regularization is overruled by cone, as given." in notes


def test_a_name_that_both_have_is_the_engines_unless_it_comes_in_steels_settings():
    own, steels = (
        sv.simulate(one_box(), each, seconds=0.01, engine="mujoco")
        for each in ({"iterations": 7}, sv.Settings(iterations=7))
    )
    assert (own.settings.iterations, own.settings.solref) == (7, (0.02, 1))
    assert (steels.settings.iterations, steels.settings.solref[1]) == (7, approx(-240, rel=1e-3))


def test_a_bodys_own_damping_is_translated_for_that_body():
    scene = one_box(ground=False, velocity=(1, 0, 0), linear_damping=2)
    scene.add_sphere("free", 0.1, pos=(0, 1, 0), velocity=(1, 0, 0))
    run = sv.simulate(scene, seconds=1, engine="rapier")
    assert [run.velocity(name)[-1, 0] for name in run.names] == approx([np.exp(-2), 1], rel=0.01)
    with pytest.raises(sv.SteelvizError, match=r"Body 'box'.*linear_damping=2.0 has no counterpart in MuJoCo"):
        sv.simulate(scene, engine="mujoco")
