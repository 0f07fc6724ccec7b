# %% [markdown]
# # 67 · Isaac Lab's settings
#
# Your robot stands in every test, and in Isaac Lab it sinks through the floor. A task's physics is spread over many
# keys, and their defaults are not Newton's. Each training run writes all of them to `params/env.yaml`. That file runs
# here as it is, with neither Isaac Lab nor a GPU, and a fix goes back as code for your task.
#
# Here a task has switched on joint limits, and keeps them active at all times. It leaves the room for rows at Isaac
# Lab's default.

# %%
import functools

import yaml

import steelviz as sv

ENV_YAML = """
sim:
  dt: 0.01
  physics:
    num_substeps: 2
    solver_cfg:
      solver_type: steel
      enable_joint_limits: true
      joint_limit_activation_gap: .inf
      articulation_constraint_max: 32
decimation: 2
scene:
  robot:
    actuators:
      legs: {joint_names_expr: [".*"], stiffness: 120.0, damping: 4.0}
"""
TASK = sv.translate(yaml.safe_load(ENV_YAML), "isaaclab", "steel")  # For your own, give the file's path.
SECONDS, WEIGHT = 0.6, 12 * 9.81


def standing(settings=None):
    scene = sv.Scene(settings=settings)
    scene.add_ground()
    scene.add_robot("robot", sv.example_robot("quadruped"))
    return scene


def task():
    return standing(TASK.settings.replace(warn_constraint_overflow=False))  # The player says so already.


@functools.cache
def diagnosis(device=None):
    return sv.doctor(standing(), TASK, seconds=SECONDS, device=device)


def with_the_fix(device):
    return sv.simulate(task, diagnosis(device).fix.settings, seconds=SECONDS, device=device)


lesson = sv.Lesson(task, seconds=SECONDS, fps=50, speed=0.3, symptoms=["dropped_rows", "sinking"])
height = lesson.metric("height", "m", lambda run: run.position("trunk")[:, 2])
support = lesson.metric("support", "N", lambda run: run.contact_force("robot")[:, 2], analytic=WEIGHT)
lesson.variant("the task")
lesson.variant("the doctor's fix", with_the_fix)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **the task** as it is, the hind feet go through the floor, and the robot follows them. In the end its
#   trunk is under 0.1 m high.
# - With **the doctor's fix**, it stands at 0.30 m. Choose **support** under the timeline: the ground carries 118 N,
#   which is its weight.
# - The fix is one key. It raises `articulation_constraint_max` to 64, and the report ends with the code for your task.

# %%
lesson.report(lambda: diagnosis(None))

