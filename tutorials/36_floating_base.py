# %% [markdown]
# # 36 · Floating base
#
# On its test stand, your robot's arm goes just where you send it. In mid-jump, the same command misses, and the
# body tips the other way. That is no fault. A *floating base* has nothing to push against but itself. The fault
# would be a body that did not tip, or one that righted itself.
#
# Here a torso of 2 kg lifts its arm by 90°. We fall along with it, so gravity is off.

# %%
import numpy as np

import steelviz as sv

TORSO, ARM = 2.0, 0.5  # kg


def robot(floating=True, torso_mass=TORSO):
    scene = sv.Scene(settings=sv.Settings(gravity=(0, 0, 0)))
    scene.add_box("torso", size=(0.2, 0.04, 0.3), pos=(0, 0, 0.25), mass=torso_mass)
    scene.add_box("arm", size=(0.4, 0.06, 0.04), pos=(0.2, 0, 0.25), mass=ARM)
    if not floating:
        scene.add_fixed_joint("stand", None, "torso")
    scene.add_hinge("shoulder", "torso", "arm", axis=(0, -1, 0), anchor=(0, 0, 0.25), kp=100, kd=5)
    scene.set_target("shoulder", lambda t: np.radians(90) * np.sin(np.pi / 2 * min(t / 0.6, 1)) ** 2)
    return scene


def share(torso_mass):
    """How much of the shoulder's turn goes to the torso."""
    torso = torso_mass * (0.2**2 + 0.3**2) / 12
    arm = ARM * (0.4**2 + 0.04**2) / 12 + ARM * torso_mass / (ARM + torso_mass) * 0.2**2
    return arm / (arm + torso)


def pitch(run):
    _, y, _, w = run.orientation("torso").T
    return np.degrees(2 * np.arctan2(y, w))


def recoil(run):
    return share(run.mass("torso")) * np.degrees(run.joint_position("shoulder"))


def drift(run):
    centre = np.average([run.position(name) for name in run.names], axis=0, weights=list(map(run.mass, run.names)))
    return 1000 * np.linalg.norm(centre - centre[0], axis=1)


lesson = sv.Lesson(robot, seconds=1.5, symptoms=["wrong_motion", "poor_tracking"], layers=["trails"])
lesson.metric("torso_pitch", "°", pitch, analytic=recoil)
lesson.metric("centre_drift", "mm", drift, analytic=0)
lesson.variant("bolted", floating=False)
lesson.variant("floating", angular_damping=0)
lesson.variant("floating, damping 5", angular_damping=5)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Bolted**, the torso stays put and the arm points straight up. The stand takes the recoil.
# - **Floating**, the shoulder turns just as far, but the torso tips 46° the other way. That is the dashed line,
#   on which angular momentum stays zero. Choose **centre_drift**: the centre of mass moves under 1 mm.
# - With **damping**, the torso tips and then rights itself, to within 1° of upright. Worse, the robot swims away:
#   its centre of mass has gone 66 mm, with nothing to push on.
#
# ## Key parameter
#
# A robot floats when no joint ties it to the world. Bolt one that should float, and its balance comes for free;
# free one that should be bolted, and it falls over. `angular_damping`, in 1/s, brakes the spin of a floating
# base. It is 0.05 by default, and anything above zero is a torque from outside.
#
# In Newton the base needs a free joint, as the first of its articulation:
#
# ```python
# newton.solvers.SolverSteel.register_custom_attributes(builder)
# torso, arm = builder.add_link(), builder.add_link()
# builder.add_shape_box(torso, hx=0.1, hy=0.02, hz=0.15)
# builder.add_shape_box(arm, hx=0.2, hy=0.03, hz=0.02)
# builder.add_articulation([builder.add_joint_free(torso), builder.add_joint_revolute(torso, arm, axis=(0, -1, 0))])
# model = builder.finalize()
# model.steel.rigid_body_angular_damping.zero_()
# ```
#
# MuJoCo gives the base a `freejoint`. PhysX calls the damping `physxRigidBody:angularDamping`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does the default damping matter?", {"angular_damping": 0}, {"angular_damping": 0.05})
lesson.question("How far does an undamped torso of 20 kg tip?", angular_damping=0, torso_mass=20)
lesson.question(
    "Does it change anything to switch gravity on?",
    {"gravity": (0, 0, 0)},
    {"gravity": (0, 0, -9.81)},
    angular_damping=0,
    same=True,
)
lesson.explore(
    "angular_damping",
    "linear_damping",
    "dt",
    gravity=[(0, 0, 0), (0, 0, -9.81)],
    torso_mass=(0.5, 20.0),
    floating=[True, False],
)

