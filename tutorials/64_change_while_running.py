# %% [markdown]
# # 64 · Change the model while it runs
#
# A suction cup lets go, a belt carries the part away, and a cord stops it. None of this needs a new model. A weld can
# be switched off between two steps, a conveyor is a surface with a velocity, and a tether acts only when it is taut.
#
# Here a part is welded to the arm's hand, and is released after 0.2 s above a belt that runs at 0.5 m/s.

# %%
import numpy as np

import steelviz as sv

G, RELEASE, SIZE, BELT_TOP = 9.81, 0.2, 0.06, 0.04
GRIP, ANCHOR = np.array([0.38, 0, 0.224]), np.array([0.38, -0.21, 0.2])


def cell(belt_speed=0.5, friction=0.5, cord=0.0, mass=0.2):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    scene.add_robot("arm", sv.example_robot("arm"), keyframe="raised")
    belt = {"size": (0.2, 1.0, BELT_TOP), "pos": (0.38, 0.3, BELT_TOP / 2), "friction": friction, "color": "#b8bec8"}
    scene.add_conveyor("belt", surface_velocity=(0, belt_speed, 0), **belt)
    scene.add_box("part", size=(SIZE, SIZE, SIZE), pos=GRIP, mass=mass, friction=friction, color="red")
    scene.add_fixed_joint("suction", "hand", "part", detachable=True)
    if cord:
        scene.add_cylinder("post", radius=0.008, height=0.2, pos=(0.38, -0.218, 0.1), static=True, color="gray")
        scene.add_tether("cord", "part", anchor=ANCHOR, length=cord)
    return scene


def let_go(sim):
    if round(sim.time / sim.settings.dt) == round(RELEASE / sim.settings.dt):
        sim.edit("suction", enabled=False)


def free_fall(run):
    held_at = np.interp(RELEASE, run.time, run.position("part")[:, 2])
    return np.maximum(held_at - G * np.maximum(run.time - RELEASE, 0) ** 2 / 2, BELT_TOP + SIZE / 2)


lesson = sv.Lesson(cell, seconds=1.2, fps=50, speed=0.5, symptoms=["wrong_motion", "wrong_friction"])
speed = lesson.metric(
    "speed", "m/s", lambda run: run.velocity("part")[:, 1], analytic=lambda run: run.parameters["belt_speed"]
)
height = lesson.metric("height", "m", lambda run: run.position("part")[:, 2], analytic=free_fall)
reach = lesson.metric("reach", "m", lambda run: np.linalg.norm(run.position("part") - ANCHOR, axis=1))
lesson.variant("carried away", controller=let_go)
lesson.variant("on a cord of 0.45 m", controller=let_go, cord=0.45)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - Choose **height** under the timeline. Once the weld is off, the part follows the dashed line of free fall, and gains
#   speed at 9.81 m/s².
# - It lands, and is **carried away** at 0.500 m/s. The belt's box never moves; only its surface does. On the way the
#   part stumbles slightly: the belt's top is two triangles, and a flat face catches on the edge between them.
# - **On a cord** it rides along while the cord is slack, and then stops 0.450 m from the anchor. The belt slides on
#   beneath it.
#
# ## Key parameter
#
# `sim.edit(pattern, field=value, world=)` changes the model from the next step on, until that world is reset. `enabled`
# switches a joint that was added with `detachable=True`. The same call changes masses, friction, gains, limits and
# gravity. It cannot add a body or a joint, so build all that an episode may need, and switch it.
#
# In your own Newton code, write to the model's array, and then tell the solver which kind of value has changed:
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model)
# model.shape_material_mu.fill_(0.1)
# solver.notify_model_changed(newton.ModelFlags.SHAPE_PROPERTIES)
# ```
#
# A weld is switched in the same way, by `model.joint_enabled` and `JOINT_PROPERTIES`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("How long does a slippery belt take to bring the part up to speed?", friction=0.15)
lesson.question("Does a faster belt stretch the cord?", cord=0.45, belt_speed=1.0, chart="reach")
lesson.question("Does a heavier part stretch it?", {"mass": 0.2}, {"mass": 1.0}, cord=0.45, chart="reach", same=True)
lesson.explore(controller=let_go, belt_speed=(0.1, 1.0), friction=(0.05, 1.0), cord=[0.0, 0.3, 0.45], mass=(0.1, 1.0))

