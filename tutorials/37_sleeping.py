# %% [markdown]
# # 37 · Sleeping
#
# Your robot handles one part at a time, yet every part on the shelf is solved in every step. With *sleeping*,
# Steel freezes the bodies that have come to rest, and skips their work until something disturbs them.
#
# Here two stacks and a puck stand still. After 1 s the puck is shoved into the nearer stack.

# %%
import numpy as np

import steelviz as sv


def shelf(layers=2, shove=60.0):
    scene = sv.Scene(settings=sv.Settings(contact_gap=0.005))
    scene.add_ground(friction=0.3)
    for stack, x in [("near", 0.0), ("far", 0.4)]:
        for level in range(layers):
            scene.add_box(f"{stack}{level}", size=(0.14, 0.14, 0.08), pos=(x, 0, 0.04 + 0.08 * level), friction=0.3)
    scene.add_box("puck", size=(0.1, 0.1, 0.06), pos=(-0.3, 0, 0.03), mass=3.0, friction=0.3)
    scene.set_force("puck", {1.0: (0, 0, 0), 1.1: (shove, 0, 0), 1.2: (0, 0, 0)})
    return scene


def due(run):
    """When the first bodies should fall asleep, as a line that ends at the shove."""
    asleep = run.settings.enable_sleeping & (run.time > run.settings.sleep_quiet_time)
    return np.where(run.time < 1.0, len(run.names) * ~asleep, np.nan)


lesson = sv.Lesson(shelf, seconds=2.5, symptoms=["slow", "jitter"], layers=["sleep"])
awake = lesson.metric("awake", "bodies", lambda run: sum(run.awake(name) for name in run.names), analytic=due)
lesson.metric("pushed", "cm", lambda run: 100 * (run.position("near0")[:, 0] - run.position("near0")[0, 0]))
lesson.variant("off (default)")
lesson.variant("on", enable_sleeping=True)
lesson.variant("on, after 0.1 s", enable_sleeping=True, sleep_quiet_time=0.1)
lesson.show()

# %% [markdown]
# ## What to look at
#
# Sleeping bodies are drawn faded, and the chart counts those that are awake.
#
# - **Off**, all 5 bodies stay awake, though most of the time nothing moves.
# - **On**, everything sleeps after 0.50 s, the quiet time. The shove wakes the puck, and the puck wakes the whole
#   near stack: 3 bodies are awake. The far stack sleeps through it.
# - With a **short quiet time** they doze off after 0.10 s. Bodies now sleep through 87% of the run, against 61%
#   before.
#
# ## Key parameter
#
# `enable_sleeping` is off by default. `sleep_quiet_time`, in seconds, is how long a group must stay quiet first.
# Too low, and a body can freeze in a brief pause; too high, and resting bodies go on costing time.
# `sleep_skip_constraints`, on by default, is what saves the work. Without it, sleepers are frozen but still solved.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_sleeping=True, sleep_quiet_time=0.5)
# ```
#
# Jolt has `mAllowSleeping` and `mTimeBeforeSleep`, and Rapier has `time_until_sleep`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question(
    "Does sleeping change where the boxes end up?",
    {"enable_sleeping": False},
    {"enable_sleeping": True},
    chart="pushed",
    same=True,
)
lesson.question("What does the default `contact_gap` of 0.1 m do?", contact_gap=0.1)
lesson.question("What does a quiet time of 2 s save here?", sleep_quiet_time=2)
lesson.explore(
    "enable_sleeping", "sleep_quiet_time", "contact_gap", enable_sleeping=True, layers=[1, 2, 3, 5], shove=(0.0, 80.0)
)

# %% [markdown]
# <details><summary>Does sleeping change where the boxes end up?</summary>
#
# Hardly. Each ends within 1 mm of its place in the run without sleeping.
#
# </details>
#
# <details><summary>What does the default <code>contact_gap</code> of 0.1 m do?</summary>
#
# The shove now wakes all 5 bodies, though the far stack is never touched. A contact counts as soon as it is
# found, and with this gap that is at a distance.
#
# </details>
#
# <details><summary>What does a quiet time of 2 s save here?</summary>
#
# Little: bodies sleep for 8.1% of the run. The near stack is never left alone for that long.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Bodies that are in contact form an *island*. The ground supports an island, but does not join it to others. An
# island falls asleep as one, when it is supported and each of its bodies has had
#
# $$|v| < v_\text{sleep} \quad\text{and}\quad |\omega| < \omega_\text{sleep} \quad\text{for a time } t_\text{quiet}$$
#
# It also wakes as one: at a force, at a contact with a body that is awake, or when you change its state.
#
# ### In this scene
#
# There are three islands, and all are quiet from the start, so the dashed line drops at the quiet time. The hit
# joins two of them. Once they have slid to a stop, their clock starts again. A sleeper does not tremble at all:
# the far stack's top box does not move at all in the last second.
#
# ### Considerations
#
# - **Cost.** Finding islands takes time in every step, and collision still runs for sleepers. So the saving grows
#   with the share of bodies asleep. Run this file as a script, and it prints the time of each variant. Expect
#   little in a scene this small; in your own, compare `run.wall_seconds`.
# - **Accuracy.** A sleeper reports the [contact forces](21_contact_forces.py) that it had when it fell asleep.
#   What counts as quiet is up to the [thresholds](38_sleep_thresholds.py).
# - **Interactions.** Sleeping rules out [warm start](25_warm_start.py) and
#   [velocity iterations](19_velocity_iterations.py). A robot with drives or springs never sleeps. A wide
#   [contact gap](15_contact_gap.py) joins islands.
# - **Use it when** most of a scene rests most of the time: shelves, bins and clutter.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 37` runs them too.

# %%
lesson.experiment("wide gap", enable_sleeping=True, contact_gap=0.1)
lesson.experiment("patient", enable_sleeping=True, sleep_quiet_time=2)

OFF, SHORT = "off (default)", "on, after 0.1 s"


def asleep_at(run):
    return run.time[np.argmax(awake(run) == 0)]


def slept(run):
    return 100 * (1 - awake(run).mean() / len(run.names))


def woken(run):
    """Counted from the moment when all are asleep, so that a body which never slept does not count."""
    return awake(run)[np.flatnonzero(awake(run) == 0)[0] :].max()


def furthest_apart(a, b):
    return 1000 * max(np.linalg.norm(a.position(name)[-1] - b.position(name)[-1]) for name in a.names)


claim = lesson.claim
claim("all 5 bodies stay awake", lambda runs: awake(runs[OFF]).min())
claim("sleeps after 0.50 s", lambda runs: asleep_at(runs["on"]), theory=0.5, rel=0.01)
claim("3 bodies are awake", lambda runs: woken(runs["on"]))
claim("off after 0.10 s", lambda runs: asleep_at(runs[SHORT]), theory=0.1)
claim("through 87% of the run", lambda runs: slept(runs[SHORT]), rel=0.02)
claim("against 61%", lambda runs: slept(runs["on"]), rel=0.02)
claim("within 1 mm", lambda runs: furthest_apart(runs["on"], runs[OFF]))
claim("wakes all 5 bodies", lambda runs: woken(runs["wide gap"]))
claim("for 8.1% of the run", lambda runs: slept(runs["patient"]), rel=0.02)
claim("does not move at all", lambda runs: np.ptp(runs["on"].position("far1")[-240:], axis=0).max(), equals=0)
lesson.check()
