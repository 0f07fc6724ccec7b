# %% [markdown]
# # 03 · Shapes
#
# You set a part down on the table, and it hovers, or jumps out of the surface. Most often the solver is
# fine, and the shape is not the size that you think. One tool wants half of a box's edge and the next wants
# all of it, and a capsule is longer than its height.
#
# Here one solid of each kind is dropped, first upright and then on its side.

# %%
import numpy as np

import steelviz as sv

PYRAMID = {
    "vertices": 0.04 * np.array([(1, 1, -1), (-1, 1, -1), (-1, -1, -1), (1, -1, -1), (0, 0, 1)]),
    "faces": [(0, 2, 1), (0, 3, 2), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)],
}


def solids(degrees=0, start=0.16, capsule_height=0.08):
    def at(x, y):
        return {"pos": (x, y, start), "rpy": (0, np.radians(degrees), 0)}

    scene = sv.Scene()
    scene.add_ground()
    scene.add_capsule("capsule", radius=0.025, height=capsule_height, **at(-0.3, 0.1))
    scene.add_cylinder("cylinder", radius=0.03, height=0.1, **at(-0.12, 0.1))
    scene.add_cone("cone", radius=0.045, height=0.1, **at(0.02, 0.1))
    scene.add_ellipsoid("ellipsoid", radii=(0.03, 0.04, 0.06), **at(0.16, 0.1))
    scene.add_sphere("sphere", radius=0.04, **at(-0.12, -0.12))
    scene.add_box("box", size=(0.04, 0.06, 0.09), **at(0.02, -0.12))
    scene.add_mesh("mesh", **PYRAMID, **at(0.16, -0.12))
    return scene


def reach(run):
    """From the capsule's middle down to its lowest point, at the tilt that it starts with."""
    size = {"degrees": 0, "capsule_height": 0.08} | run.parameters
    return 0.025 + size["capsule_height"] / 2 * np.cos(np.radians(size["degrees"]))


lesson = sv.Lesson(solids, seconds=0.6, fps=60, symptoms=["wrong_shape", "escaped"], layers=["contacts"], speed=0.5)
capsule_z = lesson.metric("capsule_z", "m", lambda run: run.position("capsule")[:, 2], analytic=reach)
lesson.variant("upright")
lesson.variant("on their sides", degrees=90)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - A body's position is the middle of its shape, so it rests as high as the shape reaches down.
# - The **capsule** has a height of 8 cm, yet upright it rests at 65 mm, the dashed line. Its height leaves
#   out the two caps. On its side it rests at 25 mm, its radius.
# - On their sides, the **cone** and the **pyramid** tip until a slanted face lies flat. The pyramid is a mesh.
#
# ## Key parameter
#
# The size. Too large, and a part seems to hover and will not fit where it should. Too small, and it seems to
# sink in. A `Scene` takes whole lengths, as a ruler gives them, or `half_extents=` and `half_height=`.
# Newton's builder takes **halves**:
#
# ```python
# body = builder.add_body(xform=wp.transform((1.0, 0.0, 0.065), wp.quat_identity()))
# builder.add_shape_capsule(body, radius=0.025, half_height=0.04)  # 13 cm from tip to tip.
# body = builder.add_body(xform=wp.transform((2.0, 0.0, 0.045), wp.quat_identity()))
# builder.add_shape_box(body, hx=0.02, hy=0.03, hz=0.045)  # 4 by 6 by 9 cm.
# ```
#
# MuJoCo's geom `size` is in halves too. A URDF's box `size` and cylinder `length` are whole.
#
# ## Try changing
#
# `start` is the height of each body's middle. Click a question to set the sliders, or drag them yourself. Guess each
# answer before you open it.

# %%
lesson.question("You forget the caps, and start the capsule at half its height.", start=0.04)
lesson.question("You give Newton the whole height as `half_height`.", capsule_height=0.16)
lesson.question("Does the capsule stay upright if you tilt it by 5°?", degrees=5)
lesson.explore(degrees=(0, 90), start=(0.04, 0.3), capsule_height=(0.02, 0.16), seconds=1.0)

