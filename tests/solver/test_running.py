"""Running a scene again on what was built for the last run."""

import numpy as np
import pytest
import warp as wp

import steelviz as sv
from steelviz.showable import as_replay
from steelviz_solver.runtime.running import Rerunner
from tests.support import G, one_box, poses_of


def busy(depth=0.02):
    scene = one_box(pos=(0, 0, 0.05 - depth), restitution=0.5, spin=(0, 0, 3))
    scene.add_box("upper", (0.1, 0.1, 0.1), pos=(0.01, 0, 0.2), velocity=(0.3, 0, -1))
    return scene


@pytest.mark.parametrize(
    "shared", [{}, {"contact_warmstart": True}, {"enable_sleeping": True, "sleep_quiet_time": 0.02}]
)
def test_a_run_again_equals_a_fresh_one_bit_for_bit(shared):
    rerunner, changes = Rerunner(busy, 0.3, None, "steel", None), {}
    for change in [
        {},
        {"max_depenetration_velocity": 0.2},
        {"linear_damping": 2},
        {"baumgarte": 0.6},
        {"iterations": 3},
        {"dt": 1 / 120},
        {"gravity": (0, 0, -3)},
        {"contact_gap": 0.001},
        {"depth": 0.03},
        {"max_depenetration_velocity": "unbounded"},
    ]:
        changes |= change
        again, fresh = rerunner.run(shared | changes), sv.simulate(busy, seconds=0.3, **shared, **changes)
        assert np.array_equal(poses_of(again), poses_of(fresh)), change
        assert np.array_equal(again.contact_force("box"), fresh.contact_force("box")), change
        assert (again.settings, again.parameters) == (fresh.settings, fresh.parameters)


def test_only_what_a_change_needs_is_built_again():
    rerunner = Rerunner(busy, 0.05, None, "steel", None)

    def parts(**values):
        session = rerunner.start(values).session
        return session._built, session._stepper

    first, capped, stiff, deeper = parts(), parts(max_depenetration_velocity=1), parts(baumgarte=0.5), parts(depth=0.03)
    assert [a is b for other in (capped, stiff, deeper) for a, b in zip(first, other, strict=True)] == [
        *(True, True), *(True, False), *(False, False),
    ]  # fmt: skip


def test_looking_at_a_run_on_its_way_does_not_change_it():
    running = Rerunner(busy, 0.3, None, "steel", None).start({})
    while running.steps_left:
        running.advance(7)
        run = running.so_far()
    whole = sv.simulate(busy, seconds=0.3)
    assert np.array_equal(poses_of(run), poses_of(whole))
    assert np.array_equal(run.penetration(), whole.penetration())


def test_a_run_inside_a_users_capture_is_refused():
    sv.simulate(busy, seconds=0.01)
    with wp.ScopedCapture(device="cpu"), pytest.raises(sv.SteelvizError, match="capture is open"):
        sv.simulate(busy, seconds=0.01)


def test_a_replays_contacts_lie_at_the_corners_and_carry_the_weight():
    states = as_replay(sv.simulate(one_box(pos=(1, 2, 0.05)), seconds=0.1)).variants[0].states
    last = states.contact_table()[-states.contact_counts[-1] :]
    assert np.abs(last[:, :3] - (1, 2, 0)) == pytest.approx(np.tile((0.05, 0.05, 0), (4, 1)), abs=1e-3)
    assert last[:, 3:6] == pytest.approx(np.tile((0, 0, 1), (4, 1)))
    assert last[:, 8].sum() == pytest.approx(G, rel=0.02)


def test_a_large_run_keeps_the_steps_around_its_peak_or_all_when_asked():
    scene = sv.Scene(worlds=60)
    scene.add_ground()
    scene.add_sphere("ball", 0.05, pos=(0, 0, 0.5))
    run = sv.simulate(scene, seconds=1)
    kept, every = (as_replay(run, every_step=asked).variants[0].states.time for asked in (False, True))
    assert len(kept) < len(every) == 241
    assert np.float32(run.time[np.argmin(run.velocity("ball")[:, 2])]) in kept
