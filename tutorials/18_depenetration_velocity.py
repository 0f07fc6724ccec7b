# %% [markdown]
# # 18 · Depenetration velocity
#
# You reset an episode, a part lands slightly inside its neighbour, and the pile explodes. Nothing hit
# it: the solver removed the overlap in a hurry, and the bodies kept the speed of that push. A cap on
# the *depenetration velocity* lets them ease apart instead.
#
# Here three boxes, each 10 cm tall, overlap each other by 3 cm and the ground by 2 cm.

# %%
import numpy as np

import steelviz as sv

scene = sv.Scene()
scene.add_ground()
for name, z in [("bottom", 0.03), ("middle", 0.10), ("top", 0.17)]:
    scene.add_box(name, size=(0.16, 0.16, 0.10), pos=(0, 0, z))

lesson = sv.Lesson(scene, seconds=1.5, symptoms=["ejection", "start_overlap"], repeatable_until=0.7)
top_z = lesson.metric("top_z", "m", lambda run: run.position("top")[:, 2], analytic=0.25)
top_speed = lesson.metric("top_speed", "m/s", lambda run: np.linalg.norm(run.velocity("top"), axis=1))
lesson.variant("unbounded (default)")
lesson.variant("max 0.2 m/s", max_depenetration_velocity=0.2)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Unbounded**, the stack jumps. The top box peaks at 0.809 m, about 55 cm above its resting height.
# - **Capped**, the stack is apart after 0.17 s: that is the first frame with less than a millimetre of
#   overlap. The top box stays at 0.250 m, the dashed line, where three stacked boxes put it.
# - Choose **top_speed** under the timeline. Unbounded, the box has 3.5 m/s after a single step, and from
#   there it simply flies. Capped, it rises at up to 0.6 m/s, and slows as the overlaps close.
#
# ## Key parameter
#
# `max_depenetration_velocity`, in m/s, is the fastest that a contact may push an overlap out. It is
# unbounded by default. Too high, and overlapping bodies are thrown apart; too low, and they stay inside
# each other. Set it for the scene, as above, or for one body, as a keyword of `add_box`.
#
# Steel keeps it for each body, so in your own Newton code it is an attribute of the model:
#
# ```python
# newton.solvers.SolverSteel.register_custom_attributes(builder)
# model = builder.finalize()
# model.steel.rigid_body_max_depenetration_velocity.fill_(0.2)
# ```
#
# PhysX calls it `physxRigidBody:maxDepenetrationVelocity`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Is a cap of 1.0 m/s enough?", max_depenetration_velocity=1.0)
lesson.question("What does `baumgarte=0.8` do without the cap?", baumgarte=0.8)
lesson.question("And `baumgarte=0.8` with the cap at 0.2 m/s?", baumgarte=0.8, max_depenetration_velocity=0.2)
lesson.question("Why not cap at 0.01 m/s, to be safe?", max_depenetration_velocity=0.01)
lesson.explore("max_depenetration_velocity", "baumgarte")

