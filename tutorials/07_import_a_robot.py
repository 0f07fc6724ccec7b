# %% [markdown]
# # 07 · Import a robot
#
# You load a robot that works elsewhere, and it goes limp, or folds a joint the wrong way. The links and joints
# arrived safely. What is missing is what the file never said, or what the solver does not do until you ask.
#
# Here one small arm is written twice, as MJCF and as URDF. Its elbow may bend by 0.5 rad either way. The MJCF also
# has a servo at the shoulder, and a URDF has no place for one.

# %%
import tempfile
from pathlib import Path

import numpy as np

import steelviz as sv

MJCF = """<mujoco><compiler angle="radian"/>
  <default><joint axis="0 1 0" damping="0.15"/><geom type="box" size="0.1 0.02 0.02" pos="0.1 0 0"/></default>
  <worldbody><body name="upper"><joint name="shoulder"/><geom mass="1.0" solref="0.01 1"/>
    <body name="fore" pos="0.2 0 0"><joint name="elbow" range="-0.5 0.5"/><geom mass="0.5"/></body>
  </body></worldbody>
  <actuator><position joint="shoulder" kp="40" kv="2"/></actuator></mujoco>"""
LINK = """<link name="{0}">
  <collision><origin xyz="0.1 0 0"/><geometry><box size="0.2 0.04 0.04"/></geometry></collision>
  <inertial><origin xyz="0.1 0 0"/><mass value="{1}"/>
    <inertia ixx="{2}" iyy="{3}" izz="{3}" ixy="0" ixz="0" iyz="0"/></inertial></link>"""
URDF = f"""<robot name="arm"><link name="world"/>
  {LINK.format("upper", 1.0, 2.667e-4, 3.467e-3)} {LINK.format("fore", 0.5, 1.333e-4, 1.733e-3)}
  <joint name="shoulder" type="continuous"><parent link="world"/><child link="upper"/>
    <axis xyz="0 1 0"/><dynamics damping="0.15"/></joint>
  <joint name="elbow" type="revolute"><parent link="upper"/><child link="fore"/><origin xyz="0.2 0 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.15"/><limit lower="-0.5" upper="0.5" effort="50" velocity="20"/></joint>
</robot>"""


def arm(file="arm.xml", kp=0.0):
    scene = sv.Scene()
    scene.add_box("post", size=(0.05, 0.03, 0.48), pos=(0, 0.04, -0.21), static=True, color="gray")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file)
        path.write_text(URDF if path.suffix == ".urdf" else MJCF)
        scene.add_robot("arm", path, **({"kp": kp, "kd": kp / 20} if kp else {}))
    return scene


lesson = sv.Lesson(arm, seconds=1.5, symptoms=["joint_limit", "poor_tracking", "ignored"])
elbow = lesson.metric("elbow", "rad", lambda run: run.joint_position("elbow"), analytic=0.5)
shoulder = lesson.metric("shoulder", "rad", lambda run: run.joint_position("shoulder"))
lesson.variant("MJCF")
lesson.variant("MJCF, limits on", enable_joint_limits=True)
lesson.variant("URDF", file="arm.urdf")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - From the **MJCF** the shoulder holds, but the elbow swings through its limit, the dashed line, to 1.5 rad.
# - With **limits on**, the elbow stops at 0.50 rad.
# - From the **URDF** nothing holds the arm up. The shoulder falls by more than 1.5 rad.
# - The notes under the player say what each run did not honour.
#
# ## Key parameter
#
# `add_robot` takes `kp` and `kd`, which replace the file's gains on every hinge and slider. Too low, and the robot
# droops. Too high, and it is far stiffer than the real one. `enable_joint_limits` is off by default, whatever the
# file says. `scene.summary()` lists what was read, and `run.notes` what the run did not honour.
#
# In your own Newton code, gains go on the builder, and limits on the solver:
#
# ```python
# import newton.examples
#
# builder.default_joint_cfg.target_ke, builder.default_joint_cfg.target_kd = 300.0, 5.0
# builder.add_urdf(newton.examples.get_asset("quadruped.urdf"), floating=True)  # Or add_mjcf.
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_joint_limits=True)
# ```
#
# MuJoCo's `<position>` actuator calls the gains `kp` and `kv`.
#
# ## Try changing
#
# A `kp` of zero keeps the file's own gains. Click a question to set the sliders, or drag them yourself. Guess each
# answer before you open it.

