# %% [markdown]
# # 55 · Joint friction
#
# Switch a real arm's motors off, and its gears hold it. Yours flops, and coasts on for ever, although its file gives
# every joint a friction. Steel ignores that friction until you ask for it.
#
# Here the motors of an arm's waist and wrist are off. The waist starts turning at 2 rad/s, with a friction of
# 0.4 N·m. The hand is held out level, by a friction of 0.6 N·m.

# %%
import numpy as np

import steelviz as sv

G, WAIST_FRICTION = 9.81, 0.4
POSE = {"waist": -1.2, "shoulder": -np.pi / 2, "elbow": np.pi / 2, "wrist": -np.pi / 2}
WRIST_LOAD = G * (0.4 * 0.07 + 0.1 * 0.145)  # The hand and the fingers, each at its lever
# About the waist: each link's own inertia with the motor's, and then each mass at its radius.
INERTIA = 0.05 + 0.004 + 0.002 + 0.01 + 0.0007 + 1 * 0.16**2 + 0.4 * 0.39**2 + 0.1 * (0.465**2 + 0.047**2)


def arm(speed=2.0, wrist_friction=0.6, damping=0.0):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True, enable_contact=False))
    scene.add_ground()
    scene.add_robot("arm", sv.example_robot("arm"), joint_positions=POSE)
    scene.edit("waist", kp=0, kd=0, joint_friction=WAIST_FRICTION, velocity=speed)
    scene.edit("wrist", kp=0, kd=0, joint_friction=wrist_friction, damping=damping)
    return scene


def braked(run):
    slowing = WAIST_FRICTION / INERTIA * run.settings.enable_joint_friction
    return np.maximum(run.parameters.get("speed", 2.0) - slowing * run.time, 0)


lesson = sv.Lesson(arm, seconds=1.05, symptoms=["ignored", "wrong_motion"])
waist = lesson.metric("waist_speed", "rad/s", lambda run: run.joint_velocity("waist"), analytic=braked)
drop = lesson.metric("hand_drop", "°", lambda run: 90 + np.degrees(run.joint_position("wrist")))
lesson.variant("off (default)")
lesson.variant("on", enable_joint_friction=True)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Off**, the hand drops and swings like a pendulum. The waist keeps at least 1.9 rad/s, and turns faster
#   whenever the hand swings in.
# - **On**, the waist loses 2.28 rad/s each second, along a straight line. It stops after 0.87 s, and stays stopped.
# - Choose **hand_drop**. With friction on, the hand sinks by less than 0.1°.
#
# ## Key parameter
#
# `enable_joint_friction` is off by default, whatever the file says, and a note under the player tells you so. The
# friction itself is a torque in N·m, or a force for a slider. Too low, and an idle joint drifts; too high, and a servo
# stops short of its target. MJCF calls it `frictionloss`, and URDF has `<dynamics friction>`.
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, hx=0.1, hy=0.02, hz=0.02)
# builder.add_articulation([builder.add_joint_revolute(-1, link, axis=(0, 0, 1), friction=0.4)])
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_joint_friction=model.device.is_cuda)
# ```
#
# Steel solves joint friction only on CUDA. On the CPU, steelviz puts a stand-in in its place, and the numbers here are
# those of the stand-in.
#
# ## Try changing
#
# The sliders start with friction on. Guess each answer before you open it.

# %%
lesson.question(
    "How little friction holds the hand?", {"wrist_friction": 0.43}, {"wrist_friction": 0.4}, chart="hand_drop"
)
lesson.question("Does the waist coast half as far from half the speed?", speed=1.0)
lesson.question("Can `damping` hold the hand instead?", enable_joint_friction=False, damping=2.0, chart="hand_drop")
lesson.explore(
    "enable_joint_friction",
    speed=[0.0, 1.0, 2.0],
    damping=[0.0, 2.0],
    wrist_friction=[0.1, 0.4, 0.43, 0.6],
    start_at={"enable_joint_friction": True, "wrist_friction": 0.43},
)

