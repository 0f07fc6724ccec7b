# %% [markdown]
# # 56 · Pick and place
#
# Your gripper holds its part while the arm stands still, and loses it on the way. It is tempting to blame the solver,
# and to pay for more iterations. But a grip has to carry more than the part's weight, and the cheapest cure is free.
#
# Here an arm lifts a part of 500 g, swings it through a quarter turn in half a second, and sets it down on the green
# mark. The friction is 0.5.

# %%
import numpy as np

import steelviz as sv

G, MU, MASS, REACH = 9.81, 0.5, 0.5, 0.398


def pick_and_place(grip=5.5, swing=0.5):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    scene.add_cylinder("mark", 0.06, 0.002, pos=(0, -REACH, 0), static=True, color="green")
    scene.edit("mark", collides=False)
    scene.add_box("part", (0.05, 0.05, 0.07), pos=(REACH, 0, 0.035), mass=MASS, friction=MU, color="red")
    scene.add_robot("arm", sv.example_robot("arm"))
    scene.add_mimic("gears", "right_slide", "left_slide")
    scene.edit("arm/*_finger", friction=MU)
    scene.edit("arm/*_slide", kp=2000, effort_limit=grip)  # The fingers aim to close, so they press with this.

    times = np.linspace(0, 2.5, 251)

    def ease(start, seconds):
        return (1 - np.cos(np.pi * np.clip((times - start) / seconds, 0, 1))) / 2

    up = ease(0.15, 0.8) - ease(1.5, 0.7)
    path = {"shoulder": -0.9 - 0.4 * up, "elbow": 1.8 - 0.1 * up, "wrist": -0.9 + 0.5 * up}
    path["waist"] = -np.pi / 2 * ease(0.95, swing)
    path["left_slide"] = path["right_slide"] = 0.04 * ease(2.25, 0.1)
    for joint, targets in path.items():
        scene.set_target(joint, dict(zip(times, targets, strict=True)))
    return scene


def off_the_mark(run):
    return 100 * np.hypot(*(run.position("part")[:, :2] - (0, -REACH)).T)


lesson = sv.Lesson(pick_and_place, seconds=2.5, symptoms=["slip"], repeatable_until=1.2)
height = lesson.metric("height", "cm", lambda run: 100 * run.position("part")[:, 2])
miss = lesson.metric("from_mark", "cm", off_the_mark, analytic=0.0)
lesson.variant("5.5 N: thrown")
lesson.variant("20 N: arrives", grip=20.0)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **5.5 N** on each finger, the part comes up to 21 cm. Then the arm swings, and flings it out of the gripper.
#   It lands over 10 cm from the mark.
# - With **20 N** it arrives, and stands within 0.5 cm of the middle. The solver's settings are the same, and so is
#   the cost.
#
# ## Key parameter
#
# The grip force, in newtons for each finger. Too low, and the part slips when the arm speeds up or turns; too high,
# and [the solver needs more work](11_grasp.py) to keep the fingers out of the part. A finger that is told to close
# fully presses with its effort limit, if its `kp` is high enough to ask for that much:
#
# ```python
# finger = builder.add_link()
# builder.add_shape_box(finger, hx=0.015, hy=0.005, hz=0.015)
# slide = builder.add_joint_prismatic(-1, finger, axis=(0, 1, 0), target_ke=2000, target_kd=10, effort_limit=20)
# builder.add_articulation([slide])
# ```
#
# MJCF has `forcerange` on the actuator, and URDF has `<limit effort>`.
#
# ## Try changing
#
# The sliders start at the grasp that fails. Guess each answer before you open it.

# %%
lesson.question("Do 100 iterations save the part?", iterations=100, chart="from_mark")
lesson.question("Does a slower swing?", swing=0.8, chart="from_mark")
lesson.question("How weak a grip still lifts the part?", {"grip": 4.8}, {})
lesson.question("Would 10 N do?", grip=10.0, chart="from_mark")
lesson.question("Can the firm grip run at 60 Hz?", {}, {"dt": 1 / 60}, grip=20.0, chart="from_mark")
lesson.explore(grip=[4.8, 5.5, 10.0, 20.0], swing=[0.4, 0.5, 0.8])

