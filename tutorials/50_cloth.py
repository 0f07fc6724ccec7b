# %% [markdown]
# # 50 · Cloth
#
# Your towel hangs like a sheet of rubber, and a stiffer material does not help. The material is not at
# fault: the solver stopped before the pull had travelled from the hem to where the towel is held. Cloth
# runs on Newton's `SolverVBD`, and its *accuracy* says how long that solver may work.
#
# Here a cotton towel, 40 cm square and 1 mm thick, falls onto a ball at each of the three levels.

# %%
import numpy as np

import steelviz as sv

CENTER, RADIUS = (0, 0, 0.2), 0.08


def cloth(accuracy="default", thickness=0.001, self_contact=False, setup="drape"):
    scene = sv.Scene(cloth_accuracy=accuracy)
    scene.add_ground()
    sheet = {"thickness": thickness, "self_contact": self_contact}
    if setup == "drape":
        scene.add_sphere("ball", RADIUS, pos=CENTER, static=True)
        scene.add_cloth("towel", (0.4, 0.4), pos=(0, 0, 0.3), resolution=12, **sheet)
    elif setup == "stack":  # One napkin on another.
        scene.add_cloth("below", (0.12, 0.12), pos=(0, 0, 0.003), resolution=3, **sheet)
        scene.add_cloth("towel", (0.1, 0.1), pos=(0, 0, 0.01), resolution=3, **sheet)
    else:  # A limp ribbon, dropped on its end.
        scene.add_material("limp", like="cotton", youngs_modulus=3e4)
        upright = {"pos": (0, 0, 0.155), "rpy": (0, 1.5, 0)}
        scene.add_cloth("towel", (0.3, 0.03), resolution=(20, 1), material="limp", **upright, **sheet)
    return scene


def above_ball(run):
    return 1000 * (np.linalg.norm(run.points("towel") - CENTER, axis=-1).min(axis=1) - RADIUS)


lesson = sv.Lesson(cloth, seconds=0.6, symptoms=["stretch", "penetration", "slow"], speed=0.5, repeatable_until=0.25)
stretch = lesson.metric("stretch", "%", lambda run: 100 * run.stretch("towel"))
clearance = lesson.metric("clearance", "mm", above_ball, analytic=lambda run: 500 * run.parameters["thickness"])
lesson.metric("top", "mm", lambda run: 1000 * run.points("towel")[..., 2].max(axis=1))
for accuracy in ("fast", "default", "super"):
    lesson.variant(accuracy, accuracy=accuracy)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - The chart follows the most stretched edge of the mesh. At **fast** it peaks at 11%, as the falling hem
#   jerks the towel taut. At **default** the peak is 6.4%, and at **super** it is 5.3%.
# - Over the whole run, the mean falls from 3.6% through 2.3% to 1.5%. The gains shrink, because what is left
#   is the give of the cotton itself.
# - Choose **clearance**. The mesh is the middle of the fabric, so contacts hold it half a thickness above the
#   ball, at the dashed line. Even the landing leaves the vertices at least 0.4 mm outside it.
#
# ## Key parameter
#
# `Scene(cloth_accuracy=...)` is `"fast"`, `"default"` or `"super"`. A level says how many substeps make a
# step, and how many iterations each gets. Steel's own `iterations` do nothing for cloth, and a scene in which
# Steel moves nothing refuses them. In your own Newton code the same choice is made in two places:
#
# ```python
# start = {"pos": wp.vec3(0, 0, 2), "rot": wp.quat_identity(), "vel": wp.vec3()}
# builder.add_cloth_grid(dim_x=12, dim_y=12, cell_x=0.03, cell_y=0.03, mass=3e-4, **start)
# builder.color(include_bending=True)
# model = builder.finalize()
# solver = newton.solvers.SolverVBD(model, iterations=4)
# dt = 1 / 240 / 4  # Four substeps.
# ```
#
# ## Try changing
#
# These runs take seconds, so in the notebook a slider waits until you let go of it. The first slider is the towel's
# accuracy.

# %%
lesson.explore(accuracy=["fast", "default", "super"])

# %% [markdown]
# The others are for cloth that touches cloth. Click a question to set them, or drag them yourself. Guess each answer
# before you open it.

# %%
lesson.question(
    "How far apart do two napkins lie, one on the other?",
    {"thickness": 0.002},
    {"thickness": 0.004},
    setup="stack",
    self_contact=True,
    chart="top",
)
lesson.question(
    "The towel above has `self_contact=False`. What does that do to a fold?",
    {"self_contact": False},
    {"self_contact": True},
    setup="fold",
    thickness=0.002,
    chart="top",
)
lesson.explore(
    setup=["fold", "stack"], thickness=[0.002, 0.004], self_contact=[False, True], start_at={"self_contact": True}
)

