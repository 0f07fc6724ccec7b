# %% [markdown]
# # 42 · Worlds and randomization
#
# Your policy slides a part to just the right spot in simulation, and misses on the real table. It has learned one
# friction, and the table has another. The cure is to train on many *worlds* at once, each a little different.
#
# Here the same puck starts at 1.1 m/s in four worlds. The table's friction is 0.4. One run draws the puck's
# friction at random, and the other gives it a random push.

# %%
import numpy as np

import steelviz as sv

G, SPEED, TABLE = 9.81, 1.1, 0.4


def tables(spread=0.4, push=0.0, worlds=4, seed=2):
    scene = sv.Scene(worlds=worlds, seed=seed)
    scene.add_box("table", size=(0.46, 0.32, 0.02), pos=(0.15, 0, -0.01), friction=TABLE, static=True)
    scene.add_box("puck", size=(0.12, 0.12, 0.06), pos=(0, 0, 0.03), velocity=(SPEED, 0, 0), mass=0.3)
    scene.randomize("puck", "friction", TABLE - spread, TABLE + spread)
    if push:
        scene.add_push("puck", push, every=0.6, duration=0.05)
    return scene


def friction(run):
    """What each world's contact uses: the mean of the table's value and the puck's."""
    return (TABLE + run.randomized["puck", "friction"]) / 2


def slides(run):
    return 100 * run.position("puck", world="all")[..., 0]


def coulomb(run):
    return 100 * SPEED**2 / (2 * friction(run) * G)


lesson = sv.Lesson(tables, seconds=0.9, symptoms=["wrong_friction", "not_repeatable"], layers=["trails"], speed=0.5)
lesson.metric("longest", "cm", lambda run: slides(run).max(axis=1), analytic=lambda run: coulomb(run).max())
lesson.metric("shortest", "cm", lambda run: slides(run).min(axis=1), analytic=lambda run: coulomb(run).min())
lesson.metric("first_world", "cm", lambda run: slides(run)[:, 0])
lesson.variant("random friction")
lesson.variant("random pushes", spread=0.0, push=6.0)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **random friction** the shortest slide is 10.3 cm, and the longest 28.0 cm. The dashed lines are what those
#   worlds' own frictions predict.
# - With **random pushes** the frictions are alike, and every puck stops after 15.2 cm. So far, four worlds teach
#   no more than one. Then each puck is shoved by 10 cm, in a direction of its own.
#
# ## Key parameter
#
# `Scene(worlds=)` makes copies that never meet, and `randomize(name, field, lo, hi)` draws a value for each. Too narrow
# a range, and the real table lies outside it. Too wide, and some worlds set a task that cannot be done.
# `run.randomized` has the values, and readings take `world=`.
#
# In your own Newton code, replicate a builder, and then write to the model's arrays:
#
# ```python
# many = newton.ModelBuilder()
# many.replicate(builder, 4)
# model = many.finalize()
# solver = newton.solvers.SolverSteel(model)
# drawn = np.random.default_rng(2).uniform(0.0, 0.8, size=4)
# model.shape_material_mu.assign(drawn[model.shape_world.numpy()])  # Every shape of a world gets its value.
# solver.notify_model_changed(newton.ModelFlags.SHAPE_PROPERTIES)  # Steel keeps a copy of its own.
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("The puck's friction varies by 0.4 either way. Do the contacts get all of that?", worlds=64)
lesson.question("Do the first four worlds change when you add more?", worlds=64, chart="first_world", same=True)
lesson.question("And with another seed?", seed=3, chart="first_world")
lesson.explore(spread=(0.0, 0.4), push=(0.0, 8.0), worlds=[1, 4, 9, 16], seed=(0, 9))

# %% [markdown]
# <details><summary>The puck's friction varies by 0.4 either way. Do the contacts get all of that?</summary>
#
# No, only half of that spread, because Steel [takes the mean](09_friction_mixing.py) with the table. In 64 worlds,
# the slides show frictions of at least 0.2 and at most 0.62.
#
# </details>
#
# <details><summary>Do the first four worlds change when you add more?</summary>
#
# No. Their slides stay the same to within 0.001 cm, so you can study a failure in a smaller run.
#
# </details>
#
# <details><summary>And with another seed?</summary>
#
# They all draw anew, and one slide changes by more than 5 cm. Keep the seed with your results.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# All worlds live in one model, and one step advances them all. Each has its own bodies, contacts and values, so each
# can be checked by itself. A puck that starts at the speed $v$ stops after
#
# $$s = \frac{v^2}{2 \mu g}$$
#
# An even spread of $\mu$ is thus an uneven spread of $s$: the slickest worlds are far from the rest.
#
# ### In this scene
#
# World by world, all 64 slides match the formula to within 2.5%. Each is short by 2.3 mm, which is half of the first
# step's travel: the [integrator's error](02_timestep.py).
#
# ### Considerations
#
# - **Cost.** On a CPU, the work [grows with the worlds](46_what_a_step_costs.py). They share only the overhead of a
#   step.
# - **Accuracy.** Solver settings hold for all worlds. Tune them on the hardest world that you can draw, not on the
#   average one.
# - **Interactions.** Random masses change [mass ratios](23_mass_ratio.py), and random positions can
#   [start bodies inside each other](18_depenetration_velocity.py). `when="reset"` draws anew for each episode.
# - **Use it when** you train a policy, or want to know how much a result depends on a value that you had to guess.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 42` runs them too.

# %%
lesson.experiment("all alike", spread=0.0)
lesson.experiment("many", worlds=64, seconds=0.6)
lesson.experiment("reseeded", seed=3)

ALIKE, RANDOM, PUSHED = "all alike", "random friction", "random pushes"


def ends(run):
    return slides(run)[-1]


def felt_friction(run):
    return 100 * SPEED**2 / (2 * G * ends(run))


def shoves(runs):
    pushed, left_alone = (runs[label].position("puck", world="all")[-1] for label in (PUSHED, ALIKE))
    return 100 * np.linalg.norm(pushed - left_alone, axis=1)


claim = lesson.claim
claim("stops after 15.2 cm", lambda runs: ends(runs[ALIKE]).max(), theory=100 * SPEED**2 / (2 * TABLE * G), rel=0.02)
claim("shortest slide is 10.3 cm", lambda runs: ends(runs[RANDOM]).min())
claim("the longest 28.0 cm", lambda runs: ends(runs[RANDOM]).max())
claim("shoved by 10 cm", lambda runs: shoves(runs).mean())
claim("at least 0.2", lambda runs: felt_friction(runs["many"]).min())
claim("at most 0.62", lambda runs: felt_friction(runs["many"]).max())
claim("within 0.001 cm", lambda runs: abs(ends(runs["many"])[:4] - ends(runs[RANDOM])).max())
claim("more than 5 cm", lambda runs: abs(ends(runs["reseeded"]) - ends(runs[RANDOM])).max())
claim("within 2.5%", lambda runs: 100 * abs(ends(runs["many"]) / coulomb(runs["many"]) - 1).max())
claim(
    "short by 2.3 mm", lambda runs: 10 * np.mean(coulomb(runs["many"]) - ends(runs["many"])), theory=1000 * SPEED / 480
)
lesson.check()
