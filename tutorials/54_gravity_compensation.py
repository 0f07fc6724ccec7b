# %% [markdown]
# # 54 · Gravity compensation
#
# The real arm holds its pose on soft gains, and with the same gains the simulated one droops. Nothing is wrong with
# the solver. The real arm's controller adds the torques that carry its own weight, and the robot's file leaves them
# out.
#
# Here an arm on soft servos is told to keep its gripper at the height of the red mark.

# %%
import numpy as np

import steelviz as sv

G, KP = 9.81, 50.0
POSE = {"shoulder": -np.pi / 3, "elbow": np.pi / 3, "wrist": 0.0}  # The forearm is level.
MARK = (0.32 / 2 + 0.32, 0, 0.2 + 0.32 * np.sin(np.pi / 3) - 0.16)

# Mass times lever: the forearm has 1 kg, the hand 0.5 kg and the upper arm 2 kg.
ELBOW_TORQUE = G * (1 * 0.16 + 0.5 * 0.32)
SHOULDER_TORQUE = ELBOW_TORQUE + G * (2 * 0.08 + 1.5 * 0.16)


def arm(compensation="none", kp=KP, payload=0.0):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True, enable_contact=False))
    scene.add_ground()
    scene.add_box("mark", (0.25, 0.008, 0.008), pos=MARK, static=True, color="red")
    scene.add_robot("arm", sv.example_robot("arm"), joint_positions=POSE)
    scene.edit("shoulder", kp=kp, kd=8)
    scene.edit("elbow", kp=kp, kd=4)
    scene.set_force("hand", (0, 0, -payload * G))
    if compensation == "gravcomp":
        scene.edit("arm", gravcomp=1)
    if compensation == "torques":
        scene.edit("shoulder", effort=-SHOULDER_TORQUE)
        scene.edit("elbow", effort=-ELBOW_TORQUE)
    return scene


lesson = sv.Lesson(arm, seconds=1.2, symptoms=["tracking"])
droop = lesson.metric("droop", "mm", lambda run: 1000 * (MARK[2] - run.position("grip")[:, 2]), analytic=0.0)
torque = lesson.metric("shoulder_torque", "N·m", lambda run: -run.joint_force("shoulder"), analytic=SHOULDER_TORQUE)
lesson.variant("none (default)")
lesson.variant("gravcomp", compensation="gravcomp")
lesson.variant("torques fed forward", compensation="torques")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **no compensation** the gripper sinks 94 mm below the mark, and stays there.
# - With **gravcomp**, and with the **torques fed forward**, it stays within 0.1 mm.
# - Choose **shoulder_torque**, where those two differ. Fed forward, the motor gives 7.06 N·m, as the real one must.
#   With `gravcomp` it gives nothing, because a force from outside carries each link.
#
# ## Key parameter
#
# `gravcomp` is the share of a link's weight that is carried for it. Too low, and the arm droops; above one, it floats
# up. MJCF has it on each `<body>`, and in Isaac Lab `disable_gravity` on the robot's links does the same. To feed the
# torques forward as a real controller does, ask Newton for them before each step:
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, xform=wp.transform((0.2, 0.0, 0.0)), hx=0.2, hy=0.02, hz=0.02)
# builder.add_articulation([builder.add_joint_revolute(-1, link, axis=(0, 1, 0), target_ke=50.0, target_kd=8.0)])
# model = builder.finalize()
# state, control = model.state(), model.control()
# newton.eval_fk(model, state.joint_q, state.joint_qd, state)
# newton.eval_inverse_dynamics_passive(model, state, gravity_force=control.joint_f)
# ```
#
# That lifts free bodies too, unless its `mask` picks the arm alone.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does ten times the `kp` do as well?", kp=500.0)
lesson.question("The compensated arm picks up 1 kg.", compensation="gravcomp", payload=1.0)
lesson.explore(compensation=["none", "gravcomp", "torques"], kp=[20.0, 50.0, 500.0], payload=[0.0, 0.5, 1.0])

