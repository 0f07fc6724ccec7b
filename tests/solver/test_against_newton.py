"""Whatever steelviz does with a setting, plain Newton does the same."""

import itertools
import warnings

import newton
import numpy as np
import pytest
import warp as wp

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder, boxes_scene, plain_loop
from steelviz_solver.engines.steel.warp_internals.sort import sorting_by_bytes
from steelviz_solver.settings.resolve import refuse_cuda_only
from tests.support import one_box, poses_of

PYRAMID = [
    ((x - (side - 1) / 2) * 0.165, (y - (side - 1) / 2) * 0.165, 0.05 + 0.1 * (5 - side))
    for side in range(5, 0, -1)
    for x in range(side)
    for y in range(side)
]


def run_the_code(settings, centers, steps):
    names = {"builder": boxes_builder(centers)}
    exec(settings.to_newton(), names)
    return plain_loop(names["model"], names["pipeline"], names["solver"], dt=names["dt"], steps=steps)


@pytest.mark.parametrize("steps", [1, 33, 360])
def test_poses_equal_a_plain_loops_bit_for_bit(steps):
    model = boxes_builder(OVERLAPPING_STACK).finalize()
    plain = plain_loop(
        model, newton.CollisionPipeline(model), newton.solvers.SolverSteel(model), dt=1 / 240, steps=steps
    )
    run = sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=steps / 240)
    assert poses_of(run).tobytes() == plain.tobytes()


CHANGES = [
    {"baumgarte": 0.8, "max_depenetration_velocity": 0.2},
    {"dt": 0.003, "gravity": (1, 0, -3)},
    {"iterations": 3, "relaxation": 1.3, "cfm": 0.01},
    {"contact_gap": 0.001, "update_mass_matrix_interval": 3},
    {"contact_warmstart": True, "contact_warmstart_decay": 0.5},
    {"velocity_iterations": 2},
    {"collision_interval": 4, "contact_gap": 0.001},
    {"enable_contact": False},
    {"enable_friction": False},
    {"friction_anchor_beta": 0, "contact_shared_anchor": True},
    {"linear_damping": 2, "angular_damping": 0, "max_linear_velocity": 1, "max_angular_velocity": 1},
    {"enable_sleeping": True, "sleep_quiet_time": 0.02, "max_depenetration_velocity": 0.2},
    {"articulated_contact_response": "propagation", "deterministic": "run_to_run"},
]


@pytest.mark.slow
@pytest.mark.parametrize("values", CHANGES, ids=lambda values: next(iter(values)))
def test_the_lines_of_to_newton_give_the_same_run(values):
    settings, scene = sv.Settings(**values), boxes_scene(OVERLAPPING_STACK)
    poses = poses_of(sv.simulate(scene, settings, seconds=75 * settings.dt))
    assert poses.tobytes() == run_the_code(settings, OVERLAPPING_STACK, 75).tobytes()
    assert poses.tobytes() != poses_of(sv.simulate(scene, seconds=75 / 240)).tobytes()


@pytest.mark.slow
@pytest.mark.parametrize("warm", [False, True])
def test_steps_share_a_collision_pass_as_in_a_plain_loop_of_substeps(warm):
    model = boxes_builder(OVERLAPPING_STACK).finalize()
    pipeline = newton.CollisionPipeline(model, contact_matching="latest" if warm else "disabled")
    contacts, solver = pipeline.contacts(), newton.solvers.SolverSteel(model, contact_warmstart=warm)
    now, after = model.state(), model.state()
    for _tick in range(25):
        pipeline.collide(now, contacts)
        for _substep in range(3):
            solver.step(now, after, None, contacts, 1 / 240)
            now, after = after, now
    sim = boxes_scene(OVERLAPPING_STACK).build(collision_interval=3, contact_warmstart=warm)
    for _ in range(15):
        sim.step(steps=5)
        run = sim.run  # Looking at it in the midst of a tick changes nothing.
    assert poses_of(run)[-1].tobytes() == now.body_q.numpy().tobytes()


def test_a_ball_sinks_in_by_what_it_travels_between_two_passes():
    def lowest(interval):
        scene = sv.Scene({"gravity": (0, 0, 0), "dt": 0.001, "contact_gap": 0.001, "collision_interval": interval})
        scene.add_ground()
        scene.add_sphere("ball", radius=0.05, pos=(0, 0, 0.055), velocity=(0, 0, -1))
        return sv.simulate(scene, seconds=0.03).position("ball")[:, 2].min()

    assert lowest(1) == pytest.approx(0.05, abs=1e-5)
    assert lowest(20) == pytest.approx(0.055 - 20 * 0.001, abs=1e-5)


