# %% [markdown]
# # 52 · Liquids
#
# A robot pours a measure into a cup, and the task is scored by the level. That works only if the simulated
# liquid keeps its volume, and a liquid made of particles does not do so by itself. It can stay as loose as
# it fell, or pack tighter at every splash.
#
# Here one measure of water gets into a cup in two ways: as a stream, and as a block that is dropped in.

# %%
from math import pi, tan

import steelviz as sv

VOLUME, WALL, STAVES = 60e-6, 0.005, 16


def cup(way="pour", radius=0.025, rate=1e-4):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_open_cylinder("cup", radius + WALL, 0.07, thickness=WALL, pos=(0, 0, 0.035), static=True)
    if way == "pour":
        scene.add_pour("water", VOLUME, pos=(0, 0, 0.08), rate=rate)
    else:
        width = 1.8 * radius
        height = VOLUME / (pi * width**2 / 4)
        scene.add_liquid("water", (width, width, height), "cylinder", pos=(0, 0, 0.025 + height / 2))
    return scene


def volume_over_area(radius):
    return 1000 * VOLUME / (STAVES * tan(pi / STAVES) * radius**2)


def twice_the_mean_height(run):
    return 2000 * (run.position("water")[:, 2] - WALL)


lesson = sv.Lesson(cup, seconds=1.3, symptoms=["leak", "wrong_shape"], speed=0.5, repeatable_until=0.3)
level = lesson.metric(
    "level", "mm", twice_the_mean_height, analytic=lambda run: volume_over_area(run.parameters["radius"])
)
volume = lesson.metric("volume", "ml", lambda run: 1e6 * run.volume("water"), analytic=1e6 * VOLUME)
lesson.variant("pour")
lesson.variant("dropped block", way="block", seconds=0.7)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - The chart's **level** is twice the mean height of the water above the cup's floor. It starts high, because
#   water in the air counts too. Volume over area is 30 mm, the dashed line.
# - The **pour** churns, packs a little too tightly, and swells back to 29 mm. The **block** lands whole, and
#   stands at 33 mm. Expect a level to be this far off in a cup so small.
# - Choose **volume**. The stream has delivered all of its 60 ml after 0.6 s, and under 1% of it gets through the
#   cup's wall.
#
# ## Key parameter
#
# `Scene(liquid_accuracy=...)` sets the size of the solver's cells, with three particles along each edge of one.
# It is `"default"`, or the finer and far slower `"super"`. The liquid runs on Newton's `SolverImplicitMPM`, whose
# defaults are for sand. These options make it hold its volume, and stay inside thin walls:
#
# ```python
# config = newton.solvers.SolverImplicitMPM.Config(
#     voxel_size=0.01,
#     collider_basis="pic",  # Walls act on the particles, and not on the grid.
#     volume_recovery_time=0.05,  # What is packed too tightly swells.
#     critical_fraction=0.45,  # What is too loose may close up.
#     critical_fraction_measurement="grid",
# )
# ```
#
# ## Try changing
#
# A run takes several seconds, so in the notebook a slider waits until you let go of it. Click a question to set the
# sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("What does a higher rate do to the stream?", rate=2e-4, chart="volume")
lesson.question("Can you pour into a test tube?", radius=0.012)
lesson.explore(way=["pour", "block"], rate=[1e-4, 2e-4], radius=[0.012, 0.025])

# %% [markdown]
# <details><summary>What does a higher rate do to the stream?</summary>
#
# It widens it. The water leaves the spout at the same `speed`, so the cross-section is the rate over that speed.
#
# </details>
#
# <details><summary>Can you pour into a test tube?</summary>
#
# Not at this accuracy. With `radius=0.012` the run has a note that the liquid is too coarse for an opening
# of 24 mm, and tells you to use `"super"`.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# In the material point method, particles carry the mass and a grid does the solving. At each step the particles'
# velocities go to the grid, a pressure is found that keeps the flow from squeezing any cell, and the result moves
# the particles. That constrains only the *change* of volume:
#
# $$\nabla \cdot \mathbf{v} \ge 0$$
#
# Each step's small error would stay for good. So the solver also measures how tightly the particles are packed. It
# lets crowded ones spread, and loose ones close up.
#
# ### In this scene
#
# A liquid at rest in a cup of cross-section $A$ stands at $h = V / A$. The stream arrives full of gaps, which are
# allowed to close, and some close too far. The block never opens up. It stands high because particles keep a
# quarter of a cell from the walls, and this cup is only five cells wide.
#
# ### Considerations
#
# - **Cost.** It goes with the particles, and so with the volume over the cube of the cell. On a CPU, even
#   this small cup runs many times slower than real time.
# - **Accuracy.** Levels and streams are about right. There is no viscosity to set and no surface tension, so drops,
#   films and wetting are not.
# - **Interactions.** The coupling is one-way: a moving cup carries its water, but does not feel the weight, and
#   nothing floats. A jet that crosses more than a cell in a step can [tunnel](16_tunnelling.py) through a wall.
#   `run.leaked` counts that, and a smaller [`dt`](02_timestep.py) cures it.
# - **Use it when** it matters where the liquid ends up. If only its weight matters, add that to the cup's mass.
#
# ## The numbers, checked

# %%
lesson.experiment("tube", radius=0.012, seconds=0.01)


def ends_at(run):
    return run.time[run.poured("water").all(axis=1)][0]


claim = lesson.claim
claim(
    "area is 30 mm",
    lambda runs: level(runs["pour"])[-1],
    theory=volume_over_area(0.025),
    rel=0.15,
    why="five cells across",
)
claim("back to 29 mm", lambda runs: level(runs["pour"])[-1], rel=0.05)
claim("stands at 33 mm", lambda runs: level(runs["dropped block"])[-1], rel=0.05)
claim("all of its 60 ml", lambda runs: volume(runs["pour"])[-1], theory=1e6 * VOLUME)
claim("after 0.6 s", lambda runs: ends_at(runs["pour"]), theory=VOLUME / 1e-4)
claim("under 1% of it", lambda runs: 100 * runs["pour"].leaked("water").max())
claim("opening of 24 mm", lambda runs: float(runs["tube"].notes[0].split("opening of ")[1].split()[0]), theory=2 * 12)
lesson.check()
