"""Isaac Lab's configurations: read as settings, run, and written back."""

import dataclasses
import json
import math
import re
import sys
import types

import pytest
import yaml
from pytest import approx

import steelviz as sv
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.engine_choice import values_of
from steelviz_solver.runtime.isaaclab import fix_as_isaaclab, values_with_edits
from steelviz_solver.runtime.requests import make_request
from steelviz_solver.settings.yaml_files import read_yaml
from tests.support import HOSTILE, SAMPLES, SAVED_AS, G, one_box

ENV, PHYSX = (SAMPLES / "isaaclab" / name for name in ("env.yaml", "physx.yaml"))
MASS, REACH = 0.5, 0.2
# The thigh and the calf turn about the vertical, so only the hip is loaded: by the three links, at REACH from it.
LEG = f"""<mujoco><worldbody><body name="hip" pos="0 0 1"><joint name="FR_hip_joint" axis="0 1 0"/>
<geom size=".02" pos="{REACH} 0 0" mass="{MASS / 3}"/>
<body name="thigh" pos="{REACH} 0 0"><joint name="FR_thigh_joint"/>
<geom size=".02" mass="{MASS / 3}" contype="0" conaffinity="0"/>
<body name="calf"><joint name="FR_calf_joint"/><geom size=".02" mass="{MASS / 3}" contype="0" conaffinity="0"/>
</body></body></body></worldbody></mujoco>"""


def leg(*names):
    scene = sv.Scene()
    for at, name in enumerate(names or ["leg"]):
        scene.add_robot(name, LEG, pos=(0, at, 0))
    return scene


def read(given):
    return sv.translate(given, "isaaclab", "steel")


def changed(path, value, file=ENV):
    section = tree = read_yaml(file)
    *sections, last = path.split("/")
    for name in sections:
        section = section[name]
    section[last] = value
    return tree


def axes_of(scene, *layers):
    contents = make_request(scene, *layers).contents
    return {name: contents.axis(name)[1] for name in contents.axes()}


def test_a_training_runs_file_gives_its_step_its_solver_and_isaac_labs_defaults():
    translation = read(ENV)
    wanted = {
        **{"dt": 0.005, "collision_interval": 2, "gravity": (0, 0, -9.81), "contact_gap": 0.01},
        **{"solve_mode": "serial", "iterations": 8, "baumgarte": 0.05, "friction_anchor_beta": 0},
        **{"enable_joint_limits": True, "articulation_constraint_max": 64, "contact_friction_gap_max": None},
        **{"joint_limit_activation_gap": 0.2, "velocity_limit_activation_fraction": 0.7},
        "max_depenetration_velocity": 1,
    }
    assert {key: getattr(translation.settings, key) for key in wanted} == wanted
    assert "CUDA" in str(translation["sim/physics/solver_cfg/solve_mode"])
    assert {entry.status for entry in translation.entries} == {"exact"}
    assert not re.search("render_interval|use_cuda_graph|rewards|collision_cfg", repr(translation))


@pytest.mark.parametrize(
    ("substeps", "every", "interval", "status"),
    [(4, 0, 4, "exact"), (4, 2, 2, "exact"), (4, 9, 4, "exact"), (1, 0, 1, "exact"), (4, 3, 3, "approximate")],
)
def test_how_often_it_collides(substeps, every, interval, status):
    physics = {"num_substeps": substeps, "collision_decimation": every, "solver_cfg": {"solver_type": "steel"}}
    translation = read({"dt": 0.02, "physics": physics})
    assert (translation.settings.dt, translation.settings.collision_interval) == (0.02 / substeps, interval)
    assert translation["physics/collision_decimation"].status == status


def test_objects_and_parts_of_a_configuration_are_read_like_the_file():
    class SteelSolver:
        pass

    solver = dataclasses.make_dataclass("SteelSolverCfg", ["class_type", "iterations"])(SteelSolver, 5)
    newton_cfg = types.SimpleNamespace(num_substeps=2, solver_cfg=solver, collision_cfg=None)
    sim = types.SimpleNamespace(dt=0.01, device="cuda:0", physics=newton_cfg)
    for given in (sim, vars(sim), types.SimpleNamespace(sim=sim), {"sim": sim}):
        assert [values_of(given)[key] for key in ("dt", "iterations", "baumgarte")] == [0.005, 5, 0.05]
    for given in (newton_cfg, vars(newton_cfg)):
        assert (values_of(given)["dt"], read(given)["sim/dt"].value) == (1 / 120, 1 / 60)


