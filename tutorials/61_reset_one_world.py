# %% [markdown]
# # 61 · Reset one world
#
# In training, each world's episode ends at a time of its own, and that world starts again while the rest go on. A reset
# that forgets something gives no error. It only lets one episode leak into the next, and the policy learns from starts
# that you never meant.
#
# Here three quadrupeds do knee bends. The one in world 1 is knocked over, and is reset after 0.5 s.

# %%
import newton
import numpy as np

import steelviz as sv
from replay import Recorder

EPISODE, RATE, BAD = 0.5, 200, 1


def bend(time):
    return 0.2 * (1 - np.cos(2 * np.pi * time))


def gym(reset="everything", shove=300.0, worlds=3):
    scene = sv.Scene(worlds=worlds, settings=sv.Settings(dt=1 / RATE, enable_joint_limits=True, contact_gap=0.01))
    scene.add_ground()
    scene.add_robot("dog", sv.example_robot("quadruped"))
    for leg in ("FL", "FR", "RL", "RR"):
        scene.set_target(f"{leg}_hip", lambda time: 0.8 + bend(time), seconds=1)
        scene.set_target(f"{leg}_knee", lambda time: -1.6 - 2 * bend(time), seconds=1)
    return scene


def trainer(sim):
    step, given = round(sim.time * RATE), sim.parameters
    if step < 20:
        sim.apply_wrench("trunk", (0, given["shove"], 0), world=BAD)
    if step == EPISODE * RATE and given["reset"] == "everything":
        sim.reset(world=BAD)
    if step == EPISODE * RATE and given["reset"] == "pose only":
        sim.set_pose("trunk", (0, 0, 0.3007), rpy=(0, 0, 0), world=BAD)
        sim.set_joints(np.tile([0, 0.8, -1.6], 4), world=BAD)


def as_if_new(run):
    """World 0's first episode, moved to the time of the reset."""
    return np.interp(run.time - EPISODE, run.time, run.position("trunk")[:, 2], left=np.nan)


lesson = sv.Lesson(gym, seconds=2 * EPISODE, fps=25, speed=0.5, symptoms=["not_repeatable"])
height = lesson.metric("height", "m", lambda run: run.position("trunk", world=BAD)[:, 2], analytic=as_if_new)
neighbour = lesson.metric("neighbour", "m", lambda run: run.position("trunk", world=0)[:, 2])
lesson.variant("reset(world=1)", controller=trainer)
lesson.variant("pose only", controller=trainer, reset="pose only")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - After **reset(world=1)** the fallen robot stands again, and begins its bend anew. The dashed line is a first
#   episode, and the new one follows it to within 0.001 mm.
# - With **pose only** it stands again too, but its targets are still those of the old episode. It drops into the crouch
#   at once, and is up to 14 cm off the dashed line.
# - The other two worlds notice nothing. With either reset or with none, their motion is the same, bit for bit.
#
# ## Key parameter
#
# `sim.reset(world=)` takes a number, a list, or a mask with one boolean for each world. It puts back the state, the
# targets and the model, draws the fields that are random at each reset, and clears what the solver remembers.
#
# In your own Newton code, the last of those is a call of its own. Its mask has one more entry than there are worlds,
# for what all of them share:
#
# ```python
# many = newton.ModelBuilder()
# many.replicate(builder, 3)
# model = many.finalize()
# solver, state = newton.solvers.SolverSteel(model), model.state()
# done = np.array([False, True, False])
# for name in ("joint_q", "joint_qd"):  # Steel's state is these two, and not body_q.
#     now, start = (getattr(each, name).numpy().reshape(3, -1) for each in (state, model))
#     getattr(state, name).assign(np.where(done[:, None], start, now).ravel())
# newton.eval_fk(model, state.joint_q, state.joint_qd, state)
# solver.reset(state, world_mask=wp.array([*done, False], dtype=wp.bool))
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does the neighbour move otherwise if there is no reset?", reset="none", chart="neighbour", same=True)
lesson.question("Does a gentler fall change the next episode?", {"shove": 300.0}, {"shove": 100.0})
lesson.question("Does the world care how many others there are?", worlds=6, same=True)
lesson.explore(controller=trainer, reset=["everything", "pose only", "none"], shove=(0.0, 400.0), worlds=[3, 6])

