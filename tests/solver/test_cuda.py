"""The CUDA path. Its logic is held here against Warp's and Steel's own on the CPU, and those marked `gpu` run it."""

import types

import loky
import newton
import numpy as np
import pytest
import warp as wp
from newton._src.solvers.steel import solver_steel
from pytest import approx

import steelviz as sv
from steelviz_solver.engines.steel import capacities, cuda, session
from steelviz_solver.engines.steel.user_builder import scene_info_of_builder
from steelviz_solver.plan.scene_info import scene_info_of
from steelviz_solver.search import workers
from steelviz_solver.settings.resolve import idle_notes
from tests.support import one_box, python

gpu = pytest.mark.gpu


def linkage(shape):
    """Three links on a post: in a chain, as a fork, or as a fork whose ends are joined."""
    scene = sv.Scene()
    for name, x in (("post", 0), ("left", -0.2), ("right", 0.2)):
        scene.add_box(name, (0.1, 0.1, 0.1), pos=(x, 0, 1))
    scene.add_hinge("base", None, "post", axis=(0, 0, 1))
    scene.add_hinge("first", "post", "left", axis=(0, 1, 0), anchor=(0, 0, 1))
    scene.add_hinge("second", "left" if shape == "chain" else "post", "right", axis=(0, 1, 0), anchor=(0, 0, 1))
    if shape == "loop":
        scene.add_ball_joint("tie", "left", "right", anchor=(0, 0, 1.2))
    return scene


def lifted_box():
    """A kinematic lift that starts to rise after 0.1 s, and a box on it."""
    scene = one_box(ground=False)
    scene.add_box("lift", (0.5, 0.5, 0.1), pos=(0, 0, -0.05), kinematic=True)
    scene.set_path("lift", {0: (0, 0, -0.05), 0.1: (0, 0, -0.05), 0.5: (0, 0, 0.05)})
    return scene


class UnopenedGpu:
    is_cpu = has_context = False

    @property
    def is_capturing(self):
        raise AssertionError("Asking this opens a context.")


def test_asking_whether_warp_is_busy_leaves_unused_gpus_alone(monkeypatch):
    used = types.SimpleNamespace(is_cpu=False, has_context=True, is_capturing=False)
    monkeypatch.setattr(wp, "get_devices", lambda: [wp.get_device("cpu"), UnopenedGpu(), used])
    assert not session.is_busy()
    used.is_capturing = True
    assert session.is_busy()


@gpu
def test_a_run_on_the_cpu_opens_no_gpu():
    code = "import steelviz as sv, warp as wp; scene = sv.Scene(); scene.add_box('box', (1, 1, 1)); "
    code += "sv.simulate(scene, seconds=0.01, device='cpu'); print(any(d.has_context for d in wp.get_cuda_devices()))"
    assert python("-c", code).stdout.split()[-1] == "False"


@pytest.mark.parametrize(
    ("device", "asked", "started"),
    [("cpu", None, [2]), ("pretended", None, []), ("pretended", 2, [1]), pytest.param("cuda", None, [], marks=gpu)],
)
def test_a_sweep_on_a_gpu_starts_other_processes_only_if_asked(device, asked, started, monkeypatch):
    sizes = []
    monkeypatch.setattr(workers, "new_pool", lambda size: sizes.append(size) or False)
    monkeypatch.setattr(workers, "WORTH_A_POOL", 0)
    monkeypatch.setattr(loky, "cpu_count", lambda: 3)
    if device == "pretended":
        monkeypatch.setattr(session, "uses_gpu", lambda _: True)
    where = "cuda" if device == "cuda" else "cpu"
    sv.sweep(one_box(), {"baumgarte": [0.1, 0.2, 0.3, 0.4, 0.5]}, seconds=0.01, device=where, workers=asked)
    assert sizes == started


@pytest.mark.parametrize(("scene", "calls"), [(lifted_box, ["notice", "step"]), (one_box, ["step"])])
def test_steel_is_told_of_each_state_that_a_step_writes_into(scene, calls, monkeypatch):
    made, steel = [], newton.solvers.SolverSteel
    step = steel.step
    monkeypatch.setattr(steel, "notify_state_changed", lambda *_: made.append("notice"))
    monkeypatch.setattr(steel, "step", lambda *args, **options: (made.append("step"), step(*args, **options)))
    sv.simulate(scene(), seconds=0.01, device="cpu")
    assert (made[-len(calls) :], set(made)) == (calls, set(calls))


@gpu
def test_a_kinematic_body_carries_a_box_with_reuse_kinematics_as_it_does_without():
    plain, reusing = (
        sv.simulate(lifted_box(), seconds=0.4, device="cuda", reuse_kinematics=on) for on in (False, True)
    )
    assert reusing.position("box") == approx(plain.position("box"), abs=1e-5)
    assert reusing.position("box")[-1, 2] == approx(0.125, abs=0.002)
    assert any("'reuse_kinematics' has no effect" in note for note in reusing.notes)


def robots(worlds=2, device="cpu"):
    scene = sv.Scene(worlds=worlds)
    scene.add_robot("dog", sv.example_robot("quadruped"))
    scene.add_box("crate", (0.1, 0.1, 0.1), pos=(1, 0, 1))
    return scene.to_builder().finalize(device=device)


