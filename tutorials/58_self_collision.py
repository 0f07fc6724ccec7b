# %% [markdown]
# # 58 · Self-collision
#
# One joint of your robot will not move, although nothing is in its way. You switch self-collision off, and now the
# hand passes through the body. The links do not collide as they look: their *colliders* are rougher, and two of them
# overlap.
#
# Here an arm's base has a collider that is too tall, as the convex hull of a mesh often is. The arm is sent to the
# red mark. Then a bad command sends its gripper into its own base.

# %%
import numpy as np

import steelviz as sv

FILE = sv.example_robot("arm").read_text().replace('fromto="0 0 0 0 0 0.09"', 'fromto="0 0 0 0 0 0.225"')
MARK = (0.32 * (np.cos(0.6) + np.cos(0.4)), 0, 0.2 + 0.32 * (np.sin(0.6) - np.sin(0.4)) - 0.16)
PATH = {"shoulder": (-1.3, -0.6, -0.9), "elbow": (1.7, 1.0, 2.55), "wrist": (-0.4, -0.4, -0.35)}


def arm(filtered="no pairs"):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True, row_watermark=True))
    scene.add_ground()
    scene.add_sphere("mark", 0.015, pos=MARK, static=True, color="red")
    fingers = {"left_slide": 0.01, "right_slide": 0.01}
    scene.add_robot("arm", FILE, keyframe="raised", joint_positions=fingers, self_collisions=filtered != "all pairs")
    scene.edit("arm", gravcomp=1)
    scene.exclude("arm", "ground")  # So that every contact is of the arm with itself.
    scene.exclude("arm", "mark")
    if filtered == "one pair":
        scene.exclude("arm/base", "arm/upper_arm")
    for joint, (start, at_mark, folded) in PATH.items():
        scene.set_target(joint, {0: start, 0.5: at_mark, 0.9: at_mark, 1.6: folded})
    return scene


def to_the_mark(run):
    return 100 * np.linalg.norm(run.position("grip") - MARK, axis=1)


def on_the_mark(run):
    return np.where((run.time >= 0.5) & (run.time <= 0.9), 0, np.nan)


lesson = sv.Lesson(arm, seconds=1.8, symptoms=["start_overlap", "wrong_shape", "slow"])
miss = lesson.metric("from_mark", "cm", to_the_mark, analytic=on_the_mark)
reach = lesson.metric("from_base_axis", "cm", lambda run: 100 * run.position("grip")[:, 0])
lesson.metric("shoulder", "°", lambda run: np.degrees(run.joint_position("shoulder")))
lesson.variant("no filter: jammed")
lesson.variant("one pair filtered", filtered="one pair")
lesson.variant("self-collision off", filtered="all pairs")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **no filter**, the shoulder is jammed: it turns by less than 0.2°, and the gripper misses the mark by 39 cm.
#   Switch on **Colliders** to see why. The upper arm starts 9 mm inside the base.
# - With that **one pair filtered**, the gripper comes to within 0.01 cm of the mark. After the bad command, the base
#   stops it 9 cm from its axis.
# - With **self-collision off** it reaches the mark as well. But it then goes on into the base, to 2 cm from the axis.
#
# The doctor finds such a pair, and gives the line for your file:

# %%
lesson.report(lambda: sv.doctor(arm, seconds=0.5))

# %% [markdown]
# ## Key parameter
#
# A *filter* is a pair of bodies that never collide, and `scene.exclude` adds one. Too few, and links jam or shake; too
# many, and a policy learns moves that would break the real robot. A link and its parent are filtered already.
#
# ```python
# base = builder.add_shape_cylinder(-1, radius=0.07, half_height=0.18)
# upper_arm = builder.add_shape_capsule(builder.add_body(), radius=0.042, half_height=0.13)
# builder.add_shape_collision_filter_pair(base, upper_arm)
# ```
#
# Newton's importers filter every pair if you pass `enable_self_collisions=False`, and Isaac Lab's switch is
# `enabled_self_collisions`. For one pair, MJCF has `<exclude>`, and USD has filtered pairs. URDF has no way to say it.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a stiffer servo free the jammed arm?", kp_scale=4.0, chart="shoulder", same=True)
lesson.question("Does a narrow gap change the motion?", {}, {"contact_gap": 0.002}, filtered="one pair", same=True)
lesson.question(
    "Where does the gripper end?", {"filtered": "one pair"}, {"filtered": "all pairs"}, chart="from_base_axis"
)
lesson.explore(filtered=["no pairs", "one pair", "all pairs"])

