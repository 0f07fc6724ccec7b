# %% [markdown]
# # 38 · Sleep thresholds
#
# You switched [sleeping](37_sleeping.py) on, and one pile never sleeps. So you raise the thresholds until it does.
# Now a part that was rolling towards the gripper stops dead. A threshold cannot tell a tremble from slow, real
# motion.
#
# Here a box of 20 kg stands on two of 1 kg, and makes them tremble. Beside them, a ball rolls at 4 cm/s.

# %%
import numpy as np

import steelviz as sv

SPEED, RADIUS = 0.04, 0.03


def table(speed=SPEED, radius=RADIUS, top_mass=20.0):
    scene = sv.Scene(settings=sv.Settings(enable_sleeping=True, contact_gap=0.005, angular_damping=0))
    scene.add_ground()
    for level, mass in enumerate([1.0, 1.0, top_mass]):
        scene.add_box(f"box{level}", size=(0.1, 0.1, 0.1), pos=(0, 0, 0.05 + 0.1 * level), mass=mass)
    rolling = {"velocity": (speed, 0, 0), "spin": (0, speed / radius, 0)}
    scene.add_sphere("ball", radius, pos=(0.08 + radius, 0, radius), **rolling)
    return scene


lesson = sv.Lesson(table, seconds=2.5, fps=12, symptoms=["frozen", "never_sleeps"], layers=["sleep", "trails"])
rolled = lesson.metric(
    "rolled",
    "cm",
    lambda run: 100 * (run.position("ball")[:, 0] - run.position("ball")[0, 0]),
    analytic=lambda run: 100 * run.velocity("ball")[0, 0] * run.time,
)
pile_awake = lesson.metric("pile_awake", "bodies", lambda run: sum(run.awake(f"box{level}") for level in range(3)))
lesson.variant("defaults")
lesson.variant("high thresholds", sleep_linear_threshold=0.2, sleep_angular_threshold=2)
lesson.variant("100 iterations", iterations=100)
lesson.show()

# %% [markdown]
# ## What to look at
#
# Sleeping bodies are drawn faded.
#
# - On the **defaults** the ball rolls 10.0 cm, along the dashed line. But the pile is awake for 100% of the run.
# - With **high thresholds** the pile sleeps, and so does the ball. It freezes after 2.0 cm, with nothing in its way.
# - With **100 iterations** the pile stops trembling, and sleeps at 0.5 s on the default thresholds. The ball
#   again covers 10.0 cm.
#
# ## Key parameter
#
# A body is quiet while its speed is below `sleep_linear_threshold`, by default 0.05 m/s, and its spin is below
# `sleep_angular_threshold`, by default 0.15 rad/s. Too low, and a trembling pile never sleeps; too high, and a body
# freezes while it is still moving.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(
#     model, enable_sleeping=True, sleep_linear_threshold=0.005, sleep_angular_threshold=0.15
# )
# ```
#
# Jolt has one threshold for both, `mPointVelocitySleepThreshold`. Isaac Lab's `sleep_threshold`, for PhysX, is
# a kinetic energy per mass, so its number does not carry over.
#
# ## Try changing
#
# The sliders start with a large ball. Click a question to set the sliders, or drag them yourself. Guess each answer
# before you open it.

# %%
lesson.question(
    "The small ball is slower than the default threshold. Why does it stay awake?", {"radius": RADIUS}, {"radius": 0.3}
)
lesson.question("How do you keep that large ball rolling?", sleep_linear_threshold=0.005)
lesson.question(
    "With the high thresholds, does a quiet time of 2 s save the small ball?",
    radius=RADIUS,
    sleep_linear_threshold=0.2,
    sleep_angular_threshold=2,
    sleep_quiet_time=2,
)
lesson.explore(
    "sleep_linear_threshold",
    "sleep_angular_threshold",
    "iterations",
    radius=(0.02, 0.3),
    speed=(0.01, 0.1),
    start_at={"radius": 0.3},
)

