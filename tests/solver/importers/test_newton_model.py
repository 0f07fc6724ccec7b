"""A finalized `newton.Model` as a scene: it must move as Steel moves the model itself."""

import newton
import numpy as np
import pytest
import warp as wp
from pytest import approx

import steelviz as sv
from tests.solver.watching.programs import Program, arm, boxes, go1
from tests.support import poses_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("world", [lambda: arm(target_ke=3, damping=0.01), lambda: boxes(2), lambda: go1(35, 0.5)])
def test_one_world_goes_on_as_it_does_in_the_model(world):
    random, program = np.random.default_rng(0), Program(world(), 3, watch=False, friction_anchor_beta=0)
    program.scale_masses(random.uniform(0.5, 2, program.get(program.model.body_mass).shape))
    program.put(program.state.joint_qd, random.uniform(-0.5, 0.5, program.get(program.state.joint_qd).shape))
    scene = sv.Scene.from_model(program.run(0.05).model, program.state, world=1)
    run = sv.simulate(sv.Scene.from_dict(scene.to_dict()), seconds=0.2, dt=program.dt, friction_anchor_beta=0)
    assert poses_of(run)[-1].ravel() == approx(program.run(0.2).get(program.state.body_q)[1], abs=1e-4)


def test_what_most_bodies_and_shapes_have_becomes_a_setting():
    builder = boxes(3)
    newton.solvers.SolverSteel.register_custom_attributes(builder)
    builder.shape_gap = [0.02, 0.02, 0.03]
    model = builder.finalize()
    model.set_gravity((0, -3, 0))
    model.steel.rigid_body_max_depenetration_velocity.assign(np.array([2, 1, 1], np.float32))
    saved = sv.Scene.from_model(model).to_dict()
    assert saved["settings"] == {"gravity": [0, -3, 0], "contact_gap": 0.02, "max_depenetration_velocity": 1}
    assert [body.get("overrides") for body in saved["bodies"]] == [{"max_depenetration_velocity": 2}, None, None]
    assert [body["geoms"][0].get("contact_gap") for body in saved["bodies"]] == [None, None, 0.03]


def test_a_model_stands_in_for_a_scene_and_the_run_says_which_world_it_took():
    model = Program(boxes(), 4, watch=False, captured=False).model
    assert "world 0 of the model's 4" in sv.simulate(model, seconds=0.05).notes[0]
    assert not sv.doctor(model, seconds=0.2).findings


def test_a_heightfield_becomes_a_mesh_that_holds_a_body_at_its_height():
    builder = boxes()
    slope = np.tile(np.linspace(0, 0.2, 5), (3, 1))
    builder.add_shape_heightfield(
        heightfield=newton.Heightfield(slope, 3, 5, hx=2, hy=1), xform=wp.transform((-1, 0, -0.15))
    )
    run = sv.simulate(builder.finalize(), seconds=0.4)
    assert run.position("box0")[-1] == approx((0, 0, 0.1), abs=0.006)


def test_bad_calls_are_refused_with_the_way_out():
    program = Program(arm(), 2, watch=False, captured=False)
    program.put(program.state.joint_q, np.nan, (1, 0))
    for arguments, world, words in [
        ((arm(),), 0, "builder.finalize"),
        ((program.model, boxes().finalize().state()), 0, "State of this model"),
        ((program.model,), 2, "from 0 to 1; got 2"),
        ((program.model, program.state), 1, "'upper' is not finite. Give a state from before that"),
    ]:
        with pytest.raises(sv.SteelvizError, match=words):
            sv.Scene.from_model(*arguments, world=world)


def test_a_pose_that_is_only_in_body_q_is_pointed_out():
    model = boxes().finalize()
    state = model.state()
    state.body_q.assign([wp.transform((0, 0, 5))])
    assert "the body_q of 'box0' differs from what joint_q gives" in sv.Scene.from_model(model, state).summary()
