# %% [markdown]
# # 04 · Concave meshes
#
# Your robot drops a part into a cup, and the part stops in mid-air, on a lid that is not there. The cup that
# you drew is hollow. The cup that collides is its *convex hull*: what you would get by wrapping it in film.
#
# Here a ball falls into a cup 4 cm tall, with a floor 5 mm thick. The mesh is the same in all three runs.

# %%
import numpy as np

import steelviz as sv

RIM, FLOOR, RADIUS = 0.04, 0.005, 0.025
OUTLINE = [(0.035, 0), (0.07, RIM), (0.064, RIM), (0.033, FLOOR)]  # Radius and height: up outside, down inside.


def cup_mesh(sides):
    angles = 2 * np.pi * np.arange(sides) / sides
    vertices = [(r * np.cos(angle), r * np.sin(angle), z) for r, z in OUTLINE for angle in angles]
    rings = np.arange(len(vertices)).reshape(-1, sides)
    # A point in the middle of each side of the floor closes the mesh.
    rings = np.vstack([np.full(sides, len(vertices)), rings, np.full(sides, len(vertices) + 1)])
    after = np.roll(rings, -1, axis=1)
    lower, upper = [rings[1:-1], after[1:-1], after[2:]], [rings[:-2], after[1:-1], rings[1:-1]]
    faces = np.concatenate([np.dstack(lower), np.dstack(upper)]).reshape(-1, 3)
    return {"vertices": [*vertices, (0, 0, 0), (0, 0, FLOOR)], "faces": faces}


def cup(collision="convex", sides=8):
    scene = sv.Scene(settings=sv.Settings(row_watermark=True))
    scene.add_ground(z=-0.02)
    scene.add_mesh("cup", **cup_mesh(sides), collision=collision, static=True)
    scene.add_sphere("ball", RADIUS, pos=(0, 0, 0.13))
    return scene


def contacts(run):
    return run.row_watermarks["contact_high_water"]


lesson = sv.Lesson(cup, seconds=0.4, fps=60, symptoms=["wrong_shape"], layers=["contacts"], speed=0.3)
underside = lesson.metric(
    "underside", "mm", lambda run: 1000 * (run.position("ball")[:, 2] - RADIUS), analytic=1000 * FLOOR
)
lesson.metric("most_contacts", "1", lambda run: np.full(len(run.time), contacts(run)))
lesson.variant("hull (default)")
lesson.variant("convex parts", collision="decompose")
lesson.variant("exact mesh", collision="mesh")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - On the **hull**, the ball's underside stops at 40.0 mm, level with the rim. The player draws what collides,
#   so here you can see the lid.
# - With **convex parts** it falls in, and comes within 1 mm of the dashed line, the cup's floor.
# - On the **exact mesh** it rests at 5.0 mm, on the floor itself.
#
# ## Key parameter
#
# `collision`, a keyword of `add_mesh`, is `"convex"`, `"decompose"` or `"mesh"`. Too coarse, and holes close.
# Too fine, and you pay for detail that nothing touches. Decomposing needs the extra `import`. It takes a while
# the first time, and the result is kept.
#
# Newton itself starts from the other end. A mesh collides by its triangles until you replace it:
#
# ```python
# mesh = newton.Mesh.create_box(0.05, 0.05, 0.05)  # Your own mesh goes here.
# shape = builder.add_shape_mesh(-1, mesh=mesh)
# builder.approximate_meshes("convex_hull", shape_indices=[shape])  # Or "coacd", for convex parts.
# ```
#
# In a USD file for PhysX or Isaac Lab this is `physics:approximation`, with `convexHull` or
# `convexDecomposition`.
#
# ## Try changing
#
# Each new number of sides has to be decomposed anew. Click a question to set the sliders, or drag them yourself.
# Guess each answer before you open it.