# %% [markdown]
# <details><summary>The small ball is slower than the default threshold. Why does it stay awake?</summary>
#
# It spins at 1.33 rad/s. A ball with a radius of 0.3 m turns a tenth as fast, and on the defaults it stops
# after 2.0 cm.
#
# </details>
#
# <details><summary>How do you keep that large ball rolling?</summary>
#
# Put either threshold below its motion. With a `sleep_linear_threshold` of 0.005 it goes the whole 10.0 cm.
#
# </details>
#
# <details><summary>With the high thresholds, does a quiet time of 2 s save the small ball?</summary>
#
# It only puts the end off. The ball halts at 8.0 cm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel does not ask whether a body is slowing down, only whether it is slow. So a steady motion below both
# thresholds lasts for the quiet time, and ends after a distance
#
# $$x = v\; t_\text{quiet}$$
#
# A good threshold lies above the solver's noise, and below the slowest motion that you care about. If there is
# no room between the two, no threshold is right, and the noise has to come down.
#
# ### In this scene
#
# The default iterations cannot settle a [heavy box on light ones](23_mass_ratio.py). The boxes go nowhere, but
# in the last second they still rock at over 0.3 rad/s. One restless body keeps its whole island awake. With the
# extra iterations, the pile's spin is under 0.05 rad/s by the time that it falls asleep.
#
# ### Considerations
#
# - **Cost.** The thresholds are free. More [iterations](22_iterations.py) are not, but a sleeping pile needs none.
# - **Accuracy.** A frozen body loses its momentum, and a pile that is put to sleep keeps whatever overlap it had.
#   The high thresholds leave this one over 1 mm deep in itself.
# - **Interactions.** The linear threshold is a speed, so it depends on the scene's [scale](28_scale.py). Its twin
#   is `sleep_linear_threshold_relative`. [Damping](39_damping_and_speed_limits.py) slows real motion too, and
#   brings it nearer to the thresholds.
# - **Use it when** slow motion matters, as on a gentle slope: then lower them. If a pile stays awake, first run
#   it without sleeping and look at its speeds.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 38` runs them too.

# %%
lesson.experiment("large", radius=0.3, top_mass=1, seconds=1)
lesson.experiment("large, low", radius=0.3, top_mass=1, sleep_linear_threshold=0.005)
lesson.experiment("patient", sleep_linear_threshold=0.2, sleep_angular_threshold=2, sleep_quiet_time=2)

# A large ball turns so slowly that only its speed can keep it awake, and a small one has only its spin.
SPEEDS, SPINS = {"just too slow": 0.049, "just fast enough": 0.051}, {"turns too slowly": 0.148, "turns enough": 0.152}
for label, speed in SPEEDS.items():
    lesson.experiment(label, speed=speed, radius=0.5, seconds=1)
for label, spin in SPINS.items():
    lesson.experiment(label, speed=spin * 0.1, radius=0.1, seconds=1)

HIGH, SOLVED = "high thresholds", "100 iterations"
QUIET_TIME = 0.5  # Steel's default


def rocking(run):
    return np.max([np.linalg.norm(run.spin(f"box{level}"), axis=1) for level in range(3)], axis=0)


def last_awake(run):
    return np.flatnonzero(pile_awake(run))[-1]


def threshold(runs, motions):
    """Halfway between the fastest ball that fell asleep and the slowest that did not."""
    asleep = [motion for label, motion in motions.items() if not runs[label].awake("ball")[-1]]
    return (max(asleep) + min(set(motions.values()) - set(asleep))) / 2


claim = lesson.claim
claim("rolls 10.0 cm", lambda runs: rolled(runs["defaults"])[-1], theory=100 * SPEED * 2.5)
claim("for 100% of the run", lambda runs: 100 * np.mean(pile_awake(runs["defaults"]) == 3))
claim("default 0.05 m/s", lambda runs: threshold(runs, SPEEDS))
claim("default 0.15 rad/s", lambda runs: threshold(runs, SPINS))
claim("freezes after 2.0 cm", lambda runs: rolled(runs[HIGH])[-1], theory=100 * SPEED * QUIET_TIME)
claim("sleeps at 0.5 s", lambda runs: runs[SOLVED].time[last_awake(runs[SOLVED])], theory=QUIET_TIME)
claim("covers 10.0 cm", lambda runs: rolled(runs[SOLVED])[-1])
claim("spins at 1.33 rad/s", lambda runs: runs["defaults"].spin("ball")[-1, 1], theory=SPEED / RADIUS)
claim("stops after 2.0 cm", lambda runs: rolled(runs["large"])[-1])
claim("whole 10.0 cm", lambda runs: rolled(runs["large, low"])[-1])
claim("halts at 8.0 cm", lambda runs: rolled(runs["patient"])[-1], theory=100 * SPEED * 2)
claim("over 0.3 rad/s", lambda runs: rocking(runs["defaults"])[-240:].max())
claim("under 0.05 rad/s", lambda runs: rocking(runs[SOLVED])[last_awake(runs[SOLVED])])
claim("over 1 mm deep", lambda runs: 1000 * runs[HIGH].penetration()[-1])
lesson.check()
