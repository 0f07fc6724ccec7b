# %% [markdown]
# # 60 · Control rate
#
# Your gains are calm in the solver's own drive. You compute the same torques in your policy's loop, and the robot
# thrashes. A PD controller in the loop sees the joint only at each update, and holds its torque until the next. If
# that takes too long, every correction overshoots.
#
# Here an arm is told to turn its waist by 45°, with the same two gains in all three runs. The solver always steps at
# 200 Hz.

# %%
import numpy as np

import steelviz as sv

TARGET, MOST_TORQUE = np.radians(45), 80.0
INERTIA = 0.1969  # Of the whole arm about its waist, from the masses in its file


def arm(pd_in="policy", rate=25, kp=300.0, kd=15.0):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 200, enable_joint_limits=True))
    scene.add_ground()
    scene.add_robot("arm", sv.example_robot("arm"), keyframe="raised")
    scene.edit("*_slide", kp=1e6)  # Fingers that give way would not count towards the inertia.
    gains = {"kp": kp, "kd": kd, "target": TARGET} if pd_in == "solver" else {"kp": 0, "kd": 0}
    scene.edit("waist", **gains)
    return scene


def policy(sim):
    given, dt = sim.parameters, sim.settings.dt
    steps_per_update = max(1, round(1 / (given["rate"] * dt)))
    if given["pd_in"] == "policy" and round(sim.time / dt) % steps_per_update == 0:
        q, speed = sim.state.joint_position("waist"), sim.state.joint_velocity("waist")
        torque = given["kp"] * (TARGET - q) - given["kd"] * speed
        sim.set_targets({"waist": np.clip(torque, -MOST_TORQUE, MOST_TORQUE)}, kind="effort")


lesson = sv.Lesson(arm, seconds=0.8, fps=50, speed=0.4, symptoms=["jitter", "ringing", "energy_gain"])
angle = lesson.metric("angle", "°", lambda run: np.degrees(run.joint_position("waist")), analytic=45.0)
speed = lesson.metric("speed", "rad/s", lambda run: run.joint_velocity("waist"))
lesson.variant("policy's PD, 25 Hz", controller=policy)
lesson.variant("policy's PD, 50 Hz", controller=policy, rate=50)
lesson.variant("solver's drive", controller=policy, pd_in="solver")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **25 Hz** the arm never settles. Near the end it still swings at over 5 rad/s, and only the motor's limit keeps
#   it from blowing up.
# - At **50 Hz** the same code comes to rest at 45.0°. Choose **speed** under the timeline: it zigzags on the way,
#   which is the warning that the limit is near.
# - The **solver's drive** also ends at 45.0°, with no zigzag. It needs only a target from the policy, at any rate.
#
# ## Key parameter
#
# The control rate is how often your loop computes a new torque. Isaac Lab sets it with `sim.dt` for its explicit
# actuators, and its `decimation` says how many of those ticks pass between two actions. Too low a rate, and the joint
# buzzes or blows up; too high, and training spends its time in your controller.
#
# In your own Newton code, a drive is two gains on the joint, and a PD of your own writes `joint_f`:
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, hx=0.2, hy=0.02, hz=0.02)
# builder.add_articulation([builder.add_joint_revolute(-1, link, axis=(0, 0, 1))])  # No target_ke, so no drive.
# model = builder.finalize()
# state, control = model.state(), model.control()
# torques = np.zeros(model.joint_dof_count, np.float32)
# torques[-1] = 300 * (np.pi / 4 - state.joint_q.numpy()[-1]) - 15 * state.joint_qd.numpy()[-1]
# control.joint_f.assign(torques)  # It holds until you write it again.
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Do more substeps cure it?", dt=1 / 600)
lesson.question("Does more damping calm it?", {"kd": 15.0}, {"kd": 22.0}, rate=50, chart="speed")
lesson.question("Does the solver's drive mind that much damping?", pd_in="solver", kd=22.0)
lesson.explore(
    "dt", controller=policy, pd_in=["policy", "solver"], rate=[25, 40, 50, 100, 200], kp=(50.0, 1000.0), kd=(2.0, 30.0)
)

