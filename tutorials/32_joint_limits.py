# %% [markdown]
# # 32 · Joint limits
#
# Your robot falls, and its knee folds the wrong way. The file gives every joint a range, and the import kept
# it. But Steel does not enforce *joint limits* until you switch them on.
#
# Here an upright arm is flung over at 25 rad/s. Its limit is at 120°, where the red mark is. The mark is only a
# picture: nothing touches it. Gravity is off.

# %%
import numpy as np

import steelviz as sv

LIMIT = np.radians(120)


def arm(speed=25.0, top_speed=None):
    scene = sv.Scene(settings=sv.Settings(gravity=(0, 0, 0), enable_contact=False))
    scene.add_box("thigh", size=(0.05, 0.05, 0.48), pos=(0, 0.06, 0.24), static=True, color="gray")
    mark = (0.46 * np.sin(LIMIT), 0, 0.45 + 0.46 * np.cos(LIMIT))
    scene.add_sphere("mark", radius=0.035, pos=mark, static=True, color="red")
    scene.add_box("arm", size=(0.05, 0.05, 0.4), pos=(0, 0, 0.65), mass=1.0)
    bounds = {"limits": (-LIMIT, LIMIT)} | ({"velocity_limit": top_speed} if top_speed else {})
    scene.add_hinge("knee", None, "arm", axis=(0, 1, 0), anchor=(0, 0, 0.45), velocity=speed, **bounds)
    return scene


lesson = sv.Lesson(arm, seconds=0.45, fps=120, symptoms=["joint_limit"], speed=0.2, layers=["trails"])
angle = lesson.metric("angle", "°", lambda run: np.degrees(run.joint_position("knee")), analytic=120)
speed = lesson.metric("speed", "rad/s", lambda run: run.joint_velocity("knee"))
lesson.variant("off (default)")
lesson.variant("on", enable_joint_limits=True)
lesson.variant("on, narrow gap", enable_joint_limits=True, joint_limit_activation_gap=0.001)
lesson.variant("on, with speed limit", enable_joint_limits=True, enable_joint_velocity_limits=True, top_speed=5)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Off**, the arm goes through its limit and round again, to 645°. A note under the player warns of it.
# - **On**, it stops at 120.0°, the dashed line. It neither overshoots nor bounces.
# - With a **narrow gap**, the limit is noticed too late. The arm gets 5.3° past it, and is thrown back at 4.5 rad/s.
# - A **speed limit** has a switch of its own. Given one, and with that on, the arm turns at 5.0 rad/s.
#
# ## Key parameter
#
# `enable_joint_limits` enforces the joints' ranges, and `enable_joint_velocity_limits` their top speeds. Both
# are off by default. `joint_limit_activation_gap`, in radians or metres, is how near a joint must come for its
# limit to get a row. It is unbounded by default. Too low, and a fast joint overshoots; too high, and distant
# limits take up rows.
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, hx=0.025, hy=0.025, hz=0.2)
# knee = builder.add_joint_revolute(-1, link, axis=(0, 1, 0), limit_lower=-2.1, limit_upper=2.1, velocity_limit=5.0)
# builder.add_articulation([knee])
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_joint_limits=True, enable_joint_velocity_limits=True)
# ```
#
# A MuJoCo joint has `range` and `limited`. PhysX reads a USD joint's `physics:lowerLimit` and
# `physics:upperLimit`, and calls the top speed `physxJoint:maxJointVelocity`.
#
# ## Try changing
#
# The sliders start with the limits on, and the narrow gap. Click a question to set the sliders, or drag them
# yourself. Guess each answer before you open it.

# %%
lesson.question(
    "How narrow can the gap safely be?", {"joint_limit_activation_gap": 0.001}, {"joint_limit_activation_gap": 0.12}
)
lesson.question("With the narrow gap, what does `baumgarte=0.8` do?", baumgarte=0.8, chart="speed")
lesson.question(
    "Does a depenetration cap soften that throw?", max_depenetration_velocity=0.01, chart="speed", same=True
)
lesson.explore(
    "enable_joint_limits",
    "joint_limit_activation_gap",
    "baumgarte",
    enable_joint_limits=True,
    joint_limit_activation_gap=0.001,
    speed=(2.0, 40.0),
)

