# %% [markdown]
# # 39 · Damping and speed limits
#
# Someone calmed a jumpy scene with damping and a speed cap. Now a tossed part falls short of its bin, and nothing
# is in the way. Both settings act on every motion of a body, the real as well as the faulty.
#
# Here a spinning ball is thrown at 3 m/s forwards and 4 m/s up. The floor has no friction, so only the settings
# can slow it.

# %%
import numpy as np

import steelviz as sv

G, FORWARD, UP, SPIN, RADIUS = 9.81, 3.0, 4.0, 10.0, 0.18


def toss(up=UP, height=RADIUS):
    scene = sv.Scene()
    scene.add_ground(friction=0)
    scene.add_sphere("ball", RADIUS, pos=(0, 0, height), velocity=(FORWARD, 0, up), spin=(0, SPIN, 0), friction=0)
    return scene


def decay(run):
    return min(FORWARD, run.settings.max_linear_velocity) * np.exp(-run.settings.linear_damping * run.time)


lesson = sv.Lesson(
    toss, seconds=0.8, fps=60, symptoms=["wrong_motion", "ejection"], layers=["trails"], speed=0.5, overlay=True
)
forward = lesson.metric("forward", "m/s", lambda run: run.velocity("ball")[:, 0], analytic=decay)
rise = lesson.metric("rise", "m", lambda run: run.position("ball")[:, 2] - RADIUS)
spin = lesson.metric("spin", "rad/s", lambda run: run.spin("ball")[:, 1])
lesson.metric("speed", "m/s", lambda run: np.linalg.norm(run.velocity("ball"), axis=1))
lesson.variant("defaults")
lesson.variant("damping 3", linear_damping=3)
lesson.variant("max 2 m/s", max_linear_velocity=2)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - On the **defaults** the ball flies a parabola, 0.81 m high.
# - **Damping** takes a share of the speed in every step. The forward speed follows the dashed exponential, down
#   to 0.27 m/s, and the ball drops steeply at the end.
# - The **cap** cuts the throw down at once, and then leaves it alone. The ball goes forwards at 2.00 m/s, and
#   rises only 0.21 m.
#
# ## Key parameter
#
# `linear_damping` and `angular_damping`, in 1/s, are the rates at which a body loses speed and spin. Too low, and
# a ball rolls for ever; too high, and things move as if in syrup. `max_linear_velocity` and `max_angular_velocity`
# are caps. Too high, and nothing holds back a body that a fault has launched; too low, and they bend real motion.
# By default only the angular damping is on, at 0.05.
#
# Set them for the scene, or as keywords of one body. In Newton they are attributes of the model:
#
# ```python
# newton.solvers.SolverSteel.register_custom_attributes(builder)
# model = builder.finalize()
# model.steel.rigid_body_linear_damping.fill_(3.0)
# model.steel.rigid_body_max_linear_velocity.fill_(2.0)
# ```
#
# Isaac Lab uses the same four names, but counts `max_angular_velocity` in degrees a second. In USD they are
# `physxRigidBody:linearDamping` and so on. Rapier has `normalized_max_linear_velocity`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("With the cap at 2 m/s, how fast can the ball go?", max_linear_velocity=2, chart="speed")
lesson.question(
    "Is the spin kept, on the defaults?",
    {"angular_damping": 0},
    {"angular_damping": 0.05},
    {"max_angular_velocity": 4},
    chart="spin",
)
lesson.question("What does a damping of 240 do at 240 Hz?", linear_damping=240, height=20, up=0, chart="speed")
lesson.explore(
    "linear_damping",
    "angular_damping",
    "max_linear_velocity",
    "max_angular_velocity",
    up=(0.0, 6.0),
    height=[RADIUS, 1, 20],
)

