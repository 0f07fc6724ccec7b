# %% [markdown]
# # 59 · Port from MuJoCo
#
# Your file works in MuJoCo. On Steel the same file drops its part, and a lid falls off its stop. Neither engine is
# wrong: they read two things differently. The way through is to find one cause at a time, with MuJoCo beside you.
#
# Here an arm holds a slippery part, next to a box whose lid falls open. The dashed lines are the untouched file, in
# real MuJoCo.

# %%
import mujoco
import numpy as np

import steelviz as sv

FILE = f"""<mujoco><include file="{sv.example_robot("arm")}"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <worldbody><geom type="plane" size="1 1 1"/>
    <geom type="box" pos="0.6 0 0.06" size="0.05 0.08 0.06" rgba="0.5 0.5 0.5 1"/>
    <body name="lid" pos="0.655 0 0.125"><joint name="hinge" axis="0 1 0" range="0 2" damping="0.005"/>
      <geom type="box" pos="-0.055 0 0" size="0.055 0.08 0.004" mass="0.1" contype="0" conaffinity="0"
            rgba="0.5 0.5 0.5 1"/></body>
    <body name="part" pos="0.38 0 0.215"><freejoint/>
      <geom type="box" size="0.025 0.025 0.04" mass="0.5" friction="0.2" rgba="0.9 0.1 0.1 1"/></body></worldbody>
  <keyframe><key name="holding" qpos="0 -1.3 1.7 -0.4 0.025 0.025 1.8" ctrl="0 -1.3 1.7 -0.4 0.018 0.018"/></keyframe>
</mujoco>"""

model = mujoco.MjModel.from_xml_string(FILE)
data = mujoco.MjData(model)
mujoco.mj_resetDataKeyframe(model, data, model.key("holding").id)
reference = {"time": [], "part": [], "lid": []}
while data.time < 0.7:
    reference["time"].append(data.time)
    reference["part"].append(100 * data.qpos[-5])  # The z of its free joint
    reference["lid"].append(np.degrees(data.joint("hinge").qpos[0]))
    mujoco.mj_step(model, data)


def in_mujoco(name):
    return lambda run: np.interp(run.time, reference["time"], reference[name])


def cell(part_friction=0.2):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("cell", FILE, keyframe="holding")
    scene.edit("part", friction=part_friction)
    return scene


lesson = sv.Lesson(
    cell,
    seconds=0.6,
    fps=60,
    speed=0.4,
    symptoms=["ignored", "wrong_friction", "joint_limit", "slip"],
    repeatable_until=0.25,
)
height = lesson.metric("part_height", "cm", lambda run: 100 * run.position("part")[:, 2], analytic=in_mujoco("part"))
lid = lesson.metric("lid", "°", lambda run: np.degrees(run.joint_position("hinge")), analytic=in_mujoco("lid"))
lesson.variant("as it came")
lesson.variant("limits on", enable_joint_limits=True)
lesson.variant("and the larger friction", enable_joint_limits=True, part_friction=1.0)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **As it came**, the part slides out of the grip at 1.4 m/s², and the lid swings on to over 250°.
# - With **limits on**, the lid stops at 115°, as it does in MuJoCo. The part still falls.
# - With **the larger friction** as well, the part stays within 0.1 cm of where MuJoCo has it.
#
# You do not have to guess such causes. `sv.crosscheck` runs a file in both engines, and then again without each
# difference that it suspects. It names only those that a run has confirmed, and plays the two engines overlaid.

# %%
lesson.report(lambda: sv.crosscheck(FILE, keyframe="holding", seconds=0.3))

# %% [markdown]
# ## Key parameter
#
# There is no one setting, but there is a short list, and `steelviz crosscheck robot.xml` goes through it for you.
#
# | In MuJoCo | On Steel | To match |
# |---|---|---|
# | `range` always acts | [Limits](32_joint_limits.py) are off | `enable_joint_limits=True` |
# | `frictionloss` always acts | [Joint friction](55_joint_friction.py) is off | `enable_joint_friction=True` |
# | A contact takes the larger friction | It takes [the mean](09_friction_mixing.py) | Give both shapes the larger |
# | Contacts are soft, by `solref` | They are hard | [Soften them](20_contact_softness.py), if it matters |
#
# In your own Newton code, the two changes of this lesson are these:
#
# ```python
# part = builder.shape_count - 1
# builder.shape_material_mu[part] = 1.0
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_joint_limits=True)
# ```
#
# ## Try changing
#
# The sliders start at the file as it came. Guess each answer before you open it.

