# %% [markdown]
# # 14 · Simultaneous impacts
#
# A part slides into a row of parts that touch. On the bench, the far one shoots off and the rest stay put,
# as in Newton's cradle. In the simulator the first one bounces back, and the whole row drifts away. No
# setting is wrong. Impacts that share a step are solved as one.
#
# Here a ball slides at 1 m/s into four others. All have a restitution of 1, and there is no friction.

# %%
import numpy as np

import steelviz as sv

RADIUS, MASS = 0.03, 0.1


def row(spacing=0.0, speed=1.0, restitution=1.0):
    scene = sv.Scene()
    scene.add_ground(friction=0)
    ball = {"mass": MASS, "friction": 0, "restitution": restitution}
    scene.add_sphere("striker", RADIUS, pos=(-0.16, 0, RADIUS), velocity=(speed, 0, 0), color="gray", **ball)
    for i in range(1, 5):
        scene.add_sphere(f"ball{i}", RADIUS, pos=((i - 1) * (2 * RADIUS + spacing), 0, RADIUS), **ball)
    return scene


def speeds(run):
    return np.array([run.velocity(name)[:, 0] for name in run.names])


def start_speed(run):
    return speeds(run)[0, 0]


lesson = sv.Lesson(row, seconds=0.35, fps=120, speed=0.25, layers=["velocities"], symptoms=["wrong_bounce"])
lesson.metric("last_ball", "m/s", lambda run: speeds(run)[-1], analytic=start_speed)
lesson.metric("striker", "m/s", lambda run: speeds(run)[0], analytic=0.0)
lesson.metric("momentum", "kg·m/s", lambda run: MASS * speeds(run).sum(axis=0).round(4))
lesson.variant("touching")
lesson.variant("5 mm apart", spacing=0.005)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Touching**, the striker comes back at 0.60 m/s, and the other four leave together at 0.40 m/s.
# - **Apart**, the blow passes down the row. The last ball leaves at 1.00 m/s, the dashed line, and all the
#   others are left with under 0.001 m/s.
# - Choose **momentum** under the timeline. The touching row keeps its 0.100 kg·m/s, as the other does. It
#   also keeps 99% of its energy. Both outcomes obey the laws of motion, which do not choose between them.
#
# ## Key parameter
#
# The spacing, compared with the distance that a body travels in one step, `speed × dt`. With less than
# that, impacts merge. With much more, the row is no longer the one that you meant to model. Leave a small
# space as you place the bodies, and shorten `dt` if it has to be smaller still:
#
# ```python
# radius, speed, dt = 0.03, 1.0, 1 / 240
# pitch = 2 * radius + 1.2 * speed * dt
# bouncy = newton.ModelBuilder.ShapeConfig(restitution=1.0, mu=0.0)
# for i in range(5):
#     body = builder.add_body(xform=wp.transform((i * pitch, 0, radius), wp.quat_identity()))
#     builder.add_shape_sphere(body, radius=radius, cfg=bouncy)
# ```
#
# The step is `dt` in Isaac Lab and Rapier too, and `timestep` in MuJoCo.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question(
    "Do more iterations, or a shorter step, mend the touching row?", {"iterations": 200}, {"dt": 1 / 960}, same=True
)
lesson.question("Is a spacing of 1 mm enough?", {"dt": 1 / 240}, {"dt": 1 / 1920}, spacing=0.001)
lesson.question("What if the striker is twice as fast?", spacing=0.005, speed=2.0)
lesson.question("What happens with no restitution?", restitution=0.0)
lesson.explore("dt", "iterations", spacing=(0.0, 0.01), speed=(0.2, 3.0), restitution=(0.0, 1.0))