# %% [markdown]
# <details><summary>Does ten times the <code>kp</code> do as well?</summary>
#
# Nearly: the droop is 8.9 mm. But the arm is now ten times as hard on whatever it bumps into.
#
# </details>
#
# <details><summary>The compensated arm picks up 1 kg. Does it stay at the mark?</summary>
#
# No, it droops by 65 mm. Only the links are compensated, and the soft servos carry the rest.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# To hold still, a joint must balance each mass $m_i$ beyond it, at that mass's level distance $r_i$ from the joint.
# A servo alone makes this torque out of its error. Compensation supplies it, so that the error can be zero:
#
# $$\tau_g = g \sum_i m_i r_i, \qquad \tau = k_p\, \Delta q - k_d\, \dot q + \tau_g$$
#
# The torques depend on the pose, so an arm that moves needs new ones at every step.
#
# ### In this scene
#
# The stiff arm stays near its pose, and so shows the static torques: its shoulder carries 7.15 N·m, and its elbow
# 3.13 N·m. Each joint gives way by its torque over `kp`, and the gripper droops by those angles times their levers.
# The soft arm droops a little more than ten times as far, because its reach grows as it sinks.
#
# ### Considerations
#
# - **Cost.** `gravcomp` is one force on each link, and adds no rows. The torques take one pass of inverse dynamics.
# - **Accuracy.** `gravcomp` hides the load from the motors, so their torques read too low. A torque that is fed
#   forward shows in the readings, but Steel does not count it against the drive's
#   [effort limit](31_effort_limits.py): clamp it yourself.
# - **Interactions.** Do not switch off the scene's gravity instead, or the parts float too.
#   [Joint friction](55_joint_friction.py) hides a small error in the compensation.
# - **Use it when** the real arm's controller has it, as those of most torque-controlled arms do. Leave it off for a
#   [legged robot](53_stand_a_quadruped.py), which needs its weight to stand on.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 54` runs them too.

# %%
lesson.experiment("stiff", kp=500.0)
lesson.experiment("payload", compensation="gravcomp", payload=1.0)

FED = "torques fed forward"


def static_droop(kp, payload=0.0, own_weight=1):
    """In mm. The angles set the levers and the levers set the angles, so go round until they agree."""
    upper, fore = np.pi / 3, 0.0
    for _ in range(50):
        elbow = G * np.cos(fore) * (own_weight * (1 * 0.16 + 0.5 * 0.32) + payload * 0.32)
        elbow += G * np.sin(fore) * (own_weight * 0.5 * 0.085 + payload * 0.07)  # The hand hangs below the wrist.
        shoulder = elbow + G * np.cos(upper) * (own_weight * (2 * 0.16 + 1.5 * 0.32) + payload * 0.32)
        upper, fore = np.pi / 3 - shoulder / kp, -(shoulder + elbow) / kp
    return 1000 * (MARK[2] - (0.2 + 0.32 * np.sin(upper) + 0.32 * np.sin(fore) - 0.16 * np.cos(fore)))


claim = lesson.claim
claim("sinks 94 mm", lambda runs: droop(runs["none (default)"])[-1], theory=static_droop(KP), rel=0.01)
claim("within 0.1 mm", lambda runs: max(abs(droop(runs[label])).max() for label in ("gravcomp", FED)))
claim("gives 7.06 N·m", lambda runs: torque(runs[FED])[-1], theory=SHOULDER_TORQUE)
claim("it gives nothing", lambda runs: abs(torque(runs["gravcomp"])).max(), below=1e-3)
claim("droop is 8.9 mm", lambda runs: droop(runs["stiff"])[-1], theory=static_droop(500), rel=0.01)
claim("droops by 65 mm", lambda runs: droop(runs["payload"])[-1], theory=static_droop(KP, 1, 0), rel=0.015)
claim("carries 7.15 N·m", lambda runs: torque(runs["stiff"])[-1], theory=SHOULDER_TORQUE, rel=0.015)
claim("elbow 3.13 N·m", lambda runs: -runs["stiff"].joint_force("elbow")[-1], theory=ELBOW_TORQUE, rel=0.01)
lesson.check()
