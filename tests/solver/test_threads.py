"""Worlds that are split over threads give the results of one thread, bit for bit."""

import numpy as np
import pytest
import warp as wp

import steelviz as sv
from steelviz_solver.core.cores import usable_cores
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.engines.steel import shards
from steelviz_solver.engines.steel.warp_internals.reentrancy import is_reentrant
from steelviz_solver.results.pair_contacts import unpacked
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.running import Rerunner
from tests.support import ROBOTS, bundled

pytestmark = pytest.mark.slow


@pytest.fixture
def on_threads(monkeypatch):
    """Calls `work` with one thread and with three."""
    monkeypatch.setattr(shards, "LEAST_BODIES", 1)

    def both(work):
        results = []
        for count in "13":
            monkeypatch.setenv("STEELVIZ_THREADS", count)
            results.append(work())
        return results

    return both


def threads_of(sim):
    return max(len(group) for graph in sim._session._stepper._graphs.values() for group in graph.groups)


def pair_forces(record):
    """Within a step, the worlds' rows may come in another order."""
    rows, samples = unpacked(record.trajectory.pair_contacts)
    return sorted(zip(samples.tolist(), rows["shapes"].tolist(), rows["force"].tolist(), strict=True))


def assert_same(one, many):
    first, second = record_of(one), record_of(many)
    for name, array in vars(first.trajectory).items():
        if name != "pair_contacts":
            np.testing.assert_array_equal(getattr(second.trajectory, name), array, err_msg=name)
    assert pair_forces(first) == pair_forces(second)
    assert first.contacts.counts.tolist() == second.contacts.counts.tolist()
    assert one.health == many.health


def quadrupeds():
    scene = sv.Scene({"contact_gap": 0.01}, worlds=7)
    scene.add_ground()
    scene.add_robot("dog", bundled("quadruped.urdf"), floating=True, pos=(0, 0, 0.7), kp=300, kd=5)
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(1, 0, 0.05))
    scene.randomize("dog", "mass", 20, 40, when="reset")
    scene.randomize("box", "friction", 0.2, 1, when="reset")
    return scene


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"enable_sleeping": True},
        {"contact_warmstart": True, "collision_interval": 2},
        {"articulated_contact_response": "propagation", "friction_anchor_beta": 0},
    ],
    ids=["default", "sleeping", "warm start", "propagation"],
)
def test_a_training_loop(on_threads, settings):
    def work():
        sim = quadrupeds().build(**settings)
        for turn in range(4):
            sim.set_targets(np.linspace(-0.2, 0.2, 7 * 12).reshape(7, 12) * turn)
            sim.apply_wrench("box", (5, 0, 0), world=6)
            sim.step(steps=12)
            sim.reset(world=[turn, 6])
            sim.edit("box", mass=2 + turn, world=5)
            sim.edit(gravity=5 + turn, world=2)
        sim.step(dt=1 / 300)
        return sim

    one, many = on_threads(work)
    assert (threads_of(one), threads_of(many)) == (1, 3)
    assert_same(one.run, many.run)


def test_tendons_and_joint_friction(on_threads):
    scene = sv.Scene({"enable_joint_friction": True}, worlds=6)
    scene.add_robot("hand", ROBOTS / "tendon_gripper.xml")
    scene.randomize("hand", "joint_friction", 0.01, 0.5)
    assert_same(*on_threads(lambda: sv.simulate(scene, seconds=0.2)))


def test_the_last_shard_alone_runs_out_of_room(on_threads):
    """In the last world the boxes lie in one heap, and in the others far apart."""
    scene = sv.Scene(worlds=6)
    scene.add_ground()
    for index in range(24):
        heap = (index % 3 * 0.1, index // 3 % 2 * 0.1, 0.05 + index // 6 * 0.1)
        scene.add_box(f"box{index}", (0.1, 0.1, 0.1), pos=[(index, 0, 0.05)] * 5 + [heap])
    one, many = on_threads(lambda: sv.simulate(scene, seconds=0.1))
    assert "dropped_rows" not in many.health.symptoms
    assert many.settings.rigid_contact_max > 12 * 25 * 6
    np.testing.assert_array_equal(record_of(one).trajectory.poses, record_of(many).trajectory.poses)


def test_running_again_under_other_settings(on_threads):
    def work():
        scene = sv.Scene(worlds=6)
        scene.add_ground()
        scene.add_box("box", (0.1, 0.1, 0.1), pos=[(0, 0, 0.005 * world) for world in range(6)])
        rerunner = Rerunner(scene, 0.1, None, "steel", None)
        rerunner.run({})
        return rerunner.run({"max_depenetration_velocity": 0.1})

    assert_same(*on_threads(work))


def test_a_bad_number_of_threads_is_refused(monkeypatch):
    monkeypatch.setenv("STEELVIZ_THREADS", "many")
    with pytest.raises(SettingsError, match="STEELVIZ_THREADS is 'many'"):
        usable_cores()


@wp.func
def _through_a_tile(values: wp.array[float]):
    return wp.tile_sum(wp.tile_load(values, shape=4, storage="shared"))[0]


@wp.func_native("static float kept[1]; kept[0] = value; return kept[0];")
def _through_scratch(value: float) -> float: ...


@wp.kernel
def _tiled(values: wp.array[float]):
    values[0] = _through_a_tile(values)


@wp.kernel
def _scratched(values: wp.array[float]):
    values[0] = _through_scratch(1.0)


@wp.kernel
def _plain(values: wp.array[float]):
    values[0] = 1.0


@pytest.mark.parametrize(("kernel", "expected"), [(_tiled, False), (_scratched, False), (_plain, True)])
def test_kernels_with_shared_memory_stay_on_one_thread(kernel, expected):
    values = wp.zeros(4, dtype=float)
    with wp.ScopedCapture() as capture:
        wp.launch(kernel, dim=1, inputs=[values])
    assert is_reentrant(capture.graph) == expected
