# %% [markdown]
# # 07 · Import a robot
#
# You load a robot that works elsewhere, and it goes limp, or folds a joint the wrong way. The links and joints
# arrived safely. What is missing is what the file never said, or what the solver does not do until you ask.
#
# Here one arm is written twice, as MJCF and as URDF. It is told to hold its pose, and to turn its wrist by 3 rad,
# although both files stop the wrist at 2.2 rad. The MJCF has a servo at each joint, and a URDF has no place for one.

# %%
import numpy as np

import steelviz as sv

POSE = {"shoulder": -np.pi / 3, "elbow": np.pi / 3, "wrist": 0.0, "left_slide": 0.02, "right_slide": 0.02}


def arm(file="arm.xml", kp=0.0):
    scene = sv.Scene()
    scene.add_ground()
    gains = {"kp": kp, "kd": kp / 20} if kp else {}
    scene.add_robot("arm", sv.example_robot("arm").with_name(file), joint_positions=POSE, **gains)
    if kp or file == "arm.xml":
        scene.set_target("wrist", {0: 0.0, 0.7: -3.0})
    return scene


lesson = sv.Lesson(arm, seconds=1.2, symptoms=["joint_limit", "poor_tracking", "ignored"], repeatable_until=0.25)
wrist = lesson.metric("wrist", "rad", lambda run: -run.joint_position("wrist"), analytic=2.2)
sag = lesson.metric("shoulder_sag", "rad", lambda run: run.joint_position("shoulder") - POSE["shoulder"])
lesson.variant("MJCF")
lesson.variant("MJCF, limits on", enable_joint_limits=True)
lesson.variant("URDF", file="arm.urdf")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - From the **MJCF** the arm holds its pose, but the wrist bends back through its limit, the dashed line, to 3.0 rad.
# - With **limits on**, the wrist stops at 2.20 rad.
# - From the **URDF** nothing holds the arm up. It collapses, and its hand hits the ground.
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
lesson.question("Does `kp=400` rescue the URDF?", file="arm.urdf", kp=400.0, chart="shoulder_sag")
lesson.question("do the two files move alike?", {"file": "arm.xml"}, {"file": "arm.urdf"}, kp=400.0, same=True)
lesson.question("What does `kp=800` do?", {"kp": 400.0}, {"kp": 800.0}, chart="shoulder_sag")
lesson.explore("enable_joint_limits", file=["arm.xml", "arm.urdf"], kp=[0.0, 40.0, 400.0, 800.0])

# %% [markdown]
# <details><summary>Does <code>kp=400</code> rescue the URDF?</summary>
#
# Yes. Every joint now has a servo, and the shoulder sags by only 0.018 rad.
#
# </details>
#
# <details><summary>With the same gains, do the two files move alike?</summary>
#
# Yes, to within 0.01 rad at the wrist and the shoulder. Each file gives the moving links 5.50 kg, just as it says.
# The small difference is the motors' [armature](33_springs_and_armature.py), which a URDF cannot state.
#
# </details>
#
# <details><summary>What does <code>kp=800</code> do?</summary>
#
# Twice the gain leaves half the sag: 0.0090 rad.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A robot file holds three kinds of thing. The *mechanism*, its shapes, masses and joints, carries over well. The
# *controller* is in an MJCF but not in a URDF. The *solver's settings* were tuned for another solver, and most are
# lost. MuJoCo's `solref` is one: a note says so if a file has it, and Steel has [its own
# softness](20_contact_softness.py).
#
# A servo is a spring. Under a steady torque $\tau$ it gives way by
#
# $$\Delta q = \frac{\tau}{k_p}$$
#
# ### In this scene
#
# In this pose, the links load the shoulder with 7.2 N·m. Divide that by the gain of 400 N·m/rad, and you have the sag.
# If your own robot sags as its masses and gains predict, both have been read correctly.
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
lesson.experiment("URDF, gains", file="arm.urdf", kp=400.0)
lesson.experiment("MJCF, gains", kp=400.0)
lesson.experiment("stiff", kp=800.0)

HELD = "URDF, gains"
LINKS = ("turret", "upper_arm", "forearm", "hand", "left_finger", "right_finger")
LOAD = 9.81 * (2 * 0.08 + 1 * 0.32 + 0.5 * (0.48 + 0.085 * np.sin(3.0)))  # Each mass times its lever


def worse_mass(runs):
    masses = [sum(map(runs[label].mass, LINKS)) for label in ("MJCF", "URDF")]
    return max(masses, key=lambda mass: abs(mass - 5.5))


claim = lesson.claim
claim("to 3.0 rad", lambda runs: wrist(runs["MJCF"])[-1], theory=3.0)
claim("stops at 2.20 rad", lambda runs: wrist(runs["MJCF, limits on"]).max(), theory=2.2)
claim("its hand hits the ground", lambda runs: runs["URDF"].touching("*_finger", against="ground").sum(), above=1)
claim("only 0.018 rad", lambda runs: sag(runs[HELD])[-1], theory=LOAD / 400)
claim("within 0.01 rad", lambda runs: max(abs(q(runs[HELD]) - q(runs["MJCF, gains"])).max() for q in (sag, wrist)))
claim("links 5.50 kg", worse_mass, theory=2 + 2 + 1 + 0.5)
claim("sag: 0.0090 rad", lambda runs: sag(runs["stiff"])[-1], theory=LOAD / 800, rel=0.015)
claim("with 7.2 N·m", lambda runs: -runs["stiff"].joint_force("shoulder")[-1], theory=LOAD, rel=0.015)
lesson.check()
