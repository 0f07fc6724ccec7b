# %% [markdown]
# # 29 · Joint types
#
# A hanging tool swings in one plane when it should sway, or a wrist flops about when it should not. No solver
# setting will help. A joint's *type* decides which motions exist at all, and Steel simulates only those.
#
# Here a bar, 50 cm long, is let go at 30° from the vertical and gets a short shove along the rail. Only its
# joint differs.

# %%
import numpy as np

import steelviz as sv

G, LENGTH, WIDTH, TOP = 9.81, 0.5, 0.04, 0.6


def hanging(joint="hinge", degrees=30.0):
    tilt, anchor = np.radians(degrees), np.array([0, 0, TOP])
    scene = sv.Scene(settings=sv.Settings(enable_contact=False))  # The rail is only there to be seen.
    scene.add_box("rail", size=(0.02, 1.3, 0.02), pos=(0, 0.55, TOP), static=True)
    middle = anchor + LENGTH / 2 * np.array([np.sin(tilt), 0, -np.cos(tilt)])
    scene.add_box("bar", size=(WIDTH, WIDTH, LENGTH), pos=middle, rpy=(0, -tilt, 0), mass=1.0)
    if joint == "hinge":
        scene.add_hinge("joint", None, "bar", anchor=anchor, axis=(0, 1, 0))
    elif joint == "slider":
        scene.add_slider("joint", None, "bar", anchor=anchor, axis=(0, 1, 0))
    elif joint == "ball":
        scene.add_ball_joint("joint", None, "bar", anchor=anchor)
    else:
        scene.add_fixed_joint("joint", None, "bar", anchor=anchor)
    scene.set_force("bar", {0: (0, 0, 0), 0.05: (0, 12, 0), 0.1: (0, 0, 0)})
    return scene


def period(degrees):
    """Of a pendulum, with the first two corrections for a wide swing."""
    inertia, tilt = LENGTH**2 / 3 + WIDTH**2 / 12, np.radians(degrees)
    return 2 * np.pi * np.sqrt(inertia / (G * LENGTH / 2)) * (1 + tilt**2 / 16 + 11 * tilt**4 / 3072)


def tilt_of(run):
    x, _, z = run.position("bar").T
    return np.degrees(np.arctan2(x, TOP - z))


def pendulum(run):
    return tilt_of(run)[0] * np.cos(2 * np.pi * run.time / period(tilt_of(run)[0]))


lesson = sv.Lesson(hanging, seconds=2.0, symptoms=["wrong_motion"], layers=["trails"])
lesson.metric("tilt", "°", tilt_of, analytic=pendulum)
along = lesson.metric("along_rail", "cm", lambda run: 100 * run.position("bar")[:, 1])
lesson.metric("radius", "mm", lambda run: np.round(1000 * np.linalg.norm(run.position("bar") - (0, 0, TOP), axis=1), 2))
lesson.metric("energy", "J", lambda run: run.energy())
for kind in ("hinge", "slider", "ball", "fixed"):
    lesson.variant(kind, joint=kind)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - The **hinge** turns about the rail, and ignores the shove. It swings with a period of 1.18 s, on the dashed
#   line of a textbook pendulum.
# - The **slider** takes the shove, and ignores gravity. It keeps its tilt and glides off at 0.60 m/s.
# - The **ball** joint takes both. Choose **along_rail** under the timeline: its middle sways 8.5 cm to the side.
# - The **fixed** joint takes neither. It holds the bar out with a torque of 1.23 N·m.
#
# ## Key parameter
#
# The type is the method that you call: `add_hinge`, `add_slider`, `add_ball_joint` or `add_fixed_joint`. With
# too few freedoms, a part is rigid where the real one gives way; with too many, it flops. Newton has a call for
# each, with `prismatic`, `ball` or `fixed` in place of `revolute`:
#
# ```python
# bar = builder.add_link()
# builder.add_shape_box(bar, hx=0.02, hy=0.02, hz=0.25)
# pivot, end = wp.transform(p=(1.0, 0.0, 0.6)), wp.transform(p=(0.0, 0.0, 0.25))
# hinge = builder.add_joint_revolute(-1, bar, axis=(0, 1, 0), parent_xform=pivot, child_xform=end)
# builder.add_articulation([hinge])
# ```
#
# MuJoCo's joint types are `hinge`, `slide` and `ball`, and a body with no joint is fixed to its parent. PhysX
# reads USD's `PhysicsRevoluteJoint`, `PhysicsPrismaticJoint`, `PhysicsSphericalJoint` and `PhysicsFixedJoint`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question(
    "Does the hinge come apart with a single iteration, at 30 Hz?", dt=1 / 30, iterations=1, chart="radius", same=True
)
lesson.question("So what does that long step cost?", dt=1 / 30, iterations=1, chart="energy")
lesson.question("Does a swing from 90° take longer?", degrees=90)
lesson.explore("dt", "iterations", joint=["hinge", "slider", "ball", "fixed"], degrees=(5.0, 90.0))

