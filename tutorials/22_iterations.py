# %% [markdown]
# # 22 · Iterations
#
# One box rests perfectly, but a stack of the same boxes sags and sways as if it were rubber. Nothing in it is
# soft. The solver ran out of *iterations* before the weight of the top had reached the ground.
#
# Here eight trays, each 4 cm thick, are stacked exactly on top of each other. The step is 1/120 s.

# %%
import numpy as np

import steelviz as sv

THICKNESS = 0.04


def stack(trays=8):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 120, contact_gap=0.01))  # A narrow gap saves contacts.
    scene.add_ground()
    for i in range(trays):
        scene.add_box(f"tray{i}", size=(0.16, 0.16, THICKNESS), pos=(0, 0, THICKNESS * (i + 0.5)))
    return scene


def top_face(run):
    return run.position(run.names[-1])[:, 2] + THICKNESS / 2


lesson = sv.Lesson(stack, seconds=0.8, symptoms=["sinking", "jitter"], repeatable_until=0.1)
lesson.metric("height", "m", top_face, analytic=lambda run: THICKNESS * len(run.names))
lesson.metric("sunk", "mm", lambda run: 1000 * (THICKNESS * len(run.names) - top_face(run)))
lesson.variant("3 iterations", iterations=3)
lesson.variant("12 (default)")
lesson.variant("100", iterations=100)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **3** iterations the stack squashes and writhes. At its lowest, it has lost more than 80 mm.
# - With **the default** it stands, but 13.5 mm too low, and it sways.
# - With **100** it sinks by only 0.52 mm. It is 0.32 m tall, as the dashed line says it should be.
#
# ## Key parameter
#
# `iterations` is the number of sweeps that the solver makes over all contacts in each step. With too few, stacks
# and grasps sink and wobble. With too many, you pay for sweeps that change nothing.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, iterations=100)  # Another count needs a new solver.
# ```
#
# It is `solver_position_iteration_count` in Isaac Lab's PhysX config, `iterations` in MuJoCo, and
# `mNumVelocitySteps` in Jolt. Rapier's is `num_internal_pgs_iterations`; its `num_solver_iterations` are
# [substeps](24_substeps_or_iterations.py). The counts do not carry over from one method to another.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("With the default, does a stack of 4 trays sink half as far?", trays=4, chart="sunk")
lesson.question(
    "How many iterations keep the eight trays within a few millimetres?",
    {"iterations": 24},
    {"iterations": 48},
    chart="sunk",
)
lesson.question(
    "Does a single tray gain from 100 iterations?", {"iterations": 12}, {"iterations": 100}, trays=1, same=True
)
lesson.question(
    "Keep 48 iterations, and halve the step.", {"dt": 1 / 120}, {"dt": 1 / 240}, iterations=48, chart="sunk"
)
lesson.explore("iterations", "dt", trays=[1, 2, 4, 8, 12])

# %% [markdown]
# <details><summary>With the default, does a stack of 4 trays sink half as far?</summary>
#
# Much less than that: 2.0 mm. It has half the contacts, each with less load, and a shorter way to the ground.
#
# </details>
#
# <details><summary>How many iterations keep the eight trays within a few millimetres?</summary>
#
# With 24 they sink 5.7 mm, and with 48 they sink 2.1 mm. In this range, twice the work removes more
# than half of the error.
#
# </details>
#
# <details><summary>Does a single tray gain from 100 iterations?</summary>
#
# No. With the default it already sinks by less than 0.001 mm.
#
# </details>
#
# <details><summary>Keep 48 iterations, and halve the step. What happens?</summary>
#
# The sinking is four times smaller. Each step lets the trays fall for half as long before they are caught.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel solves one contact at a time, as if the others were right already. Mending one disturbs its neighbours,
# so it sweeps over all of them again. This is projected Gauss-Seidel. Each sweep leaves a share $\eta$ of the
# error, and in a tall stack $\eta$ is close to one. What $N$ sweeps leave is a downward speed. The stack sinks
# until the [push out of the overlaps](17_baumgarte.py), set by $\beta$, makes up for it:
#
# $$d \;\propto\; \frac{g\,\Delta t^2}{\beta}\,\frac{\eta^N}{1 - \eta^N}$$
#
# At first that falls as $1/N$. Once $\eta^N$ is small, it falls exponentially.
#
# ### In this scene
#
# Each step starts again from no impulses at all, so the solver must find the whole load path anew. A sweep
# passes only a little of the top's weight down the stack. The four corners of a tray are also solved in turn, so
# an unfinished solve is lopsided. That is why the stack leans and sways, although nothing pushes it sideways.
#
# ### Considerations
#
# - **Cost.** The solve's work is rows times iterations. Finding the contacts costs the same as before.
# - **Accuracy.** Raise the count until your result stops changing. That converged run is the reference for any
#   cheaper setting.
# - **Interactions.** A [heavy body on a light one](23_mass_ratio.py) acts like a much taller stack.
#   [A shorter step](24_substeps_or_iterations.py), a [warm start](25_warm_start.py) and
#   [over-relaxation](26_relaxation_and_cfm.py) each get more out of a sweep.
# - **Use it when** a load passes through many contacts in a row. More iterations do nothing for
#   [tunnelling](16_tunnelling.py), or for bodies that [start inside each other](18_depenetration_velocity.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 22` runs them too.

# %%
lesson.experiment("four", trays=4)
lesson.experiment("one", trays=1)
lesson.experiment("24", iterations=24)
lesson.experiment("48", iterations=48)
lesson.experiment("48, half step", iterations=48, dt=1 / 240)


def lost(run):
    return 1000 * (THICKNESS * len(run.names) - top_face(run))


def sinking(run):
    """A mean over the second half of the run, because the stack sways."""
    return np.mean(lost(run)[run.time > 0.4])


claim = lesson.claim
claim("has lost more than 80 mm", lambda runs: lost(runs["3 iterations"]).max())
claim("13.5 mm too low", lambda runs: sinking(runs["12 (default)"]), rel=0.05)
claim("only 0.52 mm", lambda runs: sinking(runs["100"]), rel=0.05)
claim("is 0.32 m tall", lambda runs: top_face(runs["100"])[-1], theory=8 * THICKNESS)
claim("than that: 2.0 mm", lambda runs: sinking(runs["four"]), rel=0.05)
claim("sink 5.7 mm", lambda runs: sinking(runs["24"]), rel=0.05)
claim("sink 2.1 mm", lambda runs: sinking(runs["48"]), rel=0.05)
claim("less than 0.001 mm", lambda runs: abs(sinking(runs["one"])))
claim("four times smaller", lambda runs: sinking(runs["48"]) / sinking(runs["48, half step"]), theory=2**2, rel=0.05)
lesson.check()