def test_the_largest_capacity_just_fills_the_shared_memory_that_steel_counts():
    model = robots()
    rows = cuda.largest_capacities(model)["articulation_constraint_max"]
    dofs = newton.solvers.SolverSteel(model)._max_world_dofs
    least = {"shared_metadata": False, "has_drive_rows": True, "fuse_vel_limits": True, "stream_mf_lambda": True}
    assert solver_steel._mfgs_block_shared_bytes(rows, 0, dofs, **least) == solver_steel._STATIC_SHARED_MEMORY_BYTES


@gpu
def test_steel_takes_the_largest_capacity_and_no_more():
    model = robots(device="cuda")
    rows = cuda.largest_capacities(model)["articulation_constraint_max"]
    with wp.ScopedDevice("cuda"):
        newton.solvers.SolverSteel(model, articulation_constraint_max=rows).step(
            model.state(), model.state(), model.control(), None, 0.01
        )
        with pytest.raises(ValueError, match="shared memory"):
            newton.solvers.SolverSteel(model, articulation_constraint_max=rows + 1)


@pytest.mark.parametrize(
    ("largest", "room", "needed", "grown"),
    [(None, 256, 7000, 16384), (12_000, 256, 7000, 12_000), (12_000, 256, 300, 512), (12_000, 12_000, 13_000, None)],
)
def test_a_capacity_grows_no_further_than_the_device_allows(largest, room, needed, grown):
    key = "articulation_constraint_max"
    marks = dict.fromkeys(
        ("free_body_overflow_world_steps", "propagation_overflow_world_steps", "contact_high_water"), 0
    )
    marks |= {"articulation_overflow_world_steps": 1, "articulation_raw_high_water": needed}
    physics = types.SimpleNamespace(watermarks=lambda: marks, contact_room=1, largest={key: largest} if largest else {})
    stepper = types.SimpleNamespace(physics=physics, settings=sv.Settings(**{key: room}))
    assert capacities.grown(stepper, sv.Settings()).get(key) == grown
    (message,) = capacities.overflow_messages(stepper)
    assert ("A GPU has room for no more than 12000" in message) == (grown is None)


class CountingArray:
    """A Warp array that passes for a GPU's, and counts the numbers that would cross the bus."""

    device = types.SimpleNamespace(is_cuda=True)

    def __init__(self, array, crossed):
        self._array, self._crossed, self.size = array, crossed, array.size

    def __getitem__(self, rows):
        return CountingArray(self._array[rows], self._crossed)

    def numpy(self):
        self._crossed.append(self.size)
        return self._array.numpy().copy()

    def assign(self, values):
        self._crossed.append(self.size)
        self._array.assign(values)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=gpu)])
def test_only_the_rows_that_are_wanted_are_copied(device):
    table, crossed = wp.zeros((32, 5), dtype=float, device=device), []
    cuda.write_rows(CountingArray(table, crossed), slice(3, 5), np.arange(10.0).reshape(2, 5))
    assert cuda.read_rows(CountingArray(table, crossed), slice(4, 5)).tolist() == [[5, 6, 7, 8, 9]]
    assert (crossed, table.numpy().sum()) == ([10, 5], 45)
    empty = wp.zeros((32, 0), dtype=wp.vec3, device=device)
    assert cuda.read_rows(CountingArray(empty, crossed), slice(3, 5)).shape == (2, 0, 3)


@gpu
def test_a_run_on_cuda_is_the_same_step_by_step_as_in_batches():
    whole = sv.simulate(lifted_box(), seconds=0.2, device="cuda", deterministic="run_to_run")
    stepped = sv.simulate(
        lifted_box(), seconds=0.2, device="cuda", deterministic="run_to_run", controller=lambda sim: sim.state
    )
    assert np.array_equal(stepped.position("box"), whole.position("box"))


@pytest.mark.parametrize("as_builder", [False, True])
@pytest.mark.parametrize(
    ("shape", "idle"), [("chain", "parallel_tree"), ("fork", "reuse_kinematics"), ("loop", "parallel_tree")]
)
def test_the_one_of_parallel_tree_and_reuse_kinematics_that_steel_drops_is_noted(shape, idle, as_builder):
    scene, settings = linkage(shape), sv.Settings(parallel_tree=True, reuse_kinematics=True)
    builder = scene.to_builder()
    info = scene_info_of_builder(builder, settings) if as_builder else scene_info_of(scene._contents, settings)
    assert [note.subject for note in idle_notes(settings, info.features)] == [idle]
    solver = newton.solvers.SolverSteel(model := builder.finalize(device="cpu"))
    plan = solver_steel._SteelTreePlan.build(model, solver._articulation_joint_end.numpy())
    assert (plan is None) == (idle == "parallel_tree")


@gpu
@pytest.mark.parametrize("shape", ["chain", "fork", "loop"])
def test_the_note_on_reuse_kinematics_agrees_with_steel(shape):
    scene, options = linkage(shape), {"parallel_tree": True, "reuse_kinematics": True}
    notes = sv.simulate(scene, seconds=0.01, device="cuda", **options).notes
    solver = newton.solvers.SolverSteel(scene.to_builder().finalize(device="cuda"), **options)
    assert any("'reuse_kinematics' has no effect" in note for note in notes) != solver.reuse_kinematics
