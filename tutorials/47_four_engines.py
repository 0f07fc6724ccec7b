# %% [markdown]
# # 47 · Four engines
#
# A scene that sat still in one simulator explodes in the next, and you changed nothing. But you did:
# each engine came with its own answer to what an overlap should do, and you took its defaults.
#
# Here is the stack of the [depenetration lesson](18_depenetration_velocity.py), whose overlaps sum to 8 cm,
# on Steel, Rapier, Jolt and MuJoCo. These are the real engines, at the same step and gravity, with nothing
# else set. `steelviz engines` says how to install them. The recording plays without.

# %%
import numpy as np

import steelviz as sv

scene = sv.Scene()
scene.add_ground()
for name, z in [("bottom", 0.03), ("middle", 0.10), ("top", 0.17)]:
    scene.add_box(name, size=(0.16, 0.16, 0.10), pos=(0, 0, z))

lesson = sv.Lesson(scene, seconds=1.5, symptoms=["ejection", "sinking", "start_overlap"], repeatable_until=0.7)
top_z = lesson.metric("top_z", "m", lambda run: run.position("top")[:, 2], analytic=0.25)
top_speed = lesson.metric("top_speed", "m/s", lambda run: np.linalg.norm(run.velocity("top"), axis=1))
lesson.variant("Steel", engine="steel")
lesson.variant("Rapier", engine="rapier")
lesson.variant("Jolt", engine="jolt")
lesson.variant("MuJoCo", engine="mujoco")
lesson.show()

# %% [markdown]
# ## What to look at
#
# The dashed line is where three stacked boxes put the top one.
#
# - **Steel** throws the stack. The top box peaks at 0.809 m.
# - **MuJoCo** gives it a hop, up to 0.309 m, and it settles on the line.
# - **Rapier** eases it up to 0.245 m, and puts it to sleep just short of the line.
# - **Jolt** stops at 0.190 m, with the boxes still inside each other.
# - Choose **top_speed** under the timeline. Jolt's box rises, and yet its speed stays under 0.02 m/s.
#
# ## Key parameter
#
# `engine` is `"steel"`, `"rapier"`, `"jolt"` or `"mujoco"`, in `simulate`, `compare`, `explore` and `sweep`.
# Each takes its own settings under its own names, and `steelviz config-schema --engine jolt` lists them.
# These decide what an overlap does:
#
# | Engine | Keys | By default |
# |---|---|---|
# | Steel | `baumgarte`, `velocity_iterations` | Pushes hard, and leaves the speed |
# | MuJoCo | `solref` | Pushes like a damped spring, and leaves the speed |
# | Rapier | `contact_softness`, `num_internal_stabilization_iterations` | Pushes gently, and takes the speed off |
# | Jolt | `mBaumgarte`, `mPenetrationSlop` | Moves the bodies, and leaves some overlap |
#
# Steel can take the speed off as Rapier does. In your own Newton code:
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, velocity_iterations=4)
# ```
#
# ## Try changing
#
# Each engine has its own sliders, and the first are MuJoCo's. `solref_timeconst` is the first number of its `solref`.
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Can MuJoCo throw the stack as Steel does?", solref_timeconst=0.01)
lesson.explore("solref_timeconst", "solref_dampratio", engine="mujoco")

# %% [markdown]
# <details><summary>Can MuJoCo throw the stack as Steel does?</summary>
#
# Yes. Halve its time constant, to 0.01 s, and the top box climbs to 0.75 m.
#
# </details>
#
# This slider runs Steel.

# %%
lesson.question("Can Steel be as calm as the others?", velocity_iterations=4)
lesson.explore("velocity_iterations")

# %% [markdown]
# <details><summary>Can Steel be as calm as the others?</summary>
#
# Nearly. With 4 velocity iterations its peak is 0.31 m, about the same as MuJoCo's.
#
# </details>
#
# And this one runs Jolt.

