# %% [markdown]
# # 34 · Mimic joints
#
# Your gripper has two fingers and one motor. In simulation only one finger moves, or the second gives way as
# soon as it meets the part. The gears between them are a *mimic joint*: one joint is made to follow another.
#
# Here the motor drives the left finger, and asks for 90 mm of travel. The part is in the way, and off centre.

# %%
import steelviz as sv

KP, TRAVEL = 2000.0, 0.09


def gripper(mimic=True, ratio=1.0):
    scene = sv.Scene()
    scene.add_ground(friction=0.5)
    scene.add_box("palm", size=(0.24, 0.04, 0.02), pos=(0, 0, 0.12))
    scene.add_fixed_joint("wrist", None, "palm")
    for name, x in [("left", -0.1), ("right", 0.1)]:
        scene.add_box(name, size=(0.015, 0.04, 0.1), pos=(x, 0, 0.06), mass=0.05)
    scene.add_slider("motor", "palm", "left", axis=(1, 0, 0), kp=KP, kd=50)
    scene.add_slider("follower", "palm", "right", axis=(-1, 0, 0))
    if mimic:
        scene.add_mimic("gears", "follower", "motor", ratio=ratio)
    scene.set_target("motor", {0: 0, 0.6: TRAVEL})
    scene.add_box("part", size=(0.045, 0.05, 0.06), pos=(-0.03, 0, 0.03), mass=0.1, friction=0.5, color="red")
    return scene


def geared(run):
    return 1000 * run.parameters.get("ratio", 1.0) * run.joint_position("motor")


lesson = sv.Lesson(gripper, seconds=1.0, symptoms=["joint_separation", "poor_tracking"], layers=["penetration"])
follower = lesson.metric("follower", "mm", lambda run: 1000 * run.joint_position("follower"), analytic=geared)
lag = lesson.metric("lag", "mm", lambda run: geared(run) - follower(run), analytic=0)
lesson.metric("squeeze", "N", lambda run: (run.contact_force("right") - run.contact_force("left"))[:, 0] / 2)
lesson.variant("no mimic", mimic=False)
lesson.variant("mimic")
lesson.variant("mimic, 1 iteration", iterations=1)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **no mimic**, the right finger stays where it is. It ends 90 mm behind, and the part is only shoved along.
# - With the **mimic**, the fingers close together and centre the part. Each travels 70 mm, and they stay
#   within 0.2 mm of each other.
# - With **1 iteration** the gears turn to rubber. They keep up in free air, but under load the follower falls
#   14 mm behind the dashed line, and the left finger sinks into the part.
#
# ## Key parameter
#
# `add_mimic` takes a `ratio` and an `offset`. Its row is solved with the contacts, so it is only as stiff as
# the `iterations` make it: too few, and it gives way. `enable_bilateral_preelimination` solves such rows
# directly, before the iterations start. It is off by default.
#
# ```python
# links = [builder.add_link(), builder.add_link()]
# for link in links:
#     builder.add_shape_box(link, hx=0.0075, hy=0.02, hz=0.05)
# motor = builder.add_joint_prismatic(-1, links[0], axis=(1, 0, 0), target_ke=2000.0, target_kd=50.0)
# follower = builder.add_joint_prismatic(-1, links[1], axis=(-1, 0, 0))
# builder.add_articulation([motor, follower])
# builder.set_joint_mimic(follower, motor, coeffs=(0.0, 1.0))  # The offset, and the ratio
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_bilateral_preelimination=True)
# ```
#
# PhysX has `PhysxMimicJointAPI`, with a `gearing` and an `offset`. MuJoCo has a `joint` equality with `polycoef`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question(
    "Does the direct solve rescue the run with one iteration?",
    {"enable_bilateral_preelimination": False},
    {"enable_bilateral_preelimination": True},
    iterations=1,
    chart="lag",
)
lesson.question("What does a ratio of 0.5 do?", ratio=0.5)
lesson.question("How hard does each finger squeeze?", iterations=100, chart="squeeze")
lesson.explore("iterations", "enable_bilateral_preelimination", ratio=(0.0, 2.0))