# %% [markdown]
# <details><summary>How narrow can the gap safely be?</summary>
#
# It must cover one step's travel, which is 0.104 rad here. With a gap of 0.12 the arm again halts at 120.0°.
#
# </details>
#
# <details><summary>With the narrow gap, what does <code>baumgarte=0.8</code> do?</summary>
#
# The overshoot is the same, and the arm is thrown back four times as fast. It is the
# [push that clears an overlap](17_baumgarte.py), in a joint.
#
# </details>
#
# <details><summary>Does a depenetration cap soften that throw?</summary>
#
# No, that cap is for contacts only. With it at 0.01 m/s, the arm still leaves at 4.5 rad/s.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A limit is a row that can only push. While the joint is short of its limit $q_\text{max}$, the row lets it
# cover what is left, and no more:
#
# $$\dot q \le \frac{q_\text{max} - q}{\Delta t}$$
#
# So the joint lands on the limit exactly, if the row exists in the step before. If not, the joint can go up to
# $\dot q\,\Delta t$ too far. The row then asks for the speed $\beta$ × overshoot $/\,\Delta t$ back, and the joint
# keeps that speed.
#
# ### In this scene
#
# The narrow gap is a small part of one step's travel, so the arm jumps across it. With the default gap, the row
# is always there. Switch gravity on, and the arm lies on its limit. The row then carries 1.70 N·m, the torque
# of its weight.
#
# ### Considerations
#
# - **Cost.** With both switches off this arm has no rows. Its range takes 2 rows, or at most one with a finite gap.
#   With the speed limit as well, it has 4 rows. `velocity_limit_activation_fraction` makes those last rows wait
#   until the joint is fast, and `fuse_joint_velocity_limits` saves them on joints that have a drive row.
# - **Accuracy.** A limit is a dead stop, with none of the give of a real bumper.
# - **Interactions.** Limits share the [iterations](22_iterations.py) and the [row capacity](27_row_capacity.py)
#   with contacts. A joint that [closes a loop](35_closed_loops.py) takes no limit.
# - **Use it when** you [import a robot](07_import_a_robot.py), nearly always. Leave the gap unbounded until rows
#   are scarce, and then keep it above the top speed times the step.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 32` runs them too.

# %%
ON = {"enable_joint_limits": True, "row_watermark": True}
lesson.experiment("wide enough", joint_limit_activation_gap=0.12, **ON)
lesson.experiment("stiff", joint_limit_activation_gap=0.001, baumgarte=0.8, **ON)
lesson.experiment(
    "capped", joint_limit_activation_gap=0.001, max_depenetration_velocity=0.01, enable_contact=True, **ON
)
lesson.experiment("loaded", gravity=(0, 0, -9.81), **ON)
lesson.experiment("none", row_watermark=True)
lesson.experiment("range", **ON)
lesson.experiment("both", top_speed=5, enable_joint_velocity_limits=True, **ON)

NARROW = "on, narrow gap"


def throw(run):
    return -speed(run).min()


def rows(run):
    return run.row_watermarks["articulation_high_water"]


claim = lesson.claim
claim("to 645°", lambda runs: angle(runs["off (default)"])[-1], theory=np.degrees(25 * 0.45))
claim("stops at 120.0°", lambda runs: angle(runs["on"]).max(), theory=np.degrees(LIMIT))
claim("gets 5.3° past", lambda runs: angle(runs[NARROW]).max() - 120)
claim("back at 4.5 rad/s", lambda runs: throw(runs[NARROW]))
claim("turns at 5.0 rad/s", lambda runs: speed(runs["on, with speed limit"])[1:].max(), theory=5)
claim("is 0.104 rad here", lambda runs: np.diff(runs["on"].joint_position("knee")).max(), theory=25 / 240)
claim("halts at 120.0°", lambda runs: angle(runs["wide enough"]).max())
claim("four times as fast", lambda runs: throw(runs["stiff"]) / throw(runs[NARROW]), theory=0.8 / 0.2)
claim("still leaves at 4.5 rad/s", lambda runs: throw(runs["capped"]))
claim("carries 1.70 N·m", lambda runs: -runs["loaded"].joint_force("knee")[-1], theory=9.81 * 0.2 * np.sin(LIMIT))
claim("has no rows", lambda runs: rows(runs["none"]))
claim("takes 2 rows", lambda runs: rows(runs["range"]))
claim("at most one with", lambda runs: rows(runs["wide enough"]))
claim("has 4 rows", lambda runs: rows(runs["both"]))
lesson.check()
