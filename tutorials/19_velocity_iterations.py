# %% [markdown]
# # 19 · Velocity iterations
#
# You reset a robot with its hand slightly inside the table, and the arm flings itself into the air. The solver
# had to give the hand a speed to get it out, and the arm kept that speed. *Velocity iterations* take it away
# again, once it has done its work.
#
# Here a limp arm of two links starts with its round hand 4 cm deep in the ground.

# %%
import numpy as np

import steelviz as sv

HAND = 0.05


def arm(depth=0.04):
    scene = sv.Scene()
    scene.add_ground()
    shoulder, elbow, wrist = np.array([(0, 0, HAND), (0.15, 0, 0.2), (0.3, 0, HAND - depth)])
    for name, start, end in [("upper", shoulder, elbow), ("fore", elbow, wrist)]:
        dx, _, dz = end - start
        scene.add_capsule(name, 0.012, np.hypot(dx, dz), pos=(start + end) / 2, rpy=(0, np.arctan2(dx, dz), 0))
    scene.add_sphere("hand", HAND, pos=wrist)
    scene.add_hinge("shoulder", None, "upper", axis=(0, 1, 0), anchor=shoulder)
    scene.add_hinge("elbow", "upper", "fore", axis=(0, 1, 0), anchor=elbow)
    scene.add_fixed_joint("wrist", "fore", "hand")
    return scene


def eased_out(run):
    return -run.penetration("hand")[0] * (1 - run.settings.baumgarte) ** np.arange(len(run.time))


lesson = sv.Lesson(arm, seconds=0.6, fps=60, speed=0.5, symptoms=["ejection", "start_overlap", "energy_gain"])
height = lesson.metric("hand_height", "m", lambda run: run.position("hand")[:, 2] - HAND, analytic=eased_out)
speed = lesson.metric("hand_speed", "m/s", lambda run: run.velocity("hand")[:, 2], analytic=0.0)
lesson.variant("none (default)")
lesson.variant("4 velocity iterations", velocity_iterations=4)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **none**, the hand leaves at 1.9 m/s, and flies 16 cm clear of the ground.
# - With **four**, it comes up just as promptly, along the dashed line. It is less than a millimetre deep after
#   0.071 s, and overshoots by under 0.01 mm.
# - Choose **hand_speed** under the timeline. With velocity iterations it reads under 0.001 m/s throughout, even
#   while the hand is rising. The push moves the hand, and leaves no speed behind.
#
# ## Key parameter
#
# `velocity_iterations` is the number of extra sweeps after the positions of a step are settled. The default is
# none. With too few, bodies keep some of the push; more than enough only cost time.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, velocity_iterations=4)
# ```
#
# Isaac Lab's PhysX config calls it `solver_velocity_iteration_count`. Jolt's `mNumVelocitySteps` sounds alike,
# but is the counterpart of the main [`iterations`](22_iterations.py).
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Is one velocity iteration enough?", velocity_iterations=1, chart="hand_speed")
lesson.question("Would more of the ordinary iterations do as well?", iterations=200, chart="hand_speed", same=True)
lesson.question("With four velocity iterations, is `baumgarte=1` safe?", velocity_iterations=4, baumgarte=1.0)
lesson.question("How does a cap of 0.2 m/s on the push compare?", max_depenetration_velocity=0.2)
lesson.explore("velocity_iterations", "baumgarte", "dt", depth=(0.005, 0.045))

# %% [markdown]
# <details><summary>Is one velocity iteration enough?</summary>
#
# Here, nearly. It leaves the hand with 0.049 m/s, which is too little to lift it off the ground.
#
# </details>
#
# <details><summary>Would more of the ordinary iterations do as well?</summary>
#
# No. They solve for the same push, so with 200 of them the hand still has 1.9 m/s.
#
# </details>
#
# <details><summary>With four velocity iterations, is <code>baumgarte=1</code> safe?</summary>
#
# In this scene it is. A single step removes 98% of the overlap, and the hand overshoots by less than 0.1 mm.
#
# </details>
#
# <details><summary>How does a cap of 0.2 m/s on the push compare?</summary>
#
# It stops the throw too, but it is slower. The hand needs 0.21 s to come within a millimetre.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel now solves each step twice. The first solve includes the [push](17_baumgarte.py) out of an overlap of
# depth $d$, and its result moves the bodies. The second goes on from there without the push, and its result is
# the velocity that the bodies keep. Along a contact's normal:
#
# $$v_\text{move} \ge \frac{\beta\, d}{\Delta t}, \qquad v_\text{keep} \ge 0$$
#
# With no speed carried over, each step leaves exactly $1 - \beta$ of the overlap. That is the dashed line.
#
# ### In this scene
#
# The push reaches the hand through the joints, so it swings both links. With no motor to resist, the arm coasts
# on, and lands 10 cm from where it started. The second solve takes the speed out of the joints as well, so the
# arm stays propped on its hand.
#
# ### Considerations
#
# - **Cost.** Each is one more sweep over the rows. A longer chain of contacts needs more of them, as it needs
#   more [iterations](22_iterations.py).
# - **Accuracy.** While an overlap clears, positions change and velocities do not show it. A policy that observes
#   both will see them disagree. The hand's potential energy still comes from nowhere.
# - **Interactions.** They cannot be combined with [sleeping](37_sleeping.py); there, use the
#   [cap](18_depenetration_velocity.py). They do not cure the sinking under a [heavy load](23_mass_ratio.py),
#   because positions come from the first solve.
# - **Use it when** resets leave a robot overlapping something, and the overlap should go quickly and quietly.
#   Start with one or two.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 19` runs them too.

# %%
lesson.experiment("one", velocity_iterations=1)
lesson.experiment("converged", iterations=200)
lesson.experiment("all at once", velocity_iterations=4, baumgarte=1.0)
lesson.experiment("capped", max_depenetration_velocity=0.2)

NONE, FOUR = "none (default)", "4 velocity iterations"


def out_at(run):
    return run.time[height(run) > -0.001][0]


claim = lesson.claim
claim("leaves at 1.9 m/s", lambda runs: speed(runs[NONE])[1])
claim("flies 16 cm clear", lambda runs: 100 * height(runs[NONE]).max())
claim("after 0.071 s", lambda runs: out_at(runs[FOUR]), theory=np.ceil(np.log(1 / 40) / np.log(1 - 0.2)) / 240)
claim("by under 0.01 mm", lambda runs: 1000 * height(runs[FOUR]).max())
claim("reads under 0.001 m/s", lambda runs: np.abs(speed(runs[FOUR])).max())
claim("with 0.049 m/s", lambda runs: speed(runs["one"]).max())
claim("still has 1.9 m/s", lambda runs: speed(runs["converged"])[1], theory=0.2 * 0.04 * 240)
claim("removes 98% of the overlap", lambda runs: 100 * (1 + height(runs["all at once"])[1] / 0.04))
claim("less than 0.1 mm", lambda runs: 1000 * height(runs["all at once"]).max())
claim("needs 0.21 s", lambda runs: out_at(runs["capped"]))
claim("lands 10 cm from", lambda runs: 100 * (0.3 - runs[NONE].position("hand")[-1, 0]))
lesson.check()
