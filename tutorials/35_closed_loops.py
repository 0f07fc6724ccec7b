# %% [markdown]
# # 35 · Closed loops
#
# A parallel gripper or a linkage leg holds together at rest, and comes apart at one pin when it works hard. It is
# always the same pin. Steel's robots are trees, so the joint that *closes a loop* is not like the others: the
# solver has to keep it shut, step after step.
#
# Here a motor turns the short crank of a four-bar linkage at 15 rad/s. The rocker, on the right, weighs 10 kg,
# and the coupler that pulls it only 100 g.

# %%
import numpy as np

import steelviz as sv

# The four pins at the start: the motor, the crank's end, the rocker's end and the rocker's pivot.
A, B, C, D = np.array([(0, 0, 0.12), (0, 0, 0.22), (0.3, 0, 0.32), (0.3, 0, 0.12)])
CRANK, COUPLER, ROCKER, FRAME = np.linalg.norm([B - A, C - B, C - D, D - A], axis=1)


def linkage(speed=15.0, rocker_mass=10.0):
    scene = sv.Scene(settings=sv.Settings(enable_contact=False))
    bars = [("frame", A, D, 1), ("crank", A, B, 0.1), ("coupler", B, C, 0.1), ("rocker", D, C, rocker_mass)]
    for name, start, end, mass in bars:
        x, _, z = end - start
        size, pitch = (np.hypot(x, z), 0.015, 0.015), -np.arctan2(z, x)
        scene.add_box(name, size=size, pos=(start + end) / 2, rpy=(0, pitch, 0), mass=mass)
    scene.add_fixed_joint("bolt", None, "frame")
    scene.add_hinge("motor", "frame", "crank", axis=(0, 1, 0), anchor=A, kd=200, target_velocity=speed)
    scene.add_hinge("elbow", "crank", "coupler", axis=(0, 1, 0), anchor=B)
    scene.add_hinge("pivot", "frame", "rocker", axis=(0, 1, 0), anchor=D)
    scene.add_hinge("pin", "coupler", "rocker", axis=(0, 1, 0), anchor=C)  # The rocker's second joint closes the loop.
    return scene


def crank_end(run):
    return 2 * run.position("crank") - A


def pin_gap(run):
    coupler_end, rocker_end = 2 * run.position("coupler") - crank_end(run), 2 * run.position("rocker") - D
    return 1000 * np.linalg.norm(coupler_end - rocker_end, axis=1)


def corner(a, b, opposite):
    """A triangle's angle between its sides a and b."""
    return np.degrees(np.arccos((a**2 + b**2 - opposite**2) / (2 * a * b)))


def rigid_rocker(run):
    x, _, z = (crank_end(run) - D).T
    return np.degrees(np.arctan2(z, -x)) + corner(np.hypot(x, z), ROCKER, COUPLER) - 90


lesson = sv.Lesson(linkage, seconds=0.85, fps=120, symptoms=["joint_separation"], speed=0.25)
rocker = lesson.metric("rocker", "°", lambda run: np.degrees(run.joint_position("pivot")), analytic=rigid_rocker)
lesson.metric("pin_gap", "mm", pin_gap, analytic=0)
lesson.variant("4 iterations", iterations=4)
lesson.variant("12 (default)")
lesson.variant("4, direct solve", iterations=4, enable_bilateral_preelimination=True)
lesson.show()

# %% [markdown]
# ## What to look at
#
# Watch the top right corner, where the coupler meets the rocker.
#
# - With **4 iterations** the pin opens by 73 mm. The rocker swings far beyond the dashed line, which is where
#   rigid bars would put it.
# - With the **default** it still opens by 19 mm.
# - With the **direct solve** the gap stays under 2 mm. The rocker sweeps 65°, as the bars' lengths say it must.
#
# ## Key parameter
#
# `enable_bilateral_preelimination` solves the rows that close loops directly, before the iterations start. Off,
# as by default, a loaded loop needs many iterations. On, the joint forces that Steel reports leave the closing
# joint's load out, and it prints a warning to say so.
#
# In Newton, a closing joint is one that you leave out of the articulation:
#
# ```python
# links = [builder.add_link() for _ in range(2)]
# for link in links:
#     builder.add_shape_box(link, hx=0.1, hy=0.01, hz=0.01)
# builder.add_articulation([builder.add_joint_revolute(-1, link, axis=(0, 1, 0)) for link in links])
# end = wp.transform(p=(0.1, 0.0, 0.0))
# builder.add_joint_ball(links[0], links[1], parent_xform=end, child_xform=end)
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, enable_bilateral_preelimination=True)
# ```
#
# In USD, for PhysX, such a joint has `physics:excludeFromArticulation`. MuJoCo has the `connect` and `weld` equalities.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Do the default iterations hold a rocker of 100 g?", rocker_mass=0.1, chart="pin_gap")
lesson.question(
    "How many iterations match the direct solve?", {"iterations": 100}, {"iterations": 500}, chart="pin_gap"
)
lesson.question(
    "What closes the gap that the direct solve leaves?",
    {"dt": 1 / 480},
    {"baumgarte": 0.8},
    enable_bilateral_preelimination=True,
    chart="pin_gap",
)
lesson.explore("iterations", "enable_bilateral_preelimination", "dt", speed=(1.0, 20.0), rocker_mass=(0.1, 20.0))