# %% [markdown]
# <details><summary>Do 100 iterations save the part?</summary>
#
# No, it still lands over 5 cm away. A real gripper would drop it too.
#
# </details>
#
# <details><summary>Does a slower swing?</summary>
#
# Yes. Given 0.8 s for the turn, the weak grip brings the part to within 0.3 cm of the mark.
#
# </details>
#
# <details><summary>How weak a grip still lifts the part?</summary>
#
# It takes $mg / 2\mu$, and a little more to get the part moving. At 4.8 N the part rises by less than 0.2 cm,
# and the fingers slide off it.
#
# </details>
#
# <details><summary>Would 10 N do?</summary>
#
# The part arrives, but in the swing it creeps outward by over 2 mm. With 20 N it moves by
# under 1 mm. This creep is the step's doing, and not Coulomb's.
#
# </details>
#
# <details><summary>Can the firm grip run at 60 Hz?</summary>
#
# The part arrives, but it has shifted in the grip, and stands over 0.7 cm off. Your task decides if that will do.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Two pads that each press with the force $F$ can carry $2 \mu F$ along their faces. That has to hold the part against
# gravity, and accelerate it as well. On a level circle of radius $r$, at the angular speed $\omega$:
#
# $$F \ge \frac{m}{2 \mu} \sqrt{g^2 + (\omega^2 r)^2}$$
#
# ### In this scene
#
# Against gravity alone, the two pads carry 4.9 N between them, and the weak grip is enough for that. At the height
# of the swing they need 6.6 N, which it cannot give. With this friction, each finger must press with as much.
#
# ### Considerations
#
# - **Cost.** Force and friction cost nothing. Set them first, and only then look for the cheapest solver settings, as
#   the search below does.
# - **Accuracy.** Keep to the real gripper's force. If the real one holds and yours does not, check the friction,
#   which Steel takes as the [mean](09_friction_mixing.py) of pad and part.
# - **Interactions.** [Gears](34_mimic_joints.py) keep the two fingers centred. Without them, two motors at the same
#   limit cancel, and the part drifts sideways with both fingers.
# - **Use it when** a grasp fails only in motion. Work out the largest acceleration on the path, and grip with two
#   or three times what that needs.
#
# ## The cheapest settings that hold
#
# With the grip mended, [`sv.tune`](45_sweep_and_tune.py) tries settings from the cheapest up. It looks for a run that
# is healthy, and in which the part arrives. Of these, only the defaults pass: each cheaper run has findings.

# %%
grid = {"dt": [1 / 60, 1 / 240], "iterations": [2, 12]}
lesson.report(lambda: sv.tune(pick_and_place(20.0), grid, seconds=2.5, require=lambda run: miss(run)[-1] < 0.5))

# %% [markdown]
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 56` runs them too.

# %%
lesson.experiment("iterated", iterations=100)
lesson.experiment("slow", swing=0.8)
lesson.experiment("too weak", grip=4.8)
lesson.experiment("10 N", grip=10.0)
lesson.experiment("60 Hz", grip=20.0, dt=1 / 60)

THROWN, ARRIVES = "5.5 N: thrown", "20 N: arrives"
TOP_SPEED, RADIUS = np.pi**2 / 4 / 0.5, 0.32 * (np.cos(1.3) + np.cos(0.4))


def along_the_pads(run):
    """The friction on the part in each step of the swing: upward, and towards the waist."""
    swinging = (run.time > 1.0) & (run.time < 1.5)
    force, waist = run.contact_force("part")[swinging], run.joint_position("waist")[swinging]
    return force[:, 2], -force[:, 0] * np.cos(waist) - force[:, 1] * np.sin(waist)


def crept(run):
    outward = np.hypot(*run.position("part")[:, :2].T) - np.hypot(*run.position("grip")[:, :2].T)
    return 1000 * np.ptp(outward[(run.time > 1.0) & (run.time < 1.5)])


claim = lesson.claim
claim("up to 21 cm", lambda runs: height(runs[THROWN]).max())
claim("over 10 cm from", lambda runs: miss(runs[THROWN])[-1])
claim("within 0.5 cm", lambda runs: miss(runs[ARRIVES])[-1])
claim("over 5 cm away", lambda runs: miss(runs["iterated"])[-1])
claim("within 0.3 cm", lambda runs: miss(runs["slow"])[-1])
claim("less than 0.2 cm", lambda runs: np.ptp(height(runs["too weak"])))
claim("by over 2 mm", lambda runs: crept(runs["10 N"]))
claim("under 1 mm", lambda runs: crept(runs[ARRIVES]))
claim("stands over 0.7 cm off", lambda runs: miss(runs["60 Hz"])[-1])
claim("carry 4.9 N", lambda runs: along_the_pads(runs[ARRIVES])[0].mean(), theory=MASS * G)
claim(
    "need 6.6 N",
    lambda runs: np.hypot(*along_the_pads(runs[ARRIVES])).max(),
    theory=MASS * np.hypot(G, TOP_SPEED**2 * RADIUS),
    rel=0.03,
)
lesson.check()
