# %% [markdown]
# # 53 · Stand a quadruped
#
# Before a robot can learn to walk, it has to stand. Yours sinks onto its haunches, or shakes like a jelly after every
# reset. Both come from the gains of its servos, and you can work the right ones out from its weight.
#
# Here a quadruped of 12 kg is dropped from 5 cm, and every joint is told to hold the standing pose.

# %%
import numpy as np

import steelviz as sv

G, MASS = 9.81, 12
LEVER = 0.2 * np.sin(0.8)  # From a knee to its foot, along the ground
KNEE_TORQUE = MASS * G / 4 * LEVER - 0.2 * G * LEVER / 2  # The shank's own 0.2 kg pulls the other way.


def quadruped(kp=100.0, kd=3.0):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    scene.add_robot("dog", sv.example_robot("quadruped"), pos=(0, 0, 0.05), kp=kp, kd=kd)
    return scene


def knees(reading):
    return np.mean([reading(f"{leg}_knee") for leg in ("FL", "FR", "RL", "RR")], axis=0)


def static_sag(run):
    return np.degrees(KNEE_TORQUE / run.parameters.get("kp", 100.0))


lesson = sv.Lesson(quadruped, seconds=1.2, speed=0.5, symptoms=["tracking", "ringing"])
sag = lesson.metric("knee_sag", "°", lambda run: np.degrees(-1.6 - knees(run.joint_position)), analytic=static_sag)
feet = lesson.metric("foot_force", "N", lambda run: run.contact_force("*_foot")[:, 2], analytic=MASS * G)
height = lesson.metric("height", "cm", lambda run: 100 * run.position("trunk")[:, 2])
lesson.variant("kp 10: too soft", kp=10.0)
lesson.variant("kp 100, kd 3: stands")
lesson.variant("kd 0: rings", kd=0.0)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Too soft**, the legs fold until the hind knees are on the ground. The trunk ends 20.5 cm up.
# - The robot that **stands** keeps its trunk at 29.4 cm. Its knees give way by 2.5°, just past the dashed line.
# - Choose **foot_force**. Once that robot is still, its four feet carry 118 N, which is its weight.
# - **With no damping** it bounces on its legs. In the second half of the run its knees still swing through over 2°,
#   and the damped robot's through less than 0.3°.
#
# ## Key parameter
#
# `kp`, in N·m/rad, sets how far the legs give way under the robot. Too low, and it sits down; too high, and every
# step is a hammer blow. `kd`, in N·m·s/rad, takes the bounce out. Too low, and the robot rings; too high, and the legs
# move as if in syrup. In your own Newton code, set them before you load the file:
#
# ```python
# import newton.examples
#
# builder.default_joint_cfg.target_ke, builder.default_joint_cfg.target_kd = 100.0, 3.0
# builder.add_urdf(newton.examples.get_asset("quadruped.urdf"), floating=True)
# ```
#
# An Isaac Lab actuator calls them `stiffness` and `damping`, and MuJoCo's `<position>` has `kp` and `kv`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("What does four times the `kp` do to the sag?", kp=400.0, kd=6.0)
lesson.question("The robot picks up its own weight again.", mass_scale=2.0)
lesson.question("Can more iterations lift the soft robot?", {}, {"iterations": 100}, kp=10.0, chart="height", same=True)
lesson.explore(kp=[10.0, 20.0, 50.0, 100.0, 400.0], kd=[0.0, 0.5, 3.0, 6.0])

# %% [markdown]
# <details><summary>What does four times the <code>kp</code> do to the sag?</summary>
#
# It leaves a quarter of it, 0.59°. Here `kd` is doubled as well, which keeps the damping ratio as it was.
#
# </details>
#
# <details><summary>The robot picks up its own weight again. Does it sag twice as far?</summary>
#
# A little further than that, by 5.3°. A knee that has bent more has a longer lever, and so more to carry.
#
# </details>
#
# <details><summary>Can more iterations lift the soft robot?</summary>
#
# No. With 100 of them it ends within 0.1 cm of the same height. The solver is right, and a real robot with those gains
# would sit down too.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A servo is a spring, and carries a load only by giving way. Each of four feet bears a quarter of the weight, at a
# distance $r$ in front of its knee. So the knee needs the torque $\tau$, and sags by $\Delta q$:
#
# $$\tau \approx \frac{m g}{4}\, r, \qquad \Delta q = \frac{\tau}{k_p}$$
#
# The body on its four springs is an oscillator, which only `kd` and the step itself damp.
#
# ### In this scene
#
# The stiffest robot keeps the pose that it was drawn in, and its knees carry 4.1 N·m on average. The soft one should
# sag ten times as far as the one that stands. But its hips give way too, so the trunk drifts back over the hind legs
# until they have more than they can carry.
#
# ### Considerations
#
# - **Cost.** None. Steel solves [drives](30_pd_drives.py) implicitly, so high gains need no shorter step.
# - **Accuracy.** Use the gains of the real robot. A walking policy often has soft ones on purpose, and makes up for
#   the sag by aiming past the pose that it wants.
# - **Interactions.** No gain helps a motor that is at its [effort limit](31_effort_limits.py). Feet that start inside
#   the ground [throw the robot](44_diagnose_a_scene.py) at each reset.
# - **Use it when** you bring in a legged robot. Let it stand before you train it. If its feet carry its weight and
#   its knees sag by $\tau / k_p$, then its masses and gains have arrived safely.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 53` runs them too.

# %%
lesson.experiment("stiff", kp=400.0, kd=6.0)
lesson.experiment("loaded", mass_scale=2.0)
lesson.experiment("iterated", kp=10.0, iterations=100)

SOFT, STANDS, RINGS = "kp 10: too soft", "kp 100, kd 3: stands", "kd 0: rings"


def late_swing(run):
    return np.ptp(sag(run)[run.time > 0.6])


claim = lesson.claim
claim("ends 20.5 cm up", lambda runs: height(runs[SOFT])[-1])
claim("hind knees are on the ground", lambda runs: runs[SOFT].contact_force("R?_thigh")[-1, 2], above=5)
claim("trunk at 29.4 cm", lambda runs: height(runs[STANDS])[-1])
claim("give way by 2.5°", lambda runs: sag(runs[STANDS])[-1], rel=0.03)
claim("carry 118 N", lambda runs: feet(runs[STANDS])[-1], theory=MASS * G, rel=0.01)
claim("through over 2°", lambda runs: late_swing(runs[RINGS]))
claim("less than 0.3°", lambda runs: late_swing(runs[STANDS]))
claim("of it, 0.59°", lambda runs: sag(runs["stiff"])[-1], theory=np.degrees(KNEE_TORQUE / 400), rel=0.02)
claim("by 5.3°", lambda runs: sag(runs["loaded"])[-1], rel=0.02)
claim("within 0.1 cm", lambda runs: abs(height(runs["iterated"]) - height(runs[SOFT]))[-1])
claim("carry 4.1 N·m", lambda runs: knees(runs["stiff"].joint_force)[-1], theory=KNEE_TORQUE, rel=0.02)
lesson.check()