# %% [markdown]
# <details><summary>Does a stiffer servo free the jammed arm?</summary>
#
# No, it still misses by 39 cm. A contact is as strong as it needs to be, and the motor is already at its limit.
#
# </details>
#
# <details><summary>Does a narrow gap change the motion?</summary>
#
# Not here: with a `contact_gap` of 2 mm, the path is the same within 0.01 cm. But the solver needs only 18 rows at the
# worst moment, where the default gap needs over 50 rows.
#
# </details>
#
# <details><summary>Where does the gripper end?</summary>
#
# With one pair filtered it rests against the base, and presses with over 50 N. With all pairs filtered, no force is
# felt at all, so nothing would tell a policy that it had crashed.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Any two colliders that are not filtered get contacts as soon as their [gaps](15_contact_gap.py) meet. The links of a
# robot are always near each other, so with the default gap many of them have contacts that never touch. Each contact
# is solved as [rows](27_row_capacity.py), and the pairs that can have one grow with the square of the links:
#
# $$n_\text{pairs} = \frac{n (n - 1)}{2} - n_\text{filtered}$$
#
# ### In this scene
#
# With self-collision off, the arm has 12 rows, for the two limits of each joint. With the narrow gap, each finger that
# touches the base adds three: one to push, and two for friction. The rest of the default's rows are for links that
# are only near each other.
#
# The overlap throws nothing, although [one between free bodies would](18_depenetration_velocity.py). The only way out
# of it is barred by the shoulder's own axle, so the joint locks.
#
# ### Considerations
#
# - **Cost.** It is the gap that makes self-collision dear. Narrow that before you give self-collision up.
# - **Accuracy.** A filtered pair never collides, in any pose. If it could in the real robot, mend the collider
#   instead: use a smaller shape, or [several hulls](04_concave_meshes.py).
# - **Interactions.** A gap must still cover what a link travels in one step, or [it tunnels](16_tunnelling.py).
#   [Joint limits](32_joint_limits.py) are what keeps a link out of its own parent.
# - **Use it when** a robot can reach itself, as arms, hands and humanoids can. Filter the pairs that overlap at rest,
#   and keep the others.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 58` runs them too.

# %%
lesson.experiment("stiff", kp_scale=4.0)
lesson.experiment("narrow", filtered="one pair", contact_gap=0.002)

JAMMED, FILTERED, OFF = "no filter: jammed", "one pair filtered", "self-collision off"
JOINTS, FINGERS = 6, 2


def rows(run):
    return run.row_watermarks["articulation_high_water"]


claim = lesson.claim
claim("less than 0.2°", lambda runs: np.degrees(np.ptp(runs[JAMMED].joint_position("shoulder"))))
claim("misses the mark by 39 cm", lambda runs: np.interp(0.9, runs[JAMMED].time, miss(runs[JAMMED])))
claim(
    "starts 9 mm inside", lambda runs: 1000 * runs[JAMMED].penetration()[0], theory=225 - (200 + 60 * np.sin(1.3) - 42)
)
claim("to within 0.01 cm", lambda runs: miss(runs[FILTERED]).min())
claim("reaches the mark as well", lambda runs: miss(runs[OFF]).min(), below=0.01)
claim("stops it 9 cm", lambda runs: reach(runs[FILTERED])[-1])
claim("to 2 cm from", lambda runs: reach(runs[OFF])[-1])
claim("still misses by 39 cm", lambda runs: np.interp(0.9, runs["stiff"].time, miss(runs["stiff"])))
claim("same within 0.01 cm", lambda runs: abs(miss(runs["narrow"]) - miss(runs[FILTERED])).max())
claim("only 18 rows", lambda runs: rows(runs["narrow"]), theory=2 * JOINTS + 3 * FINGERS)
claim("over 50 rows", lambda runs: rows(runs[FILTERED]))
claim("over 50 N", lambda runs: np.linalg.norm(runs[FILTERED].contact_force("base")[-1]))
claim("no force is felt", lambda runs: abs(runs[OFF].contact_force("*_finger")).max())
claim("has 12 rows", lambda runs: rows(runs[OFF]), theory=2 * JOINTS)
lesson.check()
