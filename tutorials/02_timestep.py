# %% [markdown]
# # 02 · The time step
#
# You lengthen the time step to train faster, and a toss that always worked starts to fall short. The
# throw is the same. But a simulator follows a curve in straight pieces, and longer pieces stray further.
#
# Here a small ball is tossed at a wall 6.9 cm high, with 60, 240 and 960 steps a second. On paper it clears.

# %%
import numpy as np

import steelviz as sv

G, RADIUS, FORWARD = 9.81, 0.007, 0.5


def toss(upward=1.2, wall=0.069):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", RADIUS, pos=(0, 0, RADIUS), velocity=(FORWARD, 0, upward))
    # The wall stands where the textbook's arc is highest.
    scene.add_box("wall", size=(0.004, 0.016, wall), pos=(FORWARD * upward / G, 0, wall / 2), static=True, color="gray")
    return scene


def arc(run):
    return 1000 * np.maximum(run.velocity("ball")[0, 2] * run.time - G * run.time**2 / 2, 0)


lesson = sv.Lesson(toss, seconds=0.3, fps=120, symptoms=["wrong_motion", "slow"], layers=["trails"], speed=0.2)
height = lesson.metric("height", "mm", lambda run: 1000 * (run.position("ball")[:, 2] - RADIUS), analytic=arc)
lesson.variant("60 Hz", dt=1 / 60)
lesson.variant("240 Hz (default)")
lesson.variant("960 Hz", dt=1 / 960)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - The dashed arc is the textbook's, and peaks at 73.4 mm.
# - At **60 Hz** the ball flies too low, and hits the wall.
# - At **240 Hz** it clears the wall, although its peak is 2.5 mm low.
# - At **960 Hz** the peak is only 0.62 mm low. That took four times the steps, and the outcome is the same.
#
# ## Key parameter
#
# `dt` is the length of one step, in seconds. Too long, and motion strays from the truth. Too short, and you
# wait for digits that change nothing. In your own Newton code it is the last argument of `step`, and a
# control period is a whole number of steps:
#
# ```python
# model = builder.finalize()
# pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model)
# now, later, contacts = model.state(), model.state(), pipeline.contacts()
# for _ in range(4):  # One period of a 60 Hz controller.
#     pipeline.collide(now, contacts)
#     solver.step(now, later, None, contacts, 1 / 240)
#     now, later = later, now
# ```
#
# Isaac Lab and Rapier call it `dt`, and MuJoCo `timestep`. PhysX takes the rate, as
# `physxScene:timeStepsPerSecond`.
#
# ## Try changing
#
# Lower the wall to see a whole arc. Click a question to set the sliders, or drag them yourself. Guess each answer
# before you open it.

# %%
lesson.question("With the wall out of the way, how low is the peak at 60 Hz?", dt=1 / 60, wall=0.01)
lesson.question("Does a gentler toss suffer less?", {"upward": 1.2}, {"upward": 0.6}, dt=1 / 60, wall=0.001)
lesson.question(
    "Can more `iterations` make up for a long step?",
    {"iterations": 12},
    {"iterations": 200},
    dt=1 / 60,
    wall=0.01,
    same=True,
)
lesson.explore(dt=[1 / 30, 1 / 60, 1 / 120, 1 / 240, 1 / 480, 1 / 960], upward=(0.6, 1.4), wall=(0.01, 0.08))

# %% [markdown]
# <details><summary>With the wall out of the way, how low is the peak at 60 Hz?</summary>
#
# It is 9.7 mm short. The step is four times the default, and the error is 3.9 times as large.
#
# </details>
#
# <details><summary>Does a gentler toss suffer less?</summary>
#
# Not for its size. At 60 Hz this toss loses 13% of its height, and one with half the upward speed
# loses 26%. A brief motion has fewer steps to describe it.
#
# </details>
#
# <details><summary>Can more <code>iterations</code> make up for a long step?</summary>
#
# Not here. With 200 of them the ball is still 9.7 mm short. Iterations work on contacts and joints, and a
# ball in flight has neither.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Each step takes gravity off the speed first, and moves the body afterwards, as in the
# [first drop](01_first_drop.py). So a body that leaves with an upward speed $v$ peaks at about
#
# $$h = \frac{v^2}{2g} - \frac{v\, \Delta t}{2}$$
#
# The error is in proportion to $\Delta t$, which makes this a *first-order* method. For one more correct
# digit, you pay with ten times the steps.
#
# ### In this scene
#
# The ball leaves at 1.2 m/s upward, and on paper clears the wall by 4.4 mm. Any step whose error is smaller
# than that margin gets the toss right, and any other gets it wrong. So the step that you need depends on the
# task's tolerance, and not on the scene alone.
#
# ### Considerations
#
# - **Cost.** Half the step is twice the steps for each simulated second, and each of them needs
#   [collision and a solve](46_what_a_step_costs.py).
# - **Accuracy.** To test a step, halve it and run again. If what you measure hardly moves, the step is short
#   enough. The change that you see is about half of the error that you had.
# - **Interactions.** A long step also lets fast bodies [pass through walls](16_tunnelling.py) and weakens a
#   [grasp](11_grasp.py). A short one throws overlapping bodies apart faster, unless you
#   [cap that speed](18_depenetration_velocity.py). For stacks, weigh it
#   [against iterations](24_substeps_or_iterations.py).
# - **Use it when** motion is brief or fast. Choose the step before the other settings, because many of them
#   act once a step.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 02` runs them too.

# %%
lesson.experiment("clear", dt=1 / 60, wall=0.01)
lesson.experiment("gentle", dt=1 / 60, wall=0.001, upward=0.6)
lesson.experiment("iterated", dt=1 / 60, wall=0.01, iterations=200)

USUAL, FINE, PEAK = "240 Hz (default)", "960 Hz", 1000 * 1.2**2 / (2 * G)


def shortfall(run):
    return 1000 * run.velocity("ball")[0, 2] ** 2 / (2 * G) - height(run).max()


def lost_share(run):
    return 100 * shortfall(run) / (shortfall(run) + height(run).max())


def peak_without_error(runs):
    """Two steps' results, carried on in a straight line to a step of zero."""
    return (4 * height(runs[FINE]).max() - height(runs[USUAL]).max()) / 3


claim = lesson.claim
claim("peaks at 73.4 mm", peak_without_error, theory=PEAK)
claim("is 2.5 mm low", lambda runs: shortfall(runs[USUAL]), theory=1000 * 1.2 / 240 / 2)
claim("only 0.62 mm low", lambda runs: shortfall(runs[FINE]), theory=1000 * 1.2 / 960 / 2, rel=0.02)
claim("is 9.7 mm short", lambda runs: shortfall(runs["clear"]), theory=1000 * 1.2 / 60 / 2, rel=0.04)
claim("3.9 times as large", lambda runs: shortfall(runs["clear"]) / shortfall(runs[USUAL]), theory=4, rel=0.03)
claim("loses 13% of its height", lambda runs: lost_share(runs["clear"]))
claim("loses 26%", lambda runs: lost_share(runs["gentle"]))
claim("still 9.7 mm short", lambda runs: shortfall(runs["iterated"]))
claim("the wall by 4.4 mm", lambda runs: peak_without_error(runs) - 69, theory=PEAK - 69)
lesson.check()