def test_a_null_is_unset():
    assert read(changed("sim/physics/solver_cfg/baumgarte", None)).settings.baumgarte == 0.05
    tree = changed("sim/physics/solver_cfg/articulation_constraint_max", None)
    assert read(tree).settings.articulation_constraint_max is None
    scene = leg()
    scene.edit("leg", kp=7)
    assert axes_of(scene, changed("scene/robot/actuators/legs/stiffness", None))["leg/FR_hip_joint"].kp == 7


def test_a_physx_task():
    translation = read(PHYSX)
    settings = translation.settings
    # The crate asks for 32 iterations, and the scene allows 16.
    assert (settings.dt, settings.iterations, settings.velocity_iterations) == (0.005, 16, 1)
    assert (settings.restitution_velocity_threshold, settings.max_depenetration_velocity) == (0.2, 1)
    assert (settings.enable_joint_limits, settings.enable_joint_velocity_limits) == (True, True)
    assert settings.isaaclab.left_out == (
        "scene/robot/actuators/hips/saturation_effort",
        "sim/physx/enable_ccd",
        "events/add_mass",
    )
    assert sv.translate(PHYSX, "physx", "steel").settings == settings
    scene = leg()
    scene.add_box("crate", (0.1, 0.1, 0.1), pos=(2, 0, 0))
    scene.add_box("other", (0.1, 0.1, 0.1), pos=(3, 0, 0), friction=0.7)
    scene.edit("calf", collides=True)
    request = make_request(scene, PHYSX)
    crate, other, hip = (request.contents.bodies[name] for name in ("crate", "other", "leg/hip"))
    assert crate.overrides == {"max_depenetration_velocity": 5, "max_angular_velocity": approx(math.pi)}
    assert (crate.geoms[0].contact_gap, crate.geoms[0].margin, crate.geoms[0].friction) == approx((0.015, 0.005, 0.4))
    assert (other.overrides, other.geoms[0].friction, other.gravcomp, hip.gravcomp) == ({}, 0.7, 0, 1)
    assert (("leg/hip", 0), ("leg/calf", 0)) in request.contents.never_collide
    gains = [(each.kp, each.kd, each.effort_limit, each.velocity_limit) for each in axes_of(scene, PHYSX).values()]
    assert gains == [(40, 0, 23.5, None), (0, 2, 30, 20), (60, 2, 30, 20)]
    for phrase in ("runs on physx", "'DCMotor', which works its efforts out once a tick", "'events/add_mass'"):
        assert any(phrase in note for note in request.notes)


def test_physx_fields_come_as_isaac_lab_has_them():
    given = {
        "sim": {"dt": 0.005, "device": "cuda:0", "physx": {"solver_type": 1}},
        "rigid_props": {"disable_gravity": False, "solver_position_iteration_count": 2, "sleep_threshold": 0.5},
        "articulation_props": {"solver_position_iteration_count": 6, "sleep_threshold": None},
        "collision_props": None,
    }
    for source in ("physx", "isaaclab"):
        translation = sv.translate(given, source, "steel")
        assert (translation.settings.iterations, translation.settings.sleep_linear_threshold) == (6, 1)
        assert translation["rigid_props/solver_position_iteration_count"].status == "no counterpart"


def test_fragments_by_pattern_of_which_the_last_counts(monkeypatch):
    fragments = [{"linear_damping": 1, "angular_damping": 2}, {"linear_damping": 3}]
    translation = read(changed("scene/robot/spawn/rigid_props", {"/base": fragments}))
    assert (translation.settings.linear_damping, translation.settings.angular_damping) == (3, 2)
    assert "some of the asset's parts" in translation["scene/robot/spawn/rigid_props//base/1/linear_damping"].limits
    tree = changed("scene/robot/spawn/rigid_props", {"kinematic_enabled": False})
    cfg = applied(read(tree).settings.replace(linear_damping=4).to_isaaclab(), tree, monkeypatch)
    assert list(map(vars, cfg.scene.robot.spawn.rigid_props)) == [{"kinematic_enabled": False}, {"linear_damping": 4}]


def test_another_newton_solver_gives_its_step_and_gains_and_none_of_its_options():
    translation = read(changed("sim/physics/solver_cfg", {"solver_type": "mujoco_warp", "iterations": 100}))
    settings = translation.settings
    assert (settings.dt, settings.collision_interval, settings.iterations) == (0.005, 1, 12)
    assert "an option of mujoco_warp" in translation["sim/physics/solver_cfg/iterations"].reason


