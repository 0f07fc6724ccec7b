# %% [markdown]
# # 16 · Tunnelling
#
# You narrow the contact gap to save time, and now and then a thrown part turns up outside its bin. No contact
# was reported, and nothing looks wrong in any one frame. The part was on one side of the wall at one step,
# and on the other side at the next. That is *tunnelling*.
#
# Here ten balls slide at 12 m/s towards a wall that is 2 mm thick. Each starts a little further back, so that
# the steps fall differently for each.

# %%
import numpy as np

import steelviz as sv

BALLS, RADIUS = 10, 0.014


def volley(speed=12.0, thickness=0.002):
    scene = sv.Scene()
    scene.add_ground(friction=0)
    scene.add_box("wall", size=(thickness, 0.4, 0.05), pos=(0, 0, 0.025), static=True, friction=0)
    for i in range(BALLS):
        start = (-0.1025 - 0.005 * i, 0.036 * (i - 4.5), RADIUS)
        scene.add_sphere(f"ball{i}", RADIUS, pos=start, velocity=(speed, 0, 0), friction=0)
    return scene


def expected(gap, speed=12.0, thickness=0.002, dt=1 / 240):
    reach = 2 * gap + RADIUS + thickness / 2
    return BALLS * max(0, 1 - reach / (speed * dt))


lesson = sv.Lesson(volley, seconds=0.025, fps=240, speed=0.02, symptoms=["tunnelling"])
through = lesson.metric(
    "through",
    "balls",
    lambda run: sum(run.position(name)[:, 0] > 0 for name in run.names),
    analytic=lambda run: expected(run.settings.contact_gap, dt=run.settings.dt, **run.parameters),
)
lesson.metric("overlapping", "balls", lambda run: sum(run.penetration(name) > 1e-4 for name in run.names))
lesson.variant("no gap", contact_gap=0.0)
lesson.variant("gap 10 mm", contact_gap=0.01)
lesson.variant("gap 25 mm", contact_gap=0.025)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **no gap**, 7 balls pass through. The others happened to end a step in the near half of the wall.
# - With **10 mm**, 3 balls still pass. A test with one ball would probably have told you that all was well.
# - With **25 mm**, the wall stops all 10 balls. The dashed lines are the counts that the formula below gives.
#
# ## Key parameter
#
# `contact_gap`, in metres, against the distance that a body travels in one step, `speed × dt`. Too small, and
# thin things leak. Too large, and you get [ghost contacts and many idle ones](15_contact_gap.py). You can
# give the wide gap to the wall alone:
#
# ```python
# top_speed, dt = 12.0, 1 / 240
# wide = newton.ModelBuilder.ShapeConfig(gap=top_speed * dt)
# builder.add_shape_box(-1, hx=0.001, hy=0.2, hz=0.025, cfg=wide)
# ```
#
# PhysX and Isaac Lab have `contact_offset` for this. Rapier and Jolt can also sweep a fast body along its
# path: see Rapier's `max_ccd_substeps`, and Jolt's `mLinearCastThreshold`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("With no gap, do 200 iterations help?", iterations=200, same=True)
lesson.question("With no gap, does `dt=1/960` help?", dt=1 / 960)
lesson.question("With no gap, is a wall of 22 mm thick enough?", thickness=0.022)
lesson.question("Can you catch tunnelling by watching the penetration?", chart="overlapping")
lesson.explore(
    "dt",
    "iterations",
    contact_gap=[0.0, 0.005, 0.01, 0.025, 0.1],
    speed=(6, 24),
    thickness=(0.002, 0.08),
    start_at={"contact_gap": 0.0},
)

# %% [markdown]
# <details><summary>With no gap, do 200 iterations help?</summary>
#
# Not at all: the same 7 get through. The solver cannot work on a contact that nobody found.
#
# </details>
#
# <details><summary>With no gap, does <code>dt=1/960</code> help?</summary>
#
# Yes, it holds back all 10 balls, for four times the steps. But they stop late, up to 10 mm deep.
#
# </details>
#
# <details><summary>With no gap, is a wall of 22 mm thick enough?</summary>
#
# No, 5 balls come out behind it. A ball that ends a step past the middle is pushed out of the far side, so
# only half of the thickness counts.
#
# </details>
#
# <details><summary>Can you catch tunnelling by watching the penetration?</summary>
#
# No. With no gap, 4 of the balls cross the wall without overlapping it at any step. Watch the positions, or
# ask [the doctor](44_diagnose_a_scene.py).
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Collision detection looks at where the shapes are, not at the path between two steps. A ball is stopped only
# if some step finds it near the wall, and on the right side. That stretch begins where the two gaps meet, and
# ends where the ball's centre reaches the middle of the wall. With a radius $r$ and a thickness $L$, every
# ball is caught if
#
# $$v\,\Delta t < \text{gap}_a + \text{gap}_b + r + \frac{L}{2}$$
#
# Otherwise it is luck, and the share that is caught is the right side divided by the left.
#
# ### In this scene
#
# A ball travels 50 mm in each step. With no gap, the stretch that catches it is 15 mm long, so three in ten are
# caught. With the widest gap, the two gaps alone cover a step. Then the balls are not only caught but caught
# in time, and overlap the wall by under 0.1 mm.
#
# ### Considerations
#
# - **Cost.** A wider gap costs contacts, and a shorter step costs steps. A thicker wall is free, where there
#   is room behind it.
# - **Accuracy.** A ball that is caught late is deep in the wall, and is [pushed out](17_baumgarte.py) as if it
#   had bounced. Do not count on $r$ and $L$ if the impact itself matters.
# - **Interactions.** The default gap is wide, and holds these balls. The trouble starts when you narrow it to
#   save [rows](27_row_capacity.py). A [speed limit](39_damping_and_speed_limits.py) puts a bound on $v$.
# - **Use it when** small or fast things meet thin ones: bins, trays and sheet metal. Test with many starting
#   points, never with one.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 16` runs them too.

# %%
lesson.experiment("converged", contact_gap=0.0, iterations=200)
lesson.experiment("short step", contact_gap=0.0, dt=1 / 960)
lesson.experiment("thick", contact_gap=0.0, thickness=0.022)

NONE, NARROW, WIDE = "no gap", "gap 10 mm", "gap 25 mm"


def unseen(run):
    return sum(run.position(name)[-1, 0] > 0 and run.penetration(name).max() < 0.001 for name in run.names)


claim = lesson.claim
claim("7 balls pass through", lambda runs: through(runs[NONE])[-1], theory=expected(0.0))
claim("3 balls still pass", lambda runs: through(runs[NARROW])[-1], theory=expected(0.01))
claim("stops all 10 balls", lambda runs: BALLS - through(runs[WIDE])[-1], theory=BALLS - expected(0.025))
claim("the same 7 get through", lambda runs: through(runs["converged"])[-1])
claim("holds back all 10 balls", lambda runs: BALLS - through(runs["short step"])[-1])
claim("up to 10 mm deep", lambda runs: 1000 * runs["short step"].penetration().max())
claim("5 balls come out", lambda runs: through(runs["thick"])[-1], theory=expected(0.0, thickness=0.022))
claim("4 of the balls cross", lambda runs: unseen(runs[NONE]))
claim("travels 50 mm", lambda runs: 1000 * np.diff(runs[NONE].position("ball0")[:2, 0])[0], theory=12000 / 240)
claim("is 15 mm long", lambda runs: 50 * (1 - through(runs[NONE])[-1] / BALLS), theory=1000 * (RADIUS + 0.001))
claim("by under 0.1 mm", lambda runs: 1000 * runs[WIDE].penetration().max())
lesson.check()
