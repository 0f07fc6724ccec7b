# %% [markdown]
# # 21 · Contact forces
#
# You read a foot's contact force for a reward, or a fingertip's for a grasp, and the numbers look odd. One foot
# carries nearly everything, or a light touch reads as a hammer blow. Some of what the solver reports is fixed by
# physics, and some is not. It pays to know which.
#
# Here a plank of 1 kg lies on two posts. A stack of two boxes, 1.5 kg each, stands on it.

# %%
import steelviz as sv

SPAN, PLANK, BOX, G = 0.4, 1.0, 1.5, 9.81


def bridge(offset=0.0, posts="left right", drop=0.0):
    scene = sv.Scene(settings=sv.Settings(iterations=100, contact_regularization=0.1, contact_gap=0.01))
    scene.add_ground()
    for name in posts.split():  # Kinematic, because a static body reports no force.
        x = {"left": -SPAN / 2, "middle": 0, "right": SPAN / 2}[name]
        scene.add_box(name, size=(0.01, 0.12, 0.08), pos=(x, 0, 0.04), kinematic=True, color="gray")
    scene.add_box("plank", size=(0.68, 0.12, 0.02), pos=(0, 0, 0.09), mass=PLANK)
    scene.add_box("lower", size=(0.08, 0.08, 0.08), pos=(offset, 0, 0.14), mass=BOX)
    scene.add_box("upper", size=(0.08, 0.08, 0.08), pos=(offset, 0, 0.22 + drop), mass=BOX)
    return scene


def lever_rule(offset):
    """The left post's load. The right post's is that of the opposite offset."""
    return G * (PLANK / 2 + 2 * BOX * (0.5 - offset / SPAN))


def load(run, post):
    return -run.contact_force(post)[:, 2]


lesson = sv.Lesson(bridge, seconds=0.5, layers=["contacts"], speed=0.5, symptoms=["wrong_force"], repeatable_until=0.25)
lesson.metric(
    "left_post", "N", lambda run: load(run, "left"), analytic=lambda run: lever_rule(run.position("lower")[0, 0])
)
lesson.metric("middle_post", "N", lambda run: load(run, "middle") if "middle" in run.names else 0 * run.time)
lesson.metric("lower_box", "N", lambda run: run.contact_force("lower")[:, 2], analytic=BOX * G)
lesson.metric("upper_box", "N", lambda run: run.contact_force("upper")[:, 2], analytic=BOX * G)
lesson.variant("in the middle")
lesson.variant("15 cm along", offset=0.15)
lesson.variant("30 cm along", offset=0.3)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **In the middle**, each post carries 19.6 N. That is half of the whole weight.
# - At **15 cm**, the left post has 8.6 N and the right post 30.7 N, as the lever rule says: see the dashed line.
#   Together they still carry 39.2 N.
# - At **30 cm**, the rule wants the left post to pull. A contact can only push, so the force there is under
#   0.01 N, and the plank tips.
#
# ## Key parameter
#
# `run.contact_force(body)` is the sum of all contact forces on a body. How a load is split among more supports
# than it needs depends on `contact_regularization`. At zero the split is arbitrary; too high, and bodies
# [sink in](20_contact_softness.py). In your own Newton code, ask the solver for each contact's force:
#
# ```python
# model = builder.finalize()
# pipeline = newton.CollisionPipeline(model)
# contacts, state = pipeline.contacts(), model.state()
# solver = newton.solvers.SolverSteel(model, contact_regularization=0.1)
# seen = solver.observables({solver.ObservableKind.CONTACT_F}, contacts=contacts)
# pipeline.collide(state, contacts)
# solver.step(state, model.state(), model.control(), contacts, 1 / 240, observables=seen)
# forces = seen.contact_f.numpy()[:, :3]  # On the body of each contact's first shape.
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("The lower box holds up the upper one. What is its contact force?", chart="lower_box")
lesson.question(
    "Add a middle post, with no regularization. What does it carry?",
    {"posts": "middle left right"},
    {"posts": "left right middle"},
    contact_regularization=0.0,
    chart="middle_post",
)
lesson.question(
    "Drop the upper box from 5 cm. What is the peak force on it?",
    {"dt": 1 / 240},
    {"dt": 1 / 960},
    drop=0.05,
    chart="upper_box",
)
lesson.explore(
    "dt",
    contact_regularization=[0.0, 0.1],
    offset=(0.0, 0.3),
    posts=["left right", "middle left right", "left right middle"],
    drop=[0.0, 0.05],
)