# %% [markdown]
# <details><summary>Does the direct solve rescue the run with one iteration?</summary>
#
# It rescues the gears, which now lag by under 0.1 mm. The contacts still have just one iteration, so a finger
# sinks over 5 mm into the part.
#
# </details>
#
# <details><summary>What does a ratio of 0.5 do?</summary>
#
# The right finger goes 0.500 times as far as the left. The gripper no longer closes on its middle, or far enough
# to hold this part.
#
# </details>
#
# <details><summary>The motor is held 20 mm short of its target. How hard does each finger squeeze?</summary>
#
# With half of what the motor gives, which is `kp` times that error. Fully converged, the fingers press with
# 20.0 N each, on average. One motor pays for both.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A mimic joint is one row that can both push and pull. It keeps the follower at
#
# $$q_\text{follower} = \text{offset} + \text{ratio} \cdot q_\text{leader}$$
#
# Force goes through it both ways, as through real gears. Block the follower, and the leader feels that force
# times the ratio. Copying the leader's target to a second drive would not do this, and would double the motors.
#
# ### In this scene
#
# In free air the row is alone, and one iteration solves it. Once both fingers press on the part, the row and the
# contacts undo each other's work, and need several rounds to agree. With 4 iterations the lag is still 2.6 mm.
#
# ### Considerations
#
# - **Cost.** One row for each follower. The direct solve adds a small factorization to each step, and takes at
#   most eight such rows in one robot.
# - **Accuracy.** The gears are ideal: they have no backlash and no friction.
# - **Interactions.** Both joints must belong to one robot. The direct solve also takes
#   [closed loops](35_closed_loops.py), and with `bilateral_preelimination_include_mimics=False` it takes only
#   those: at one iteration the lag is then back to 14 mm. It does not work with
#   [velocity iterations](19_velocity_iterations.py).
# - **Use it when** gears, a belt or a parallel linkage tie two joints by a fixed ratio. If the [grasp](11_grasp.py)
#   is lopsided, chart the lag before you touch the friction.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 34` runs them too.

# %%
DIRECT = {"iterations": 1, "enable_bilateral_preelimination": True}
lesson.experiment("direct", **DIRECT)
lesson.experiment("loops only", bilateral_preelimination_include_mimics=False, **DIRECT)
lesson.experiment("half", ratio=0.5)
lesson.experiment("converged", iterations=100)
lesson.experiment("four", iterations=4)

CLOSED = (0.2 - 0.015 - 0.045) / 2  # Each finger's way to the centred part


def motor(run):
    return 1000 * run.joint_position("motor")[-1]


def squeeze(run):
    return (run.contact_force("right") - run.contact_force("left"))[-1, 0] / 2


claim = lesson.claim
claim("ends 90 mm behind", lambda runs: lag(runs["no mimic"])[-1])
claim("travels 70 mm", lambda runs: follower(runs["mimic"])[-1], theory=1000 * CLOSED)
claim("within 0.2 mm", lambda runs: abs(lag(runs["mimic"])).max())
claim("falls 14 mm behind", lambda runs: lag(runs["mimic, 1 iteration"]).max(), rel=0.05)
claim("under 0.1 mm", lambda runs: abs(lag(runs["direct"])).max())
claim("over 5 mm into", lambda runs: 1000 * runs["direct"].penetration("part")[-1])
claim("goes 0.500 times", lambda runs: follower(runs["half"])[-1] / motor(runs["half"]), theory=0.5, rel=0.002)
claim("held 20 mm short", lambda runs: 1000 * TRAVEL - motor(runs["mimic"]))
claim("with 20.0 N", lambda runs: squeeze(runs["converged"]), theory=KP * (TRAVEL - CLOSED) / 2, rel=0.02)
claim("still 2.6 mm", lambda runs: lag(runs["four"]).max(), rel=0.05)
claim("back to 14 mm", lambda runs: lag(runs["loops only"]).max(), rel=0.05)
lesson.check()