def test_a_body_that_is_put_elsewhere_gets_its_contacts_at_once():
    sim = one_box(pos=(0, 0, 5)).build(collision_interval=100)
    sim.step()
    sim.set_pose("box", pos=(0, 0, 0.05))
    sim.step(steps=50)
    assert sim.run.position("box")[-1, 2] == pytest.approx(0.05, abs=1e-4)


def test_to_newton_refuses_a_relative_value_that_a_run_resolves():
    settings = sv.Settings(contact_gap_relative=0.5)
    with pytest.raises(sv.SteelvizError, match=r"call run\.settings\.to_newton"):
        settings.to_newton()
    run = sv.simulate(one_box(size=(0.75, 1, 3), pos=(0, 0, 2)), settings, seconds=0.01)
    assert "builder.shape_gap = [1.625]" in run.settings.to_newton()


def test_capacities_grow_until_a_pyramid_stands():
    run = sv.simulate(boxes_scene(PYRAMID), seconds=0.25, row_watermark=True)
    assert len(run.names) == 55
    assert not run.overflow
    assert 512 < run.row_watermarks["free_body_raw_high_water"] <= run.settings.free_body_constraint_max
    assert run.position("box54")[:, 2] == pytest.approx(0.45, abs=0.002)
    roomy = sv.Settings(free_body_constraint_max=50_000, rigid_contact_max=20_000)
    assert poses_of(run).tobytes() == run_the_code(roomy, PYRAMID, 60).tobytes()


@pytest.mark.parametrize("response", ["immediate", "propagation"])
def test_an_overflow_late_in_a_run_is_run_again(response):
    scene = sv.Scene()
    scene.add_ground()
    for x, y in itertools.product(range(4), repeat=2):  # Far apart at first, then all in one heap.
        place = np.array([x - 1.5, y - 1.5, 0])
        scene.add_box(f"{x}{y}", (0.1, 0.1, 0.1), pos=(*place[:2], 0.05), velocity=-2 * place, friction=0)
    values = {"seconds": 0.6, "articulated_contact_response": response, "contact_friction_scale": 0}
    early, run = sv.simulate(scene, **values | {"seconds": 0.2}), sv.simulate(scene, **values)
    assert run.settings.rigid_contact_max > early.settings.rigid_contact_max
    assert not run.overflow
    roomy = sv.simulate(scene, **values, rigid_contact_max=4096, free_body_constraint_max=16_384)
    assert poses_of(run).tobytes() == poses_of(roomy).tobytes()


@pytest.mark.parametrize("key", ["rigid_contact_max", "free_body_constraint_max", "propagation_constraint_max"])
def test_a_capacity_that_the_user_set_is_kept_and_its_overflow_reported(key, tmp_path, capfd):
    values = {key: 8} | ({"articulated_contact_response": "propagation"} if key.startswith("prop") else {})
    with pytest.warns(sv.OverflowWarning, match=f"{key} is 8, and the run needed at least"):
        run = sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=0.1, **values)
    assert (getattr(run.settings, key), run.overflow) == (8, True)
    assert sv.load(run.save(tmp_path / "run.json")).variants[0].overflow
    assert sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=0.1, warn_constraint_overflow=False, **values).overflow
    assert "Warning" not in capfd.readouterr().out


def test_a_contact_buffer_that_is_just_full_counts_as_an_overflow():
    """Two pairs of boxes have four contacts each. With room for four, Newton skips the second and flags nothing."""
    scene = sv.Scene({"gravity": (0, 0, 0)})
    for x, z in itertools.product((0, 5), (0, 0.09)):
        scene.add_box(f"{x} {z}", (0.1, 0.1, 0.1), pos=(x, 0, z))
    with pytest.warns(sv.OverflowWarning, match="buffer filled up"):
        run = sv.simulate(scene, seconds=0.01, rigid_contact_max=4)
    assert sorted(bool(run.velocity(name).any()) for name in run.names) == [False, False, True, True]