# %% [markdown]
# <details><summary>You forget the caps, and start the capsule at half its height. What happens?</summary>
#
# It starts 25 mm inside the ground, and is thrown out at 1.2 m/s.
#
# </details>
#
# <details><summary>You give Newton the whole height as <code>half_height</code>. What changes?</summary>
#
# Try a height of 16 cm. The capsule stands 40 mm too high. Mass comes from volume, so it is also 71% too heavy.
#
# </details>
#
# <details><summary>Does the capsule stay upright if you tilt it by 5°?</summary>
#
# No. It stands on a single point, and only a perfectly straight drop leaves it balanced. Tilted, it topples
# until its middle is down to 25 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The solver never sees a shape. Before each step, collision detection turns each pair of nearby shapes into a
# few *contact points*, and the solver keeps those from closing. So a body rests with its lowest point on the
# ground. For a capsule of radius $r$ and height $h$, tilted by $\theta$, that puts the middle at
#
# $$z = r + \tfrac{1}{2} h \cos\theta$$
#
# ### In this scene
#
# Every shape rests where its geometry says, to within 0.01 mm:
#
# | Shape | Upright | On its side |
# |---|---|---|
# | Sphere | The radius | The radius |
# | Box | Half of its z edge | Half of its x edge |
# | Cylinder | Half the height | The radius |
# | Capsule | Half the height, plus the radius | The radius |
# | Ellipsoid | Its z radius | Its x radius |
# | Cone, pyramid | Half the height | That, times the sine of half the angle at the point |
#
# ### Considerations
#
# - **Cost.** Each contact point is [work for the solver](46_what_a_step_costs.py). A sphere needs one on the
#   ground, and a flat face needs several.
# - **Accuracy.** Round shapes are truly round, and not made of facets. Prefer them to a mesh for anything
#   that rolls.
# - **Interactions.** A mesh collides as its convex hull unless you [ask for more](04_concave_meshes.py). The
#   shape also sets [mass and inertia](05_mass_and_inertia.py). A part that starts too low is
#   [thrown out](18_depenetration_velocity.py).
# - **Use it when** you bring in a new part. Drop it on the ground, and compare its resting height with a ruler.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 03` runs them too.

# %%
lesson.experiment("no caps", start=0.04, seconds=0.05)
lesson.experiment("doubled", capsule_height=0.16, seconds=0.3)
lesson.experiment("tilted", degrees=5, seconds=1.0)

UP, SIDE = "upright", "on their sides"
HEIGHTS = {
    "sphere": (0.04, 0.04),
    "box": (0.09 / 2, 0.04 / 2),
    "cylinder": (0.1 / 2, 0.03),
    "capsule": (0.08 / 2 + 0.025, 0.025),
    "ellipsoid": (0.06, 0.03),
    "cone": (0.1 / 2, 0.1 / 2 * np.sin(np.arctan(0.045 / 0.1))),
    "mesh": (0.08 / 2, 0.08 / 2 * np.sin(np.arctan(0.04 / 0.08))),
}


def worst_miss(runs):
    rests = [[runs[label].position(name)[-1, 2] for label in (UP, SIDE)] for name in HEIGHTS]
    return abs(np.subtract(rests, list(HEIGHTS.values()))).max()


claim = lesson.claim
claim("upright it rests at 65 mm", lambda runs: 1000 * capsule_z(runs[UP])[-1], theory=80 / 2 + 25)
claim("side it rests at 25 mm", lambda runs: 1000 * capsule_z(runs[SIDE])[-1], theory=25)
claim("out at 1.2 m/s", lambda runs: runs["no caps"].velocity("capsule")[1, 2], theory=0.2 * 0.025 * 240)
claim("stands 40 mm too high", lambda runs: 1000 * (capsule_z(runs["doubled"])[-1] - capsule_z(runs[UP])[-1]))
claim("71% too heavy", lambda runs: 100 * (runs["doubled"].mass("capsule") / runs[UP].mass("capsule") - 1))
claim("down to 25 mm", lambda runs: 1000 * capsule_z(runs["tilted"]).min(), theory=25)
claim("to within 0.01 mm", lambda runs: 1000 * worst_miss(runs))
lesson.check()
