# %% [markdown]
# # 13 · Restitution threshold
#
# A small part with a bouncy material lands dead on the table, although the same material bounced well from
# a greater height. Steel lets only impacts above a certain speed bounce. That *threshold* keeps resting
# bodies quiet, but in a tabletop scene it can swallow every bounce that you wanted.
#
# Here a marble with a restitution of 0.9 falls just 5 cm.

# %%
import numpy as np

import steelviz as sv

RADIUS, G = 0.01, 9.81


def marble(drop=0.05, restitution=0.9, cubes=0):
    scene = sv.Scene()
    scene.add_ground(restitution=restitution)
    scene.add_sphere("marble", RADIUS, pos=(0, 0, drop + RADIUS), restitution=restitution)
    for i in range(cubes):  # A stack at rest, for one of the exercises.
        scene.add_box(f"cube{i}", size=(0.04, 0.04, 0.04), pos=(0.1, 0, 0.02 + 0.04 * i), restitution=restitution)
    return scene


def threshold(run):
    return run.settings.restitution_velocity_threshold


def top_cube_speed(run):
    return 1000 * np.linalg.norm(run.velocity("cube3"), axis=1) if "cube3" in run.names else 0 * run.time


lesson = sv.Lesson(marble, seconds=2.2, fps=60, symptoms=["wrong_bounce", "jitter"], repeatable_until=1.7)
falling = lesson.metric("falling_speed", "m/s", lambda run: -run.velocity("marble")[:, 2], analytic=threshold)
lesson.metric("height", "m", lambda run: run.position("marble")[:, 2] - RADIUS)
lesson.metric("top_cube_speed", "mm/s", top_cube_speed)
lesson.variant("1 m/s", restitution_velocity_threshold=1.0)
lesson.variant("0.5 m/s (default)")
lesson.variant("0.05 m/s", restitution_velocity_threshold=0.05)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **1 m/s** there is no bounce. The marble arrives at 0.94 m/s, which is just too slow.
# - At **the default** it bounces 7 times, and then stops dead in mid-rhythm. On the chart, the first
#   impact that stays below the dashed line is the last. The last one that bounced had 0.51 m/s.
# - At **0.05 m/s** the bounces fade out as a real marble's do, and the marble rests after 2.0 s.
#
# ## Key parameter
#
# `restitution_velocity_threshold`, in m/s, is the least closing speed at which a contact bounces. Too high,
# and slow impacts land dead; too low, and bouncy bodies tremble where they should rest. Its twin,
# `restitution_velocity_threshold_relative`, gives it in [sizes of the scene](28_scale.py) a second.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, restitution_velocity_threshold=0.05)
# ```
#
# Isaac Lab's PhysX config calls it `bounce_threshold_velocity`. Jolt calls it `mMinVelocityForRestitution`,
# and its default is that of the first variant.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("With a threshold of zero, does the marble bounce for ever?", restitution_velocity_threshold=0.0)
lesson.question(
    "Then why not use zero? Add the stack of cubes, and see.",
    {"restitution_velocity_threshold": 0.0},
    {"restitution_velocity_threshold": 0.05},
    cubes=4,
    chart="top_cube_speed",
)
lesson.question("Does the threshold end a bounce with a restitution of 1?", restitution=1.0)
lesson.question("Does the marble bounce from 1 cm, at the default?", drop=0.01, chart="height")
lesson.explore(
    restitution_velocity_threshold=[0.0, 0.05, 0.2, 0.5, 1.0],
    drop=(0.005, 0.2),
    restitution=(0.5, 1.0),
    cubes=[0, 4],
    seconds=3.5,
)