MOVED = {
    "solve_mode": "colored",
    "articulated_contact_response": "propagation",
    "row_schedule": "phased",
    "friction_mode": "bisection",
    "drive_mode": "rows",
    "velocity_drive_mode": "active",
    "propagation_color_order": "longest_first",
    "contact_friction_position_iterations": 2,
}


def moved(key):
    """A valid value that is not the key's default."""
    declared = sv.Settings.declaration(key)
    if isinstance(declared.default, bool):
        return not declared.default
    return MOVED.get(key, 300 if declared.within and isinstance(declared.within[0], int) else 0.25)


OPTIONS = [
    key
    for key, declared in sv.Settings.declarations().items()
    # Overflow is told by steelviz, the enum has a test above, and on the CPU joint friction is a stand-in of ours.
    if declared.target == "solver"
    and key not in ("warn_constraint_overflow", "row_watermark", "deterministic", "enable_joint_friction")
]


@pytest.mark.slow
@pytest.mark.parametrize("key", [key for key in OPTIONS if not sv.Settings.declaration(key).cuda_only])
@pytest.mark.filterwarnings("ignore::newton.NewtonWarning")
def test_each_option_reaches_the_solver(key):
    needs = {"articulated_contact_response": "propagation"} if key.startswith("propagation") else {}
    simulation = one_box().build(**needs, **{key: moved(key)})
    assert getattr(simulation._session._stepper.physics.parts[0].solver, key) == moved(key)


@pytest.mark.parametrize("key", [key for key in OPTIONS if sv.Settings.declaration(key).cuda_only])
def test_a_cuda_feature_is_refused_on_the_cpu_before_a_model_is_built(key, monkeypatch):
    monkeypatch.delattr(newton, "ModelBuilder")
    needs = {"articulated_contact_response": "propagation"} if key == "solve_mode" else {}
    with pytest.raises(sv.SteelvizError, match=f"{key}=.* needs a CUDA GPU.* device='cuda'"):
        sv.simulate(one_box(), device="cpu", **needs, **{key: moved(key)})


def refusal(make):
    try:
        with warnings.catch_warnings(action="ignore"):
            make()
    except (ValueError, NotImplementedError) as error:
        return str(error)
    return None


@pytest.mark.slow
def test_we_refuse_just_the_pairs_of_options_that_steel_refuses():
    model = boxes_builder(OVERLAPPING_STACK[:1]).finalize()
    for pair in itertools.combinations(OPTIONS, 2):
        values = {key: moved(key) for key in pair}
        steels = refusal(lambda values=values: newton.solvers.SolverSteel(model, **values))
        ours = refusal(lambda values=values: sv.Settings(**values))
        if any(sv.Settings.declaration(key).cuda_only for key in pair):
            # On a CPU, Steel's complaint about the device hides those that come after it.
            assert ours or not steels or "CUDA" in steels, (values, steels)
            assert refusal(lambda values=values: refuse_cuda_only(sv.Settings(**values)))
        else:
            assert bool(ours) == bool(steels), (values, ours, steels)


@pytest.mark.gpu
def test_a_captured_run_on_cuda_equals_a_plain_loop_there():
    settings = sv.Settings(deterministic="run_to_run")
    run = sv.simulate(boxes_scene(OVERLAPPING_STACK), settings, seconds=1.5, device="cuda")
    with wp.ScopedDevice("cuda"):
        assert poses_of(run).tobytes() == run_the_code(run.settings, OVERLAPPING_STACK, 360).tobytes()
    assert run.position("box2")[:, 2].max() == pytest.approx(0.809, rel=0.01)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64, np.float32])
@pytest.mark.parametrize("bits", [{}, {"end_bit": 13}, {"begin_bit": 3, "end_bit": 30}])
def test_sorting_by_bytes_gives_warps_own_order_even_among_equal_keys(dtype, bits):
    rng, usual = np.random.default_rng(0), wp.utils.radix_sort_pairs
    keys = rng.choice(np.frombuffer(rng.bytes(320), dtype), 600)

    def order():
        values = wp.array(np.arange(600), dtype=int, device="cpu")
        wp.utils.radix_sort_pairs(wp.array(keys, device="cpu"), values, 300, **bits)
        return values.numpy()[:300].tolist()

    with sorting_by_bytes():
        ours = order()
    assert wp.utils.radix_sort_pairs is usual
    assert ours == order() != list(range(300))
