# %% [markdown]
# # 66 · Find the bad world
#
# Now and then a reward jumps, in one world of thousands, and by the time that you look it has been reset. A *watch*
# checks every world at every step of your own loop. It says which went wrong, when and why, and keeps that world as a
# small file, an *incident*, which runs again without your program.
#
# Here a plain Newton loop steps 16 quadrupeds, and resets them in turn. One reset has a bug. You are looking at the
# incident that the watch wrote.

# %%
import functools
import tempfile
from pathlib import Path

import newton
import numpy as np
import warp as wp

import steelviz as sv

WORLDS, DT, BAD, TOO_LOW = 16, 1 / 200, 11, 0.12


def train(device):
    dog, builder = newton.ModelBuilder(), newton.ModelBuilder()
    dog.rigid_gap = builder.rigid_gap = 0.01
    dog.add_mjcf(str(sv.example_robot("quadruped")))
    dog.joint_q[-12:] = dog.joint_target_q[-12:] = [0, 0.8, -1.6] * 4
    dog.joint_target_ke[-12:], dog.joint_target_kd[-12:] = [100.0] * 12, [3.0] * 12
    builder.add_ground_plane()
    builder.replicate(dog, WORLDS)
    model = builder.finalize(device=device)
    solver, pipeline = newton.solvers.SolverSteel(model, enable_joint_limits=True), newton.CollisionPipeline(model)
    now, later, control, contacts = model.state(), model.state(), model.control(), pipeline.contacts()
    watch = sv.watch(solver, output=None)  # The one added line
    for step in range(5 * WORLDS):
        if step % 5 == 0:
            world = step // 5
            q, speeds = (each.numpy().reshape(WORLDS, -1).copy() for each in (now.joint_q, now.joint_qd))
            q[world], speeds[world] = model.joint_q.numpy().reshape(WORLDS, -1)[world], 0
            if world == BAD:
                q[world, 2] -= TOO_LOW  # The bug, as when a reset looks up the wrong terrain height
            now.joint_q.assign(q.ravel())
            now.joint_qd.assign(speeds.ravel())
            newton.eval_fk(model, now.joint_q, now.joint_qd, now)
            solver.reset(now, world_mask=wp.array(np.arange(WORLDS + 1) == world, dtype=wp.bool, device=device))
        pipeline.collide(now, contacts)
        solver.step(now, later, control, contacts, DT)
        now, later = later, now
    return watch


@functools.cache
def watched(device=None):
    """What the watch found, and its incident as a replay and as a scene."""
    watch = train(device)
    with tempfile.TemporaryDirectory() as folder:
        path = watch.save(Path(folder, "incident.json"))
        return watch.health, sv.load(path), sv.Scene.load(path)


def incident():
    return watched(None)[2]


lesson = sv.Lesson(incident, seconds=1.0, fps=50, speed=0.5, symptoms=["ejection", "start_overlap"])
height = lesson.metric("height", "m", lambda run: run.position("trunk")[:, 2], analytic=0.3)
depth = lesson.metric("depth", "cm", lambda run: 100 * run.penetration())
lesson.variant("the incident")
lesson.variant("max 0.2 m/s", max_depenetration_velocity=0.2)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **The incident** starts at the bad reset, with the feet 12 cm in the ground. The solver throws the robot out, and
#   its trunk rises to 0.49 m.
# - With the push-out held to **max 0.2 m/s**, the same start ends well. The robot climbs out, and stands at 0.29 m.
# - The watch names world 11, and the time of 0.275 s. It makes no report on any other world, although each was reset
#   too.
#
# This is what it says:

# %%
lesson.report(lambda: str(watched(None)[0]))

# %% [markdown]
# ## Key parameter
#
# `steelviz watch train.py` puts a watch on every solver that your script makes, with no change to the script. It
# writes `incident.json` as soon as something goes wrong. `steelviz view` plays that file, and `steelviz doctor` looks
# for a fix.
#
# In Python, make the watch before you capture a graph. `megabytes` bounds its memory. Too little, and an incident holds
# too few steps to show how the trouble began.
#
# ```python
# import steelviz as sv
#
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model)
# watch = sv.watch(solver, output=None, megabytes=64)  # By default it writes incident.json.
# ```
#
# ## Try changing
#
# These sliders run the incident, and not the training loop. Guess each answer before you open it.