# %% [markdown]
# <details><summary>Does the hinge come apart with a single iteration, at 30 Hz?</summary>
#
# No. The bar stays within 0.001 mm of its circle. There is no number in the state that could say otherwise.
#
# </details>
#
# <details><summary>So what does that long step cost?</summary>
#
# Timing and energy. The energy now wobbles by 18% of the swing's, against 2.2% by default.
#
# </details>
#
# <details><summary>Does a swing from 90° take longer?</summary>
#
# Yes, it takes 1.37 s. A pendulum keeps time only while its swing is narrow.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Steel works in *reduced coordinates*. It keeps one number for a hinge or a slider, a rotation for a ball joint
# and nothing for a fixed joint, and works each body's pose out from them. Only the part of a force that lies
# along a freedom moves anything. The joint carries the rest.
#
# For a hinge, that leaves a pendulum, whose period for a narrow swing is
#
# $$T = 2\pi \sqrt{\frac{I}{m g r}}$$
#
# where $I$ is the inertia about the pivot, and $r$ the distance from there to the centre of mass.
#
# ### In this scene
#
# A thin bar has $I = m L^2/3$ and $r = L/2$. Let go at 5°, it swings in 1.16 s, as the formula says. The
# shove is an impulse $\lambda$ along the rail, which the slider turns into the speed $\lambda/m$. The fixed joint holds
# $m g r \sin\theta$, and `run.joint_force` reads it.
#
# ### Considerations
#
# - **Cost.** These joints add no rows, so they need no [iterations](22_iterations.py). Each freedom adds a row
#   and a column to the mass matrix.
# - **Accuracy.** The joint is exact, and the motion along it is as good as the [step](02_timestep.py).
# - **Interactions.** All this holds for a tree. A joint that [closes a loop](35_closed_loops.py) is made of rows,
#   and can open. Steel's ball joints take no [drive](30_pd_drives.py), [limit](32_joint_limits.py) or spring, so
#   with one of those steelviz builds three hinges instead.
# - **Use it when** two parts never separate. Choose the type with the fewest freedoms that still moves as the
#   real thing does.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 29` runs them too.

# %%
lesson.experiment("coarse", dt=1 / 30, iterations=1)
lesson.experiment("narrow", degrees=5)
lesson.experiment("wide", degrees=90)


def swing_time(run):
    tilt = tilt_of(run)
    before = np.flatnonzero(tilt[:-1] * tilt[1:] < 0)
    crossings = run.time[before] + run.settings.dt * tilt[before] / (tilt[before] - tilt[before + 1])
    return crossings[2] - crossings[0]


def wobble(run):
    return 100 * np.ptp(run.energy()) / (G * LENGTH / 2 * (1 - np.cos(np.radians(30))))


def off_circle(run):
    return 1000 * abs(np.linalg.norm(run.position("bar") - (0, 0, TOP), axis=1) - LENGTH / 2).max()


claim = lesson.claim
claim("period of 1.18 s", lambda runs: swing_time(runs["hinge"]), theory=period(30))
claim("off at 0.60 m/s", lambda runs: runs["slider"].velocity("bar")[-1, 1], theory=12 * 0.1 / 2)
claim("sways 8.5 cm", lambda runs: abs(along(runs["ball"])).max(), rel=0.02)
claim("torque of 1.23 N·m", lambda runs: abs(runs["fixed"].joint_force("joint")[-1, 4]), theory=G * LENGTH / 4)
claim("within 0.001 mm", lambda runs: off_circle(runs["coarse"]))
claim("wobbles by 18%", lambda runs: wobble(runs["coarse"]))
claim("against 2.2%", lambda runs: wobble(runs["hinge"]))
claim("takes 1.37 s", lambda runs: swing_time(runs["wide"]), theory=period(90), rel=0.01)
claim("swings in 1.16 s", lambda runs: swing_time(runs["narrow"]), theory=period(0))
lesson.check()