# %% [markdown]
# ## Key parameter
#
# `settings="env.yaml"` works wherever settings do, as in `steelviz doctor go1.xml --settings env.yaml`. The file gives
# the step, the solver's options and the actuators' gains. The robot and the ground come from your scene, and no policy
# acts. `fix.to_isaaclab()` gives the way back.
#
# This task is these lines of plain Newton, with the fix in place:
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(
#     model,
#     iterations=8,
#     baumgarte=0.05,
#     friction_anchor_beta=0.0,
#     enable_joint_limits=True,
#     articulation_constraint_max=64,
# )
# dt = 0.01 / 2  # sim.dt / num_substeps
# ```
#
# The first three of those options are Isaac Lab's defaults. `translate` says what became of each key:

# %%
lesson.report(lambda: str(TASK))

# %% [markdown]
# ## Try changing
#
# The sliders start at the task's values. Guess each answer before you open it.

# %%
lesson.question("Would more iterations hold it up?", iterations=64, same=True)
lesson.question("How much room does it need?", {"articulation_constraint_max": 35}, {"articulation_constraint_max": 36})
lesson.question("Is there a fix that needs no more room?", joint_limit_activation_gap=0.2)
lesson.explore("articulation_constraint_max", "joint_limit_activation_gap", "iterations")

# %% [markdown]
# <details><summary>Would more iterations hold it up?</summary>
#
# No. With 64 it sinks as before, to less than 0.1 m. A row that was dropped is not solved badly; it is not solved at
# all.
#
# </details>
#
# <details><summary>How much room does it need?</summary>
#
# To stand, it needs 36 rows. One fewer, and a foot sinks into the floor. The doctor leaves room to spare, and a robot
# that falls over needs it.
#
# </details>
#
# <details><summary>Is there a fix that needs no more room?</summary>
#
# Yes. At Isaac Lab's own `joint_limit_activation_gap` of 0.2, a limit gets a row only when its joint is near it. The
# robot then stands on 12 rows.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Isaac Lab has three clocks. The solver steps `num_substeps` times in each *tick* of `sim.dt`. Contacts are found
# once a tick. The policy acts once in `decimation` ticks. Its buffers have a fixed size, and
# [rows that do not fit](27_row_capacity.py) are dropped. With limits that are always active, a robot needs
#
# $$n_\text{rows} = 2\, n_\text{joints} + 3\, n_\text{contacts}$$
#
# ### In this scene
#
# The twelve joints' limits come first, which leaves too little room for four feet. steelviz grows its buffers by
# default, and so the fault shows only under the task's own settings.
#
# The fix survives the way back. Written as a task's configuration and read again, it gives the same run, bit for bit.
# The policy's rate stays as it was, because a shorter step becomes more substeps and not a shorter tick.
#
# ### Considerations
#
# - **Cost.** Room for rows is memory in every world, so do not raise it further than a fallen robot needs.
# - **Accuracy.** An explicit actuator, such as `DCMotorCfg`, runs here as a drive, which hides
#   [its limit on gains](60_control_rate.py). The task's random events are left out too. The run's notes name all of
#   this.
# - **Interactions.** Isaac Lab's low [baumgarte](17_baumgarte.py) clears overlaps slowly, and its point friction lets
#   loaded feet [creep](10_creep.py).
# - **Use it when** a task misbehaves from its first steps, or before you start a long training run. For a fault that
#   needs the policy, [watch the training itself](66_find_the_bad_world.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 67` runs them too.


# %%
def there_and_back(device):
    as_a_task = sv.translate(diagnosis(device).fix.settings, "steel", "isaaclab")
    return sv.simulate(standing(), sv.translate(as_a_task, "isaaclab", "steel"), seconds=SECONDS, device=device)


lesson.experiment("round trip", there_and_back)
lesson.experiment("iterations", iterations=64)
lesson.experiment("just enough", articulation_constraint_max=36, row_watermark=True)
lesson.experiment("one short", articulation_constraint_max=35)
lesson.experiment("near limits", joint_limit_activation_gap=0.2, row_watermark=True)

BEFORE, AFTER = "the task", "the doctor's fix"


def rows(run):
    return run.row_watermarks["articulation_raw_high_water"]


claim = lesson.claim
claim("under 0.1 m high", lambda runs: height(runs[BEFORE])[-1])
claim("stands at 0.30 m", lambda runs: height(runs[AFTER])[-1])
claim("carries 118 N", lambda runs: support(runs[AFTER])[-1], theory=WEIGHT, rel=0.02)
claim("to 64, and", lambda runs: runs[AFTER].settings.articulation_constraint_max)
claim("less than 0.1 m", lambda runs: height(runs["iterations"])[-1])
claim("needs 36 rows", lambda runs: rows(runs["just enough"]), theory=2 * 12 + 3 * 4)
claim("a foot sinks into the floor", lambda runs: runs["one short"].penetration().max(), above=0.02)
claim("stands on 12 rows", lambda runs: rows(runs["near limits"]), theory=3 * 4)
claim("the same run, bit for bit", lambda runs: (height(runs["round trip"]) != height(runs[AFTER])).sum(), equals=0)
lesson.check()
