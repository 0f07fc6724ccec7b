# %% [markdown]
# # 05 · Mass and inertia
#
# A pen in your scene rolls off a slope as if through honey, although its mass is right. Mass is only half of
# the story. How fast a body turns depends on its *inertia*, which says how far from the axis that mass lies.
# Files often hold a made-up inertia, and tools raise small ones.
#
# Here a frictionless box, a ball and a slim cylinder race down a slope of 10°.

# %%
import numpy as np

import steelviz as sv

G, SLOPE = 9.81, np.radians(10)
DOWN, UP = np.array([np.cos(SLOPE), 0, -np.sin(SLOPE)]), np.array([np.sin(SLOPE), 0, np.cos(SLOPE)])


def race(radius=0.012, density=1000.0, floor=0.0):
    scene = sv.Scene()
    # A contact takes the mean of two frictions, so on this slope the box slides and the others grip.
    scene.add_box("slope", (0.3, 0.22, 0.01), pos=0.125 * DOWN - 0.005 * UP, rpy=(0, SLOPE, 0), static=True, friction=0)
    start, lane = radius * UP, np.array([0, 0.04, 0])
    scene.add_box("box", [2 * radius] * 3, pos=start - 2 * lane, rpy=(0, SLOPE, 0), density=density, friction=0)
    scene.add_sphere("ball", radius, pos=start - lane, density=density)
    scene.add_cylinder("cylinder", radius, 0.1, pos=start + lane, rpy=(np.pi / 2, 0, 0), density=density)
    if floor:
        scene.set_inertia_floor(least=floor)
    return scene


def chart(body, share):
    return lesson.metric(
        f"{body}_speed",
        "m/s",
        lambda run: run.velocity(body) @ DOWN,
        analytic=lambda run: share * G * np.sin(SLOPE) * run.time,
    )


lesson = sv.Lesson(race, seconds=0.55, fps=60, symptoms=["wrong_motion", "bad_inertia"], layers=["trails"], speed=0.3)
for body, share in [("cylinder", 2 / 3), ("ball", 5 / 7), ("box", 1)]:
    chart(body, share)
lesson.variant("true inertia")
lesson.variant("inertia floor", floor=3e-5)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **true inertia** the box wins. It gains speed at 1.00 of $g \sin\theta$, the ball at 0.71, and the
#   cylinder at 0.66. The dashed lines are the textbook's $1$, $5/7$ and $2/3$.
# - With an **inertia floor** the cylinder is left behind, and gets only 0.18. Its mass has not changed.
# - The floor leaves the ball and the box alone, because it is only for slender bodies.
#
# ## Key parameter
#
# A shape's `mass` or `density` sets its inertia too. `scene.set_inertia_floor(least=)`, in kg·m², then raises
# the small moments of slender bodies. With too little inertia, a slight knock sets a body spinning wildly. With
# too much, it is slow to roll or to topple.
#
# Newton's builder has a floor of its own, which holds for every body, slender or not:
#
# ```python
# pen = builder.add_body(xform=wp.transform((1.0, 0.0, 0.05), wp.quat_identity()))
# builder.add_shape_cylinder(pen, radius=0.012, half_height=0.05, cfg=builder.ShapeConfig(density=1000.0))
# print(builder.body_mass[pen], builder.body_inertia[pen])  # Look before you change anything.
# builder.bound_inertia = 1e-6
# ```
#
# A USD file for PhysX or Isaac Lab has `physics:mass` and `physics:diagonalInertia`, and MuJoCo has `mass` and
# `diaginertia`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a ball ten times as dense roll faster?", density=10000.0, chart="ball_speed", same=True)
lesson.question("And a ball with a radius of 1 mm?", radius=0.001, chart="ball_speed")
lesson.question("Why does the cylinder fall just short of two thirds?", angular_damping=0)
lesson.explore("angular_damping", radius=(0.001, 0.015), density=(100.0, 10000.0), floor=[0.0, 3e-6, 1e-5, 3e-5])

