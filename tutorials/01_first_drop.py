# %% [markdown]
# # 01 · A first drop
#
# A gripper lets go of a part, and it lands a little sooner than your pencil said. Is the simulator wrong,
# or your scene? Free fall is the place to find out, because you know the answer. It is also a good way to
# meet the player, which every lesson uses.
#
# Here one ball falls 50 cm, on the Earth, on Mars and on the Moon.

# %%
import numpy as np

import steelviz as sv

RADIUS = 0.06
EARTH, MARS, MOON = (0, 0, -9.81), (0, 0, -3.71), (0, 0, -1.62)


def drop(height=0.5, mass=0.2):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", RADIUS, pos=(0, 0, height + RADIUS), mass=mass)
    return scene


def clearance(run):
    return run.position("ball")[:, 2] - RADIUS


def textbook(run):
    return np.maximum(clearance(run)[0] + run.settings.gravity[2] * run.time**2 / 2, 0)


def expected_error(run):
    in_air = clearance(run) > 1e-4
    return np.where(in_air, -1000 * run.settings.gravity[2] * run.time * run.settings.dt / 2, np.nan)


lesson = sv.Lesson(drop, seconds=1.0, fps=60, symptoms=["wrong_motion"], layers=["velocities"], speed=0.5)
lesson.metric("height", "m", clearance, analytic=textbook)
error = lesson.metric("error", "mm", lambda run: 1000 * (textbook(run) - clearance(run)), analytic=expected_error)
lesson.variant("Earth (default)")
lesson.variant("Mars", gravity=MARS)
lesson.variant("Moon", gravity=MOON)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - Each picture is one run, and all share a clock and a camera. Drag a picture to orbit, and press
#   **Reset view** to come back.
# - Click the chart to go to that moment. On the Earth the ball lands after 0.32 s, and on the Moon it
#   takes 0.79 s. The dashed lines are the textbook's fall, and the runs lie almost on them.
# - Choose **error** under the timeline to see how much "almost" is. On the Earth the ball gets ahead of
#   the textbook by 6.5 mm. This error has a dashed line too, because it can be predicted.
#
# ## Key parameter
#
# `gravity` is a vector in m/s², and z is up. Too weak, and everything drifts as if filmed in slow motion.
# Too strong, and things slam down. Both are usually a mistake of units: a part drawn in millimetres and
# read as metres is huge, and so seems to fall slowly.
#
# In your own Newton code, gravity belongs to the model:
#
# ```python
# model = builder.finalize()
# model.set_gravity((0.0, 0.0, -1.62))
# solver = newton.solvers.SolverSteel(model)
# ```
#
# Isaac Lab, MuJoCo and Rapier all call it `gravity`. Rapier's is zero until you set it.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a ball of 20 kg land sooner?", mass=20.0, same=True)
lesson.question("How long is the fall from four times the height?", height=2.0)
lesson.question("What does gravity ten times too strong do to the error?", gravity=(0, 0, -98.1), chart="error")
lesson.question("Does the ball bounce, if it lands that hard?", gravity=(0, 0, -98.1))
lesson.explore(gravity=[MOON, MARS, EARTH, (0, 0, -98.1)], height=(0.1, 2.0), mass=(0.02, 20.0))

# %% [markdown]
# <details><summary>Does a ball of 20 kg land sooner?</summary>
#
# No. There is no air, and the two paths agree to within 0.01 mm.
#
# </details>
#
# <details><summary>How long is the fall from four times the height?</summary>
#
# It takes twice as long, because distance goes with the square of time.
#
# </details>
#
# <details><summary>What does gravity ten times too strong do to the error?</summary>
#
# It grows to 20 mm. The fall is over in fewer steps, and each of them is coarser.
#
# </details>
#
# <details><summary>Does the ball bounce, if it lands that hard?</summary>
#
# No. The default material has no [restitution](12_restitution.py). Once down, the ball rises by less than 0.01 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel moves in steps of length $\Delta t$. Each step first adds $g\,\Delta t$ to the speed, and then moves
# the body at that new speed for the whole step. This is called *symplectic Euler*. The speed is exact, but
# the body has had it slightly too early, so after a time $t$ it has fallen by
#
# $$s = \tfrac{1}{2} g t^2 + \tfrac{1}{2} g\, t\, \Delta t$$
#
# The first term is the textbook's. The second is the error.
#
# ### In this scene
#
# The default step is $1/240$ s. A quarter of a second into the fall on the Earth, the ball moves
# at 2.45 m/s, just as it should. Steel has it down by 312 mm, which is 5.11 mm lower than the textbook.
# That is half of what it travels in one step.
#
# ### Considerations
#
# - **Cost.** Gravity is free, whatever its value.
# - **Accuracy.** The error is the same as letting go half a step early. It is not noise, and it does not
#   depend on the mass.
# - **Interactions.** A shorter [time step](02_timestep.py) shrinks the error in proportion.
#   [Damping](39_damping_and_speed_limits.py) slows a fall, and a scene's [scale](28_scale.py) sets how
#   fast a fall looks.
# - **Use it when** a new scene looks odd. Drop one body and time it: that tests your units and your up
#   axis, before any contact can confuse things.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 01` runs them too.

# %%
lesson.experiment("heavy", mass=20.0)
lesson.experiment("high", height=2.0)
lesson.experiment("strong", gravity=(0, 0, -98.1))

HOME, G, QUARTER = "Earth (default)", 9.81, 60  # A quarter of a second, in steps.


def landing(run):
    return run.time[clearance(run) < 1e-4][0]


def rebound(run):
    return clearance(run)[run.time > landing(run)].max()


def fallen(run):
    return clearance(run)[0] - clearance(run)[QUARTER]


claim = lesson.claim
claim("lands after 0.32 s", lambda runs: landing(runs[HOME]), theory=np.sqrt(2 * 0.5 / G))
claim("takes 0.79 s", lambda runs: landing(runs["Moon"]), theory=np.sqrt(2 * 0.5 / 1.62))
claim("textbook by 6.5 mm", lambda runs: error(runs[HOME]).max(), theory=1000 * np.sqrt(2 * G * 0.5) / 480)
claim("to within 0.01 mm", lambda runs: 1000 * abs(clearance(runs["heavy"]) - clearance(runs[HOME])).max())
claim("takes twice as long", lambda runs: landing(runs["high"]) / landing(runs[HOME]), theory=2)
claim("grows to 20 mm", lambda runs: error(runs["strong"]).max())
claim("by less than 0.01 mm", lambda runs: 1000 * rebound(runs["strong"]))
claim("at 2.45 m/s", lambda runs: -runs[HOME].velocity("ball")[QUARTER, 2], theory=G / 4)
claim("down by 312 mm", lambda runs: 1000 * fallen(runs[HOME]), theory=1000 * (G / 4**2 / 2 + G / 4 / 480))
claim("5.11 mm lower than", lambda runs: error(runs[HOME])[QUARTER], theory=1000 * G / 4 / 480)
lesson.check()