# %% [markdown]
# <details><summary>How far apart do two napkins lie, one on the other?</summary>
#
# By their thickness. The middles of 2 mm napkins lie 2.0 mm apart, and those of 4 mm ones end 4.0 mm apart.
#
# </details>
#
# <details><summary>The towel above has <code>self_contact=False</code>. What does that do to a fold?</summary>
#
# It lets the layers through each other. A ribbon that is dropped on its end then crosses
# itself. With self-contact it never does, and piles up in loops.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Vertex block descent moves one vertex at a time to where its neighbours, its contacts and its own inertia
# balance. One pass over the vertices carries a pull about one cell further. How many passes a substep of length
# $\Delta t$ needs grows with
#
# $$\kappa = \frac{E\,\Delta t^2}{\rho\, \ell^2}$$
#
# where $E$ is Young's modulus, $\rho$ the density and $\ell$ the width of a cell. A solve that stops early leaves
# the cloth longer than it should be. A stiffer material raises $\kappa$, and so gains little. A shorter substep
# lowers it with its square, which is why `"super"` spends more on substeps than on iterations.
#
# ### In this scene
#
# The few cells on top of the ball carry the whole towel, so that is where the stretch is. The towel's faces
# collide as well as its vertices, or the ball would bulge through between them.
#
# ### Considerations
#
# - **Cost.** It goes with vertices times substeps times iterations. Self-contact adds a search to every substep,
#   and takes longer than all the rest.
# - **Accuracy.** A finer mesh folds more finely, but raises $\kappa$, and so stretches more at the same level.
#   Thickness adds weight and stiffness in step with each other, and resistance to bending with its cube.
# - **Interactions.** A smaller [`dt`](02_timestep.py) shortens the substeps too. Free rigid bodies feel the cloth.
#   Robots and [rods](51_rods.py) push it without feeling it, as `scene.summary()` tells you.
# - **Use it when** the shape of the cloth matters: `"fast"` to lay out a scene, and `"super"` where the cloth
#   carries a load. Leave self-contact on unless you know that nothing folds.
#
# ## The numbers, checked

# %%
for thickness in (0.002, 0.004):
    lesson.experiment(f"stack {thickness}", setup="stack", thickness=thickness, self_contact=True, seconds=0.15)
lesson.experiment("fold", setup="fold", thickness=0.002, self_contact=True)
lesson.experiment("ghost fold", setup="fold", thickness=0.002)


def apart(run):
    return 1000 * (run.position("towel") - run.position("below"))[-1, 2]


def crossings(run):
    """The most places at which, in any one frame, an edge of the mesh passes through a triangle."""
    triangles, frames = run.triangles("towel"), run.points("towel")[::8].astype(float)
    corners = frames[:, None, triangles]
    starts, ends = (frames[:, np.roll(triangles, turn, axis=1).ravel(), None] for turn in (0, 1))
    spans = np.broadcast_arrays(*(corners[..., each, :] - corners[..., 0, :] for each in (1, 2)), starts - ends)
    system = np.stack(spans, axis=-1)
    meet = np.abs(np.linalg.det(system)) > 1e-8  # The others are parallel.
    u, v, along = np.linalg.solve(system[meet], (starts - corners[..., 0, :])[meet][..., None])[..., 0].T
    is_through = np.min([u, v, 1 - u - v, along, 1 - along], axis=0) > 1e-3
    return np.bincount(np.nonzero(meet)[0], is_through).max()


claim = lesson.claim
claim("peaks at 11%", lambda runs: stretch(runs["fast"]).max(), rel=0.05)
claim("the peak is 6.4%", lambda runs: stretch(runs["default"]).max(), rel=0.05)
claim("it is 5.3%", lambda runs: stretch(runs["super"]).max(), rel=0.05)
claim("from 3.6%", lambda runs: stretch(runs["fast"]).mean(), rel=0.05)
claim("through 2.3%", lambda runs: stretch(runs["default"]).mean(), rel=0.05)
claim("to 1.5%", lambda runs: stretch(runs["super"]).mean(), rel=0.05)
claim("at least 0.4 mm outside", lambda runs: clearance(runs["default"]).min())
claim("lie 2.0 mm apart", lambda runs: apart(runs["stack 0.002"]), theory=2)
claim("end 4.0 mm apart", lambda runs: apart(runs["stack 0.004"]), theory=4)
claim("then crosses itself", lambda runs: crossings(runs["ghost fold"]), above=1)
claim("it never does", lambda runs: crossings(runs["fold"]))
lesson.check()
