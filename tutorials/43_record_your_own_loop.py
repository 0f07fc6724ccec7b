# %% [markdown]
# # 43 · Record your own loop
#
# Your own Newton loop misbehaves on a server with no screen, and all that you have is a column of numbers. A `Recorder`
# adds a few lines to that loop, and gives you a replay like those in these lessons. Put it beside `simulate`, and you
# know whether the fault is in the scene or in the loop.
#
# Here a crate is tossed 30 cm above the ground. One of the two loops has a common mistake.

# %%
from functools import partial

import newton
import numpy as np
import warp as wp

import steelviz as sv
from replay import Recorder

SECONDS, RATE, HALF = 0.4, 240, 0.12


def tossed_crate(height=0.3):
    builder = newton.ModelBuilder()
    builder.add_ground_plane()
    crate = builder.add_body(xform=wp.transform((0, 0, height + HALF), wp.quat_identity()), label="crate")
    builder.add_shape_box(crate, hx=HALF, hy=HALF, hz=HALF)
    builder.joint_qd[0] = 0.5
    return builder


def own_loop(device, fps=60, collide_every=1):
    recorder = Recorder(fps=fps)
    model = tossed_crate().finalize(device=device)
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model)
    now, later, contacts = model.state(), model.state(), pipeline.contacts()
    take = recorder.variant("own loop", model, units={"height": "m"})
    for step in range(round(SECONDS * RATE) + 1):
        if step % (RATE // fps) == 0:
            take.frame(now, height=now.body_q.numpy()[0, 2] - HALF)
        if step % collide_every == 0:
            pipeline.collide(now, contacts)
        solver.step(now, later, None, contacts, 1 / RATE)
        now, later = later, now
    take.check(solver)
    return recorder.replay()  # recorder.save(path) would write it as a file.


def free_fall(run):
    return np.maximum(run.position("crate")[0, 2] - HALF - 9.81 * run.time**2 / 2, 0)


lesson = sv.Lesson(tossed_crate, seconds=SECONDS, fps=60, symptoms=["tunnelling", "not_repeatable"], speed=0.3)
height = lesson.metric("height", "m", lambda run: run.position("crate")[:, 2] - HALF, analytic=free_fall)
lesson.variant("own loop", own_loop)
lesson.variant("simulate")
lesson.variant("collides only once", partial(own_loop, collide_every=1000))
lesson.show()

# %% [markdown]
# ## What to look at
#
# - The **own loop** and **simulate** are the same run. In every frame their poses agree to within 0.001 mm.
# - The loop that **collides only once** looks for contacts at the start, when the ground is far away. The crate falls
#   straight through it, and ends 0.49 m below.
# - Until it lands, the crate follows the dashed line of free fall. Halfway through, the recording has it down by 0.20
#   m.
#
# ## Key parameter
#
# `Recorder(fps=)` is how many frames you record for each simulated second. Too few, and the replay misses what happened
# between them. Too many, and the file grows for nothing. You call `take.frame` at that rate yourself, and each keyword
# that you give it becomes a chart.
#
# ```python
# from replay import Recorder
#
# recorder = Recorder(fps=60)  # Before finalize, so that --device counts.
# model = builder.finalize()
# state = model.state()
# take = recorder.variant("mine", model, units={"z": "m"})
# take.frame(state, z=state.body_q.numpy()[0, 2])  # In your loop, once a frame.
# recorder.save()
# ```
#
# Run your script with `--record mine.json`, and play the file with `steelviz view mine.json`. If your program already
# uses a Newton viewer, put `sv.ReplayViewer` in its place.
#
# ## Try changing
#
# The sliders give the same builder to `simulate`. Click a question to set the sliders, or drag them yourself. Guess
# each answer before you open it.

# %%
lesson.question("Does a step as long as a frame change the fall?", dt=1 / 60)
lesson.question("What if contacts are found only once they touch?", contact_gap=0.0)
lesson.explore("dt", "contact_gap", height=(0.05, 0.6))

# %% [markdown]
# <details><summary>Does a step as long as a frame change the fall?</summary>
#
# Yes. Halfway through, the crate is 12 mm lower than before. So record less often, but do not step less often.
#
# </details>
#
# <details><summary>What if contacts are found only once they touch?</summary>
#
# With no gap, the crate sinks more than 1 mm into the ground before it is noticed.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A step is three things: find the contacts, solve, and swap the two states. The recorder only reads a state, so it
# cannot change the run. It has no clock of its own, and takes your frames to be $1 / \text{fps}$ apart. The replay
# runs at the true speed only if the number of steps between two frames is
#
# $$n = \frac{1}{\text{fps} \cdot \Delta t}$$
#
# ### In this scene
#
# There are four steps to a frame. `simulate` takes the same builder, and does the same three things with the same
# defaults. So any difference between the two points to your loop, or to a setting that only one of them has.
#
# With `fps=10` the last pose is the same to within 0.001 mm, but only five frames are kept, and the landing falls
# between two of them. With `collide_every=4`, once a frame, the crate sinks by less than 0.1 mm: contacts are found
# well before they touch, and the solver measures their distance anew at each step. That fails once a body crosses the
# whole gap between two searches.
#
# ### Considerations
#
# - **Cost.** Each frame copies the poses. The loop itself costs more, because Python launches every kernel:
#   `simulate` [captures a graph](46_what_a_step_costs.py) instead.
# - **Accuracy.** A recorder keeps poses, joints, your metrics and any `contacts=` that you pass, at frames. `simulate`
#   keeps them at every step.
# - **Interactions.** `simulate` grows its [row capacities](27_row_capacity.py) as needed, and your loop does not.
#   `take.check(solver)` marks a replay in which rows were dropped. The [contact gap](15_contact_gap.py) decides how
#   early contacts are found.
# - **Use it when** the loop has to be yours, as with a training framework or another solver. If only the control is
#   yours, `simulate(controller=)` is less work.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 43` runs them too.

# %%
lesson.experiment("few frames", partial(own_loop, fps=10))
lesson.experiment("once a frame", partial(own_loop, collide_every=4))
lesson.experiment("long step", dt=1 / 60)
lesson.experiment("no gap", contact_gap=0.0)


def path(replay):
    return replay.variants[0].poses[:, 0, :3]


def apart(a, b):
    return 1000 * abs(a - b).max()


OWN, ONCE = "own loop", "collides only once"
claim = lesson.claim
claim(
    "agree to within 0.001 mm", lambda runs: apart(path(runs[OWN]), runs["simulate"].position("crate")[::4]), theory=0
)
claim("ends 0.49 m below", lambda runs: HALF - path(runs[ONCE])[-1, 2], theory=9.81 * SECONDS**2 / 2 - 0.3, rel=0.02)
claim(
    "down by 0.20 m", lambda runs: path(runs[OWN])[0, 2] - path(runs[OWN])[12, 2], theory=9.81 * (SECONDS / 2) ** 2 / 2
)
claim("same to within 0.001 mm", lambda runs: apart(path(runs["few frames"])[-1], path(runs[OWN])[-1]))
claim("only five frames", lambda runs: len(path(runs["few frames"])), theory=SECONDS * 10 + 1)
claim("less than 0.1 mm", lambda runs: 1000 * (HALF - path(runs["once a frame"])[:, 2].min()))
claim(
    "is 12 mm lower",
    lambda runs: 1000 * (height(runs["simulate"])[48] - height(runs["long step"])[12]),
    theory=1000 * 9.81 * (SECONDS / 2) * (1 / 60 - 1 / RATE) / 2,
)
claim("more than 1 mm", lambda runs: -1000 * height(runs["no gap"]).min())
lesson.check()
