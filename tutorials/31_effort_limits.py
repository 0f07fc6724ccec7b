# %% [markdown]
# # 31 · Effort limits
#
# In simulation your arm carries the payload. The real one drops it, although the model has the motor's true
# effort limit. In Steel's default *drive mode*, a stiff drive can push harder than its limit. The other mode
# keeps to it.
#
# Here a lift with a limit of 40 N tries to hold its 1 kg plate still, with a load on top.

# %%
import numpy as np

import steelviz as sv

G, LIMIT, KP, KD = 9.81, 40.0, 200000.0, 4000.0


def lift(load=4.0, limit=LIMIT, gains=1.0):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("mast", size=(0.04, 0.04, 0.6), pos=(-0.18, 0, 0.3), static=True)
    scene.add_box("plate", size=(0.3, 0.24, 0.02), pos=(0, 0, 0.5), mass=1.0)
    scene.add_slider("motor", None, "plate", axis=(0, 0, 1), kp=gains * KP, kd=gains * KD, effort_limit=limit)
    side = (load / 1000) ** (1 / 3)
    scene.add_box("load", size=(side, side, side), pos=(0, 0, 0.51 + side / 2), mass=load)
    return scene


lesson = sv.Lesson(lift, seconds=0.7, fps=60, symptoms=["saturation", "poor_tracking", "wrong_force"], speed=0.5)
force = lesson.metric(
    "force", "N", lambda run: run.joint_force("motor"), analytic=lambda run: run.parameters.get("limit", LIMIT)
)
drop = lesson.metric("drop", "cm", lambda run: -100 * run.joint_position("motor"))
lesson.variant("2 kg", load=2)
lesson.variant("4 kg, augmented (default)", load=4)
lesson.variant("4 kg, rows", load=4, drive_mode="rows")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **With 2 kg** the motor has strength to spare. It holds with 29.4 N, the weight of plate and load.
# - **With 4 kg** it should lose. In the default mode it pushes with 47.2 N, well above the dashed limit, and
#   the plate sinks only 9.3 cm.
# - **With rows** the motor gives 40.0 N and no more. The plate falls 45 cm, as Newton's second law demands.
#
# ## Key parameter
#
# `effort_limit`, in N or N·m, is the most that a joint's drive may apply. Too low, and the joint gives way under
# its load; too high, and a policy learns moves that the robot cannot make. `drive_mode` says how the drive is
# solved, and so how well the limit holds: `"augmented"`, the default, or `"rows"`.
#
# ```python
# plate = builder.add_link()
# builder.add_shape_box(plate, hx=0.15, hy=0.12, hz=0.01)
# motor = builder.add_joint_prismatic(-1, plate, axis=(0, 0, 1), target_ke=2e5, target_kd=4e3, effort_limit=40.0)
# builder.add_articulation([motor])
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, drive_mode="rows")
# ```
#
# PhysX reads the limit from a USD drive's `maxForce`, and `"rows"` follows PhysX's way of solving a drive. A
# MuJoCo joint has `actuatorfrcrange`.
#
# ## Try changing
#
# `gains` multiplies both `kp` and `kd`. Click a question to set the sliders, or drag them yourself. Guess each answer
# before you open it.

# %%
lesson.question(
    "With rows, what is the heaviest load that stays up?", {"load": 3}, {"load": 3.2}, drive_mode="rows", chart="drop"
)
lesson.question("In the default mode, what do ten times the gains do?", gains=10)
lesson.question("Does a shorter step help the default mode?", dt=1 / 960)
lesson.explore("drive_mode", "dt", load=(1.0, 6.0), limit=(20.0, 80.0), gains=[0.01, 0.1, 1.0, 10.0])

