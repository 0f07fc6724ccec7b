"""A healthy scene gets no finding, from 1 cm to 10 m."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import steelviz as sv
from tests.solver.health.scenes import arm, drop, grounded, slope, stack
from tests.support import G, one_box

sizes = st.floats(-2, 1).map(lambda power: 10**power)
SCENES = {
    "stack": st.builds(stack, sizes, count=st.integers(1, 3), ratio=st.floats(0.3, 2)),
    "drop": st.builds(
        drop, sizes, st.floats(0, 4), st.sampled_from(["box", "sphere", "capsule", "cylinder"]), st.floats(0, 1)
    ),
    "bounce": st.builds(drop, sizes, st.floats(1, 10), st.just("sphere"), restitution=st.floats(0.3, 1)),
    "slide": st.builds(slope, sizes, degrees=st.floats(0, 45), friction=st.floats(0, 1)),
    "pendulum": st.builds(arm, sizes, swing=st.floats(0.05, 3)),
    "driven arm": st.builds(arm, sizes, links=st.integers(1, 3), swing=st.floats(0, 1.5), drive=st.floats(0.1, 0.6)),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", SCENES)
@settings(max_examples=25, phases=[Phase.generate])
@given(st.data())
def test_a_healthy_scene_gets_no_finding(kind, data):
    assert sv.simulate(data.draw(SCENES[kind]), seconds=1.5).health.findings == ()


def shove(sim):
    sim.apply_wrench("box", (0, 0, 30 if sim.time < 0.3 else 0))


def carry(sim):
    if round(sim.time * 240) % 60 == 30:
        sim.set_pose("box", (0, 0, 1 + sim.time), velocity=(0, 0, 2))


def shake(sim):
    sim.apply_wrench("box", (40 * np.cos(200 * sim.time), 0, 0))


@pytest.mark.parametrize("controller", [shove, carry, shake])
def test_what_a_controller_does_is_not_the_solvers_fault(controller):
    assert sv.simulate(one_box(), seconds=1.2, controller=controller).health.ok


def test_nor_is_the_work_of_pushes_lifts_efforts_and_springs():
    pushed, lifted, turned = one_box(), grounded(), arm(0.5, swing=0)
    pushed.add_push("box", (0, 0, 60), every=0.3, duration=0.1)
    lifted.add_box("tray", (0.4, 0.4, 0.02), pos=(0, 0, 0.1), kinematic=True)
    lifted.set_path("tray", pos={0: (0, 0, 0.1), 1.5: (0, 0, 1.6)})
    lifted.add_box("load", (0.1, 0.1, 0.1), pos=(0, 0, 0.16))
    turned.set_target("joint0", 5.0, kind="effort")
    for scene in (pushed, lifted, turned, arm(0.5, swing=0, stiffness=50, rest=1.5)):
        assert sv.simulate(scene, seconds=1.2).health.findings == ()


def test_a_block_that_should_barely_slide_is_not_creeping():
    run = sv.simulate(slope(degrees=31.1, friction=0.6), seconds=1.5)
    assert run.velocity("block")[-1, 0] == pytest.approx(
        1.5 * G * np.sin(np.radians(31.1) - np.arctan(0.6)) * 1.166, rel=0.1
    )
    assert run.health.ok


def test_shapes_that_may_not_meet_pass_through_each_other_in_peace():
    assert sv.simulate(drop(), seconds=1, enable_contact=False).health.ok
