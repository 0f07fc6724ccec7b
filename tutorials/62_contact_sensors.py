# %% [markdown]
# # 62 · Contact sensors
#
# Your reward punishes hard footfalls, and it changes when you change the time step, although the robot walks as before.
# A contact force is an impulse divided by the step. In an impact, only the impulse belongs to the robot.
#
# Here a quadruped of 12 kg trots, and the chart adds up the vertical forces on its feet. A parcel beside it falls
# asleep.

# %%
import numpy as np

import steelviz as sv

G, MASS, PARCEL, STRIDE = 9.81, 12.0, 2.0, 0.4


def lifted(time, phase):
    return np.maximum(0, np.sin(2 * np.pi * (time / STRIDE + phase)))


def swung(time, phase):
    return min(1, 4 * time) * np.cos(2 * np.pi * (time / STRIDE + phase))


def trot(lift=0.3):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 200, enable_joint_limits=True, enable_sleeping=True, contact_gap=0.01))
    scene.add_ground()
    scene.add_robot("dog", sv.example_robot("quadruped"))
    for leg, phase in {"FL": 0, "RR": 0, "FR": 0.5, "RL": 0.5}.items():
        scene.set_target(f"{leg}_hip", lambda t, p=phase: 0.8 + lift * (lifted(t, p) + swung(t, p) / 2), seconds=1.2)
        scene.set_target(f"{leg}_knee", lambda t, p=phase: -1.6 - 2 * lift * lifted(t, p), seconds=1.2)
    scene.add_box("parcel", size=(0.15, 0.15, 0.15), pos=(-0.55, 0.0, 0.075), mass=PARCEL, material="cardboard")
    return scene


def momentum(run):
    """Of the whole robot, upwards."""
    return sum(run.mass(body) * run.velocity(body)[:, 2] for body in run.names if body != "parcel")


def net_impulse(run):
    return np.cumsum((feet(run) - MASS * G) * np.diff(run.time, prepend=0))


lesson = sv.Lesson(trot, seconds=1.2, fps=50, speed=0.4, layers=["contacts"], symptoms=["wrong_force"])
feet = lesson.metric("feet", "N", lambda run: run.contact_force("*_foot")[:, 2], analytic=MASS * G)
one_foot = lesson.metric("one_foot", "N", lambda run: run.contact_force("FL_foot", against="ground")[:, 2])
impulse = lesson.metric("impulse", "N·s", net_impulse, analytic=momentum)
parcel = lesson.metric("parcel", "N", lambda run: run.contact_force("parcel")[:, 2], analytic=PARCEL * G)
lesson.variant("200 Hz")
lesson.variant("800 Hz", dt=1 / 800)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - Each footfall is a spike. At **200 Hz** the highest is over 250 N, and at **800 Hz** it is more than twice as high.
# - The dashed line is the robot's weight. Over the last two strides the feet's forces average 118 N, which is just
#   that.
# - Choose **one_foot** under the timeline. It carries nothing while it swings, and shares the weight with the foot
#   diagonally opposite while it stands.
# - Choose **impulse**, which is the feet's force less the weight, summed over time. The spikes are gone, and both runs
#   follow the robot's momentum to within 0.05 N·s.
#
# ## Key parameter
#
# `run.contact_force(name, against=)` is the mean force during one step. The name may be a shape, a body, a robot or a
# pattern, and `sim.state` has the same reading in a loop. What you must choose is the time over which you average it.
# Too short, and you read the time step; too long, and you miss which foot is down.
#
# In your own Newton code, ask the solver for the forces, and pass that to each step:
#
# ```python
# model = builder.finalize()
# solver, pipeline = newton.solvers.SolverSteel(model), newton.CollisionPipeline(model)
# now, later, contacts = model.state(), model.state(), pipeline.contacts()
# seen = solver.observables({solver.ObservableKind.CONTACT_F}, contacts=contacts)
# pipeline.collide(now, contacts)
# solver.step(now, later, None, contacts, 1 / 200, observables=seen)
# impulses = seen.contact_f.numpy()[:, :3] / 200  # On each contact's first shape. Add them up over an action's steps.
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("What do the feet read when the robot stands still?", lift=0.0)
lesson.question("Does a longer step make the footfalls softer?", dt=1 / 100)
lesson.question("Does the parcel read otherwise if it stays awake?", enable_sleeping=False, chart="parcel", same=True)
lesson.explore("dt", "enable_sleeping", lift=(0.0, 0.4))

