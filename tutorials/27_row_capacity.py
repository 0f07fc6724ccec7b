# %% [markdown]
# # 27 · Row capacity
#
# A scene works with ten parts. You add a few more, and some of them melt through the others as if they were not
# there. No amount of tuning helps, because the solver never saw their contacts. It has room for a fixed number of
# *rows*, and drops the rest.
#
# Here fifteen cubes, each 10 cm wide, stand in a pyramid.

# %%
import steelviz as sv

SIZE = 0.1


def pyramid(levels=5):
    # These runs overflow on purpose. In your own work, leave the warning on.
    scene = sv.Scene(settings=sv.Settings(row_watermark=True, warn_constraint_overflow=False))
    scene.add_ground()
    for level in range(levels):
        count = levels - level
        for i in range(count):
            pos = (1.05 * SIZE * (i - (count - 1) / 2), 0, SIZE * (level + 0.5))
            scene.add_box(f"cube{level}_{i}", size=(SIZE, SIZE, SIZE), pos=pos)
    return scene


def top_face(run):
    return run.position(run.names[-1])[:, 2] + SIZE / 2


lesson = sv.Lesson(pyramid, seconds=0.6, speed=0.5, symptoms=["dropped_rows", "sinking"], repeatable_until=0.2)
lesson.metric("height", "m", top_face, analytic=lambda run: top_face(run)[0])
lesson.variant("512 rows", free_body_constraint_max=512)
lesson.variant("1024 rows", free_body_constraint_max=1024)
lesson.variant("512, gap 5 mm", free_body_constraint_max=512, contact_gap=0.005)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **512 rows**, which is Newton's default, the top of the pyramid falls through the rest. The top cube drops
#   by more than 10 cm. It starts in free fall, and has gone 5.1 cm in the first tenth of a second.
# - With **1024 rows** the pyramid stands 0.500 m tall, on the dashed line. It needs 694 rows.
# - With **a narrow gap** it needs only 280 rows, and stays 0.500 m tall in the room that it had at first.
#
# ## Key parameter
#
# `free_body_constraint_max` is the room, in each world, for the rows of free bodies. Too low, and contacts are
# dropped; too high, and memory goes on empty slots. Robots have `articulation_constraint_max`, and the contacts
# themselves need room too, in `rigid_contact_max`.
#
# steelviz leaves all three on `"auto"`, and grows them until the run fits. Newton does not. In your own code, measure
# the need with `row_watermark`, and check for overflow:
#
# ```python
# model = builder.finalize()
# pipeline = newton.CollisionPipeline(model, rigid_contact_max=512)
# solver = newton.solvers.SolverSteel(model, free_body_constraint_max=1024, row_watermark=True)
# # After your steps:
# solver.check_constraint_capacity()  # Raises if rows were dropped.
# needed = solver.constraint_row_watermarks()["free_body_raw_high_water"]
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Do 100 iterations save the pyramid with 512 rows?", iterations=100, same=True)
lesson.question(
    "How large a pyramid fits in Newton's default?", {"levels": 4}, {"levels": 6, "free_body_constraint_max": 1024}
)
lesson.question(
    "There are rows to spare, but `rigid_contact_max=64`.", free_body_constraint_max=2048, rigid_contact_max=64
)
lesson.explore(
    "iterations",
    free_body_constraint_max=[512, 1024, 2048],
    rigid_contact_max=[64, 2048],
    contact_gap=[0.005, 0.1],
    levels=[4, 5, 6],
    start_at={"free_body_constraint_max": 512, "rigid_contact_max": 2048},
)

