# %% [markdown]
# # 46 · What a step costs
#
# Training is slow, so you cut the iterations, and now the pile falls down. There was a better place to save. Much of a
# step can go on contacts that never touch, and on Python calling kernels, and neither does anything for the physics.
#
# Here five boxes of 100 g carry one of 2 kg. One run saves on the gap, and one on the iterations too.

# %%
import functools

import numpy as np

import steelviz as sv

EDGE = 0.05


def pyramid(worlds=1):
    scene = sv.Scene(worlds=worlds, settings=sv.Settings(row_watermark=True))
    scene.add_ground()
    for level in range(3):
        for place in range(3 - level):
            pos = ((place + level / 2) * 0.06, 0, (level + 0.5) * EDGE)
            name, mass = ("top", 2.0) if level == 2 else (f"box_{level}_{place}", 0.1)
            scene.add_box(name, size=(EDGE, EDGE, EDGE), pos=pos, mass=mass)
    return scene


def rows(run):
    return run.row_watermarks["free_body_high_water"]


def contacts(run):
    return run.row_watermarks["contact_high_water"]


@functools.cache
def first_step(contact_gap, contact_gap_gate, worlds):
    return sv.simulate(
        pyramid, seconds=1 / 240, contact_gap=contact_gap, contact_gap_gate=contact_gap_gate, worlds=worlds
    )


def as_built(count):
    """A run keeps only its highest counts, so those of the pile as it was built come from one step of their own."""
    return lambda run: np.full(
        len(run.time), count(first_step(run.settings.contact_gap, run.settings.contact_gap_gate, run.worlds))
    )


lesson = sv.Lesson(pyramid, seconds=0.5, symptoms=["slow"], layers=["contacts"], speed=0.5, repeatable_until=0.15)
top_z = lesson.metric("top_z", "mm", lambda run: 1000 * run.position("top")[:, 2], analytic=1000 * 2.5 * EDGE)
lesson.metric("contacts", "1", as_built(contacts))
lesson.metric("rows", "1", as_built(rows))
lesson.variant("default")
lesson.variant("gap 2 mm", contact_gap=0.002)
lesson.variant("gap 2 mm, 1 iteration", contact_gap=0.002, iterations=1)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - By **default** the pile stands, with its top box within 2 mm of the dashed line. The first step solves 160 rows.
# - With a **gap of 2 mm** it starts with only 72 rows, and the top box ends within 0.5 mm of the same height.
# - With **1 iteration** as well, the pile gives way. The top box drops by more than 15 mm.
#
# This code times them. Times vary with the machine and from run to run, so trust only large differences.


# %%
def times():
    cases = {
        "default": {},
        "gap 2 mm": {"contact_gap": 0.002},
        "1 iteration": {"iterations": 1},
        "48 iterations": {"iterations": 48},
        "16 worlds": {"worlds": 16},
    }
    runs = {label: sv.simulate(pyramid, seconds=0.5, **values) for label, values in cases.items()}
    sim = pyramid().build()
    sim.step(dt=1 / 241, steps=120)  # Any step but the captured one runs without the graph.
    lines = []
    for label, run in (runs | {"no graph": sim.run}).items():
        each = 1e6 * run.wall_seconds / (len(run.time) - 1) / run.worlds
        lines.append(f"{label:<14}{rows(run):>5} rows{each:>7.0f} µs for each step and world")
    return "\n".join(lines)


lesson.report(times)

# %% [markdown]
# ## Key parameter
#
# `contact_gap` sets how many contacts there are, and `iterations` how often each is visited. Too high, and both waste
# time. Too low a gap lets fast bodies [pass through](16_tunnelling.py), and too few iterations let piles sink.
# `row_watermark=True` counts the rows.
#
# `simulate` also records a step's kernel launches once, as a *graph*, and replays that. In your own Newton code:
#
# ```python
# builder.shape_gap = [0.002] * builder.shape_count  # Or set builder.rigid_gap before you add shapes.
# model = builder.finalize()
# pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model, iterations=12)
# a, b, contacts = model.state(), model.state(), pipeline.contacts()
#
# def two_steps():  # Two, so that the states end where they began.
#     for now, later in [(a, b), (b, a)]:
#         pipeline.collide(now, contacts)
#         solver.step(now, later, None, contacts, 1 / 240)
#
# two_steps()  # Loads the kernels.
# with wp.ScopedCapture(device=model.device) as capture:
#     two_steps()
# wp.capture_launch(capture.graph)
# ```
#
# The gap is `contact_offset` in Isaac Lab, `normalized_prediction_distance` in Rapier, and
# `mSpeculativeContactDistance` in Jolt.
#
# ## Try changing
#
# The charts of contacts and rows have the counts of the first step. Click a question to set the sliders, or drag
# them yourself. Guess each answer before you open it.

