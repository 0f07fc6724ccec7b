# %% [markdown]
# # 08 · Friction on a ramp
#
# A part sits still on the real chute, and slides down the simulated one. Or it sticks where it should feed. Friction
# is a threshold, so a small error in it can change the outcome entirely. A ramp shows where that threshold is, in the
# simulator and on your bench.
#
# Here a block with a friction of 0.6 rests on ramps of 30°, 32° and 35°.

# %%
import numpy as np

import steelviz as sv

G, MU = 9.81, 0.6


def ramp(degrees=35.0, height=0.05, mass=0.5):
    slope = np.radians(degrees)
    down, up = np.array([np.cos(slope), 0, -np.sin(slope)]), np.array([np.sin(slope), 0, np.cos(slope)])
    alike = {"rpy": (0, slope, 0), "friction": MU}
    scene = sv.Scene()
    scene.add_box("ramp", size=(0.55, 0.2, 0.02), pos=0.2 * down - 0.01 * up, static=True, color="gray", **alike)
    scene.add_box("block", size=(0.1, 0.1, height), pos=height / 2 * up, mass=mass, **alike)
    return scene


def coulomb(degrees, mu=MU):
    return max(G * (np.sin(np.radians(degrees)) - mu * np.cos(np.radians(degrees))), 0)


def coulomb_speed(run):
    mu = MU * run.settings.contact_friction_scale * run.settings.enable_friction
    return coulomb(run.parameters.get("degrees", 35.0), mu) * run.time


def tilt(run):
    turns = run.orientation("block")
    return np.degrees(np.unwrap(2 * np.arctan2(turns[:, 1], turns[:, 3])))


lesson = sv.Lesson(ramp, seconds=1.0, symptoms=["wrong_friction"], layers=["contacts"])
speed = lesson.metric("speed", "m/s", lambda run: np.linalg.norm(run.velocity("block"), axis=1), analytic=coulomb_speed)
lesson.metric("tipped", "°", lambda run: np.round(tilt(run) - tilt(run)[0], 1))
lesson.variant("30°", degrees=30)
lesson.variant("32°", degrees=32)
lesson.variant("35°", degrees=35)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **30°** the block holds. It moves less than 0.01 mm.
# - At **32°** it slides, and gains 0.207 m/s each second.
# - At **35°** it gains 0.805 m/s each second. Both speeds lie on their dashed lines, which are Coulomb's law.
#
# ## Key parameter
#
# `friction` is a keyword of each shape, and the setting `contact_friction_scale` multiplies all of them at once. Too
# low, and parts slide away. Too high, and they stick, or tip over where they should slide. `enable_friction=False`
# switches friction off, which tells you quickly whether it is behind a fault.
#
# In your own Newton code, it is a shape's `mu`:
#
# ```python
# block = builder.add_body(xform=wp.transform((1.0, 0.0, 0.025), wp.quat_identity()))
# builder.add_shape_box(block, hx=0.05, hy=0.05, hz=0.025, cfg=builder.ShapeConfig(mu=0.6))
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, contact_friction_scale=1.0)
# ```
#
# MuJoCo has it as the first number of a geom's `friction`. A USD file for PhysX or Isaac Lab has two values,
# `physics:staticFriction` and `physics:dynamicFriction`. Steel has one, and takes the second.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a block of 50 kg hold at 35°?", mass=50.0, same=True)
lesson.question(
    "At 35°, what does a friction scale of 1.2 do? And friction off?",
    {"contact_friction_scale": 1.2},
    {"enable_friction": False},
)
lesson.question(
    "Make the block 20 cm tall. Is more friction still safer?",
    {"contact_friction_scale": 2.0},
    {"contact_friction_scale": 0.5},
    height=0.2,
    chart="tipped",
)
lesson.explore("contact_friction_scale", "enable_friction", degrees=(20, 45), height=(0.02, 0.2), mass=(0.05, 50.0))

