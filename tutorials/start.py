# %% [markdown]
# # Start here
#
# This arm loses its part, and then keeps it. steelviz shows why such things happen in Newton's `SolverSteel`, and finds
# the fix. The tour takes two minutes.
#
# **Came with your own?** `sv.doctor("robot.urdf")` diagnoses [your robot](#Your-own-robot), and
# `steelviz watch train.py` [your program](#Your-own-program). Or look up [what is going wrong](#What-is-going-wrong?).

# %%
import numpy as np

import steelviz as sv


def pick_and_place(grip=5.5, swing=0.5):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    scene.add_cylinder("mark", 0.06, 0.002, pos=(0, -0.398, 0), static=True, color="green")
    scene.edit("mark", collides=False)
    scene.add_box("part", (0.05, 0.05, 0.07), pos=(0.398, 0, 0.035), mass=0.5, friction=0.5, color="red")
    scene.add_robot("arm", sv.example_robot("arm"))
    scene.add_mimic("gears", "right_slide", "left_slide")
    scene.edit("arm/*_finger", friction=0.5)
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


runs = sv.compare(pick_and_place, {"5.5 N: thrown": {}, "20 N: arrives": {"grip": 20.0}}, seconds=2.5)
sv.show(runs, metrics={"height (cm)": lambda run: 100 * run.position("part")[:, 2]})

# %% [markdown]
# - Drag a picture to orbit, and click a link of the arm for the charts of its joint.
# - Click a red mark on the timeline: it goes to the step at which something went wrong. The arrows beside
#   **Play** then take one solver step at a time.
# - Switch on **Contacts** to see the pads slip, and **Colliders** to see the shapes that the solver uses.
#
# ## Change
#
# Choose *Run ▸ Run All Cells*. The first time on a machine, Newton has to compile its solver. Then each move of a
# slider runs the real solver again, and the run before stays as a ghost. Which saves the part: a firmer `grip`, in
# newtons, or more `iterations`?

# %%
sv.explore(pick_and_place, "iterations", grip=[4.0, 5.5, 10.0, 20.0], seconds=2.5)

# %% [markdown]
# ## Ask
#
# The doctor says what is wrong with a scene, and tries changes until a run shows that one fixes it.
# [Pick and place](56_pick_and_place.py) has the whole story of this grasp.

# %%
sv.doctor(pick_and_place, seconds=2.5)

# %% [markdown]
# ## Your own robot
#
# Put the path of your MJCF, URDF, xacro or USD file here. A URDF has no servos, so its robot is limp until you
# [give it gains](07_import_a_robot.py).

# %%
robot = sv.example_robot("quadruped")  # or "my_robot.urdf"
sv.doctor(robot, seconds=1)

# %% [markdown]
# `sv.explore(robot, "kp_scale", "mass_scale", "dt")` gives it sliders. For an MJCF file, `sv.crosscheck(robot)` says
# whether it [moves as it does in MuJoCo](59_port_from_mujoco.py).
#
# ## Your own program
#
# In a terminal, `steelviz watch -o incident.json train.py` runs your Newton program unchanged, and says which world
# goes wrong, when, and why. Back here, `sv.doctor("incident.json")` runs that moment again and looks for the fix.