# %% [markdown]
# <details><summary>Is a cap of 1.0 m/s enough?</summary>
#
# No. Three contacts push at once, so the top box still leaves at 2.8 m/s and climbs to 0.59 m.
#
# </details>
#
# <details><summary>What does <code>baumgarte=0.8</code> do without the cap?</summary>
#
# Each step now removes four times as much of the overlap. The launch is four times as fast, and height
# goes with the square of speed: the top box reaches 10.3 m.
#
# </details>
#
# <details><summary>And <code>baumgarte=0.8</code> with the cap at 0.2 m/s?</summary>
#
# Almost nothing: the top box never passes 0.256 m. While the overlap is deep the cap sets the speed,
# and `baumgarte` only shapes the last few millimetres.
#
# </details>
#
# <details><summary>Why not cap at 0.01 m/s, to be safe?</summary>
#
# The overlap lingers. When the run ends, the top box is still 4.3 cm too low.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel solves for velocities, so it can remove an overlap only by asking for a speed. A contact that is
# $d$ deep asks its two bodies to part at
#
# $$v = \min\left(\frac{\beta\, d}{\Delta t},\ v_\text{max}\right)$$
#
# where $\beta$ is `baumgarte`, $\Delta t$ is `dt` and $v_\text{max}$ is the cap. That speed is real. It
# is still there when the overlap has gone, and lifts a body by $v^2 / 2g$ before gravity has taken it
# back. This is energy that the scene never had.
#
# ### In this scene
#
# The contacts lie in series, so their speeds add. With $\beta = 0.2$ and $\Delta t = 1/240$ s, overlaps
# that sum to 8 cm ask for 3.84 m/s, and a fully converged solve gives just that. The default iterations
# stop a little short of it.
#
# With the cap, each of the three contacts opens at 0.2 m/s, which is why the top box moves at three times
# the cap. As the overlaps get shallow, $\beta d / \Delta t$ falls below the cap and the push fades, so
# that gravity can absorb what speed is left.
#
# ### Considerations
#
# - **Cost.** Next to none: the cap adds no rows and no iterations, only a comparison for each contact.
# - **Accuracy.** A start inside another body has no right answer, and the cap keeps the damage small.
#   It leaves impacts alone, because it bounds the push out and not the stop. But an overlap of depth $d$
#   now lasts at least $d / v_\text{max}$.
# - **Interactions.** Without the cap, a smaller `dt` makes the launch worse, as a larger
#   [`baumgarte`](17_baumgarte.py) does: half the step gives twice the speed.
#   [Velocity iterations](19_velocity_iterations.py) are another cure, which removes the overlap and then
#   takes the speed away again. A contact uses the smaller cap of its two bodies. Joint limits are not capped.
# - **Use it when** resets, random placement or teleports can leave bodies overlapping. Start from the
#   depth that you expect, divided by the time that you can wait. If you can place the bodies apart, do
#   that first.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 18` runs them too.

# %%
lesson.experiment("cap 1.0", max_depenetration_velocity=1.0)
lesson.experiment("cap 0.01", max_depenetration_velocity=0.01)
lesson.experiment("stiff", baumgarte=0.8)
lesson.experiment("stiff, capped", baumgarte=0.8, max_depenetration_velocity=0.2)
lesson.experiment("converged", iterations=200)
lesson.experiment("half step", dt=1 / 480)

FREE, CAPPED, REST = "unbounded (default)", "max 0.2 m/s", 0.25
OVERLAP = 0.02 + 0.03 + 0.03  # The top box has to rise by this much.


def peak(run):
    return top_z(run).max()


def launch(run):
    return top_speed(run)[1]


def apart_at(run):
    return np.ceil(run.time[run.penetration() < 0.001][0] * 30) / 30


claim = lesson.claim
claim("peaks at 0.809 m", lambda runs: peak(runs[FREE]), rel=0.01)
claim("about 55 cm above", lambda runs: 100 * (peak(runs[FREE]) - REST), rel=0.02)
claim("apart after 0.17 s", lambda runs: apart_at(runs[CAPPED]))
claim("stays at 0.250 m", lambda runs: top_z(runs[CAPPED])[-1], theory=REST)
claim("has 3.5 m/s", lambda runs: launch(runs[FREE]))
claim("at up to 0.6 m/s", lambda runs: top_speed(runs[CAPPED]).max(), rel=0.02)
claim("leaves at 2.8 m/s", lambda runs: top_speed(runs["cap 1.0"]).max())
claim("climbs to 0.59 m", lambda runs: peak(runs["cap 1.0"]))
claim("four times as fast", lambda runs: launch(runs["stiff"]) / launch(runs[FREE]))
claim("reaches 10.3 m", lambda runs: peak(runs["stiff"]))
claim("never passes 0.256 m", lambda runs: peak(runs["stiff, capped"]))
claim("still 4.3 cm too low", lambda runs: 100 * (REST - top_z(runs["cap 0.01"])[-1]))
claim("sum to 8 cm", lambda runs: 100 * (top_z(runs[CAPPED])[-1] - top_z(runs[CAPPED])[0]), theory=100 * OVERLAP)
claim("ask for 3.84 m/s", lambda runs: launch(runs["converged"]), theory=0.2 * OVERLAP * 240)
claim("gives twice the speed", lambda runs: launch(runs["half step"]) / launch(runs[FREE]))
lesson.check()