# %% [markdown]
# <details><summary>Does a block of 50 kg hold at 35°?</summary>
#
# No, it gains the same 0.805 m/s each second. More weight gives more friction, and just as much more pull.
#
# </details>
#
# <details><summary>At 35°, what does a friction scale of 1.2 do? And friction off?</summary>
#
# A fifth more friction holds the block to within 0.01 mm. With none, it gains 5.63 m/s each second.
#
# </details>
#
# <details><summary>Make the block 20 cm tall. Is more friction still safer?</summary>
#
# No. With a scale of 2 its foot sticks, and it tips by more than 45°. With a scale of 0.5 it slides down on its
# base, and tips by less than 0.1°.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# By *Coulomb's law*, a contact that presses with the force $F$ can resist sliding with any force up to $\mu F$. On a
# slope $\theta$, gravity presses with $m g \cos\theta$ and pulls along with $m g \sin\theta$. So the block holds while
# $\tan\theta \le \mu$, and beyond that it speeds up at
#
# $$a = g\,(\sin\theta - \mu \cos\theta)$$
#
# ### In this scene
#
# The formula puts the threshold at 30.96°, and the measured rates lead back to the same angle. The edge is sharp: at
# 30.9° the block stays within 0.1 mm, and at 31.1° it has slid 14 mm after a second.
#
# ### Considerations
#
# - **Cost.** The value is free. Friction itself adds rows: this block needs 8 rows with it, and 4 rows without.
# - **Accuracy.** Real surfaces often grip better at rest than in motion. With one value you have to choose, so
#   measure the case that matters to your task.
# - **Interactions.** A contact has two shapes, whose values [are mixed](09_friction_mixing.py). A block that slips
#   slowly below the threshold has another trouble, [creep](10_creep.py).
# - **Use it when** you need a value for a real part. Tilt the real surface until the part slides, and take the tangent
#   of that angle.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 08` runs them too.

# %%
lesson.experiment("heavy", mass=50.0)
lesson.experiment("grippy", contact_friction_scale=1.2, row_watermark=True)
lesson.experiment("off", enable_friction=False, seconds=0.25, row_watermark=True)
lesson.experiment("tall, grippy", height=0.2, contact_friction_scale=2.0, seconds=0.6)
lesson.experiment("tall, slick", height=0.2, contact_friction_scale=0.5, seconds=0.45)
lesson.experiment("just below", degrees=30.9)
lesson.experiment("just above", degrees=31.1)


def rate(run):
    return speed(run)[-1] / run.time[-1]


def slid(run):
    return 1000 * np.linalg.norm(run.position("block")[-1] - run.position("block")[0])


def tipped(run):
    return np.ptp(tilt(run))


def threshold(runs):
    """The angle whose tangent is the friction that the measured rate implies."""
    slope = np.radians(35)
    return np.degrees(np.arctan(np.tan(slope) - rate(runs["35°"]) / (G * np.cos(slope))))


claim = lesson.claim
claim("moves less than 0.01 mm", lambda runs: slid(runs["30°"]))
claim("gains 0.207 m/s", lambda runs: rate(runs["32°"]), theory=coulomb(32))
claim("gains 0.805 m/s", lambda runs: rate(runs["35°"]), theory=coulomb(35))
claim("the same 0.805 m/s", lambda runs: rate(runs["heavy"]), theory=coulomb(35))
claim("to within 0.01 mm", lambda runs: slid(runs["grippy"]))
claim("gains 5.63 m/s", lambda runs: rate(runs["off"]), theory=coulomb(35, mu=0))
claim("more than 45°", lambda runs: tipped(runs["tall, grippy"]))
claim("less than 0.1°", lambda runs: tipped(runs["tall, slick"]))
claim("threshold at 30.96°", threshold, theory=np.degrees(np.arctan(MU)))
claim("stays within 0.1 mm", lambda runs: slid(runs["just below"]))
claim("has slid 14 mm", lambda runs: slid(runs["just above"]), theory=1000 * coulomb(31.1) / 2)
claim("needs 8 rows", lambda runs: runs["grippy"].row_watermarks["free_body_high_water"])
claim("4 rows without", lambda runs: runs["off"].row_watermarks["free_body_high_water"])
lesson.check()
