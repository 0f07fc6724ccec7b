# %% [markdown]
# # 41 · Determinism
#
# A failure shows up once, and you cannot get it back. The scene and the seed are the same, and yet each run ends
# differently. On a CPU, Steel repeats itself bit for bit. So something that you give it has changed, and often
# that is the step, taken from the clock.
#
# Here a ball drops through pegs, which magnify any difference. Two of the runs sit in a loop like a viewer's,
# whose frames come at an uneven 60 Hz.

# %%
import numpy as np

import steelviz as sv

SECONDS, DT, TOP = 1.5, 1 / 240, 0.55


def pegboard(nudge=0.0):
    scene = sv.Scene(settings=sv.Settings(contact_gap=0.01))
    scene.add_ground()
    smooth = {"friction": 0, "restitution": 0.7}
    for row in range(4):
        for x in np.arange(-2 + row % 2 / 2, 2.1):
            place = {"pos": (0.12 * x, 0, 0.1 + 0.1 * row), "rpy": (np.pi / 2, 0, 0)}
            scene.add_capsule(f"peg{row}_{round(2 * x) + 4}", 0.012, 0.04, static=True, **place, **smooth)
    for side, x in [("left", -0.33), ("right", 0.33)]:
        scene.add_box(side, size=(0.02, 0.06, 0.5), pos=(x, 0, 0.25), static=True, **smooth)
    scene.add_sphere("ball", 0.025, pos=(0.063 + nudge, 0, TOP), **smooth)
    return scene


def frame_times():
    """A stand-in for the clock, so that this page is the same each time."""
    times = np.random.default_rng(1).uniform(0.7, 1.3, size=round(60 * SECONDS))
    return times * SECONDS / times.sum()


def variable(device, frames=None):
    sim = pegboard().build(device=device)
    for elapsed in frame_times()[:frames]:
        sim.step(dt=elapsed / 4, steps=4)
    return sim.run


def interpolated(device):
    sim = pegboard().build(device=device)
    for now in np.cumsum(frame_times()):
        while sim.time < now:
            sim.step()
    return sim.run


def free_fall(run):
    return np.where(run.time < 0.15, TOP - 9.81 * run.time**2 / 2, np.nan)


lesson = sv.Lesson(
    pegboard, seconds=SECONDS, fps=60, symptoms=["not_repeatable"], layers=["trails"], speed=0.5, repeatable_until=0.3
)
across = lesson.metric("across", "cm", lambda run: 100 * run.position("ball")[:, 0])
height = lesson.metric("height", "m", lambda run: run.position("ball")[:, 2], analytic=free_fall)
lesson.variant("fixed")
lesson.variant("interpolated", interpolated)
lesson.variant("variable", variable)
lesson.variant("fixed, nudged 0.01 mm", nudge=1e-5)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Fixed** takes the same step every time. Run it again, and the ball's whole path is the same, bit for bit.
# - **Interpolated** takes as many fixed steps as each frame needs; a viewer then draws between the last two. The
#   uneven frames change nothing in that path.
# - **Variable** divides each frame's time into its steps. The ball finds another way down, over 5 cm from the first.
# - **Nudged** by a hair at the start, the ball also strays more than 5 cm. Repeatable does not mean predictable.
#
# ## Key parameter
#
# Keep `dt` constant, and let the clock decide only how many steps to take. A step that follows the clock cannot be
# repeated. A fixed number of steps in each frame can, but it runs slow whenever the frames do.
#
# `deterministic="run_to_run"` sorts contacts and rows. Steel offers it for GPUs, where threads finish in any
# order.
#
# A variable step is not random: the same frame times give the same path again, so log them if you must follow a
# clock. After `reset()`, the second episode repeats the first exactly. In your own loop, restore the state and also
# call `solver.reset`, because the solver remembers friction anchors and [warm starts](25_warm_start.py).
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, deterministic=wp.DeterministicMode.RUN_TO_RUN)
# ```
#
# Jolt has `mDeterministicSimulation`. Rapier's game integration has fixed, variable and interpolated steps.
#
# ## Try changing
#
# Go back to a value, and you get the same path again. Click a question to set the sliders, or drag them yourself.
# Guess each answer before you open it.

