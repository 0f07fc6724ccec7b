# %% [markdown]
# # 65 · Fit a joint to a log
#
# The simulated joint swings faster than the real one, and for longer. A robot's file gets its masses from CAD, but its
# damping and its armature, the inertia of the motor's rotor, are usually guesses. A few seconds of logged motion pin
# both down.
#
# Here an arm's elbow is switched off, and its forearm swings. A noisy log of a "real" arm is the dashed line. We made
# that arm ourselves, so that we can check what the fit finds.

# %%
import functools
import tempfile
from pathlib import Path

import numpy as np

import steelviz as sv

REAL, SECONDS, NOISE = {"damping": 0.15, "armature": 0.12}, 2.0, 0.005


def arm(damping=0.0, armature=0.03):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 100, enable_joint_limits=True, enable_contact=False))
    scene.add_ground()
    scene.add_cylinder("pedestal", radius=0.11, height=0.3, pos=(0, 0, 0.15), static=True, color="gray")
    pose = {"shoulder": -0.15, "elbow": 1.4, "wrist": -np.pi / 2}
    scene.add_robot("arm", sv.example_robot("arm"), pos=(0, 0, 0.3), joint_positions=pose)
    scene.edit("elbow", kp=0, kd=0, damping=damping, armature=armature, limits=(-3, 3))
    return scene


@functools.cache
def log():
    """Rows of the time and the elbow's angle, as an encoder would give them."""
    run = sv.simulate(arm, seconds=SECONDS, **REAL)
    noise = np.random.default_rng(0).normal(0, NOISE, len(run.time))
    return np.column_stack([run.time, run.joint_position("elbow") + noise])


@functools.cache
def fit(device=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "swing.csv")
        np.savetxt(path, log(), delimiter=",", header="time,elbow")
        return sv.fit(arm(), path, ["damping", "armature"], device=device)


def with_the_fit(device):
    values = {field: fit(device).values[f"elbow.{field}"] for field in REAL}
    return sv.simulate(arm, seconds=SECONDS, device=device, **values)


def logged(run):
    return np.degrees(np.interp(run.time, *log().T))


lesson = sv.Lesson(arm, seconds=SECONDS, fps=50, layers=["trails"], symptoms=["wrong_motion", "poor_tracking"])
angle = lesson.metric("angle", "°", lambda run: np.degrees(run.joint_position("elbow")), analytic=logged)
lesson.variant("the file's values")
lesson.variant("fitted", with_the_fit)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **the file's values**, the forearm swings too fast and hardly slows. It is 13° from the log, as a root mean
#   square.
# - The **fitted** arm lies on the log. What is left is 0.28°, and that is the encoder's noise.
# - The fit finds a damping of 0.151 N·m·s/rad, and an armature of 0.120 kg·m². The log was made with 0.15 and 0.12.
#
# The fit's report gives each value with its standard error, and says whether it can be trusted.

# %%
lesson.report(lambda: fit(None))

# %% [markdown]
# ## Key parameter
#
# The list that you give `sv.fit` says what it may change: `damping`, `armature`, `friction`, `kp`, `kd` or `mass`. Too
# few, and the others are bent to make up for what is missing. Too many, and the log cannot tell them apart; the report
# then names the group. On the command line it is `steelviz fit arm.xml swing.csv damping armature -o fit.json`, and
# `add_robot(sysid="fit.json")` uses the result.
#
# In your own Newton code, the values go on the joint:
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, hx=0.2, hy=0.02, hz=0.02)
# builder.add_articulation([builder.add_joint_revolute(-1, link, axis=(0, 1, 0), damping=0.15, armature=0.12)])
# ```
#
# ## Try changing
#
# Fit it by hand: bring the curve onto the dashed line. Guess each answer before you open it.

# %%
lesson.question("Is the right damping enough?", damping=0.15)
lesson.question("Is the right armature enough?", armature=0.12)
lesson.question("How near must the armature be?", {"armature": 0.12}, {"armature": 0.14}, damping=0.15)
lesson.explore(damping=(0.0, 0.4), armature=(0.0, 0.2))

# %% [markdown]
# <details><summary>Is the right damping enough?</summary>
#
# No. The swing now dies down, but it is soon out of step, and still 8.2° from the log.
#
# </details>
#
# <details><summary>Is the right armature enough?</summary>
#
# No. The swing keeps time, but it stays too wide, and is 3.9° from the log. Each value has an effect of its own,
# which is why one swing can give both.
#
# </details>
#
# <details><summary>How near must the armature be?</summary>
#
# With 0.14 in place of 0.12, the error grows to 1.4°. An error in the period adds up with every swing, so a longer log
# pins the armature down more tightly.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The forearm is a pendulum with the damping $c_\text{d}$. For small swings, its period $T$ gives the inertia, and the
# decay of its swing $\theta$ then gives the damping:
#
# $$T = 2\pi \sqrt{\frac{I}{m g r}}, \qquad \theta \propto \exp\left(-\frac{c_\text{d}\, t}{2 I}\right)$$
#
# Here $I$ is the links' inertia plus the armature. `sv.fit` needs no such formula. It runs the robot with slightly
# different values in [parallel worlds](42_worlds_and_randomization.py), and moves the values downhill until the squared
# distance from the log is least.
#
# ### In this scene
#
# Gravity is the one known torque, and so it sets the scale. If the masses were unknown too, twice the mass, armature
# and damping would give the very same swing. To find a mass, log a known torque as well, or weigh the link.
#
# ### Considerations
#
# - **Cost.** Each round of the search is one run, with a world for each unknown.
# - **Accuracy.** The standard errors cover noise, but not what the model lacks, such as backlash or a cable that pulls.
#   Check the values on a second log that the fit has not seen.
# - **Interactions.** With its [drive](30_pd_drives.py) on, a joint's `damping` cannot be told from the drive's `kd`.
#   The values depend a little on the [time step](02_timestep.py), so fit at the one that you will train with.
# - **Use it when** you have the real robot. Then [randomize](63_randomize_dynamics.py) around the fitted values, and
#   not around guesses.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 65` runs them too.

# %%
lesson.experiment("damping alone", damping=0.15)
lesson.experiment("armature alone", armature=0.12)
lesson.experiment("near", damping=0.15, armature=0.14)


def off_the_log(label):
    return lambda runs: np.sqrt(np.mean((angle(runs[label]) - logged(runs[label])) ** 2))


claim = lesson.claim
claim("is 13° from", off_the_log("the file's values"))
claim("left is 0.28°", off_the_log("fitted"), theory=np.degrees(NOISE), rel=0.05)
claim("damping of 0.151", lambda runs: runs["fitted"].parameters["damping"], theory=REAL["damping"], rel=0.02)
claim("armature of 0.120", lambda runs: runs["fitted"].parameters["armature"], theory=REAL["armature"], rel=0.02)
claim("still 8.2° from", off_the_log("damping alone"))
claim("is 3.9° from", off_the_log("armature alone"))
claim("grows to 1.4°", off_the_log("near"))
lesson.check()