# %% [markdown]
# <details><summary>What do the feet read when the robot stands still?</summary>
#
# Once it has settled on its servos, they read its weight of 117.7 N. Check a new sensor on this case first.
#
# </details>
#
# <details><summary>Does a longer step make the footfalls softer?</summary>
#
# Only on the chart. At 100 Hz the highest spike is lower again, since the impact is spread over a longer step. A
# reward that has a threshold on force would now be easier to earn.
#
# </details>
#
# <details><summary>Does the parcel read otherwise if it stays awake?</summary>
#
# No. It falls asleep after 0.5 s, and the solver then works out no force for it. The reading stays at 19.6 N, because a
# sleeping body reports the force that it had when it fell asleep.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel solves for impulses $\lambda$, and a force is $F = \lambda / \Delta t$. A steady load needs an impulse that
# grows with the step, so its force does not depend on the step. An impact needs the same impulse however short the
# step is, so its force does. What always holds is Newton's second law, summed over steps and over the robot's links:
#
# $$\sum (F - M g)\, \Delta t = \Delta \sum m\, v$$
#
# ### In this scene
#
# A policy at 50 Hz acts at every fourth step of the first run. If it reads only the latest step, it sees some spikes
# and misses others. Which it sees is chance: the impulse that it infers is off by more than 1 N·s for at least one of
# the four choices of step. The mean of the four steps loses nothing.
#
# ### Considerations
#
# - **Cost.** The solver has the impulses anyway. Reading them adds one small kernel to a step.
# - **Accuracy.** A real foot is soft, and spreads an impact over some milliseconds. Compare with a real sensor only
#   after averaging both over the same time. How a load is [shared among contacts](21_contact_forces.py) is less
#   certain than their sum.
# - **Interactions.** A robot with drives never [sleeps](37_sleeping.py), but what it handles can. A contact that is
#   [being pushed out](17_baumgarte.py) reads that push as force too.
# - **Use it when** a reward or an observation needs to know of contact. For whether a foot is down, use `touching`. For
#   how hard it landed, use the impulse of a whole control step.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 62` runs them too.

# %%
lesson.experiment("standing", lift=0.0)
lesson.experiment("100 Hz", dt=1 / 100)

COARSE, FINE = "200 Hz", "800 Hz"


def off_momentum(runs):
    return max(abs(impulse(runs[label]) - momentum(runs[label])).max() for label in (COARSE, FINE))


def worst_sampling(run):
    """The error in the whole run's impulse, if only every fourth step is read."""
    forces = feet(run)[1:].reshape(-1, 4)
    return abs(forces.sum(axis=0) - forces.mean(axis=1).sum()).max() / 50


def asleep_at(run):
    return run.time[~run.awake("parcel")][0]


claim = lesson.claim
claim("is over 250 N", lambda runs: feet(runs[COARSE]).max())
claim("more than twice as high", lambda runs: feet(runs[FINE]).max() / feet(runs[COARSE]).max())
claim("average 118 N", lambda runs: feet(runs[COARSE])[-160:].mean(), theory=MASS * G, rel=0.02)
claim("carries nothing while it swings", lambda runs: np.interp(0.9, runs[COARSE].time, one_foot(runs[COARSE])))
claim("within 0.05 N·s", off_momentum, theory=0)
claim("weight of 117.7 N", lambda runs: feet(runs["standing"])[-1], theory=MASS * G, rel=0.002)
claim("is lower again", lambda runs: feet(runs["100 Hz"]).max() / feet(runs[COARSE]).max(), below=0.95)
claim("asleep after 0.5 s", lambda runs: asleep_at(runs[COARSE]), theory=0.5)
claim("stays at 19.6 N", lambda runs: parcel(runs[COARSE])[-1], theory=PARCEL * G)
claim("more than 1 N·s", lambda runs: worst_sampling(runs[COARSE]))
lesson.check()
