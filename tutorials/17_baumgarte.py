# %% [markdown]
# # 17 · Baumgarte
#
# A part is placed a little too low, and it hops out of the table. You turn the correction down, and now it
# stays sunk for most of the episode. The setting behind both is `baumgarte`: the share of an overlap that the
# solver removes in each step.
#
# Here a 10 cm cube starts 3 cm deep in the ground.

# %%
import numpy as np

import steelviz as sv

SIZE, G = 0.1, 9.81


def sunk(depth=0.03):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("cube", size=(SIZE, SIZE, SIZE), pos=(0, 0, SIZE / 2 - depth))
    return scene


def asked(run):
    return run.settings.baumgarte * run.penetration()[0] / run.settings.dt


lesson = sv.Lesson(
    sunk, seconds=0.8, fps=60, speed=0.5, layers=["penetration"], symptoms=["ejection", "sinking", "start_overlap"]
)
height = lesson.metric("height", "m", lambda run: run.position("cube")[:, 2] - SIZE / 2, analytic=0.0)
speed = lesson.metric("speed", "m/s", lambda run: run.velocity("cube")[:, 2], analytic=asked)
lesson.variant("0.002", baumgarte=0.002)
lesson.variant("0.05", baumgarte=0.05)
lesson.variant("0.2 (default)")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **0.002** the cube barely moves. When the run ends, it is still 20 mm deep.
# - At **0.05** it slides up and stops. It is less than a millimetre deep after 0.28 s, and overshoots by
#   under 0.01 mm.
# - At **the default** it jumps 7.9 cm clear of the ground. Turned up to 0.3, it jumps 21 cm.
# - Choose **speed** under the timeline. Each cube reaches its dashed line in the very first step: the default
#   leaves at 1.44 m/s.
#
# ## Key parameter
#
# `baumgarte` has no unit, and runs from 0 to 1. Too low, and bodies stay sunk into each other; too high, and an
# overlap throws them apart. It holds for every contact, and for [joint limits](32_joint_limits.py) too.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, baumgarte=0.05)
# ```
#
# Jolt calls it `mBaumgarte`, but moves the bodies without giving them speed. Rapier and MuJoCo express it as
# [a spring](20_contact_softness.py), in `contact_softness` and `solref`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does `dt=1/480` calm the jump?", dt=1 / 480)
lesson.question(
    "Which `baumgarte` brings back the default's launch at that step?", dt=1 / 480, baumgarte=0.1, chart="speed"
)
lesson.question("Does the default throw a cube that is only 5 mm deep?", depth=0.005)
lesson.question("What does `baumgarte=0` do?", baumgarte=0.0)
lesson.explore("baumgarte", "dt", depth=(0.001, 0.04))

# %% [markdown]
# <details><summary>A shorter step is more accurate. Does <code>dt=1/480</code> calm the jump?</summary>
#
# It makes it worse. The same share is removed in half the time, so the cube leaves at 2.88 m/s and jumps 40 cm.
#
# </details>
#
# <details><summary>Which <code>baumgarte</code> brings back the default's launch at that step?</summary>
#
# Half of the default. With 0.1 the launch is 1.44 m/s again. What counts is `baumgarte / dt`.
#
# </details>
#
# <details><summary>Does the default throw a cube that is only 5 mm deep?</summary>
#
# No, it overshoots by less than 0.1 mm. That is why the default serves for the small overlaps of a normal run.
#
# </details>
#
# <details><summary>What does <code>baumgarte=0</code> do?</summary>
#
# The contact still carries the cube, but never lifts it. It stays 30.0 mm deep.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A contact that only stopped its bodies from closing would keep every overlap for ever. Baumgarte's method
# feeds the error back. A contact that is $d$ deep asks its bodies to part at
#
# $$v = \frac{\beta\, d}{\Delta t}$$
#
# where $\beta$ is `baumgarte`. If they move at just that speed, each step leaves $1 - \beta$ of the overlap.
# But a contact can only push. As $d$ shrinks it asks for less, and only gravity can slow the body down.
#
# ### In this scene
#
# The cube leaves the ground if its launch would lift it further than it was deep: $v^2 / 2g > d$. For this depth
# and step, that happens above a `baumgarte` of about 0.11. The two low values stay below it, and their overlaps
# simply decay. The default is a throw, and the cube flies from the first step on.
#
# ### Considerations
#
# - **Cost.** None. It changes one number in each contact's row.
# - **Accuracy.** The push adds energy that the scene never had. A low value adds less, but leaves errors
#   standing for about $\Delta t / \beta$.
# - **Interactions.** [Soft contacts](20_contact_softness.py) and [heavy loads](23_mass_ratio.py) rest deeper as
#   it falls. A [cap on the speed](18_depenetration_velocity.py), or
#   [velocity iterations](19_velocity_iterations.py), stop the throw without that price.
# - **Use it when** you change `dt`, and want overlaps to clear as they did before: scale it with the step.
#   Otherwise leave it alone, and try the cap first.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 17` runs them too.

# %%
lesson.experiment("0.3", baumgarte=0.3)
lesson.experiment("half step", dt=1 / 480)
lesson.experiment("both halved", dt=1 / 480, baumgarte=0.1)
lesson.experiment("shallow", depth=0.005)
lesson.experiment("zero", baumgarte=0.0)

DEFAULT = "0.2 (default)"


def least_that_throws(run):
    """Scales this run's `baumgarte` to the launch that just lifts the cube out."""
    return run.settings.baumgarte * np.sqrt(2 * G * 0.03) / speed(run)[1]


claim = lesson.claim
claim("still 20 mm deep", lambda runs: -1000 * height(runs["0.002"])[-1], theory=30 * (1 - 0.002) ** 192)
claim(
    "after 0.28 s",
    lambda runs: runs["0.05"].time[height(runs["0.05"]) > -0.001][0],
    theory=np.log(1 / 30) / np.log(1 - 0.05) / 240,
)
claim("under 0.01 mm", lambda runs: 1000 * height(runs["0.05"]).max())
claim("jumps 7.9 cm", lambda runs: 100 * height(runs[DEFAULT]).max())
claim("jumps 21 cm", lambda runs: 100 * height(runs["0.3"]).max(), theory=100 * (2.16**2 / (2 * G) - 0.03))
claim("leaves at 1.44 m/s", lambda runs: speed(runs[DEFAULT])[1], theory=0.2 * 0.03 * 240)
claim("leaves at 2.88 m/s", lambda runs: speed(runs["half step"])[1], theory=0.2 * 0.03 * 480)
claim("jumps 40 cm", lambda runs: 100 * height(runs["half step"]).max())
claim("is 1.44 m/s again", lambda runs: speed(runs["both halved"])[1], theory=0.1 * 0.03 * 480)
claim("less than 0.1 mm", lambda runs: 1000 * height(runs["shallow"]).max())
claim("stays 30.0 mm deep", lambda runs: -1000 * height(runs["zero"])[-1])
claim("about 0.11", lambda runs: least_that_throws(runs[DEFAULT]), theory=np.sqrt(2 * G / 0.03) / 240)
lesson.check()