# %%
lesson.question("Does a finer mesh, with 64 sides, open the hull?", sides=64, same=True)
lesson.question(
    "What do 64 sides do to the exact mesh?", {"sides": 8}, {"sides": 64}, collision="mesh", chart="most_contacts"
)
lesson.question(
    "Can a `contact_gap` of 2 mm make the exact mesh cheaper?",
    {"contact_gap": 0.1},
    {"contact_gap": 0.002},
    collision="mesh",
    chart="most_contacts",
)
lesson.explore("contact_gap", collision=["convex", "decompose", "mesh"], sides=[8, 16, 64])

# %% [markdown]
# <details><summary>Does a finer mesh, with 64 sides, open the hull?</summary>
#
# No. The ball still stops at 40.0 mm. A hull has no hollows, however fine the mesh.
#
# </details>
#
# <details><summary>What do 64 sides do to the exact mesh?</summary>
#
# There are eight times the triangles to test, but less than twice the contacts to solve. Newton thins a mesh's
# contacts out before the solver sees them.
#
# </details>
#
# <details><summary>Can a <code>contact_gap</code> of 2 mm make the exact mesh cheaper?</summary>
#
# Yes. Only the floor is now near enough to count, which leaves at most 8 contacts. The ball still ends at 5.0 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A shape is *convex* if the straight line between any two of its points stays inside it. That makes collision
# simple, because two convex shapes can touch in only one place. The hull of the vertices $p_i$ holds all of
# their weighted averages:
#
# $$\text{hull} = \Big\{ \sum_i c_i\, p_i \ :\ c_i \ge 0,\ \sum_i c_i = 1 \Big\}$$
#
# A decomposition cuts the mesh into pieces that are nearly convex, and takes the hull of each. The exact mesh
# tests triangles one by one.
#
# ### In this scene
#
# The averages of the rim's vertices fill the opening, and that is the lid. It is cheap: with the ground, the
# hull gives the ball 2 contacts. The parts and the triangles each give more than 10 contacts, because every
# piece of wall near the ball offers its own.
#
# ### Considerations
#
# - **Cost.** It grows with the number of parts or triangles near the other body. The first exact mesh also
#   compiles more kernels.
# - **Accuracy.** Each part is a hull too, so it can bulge into the hollow. Check a tight fit, such as a peg in
#   its hole, against the exact mesh.
# - **Interactions.** The [contact gap](15_contact_gap.py) decides how many pieces count as near, and so how
#   many [rows](27_row_capacity.py) you need. Thin walls invite [tunnelling](16_tunnelling.py).
# - **Use it when** something must go into or through a part. Otherwise keep the hull. For plain bins and cups,
#   `add_open_box` and `add_open_cylinder` are already made of convex [shapes](03_shapes.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 04` runs them too.

# %%
lesson.experiment("fine hull", sides=64)
lesson.experiment("fine mesh", sides=64, collision="mesh")
lesson.experiment("small gap", collision="mesh", contact_gap=0.002)

HULL, PARTS, EXACT = "hull (default)", "convex parts", "exact mesh"


claim = lesson.claim
claim("underside stops at 40.0 mm", lambda runs: underside(runs[HULL])[-1], theory=1000 * RIM)
claim("comes within 1 mm", lambda runs: abs(underside(runs[PARTS])[-1] - 1000 * FLOOR))
claim("rests at 5.0 mm", lambda runs: underside(runs[EXACT])[-1], theory=1000 * FLOOR)
claim("still stops at 40.0 mm", lambda runs: underside(runs["fine hull"])[-1], theory=1000 * RIM)
claim("less than twice the contacts", lambda runs: contacts(runs["fine mesh"]) / contacts(runs[EXACT]))
claim("at most 8 contacts", lambda runs: contacts(runs["small gap"]))
claim("still ends at 5.0 mm", lambda runs: underside(runs["small gap"])[-1], theory=1000 * FLOOR)
claim("the ball 2 contacts", lambda runs: contacts(runs[HULL]))
claim("more than 10 contacts", lambda runs: min(contacts(runs[PARTS]), contacts(runs[EXACT])))
lesson.check()