def test_gains_go_to_the_robot_of_the_assets_name_or_else_to_those_with_its_joints():
    gains = {name: (axis.kp, axis.kd, axis.armature) for name, axis in axes_of(leg("robot", "spare"), ENV).items()}
    assert (gains["robot/FR_hip_joint"], gains["robot/FR_calf_joint"]) == ((25, 0.5, 0.01), (25, 0.8, 0.01))
    assert gains["spare/FR_hip_joint"] == (0, 0, 0)
    assert {axis.kp for axis in axes_of(leg("left", "right"), ENV, {"kp_scale": 2}).values()} == {50}


def test_what_reaches_no_joint_is_said():
    assert "for 'robot' are not used" in " ".join(make_request(one_box(), ENV).notes)
    tree = changed("scene/robot/actuators/legs/joint_names_expr", [".*_hip_joint", "FR_calf"])
    assert "name 'FR_calf', and no joint of the scene matches" in " ".join(make_request(leg(), tree).notes)
    assert make_request(leg(), ENV).notes == ()


def sag(run, kp):
    """The hip's angle, and the one at which its drive carries the leg."""
    angle = run.joint_position(run.joint_names[0])[-1]
    return angle, approx(MASS * G * REACH * math.cos(angle) / kp, rel=1e-3)


@pytest.mark.slow
def test_the_gains_hold_the_leg_wherever_the_file_is_the_settings(cli, tmp_path):
    runs = [sv.simulate(leg(), ENV), sv.doctor(leg(), ENV).before, sv.simulate(leg().to_builder(), ENV)]
    lab = sv.explore(leg(), "iterations", settings=ENV)
    assert lab.controls["iterations"].value == 8
    for run in [*runs, lab.run, sv.simulate(leg(), read(ENV).save(tmp_path / "task.toml"))]:
        angle, wanted = sag(run, 25)
        assert angle == wanted
    lab.close()
    cells = sv.sweep(leg(), {"kp_scale": [1, 2]}, ENV, workers=1, metrics={"sag": lambda run: sag(run, 25)[0]}).cells
    assert cells[0].metrics["sag"] == approx(2 * cells[1].metrics["sag"], rel=1e-2)
    assert (
        cli("run", leg().save(tmp_path / "leg.json"), "--settings", ENV, "--record", tmp_path / "run.json").status == 0
    )
    assert sv.load(tmp_path / "run.json").variants[0].settings["isaaclab"]["assets"][0]["actuators"][0]["kp"] == 25
    assert cli("doctor", tmp_path / "leg.json", "--settings", ENV).status == 0


@pytest.mark.slow
def test_newton_code_gives_a_builder_the_gains_and_the_shape_defaults():
    settings = read(changed("sim/physics/default_shape_cfg", {"margin": 0.002, "mu": 0.5})).settings
    exec(settings.to_newton(), names := {"builder": leg().to_builder()})
    model = names["model"]
    assert model.joint_target_kd.numpy() == approx([0.5, 0.8, 0.8])
    assert (model.shape_margin.numpy()[0], model.shape_material_mu.numpy()[0]) == approx((0.002, 0.5))


def test_what_needs_cuda_is_replaced_on_the_cpu_and_reported():
    tree = changed("sim/physics/solver_cfg/use_parallel_streams", True)
    assert "needs CUDA" in read(tree)["sim/physics/solver_cfg/use_parallel_streams"].limits
    run = sv.simulate(one_box(), tree, seconds=0.01, device="cpu")
    assert not run.settings.use_parallel_streams
    assert any("use_parallel_streams=True needs a CUDA GPU, so this run on the CPU has False" in n for n in run.notes)
    assert "use_parallel_streams=True" in fix_as_isaaclab({}, [], run)


def applied(code, tree, monkeypatch):
    """`tree` as objects, after the code has changed them. Each of Isaac Lab's classes only keeps its keywords."""

    class Cfg(types.SimpleNamespace):
        def __init__(self, **values):
            fields = {key: value for key, value in vars(type(self)).items() if not key.startswith("_")}
            super().__init__(**fields | values)

    def as_objects(value, name=""):
        if isinstance(value, list) and name.endswith("_props"):
            return [as_objects(each) for each in value]
        if not isinstance(value, dict) or name in ("stiffness", "damping"):
            return value
        fields = {key: as_objects(each, key) for key, each in value.items()}
        return fields if name == "actuators" else Cfg(**fields)

    classes = dict.fromkeys(["NewtonCfg", "NewtonShapeCfg", "PhysxRigidBodyCfg", "ImplicitActuatorCfg"], Cfg)
    classes |= {"SteelSolverCfg": type("SteelSolverCfg", (Cfg,), {}), "configclass": lambda kind: kind}
    for module in re.findall(r"(?m)^from (\S+) import", code):
        monkeypatch.setitem(sys.modules, module, types.SimpleNamespace(**classes))
    exec(code, {"cfg": (cfg := as_objects(tree))})
    return cfg