# %%
lesson.question("Does `kp=40` rescue the URDF?", file="arm.urdf", kp=40.0, chart="shoulder")
lesson.question(
    "With the same gains, do the two files move alike?", {"file": "arm.xml"}, {"file": "arm.urdf"}, kp=40.0, same=True
)
lesson.question("What does `kp=400` do?", kp=400.0, chart="shoulder")
lesson.explore("enable_joint_limits", file=["arm.xml", "arm.urdf"], kp=[0.0, 4.0, 10.0, 40.0, 400.0])

# %% [markdown]
# <details><summary>Does <code>kp=40</code> rescue the URDF?</summary>
#
# Yes. Every joint now has a servo, and the shoulder sags by only 0.061 rad.
#
# </details>
#
# <details><summary>With the same gains, do the two files move alike?</summary>
#
# Yes, to within 0.001 rad at both joints. Each file gives an arm of 1.50 kg, just as it says.
#
# </details>
#
# <details><summary>What does <code>kp=400</code> do?</summary>
#
# Ten times the gain leaves a tenth of the sag: 0.0061 rad.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A robot file holds three kinds of thing. The *mechanism*, its shapes, masses and joints, carries over well. The
# *controller* is in an MJCF but not in a URDF. The *solver's settings* were tuned for another solver, and most are
# lost. This file's `solref` is one: there is one note to say so, and Steel has [its own
# softness](20_contact_softness.py).
#
# A servo is a spring. Under a steady torque $\tau$ it gives way by
#
# $$\Delta q = \frac{\tau}{k_p}$$
#
# ### In this scene
#
# Held out straight, the two links load the shoulder with 2.45 N·m. Divide that by the gain of 40 N·m/rad, and you
# have the sag. If your own robot sags as its masses and gains predict, both have been read correctly.
#
# ### Considerations
#
# - **Cost.** The file is read once, before the run. Each limit adds a row for the solver.
# - **Accuracy.** Newton's own importer also drops an MJCF's time step, gravity and keyframes. steelviz applies those,
#   so your own loop can differ from a run here.
# - **Interactions.** Go on to [drives](30_pd_drives.py), [effort limits](31_effort_limits.py) and
#   [joint limits](32_joint_limits.py). A file's friction now [mixes by the mean](09_friction_mixing.py).
# - **Use it when** you bring a robot over. Read the summary and the notes, check the total mass, and let it hold
#   one pose before you give it a task.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 07` runs them too.

# %%
lesson.experiment("URDF, gains", file="arm.urdf", kp=40.0)
lesson.experiment("MJCF, gains", kp=40.0)
lesson.experiment("stiff", kp=400.0)

HELD, LOAD = "URDF, gains", 9.81 * (1.0 * 0.1 + 0.5 * 0.3)


def worse_mass(runs):
    masses = [runs[label].mass("upper") + runs[label].mass("fore") for label in ("MJCF", "URDF")]
    return max(masses, key=lambda mass: abs(mass - 1.5))


claim = lesson.claim
claim("to 1.5 rad", lambda runs: elbow(runs["MJCF"])[-1], theory=np.pi / 2 - 9.81 * 0.2 / 40)
claim("stops at 0.50 rad", lambda runs: elbow(runs["MJCF, limits on"]).max(), theory=0.5)
claim("more than 1.5 rad", lambda runs: shoulder(runs["URDF"]).max())
claim("only 0.061 rad", lambda runs: shoulder(runs[HELD])[-1], theory=LOAD / 40)
claim(
    "within 0.001 rad", lambda runs: max(abs(q(runs[HELD]) - q(runs["MJCF, gains"])).max() for q in (shoulder, elbow))
)
claim("arm of 1.50 kg", worse_mass, theory=1.0 + 0.5)
claim("sag: 0.0061 rad", lambda runs: shoulder(runs["stiff"])[-1], theory=LOAD / 400)
claim("there is one note", lambda runs: sum("solref" in note for note in runs["MJCF"].notes))
claim("with 2.45 N·m", lambda runs: -runs["stiff"].joint_force("shoulder")[-1], theory=LOAD)
lesson.check()
