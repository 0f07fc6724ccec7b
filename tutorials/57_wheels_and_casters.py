# %% [markdown]
# # 57 · Wheels and casters
#
# Your mobile robot crawls as if its brake were on, or its wheels spin and it hardly moves. Both are friction: too
# much under the caster, or too little under the tyres.
#
# Here a rover of 6 kg is told to drive at 1 m/s. It has two driven wheels, and like many models it has a *skid* in
# place of its caster: a ball that slides, and does not roll.

# %%
import numpy as np

import steelviz as sv

G, MASS, RADIUS = 9.81, 6, 0.08
BASE, AHEAD = 0.3, 0.2  # The axle and the centre of mass are this far in front of the skid.
WHEEL_INERTIA = 0.0016


def rover(torque=0.6, tyre=1.0, skid=0.0):
    """`tyre` and `skid` are the frictions against the floor."""
    scene = sv.Scene(settings=sv.Settings(drive_mode="rows"))
    scene.add_ground(friction=0)  # A contact takes the mean, so each shape needs twice what it is to have.
    scene.add_robot("rover", sv.example_robot("rover"))
    scene.edit("rover/*_tyre", friction=2 * tyre)
    scene.edit("rover/skid", friction=2 * skid)
    scene.edit("rover/*_axle", kd=5, target_velocity=1 / RADIUS, effort_limit=torque)
    return scene


def acceleration(torque=0.6, tyre=1.0, skid=0.0):
    """The motors set it, or else the tyres do. Either way, speeding up shifts weight back onto the skid."""
    still, shift = MASS * G * (1 - AHEAD / BASE), MASS * RADIUS / BASE  # The skid's load, and its rise with that
    spun = 2 * WHEEL_INERTIA / RADIUS
    rolling = (2 * torque / RADIUS - skid * still) / (MASS + spun / RADIUS + skid * (shift + spun / BASE))
    spinning = (tyre * MASS * G - (tyre + skid) * still) / (MASS + (tyre + skid) * shift)
    return max(min(rolling, spinning), 0)


def expected(run):
    return np.minimum(acceleration(**run.parameters) * run.time, 1)


lesson = sv.Lesson(rover, seconds=1.0, fps=60, speed=0.5, symptoms=["slip", "wrong_friction", "saturation"])
speed = lesson.metric("speed", "m/s", lambda run: run.velocity("chassis")[:, 0], analytic=expected)
slip = lesson.metric("tyre_slip", "m/s", lambda run: RADIUS * run.joint_velocity("left_axle") - speed(run))
lesson.variant("rolls")
lesson.variant("skid drags", skid=0.5)
lesson.variant("wheels spin", tyre=0.2)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - The rover that **rolls** speeds up at 2.31 m/s², and then holds 1.00 m/s. That is the speed of its wheels' rims.
# - When the **skid drags**, with a friction of 0.5, the same motors manage only 0.70 m/s².
# - On a slippery floor the **wheels spin**. They reach their speed at once, but the rover gains only 1.24 m/s each
#   second. Choose **tyre_slip** to see the difference.
#
# ## Key parameter
#
# The friction of each *pair*: tyre on floor, and skid on floor. Steel takes the
# [mean of the two shapes](09_friction_mixing.py). So a skid whose own friction is zero still has 0.5 on a default
# floor, which is the rover that drags. To get none, the floor needs none either, and the tyres need twice theirs:
#
# ```python
# floor, skid, tyre = (newton.ModelBuilder.ShapeConfig(mu=mu) for mu in (0.0, 0.0, 2.0))
# builder = newton.ModelBuilder()
# builder.add_ground_plane(cfg=floor)
# builder.add_shape_sphere(builder.add_body(), radius=0.025, cfg=skid)
# builder.add_shape_sphere(builder.add_body(), radius=0.08, cfg=tyre)
# ```
#
# Everything else on that floor then has half of its own friction. `scene.set_friction` works such values out for you.
# In MJCF, give the skid `condim="1"` and a higher `priority`. In PhysX, give it the combine mode `min`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Do stronger motors help on the slippery floor?", {}, {"torque": 3.0}, tyre=0.2, same=True)
lesson.question("How much torque can that floor take?", {"torque": 0.3}, {"torque": 0.4}, tyre=0.2, chart="tyre_slip")
lesson.question("Do weaker motors still move the dragging rover?", skid=0.5, torque=0.3)
lesson.question("What does the default `drive_mode` do to the rover?", drive_mode="augmented")
lesson.explore(torque=[0.3, 0.4, 0.6, 3.0], tyre=[0.1, 0.2, 1.0], skid=[0.0, 0.1, 0.5])

