# %% [markdown]
# # 48 · Penetration slop
#
# Your parts rest inside the table, and more iterations do not lift them. The solver has not failed: it is
# content. Some engines leave a shallow overlap alone, which is called *slop*, and some hold a body on a spring,
# which has to give before it can push.
#
# Here a ball of radius 5 cm starts 3 cm deep in the ground, on Jolt and on Rapier. `steelviz engines` says how
# to install them. The recording plays without.

# %%
import numpy as np

import steelviz as sv


def sunk_ball(depth=0.03, mass=1.0):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", 0.05, pos=(0, 0, 0.05 - depth), mass=mass)
    return scene


def resting_depth(run):
    """In millimetres, by theory."""
    if run.settings.engine == "jolt":
        return 1000 * min(run.settings.mPenetrationSlop, run.parameters["depth"])
    return 1000 * 9.81 / (2 * np.pi * run.settings.static_contact_softness_natural_frequency) ** 2


SOFT = {"engine": "rapier", "static_contact_softness": (5, 1), "num_solver_iterations": 1, "can_sleep": False}

lesson = sv.Lesson(sunk_ball, seconds=3.0, symptoms=["sinking", "wrong_shape"])
depth = lesson.metric("depth", "mm", lambda run: 1000 * run.penetration("ball"), analytic=resting_depth)
lesson.variant("Jolt (default)", engine="jolt")
lesson.variant("Jolt, slop 2 mm", engine="jolt", mPenetrationSlop=0.002)
lesson.variant("Rapier (default)", engine="rapier")
lesson.variant("Rapier, 5 Hz", **SOFT)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Jolt** lifts the ball a little, and leaves it 20.0 mm deep. That is its slop, which suits crates and cars
#   better than it does this ball.
# - With a **slop of 2 mm**, it stops 2.0 mm deep instead.
# - **Rapier** brings the ball up until it is 0.07 mm deep, which you cannot see.
# - Soften its spring to **5 Hz**, and the ball creeps up to 9.9 mm and stays. The dashed lines are the theory below.
#
# ## Key parameter
#
# Jolt's `mPenetrationSlop`, in metres, is the overlap that it does not correct. Rapier's `contact_softness`
# is a frequency and a damping ratio, and `static_contact_softness` is the same for contacts with things that
# never move, such as this ground. `num_solver_iterations` is, in spite of its name, a number of substeps.
#
# Steel has no slop. Its nearest to Rapier's spring is [`contact_regularization`](20_contact_softness.py):
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, contact_regularization=0.2)
# ```
#
# ## Try changing
#
# These sliders run Rapier, with sleeping off, and start at the soft spring. Click a question to set the sliders, or
# drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a ball of 100 kg sink deeper into the soft spring?", mass=100.0, same=True)
lesson.question("What does 10 Hz do in place of 5 Hz?", static_contact_softness_natural_frequency=10)
lesson.question("Do more substeps lift the ball sooner?", num_solver_iterations=16)
lesson.question(
    "Is Rapier's `normalized_allowed_linear_error` a slop?", normalized_allowed_linear_error=0.02, same=True
)
lesson.explore(
    "static_contact_softness_natural_frequency",
    "num_solver_iterations",
    mass=[1.0, 100.0],
    engine="rapier",
    static_contact_softness_natural_frequency=5,
    static_contact_softness_damping_ratio=1,
    num_solver_iterations=1,
    can_sleep=False,
)

# %% [markdown]
# <details><summary>Does a ball of 100 kg sink deeper into the soft spring?</summary>
#
# No, it rests 9.9 mm deep too. The spring is given as a frequency, so its stiffness grows with the mass.
#
# </details>
#
# <details><summary>What does 10 Hz do in place of 5 Hz?</summary>
#
# Twice the frequency is four times the stiffness, so the ball rests at 2.5 mm.
#
# </details>
#
# <details><summary>Do more substeps lift the ball sooner?</summary>
#
# Later. After each substep Rapier takes the speed of the push off again, so the ball starts from rest more
# often. With 16 substeps it is still 19 mm deep when the run ends.
#
# </details>
#
# <details><summary>Is Rapier's <code>normalized_allowed_linear_error</code> a slop?</summary>
#
# It reads like one. But raise it to 2 cm, and the ball's depth changes by less than 0.001 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A slop $d_\text{max}$ is a dead band. Jolt corrects only the part of a depth $d$ that exceeds it, so a body that
# starts deeper comes up to $d_\text{max}$, and one that starts shallower stays. A spring of frequency $f$ has no dead
# band. It carries the body's weight at the depth where the two balance:
#
# $$d_\text{slop} = \min(d, d_\text{max}), \qquad d_\text{spring} = \frac{g}{(2\pi f)^2}$$
#
# ### In this scene
#
# Slop does not make a body sink. Start the ball 1 cm deep, and Jolt keeps it 10.0 mm deep, no more and no less.
#
# Sleeping can stop a slow recovery halfway. Allow it, with the soft spring and Rapier's usual 4 substeps, and
# the ball freezes 22 mm deep.
#
# ### Considerations
#
# - **Cost.** Slop and softness are free. Each of Rapier's substeps repeats the solve, but not the collision pass.
# - **Accuracy.** Slop is a length, so it does not [scale](28_scale.py) with your parts. Keep it well under the
#   smallest clearance that matters.
# - **Interactions.** In a [stack](47_four_engines.py), every contact keeps its slop, and the errors add up.
# - **Use it when** you bring small parts to a game engine: lower the slop first. If the depth does not follow,
#   look at softness and at sleeping.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 48` runs them too.

# %%
lesson.experiment("heavy", **SOFT, mass=100.0)
lesson.experiment("10 Hz", **SOFT | {"static_contact_softness": (10, 1)})
lesson.experiment("substeps", **SOFT | {"num_solver_iterations": 16})
lesson.experiment("allowed error", **SOFT, normalized_allowed_linear_error=0.02)
lesson.experiment("asleep", **SOFT | {"num_solver_iterations": 4, "can_sleep": True})
lesson.experiment("shallow", engine="jolt", depth=0.01)


def at_rest(label):
    return lambda runs: depth(runs[label])[-1]


def spring(hertz):
    return 1000 * 9.81 / (2 * np.pi * hertz) ** 2


claim = lesson.claim
claim("leaves it 20.0 mm deep", at_rest("Jolt (default)"), theory=20)
claim("stops 2.0 mm deep", at_rest("Jolt, slop 2 mm"), theory=2)
claim("is 0.07 mm deep", at_rest("Rapier (default)"), theory=spring(60))
claim("creeps up to 9.9 mm", at_rest("Rapier, 5 Hz"), theory=spring(5))
claim("rests 9.9 mm deep too", at_rest("heavy"), theory=spring(5))
claim("rests at 2.5 mm", at_rest("10 Hz"), theory=spring(10))
claim("still 19 mm deep", at_rest("substeps"))
claim("less than 0.001 mm", lambda runs: np.abs(depth(runs["allowed error"]) - depth(runs["Rapier, 5 Hz"])).max())
claim("keeps it 10.0 mm deep", at_rest("shallow"), theory=10)
claim("freezes 22 mm deep", at_rest("asleep"))
lesson.check()
