"""Newton's quadruped, squatting on position drives."""

import math

import newton
import newton.examples
import numpy as np
import warp as wp

import steelviz as sv
from benchmarks.timing import report_speed

URDF = newton.examples.get_asset("quadruped.urdf")
KNEES = [f"{leg}_KFE" for leg in ("LF", "RF", "LH", "RH")]
KP, KD, HEIGHT, STEPS, DT = 300.0, 5.0, 0.8, 2400, 1 / 240


def knee_angle(time: float) -> float:
    return 0.2 * math.sin(2 * math.pi * time)


def with_plain_newton() -> float:
    builder = newton.ModelBuilder()
    builder.default_joint_cfg.target_ke, builder.default_joint_cfg.target_kd = KP, KD
    builder.add_ground_plane()
    builder.add_urdf(URDF, floating=True, xform=wp.transform((0, 0, HEIGHT), wp.quat_identity()))
    knees = [builder.joint_q_start[builder.joint_label.index(f"quadruped/{knee}")] for knee in KNEES]
    model = builder.finalize()
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model)
    now, after, control, contacts = model.state(), model.state(), model.control(), pipeline.contacts()
    newton.eval_fk(model, model.joint_q, model.joint_qd, now)
    targets = control.joint_target_q.numpy().copy()
    for step in range(STEPS):
        targets[knees] = knee_angle(step * DT)
        control.joint_target_q.assign(targets)
        pipeline.collide(now, contacts)
        solver.step(now, after, control, contacts, DT)
        now, after = after, now
    return float(now.body_q.numpy()[0, 2])


def with_steelviz() -> float:
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("dog", URDF, floating=True, pos=(0, 0, HEIGHT), kp=KP, kd=KD)
    for knee in KNEES:
        scene.set_target(knee, knee_angle, seconds=STEPS * DT)
    return float(sv.simulate(scene, seconds=STEPS * DT).position("base")[-1, 2])


def measure() -> bool:
    np.testing.assert_allclose(with_steelviz(), with_plain_newton(), atol=0.01, err_msg="They run different scenes.")
    title = f"Driven quadruped: {STEPS} steps, importing and building included"
    return report_speed(title, with_plain_newton, with_steelviz, goal=6)