# %% [markdown]
# <details><summary>The solver takes eight steps for each update. Do more substeps cure it?</summary>
#
# No. With the solver at 600 Hz, the arm still swings at more than 5 rad/s. The solver only follows the stale torque
# more exactly.
#
# </details>
#
# <details><summary>At 50 Hz the speed zigzags. Does more damping calm it?</summary>
#
# It does the opposite. With a `kd` of 22 the zigzag grows until the motor is at its limit, and the arm goes on buzzing
# at 4 rad/s. Damping is the gain that is too high.
#
# </details>
#
# <details><summary>Does the solver's drive mind that much damping?</summary>
#
# No. It arrives a little later, and rests at 45.0°. A drive is *implicit*: it uses the speed at the end of the step, so
# it cannot take off more speed than there is.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Take the damping alone. A joint of inertia $I$ turns at $\omega$, and gets the torque $-k_d\,\omega$ for the whole
# time $T$ until the next update. Its speed is then
#
# $$\omega_\text{next} = \left(1 - \frac{k_d T}{I}\right) \omega$$
#
# Above $k_d T / I = 1$ the torque reverses the motion, which is the zigzag. Above $k_d T / I = 2$ it sends the joint
# back faster than it came, and that is unstable. The spring lowers the limit a little, and adds one of its own: $k_d$
# must be more than about $k_p T / 2$.
#
# ### In this scene
#
# The first step's acceleration shows an inertia of 0.197 kg·m². So $k_d T / I$ is 3.0 at 25 Hz, and half of that at
# 50 Hz. There, the limit for `kd` is $2 I / T$, or just short of twenty. With 18 the buzz dies down to under
# 0.1 rad/s, and with 20 it stays over 3 rad/s.
#
# ### Considerations
#
# - **Cost.** A drive is free. A faster PD of your own costs a call of your code at each update, and on a GPU a kernel.
# - **Accuracy.** A real motor's controller runs at a kilohertz or more, so the drive is usually the truer model. If
#   your robot really does close this loop slowly, the instability is real, and the drive hides it.
# - **Interactions.** The lightest joint fails first, such as a wrist, or a foot once it leaves the ground.
#   [Armature](33_springs_and_armature.py) adds to $I$, and so raises the limit.
# - **Use it when** you need an actuator model of your own. Run it at every step of the solver, also if the policy acts
#   less often. Otherwise let the policy send targets to a [drive](30_pd_drives.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 60` runs them too.

# %%
lesson.experiment("substeps", controller=policy, dt=1 / 600)
lesson.experiment("damped", controller=policy, rate=50, kd=22.0)
lesson.experiment("damped drive", controller=policy, pd_in="solver", kd=22.0)
lesson.experiment("just stable", controller=policy, rate=50, kd=18.0)
lesson.experiment("just unstable", controller=policy, rate=50, kd=20.0)

SLOW, FAST, DRIVE = "policy's PD, 25 Hz", "policy's PD, 50 Hz", "solver's drive"


def late_speed(run):
    return abs(speed(run)[run.time > 0.6]).max()


def reversals(run):
    """How often the joint changes between speeding up and slowing down."""
    changes = np.diff(speed(run))
    return np.count_nonzero(np.diff(np.sign(changes[abs(changes) > 0.02])))


def inertia(run):
    """In the first step, the motor is at its limit."""
    return MOST_TORQUE * run.settings.dt / speed(run)[1]


claim = lesson.claim
claim("at over 5 rad/s", lambda runs: late_speed(runs[SLOW]))
claim("rest at 45.0°", lambda runs: angle(runs[FAST])[-1], theory=45)
claim("it zigzags", lambda runs: reversals(runs[FAST]), above=2)
claim("with no zigzag", lambda runs: reversals(runs[DRIVE]), below=1)
claim("also ends at 45.0°", lambda runs: angle(runs[DRIVE])[-1], theory=45)
claim("more than 5 rad/s", lambda runs: late_speed(runs["substeps"]))
claim("at 4 rad/s", lambda runs: late_speed(runs["damped"]), theory=MOST_TORQUE / 50 / (2 * INERTIA), rel=0.05)
claim("and rests at 45.0°", lambda runs: angle(runs["damped drive"])[-1], theory=45)
claim("inertia of 0.197 kg·m²", lambda runs: inertia(runs[SLOW]), theory=INERTIA, rel=0.01)
claim("is 3.0 at", lambda runs: 15 / 25 / inertia(runs[SLOW]), theory=15 / 25 / INERTIA, rel=0.03)
claim("under 0.1 rad/s", lambda runs: late_speed(runs["just stable"]))
claim("stays over 3 rad/s", lambda runs: late_speed(runs["just unstable"]))
lesson.check()
