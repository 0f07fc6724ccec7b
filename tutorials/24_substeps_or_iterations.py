# %% [markdown]
# # 24 · Substeps or iterations
#
# Your controller runs 60 times a second, your stack sags, and you can afford only so much solving in each control
# period. You can spend it on one long step with many iterations, or on many short *substeps* with few. The two
# are far from equal.
#
# Here a grey ball of 100 kg is balanced on a ball of 1 kg. It gets 16 sweeps in each period, spent in three ways.

# %%
import numpy as np

import steelviz as sv

SMALL, LARGE = 0.05, 0.08
REST = 2 * SMALL + LARGE


def loaded(substeps=1, sweeps=16):
    scene = sv.Scene(settings=sv.Settings(dt=1 / (60 * substeps), iterations=sweeps // substeps))
    scene.add_ground()
    scene.add_sphere("light", SMALL, pos=(0, 0, SMALL), mass=1.0)
    scene.add_sphere("heavy", LARGE, pos=(0, 0, REST), mass=100.0, color="gray")
    return scene


def expected(substeps=1, sweeps=16):
    """The resting depth, in mm, from the lesson on mass ratios."""
    unsolved = (100 / 101) ** (sweeps // substeps)
    return 1000 * 9.81 / (60 * substeps) ** 2 / 0.2 * unsolved / (1 - unsolved)


lesson = sv.Lesson(loaded, seconds=1.5, symptoms=["sinking", "slow"])
sinking = lesson.metric(
    "sinking",
    "mm",
    lambda run: 1000 * (REST - run.position("heavy")[:, 2]),
    analytic=lambda run: expected(**run.parameters),
)
lesson.metric("steps_taken", "steps", lambda run: np.arange(len(run.time)))
lesson.variant("1 step × 16 sweeps")
lesson.variant("4 × 4", substeps=4)
lesson.variant("16 × 1", substeps=16)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - In **one step**, the light ball all but vanishes into the ground. The load settles 79 mm too low.
# - In **four substeps**, the same sweeps leave it 21 mm too low.
# - In **sixteen**, with a single sweep each, it is only 5.3 mm too low. The dashed lines are theory.
# - Choose **steps_taken** under the timeline, for the other side of the bargain. The last run takes sixteen times
#   as many steps as the first, and finds all the contacts again in each.
#
# ## Key parameter
#
# Steel has no setting for substeps. You divide `dt`, and take more steps between two actions. With too few, stacks
# sink however you iterate. With too many, the time goes on finding contacts, and overlaps are
# [thrown out](17_baumgarte.py) harder.
#
# ```python
# model = builder.finalize()
# pipeline = newton.CollisionPipeline(model)
# solver = newton.solvers.SolverSteel(model, iterations=4)
# contacts, control, now, after = pipeline.contacts(), model.control(), model.state(), model.state()
# substeps = 4
# for _ in range(substeps):  # One control period.
#     pipeline.collide(now, contacts)
#     solver.step(now, after, control, contacts, 1 / (60 * substeps))
#     now, after = after, now
# ```
#
# Rapier takes substeps by itself, `num_solver_iterations` of them. In Isaac Lab you shorten `dt`, and in MuJoCo
# `timestep`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Can one step catch up, if you give it 64 sweeps?", sweeps=64)
lesson.question("Do substeps always win? Try 512 sweeps.", {"substeps": 1}, {"substeps": 16}, sweeps=512)
lesson.question(
    "What do twice the substeps give, with the same iterations in each?", {"substeps": 4}, {"substeps": 8, "sweeps": 32}
)
lesson.explore(substeps=[1, 2, 4, 8, 16], sweeps=[16, 32, 64, 128, 256, 512])

# %% [markdown]
# <details><summary>Can one step catch up, if you give it 64 sweeps?</summary>
#
# Not yet. With four times the budget it is still 15 mm too low, and so behind the sixteen substeps.
#
# </details>
#
# <details><summary>Do substeps always win? Try 512 sweeps.</summary>
#
# No. One step then leaves 0.084 mm, and sixteen substeps leave 0.14 mm. Near convergence the error falls
# exponentially with the sweeps of one solve, and that beats any shortening of the step.
#
# </details>
#
# <details><summary>What do twice the substeps give, with the same iterations in each?</summary>
#
# Go from four substeps and 16 sweeps to eight and 32. The sinking is four times smaller, for twice the work.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# In one step, an unsupported body falls by about $g\,\Delta t^2$. That is the error which the sweeps have to remove.
# Far from convergence, $N$ [iterations](22_iterations.py) leave a part of it that goes as $1/N$. With $n$ substeps
# in a period $T$, the step is $T/n$, and so the sinking is
#
# $$d \;\propto\; \frac{\Delta t^2}{N} = \frac{T^2}{n\,(n N)}$$
#
# The budget is $n N$. Hold it fixed, and the error still falls as $1/n$.
#
# ### In this scene
#
# Sixteen substeps promise a sixteenth of the sinking, and gain a factor of 14.8. The rest is lost because the long
# solve has begun to converge. It gets there once $N$ is several times the [mass ratio](23_mass_ratio.py), and from
# then on iterations are the better buy.
#
# ### Considerations
#
# - **Cost.** Equal sweeps are not equal time. Each substep also finds contacts, builds rows and moves the bodies.
#   Compare `run.wall_seconds` on your own scene, and see [what a step costs](46_what_a_step_costs.py).
# - **Accuracy.** Substeps also improve [free flight](02_timestep.py), and guard against
#   [tunnelling](16_tunnelling.py). Iterations do neither.
# - **Interactions.** A shorter step stiffens [soft contacts](20_contact_softness.py), and throws an overlap out
#   faster unless you [cap the push](18_depenetration_velocity.py).
# - **Use it when** a scene is far from converged: try substeps first. When it is nearly right, add iterations.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 24` runs them too.

# %%
lesson.experiment("1 × 64", sweeps=64)
lesson.experiment("1 × 512", sweeps=512)
lesson.experiment("16 × 32", substeps=16, sweeps=512, seconds=0.3)
lesson.experiment("8 × 4", substeps=8, sweeps=32)

ONE, FOUR, SIXTEEN = "1 step × 16 sweeps", "4 × 4", "16 × 1"


def final(run):
    return sinking(run)[-1]


claim = lesson.claim
claim("settles 79 mm", lambda runs: final(runs[ONE]), theory=expected(1))
claim("leave it 21 mm", lambda runs: final(runs[FOUR]), theory=expected(4))
claim("only 5.3 mm", lambda runs: final(runs[SIXTEEN]), theory=expected(16))
claim("still 15 mm too low", lambda runs: final(runs["1 × 64"]), theory=expected(1, 64))
claim("leaves 0.084 mm", lambda runs: final(runs["1 × 512"]), theory=expected(1, 512), rel=0.02)
claim("leave 0.14 mm", lambda runs: final(runs["16 × 32"]), theory=expected(16, 512))
claim("four times smaller", lambda runs: final(runs[FOUR]) / final(runs["8 × 4"]), theory=2**2)
claim("a factor of 14.8", lambda runs: final(runs[ONE]) / final(runs[SIXTEEN]), rel=0.01)
lesson.check()
