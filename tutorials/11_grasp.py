# %% [markdown]
# # 11 · A grasp
#
# Your gripper drops its part. You squeeze harder, and now the part twists or shoots out. These are two faults. The
# first is physics, and a real gripper has it too. The second is a solver that has run out of iterations.
#
# Here a stiff arm holds still, while its two light fingers press on a part of 500 g, with a friction of 0.5.

# %%
import numpy as np

import steelviz as sv

G, MU, MASS, START = 9.81, 0.5, 0.5, 0.2


def grasp(force=10.0):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    pose = {
        "shoulder": -np.pi / 2,
        "elbow": 2 * np.pi / 3,
        "wrist": -np.pi / 6,
        "left_slide": 0.02,
        "right_slide": 0.02,
    }
    scene.add_robot("arm", sv.example_robot("arm"), joint_positions=pose, kp=1e6, kd=1e4)
    scene.edit("arm/*_finger", friction=MU)
    scene.edit("arm/*_slide", kp=0, kd=0, effort=-force)
    between_the_pads = (0.32 * np.cos(np.pi / 6), 0, START)
    scene.add_box("part", size=(0.04, 0.04, 0.1), pos=between_the_pads, mass=MASS, friction=MU, color="red")
    return scene


def coulomb(force):
    return max(G - 2 * MU * force / MASS, 0)


def coulomb_slip(run):
    """Until the part leaves the pads."""
    slid = coulomb(run.parameters.get("force", 10.0)) * run.time**2 / 2
    return np.where(slid < 0.065, 1000 * slid, np.nan)


lesson = sv.Lesson(
    grasp,
    seconds=0.5,
    fps=60,
    symptoms=["creep", "wrong_friction", "slip"],
    speed=0.4,
    repeatable_until=0.1,
)
slip = lesson.metric("slip", "mm", lambda run: 1000 * (START - run.position("part")[:, 2]), analytic=coulomb_slip)
lesson.variant("4 N", force=4.0)
lesson.variant("10 N", force=10.0)
lesson.variant("40 N, 60 Hz", force=40.0, dt=1 / 60)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **4 N** is too little. The part slides out along its dashed line, just as Coulomb's law says.
# - **10 N** holds it. It creeps by less than 4 mm, which is the solver's doing and not Coulomb's.
# - **40 N at 60 Hz** should hold better still. But the fingers sink in by more than 5 mm, and twist the part round.
#
# ## Key parameter
#
# The grip force, in newtons for each finger. Too low, and the part slips, however good the solver. Too high, and the
# grasp needs more `iterations` or a shorter `dt`. Here the force is an effort on each slider, and in your own Newton
# code that is `joint_f`:
#
# ```python
# finger = builder.add_link()
# builder.add_shape_box(finger, hx=0.005, hy=0.015, hz=0.015)
# slider = builder.add_joint_prismatic(-1, finger, axis=(1.0, 0.0, 0.0))
# builder.add_articulation([slider])
# builder.joint_f[builder.joint_qd_start[slider]] = 10.0
# model = builder.finalize()
# control = model.control()  # It starts with that force. Pass it to solver.step.
# solver = newton.solvers.SolverSteel(model, iterations=100)
# ```
#
# The nearest thing to `iterations` is `solver_position_iteration_count` in Isaac Lab, `iterations` in MuJoCo,
# `num_internal_pgs_iterations` in Rapier, and `mNumVelocitySteps` in Jolt.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("What is the least force that holds the part?", {"force": 5.0}, {"force": 4.8}, iterations=100)
lesson.question("How can you keep the grip of 40 N?", {"dt": 1 / 60, "iterations": 100}, {"dt": 1 / 960}, force=40.0)
lesson.question("What stops the creep of the 10 N grasp?", iterations=50)
lesson.explore("iterations", dt=[1 / 60, 1 / 120, 1 / 240, 1 / 960], force=[4.0, 4.8, 5.0, 6.0, 10.0, 40.0, 200.0])