# %%
lesson.question("Why does Jolt stop short?", mPenetrationSlop=0)
lesson.explore("mPenetrationSlop", engine="jolt")

# %% [markdown]
# <details><summary>Why does Jolt stop short?</summary>
#
# It leaves 2 cm of every overlap alone, and there are three. With `mPenetrationSlop=0` the box ends at 0.250 m.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Bodies that start inside each other are not physics, so no engine is wrong here. Each has picked a way out.
# Steel, Rapier and MuJoCo ask the bodies to part at a speed that grows with the depth $d$. For Steel it is
#
# $$v = \frac{\beta\, d}{\Delta t}$$
#
# and whatever is left of that speed when the overlap has gone lifts a body by $v^2 / 2g$. Rapier moves the
# bodies with that speed, and then solves again without the push, which removes it. Jolt never asks for a
# speed: after the step, it shifts the bodies by a share of the depth.
#
# ### In this scene
#
# On its way up, the top box reaches 3.5 m/s on Steel, 1.5 m/s on MuJoCo and 0.4 m/s on Rapier.
# Jolt's three contacts each keep their slop, so its box rests 6.0 cm too low.
#
# ### Considerations
#
# - **Cost.** Rapier makes four substeps of each step, and MuJoCo iterates until it has converged, so the same
#   `dt` is not the same work. `run.wall_seconds` includes the reading of every contact, and is no benchmark.
# - **Accuracy.** Free fall, sliding and swinging come out alike on all four. Mind the quiet defaults, though:
#   Jolt damps every body's speed, and both Jolt and Rapier put bodies to sleep.
# - **Interactions.** The engines also [mix friction](09_friction_mixing.py) differently. Rapier takes the mean as
#   Steel does, Jolt the geometric mean, and MuJoCo the larger value.
# - **Use it when** a ported scene misbehaves. Run it on both engines, then
#   [translate the settings](49_porting_settings.py): if the difference goes away, a setting made it.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 47` runs them too.

# %%
lesson.experiment("MuJoCo, quick", engine="mujoco", solref_timeconst=0.01)
lesson.experiment("Steel, calmed", velocity_iterations=4)
lesson.experiment("Jolt, no slop", engine="jolt", mPenetrationSlop=0)

REST, SLOP = 0.25, 0.02


def peak(run):
    return top_z(run).max()


def rise(run):
    return top_z(run)[-1] - top_z(run)[0]


claim = lesson.claim
claim("sum to 8 cm", lambda runs: 100 * rise(runs["MuJoCo"]), theory=100 * (REST - 0.17))
claim("peaks at 0.809 m", lambda runs: peak(runs["Steel"]), rel=0.01)
claim("up to 0.309 m", lambda runs: peak(runs["MuJoCo"]), rel=0.01)
claim("up to 0.245 m", lambda runs: peak(runs["Rapier"]), rel=0.01)
claim("stops at 0.190 m", lambda runs: peak(runs["Jolt"]), theory=REST - 3 * SLOP)
claim("stays under 0.02 m/s", lambda runs: top_speed(runs["Jolt"]).max())
claim("climbs to 0.75 m", lambda runs: peak(runs["MuJoCo, quick"]))
claim("its peak is 0.31 m", lambda runs: peak(runs["Steel, calmed"]))
claim("leaves 2 cm", lambda runs: 100 * runs["Jolt"].penetration()[-1], theory=100 * SLOP)
claim("ends at 0.250 m", lambda runs: top_z(runs["Jolt, no slop"])[-1], theory=REST)
claim("3.5 m/s on Steel", lambda runs: top_speed(runs["Steel"])[:12].max())
claim("1.5 m/s on MuJoCo", lambda runs: top_speed(runs["MuJoCo"]).max())
claim("0.4 m/s on Rapier", lambda runs: top_speed(runs["Rapier"]).max())
claim("rests 6.0 cm too low", lambda runs: 100 * (REST - top_z(runs["Jolt"])[-1]), theory=300 * SLOP)
lesson.check()
