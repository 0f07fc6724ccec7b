# %% [markdown]
# # 12 · Restitution
#
# You give a ball a bouncy material, drop it on the default floor, and it hardly bounces. Or a part that
# should land dead skips out of its bin. Both come down to *restitution*: the share of its speed that a
# body gets back from an impact. It takes two shapes to set it.
#
# Here a ball falls 0.5 m onto a floor of the same material as itself.

# %%
import numpy as np

import steelviz as sv

HEIGHT, RADIUS = 0.5, 0.05


def drop(restitution=0.9, bouncy_floor=True):
    scene = sv.Scene()
    scene.add_ground(restitution=restitution if bouncy_floor else 0)
    scene.add_sphere("ball", RADIUS, pos=(0, 0, HEIGHT + RADIUS), restitution=restitution)
    return scene


def first_peak(run):
    restitution = run.parameters.get("restitution", 0.9)
    return HEIGHT * (restitution if run.parameters.get("bouncy_floor", True) else restitution / 2) ** 2


lesson = sv.Lesson(drop, seconds=2.0, fps=60, symptoms=["wrong_bounce"])
height = lesson.metric("height", "m", lambda run: run.position("ball")[:, 2] - RADIUS, analytic=first_peak)
lesson.metric("energy", "J", lambda run: run.energy())
lesson.variant("e = 0.3", restitution=0.3)
lesson.variant("e = 0.6", restitution=0.6)
lesson.variant("e = 0.9", restitution=0.9)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **0.9** the ball comes back to 0.81 of its height. The next bounce is 0.82 of that one, and so on.
# - At **0.6** it comes back to 0.365 of its height, and at **0.3** to only 0.096 of it. Height goes with
#   the square of restitution, so a middling value is already a poor bounce. The dashed lines are the
#   textbook's first peaks.
# - Choose **energy** under the timeline. It is nearly level in flight, and steps down at each impact.
#
# ## Key parameter
#
# `restitution` belongs to each shape, and runs from 0, the default, to 1. A contact uses the mean of its
# two shapes. Too high, and parts skip about and take long to settle; too low, and everything lands like
# clay. The setting `enable_restitution=False` switches every bounce off, whatever the materials.
#
# In your own Newton code, give it to both shapes:
#
# ```python
# bouncy = newton.ModelBuilder.ShapeConfig(restitution=0.9)
# builder = newton.ModelBuilder()
# builder.add_ground_plane(cfg=bouncy)
# builder.add_shape_sphere(builder.add_body(), radius=0.05, cfg=bouncy)
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_restitution=True)
# ```
#
# In a USD file, as PhysX and Isaac Lab read it, it is the material's `physics:restitution`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("How high does the ball of 0.9 bounce on the default floor?", bouncy_floor=False)
lesson.question("Does a restitution of 1 bounce for ever?", restitution=1.0)
lesson.question("What does a step of `1/60` s do to the bounce?", dt=1 / 60)
lesson.question("And `enable_restitution=False`?", enable_restitution=False)
lesson.explore("enable_restitution", "dt", restitution=(0.0, 1.0), bouncy_floor=[True, False])

# %% [markdown]
# <details><summary>How high does the ball of 0.9 bounce on the default floor?</summary>
#
# It reaches only 0.10 m. The floor's restitution is zero, so the contact gets half of the ball's value, and
# the bounce a quarter of its height.
#
# </details>
#
# <details><summary>Does a restitution of 1 bounce for ever?</summary>
#
# It loses nothing here. The third peak is still at 0.500 m.
#
# </details>
#
# <details><summary>What does a step of <code>1/60</code> s do to the bounce?</summary>
#
# It gets a little higher, not lower: the ratio grows to 0.83. The ball turns round before it has reached
# the floor, and a longer step lets it turn higher up.
#
# </details>
#
# <details><summary>And <code>enable_restitution=False</code>?</summary>
#
# The ball lands dead, and afterwards stays within 0.01 mm of the floor.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A real impact squeezes both bodies, and they spring back. Rigid bodies cannot do that, so Steel uses a
# rule. A contact that closes at a speed $u$, and will touch during this step, must part at $e\,u$. A body
# that leaves at $v$ rises by $v^2 / 2g$, so each peak follows from the one before:
#
# $$h_{n+1} = e^2\, h_n, \qquad e = \frac{e_a + e_b}{2}$$
#
# To find $e$ for a real part, drop it on the real surface, and take the square root of the ratio of heights.
#
# ### In this scene
#
# The measured peaks lie a little above the dashed lines. Steel sees the impact coming, and reverses the
# ball at the start of that step, while it is still a few millimetres up. That head start matters most to a
# low bounce. It shrinks with the step: at `dt=1/960` the ratio for 0.3 is down to 0.091, close to $e^2$.
#
# ### Considerations
#
# - **Cost.** Next to none. A bounce changes the speed that a contact asks for, and adds no rows.
# - **Accuracy.** One number stands for all speeds and all angles of impact. Measure it near the speed that
#   your task has. An impact lasts one step, so its [force](21_contact_forces.py) depends on `dt`.
# - **Interactions.** Impacts slower than the [restitution threshold](13_restitution_threshold.py) do not
#   bounce at all. [Impacts that share a step](14_simultaneous_impacts.py) follow other rules. A hop with
#   no restitution is an overlap being [pushed out](17_baumgarte.py).
# - **Use it when** the bounce is part of the task: throwing, batting, or dropping parts into a bin. For
#   grasping and stacking, leave it at zero.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 12` runs them too.

# %%
lesson.experiment("dull floor", bouncy_floor=False)
lesson.experiment("perfect", restitution=1.0, seconds=2.2)
lesson.experiment("long step", dt=1 / 60)
lesson.experiment("short step", restitution=0.3, dt=1 / 960, seconds=0.6)
lesson.experiment("off", enable_restitution=False)


def peaks(run):
    """The height of the drop, and then of each bounce."""
    z = height(run)
    return np.r_[z[0], z[1:-1][(z[1:-1] > z[:-2]) & (z[1:-1] >= z[2:])]]


def ratio(run, bounce=1):
    return peaks(run)[bounce] / peaks(run)[bounce - 1]


claim = lesson.claim
claim("back to 0.81 of its height", lambda runs: ratio(runs["e = 0.9"]), theory=0.9**2)
claim("bounce is 0.82 of that one", lambda runs: ratio(runs["e = 0.9"], 2), theory=0.9**2, rel=0.02)
claim("back to 0.365 of its height", lambda runs: ratio(runs["e = 0.6"]), theory=0.6**2, rel=0.02)
claim("only 0.096 of it", lambda runs: ratio(runs["e = 0.3"]))
claim("reaches only 0.10 m", lambda runs: peaks(runs["dull floor"])[1], theory=HEIGHT * 0.45**2)
claim("still at 0.500 m", lambda runs: peaks(runs["perfect"])[3], theory=HEIGHT)
claim("grows to 0.83", lambda runs: ratio(runs["long step"]))
claim("within 0.01 mm", lambda runs: 1000 * np.abs(height(runs["off"])[runs["off"].time > 0.35]).max())
claim("down to 0.091", lambda runs: ratio(runs["short step"]), theory=0.3**2, rel=0.02)
lesson.check()