# %% [markdown]
# <details><summary>With a threshold of zero, does the marble bounce for ever?</summary>
#
# No. Each bounce is shorter than the last, and their times have a finite sum. From 3 s on, the marble moves
# at under 0.001 m/s.
#
# </details>
#
# <details><summary>Then why not use zero? Add the stack of cubes, and see.</summary>
#
# The solver leaves tiny speeds in a stack, and each of them now counts as an impact. The top cube keeps
# trembling at more than 10 mm/s. With a threshold of 0.05 m/s it stays under 1 mm/s.
#
# </details>
#
# <details><summary>Does the threshold end a bounce with a restitution of 1?</summary>
#
# Never. It takes nothing from an impact that is fast enough, so the last one of the run still has 0.94 m/s.
#
# </details>
#
# <details><summary>Does the marble bounce from 1 cm, at the default?</summary>
#
# No. It lands at 0.41 m/s, and stays down.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The threshold is a switch, not a damper. Steel takes each contact's closing speed at the start of the step.
# Above $v_t$ the contact gets its full [restitution](12_restitution.py) $e$, and below it none. A fall from
# a height $h$ arrives at $\sqrt{2gh}$, and each bounce multiplies that by $e$. So the number of bounces is
#
# $$n = \left\lceil \frac{\ln\left(v_t / \sqrt{2gh}\right)}{\ln e} \right\rceil$$
#
# and a fall from below $v_t^2 / 2g$ has none.
#
# ### In this scene
#
# The formula gives the default its seven bounces. The speed that Steel tests is a little below
# $\sqrt{2gh}$, because the marble still has part of a step to fall. With the lowest threshold, Steel makes
# 31 bounces, which is 2 more than the formula allows: the marble turns round early each time, and so loses less.
#
# ### Considerations
#
# - **Cost.** One comparison for each contact. A low threshold keeps bodies moving for longer.
# - **Accuracy.** Bounces below the threshold are lost. With the default, those are all the falls from under
#   about a centimetre: nothing to a walking robot, but much to a part in a feeder.
# - **Interactions.** It does nothing while restitution is zero, as it is by default. Each impact in
#   [a row of parts](14_simultaneous_impacts.py) has to pass it too, or the row moves off in a clump.
# - **Use it when** small or slow things must bounce. Put it below the slowest impact that matters to you,
#   and keep it above zero.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 13` runs them too.

# %%
lesson.experiment("zero", restitution_velocity_threshold=0.0, cubes=4, seconds=3.5)
lesson.experiment("low, stack", restitution_velocity_threshold=0.05, cubes=4, seconds=3.5)
lesson.experiment("perfect", restitution=1.0)
lesson.experiment("short fall", drop=0.01, seconds=0.3)

HIGH, DEFAULT, LOW = "1 m/s", "0.5 m/s (default)", "0.05 m/s"


def bounced(run):
    """The speed of each impact that bounced."""
    speed = falling(run)
    return speed[:-1][(speed[:-1] > 0) & (speed[1:] < -0.001)]


def dead_landing(run):
    """The speed of the landing, if nothing bounced."""
    return np.nan if len(bounced(run)) else falling(run).max()


def late_speed(run, body):
    return np.linalg.norm(run.velocity(body)[run.time >= 3], axis=1).max()


def expected_bounces(threshold):
    return np.ceil(np.log(threshold / np.sqrt(2 * G * 0.05)) / np.log(0.9))


claim = lesson.claim
claim("arrives at 0.94 m/s", lambda runs: dead_landing(runs[HIGH]))
claim("bounces 7 times", lambda runs: len(bounced(runs[DEFAULT])), theory=expected_bounces(0.5))
claim("bounced had 0.51 m/s", lambda runs: bounced(runs[DEFAULT])[-1])
claim("rests after 2.0 s", lambda runs: runs[LOW].time[np.abs(falling(runs[LOW])) > 0.001][-1])
claim("at under 0.001 m/s", lambda runs: late_speed(runs["zero"], "marble"))
claim("more than 10 mm/s", lambda runs: 1000 * late_speed(runs["zero"], "cube3"))
claim("stays under 1 mm/s", lambda runs: 1000 * late_speed(runs["low, stack"], "cube3"))
claim("still has 0.94 m/s", lambda runs: bounced(runs["perfect"])[-1])
claim("lands at 0.41 m/s", lambda runs: dead_landing(runs["short fall"]))
claim("makes 31 bounces", lambda runs: len(bounced(runs[LOW])))
claim("is 2 more than", lambda runs: len(bounced(runs[LOW])) - expected_bounces(threshold(runs[LOW])))
lesson.check()
