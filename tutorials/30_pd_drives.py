# %% [markdown]
# # 30 · PD drives
#
# You send a joint to a new angle, and it rings like a ruler, or creeps there long after the policy has moved on.
# A drive is a spring, `kp`, and a damper, `kd`. Whether it rings or creeps depends on how they compare with the
# inertia that they move.
#
# Here an upright arm is told to turn 90°, to the red mark. Gravity is off, so that only the drive acts.

# %%
import numpy as np

import steelviz as sv

KP, KD = 5.0, 1.03
INERTIA = 0.4**2 / 3 + 0.04**2 / 12  # Of the arm, about its hinge


def arm(kp=KP, kd=KD):
    scene = sv.Scene(settings=sv.Settings(gravity=(0, 0, 0), enable_contact=False))
    scene.add_box("post", size=(0.05, 0.04, 0.42), pos=(0, 0.045, 0.21), static=True, color="gray")
    scene.add_sphere("mark", radius=0.025, pos=(0.45, 0, 0.4), static=True, color="red")
    scene.add_box("arm", size=(0.04, 0.04, 0.4), pos=(0, 0, 0.6), mass=1.0)
    scene.add_hinge("shoulder", None, "arm", axis=(0, 1, 0), anchor=(0, 0, 0.4), kp=kp, kd=kd, target=np.radians(90))
    return scene


def response(time, kp=KP, kd=KD):
    """A mass on a spring and a damper. The two rates are complex when it rings."""
    a, b = np.roots([INERTIA, kd, kp]).astype(complex)
    return 90 * (1 - (b * np.exp(a * time) - a * np.exp(b * time)) / (b - a)).real


lesson = sv.Lesson(arm, seconds=2.0, fps=60, symptoms=["tracking", "ringing", "poor_tracking"], layers=["trails"])
angle = lesson.metric(
    "angle",
    "°",
    lambda run: np.degrees(run.joint_position("shoulder")),
    analytic=lambda run: response(run.time, **run.parameters),
)
torque = lesson.metric("torque", "N·m", lambda run: run.joint_force("shoulder"))
lesson.variant("kd 0.2: rings", kd=0.2)
lesson.variant("kd 1.03: critical", kd=1.03)
lesson.variant("kd 5: creeps", kd=5)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **too little damping** the arm swings on to 135°, and is still ringing when the run ends.
# - **Critically damped**, it never passes the mark. It has made nine tenths of the turn after 0.41 s.
# - With **too much damping**, it has only reached 78° at the end.
# - The dashed lines are the textbook's step responses. The critical run stays within 1° of its own.
#
# ## Key parameter
#
# `kp`, in N·m/rad, is the torque for each radian of error. Too low, and the joint lags and sags; too high, and
# it asks for torques that no real motor has. `kd`, in N·m·s/rad, is the torque against each rad/s of speed. Too
# low, and the joint rings; too high, and it creeps. Newton calls them `target_ke` and `target_kd`:
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, hx=0.02, hy=0.02, hz=0.2)
# hinge = builder.add_joint_revolute(-1, link, axis=(0, 1, 0), target_ke=5.0, target_kd=1.03, target_q=np.pi / 2)
# builder.add_articulation([hinge])
# ```
#
# PhysX reads them from a USD drive's `stiffness` and `damping`, which count in degrees. MuJoCo's `position`
# actuator has `kp` and `kv`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("You make `kp` four times as large. What must `kd` be?", {"kd": KD}, {"kd": 2 * KD}, kp=4 * KP)
lesson.question("With `kd=0`, does the arm ring for ever?", {"dt": 1 / 240}, {"dt": 1 / 60}, kd=0)
lesson.question("Does a huge `kp` blow up?", kp=1e6)
lesson.explore("dt", kp=(1.0, 50.0), kd=(0.0, 5.0))

