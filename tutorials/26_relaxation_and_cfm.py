# %% [markdown]
# # 26 · Relaxation and CFM
#
# You copy `relaxation` and `cfm` from a config that someone tuned for another scene, and your stack sags, or jumps.
# Neither setting changes the answer that the solver is heading for. They change the size of its strides, and so how
# close it has come when the iterations run out.
#
# Here six balls of 1 kg are balanced in a column. The step is a long one, 1/60 s, so that errors are easy to see.

# %%
import numpy as np

import steelviz as sv

BALLS, RADIUS = 6, 0.03
TOP = (2 * BALLS - 1) * RADIUS


def column(mass=1.0):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 60))
    scene.add_ground()
    for i in range(BALLS):
        scene.add_sphere(f"ball{i}", RADIUS, pos=(0, 0, (2 * i + 1) * RADIUS), mass=mass)
    return scene


lesson = sv.Lesson(column, seconds=1.2, symptoms=["sinking", "jitter"], repeatable_until=0.3)
sinking = lesson.metric("sinking", "mm", lambda run: 1000 * (TOP - run.position(run.names[-1])[:, 2]), analytic=0.0)
lesson.variant("relaxation 0.5", relaxation=0.5)
lesson.variant("1.5", relaxation=1.5)
lesson.variant("1.99", relaxation=1.99)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Under-relaxed**, at 0.5, the column sinks 52 mm. At the default of 1, it would sink 11.4 mm.
# - **Over-relaxed**, at 1.5, it sinks only 0.8 mm. That is nearly the dashed line, for no more work.
# - At **1.99** it does not settle. The top ball jumps and plunges through more than 50 mm.
#
# ## Key parameter
#
# `relaxation` is a factor on each correction that a sweep makes. Too low, and the solve is slow, so things sink; too
# high, and it overshoots. `cfm`, in 1/kg, shortens the corrections too, most of all for heavy bodies. Its tiny
# default only keeps a row that can barely move its bodies from dividing by zero.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, relaxation=1.5, cfm=1e-6)
# ```
#
# The letters stand for constraint force mixing, which elsewhere often means a soft contact. In Steel, that is
# [`contact_regularization`](20_contact_softness.py).
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("If 1.5 is good, is 1.9 better?", {"relaxation": 1.9}, {"relaxation": 1.6})
lesson.explore("relaxation", iterations=[12, 50, 500])

# %% [markdown]
# <details><summary>If 1.5 is good, is 1.9 better?</summary>
#
# No, the sinking is back up to 6.2 mm. The best value lies in between: 1.6 leaves 0.13 mm.
#
# </details>
#
# These sliders are for `cfm`, and start with a small one.

# %%
lesson.question("What does `cfm=2` do?", cfm=2.0)
lesson.question("Is that a soft contact, then? Give it 500 iterations.", cfm=2.0, iterations=500)
lesson.question("Is `cfm=0.02` small enough to be harmless?", {"mass": 1.0}, {"mass": 100.0})
lesson.explore(cfm=[1e-6, 0.02, 2.0], iterations=[12, 50, 500], mass=[1.0, 100.0], start_at={"cfm": 0.02})

# %% [markdown]
# <details><summary>What does <code>cfm=2</code> do?</summary>
#
# Much the same as a relaxation of 0.5. The column sinks 58 mm.
#
# </details>
#
# <details><summary>Is that a soft contact, then? Give it 500 iterations.</summary>
#
# It is not. The top ball comes back to 330.0 mm, just where it belongs. With a relaxation of 0.5, the same
# iterations also bring it to within 0.01 mm of there.
#
# </details>
#
# <details><summary>Is <code>cfm=0.02</code> small enough to be harmless?</summary>
#
# For these balls nearly so: they sink 11.8 mm. But balls of 100 kg sink by 58 mm. Unlike `relaxation`, `cfm` has a
# unit, and what is small depends on your masses.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# When a sweep comes to a contact, it measures the error $\Delta v$ in that contact's speed. An impulse of
# $m\,\Delta v$ would remove it, where $m$ is the mass that the contact feels. Steel applies
#
# $$\Delta\lambda = \frac{\alpha\,\Delta v}{1/m + \text{cfm}}$$
#
# where $\alpha$ is `relaxation`. If $\Delta v$ is zero, so is the correction, whatever the two settings are. So they
# do not move the solution.
#
# ### In this scene
#
# Mending one contact disturbs the next, and its correction undoes part of the first. Over-relaxation allows for that
# in advance. For a column of $n$ equal balls, theory puts the best $\alpha$ at $2 / (1 + \sin(\pi / 2n))$, which is
# close to the best that you found above. At $\alpha = 2$ each correction turns an error into its opposite, and nothing
# shrinks. Between two of these balls $1/m$ is 2 per kg, and so that `cfm` halves each stride.
#
# ### Considerations
#
# - **Cost.** None. Both are already part of every update.
# - **Accuracy.** A converged run does not depend on them. Check any value against a run with many
#   [iterations](22_iterations.py).
# - **Interactions.** The best relaxation depends on the scene. One that steadies this column can shake
#   [a heavy cube off a light one](23_mass_ratio.py). With a [regularization](20_contact_softness.py), `cfm` does
#   deepen the resting depth.
# - **Use it when** one scene is run many times, so that tuning pays, and [sweep](45_sweep_and_tune.py) the value.
#   Otherwise leave both alone.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 26` runs them too.

# %%
lesson.experiment("default", relaxation=1)
lesson.experiment("1.6", relaxation=1.6)
lesson.experiment("1.9", relaxation=1.9)
lesson.experiment("cfm", cfm=2.0)
lesson.experiment("cfm, converged", cfm=2.0, iterations=500)
lesson.experiment("under, converged", relaxation=0.5, iterations=500)
lesson.experiment("small cfm", cfm=0.02)
lesson.experiment("small cfm, heavy", cfm=0.02, mass=100.0)


def final(run):
    return sinking(run)[-1]


claim = lesson.claim
claim("sinks 52 mm", lambda runs: final(runs["relaxation 0.5"]), rel=0.01)
claim("would sink 11.4 mm", lambda runs: final(runs["default"]))
claim("only 0.8 mm", lambda runs: final(runs["1.5"]), rel=0.05)
claim("more than 50 mm", lambda runs: np.ptp(sinking(runs["1.99"])))
claim("up to 6.2 mm", lambda runs: final(runs["1.9"]), rel=0.02)
claim("leaves 0.13 mm", lambda runs: final(runs["1.6"]))
claim("sinks 58 mm", lambda runs: final(runs["cfm"]))
claim("back to 330.0 mm", lambda runs: 1000 * runs["cfm, converged"].position("ball5")[-1, 2], theory=1000 * TOP)
claim("within 0.01 mm", lambda runs: abs(final(runs["under, converged"])))
claim("sink 11.8 mm", lambda runs: final(runs["small cfm"]))
claim("sink by 58 mm", lambda runs: final(runs["small cfm, heavy"]))
lesson.check()
