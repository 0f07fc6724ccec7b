# %% [markdown]
# # 45 · Sweep and tune
#
# Someone once cured your scene by raising every setting, and training has been slow ever since. How much of that is
# needed? A *sweep* maps two settings against each other, and *tuning* picks the cheapest point that is still healthy.
#
# Here a 20 kg crate stands on a 1 kg pallet, 4 cm thick.

# %%
import steelviz as sv


def loaded_pallet(load=20):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("pallet", size=(0.2, 0.2, 0.04), pos=(0, 0, 0.02), mass=1)
    scene.add_box("crate", size=(0.14, 0.14, 0.1), pos=(0, 0, 0.09), mass=load)
    return scene


SECONDS = 0.6
GRID = {"dt": [1 / 60, 1 / 120, 1 / 240, 1 / 480, 1 / 960], "iterations": [4, 12, 24, 48, 100]}


def tuned(device):
    best = sv.tune(loaded_pallet, GRID, seconds=SECONDS, device=device)
    return sv.simulate(loaded_pallet, best.settings, seconds=SECONDS, device=device)


lesson = sv.Lesson(loaded_pallet, seconds=SECONDS, symptoms=["slow", "sinking"], layers=["penetration"], speed=0.5)
crate_z = lesson.metric("crate_z", "m", lambda run: run.position("crate")[:, 2], analytic=0.09)
lesson.variant("too cheap", dt=1 / 60, iterations=12)
lesson.variant("tuned", tuned)
lesson.variant("everything raised", dt=1 / 960, iterations=100)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Too cheap**, the pallet is pressed over 30 mm into the ground.
# - **Tuned**, the crate stays within 1 mm of the dashed line.
# - With **everything raised** it stands at 0.090 m, which looks no different, for 16 times the work. **Settings and
#   cost**, under the chart, has the times.
#
# The sweep shows why. Its healthy cells are those beyond a diagonal: a shorter step and more iterations buy the same
# thing.

# %%
lesson.report(lambda: sv.sweep(loaded_pallet, GRID, seconds=SECONDS))

# %% [markdown]
# `tune` runs the same cells from the cheapest up, stops once dearer ones cannot win, and plots cost against error.

# %%
lesson.report(lambda: sv.tune(loaded_pallet, GRID, seconds=SECONDS))

# %% [markdown]
# ## Key parameter
#
# The `grid` maps settings, or parameters of your scene function, to the values to try. Too coarse, and the cheapest
# healthy point lies between two cells; too fine, and the runs multiply with every key. Without one, `tune` tries a
# range of `dt` and `iterations`. `require=` adds your own condition on the run.
#
# What it finds goes into your own loop as it is, and `run.settings.to_newton()` writes that for you:
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, iterations=100)
# dt = 1 / 60
# ```
#
# [Iterations](22_iterations.py) and [the time step](02_timestep.py) give their names in other engines.
#
# ## Try changing
#
# The sliders start at the tuned settings. Click a question to set the sliders, or drag them yourself. Guess each
# answer before you open it.

# %%
lesson.question("Do the tuned settings hold for a crate of 100 kg?", load=100)
lesson.question("What does it cost to demand an overlap below 0.1 mm?", dt=1 / 240)
lesson.explore(**GRID, load=(1, 100), start_at={"dt": 1 / 60, "iterations": 100})

# %% [markdown]
# <details><summary>Do the tuned settings hold for a crate of 100 kg?</summary>
#
# No. The pallet then sinks over 10 mm. Tune on the hardest case that you will meet.
#
# </details>
#
# <details><summary>What does it cost to demand an overlap below 0.1 mm?</summary>
#
# Asked for that with `require=`, `tune` picks a cell with four times the work of the one before.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A time would differ from one run to the next, so cost is counted. A step's collision and set-up count as much as a
# dozen sweeps, and with $N$ iterations the work for each simulated second goes as
#
# $$\text{work} \propto \frac{12 + N}{\Delta t}$$
#
# times the rows that the scene needs. A cell passes if [its run has no finding](44_diagnose_a_scene.py).
#
# ### In this scene
#
# The pallet sinks because the sweeps pass the crate's weight on only a little at a time. What is left over in each step
# grows with the square of the step, and falls with every sweep, so [both settings help](24_substeps_or_iterations.py).
#
# ### Considerations
#
# - **Cost.** One run for each cell. A long sweep uses all of the machine's cores, and takes an `executor=` for more.
#   If you interrupt it, it keeps the finished cells.
# - **Accuracy.** The cheapest healthy cell lies next to an unhealthy one, and the checks allow a small body more
#   overlap at a longer step. State the margin that you want with `require=`.
# - **Interactions.** A sweep varies only the keys that you name. An ejection or a dropped row needs another setting,
#   and spoils every cell until [the doctor](44_diagnose_a_scene.py) has found it.
# - **Use it when** a scene is healthy and you want it cheaper, or you want to see how near the edge it runs.
#
# ## The numbers, checked


# %%
def with_a_heavier_crate(device):
    best = sv.tune(loaded_pallet, GRID, seconds=SECONDS, device=device)
    return sv.simulate(loaded_pallet, best.settings, load=100, seconds=SECONDS, device=device)


def tuned_tighter(device):
    best = sv.tune(
        loaded_pallet, GRID, seconds=SECONDS, device=device, require=lambda r: r.penetration().max() < 0.0001
    )
    return sv.simulate(loaded_pallet, best.settings, seconds=SECONDS, device=device)


def work(run):
    return (12 + run.settings.iterations) / run.settings.dt


lesson.experiment("heavier", with_a_heavier_crate)
lesson.experiment("tighter", tuned_tighter)

claim = lesson.claim
claim("over 30 mm into", lambda runs: 1000 * runs["too cheap"].penetration().max())
claim("within 1 mm of", lambda runs: 1000 * abs(crate_z(runs["tuned"]) - 0.09).max())
claim("stands at 0.090 m", lambda runs: crate_z(runs["everything raised"])[-1], theory=0.09)
claim("for 16 times the work", lambda runs: work(runs["everything raised"]) / work(runs["tuned"]))
claim("sinks over 10 mm", lambda runs: 1000 * runs["heavier"].penetration().max())
claim("with four times the work", lambda runs: work(runs["tighter"]) / work(runs["tuned"]))
lesson.check()
