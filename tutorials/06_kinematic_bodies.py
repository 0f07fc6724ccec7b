# %% [markdown]
# # 06 · Kinematic bodies
#
# You script a tray to carry a part across the cell. You speed the move up, and the part stays behind. A
# *kinematic* body goes exactly where you tell it, whatever that takes. Its load has only friction to keep up with.
#
# Here a tray speeds up steadily under a box, at three rates. The friction between them is 0.4.

# %%
import numpy as np

import steelviz as sv

G = 9.81


def carry(acceleration=6.0, friction=0.4, mass=0.3, start_speed=0.0):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("tray", size=(0.34, 0.24, 0.01), pos=(0, 0, 0.02), friction=friction, kinematic=True, color="gray")
    scene.add_box("load", size=(0.14, 0.14, 0.14), pos=(0.09, 0, 0.095), friction=friction, mass=mass)
    scene.set_path("tray", lambda t: (start_speed * t + acceleration * t**2 / 2, 0, 0.02), seconds=1, rate=960)
    return scene


def grip(run):
    return run.parameters.get("friction", 0.4) * G


def behind(run):
    lead = run.position("tray")[:, 0] - run.position("load")[:, 0]
    return 100 * (lead - lead[0])


def coulomb_speed(run):
    return np.minimum(run.velocity("tray")[:, 0], grip(run) * run.time)


lesson = sv.Lesson(carry, seconds=0.3, fps=60, symptoms=["wrong_friction"], layers=["velocities"], speed=0.2)
slip = lesson.metric("slip", "cm", behind)
lesson.metric("load_speed", "m/s", lambda run: run.velocity("load")[:, 0], analytic=coulomb_speed)
lesson.variant("3 m/s²", acceleration=3.0)
lesson.variant("6 m/s²", acceleration=6.0)
lesson.variant("8 m/s²", acceleration=8.0)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **3 m/s²** the load rides along, and slips less than 0.01 cm.
# - At **6 m/s²** it slides back by 9.2 cm, and at **8 m/s²** by 18 cm, to the tray's far end.
# - Choose **load_speed**. The two sliding loads share one line: each gains 3.92 m/s every second, however hard
#   the tray pulls away.
#
# ## Key parameter
#
# `kinematic=True` takes a body out of the solver's hands, and `set_path` moves it. Too brisk a path loses the
# load, and too gentle a one wastes cycle time.
#
# In your own Newton code, write the pose **and** the velocity before each step. Friction works from the velocity,
# so a tray that is only put in a new place slides out from under its load.
#
# ```python
# tray = builder.add_body(is_kinematic=True)
# builder.add_shape_box(tray, hx=0.17, hy=0.12, hz=0.005)
# model = builder.finalize()
# state, t = model.state(), 0.1
# q, qd = state.joint_q.numpy(), state.joint_qd.numpy()
# q[-7], qd[-6] = 3.0 * t**2 / 2, 3.0 * t  # The x of the last free joint, which is the tray's.
# state.joint_q.assign(q)
# state.joint_qd.assign(qd)
# newton.eval_fk(model, state.joint_q, state.joint_qd, state)
# ```
#
# A USD file for PhysX or Isaac Lab marks such a body with `physics:kinematicEnabled`. MuJoCo's nearest
# thing is a `mocap` body.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("At 6 m/s², does a load of 1000 kg hold better, or slow the tray down?", mass=1000.0, same=True)
lesson.question("What friction holds the load at 6 m/s²?", friction=0.65)
lesson.question("Is a steady 0.8 m/s safe, with no acceleration at all?", acceleration=0.0, start_speed=0.8)
lesson.explore(acceleration=(0.0, 10.0), friction=(0.1, 1.0), mass=(0.1, 1000.0), start_speed=(0.0, 1.0))

# %% [markdown]
# <details><summary>At 6 m/s², does a load of 1000 kg hold better, or slow the tray down?</summary>
#
# Neither. It slides the same 9.2 cm, and the tray still covers 27.0 cm. Nothing can push back on a kinematic body.
#
# </details>
#
# <details><summary>What friction holds the load at 6 m/s²?</summary>
#
# Anything above $6 / g$. With 0.65, the slip stays under 0.01 cm.
#
# </details>
#
# <details><summary>Is a steady 0.8 m/s safe, with no acceleration at all?</summary>
#
# Not from rest. The tray jumps to that speed in one step, and the load loses 8.0 cm before it has caught up.
# Keyframes are joined by straight lines, so every corner of a path is such a jump.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A static body never moves, and a dynamic one obeys forces. A kinematic one moves, but acts as if its mass were
# endless. Friction can give a load of mass $m$ at most the force $\mu m g$, so the load keeps up only while the
# tray's acceleration $a$ is below $\mu g$. Above that, it falls behind by
#
# $$s = \tfrac{1}{2}\,(a - \mu g)\, t^2$$
#
# ### In this scene
#
# $\mu g$ lies between the first two rates, and Steel finds the limit closely. At 3.9 m/s² the load slips
# less than 0.02 cm, and at 4.1 m/s² it has lost 0.8 cm when the run ends.
#
# ### Considerations
#
# - **Cost.** A kinematic body needs no drive and no tuning. Its contacts cost what any others do.
# - **Accuracy.** The path is exact, which a real motor's is not. The tray will press with any force, and passes
#   straight through static scenery.
# - **Interactions.** The limit is the same Coulomb law as [on a ramp](08_friction_on_a_ramp.py), with the
#   [mean of two frictions](09_friction_mixing.py). If the mover should yield, give it a joint with a
#   [drive](30_pd_drives.py) and an [effort limit](31_effort_limits.py).
# - **Use it when** the mover is far stronger than what it moves: a lift, a turntable, a feeder. Do not use it
#   for fingers that [squeeze](11_grasp.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 06` runs them too.

# %%
lesson.experiment("heavy", mass=1000.0)
lesson.experiment("grippy", friction=0.65)
lesson.experiment("jump", acceleration=0.0, start_speed=0.8)
lesson.experiment("just below", acceleration=3.9)
lesson.experiment("just above", acceleration=4.1)

LIMIT = 0.4 * G


def lost(acceleration):
    return 100 * (acceleration - LIMIT) * 0.3**2 / 2


claim = lesson.claim
claim("slips less than 0.01 cm", lambda runs: abs(slip(runs["3 m/s²"])).max())
claim("back by 9.2 cm", lambda runs: slip(runs["6 m/s²"])[-1], theory=lost(6), rel=0.02)
claim("by 18 cm", lambda runs: slip(runs["8 m/s²"])[-1], theory=lost(8))
claim("gains 3.92 m/s", lambda runs: runs["8 m/s²"].velocity("load")[-1, 0] / 0.3, theory=LIMIT, rel=0.01)
claim("the same 9.2 cm", lambda runs: slip(runs["heavy"])[-1], theory=lost(6), rel=0.02)
claim("covers 27.0 cm", lambda runs: 100 * runs["heavy"].position("tray")[-1, 0], theory=100 * 6 * 0.3**2 / 2)
claim("stays under 0.01 cm", lambda runs: abs(slip(runs["grippy"])).max())
claim("loses 8.0 cm", lambda runs: slip(runs["jump"])[-1], theory=100 * 0.8**2 / (2 * LIMIT), rel=0.03)
claim("less than 0.02 cm", lambda runs: abs(slip(runs["just below"])).max())
claim("has lost 0.8 cm", lambda runs: slip(runs["just above"])[-1], theory=lost(4.1))
lesson.check()