# %% [markdown]
# <details><summary>Does the neighbour move otherwise if there is no reset?</summary>
#
# No, and the chart is the same. Worlds share the model's arrays and the solver's kernels, but no numbers.
#
# </details>
#
# <details><summary>Does a gentler fall change the next episode?</summary>
#
# No. With 100 N the robot only staggers, so the two charts differ up to the reset. From there on, not one bit of them
# does. That is the test of a reset: end an episode in two ways, and compare the next.
#
# </details>
#
# <details><summary>Does the world care how many others there are?</summary>
#
# No. Among 6 worlds it moves exactly as among three, so you can study a failure in a smaller run.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A step depends on more than positions $q$ and speeds $\dot q$. It also takes the targets $q^*$, and what the solver
# carries over from the step before, such as its impulses $\lambda$:
#
# $$(q, \dot q, \lambda)_\text{next} = \text{step}(q, \dot q, \lambda, q^*)$$
#
# Steel carries over its [friction anchors](10_creep.py), its [warm start](25_warm_start.py), which bodies
# [sleep](37_sleeping.py), and a mass matrix that it updates only now and then. Two episodes are the same only if all of
# these start the same.
#
# ### In this scene
#
# `set_pose` and `set_joints` clear the solver's memory too, so to forget it takes a plain Newton loop. In that loop a
# robot stands for a while and is then reset, with `update_mass_matrix_interval=8`. With `solver.reset`, its second
# episode is its first again, to the last bit. Without that call the two part, although by less than 1 mm.
#
# So this fault never shows in a picture. It shows when you run a failed episode again by itself, and it does not fail.
#
# ### Considerations
#
# - **Cost.** A reset writes a few rows of each array. Nothing is built again, and a captured graph stays valid.
# - **Accuracy.** Bit for bit holds on the CPU. With many bodies in contact it needs
#   [sorted contacts](41_determinism.py), which `scene.build()` switches on for several worlds.
# - **Interactions.** A [random start](63_randomize_dynamics.py) can put a foot
#   [inside the ground](18_depenetration_velocity.py). [A watch](66_find_the_bad_world.py) finds the reset that did.
# - **Use it when** episodes end at different times. Reset your own state with it: the last action, filters, and the
#   history of observations.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 61` runs them too.


# %%
def plain_loop(device, clears_the_solver):
    """Two episodes of a robot that stands. It records how far each step is from the first episode's."""
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    scene.add_robot("dog", sv.example_robot("quadruped"))
    recorder, model = Recorder(fps=RATE), scene.to_builder().finalize(device=device)
    solver = newton.solvers.SolverSteel(model, enable_joint_limits=True, update_mass_matrix_interval=8)
    pipeline, take = newton.CollisionPipeline(model), recorder.variant("plain loop", model)
    now, later, contacts, control, first = model.state(), model.state(), pipeline.contacts(), model.control(), []
    for episode in range(2):
        now.joint_q.assign(model.joint_q)
        now.joint_qd.zero_()
        newton.eval_fk(model, now.joint_q, now.joint_qd, now)
        if clears_the_solver:
            solver.reset(now)
        for step in range(20):
            pipeline.collide(now, contacts)
            solver.step(now, later, control, contacts, 1 / RATE)
            now, later = later, now
            first += [now.body_q.numpy()[:, :3].copy()] if episode == 0 else []
            take.frame(now, apart=1000 * abs(now.body_q.numpy()[:, :3] - first[step]).max())
    return recorder.replay()


lesson.experiment("no reset", controller=trainer, reset="none")
lesson.experiment("gentle", controller=trainer, shove=100.0)
lesson.experiment("more worlds", controller=trainer, worlds=6)
lesson.experiment("solver cleared", lambda device: plain_loop(device, True))
lesson.experiment("solver forgotten", lambda device: plain_loop(device, False))

FULL, POSE = "reset(world=1)", "pose only"


def off_a_new_episode(run):
    return np.nanmax(abs(height(run) - as_if_new(run)))


def changed(first, second, world, since=0.0):
    """How many of a world's joint positions and trunk positions differ at all."""
    a, b = (
        np.hstack([run.joint_positions(world=world), run.position("trunk", world=world)]) for run in (first, second)
    )
    return (a != b)[first.time >= since].sum()


def in_the_others(runs):
    return sum(changed(runs[label], runs["no reset"], world) for label in (FULL, POSE) for world in (0, 2))


def apart(replay):
    return max(frame["apart"] for frame in replay.variants[0].metric)


claim = lesson.claim
claim("within 0.001 mm", lambda runs: 1000 * off_a_new_episode(runs[FULL]), theory=0)
claim("up to 14 cm off", lambda runs: 100 * off_a_new_episode(runs[POSE]))
claim("is the same, bit for bit", in_the_others, equals=0, theory=0)
claim("only staggers", lambda runs: runs["gentle"].orientation("trunk", world=BAD)[:, 3].min(), above=0.98)
claim("not one bit of them", lambda runs: changed(runs[FULL], runs["gentle"], BAD, since=EPISODE), equals=0)
claim("moves exactly as among", lambda runs: changed(runs[FULL], runs["more worlds"], BAD), equals=0)
claim("to the last bit", lambda runs: apart(runs["solver cleared"]), equals=0)
claim("the two part", lambda runs: apart(runs["solver forgotten"]), above=1e-6)
claim("less than 1 mm", lambda runs: apart(runs["solver forgotten"]))
lesson.check()