# %%
lesson.question("Would more iterations have kept the part?", iterations=100)
lesson.question("Does the part need all of MuJoCo's friction?", part_friction=0.6)
lesson.question("Do the two lids stop alike?", enable_joint_limits=True, chart="lid")
lesson.explore("enable_joint_limits", part_friction=[0.2, 0.4, 0.6, 1.0])

# %% [markdown]
# <details><summary>Would more iterations have kept the part?</summary>
#
# No. With 100 of them it still slides at 1.4 m/s², just as Coulomb's law says for the mean friction.
#
# </details>
#
# <details><summary>Does the part need all of MuJoCo's friction?</summary>
#
# Not to hang still. With 0.6 it also ends within 0.2 cm of MuJoCo's. But that grip has less in reserve, and would
# [fail sooner in motion](56_pick_and_place.py). One run that agrees does not show that two models are the same.
#
# </details>
#
# <details><summary>Do the two lids stop alike?</summary>
#
# Almost. MuJoCo's limit is soft, so for a moment its lid goes 1.2° further than Steel's.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A file gives each shape a friction, and leaves it to the engine to make one for the pair:
#
# $$\mu_\text{MuJoCo} = \max(\mu_1, \mu_2), \qquad \mu_\text{Steel} = \frac{\mu_1 + \mu_2}{2}$$
#
# So in MuJoCo the lower value has never mattered, and nobody has had a reason to get it right.
#
# ### In this scene
#
# The pads have the default friction of 1, and the part has 0.2. Each finger presses with 3.5 N. With the larger
# friction that is ample, and with the mean it carries a little less than the part's weight.
#
# ### Considerations
#
# - **Cost.** A crosscheck takes a few runs for each suspect. A second or two of motion is usually enough.
# - **Accuracy.** MuJoCo is the reference here, and not the truth. If the real part is slippery, then Steel has shown
#   you a fault of the model.
# - **Interactions.** The part's new friction also holds against the floor. Newton's own importer
#   [drops more of a file](07_import_a_robot.py) than steelviz does, and `run.to_newton()` writes the code that puts it
#   back. [Solver settings](49_porting_settings.py) are a separate matter.
# - **Use it when** you move a robot or a trained policy over. Start from a keyframe in which it does its work, since
#   only what moves is compared.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 59` runs them too.

# %%
lesson.experiment("iterated", iterations=100)
lesson.experiment("enough", part_friction=0.6)

CAME, LIMITS, BOTH = "as it came", "limits on", "and the larger friction"
GRIP = 500 * (0.025 - 0.018)
SLIDING = 9.81 - 2 * (1 + 0.2) / 2 * GRIP / 0.5


def fall_rate(run):
    return -np.diff(np.interp([0.1, 0.2], run.time, run.velocity("part")[:, 2]))[0] / 0.1


def off_mujoco(run):
    return abs(height(run) - in_mujoco("part")(run))


claim = lesson.claim
claim("grip at 1.4 m/s²", lambda runs: fall_rate(runs[CAME]), theory=SLIDING)
claim("on to over 250°", lambda runs: lid(runs[CAME]).max())
claim("stops at 115°", lambda runs: lid(runs[LIMITS])[-1], theory=reference["lid"][-1])
claim("The part still falls", lambda runs: height(runs[LIMITS])[-1], below=10)
claim("stays within 0.1 cm", lambda runs: off_mujoco(runs[BOTH]).max())
claim("still slides at 1.4 m/s²", lambda runs: fall_rate(runs["iterated"]), theory=SLIDING)
claim("ends within 0.2 cm", lambda runs: off_mujoco(runs["enough"])[-1])
claim("goes 1.2° further", lambda runs: max(reference["lid"]) - lid(runs[LIMITS]).max(), rel=0.05)
claim("with 3.5 N", lambda runs: runs[BOTH].contact_force("left_finger")[-1, 1], theory=GRIP)
lesson.check()