# %% [markdown]
# <details><summary>With rows, what is the heaviest load that stays up?</summary>
#
# The limit over $g$, less the plate. With 3 kg the plate sags under 1 mm. With 3.2 kg it has dropped 7.5 cm when
# the run ends, and is gaining speed.
#
# </details>
#
# <details><summary>In the default mode, what do ten times the gains do?</summary>
#
# They all but hide the limit. The motor gives 48.8 N, and the load sinks a mere 1.1 cm. It looks as if it holds.
#
# </details>
#
# <details><summary>Does a shorter step help the default mode?</summary>
#
# Yes, slowly. At 960 Hz the motor still gives 44.2 N.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The augmented mode splits a [drive](30_pd_drives.py) in two. The force for the present error is clamped to the
# limit. The way in which that force changes during the step is added to the mass matrix, and is not clamped. So
# an overloaded joint moves as if it carried a mass that has no weight:
#
# $$a = \frac{m g - F_\text{max}}{m + k_d\,\Delta t + k_p\,\Delta t^2}$$
#
# With rows, the drive is solved together with the contacts, and its whole impulse is clamped. The last two
# terms are gone.
#
# ### In this scene
#
# Plate and load weigh more than the motor can give. With rows they gain 1.81 m/s each second. In the default
# mode the gains add 20.1 kg of false mass, so they gain only 0.36 m/s each second. The lift loses in both modes.
# But in a short episode, or under a brief blow, it seems far stronger than it is.
#
# ### Considerations
#
# - **Cost.** One row for each driven axis, in every iteration.
# - **Accuracy.** Below the limit the modes agree: rows hold the light load with 29.4 N too. But a row needs
#   [iterations](22_iterations.py) to converge, which the mass matrix does not.
# - **Interactions.** With rows and [velocity iterations](19_velocity_iterations.py), `velocity_drive_mode` says
#   whether drives keep their impulse in those, or go on being solved. Keep the default `row_schedule`:
#   `"contact_then_internal"` solves the contacts before the drive pushes, and the light load sinks over 2 mm
#   into its plate.
# - **Use it when** the limit matters: payloads, [grip force](11_grasp.py), or a policy that will run on a real
#   robot. Chart `run.joint_force` against the limit to find out.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 31` runs them too.

# %%
for load in (2, 3, 3.2):
    lesson.experiment(f"rows {load}", load=load, drive_mode="rows")
lesson.experiment("stiff", gains=10)
lesson.experiment("960 Hz", dt=1 / 960)
lesson.experiment("contacts first", load=2, drive_mode="rows", row_schedule="contact_then_internal")

DEFAULT, ROWS = "4 kg, augmented (default)", "4 kg, rows"
MASS, FALSE_MASS = 5, KD / 240 + KP / 240**2
EXCESS = MASS * G - LIMIT


def steady(run):
    return np.median(force(run))


def gain(run):
    return -np.polyfit(run.time[20:], run.joint_velocity("motor")[20:], 1)[0]


claim = lesson.claim
claim("holds with 29.4 N", lambda runs: steady(runs["2 kg"]), theory=3 * G)
claim("pushes with 47.2 N", lambda runs: steady(runs[DEFAULT]), rel=0.005)
claim("only 9.3 cm", lambda runs: drop(runs[DEFAULT])[-1], rel=0.02)
claim("gives 40.0 N", lambda runs: force(runs[ROWS]).max(), theory=LIMIT)
claim("falls 45 cm", lambda runs: drop(runs[ROWS])[-1], theory=100 * EXCESS / MASS * 0.7**2 / 2, rel=0.02)
claim("sags under 1 mm", lambda runs: 10 * drop(runs["rows 3"]).max())
claim("dropped 7.5 cm", lambda runs: drop(runs["rows 3.2"])[-1], rel=0.02)
claim("gives 48.8 N", lambda runs: steady(runs["stiff"]), rel=0.005)
claim("a mere 1.1 cm", lambda runs: drop(runs["stiff"])[-1], rel=0.05)
claim("still gives 44.2 N", lambda runs: steady(runs["960 Hz"]), rel=0.005)
claim("gain 1.81 m/s", lambda runs: gain(runs[ROWS]), theory=EXCESS / MASS)
claim("add 20.1 kg", lambda runs: EXCESS / gain(runs[DEFAULT]) - MASS, theory=FALSE_MASS, rel=0.01)
claim("gain only 0.36 m/s", lambda runs: gain(runs[DEFAULT]), theory=EXCESS / (MASS + FALSE_MASS))
claim("with 29.4 N too", lambda runs: steady(runs["rows 2"]), theory=3 * G)
claim("sinks over 2 mm", lambda runs: 1000 * runs["contacts first"].penetration("load").max())
lesson.check()