# %% [markdown]
# <details><summary>Do more iterations, or a shorter step, mend the touching row?</summary>
#
# Neither. With 200 iterations the last ball gets 0.400 m/s, exactly as the formula below says. With
# `dt=1/960` it still gets 0.40 m/s.
#
# </details>
#
# <details><summary>Is a spacing of 1 mm enough?</summary>
#
# No, and it is worse than none: the row keeps only 54% of its energy. But with `dt=1/1920` each step's travel
# fits in the space, and the last ball has 1.00 m/s again.
#
# </details>
#
# <details><summary>The row is 5 mm apart. What if the striker is twice as fast?</summary>
#
# The impacts merge again, and the last ball takes just 70% of the striker's speed.
#
# </details>
#
# <details><summary>What happens with no restitution?</summary>
#
# All five move on together at 0.20 m/s. Momentum alone decides that, so there is only one answer.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# In real steel balls, a wave of pressure runs down the row, and so the impacts come one after another. Rigid
# bodies have no such wave. The solver looks at each contact once, at the start of the step. The first is
# closing, so it must [bounce](12_restitution.py). The others are at rest, so they need only not overlap.
# The $n$ resting balls therefore act as one body. With equal masses and a striker at $u$:
#
# $$v_\text{row} = \frac{1 + e}{n + 1}\, u, \qquad v_\text{striker} = v_\text{row} - e\,u$$
#
# ### In this scene
#
# With $n = 4$ that is the touching row's result. A space gives each impact a step of its own, and then
# $n = 1$: the two balls swap their speeds. The space must be more than one step's travel, which is 4.2 mm
# here. In a narrower one, the next contact holds the ball back before it has had a speed to bounce with, and
# that is where the energy goes.
#
# ### Considerations
#
# - **Cost.** A space costs nothing. Half the space needs half the step, and so twice the steps.
# - **Accuracy.** Momentum is right either way. How it is shared among touching bodies is the model's choice,
#   so do not train a policy that depends on it.
# - **Interactions.** Each impact must also be faster than the
#   [restitution threshold](13_restitution_threshold.py). It is the [contact gap](15_contact_gap.py) that
#   lets the solver see a contact before it touches.
# - **Use it when** a blow has to travel through a row or a rack of hard parts. Without restitution you can
#   ignore all of this.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 14` runs them too.

# %%
lesson.experiment("converged", iterations=200)
lesson.experiment("short step", dt=1 / 960)
lesson.experiment("narrow", spacing=0.001)
lesson.experiment("narrow, short step", spacing=0.001, dt=1 / 1920, seconds=0.15)
lesson.experiment("fast", spacing=0.005, speed=2.0)
lesson.experiment("dead", restitution=0.0)

TOUCHING, APART = "touching", "5 mm apart"


def final(run):
    return speeds(run)[:, -1]


def energy_kept(run):
    return 100 * np.sum(final(run) ** 2) / start_speed(run) ** 2


claim = lesson.claim
claim("comes back at 0.60 m/s", lambda runs: -final(runs[TOUCHING])[0], theory=1 - 2 / 5, rel=0.02)
claim("together at 0.40 m/s", lambda runs: final(runs[TOUCHING])[1:].min(), theory=2 / 5)
claim("leaves at 1.00 m/s", lambda runs: final(runs[APART])[-1], theory=1.0)
claim("under 0.001 m/s", lambda runs: np.abs(final(runs[APART])[:-1]).max())
claim("keeps its 0.100 kg·m/s", lambda runs: MASS * final(runs[TOUCHING]).sum(), theory=MASS * 1.0)
claim("keeps 99% of its energy", lambda runs: energy_kept(runs[TOUCHING]))
claim("gets 0.400 m/s", lambda runs: final(runs["converged"])[-1], theory=2 / 5)
claim("still gets 0.40 m/s", lambda runs: final(runs["short step"])[-1])
claim("only 54% of its energy", lambda runs: energy_kept(runs["narrow"]))
claim("has 1.00 m/s again", lambda runs: final(runs["narrow, short step"])[-1], theory=1.0)
claim("just 70% of", lambda runs: 100 * final(runs["fast"])[-1] / 2.0)
claim("together at 0.20 m/s", lambda runs: final(runs["dead"])[-1], theory=1 / 5)
claim("which is 4.2 mm", lambda runs: 1000 * np.diff(runs[APART].position("striker")[:2, 0])[0], theory=1000 / 240)
lesson.check()
