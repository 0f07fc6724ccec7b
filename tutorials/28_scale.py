# %% [markdown]
# # 28 · Scale
#
# Your settings were right for crates. Now the robot handles beads and screws, and they land dead, or
# bounce too long. The physics is the same at every size, but the settings are not: several are
# lengths, speeds or times, and their defaults suit things as large as furniture.
#
# Here a bouncy ball that falls 1 m is shrunk to a bead that falls 10 mm. It plays in slow motion.

# %%
import numpy as np

import steelviz as sv

G, BOUNCE, SMALL = 9.81, 0.8, 0.01


def drop(size=SMALL):
    scene = sv.Scene()
    scene.add_ground(restitution=BOUNCE)
    scene.add_sphere("ball", radius=size / 4, pos=(0, 0, 1.25 * size), restitution=BOUNCE)
    return scene


def size_of(run):
    return run.position("ball")[0, 2] / 1.25


def ideal(run):
    """One parabola for each bounce, with time counted in first falls."""
    time, share = run.time / np.sqrt(2 * size_of(run) / G), BOUNCE ** np.arange(40)
    summits = np.cumsum(2 * share) - share - 1
    return 100 * (share**2 - (time[:, None] - summits) ** 2).max(axis=1).clip(0)


lesson = sv.Lesson(drop, seconds=0.5, fps=240, symptoms=["wrong_bounce", "jitter"], speed=0.1)
height = lesson.metric(
    "height", "%", lambda run: 100 * (run.position("ball")[:, 2] / size_of(run) - 0.25), analytic=ideal
)
lesson.variant("defaults")
lesson.variant("relative threshold", restitution_velocity_threshold_relative=0.58)
lesson.variant("step and threshold scaled", dt=1 / 2400, restitution_velocity_threshold=0.05)
lesson.show()

# %% [markdown]
# ## What to look at
#
# The chart gives height as a share of the drop, so the dashed bounces hold for any size. On the defaults, the
# large ball comes back to 65% of its drop.
#
# - On the same **defaults**, the bead never bounces: once down, it rises by less than 0.01 mm. It lands at
#   0.44 m/s, and Steel drops the bounce of anything slower than 0.5 m/s.
# - With a **relative threshold** it bounces, but too well, because the step is too coarse. Its fifth bounce
#   reaches 19%, where the large ball's gets to 11%.
# - With **step and threshold scaled**, the bead also comes back to 65% at first. It repeats the large ball's
#   motion, ten times as fast.
#
# ## Key parameter
#
# Each length and each linear speed has a twin, such as `contact_gap_relative` and
# `restitution_velocity_threshold_relative`. When positive, the twin is multiplied by the diagonal of the box
# around the scene, and replaces the absolute value. Too high for the scene, a speed threshold swallows real
# motion; too low, it lets numerical noise through. `dt` has no twin, so scale it yourself.
#
# The twins belong to steelviz. In your own Newton code, work the values out before you add any shape:
#
# ```python
# shrink = 0.01
# builder.rigid_gap = 0.1 * shrink
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, restitution_velocity_threshold=0.5 * shrink**0.5)
# dt = shrink**0.5 / 240
# ```
#
# Rapier has `length_unit`, which multiplies each of its `normalized_` settings. Isaac Lab calls the threshold
# `bounce_threshold_velocity`, and Jolt `mMinVelocityForRestitution`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Is a shorter step enough?", dt=1 / 2400)
lesson.question(
    "What if the threshold shrinks with the speeds, to 0.05 m/s?", dt=1 / 2400, restitution_velocity_threshold=0.05
)
lesson.explore("restitution_velocity_threshold", size=[0.01, 0.03, 0.1], dt=(1 / 2400, 1 / 240))

# %% [markdown]
# <details><summary>Is a shorter step enough?</summary>
#
# No. At 2400 Hz the bead lands no faster, so it still stays within 0.01 mm of the ground.
#
# </details>
#
# <details><summary>What if the threshold shrinks with the speeds, to 0.05 m/s?</summary>
#
# With the step scaled too, the bead is a close copy of the large ball: its fifth bounce reaches 12%.
#
# </details>
#
# This slider is the relative threshold, with the step scaled. It starts where the bead copies the large ball.

# %%
lesson.question("Does the relative threshold of 0.58 suit both balls?", restitution_velocity_threshold_relative=0.58)
lesson.explore(
    restitution_velocity_threshold_relative=[0.58, 2.0, 5.8],
    dt=1 / 2400,
    start_at={"restitution_velocity_threshold_relative": 5.8},
)