# %% [markdown]
# <details><summary>Do 100 iterations save the pyramid with 512 rows?</summary>
#
# No. The top cube falls as freely as before: 5.1 cm in the same time. Sweeps cannot reach a row that is not there.
#
# </details>
#
# <details><summary>How large a pyramid fits in Newton's default?</summary>
#
# Four levels, which need about 370 rows. Six levels need about 1120 rows, too many even for the doubled room.
#
# </details>
#
# <details><summary>There are rows to spare, but <code>rigid_contact_max=64</code>. What happens?</summary>
#
# That is worse. Contacts with the ground are lost too, and cubes sink more than 3 cm into it at once.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A row is one condition that the solver enforces. Each contact takes one, so that its bodies do not overlap. Each
# [friction patch](10_creep.py) takes two more at each of its anchors, of which it has up to two:
#
# $$\text{rows} = \text{contacts} + 2 \times \text{anchors}$$
#
# The arrays are sized once, when the solver is made. What does not fit is dropped, however much load it carries.
#
# ### In this scene
#
# With the narrow gap, the count is easy to follow. Five cubes lie on the ground, twenty pairs lie on each other, and
# ten pairs stand side by side. Each pair has four corners and one patch, which makes 140 contacts, and as many rows
# again for friction. The default [gap](15_contact_gap.py) reaches past the neighbours, and finds 310 contacts. Those
# that never touch crowd out those that hold up the top.
#
# ### Considerations
#
# - **Cost.** Room takes memory in every world. Rows that are in use take time in every sweep, so finding fewer
#   contacts is better than making room for them.
# - **Accuracy.** A run that overflowed is wrong, even if it looks calm at the end. Check `run.overflow`, and run it
#   again with more room. Count the rows in that run, because a collapsed pile asks for more than a sound one.
# - **Interactions.** A narrow gap invites [tunnelling](16_tunnelling.py). Point friction takes three rows for each
#   contact, which is 420 rows with the narrow gap here.
# - **Use it when** you move a scene into your own loop. Take the high-water mark of your most crowded episode, and
#   add a margin. `run.settings` has the sizes that were enough.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 27` runs them too.

# %%
lesson.experiment("iterations", free_body_constraint_max=512, iterations=100, seconds=0.1)
lesson.experiment("four", levels=4, seconds=0.1)
lesson.experiment("six", levels=6, seconds=0.1)
lesson.experiment("few contacts", rigid_contact_max=64, seconds=0.1)
lesson.experiment("point friction", contact_gap=0.005, friction_anchor_beta=0.0, seconds=0.1)

FULL, ROOMY, NARROW = "512 rows", "1024 rows", "512, gap 5 mm"
PAIRS = 5 + 20 + 10
FREE_FALL = 100 * 9.81 * 0.1 * (0.1 + 1 / 240) / 2


def rows(run):
    return run.row_watermarks["free_body_raw_high_water"]


def lowest(run):
    return min(run.position(name)[:, 2].min() for name in run.names)


def fallen(run):
    return 100 * (top_face(run)[0] - top_face(run))


claim = lesson.claim
claim("more than 10 cm", lambda runs: fallen(runs[FULL]).max())
claim("has gone 5.1 cm", lambda runs: fallen(runs[FULL])[24], theory=FREE_FALL)
claim("stands 0.500 m tall", lambda runs: top_face(runs[ROOMY])[-1], theory=5 * SIZE)
claim("needs 694 rows", lambda runs: rows(runs[ROOMY]), rel=0.03)
claim("only 280 rows", lambda runs: rows(runs[NARROW]), theory=PAIRS * (4 + 2 * 2))
claim("stays 0.500 m tall", lambda runs: top_face(runs[NARROW])[-1], theory=5 * SIZE)
claim("as before: 5.1 cm", lambda runs: fallen(runs["iterations"])[24], theory=FREE_FALL)
claim("need about 370 rows", lambda runs: rows(runs["four"]), rel=0.03)
claim("need about 1120 rows", lambda runs: rows(runs["six"]), rel=0.03)
claim("more than 3 cm", lambda runs: 100 * (SIZE / 2 - lowest(runs["few contacts"])))
claim("makes 140 contacts", lambda runs: runs[NARROW].row_watermarks["contact_high_water"], theory=PAIRS * 4)
claim("finds 310 contacts", lambda runs: runs[ROOMY].row_watermarks["contact_high_water"], rel=0.03)
claim("is 420 rows", lambda runs: rows(runs["point friction"]), theory=PAIRS * 4 * 3)
lesson.check()