# %% [markdown]
# <details><summary>Do stronger motors help on the slippery floor?</summary>
#
# No. With 3 N·m on each wheel it still gains 1.24 m/s each second. A sliding tyre pulls with all that it has.
#
# </details>
#
# <details><summary>How much torque can that floor take?</summary>
#
# What the tyre's friction can return, and a little to turn the wheel itself. At 0.3 N·m the tyres slip by less than
# 0.001 m/s. At 0.4 N·m they break loose, and slip by over 0.3 m/s.
#
# </details>
#
# <details><summary>Do weaker motors still move the dragging rover?</summary>
#
# Not with 0.3 N·m. The wheels then push with 7.5 N, which the skid can hold, and the rover stays where it is.
#
# </details>
#
# <details><summary>What does the default <code>drive_mode</code> do to the rover?</summary>
#
# It speeds up at only 1.15 m/s². That mode adds $k_d \Delta t$ to each wheel's inertia, even while the motor is at its
# [effort limit](31_effort_limits.py). That is why this scene has `drive_mode="rows"`.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A wheel that grips moves at the speed of its rim, and turns its motor's torque into a pull of $\tau / r$. It grips
# while that is less than the friction under its load $F_n$:
#
# $$v = \omega r \quad \text{while} \quad \frac{\tau}{r} \le \mu F_n$$
#
# The weight that rests on a skid does harm twice. It is missing from the tyres, and it makes the skid drag.
#
# ### In this scene
#
# At a steady speed, the tyres bear 39.2 N and the skid bears 19.6 N. Half of the skid's load is most of what the
# motors can pull. The dashed lines come from these forces alone.
#
# ### Considerations
#
# - **Cost.** A skid is one contact. A true caster adds two bodies and two joints, which is why models leave it out.
# - **Accuracy.** A true caster swivels, and kicks the robot sideways when it reverses. On the CPU nothing resists
#   rolling, so a wheel with its motor off coasts on.
# - **Interactions.** These tyres collide as spheres. The hull of a wheel's [mesh](04_concave_meshes.py) has flat
#   faces, and bumps along on them.
# - **Use it when** a base is slower than its command. Compare $\omega r$ with its speed: if they differ, look at the
#   tyres, and if they agree, look at the skid and the motors.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 57` runs them too.

# %%
lesson.experiment("strong", tyre=0.2, torque=3.0)
lesson.experiment("gentle", tyre=0.2, torque=0.3)
lesson.experiment("too keen", tyre=0.2, torque=0.4)
lesson.experiment("stalled", skid=0.5, torque=0.3)
lesson.experiment("augmented", drive_mode="augmented")

AUGMENTED = 2 * 0.6 / RADIUS / (MASS + 2 * (WHEEL_INERTIA + 5 / 240) / RADIUS**2)


def gain(run):
    return np.diff(np.interp([0.1, 0.3], run.time, speed(run)))[0] / 0.2


claim = lesson.claim
claim("up at 2.31 m/s²", lambda runs: gain(runs["rolls"]), theory=acceleration(), rel=0.01)
claim("holds 1.00 m/s", lambda runs: speed(runs["rolls"])[-1], theory=1)
claim("the speed of its wheels' rims", lambda runs: abs(slip(runs["rolls"])).max(), below=0.001)
claim("only 0.70 m/s²", lambda runs: gain(runs["skid drags"]), theory=acceleration(skid=0.5), rel=0.02)
claim("gains only 1.24 m/s", lambda runs: gain(runs["wheels spin"]), theory=acceleration(tyre=0.2), rel=0.02)
claim("still gains 1.24 m/s", lambda runs: gain(runs["strong"]), theory=acceleration(3.0, 0.2), rel=0.02)
claim("less than 0.001 m/s", lambda runs: abs(slip(runs["gentle"])).max())
claim("by over 0.3 m/s", lambda runs: slip(runs["too keen"]).max())
claim("push with 7.5 N", lambda runs: runs["stalled"].contact_force("*_tyre")[-1, 0], theory=2 * 0.3 / RADIUS)
claim("stays where it is", lambda runs: np.ptp(runs["stalled"].position("chassis")[:, 0]), below=1e-4)
claim("at only 1.15 m/s²", lambda runs: gain(runs["augmented"]), theory=AUGMENTED)
claim(
    "bear 39.2 N", lambda runs: runs["rolls"].contact_force("*_tyre")[-1, 2], theory=MASS * G * AHEAD / BASE, rel=0.01
)
claim("bears 19.6 N", lambda runs: runs["rolls"].contact_force("skid")[-1, 2], theory=MASS * G / 3, rel=0.01)
lesson.check()