# %%
lesson.question(
    "What do 16 worlds do to the counts?", {"worlds": 1}, {"worlds": 16}, contact_gap=0.002, chart="contacts"
)
lesson.question("Can you keep the wide gap, and still save the rows?", contact_gap_gate=0.004, chart="rows")
lesson.explore("contact_gap", "iterations", contact_gap_gate=[0.2, 0.02, 0.004], worlds=[1, 4, 16])

# %% [markdown]
# <details><summary>What do 16 worlds do to the counts?</summary>
#
# There are 16 times the contacts. Rows are counted for each world, and stay at 72 rows.
#
# </details>
#
# <details><summary>Can you keep the wide gap, and still save the rows?</summary>
#
# Yes. With `contact_gap_gate=0.004`, collision still finds 76 contacts, but the solver builds just 72 rows.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A step launches its kernels, finds contacts, turns them into *rows*, and sweeps over those rows. With $N$ iterations,
# and with contacts and rows counted in each world, its time is roughly
#
# $$t_\text{step} = t_\text{launch} +
# n_\text{worlds}\,(n_\text{contacts}\,t_\text{contact} + N\,n_\text{rows}\,t_\text{row})$$
#
# The times on the right belong to your machine. A graph removes most of the first, and many worlds share what is left.
#
# ### In this scene
#
# The boxes touch in nine places: three on the ground, and six on each other. Each has four corners, which
# makes 36 contacts. Each contact takes a row, and each place four more for its [friction patch](10_creep.py). The
# default gap reaches further than a box is wide, so it also pairs boxes that will never meet.
#
# ### Considerations
#
# - **Cost.** In a small scene, launches come first, so capture a graph. Then cut rows, and only then iterations.
# - **Accuracy.** A graph changes no result. A smaller gap is safe while bodies move less than the gap in one step.
# - **Interactions.** A graph freezes `dt` and the solver's options, so capture again when you change them. See also the
#   [contact gap](15_contact_gap.py), [steps against iterations](24_substeps_or_iterations.py) and
#   [sleeping](37_sleeping.py).
# - **Use it when** the scene behaves well, and not before. Change one thing, time it, and check that the motion has
#   stayed the same. A [sweep](45_sweep_and_tune.py) does that for you.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 46` runs them too.

# %%
# One step each, so that the counts are those of the pile as it was built.
lesson.experiment("wide", seconds=1 / 240)
lesson.experiment("narrow", seconds=1 / 240, contact_gap=0.002)
lesson.experiment("gated", seconds=1 / 240, contact_gap_gate=0.004)
lesson.experiment("many", seconds=1 / 240, contact_gap=0.002, worlds=16)

REST, PLACES = 1000 * 2.5 * EDGE, 3 + 6

claim = lesson.claim
claim("within 2 mm", lambda runs: abs(top_z(runs["default"]) - REST).max())
claim("solves 160 rows", lambda runs: rows(runs["wide"]))
claim("only 72 rows", lambda runs: rows(runs["narrow"]), theory=PLACES * (4 + 4))
claim("within 0.5 mm", lambda runs: abs(top_z(runs["gap 2 mm"])[-1] - top_z(runs["default"])[-1]))
claim("more than 15 mm", lambda runs: REST - top_z(runs["gap 2 mm, 1 iteration"]).min())
claim("16 times the contacts", lambda runs: contacts(runs["many"]) / contacts(runs["narrow"]), theory=16)
claim("stay at 72 rows", lambda runs: rows(runs["many"]))
claim("finds 76 contacts", lambda runs: contacts(runs["gated"]))
claim("just 72 rows", lambda runs: rows(runs["gated"]), theory=PLACES * (4 + 4))
claim("makes 36 contacts", lambda runs: contacts(runs["narrow"]), theory=PLACES * 4)
lesson.check()