def test_the_code_changes_a_task_and_keeps_its_policys_rate(monkeypatch):
    changes = {"dt": 0.00125, "velocity_iterations": 2, "drive_mode": "rows", "max_angular_velocity": math.pi}
    settings = read(ENV).settings.replace(**changes, kd_scale=2)
    cfg = applied(settings.to_isaaclab(), read_yaml(ENV), monkeypatch)
    assert (cfg.sim.dt, cfg.sim.physics.num_substeps, cfg.sim.physics.collision_decimation) == (0.01, 8, 2)
    assert cfg.scene.robot.spawn.rigid_props.max_angular_velocity == 180
    assert cfg.scene.robot.actuators["legs"].damping == {".*_hip_joint": 1.0, ".*_(thigh|calf)_joint": 1.6}
    assert {key: getattr(read(cfg).settings, key) for key in changes} == changes


def test_a_step_that_does_not_fit_the_tick_and_a_key_that_isaac_lab_lacks_are_said():
    code = read(ENV).settings.replace(dt=1 / 240, mass_scale=2).to_isaaclab()
    assert "num_substeps=3" in code
    assert "the step is 0.00333333 s and not 0.00416667 s" in code
    assert "# mass_scale: Isaac Lab has no such factor" in code


def test_every_setting_is_written_or_said_to_be_lost():
    for key, declared in sv.Settings.declarations().items():
        if declared.relative_to or not (declared.within or isinstance(declared.default, bool)):
            continue
        value = declared.within[1] if declared.within else not declared.default
        needs = {"articulated_contact_response": "propagation"} if key.startswith("propagation") else {}
        there = sv.translate({key: value, **needs}, "steel", "isaaclab")
        json.dumps(there.to_dict(), allow_nan=False)
        if there[key].status == "exact":
            back = getattr(read(there).settings, key)
            assert back == approx(value) or (value >= 1e9 and back == math.inf), key
        else:
            assert f"# {key}: " in there.settings.to_isaaclab()


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
def test_steels_defaults_survive_isaac_labs(cli, tmp_path, suffix):
    mine, theirs = sv.Settings(collision_interval=4).save(tmp_path / "mine.toml"), tmp_path / f"task{suffix}"
    assert cli("translate", mine, "--from", "steel", "--to", "isaaclab", "-o", theirs).status == 0
    same = sv.Settings(collision_interval=4, friction_anchor_beta=0.2, free_body_constraint_max=512)
    assert sv.Settings(**values_of(theirs)).replace(isaaclab={}).to_dict(defaults=True) == same.to_dict(defaults=True)


def test_other_engines_go_by_way_of_steel():
    there = sv.translate(ENV, "isaaclab", "mujoco")
    assert (there.settings.dt, there["scene/robot/actuators/legs/stiffness"].status) == (0.005, "no counterpart")
    assert sv.translate({"dt": 0.002}, "mujoco", "isaaclab").settings.to_dict()["sim"]["dt"] == 0.002


EDITS = [
    {"target": "leg/FR_calf_joint", "field": "kp", "old": 25, "new": 60},
    {"target": "*_hip_joint", "field": "effort_limit", "old": None, "new": 9},
    {"target": "calf", "field": "mass", "old": 0.1, "new": 0.2},
]


@pytest.mark.slow
def test_a_fixs_edits_win_over_the_task_and_are_written_into_it(monkeypatch):
    run = sv.simulate(leg(), ENV, seconds=0.01)
    fixed = axes_of(leg(), values_with_edits(values_of(ENV), EDITS, run))
    assert [(each.kp, each.effort_limit) for each in fixed.values()] == [(25, 9), (25, 1e9), (60, 1e9)]
    code = fix_as_isaaclab({"iterations": 20}, EDITS, run)
    cfg = applied(code, read_yaml(ENV), monkeypatch)
    assert (axes_of(leg(), cfg), cfg.sim.physics.solver_cfg.iterations) == (fixed, 20)
    assert "set mass of 'calf' to 0.2" in code
    assert record_of(run).contents.axis("FR_calf_joint")[1].kp == 25