# %% [markdown]
# <details><summary>How little friction holds the hand?</summary>
#
# Just more than its load, which is 0.42 N·m. With 0.43 N·m it stays within 0.5°. With 0.4 N·m it slides down by
# 27°, until its lever is short enough.
#
# </details>
#
# <details><summary>Does the waist coast half as far from half the speed?</summary>
#
# A quarter as far: 12.4° in place of 50°. It slows at the same rate, for half as long.
#
# </details>
#
# <details><summary>Can <code>damping</code> hold the hand instead?</summary>
#
# No. Damping needs speed to push back, so the hand sinks steadily, at 12° a second.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Dry friction resists with any torque up to $\tau_f$, however slowly the joint turns. A smaller load moves nothing. A
# joint that does turn feels all of $\tau_f$, and with an inertia $I$ it slows at a constant rate:
#
# $$\dot\omega = -\frac{\tau_f}{I}, \qquad \Delta q = \frac{I \omega^2}{2 \tau_f}$$
#
# Unlike [the friction of a contact](08_friction_on_a_ramp.py), $\tau_f$ does not grow with the load on the bearing.
#
# ### In this scene
#
# The waist turns the whole arm, and its motor's rotor too, which is its [armature](33_springs_and_armature.py).
# Gravity has no lever about that upright axis, so friction alone brakes it. The wrist has the opposite task: a steady
# load, and no speed.
#
# ### Considerations
#
# - **Cost.** On CUDA, Steel adds rows for it. The stand-in adds none, but cannot run with [sleeping](37_sleeping.py).
# - **Accuracy.** A real gearbox sticks harder than it slides, and rubs more under load. One number leaves both out.
# - **Interactions.** A [servo](30_pd_drives.py) can stop anywhere within $\tau_f / k_p$ of its target. MuJoCo always
#   applies `frictionloss`, so this is one of the things to check when you [port a file](59_port_from_mujoco.py).
# - **Use it when** joints are geared and their gains are soft, or a door, a drawer or a lid must stay where it is
#   left. Under a stiff servo it changes little.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 55` runs them too.

# %%
lesson.experiment("just enough", enable_joint_friction=True, wrist_friction=0.43)
lesson.experiment("just short", enable_joint_friction=True, wrist_friction=0.4)
lesson.experiment("slow", enable_joint_friction=True, wrist_friction=0.43, speed=1.0)
lesson.experiment("damped", wrist_friction=0.43, damping=2.0)

SLOWING = WAIST_FRICTION / INERTIA


def coasted(run):
    return np.degrees(np.ptp(run.joint_position("waist")))


def slope(run, values, until):
    return np.polyfit(run.time[run.time < until], values[run.time < until], 1)[0]


claim = lesson.claim
claim("at least 1.9 rad/s", lambda runs: waist(runs["off (default)"]).min())
claim("loses 2.28 rad/s", lambda runs: -slope(runs["on"], waist(runs["on"]), 0.8), theory=SLOWING, rel=0.01)
claim("after 0.87 s", lambda runs: runs["on"].time[waist(runs["on"]) < 0.01][0], theory=2 / SLOWING, rel=0.02)
claim("stays stopped", lambda runs: abs(waist(runs["on"])[runs["on"].time > 0.95]).max(), below=1e-3)
claim("less than 0.1°", lambda runs: abs(drop(runs["on"])).max())
claim("is 0.42 N·m", lambda runs: -runs["on"].joint_force("wrist")[-1], theory=WRIST_LOAD)
claim("within 0.5°", lambda runs: abs(drop(runs["just enough"])).max())
claim("down by 27°", lambda runs: drop(runs["just short"])[-1], rel=0.04)
claim("far: 12.4°", lambda runs: coasted(runs["slow"]), theory=np.degrees(1 / (2 * SLOWING)), rel=0.02)
claim("place of 50°", lambda runs: coasted(runs["on"]), theory=np.degrees(4 / (2 * SLOWING)), rel=0.02)
claim(
    "at 12° a second", lambda runs: slope(runs["damped"], drop(runs["damped"]), 0.5), theory=np.degrees(WRIST_LOAD / 2)
)
lesson.check()