# %% [markdown]
# <details><summary>Does the relative threshold of 0.58 suit both balls?</summary>
#
# No. It gives the large ball the default threshold, and that ball bounces 11 times. The twin shrinks in step with
# the scene, while the speed of a fall shrinks only with its square root. So the bead's threshold is ten times too
# low, and it bounces 24 times.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Shrink every length by a factor $S$, and leave gravity alone. A fall takes $\sqrt{2h/g}$, so the motion keeps
# its shape while
#
# $$\text{lengths} \propto S, \qquad \text{times} \propto \sqrt{S}, \qquad \text{speeds} \propto \sqrt{S}$$
#
# The solver follows only if each setting is scaled as its unit says. Pure numbers, such as `iterations`,
# `baumgarte` and friction, stay as they are.
#
# ### In this scene
#
# With $S = 1/100$, times and speeds shrink to a tenth. So the step goes from 240 Hz to 2400 Hz, and the
# threshold from 0.5 m/s to 0.05 m/s. Step for step, the two heights then agree within 2% of the drop.
#
# At the default step, the bead's whole fall lasts 11 steps. A bounce can start up to a step's travel above the
# ground, and for a bead that is a real gain in height.
#
# For a length, the twin is just right. `contact_gap_relative=0.115` gives the default gap around the large ball, and
# a hundredth of that around the bead. The ground has the same gap, so the bead's contact with it is found from 2.0 mm
# away.
#
# ### Considerations
#
# - **Cost.** The twins are free. The step is not: a second of the bead's life takes ten times the steps.
# - **Accuracy.** Newton raises inertias that it finds too small, and `run.notes` says so. A bead a little
#   smaller than this one is affected: see [mass and inertia](05_mass_and_inertia.py).
# - **Interactions.** The box is around the whole scene, so a large table gives a small screw large values. Planes
#   do not count. Check the [contact gap](15_contact_gap.py), the [bounce threshold](13_restitution_threshold.py),
#   the [depenetration cap](18_depenetration_velocity.py) and the [sleep threshold](38_sleep_thresholds.py).
# - **Use it when** parts are much smaller or larger than a hand's span. Use the twins for lengths, and scale the
#   step and the speeds by $\sqrt{S}$. `run.settings` has the values that were really used.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 28` runs them too.

# %%
lesson.experiment("large", size=1.0, seconds=5)
lesson.experiment("short step", dt=1 / 2400, seconds=0.2)
lesson.experiment("large twin", size=1.0, seconds=5, restitution_velocity_threshold_relative=0.58)
lesson.experiment("small twin", dt=1 / 2400, restitution_velocity_threshold_relative=0.58)

# Two falls that are cut short, on either side of the height at which the contact should be found.
CUT_SHORT = {"above the gaps": 0.00205, "inside the gaps": 0.00195}
for label, left in CUT_SHORT.items():
    fall = (2 * (SMALL - left) / G) ** 0.5
    lesson.experiment(label, seconds=fall, dt=fall / 1000, contact_gap_relative=0.115, row_watermark=True)

SCALED = "step and threshold scaled"


def summits(run):
    z = height(run)
    return 1 + np.flatnonzero((z[1:-1] > z[:-2]) & (z[1:-1] >= z[2:]) & (z[1:-1] > 0.1))


def rebound(run, number=1):
    return height(run)[summits(run)[number - 1]]


def rebound_time(run):
    return run.time[summits(run)[0]]


def rise_after_landing(run):
    landed = np.argmax(height(run) < 0.01)
    return 1000 * size_of(run) * height(run)[landed:].max() / 100


def bounces(run):
    upward = run.velocity("ball")[:, 2] > 0.001 * size_of(run) ** 0.5
    return np.count_nonzero(upward[1:] & ~upward[:-1])


def contact_found_at(runs):
    """Halfway between the lowest fall that found no contact and the highest that found one."""
    found = [left for label, left in CUT_SHORT.items() if runs[label].row_watermarks["contact_high_water"]]
    return 1000 * (max(found) + min(set(CUT_SHORT.values()) - set(found))) / 2


claim = lesson.claim
claim("back to 65% of its drop", lambda runs: rebound(runs["large"]), theory=100 * BOUNCE**2, rel=0.02)
claim("also comes back to 65%", lambda runs: rebound(runs[SCALED]), theory=100 * BOUNCE**2, rel=0.02)
claim("by less than 0.01 mm", lambda runs: rise_after_landing(runs["defaults"]))
claim(
    "lands at 0.44 m/s",
    lambda runs: -runs["short step"].velocity("ball").min(),
    theory=(2 * G * SMALL) ** 0.5,
    rel=0.02,
)
claim("reaches 19%", lambda runs: rebound(runs["relative threshold"], 5), rel=0.03)
claim("gets to 11%", lambda runs: rebound(runs["large"], 5), theory=100 * BOUNCE**10)
claim("ten times as fast", lambda runs: rebound_time(runs["large"]) / rebound_time(runs[SCALED]), theory=SMALL**-0.5)
claim("stays within 0.01 mm", lambda runs: rise_after_landing(runs["short step"]))
claim("bounces 11 times", lambda runs: bounces(runs["large twin"]))
claim("bounce reaches 12%", lambda runs: rebound(runs[SCALED], 5))
claim("the bead never bounces", lambda runs: bounces(runs["defaults"]))
claim("bounces 24 times", lambda runs: bounces(runs["small twin"]))
claim("from 2.0 mm away", contact_found_at, theory=2 * 0.115 * 3**0.5 * 1000 * SMALL / 2)
claim("agree within 2% of the drop", lambda runs: abs(height(runs["large"]) - height(runs[SCALED])).max())
claim("lasts 11 steps", lambda runs: np.argmax(height(runs["defaults"]) < 0.1))
lesson.check()