@pytest.mark.slow
def test_a_fix_without_a_task_writes_new_actuators(monkeypatch):
    scene = leg()
    scene.edit("leg", kp=10, kd=1)
    run = sv.simulate(scene, seconds=0.01, kd_scale=3)
    assert values_with_edits({"kd_scale": 3}, EDITS, run) == {"kd_scale": 3}
    cfg = applied(fix_as_isaaclab({}, EDITS[:1], run), read_yaml(ENV), monkeypatch)
    assert [(each.kp, each.kd) for each in axes_of(leg(), cfg).values()] == [(10, 3), (10, 3), (60, 3)]


def test_names_stay_text_in_the_code(monkeypatch):
    name = HOSTILE + '"\n\u2028raise SystemExit'
    tree = changed("scene/robot/actuators", {name: {"joint_names_expr": ["a'\"\\d"], "stiffness": 3, "damping": None}})
    cfg = applied(read(tree).settings.replace(kp_scale=2, kd_scale=2).to_isaaclab(), tree, monkeypatch)
    assert cfg.scene.robot.actuators[name].stiffness == 6


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(tmp_path, form):
    (tmp_path / "ENV.YML").write_bytes(SAVED_AS[form](ENV.read_text().replace("dt: 0.01", "dt: 1e-2")))
    assert read(tmp_path / "ENV.YML").settings == read(ENV).settings


def test_python_tags_are_never_constructed(tmp_path):
    made = tmp_path / "made"
    (tmp_path / "env.yaml").write_text(f"{ENV.read_text()}x: !!python/object/apply:os.mkdir ['{made}']\n")
    assert read(tmp_path / "env.yaml").settings == read(ENV).settings
    assert not made.exists()


ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dt: 0.01", "dt: 0,01", "'sim/dt' must be a number of at least 0; got '0,01'."),
        ("dt: 0.01", "dt: !!python/object/apply:numpy.float64 [1]", "got !!python/object/apply:numpy.float64."),
        ("num_substeps: 2", "num_substeps: 0", "'sim/physics/num_substeps' must be a whole number of at least 1"),
        ("baumgarte: 0.05", "baumgarte: 5", "solver_cfg/baumgarte: Setting 'baumgarte' must be a number from 0 to 1"),
        ("solver_type: steel", "solver_type: steal", "is 'steal', which is no solver's name"),
        ("baumgarte:", "baumgart:", "Write 'baumgarte' if you mean that"),
        ("- .*_hip_joint", "- '*_hip_joint'", "has '*_hip_joint', which is not a regular expression"),
        ("stiffness: 25.0", "stiffness: .nan", "legs/stiffness' must be a number of at least 0"),
        ("  dt: 0.01", "\tdt: 0.01", "is not valid YAML at line 3"),
        ("  use_fabric", "  dt: 1\n  use_fabric", "sets 'dt' twice, at line 9"),
        ("sim:", "simulation:", "This is no configuration of Isaac Lab's"),
        ("sim:", "x: &x [*x]\nsim:", "holds itself"),
        ("sim:", f"{ALIASES}sim:", "more than the limit of 200,000 values"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_the_cause(tmp_path, old, new, message):
    (tmp_path / "env.yaml").write_text(ENV.read_text().replace(old, new, 1))
    with pytest.raises(sv.SteelvizError, match=f"env.yaml.*{re.escape(message)}"):
        read(tmp_path / "env.yaml")


def test_a_key_of_a_newer_isaac_lab_is_reported_and_not_refused():
    request = make_request(leg(), changed("sim/physics/solver_cfg/new_feature", True))
    assert "lacks the task's 'sim/physics/solver_cfg/new_feature'" in " ".join(request.notes)


def test_any_value_of_any_key_is_read_or_refused():
    def places(tree):
        for key, value in tree.items():
            yield tree, key
            for part in value if isinstance(value, list) else [value]:
                yield from places(part) if isinstance(part, dict) else ()

    outcomes = set()
    for tree in map(read_yaml, (ENV, PHYSX)):
        for section, key in list(places(tree)):
            own = section[key]
            for section[key] in ("x", -1, math.inf, math.nan, 10**400, True, [], [{}], {"a": [1]}):
                try:
                    json.dumps(read(tree).to_dict(), allow_nan=False)
                    outcomes.add("read")
                except sv.SteelvizError:
                    outcomes.add("refused")
            section[key] = own
    assert outcomes == {"read", "refused"}


def test_the_reference_has_both_defaults(cli):
    schema = yaml.safe_load(cli("config-schema", "baumgarte").out)
    assert (schema["default"], schema["isaaclab_default"]) == (0.2, 0.05)