# %% [markdown]
# <details><summary>Do the default iterations hold a rocker of 100 g?</summary>
#
# Yes, its pin opens by only 1.5 mm. The trouble is a heavy link behind a light one, as in a
# [stack](23_mass_ratio.py).
#
# </details>
#
# <details><summary>How many iterations match the direct solve?</summary>
#
# More than a hundred. With 100 the pin opens by 2.0 mm, and with 500 by just 1.5 mm.
#
# </details>
#
# <details><summary>What closes the gap that the direct solve leaves?</summary>
#
# A shorter step. Half the step makes it 3.7 times smaller. Or raise `baumgarte`: at 0.8 the gap is 0.45 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The [joints of the tree](29_joint_types.py) are exact. The closing hinge is five rows, which ask its two halves
# to move together. It opens for two reasons. The iterations may stop before the rows agree. And rows see only
# velocities, so even solved rows send the halves along tangents while the bars move on arcs. Each step adds an
# error, of which `baumgarte`, $\beta$, takes a share away:
#
# $$\text{gap} \sim \frac{r\,(\omega\,\Delta t)^2}{\beta}$$
#
# where $r$ is the crank's length and $\omega$ its speed. The direct solve cures the first reason only.
#
# ### In this scene
#
# The crank's end and the rocker's pivot make a triangle with the pin, and the law of cosines gives the dashed
# line. The rocker turns back where crank and coupler are in line. At 3 rad/s, with the direct solve, it follows
# that line within 0.1°.
#
# ### Considerations
#
# - **Cost.** Three rows for a closing ball joint, five for a hinge and six for a fixed joint. The direct solve adds
#   a small factorization to each step.
# - **Accuracy.** A closing joint has no angle of its own, so it takes no drive, limit or spring. Close the loop at
#   a pin that needs none.
# - **Interactions.** The direct solve does not work with more than eight such rows in a robot, with
#   [velocity iterations](19_velocity_iterations.py), or with a loop that closes on the world. That is why the
#   frame here is a link.
# - **Use it when** a linkage carries a load. If it only ties two joints by a fixed ratio, a
#   [mimic joint](34_mimic_joints.py) does that with one row.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 35` runs them too.

# %%
ON = {"enable_bilateral_preelimination": True}
lesson.experiment("light", rocker_mass=0.1)
lesson.experiment("100", iterations=100)
lesson.experiment("500", iterations=500)
lesson.experiment("direct", **ON)
lesson.experiment("half step", dt=1 / 480, **ON)
lesson.experiment("stiff", baumgarte=0.8, **ON)
lesson.experiment("slow", speed=3, seconds=2.1, **ON)

DIRECT = "4, direct solve"
SWEEP = corner(FRAME, ROCKER, COUPLER + CRANK) - corner(FRAME, ROCKER, COUPLER - CRANK)


def widest(run):
    return pin_gap(run).max()


claim = lesson.claim
claim("opens by 73 mm", lambda runs: widest(runs["4 iterations"]), rel=0.02)
claim("still opens by 19 mm", lambda runs: widest(runs["12 (default)"]), rel=0.02)
claim("under 2 mm", lambda runs: widest(runs[DIRECT]))
claim("sweeps 65°", lambda runs: np.ptp(rocker(runs[DIRECT])), theory=SWEEP, rel=0.02)
claim("by only 1.5 mm", lambda runs: widest(runs["light"]))
claim("opens by 2.0 mm", lambda runs: widest(runs["100"]))
claim("by just 1.5 mm", lambda runs: widest(runs["500"]), rel=0.04)
claim("3.7 times smaller", lambda runs: widest(runs["direct"]) / widest(runs["half step"]), rel=0.02)
claim("the gap is 0.45 mm", lambda runs: widest(runs["stiff"]), rel=0.02)
claim("within 0.1°", lambda runs: abs(rocker(runs["slow"]) - rigid_rocker(runs["slow"])).max())
lesson.check()