# %% [markdown]
# <details><summary>What is the least force that holds the part?</summary>
#
# It is 4.9 N. With 100 iterations, 5 N holds it within 0.05 mm, and at 4.8 N it slips 26.5 mm.
#
# </details>
#
# <details><summary>How can you keep the grip of 40 N?</summary>
#
# With more iterations, or a shorter step. At 60 Hz with 100 iterations, it holds to within 0.01 mm. At 960 Hz with
# the default iterations, the fingers sink in by less than 0.05 mm, and the part slips less than 2 mm.
#
# </details>
#
# <details><summary>What stops the creep of the 10 N grasp?</summary>
#
# Iterations, and not force. With 50 of them the part moves by less than 0.1 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Each finger presses with the force $F$, and so can carry up to $\mu F$. Two of them hold a mass $m$ if
#
# $$F \ge \frac{m g}{2 \mu}$$
#
# The solver has a task of its own. In each step, the force would speed a free finger of mass $m_f$ up by
# $F \Delta t / m_f$, and the contacts have to take all of that back. Iterations that stop early leave a share of it.
# So the error grows with the force and the step, and is worst for light fingers.
#
# ### In this scene
#
# At 4 N, friction carries most of the weight, and the part falls at 1.81 m/s². At 40 N and 60 Hz, one free step would
# carry a finger right through the part. Even a small share of that is a deep overlap, which twists the part.
#
# ### Considerations
#
# - **Cost.** Force is free, but the iterations or steps that it needs [are not](46_what_a_step_costs.py).
# - **Accuracy.** To tell the two faults apart, raise `iterations` a lot. If the part still falls, the grip is too weak.
# - **Interactions.** The friction is the [mean](09_friction_mixing.py) of finger and part.
#   [Patches](10_creep.py) keep a held part from creeping. With a position drive, its gain and its
#   [effort limit](31_effort_limits.py) set the force.
# - **Use it when** you set up any grasp. Start at about twice the least force, and add more if the arm will
#   [accelerate](56_pick_and_place.py). Then spend [steps or iterations](24_substeps_or_iterations.py) until it holds.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 11` runs them too.

# %%
lesson.experiment("just enough", force=5.0, iterations=100)
lesson.experiment("just short", force=4.8, iterations=100)
lesson.experiment("cured", force=40.0, dt=1 / 60, iterations=100)
lesson.experiment("hard", force=40.0, dt=1 / 960)
lesson.experiment("iterated", iterations=50)


def fall_rate(run):
    """Between two early steps, while the fingers are wholly on the part."""
    return (run.velocity("part")[12, 2] - run.velocity("part")[48, 2]) / (run.time[48] - run.time[12])


def least_force(runs):
    """The force at which the measured fall would come to nothing."""
    return 4.8 * G / (G - fall_rate(runs["just short"]))


claim = lesson.claim
claim("less than 4 mm", lambda runs: abs(slip(runs["10 N"])).max())
claim("more than 5 mm", lambda runs: 1000 * runs["40 N, 60 Hz"].penetration().max())
claim("twist the part round", lambda runs: abs(runs["40 N, 60 Hz"].orientation("part")[:, :3]).max(), above=0.05)
claim("to within 0.01 mm", lambda runs: abs(slip(runs["cured"])).max())
claim("It is 4.9 N", least_force, theory=MASS * G / (2 * MU))
claim("within 0.05 mm", lambda runs: abs(slip(runs["just enough"])).max())
claim("slips 26.5 mm", lambda runs: slip(runs["just short"])[-1], theory=1000 * coulomb(4.8) * 0.5**2 / 2, rel=0.02)
claim("less than 0.05 mm", lambda runs: 1000 * runs["hard"].penetration().max())
claim("less than 2 mm", lambda runs: abs(slip(runs["hard"])).max())
claim("less than 0.1 mm", lambda runs: abs(slip(runs["iterated"])).max())
claim("falls at 1.81 m/s²", lambda runs: fall_rate(runs["4 N"]), theory=coulomb(4.0), rel=0.02)
lesson.check()