# %% [markdown]
# <details><summary>You make <code>kp</code> four times as large. What must <code>kd</code> be?</summary>
#
# Twice as large. With `kd` left alone, the arm overshoots to 103°. With it doubled, the arm does not overshoot,
# and needs only 0.21 s for nine tenths of the turn.
#
# </details>
#
# <details><summary>With <code>kd=0</code>, does the arm ring for ever?</summary>
#
# No, though the dashed line does. The third swing goes 66° past the mark, and at 60 Hz only 26° past it. The step
# itself damps the drive.
#
# </details>
#
# <details><summary>Does a huge <code>kp</code> blow up?</summary>
#
# No. With a `kp` of 1,000,000 the arm is within 0.1° of the mark after five steps. But it takes over 3000 N·m to
# get there. Give the drive an [effort limit](31_effort_limits.py).
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The drive applies $\tau = k_p (q^* - q) - k_d \dot q$ to an inertia $I$. Two numbers describe all that follows,
# the natural frequency and the damping ratio:
#
# $$\omega = \sqrt{\frac{k_p}{I}}, \qquad \zeta = \frac{k_d}{2\sqrt{k_p I}}$$
#
# Below $\zeta = 1$ the joint rings, and above it the joint creeps. Steel's drives are *implicit*: they use the
# angle and the speed at the end of the step. That keeps large gains stable, and adds about $\omega\,\Delta t/2$
# to $\zeta$.
#
# ### In this scene
#
# Critical damping is $k_d = 2\sqrt{k_p I}$, which the middle arm has. The first has about a fifth of it. At
# 1920 Hz, where the step adds next to nothing, it peaks at 138°, as theory says.
#
# A drive pushes only while there is an error. Switch gravity on, and the arm comes to rest 21° below the mark,
# where $k_p$ times the error carries its weight. More `kd` does not lift it; more `kp` does.
#
# ### Considerations
#
# - **Cost.** None by default: the gains go into the mass matrix. With `drive_mode="rows"` each drive takes a
#   row, and this arm's motion is the same within 0.01°.
# - **Accuracy.** Gains that ring on the real robot can look calm at a long step. Check them at a shorter one.
# - **Interactions.** $I$ is all that the joint moves, so a payload or [armature](33_springs_and_armature.py)
#   lowers $\zeta$. A driven robot never [sleeps](37_sleeping.py).
# - **Use it when** a joint should follow a target. Choose `kp` from the sag that you can accept, and then start
#   `kd` at the critical value.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 30` runs them too.

# %%
lesson.experiment("stiff", kp=4 * KP)
lesson.experiment("stiff, damped", kp=4 * KP, kd=2 * KD)
lesson.experiment("undamped", kd=0)
lesson.experiment("undamped, 60 Hz", kd=0, dt=1 / 60)
lesson.experiment("huge", kp=1e6, seconds=0.1)
lesson.experiment("fine", kd=0.2, dt=1 / 1920, seconds=0.5)
lesson.experiment("gravity", gravity=(0, 0, -9.81))
lesson.experiment("rows", drive_mode="rows")

RINGS, CRITICAL, CREEPS = "kd 0.2: rings", "kd 1.03: critical", "kd 5: creeps"
TIMES = np.linspace(0, 2, 2001)


def rise(time, degrees):
    return time[np.argmax(degrees >= 0.9 * 90)]


def third_swing(run):
    return angle(run)[run.time > 1.3].max() - 90


def off_theory(run):
    return abs(angle(run) - response(run.time)).max()


claim = lesson.claim
claim("on to 135°", lambda runs: angle(runs[RINGS]).max())
claim(
    "after 0.41 s",
    lambda runs: rise(runs[CRITICAL].time, angle(runs[CRITICAL])),
    theory=rise(TIMES, response(TIMES)),
    rel=0.03,
)
claim("reached 78°", lambda runs: angle(runs[CREEPS])[-1], theory=response(2.0, kd=5))
claim("stays within 1°", lambda runs: off_theory(runs[CRITICAL]))
claim("overshoots to 103°", lambda runs: angle(runs["stiff"]).max())
claim("only 0.21 s", lambda runs: rise(runs["stiff, damped"].time, angle(runs["stiff, damped"])), rel=0.03)
claim("goes 66° past", lambda runs: third_swing(runs["undamped"]), rel=0.01)
claim("only 26° past", lambda runs: third_swing(runs["undamped, 60 Hz"]), rel=0.02)
claim("within 0.1° of the mark", lambda runs: abs(angle(runs["huge"])[5:] - 90).max())
claim("takes over 3000 N·m", lambda runs: torque(runs["huge"]).max())
claim("peaks at 138°", lambda runs: angle(runs["fine"]).max(), theory=response(TIMES, kd=0.2).max(), rel=0.005)
claim("rest 21° below", lambda runs: angle(runs["gravity"])[-1] - 90)
claim("same within 0.01°", lambda runs: abs(angle(runs["rows"]) - angle(runs[CRITICAL])).max())
lesson.check()