# %% [markdown]
# <details><summary>How long does a slippery belt take to bring the part up to speed?</summary>
#
# With a friction of 0.15, the landing itself gives it 0.26 m/s. From there it gains 1.47 m/s each second, and is up to
# speed 0.16 s after it has landed.
#
# </details>
#
# <details><summary>Does a faster belt stretch the cord?</summary>
#
# No. At 1 m/s the part gets there sooner, and passes the cord's length by less than 0.1 mm. A tether is a limit, and
# not a spring.
#
# </details>
#
# <details><summary>Does a heavier part stretch it?</summary>
#
# No. At 1 kg it too stops at 0.450 m. The cord pulls with whatever force that takes, and never breaks.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# All three are [rows](27_row_capacity.py) of the solver. A weld is six rows, which are left out once it is off. A
# tether is one row that can only pull. A conveyor changes the friction rows, which aim for the belt's speed $v$ and
# not for rest. A part that lands at the speed $u$ gets $\mu u$ from the impact, and the rest from sliding. It is up
# to speed after
#
# $$t = \frac{v - \mu u}{\mu g}$$
#
# ### In this scene
#
# The part lands at 1.7 m/s. With the usual friction of 0.5, the impact alone is enough, which is why the chart jumps to
# the belt's speed. The weld lets go without a kick: the part keeps the velocity that the hand had, which here is none.
#
# ### Considerations
#
# - **Cost.** An edit writes a few numbers, and the captured graph stays valid. A weld takes its rows only while it
#   holds.
# - **Accuracy.** A weld never slips and never tears off, whatever the load. If the policy should learn to handle the
#   part gently, release it yourself above some force, or use a real [grasp](11_grasp.py).
# - **Interactions.** The hand and the part do not collide, even after the release, unless the joint has
#   `collide=True`. A tether acts only with [joint limits](32_joint_limits.py) on. [A reset](61_reset_one_world.py)
#   undoes every edit.
# - **Use it when** a task has stages, or a curriculum changes the world: a gantry that holds a robot up while it
#   learns, a payload that is added, or a floor that turns slippery.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 64` runs them too.

# %%
lesson.experiment("slippery", controller=let_go, friction=0.15)
lesson.experiment("heavy", controller=let_go, cord=0.45, mass=1.0)
lesson.experiment("fast", controller=let_go, cord=0.45, belt_speed=1.0)

FREE, TIED = "carried away", "on a cord of 0.45 m"
LANDING = np.sqrt(2 * G * (GRIP[2] - BELT_TOP - SIZE / 2))


def rate(run, series, start, end):
    return np.diff(np.interp([start, end], run.time, series))[0] / (end - start)


def landed(run):
    """The first step that ends with the part on the belt."""
    return np.argmax((run.time > RELEASE + 0.1) & (run.velocity("part")[:, 2] > -0.01))


def time_to_speed(run):
    return run.time[np.argmax(speed(run) > 0.499)] - run.time[landed(run)]


claim = lesson.claim
claim("at 9.81 m/s²", lambda runs: -rate(runs[FREE], runs[FREE].velocity("part")[:, 2], 0.22, 0.35), theory=G)
claim("at 0.500 m/s", lambda runs: speed(runs[FREE])[-1], theory=0.5)
claim("stops 0.450 m from", lambda runs: reach(runs[TIED])[-1], theory=0.45)
claim(
    "gives it 0.26 m/s", lambda runs: speed(runs["slippery"])[landed(runs["slippery"])], theory=0.15 * LANDING, rel=0.05
)
claim("it gains 1.47 m/s", lambda runs: rate(runs["slippery"], speed(runs["slippery"]), 0.42, 0.52), theory=0.15 * G)
claim(
    "0.16 s after", lambda runs: time_to_speed(runs["slippery"]), theory=(0.5 - 0.15 * LANDING) / (0.15 * G), rel=0.04
)
claim("stumbles slightly", lambda runs: 0.5 - speed(runs[FREE])[runs[FREE].time > 0.5].min(), above=0.005)
claim("too stops at 0.450 m", lambda runs: reach(runs["heavy"])[-1], theory=0.45)
claim("less than 0.1 mm", lambda runs: 1000 * (reach(runs["fast"]).max() - 0.45))
claim("lands at 1.7 m/s", lambda runs: -runs[FREE].velocity("part")[:, 2].min(), theory=LANDING)
lesson.check()