# %% [markdown]
# <details><summary>The lower box holds up the upper one. What is its contact force?</summary>
#
# Only its own weight, 14.7 N. The plank pushes it up with the weight of both, and the upper box pushes it down.
# So a part that is squeezed in a gripper also reads just its weight. Read the finger instead.
#
# </details>
#
# <details><summary>Add a middle post, with no regularization. What does it carry?</summary>
#
# That depends on the order in which you added the posts. As the first it takes more than 25 N, and as the last
# it takes less than 10 N. With a regularization of 0.1, the two orders agree to within 0.5 N.
#
# </details>
#
# <details><summary>Drop the upper box from 5 cm. What is the peak force on it?</summary>
#
# It is whatever the step makes it: under 400 N at the default, and over 500 N with `dt=1/960`. Yet the mean
# over the run is the box's weight at both steps, to within 1%.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel solves for impulses, and reports each impulse divided by `dt`. At rest, the forces on a body must cancel
# its weight, and their torques must cancel too. For a plank of mass $m$ on two posts a distance $L$ apart, with
# a load $M$ at $x$ from the middle, those two conditions fix both forces:
#
# $$F_\text{left} = \frac{m g}{2} + M g \left(\frac{1}{2} - \frac{x}{L}\right)$$
#
# ### In this scene
#
# A third post adds an unknown and no condition, so many splits are equally right. A real plank chooses by
# bending. A rigid one cannot, and the contacts that are solved first take the most. Regularization lets each
# contact give a little, like a spring, and then there is just one answer.
#
# ### Considerations
#
# - **Cost.** The solver has the impulses anyway. Reporting them adds no rows and no sweeps.
# - **Accuracy.** Trust sums over a body, and means over time. Do not trust one corner of a box, or one step of
#   an impact. Even a regularized split is the model's own, and knows nothing of your plank's stiffness.
# - **Interactions.** With too few [iterations](22_iterations.py), a stack sinks before its forces are right.
#   Contacts whose [rows were dropped](27_row_capacity.py) report zero.
# - **Use it when** forces feed a reward, a sensor model or a test. Average over several steps, and add a little
#   regularization if a body stands on more than three points.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 21` runs them too.

# %%
for order, posts in [("first", "middle left right"), ("last", "left right middle")]:
    lesson.experiment(f"{order}, rigid", posts=posts, contact_regularization=0.0, seconds=0.2)
    lesson.experiment(f"{order}, soft", posts=posts)
lesson.experiment("drop", drop=0.05)
lesson.experiment("drop, short step", drop=0.05, dt=1 / 960)

EVEN, UNEVEN, TIPPING = "in the middle", "15 cm along", "30 cm along"


def settled(run, post):
    return load(run, post)[-24:].mean()


def on_upper(run):
    return run.contact_force("upper")[1:, 2]


def mean_error(run):
    return 100 * abs(on_upper(run).mean() / (BOX * G) - 1)


claim = lesson.claim
claim("carries 19.6 N", lambda runs: settled(runs[EVEN], "left"), theory=lever_rule(0), rel=0.01)
claim("has 8.6 N", lambda runs: settled(runs[UNEVEN], "left"), theory=lever_rule(0.15), rel=0.03)
claim("right post 30.7 N", lambda runs: settled(runs[UNEVEN], "right"), theory=lever_rule(-0.15), rel=0.01)
claim(
    "still carry 39.2 N",
    lambda runs: settled(runs[UNEVEN], "left") + settled(runs[UNEVEN], "right"),
    theory=(PLANK + 2 * BOX) * G,
)
claim("under 0.01 N", lambda runs: load(runs[TIPPING], "left")[12:60].max())
claim("own weight, 14.7 N", lambda runs: -settled(runs[EVEN], "lower"), theory=BOX * G)
claim("more than 25 N", lambda runs: settled(runs["first, rigid"], "middle"))
claim("less than 10 N", lambda runs: settled(runs["last, rigid"], "middle"))
claim("within 0.5 N", lambda runs: abs(settled(runs["first, soft"], "middle") - settled(runs["last, soft"], "middle")))
claim("under 400 N", lambda runs: on_upper(runs["drop"]).max())
claim("over 500 N", lambda runs: on_upper(runs["drop, short step"]).max())
claim("within 1%", lambda runs: max(mean_error(runs["drop"]), mean_error(runs["drop, short step"])))
lesson.check()