# %%
lesson.question("Does a shorter fixed step give the same path, only finer?", dt=1 / 480)
lesson.question("Does sorting the contacts change the path?", deterministic="run_to_run", same=True)
lesson.question("Is a nudge of a micrometre too small to matter?", nudge=1e-6)
lesson.explore("dt", nudge=[0.0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3])

# %% [markdown]
# <details><summary>Does a shorter fixed step give the same path, only finer?</summary>
#
# Only at first. At 480 Hz the ball is soon at least 5 cm from the first run. The step is an input like any other.
#
# </details>
#
# <details><summary>Does sorting the contacts change the path?</summary>
#
# Not on the CPU, which already takes them in one order. With `deterministic="run_to_run"`, not a digit changes.
#
# </details>
#
# <details><summary>Is a nudge of a micrometre too small to matter?</summary>
#
# No. It takes a few more pegs to grow, and then the ball is more than 1 cm from the first run.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A run is *deterministic* if the same inputs give the same bits. It is *chaotic* if a small difference $\delta_0$
# grows by some factor $c_\text{peg}$ at each impact:
#
# $$\delta_n \approx \delta_0\, c_\text{peg}^n$$
#
# A run can be both. Then any change at all, in a step, a mass or the last bit of a position, needs only a few more
# impacts to become a different outcome.
#
# ### In this scene
#
# Until the first peg, nothing is magnified: the nudged ball is still just 0.010 mm to the side. Each round peg then
# turns a difference in place into a difference in direction, and the next flight turns that into a larger
# difference in place.
#
# ### Considerations
#
# - **Cost.** A fixed step is the cheap one. Any other `dt` runs outside the [captured graph](46_what_a_step_costs.py).
# - **Accuracy.** None of these paths is the true one. Judge such a scene by
#   [many randomized worlds](42_worlds_and_randomization.py), and never by where one ball ends.
# - **Interactions.** Bit for bit holds on one machine, with one version of Newton. Another may round differently,
#   and that is a nudge. So your paths may not be those of the recording.
# - **Use it when** you debug, or write a test. Fix the [step](02_timestep.py) and the seed, and test what happens
#   before the motion turns chaotic.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 41` runs them too.


# %%
def second_episode(device):
    sim = pegboard().build(device=device)
    sim.step(steps=100)
    sim.reset()
    sim.step(steps=round(SECONDS / DT))
    return sim.run


lesson.experiment("again")
lesson.experiment("sorted", deterministic="run_to_run")
lesson.experiment("variable again", lambda device: variable(device, frames=30))
lesson.experiment("tiny nudge", nudge=1e-6)
lesson.experiment("finer", dt=1 / 480)
lesson.experiment("second episode", second_episode)

FIXED, NUDGED = "fixed", "fixed, nudged 0.01 mm"


def differing(a, b):
    return np.count_nonzero(a.position("ball") != b.position("ball")[: len(a.time)])


def furthest(a, b):
    return abs(across(a) - np.interp(a.time, b.time, across(b))).max()


claim = lesson.claim
claim("the same, bit for bit", lambda runs: differing(runs[FIXED], runs["again"]), equals=0, theory=0)
claim("change nothing", lambda runs: differing(runs[FIXED], runs["interpolated"]), theory=0)
claim("over 5 cm", lambda runs: furthest(runs[FIXED], runs["variable"]))
claim("more than 5 cm", lambda runs: furthest(runs[FIXED], runs[NUDGED]))
claim("not a digit changes", lambda runs: differing(runs[FIXED], runs["sorted"]), equals=0)
claim("frame times give the same path", lambda runs: differing(runs["variable again"], runs["variable"]), equals=0)
claim("at least 5 cm", lambda runs: furthest(runs[FIXED], runs["finer"]))
claim("repeats the first exactly", lambda runs: differing(runs[FIXED], runs["second episode"]), equals=0)
claim("more than 1 cm", lambda runs: furthest(runs[FIXED], runs["tiny nudge"]))
claim("just 0.010 mm", lambda runs: 10 * (across(runs[NUDGED]) - across(runs[FIXED]))[30], theory=0.01)
lesson.check()