# %%
lesson.question("Would a shorter step have prevented it?", dt=1 / 400)
lesson.question("Would Isaac Lab's `baumgarte=0.05` have?", baumgarte=0.05)
lesson.question("Does the cap remove the cause?", max_depenetration_velocity=0.2, chart="depth")
lesson.explore("max_depenetration_velocity", "baumgarte", "dt")

# %% [markdown]
# <details><summary>Would a shorter step have prevented it?</summary>
#
# No, it makes it worse. At 400 Hz the overlap is pushed out twice as fast, and the trunk reaches 0.73 m.
#
# </details>
#
# <details><summary>Would Isaac Lab's <code>baumgarte=0.05</code> have?</summary>
#
# It would have hidden it. The trunk stays under 0.31 m, so no reward jumps. The episode still begins in the ground.
#
# </details>
#
# <details><summary>Does the cap remove the cause?</summary>
#
# No. The feet need 0.6 s to come out, and the policy learns from those steps too. The cap makes such a reset harmless,
# but the cure is in the code that chose the height.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The watch adds kernels before and after the solver's step. They check each world, and keep its latest steps in a
# ring buffer on the device. A world that trips a check is copied out at once, so a reset cannot erase it. The watch
# then looks back through those steps for what was bad first: an input, a written state, the model, a controller, or
# the solver.
#
# ### In this scene
#
# The first bad thing is a written state, so the watch blames the reset and not the flight that follows. A foot that is
# $d$ deep is [pushed out](17_baumgarte.py) at
#
# $$v = \frac{\beta\, d}{\Delta t}$$
#
# In the first step the feet rise at 4.8 m/s, as that predicts. The incident has the model, the solver's options and the
# inputs, so running it again gives the path that the loop had, to within 0.1 mm.
#
# ### Considerations
#
# - **Cost.** A few small kernels in each step, and memory that is taken at the start. While all is well, nothing is
#   copied to the host.
# - **Accuracy.** An incident plays the recorded actions, which do not react. It shows how the trouble began, and not
#   what the policy would have done about it later.
# - **Interactions.** The watch also knows a [PD that is too stiff for its rate](60_control_rate.py),
#   [dropped rows](27_row_capacity.py), and a [drawn mass](63_randomize_dynamics.py) that no body can have.
# - **Use it when** training has rare spikes or NaNs. Leave it on: the fault that you are waiting for may take hours to
#   come again.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 66` runs them too.

# %%
lesson.experiment("as recorded", lambda device: watched(device)[1])
lesson.experiment("short step", dt=1 / 400)
lesson.experiment("soft", baumgarte=0.05)

AGAIN, CAPPED = "the incident", "max 0.2 m/s"


def found(runs):
    return runs["as recorded"].incident["findings"][0]


def other_worlds(runs):
    return sum(finding.world != found(runs)["world"] for finding in watched(None)[0].findings)


def foot_speed(run):
    return (depth(run)[0] - depth(run)[1]) / 100 / run.settings.dt


def off_the_recording(runs):
    recorded = runs["as recorded"].variants[0].poses[-20:, 0, 2]
    steps = round(runs["as recorded"].incident["seconds"] / DT)
    return 1000 * abs(height(runs[AGAIN])[steps - 19 : steps + 1] - recorded).max()


claim = lesson.claim
claim("12 cm in the ground", lambda runs: 100 * found(runs)["value"], theory=100 * TOO_LOW)
claim("rises to 0.49 m", lambda runs: height(runs[AGAIN]).max())
claim("stands at 0.29 m", lambda runs: height(runs[CAPPED])[-1])
claim("names world 11", lambda runs: found(runs)["world"], theory=BAD)
claim("time of 0.275 s", lambda runs: found(runs)["time"], theory=5 * BAD * DT)
claim("makes no report", other_worlds, theory=0)
claim("blames the reset", lambda runs: runs["as recorded"].incident["origin"] == "state", equals=1)
claim("reaches 0.73 m", lambda runs: height(runs["short step"]).max())
claim("under 0.31 m", lambda runs: height(runs["soft"]).max())
claim("need 0.6 s", lambda runs: runs[CAPPED].time[depth(runs[CAPPED]) < 0.1][0], theory=TOO_LOW / 0.2, rel=0.05)
claim("rise at 4.8 m/s", lambda runs: foot_speed(runs[AGAIN]), theory=0.2 * TOO_LOW / DT, rel=0.05)
claim("within 0.1 mm", off_the_recording, theory=0)
lesson.check()