# %% [markdown]
# <details><summary>Does a ball ten times as dense roll faster?</summary>
#
# No, it still gets 0.71. Weight, mass and inertia all grow together.
#
# </details>
#
# <details><summary>And a ball with a radius of 1 mm?</summary>
#
# Size should not matter either, but this ball gets less than 0.001. Newton takes so tiny an inertia for a
# mistake, and replaces it with a far larger one, floor or no floor. The run's notes say so.
#
# </details>
#
# <details><summary>Why does the cylinder fall just short of two thirds?</summary>
#
# Steel damps spin a little by default. With `angular_damping=0` the cylinder gets 0.667, and the ball gets 0.714.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A rolling body has to spin up as it speeds up, and gravity pays for both. With mass $m$, radius $r$ and inertia
# $I$ about its axis, it gains speed on a slope $\theta$ at
#
# $$a = \frac{g \sin\theta}{1 + I / (m r^2)}$$
#
# Only the ratio counts. $I / m r^2$ is $2/5$ for any solid ball, and $1/2$ for any solid cylinder. A body that
# slides does not spin, so the term drops out.
#
# ### In this scene
#
# The cylinder weighs 45 g, and the floor makes its inertia 9.2 times the true one. It now rolls as if it carried
# a flywheel. The floor has its use, though: the same twist spins it up that much more slowly, which calms a
# screw or a pen that is hit off centre.
#
# ### Considerations
#
# - **Cost.** None. Inertia is a number in the model.
# - **Accuracy.** A floor changes the physics. `run.notes` names each body that it has touched.
# - **Interactions.** Masses start to matter when bodies [rest on each other](23_mass_ratio.py). Inertia also
#   decides how a body [tumbles](40_gyroscopic_motion.py). [Damping or a speed limit](39_damping_and_speed_limits.py)
#   is another way to calm a spin.
# - **Use it when** thin, light parts spin out of control, and you do not care how they roll. Otherwise let the
#   shape give the inertia, and check that of an [imported robot](07_import_a_robot.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 05` runs them too.

# %%
lesson.experiment("dense", density=10000.0)
lesson.experiment("tiny", radius=0.001)
lesson.experiment("undamped", angular_damping=0)

TRUE, FLOORED, MASS = "true inertia", "inertia floor", 1000 * np.pi * 0.012**2 * 0.1


def gain(run, body):
    return run.velocity(body)[-1] @ DOWN / (G * np.sin(SLOPE) * run.time[-1])


def inertia_ratio(runs):
    """The formula, solved for the inertia."""
    return (1 / gain(runs[FLOORED], "cylinder") - 1) / (1 / gain(runs[TRUE], "cylinder") - 1)


claim = lesson.claim
claim("speed at 1.00 of", lambda runs: gain(runs[TRUE], "box"), theory=1)
claim("the ball at 0.71", lambda runs: gain(runs[TRUE], "ball"), theory=5 / 7)
claim("cylinder at 0.66", lambda runs: gain(runs[TRUE], "cylinder"))
claim("gets only 0.18", lambda runs: gain(runs[FLOORED], "cylinder"), theory=1 / (1 + 3e-5 / (MASS * 0.012**2)))
claim("still gets 0.71", lambda runs: gain(runs["dense"], "ball"), theory=5 / 7)
claim("gets less than 0.001", lambda runs: abs(gain(runs["tiny"], "ball")))
claim("cylinder gets 0.667", lambda runs: gain(runs["undamped"], "cylinder"), theory=2 / 3)
claim("ball gets 0.714", lambda runs: gain(runs["undamped"], "ball"), theory=5 / 7)
claim("weighs 45 g", lambda runs: 1000 * runs[FLOORED].mass("cylinder"), theory=1000 * MASS)
claim("inertia 9.2 times the true one", inertia_ratio, theory=3e-5 / (MASS * 0.012**2 / 2), rel=0.01)
lesson.check()