# %% [markdown]
# <details><summary>Does the default damping matter?</summary>
#
# A little, and it adds up. The torso ends at 43.5°, and is still turning back.
#
# </details>
#
# <details><summary>How far does an undamped torso of 20 kg tip?</summary>
#
# By 9.7°. A heavy base is a stand of sorts, but never a perfect one.
#
# </details>
#
# <details><summary>Does it change anything to switch gravity on?</summary>
#
# The robot falls 11.1 m, and tips just as before: the two pitches agree within 0.01°. Gravity pulls on every part
# alike, so it cannot turn a falling body.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A joint's motor pushes on its parent as hard as on its child. So no motion of the joints can move the centre of
# mass, or change the angular momentum about it. If that starts at zero, turning the shoulder by $q$ turns the
# torso back by
#
# $$\theta = \frac{I_\text{arm}}{I_\text{arm} + I_\text{torso}}\; q$$
#
# ### In this scene
#
# The shoulder is at the torso's own centre of mass, so both inertias stay the same in every pose. The arm is
# light, but it is long, and $I_\text{arm}$ includes the two bodies' circling round each other. The torso's share
# comes to 0.51 of the turn.
#
# Damping brakes the torso while it recoils. The momentum that it takes is then missing when the arm stops, so
# the whole robot turns back.
#
# ### Considerations
#
# - **Cost.** Six more freedoms in the mass matrix, and no rows.
# - **Accuracy.** Steel steps joint speeds, not momenta, so momentum is kept only as well as the
#   [step](02_timestep.py) allows. A quarter of the step leaves 4.2 times less drift.
# - **Interactions.** [Damping](39_damping_and_speed_limits.py) acts on the base alone, not on the links. An
#   `update_mass_matrix_interval` above one also leaks momentum: at 8, the drift is 4.1 times as large.
# - **Use it when** a robot walks, jumps, swims or flies. For work in the air, set both dampings to zero, and check
#   that the [import](07_import_a_robot.py) did not bolt the base down.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 36` runs them too.

# %%
lesson.experiment("default")
lesson.experiment("heavy", angular_damping=0, torso_mass=20)
lesson.experiment("falling", angular_damping=0, gravity=(0, 0, -9.81))
lesson.experiment("fine", angular_damping=0, dt=1 / 960)
lesson.experiment("stale", angular_damping=0, update_mass_matrix_interval=8)

FREE, DAMPED = "floating", "floating, damping 5"


def turn(run):
    return np.degrees(run.joint_position("shoulder")[-1])


def righting_rate(run):
    """Once the arm has stopped, the torso's pitch decays at the rate of the damping."""
    late = run.time > 1
    return -np.polyfit(run.time[late], np.log(pitch(run)[late]), 1)[0]


claim = lesson.claim
claim("tips 46°", lambda runs: pitch(runs[FREE])[-1], theory=90 * share(TORSO))
claim("moves under 1 mm", lambda runs: drift(runs[FREE]).max())
claim("within 1° of upright", lambda runs: abs(pitch(runs[DAMPED])[-1]))
claim("has gone 66 mm", lambda runs: drift(runs[DAMPED])[-1], rel=0.02)
claim("is 0.05 by default", lambda runs: righting_rate(runs["default"]))
claim("ends at 43.5°", lambda runs: pitch(runs["default"])[-1], rel=0.005)
claim("By 9.7°", lambda runs: pitch(runs["heavy"])[-1], theory=90 * share(20), rel=0.01)
claim("falls 11.1 m", lambda runs: np.ptp(runs["falling"].position("torso")[:, 2]), theory=9.81 * 1.5**2 / 2, rel=0.01)
claim("agree within 0.01°", lambda runs: abs(pitch(runs["falling"]) - pitch(runs[FREE])).max())
claim("0.51 of the turn", lambda runs: pitch(runs[FREE])[-1] / turn(runs[FREE]), theory=share(TORSO))
claim("4.2 times less", lambda runs: drift(runs[FREE]).max() / drift(runs["fine"]).max(), rel=0.05)
claim("4.1 times as large", lambda runs: drift(runs["stale"]).max() / drift(runs[FREE]).max(), rel=0.03)
lesson.check()