# %% [markdown]
# <details><summary>With the cap at 2 m/s, how fast can the ball go?</summary>
#
# It leaves at 2.83 m/s. The cap holds for each axis by itself, so it also changes the direction: a free ball
# climbs at 53°, and this one goes off at 45°.
#
# </details>
#
# <details><summary>Is the spin kept, on the defaults?</summary>
#
# Not quite. It is down to 9.61 rad/s when the run ends. Set `angular_damping=0` before you compare with a textbook.
# With `max_angular_velocity=4` it is cut to 4.0 rad/s in the first step.
#
# </details>
#
# <details><summary>What does a damping of 240 do at 240 Hz?</summary>
#
# Each step takes all of the speed. Start the ball in the air, and its speed reads zero throughout. Yet it sinks
# by 33 mm, because Steel moves a body first and damps it afterwards.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# With a damping $c_d$, each step multiplies the velocity by $\max(1 - c_d\,\Delta t,\ 0)$. While $c_d\,\Delta t$ is
# small, that comes to
#
# $$v(t) = v_0\, \exp(-c_d\, t)$$
#
# Mass and size play no part, so this is not air drag: a feather and an anvil slow down alike. A cap is a pair of
# rows for each axis, which do nothing until the body reaches it.
#
# ### In this scene
#
# The damped ball can never get further than $v_0 / c_d$. Given 3 s, it slides to a stop after 1.00 m. Nor can it
# fall faster than $g / c_d$: from a great height it comes down at 3.2 m/s.
#
# ### Considerations
#
# - **Cost.** Damping is free. A linear cap takes 6 rows for each body. With `velocity_limit_activation_fraction` at
#   0.9, a body gets them only near its cap: with a cap of 20 m/s, this one has no rows.
# - **Accuracy.** Both take momentum out of the scene. Damping is measured against the world, so it also drags on a
#   part that a robot carries.
# - **Interactions.** Damping also brakes a [floating base](36_floating_base.py). Joints have their own damping and
#   [speed limits](32_joint_limits.py). For bodies that are thrown apart, cap the
#   [depenetration velocity](18_depenetration_velocity.py) instead, which leaves a throw alone.
# - **Use it when** balls must stop rolling, with a little angular damping. Set caps well above any real speed, as a
#   safety net.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 39` runs them too.

# %%
ALOFT = {"height": 20, "up": 0}
COUNTED = {"max_linear_velocity": 20, "row_watermark": True, **ALOFT}
lesson.experiment("spin cap", max_angular_velocity=4)
lesson.experiment("frozen", linear_damping=240, **ALOFT)
lesson.experiment("long", linear_damping=3, seconds=3)
lesson.experiment("high", linear_damping=3, seconds=3, **ALOFT)
lesson.experiment("rows", **COUNTED)
lesson.experiment("late rows", velocity_limit_activation_fraction=0.9, **COUNTED)

DAMPED, CAPPED = "damping 3", "max 2 m/s"


def aim(run):
    x, _, z = run.velocity("ball")[1]
    return np.degrees(np.arctan2(z, x))


def rows(run):
    return run.row_watermarks["free_body_high_water"]


claim = lesson.claim
claim("0.81 m high", lambda runs: rise(runs["defaults"]).max(), theory=UP**2 / (2 * G), rel=0.01)
claim("to 0.27 m/s", lambda runs: forward(runs[DAMPED])[-1], theory=FORWARD * np.exp(-3 * 0.8))
claim("forwards at 2.00 m/s", lambda runs: forward(runs[CAPPED])[1:].max(), theory=2)
claim("only 0.21 m", lambda runs: rise(runs[CAPPED]).max(), theory=2**2 / (2 * G), rel=0.03)
claim("on, at 0.05", lambda runs: -np.log(spin(runs["defaults"])[-1] / SPIN) / 0.8)
claim("leaves at 2.83 m/s", lambda runs: np.linalg.norm(runs[CAPPED].velocity("ball")[1]), theory=2 * 2**0.5)
claim("climbs at 53°", lambda runs: aim(runs["defaults"]), theory=np.degrees(np.arctan2(UP, FORWARD)))
claim("off at 45°", lambda runs: aim(runs[CAPPED]))
claim("down to 9.61 rad/s", lambda runs: spin(runs["defaults"])[-1], theory=SPIN * np.exp(-0.05 * 0.8))
claim("cut to 4.0 rad/s", lambda runs: spin(runs["spin cap"])[1])
claim("reads zero", lambda runs: 1000 * abs(runs["frozen"].velocity("ball")[1:]).max())
claim(
    "by 33 mm", lambda runs: 1000 * np.ptp(runs["frozen"].position("ball")[:, 2]), theory=1000 * G / 240 * 0.8, rel=0.02
)
claim("after 1.00 m", lambda runs: runs["long"].position("ball")[-1, 0], theory=FORWARD / 3)
claim("down at 3.2 m/s", lambda runs: -runs["high"].velocity("ball")[-1, 2], theory=G / 3, rel=0.03)
claim("takes 6 rows", lambda runs: rows(runs["rows"]))
claim("has no rows", lambda runs: rows(runs["late rows"]))
lesson.check()
