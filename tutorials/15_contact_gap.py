# %% [markdown]
# # 15 · Contact gap
#
# A dropped part dips into the table before it comes to rest. You widen the distance at which contacts are
# found, and now a part that should just clear an edge is knocked aside by thin air. That distance is the
# *contact gap*, and it can be wrong both ways.
#
# Here a ball is thrown down past a shelf, which it clears by 2 mm. The step is a long one, 1/60 s.

# %%
import numpy as np

import steelviz as sv

RADIUS, START = 0.03, 0.3


def near_miss(clearance=0.002, speed=1.5, floor_gap=None, parts=0):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 60, row_watermark=True))
    scene.add_ground(contact_gap=floor_gap)
    scene.add_box("shelf", size=(0.1, 0.12, 0.01), pos=(-0.05 - RADIUS - clearance, 0, 0.15), static=True)
    scene.add_sphere("ball", RADIUS, pos=(0, 0, START), velocity=(0, 0, -speed))
    for i in range(parts):  # Cubes that never touch each other, for one of the exercises.
        scene.add_box(f"part{i}", size=(0.03, 0.03, 0.03), pos=(0.05 * (i % 3), 0.3 + 0.05 * (i // 3), 0.015))
    return scene


def travel(run):
    """How far the ball goes in one step, at the speed with which a free fall lands."""
    return np.sqrt(run.velocity("ball")[0, 2] ** 2 + 2 * 9.81 * (START - RADIUS)) * run.settings.dt


lesson = sv.Lesson(near_miss, seconds=0.45, fps=60, speed=0.25, layers=["trails"], symptoms=["sinking", "wrong_shape"])
depth = lesson.metric("depth", "m", lambda run: np.maximum(RADIUS - run.position("ball")[:, 2], 0), analytic=travel)
sideways = lesson.metric("sideways", "m/s", lambda run: run.velocity("ball")[:, 0], analytic=0.0)
lesson.metric("height", "m", lambda run: run.position("ball")[:, 2] - RADIUS)
lesson.metric("most_contacts", "1", lambda run: np.full(len(run.time), run.row_watermarks["contact_high_water"]))
lesson.variant("no gap", contact_gap=0.0)
lesson.variant("0.1 m (default)")
lesson.variant("on the floor only", contact_gap=0.0, floor_gap=0.05)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With **no gap**, the floor is noticed too late. The ball goes 28 mm into it, and is then pushed out. The
#   dashed line is the worst that could happen: one step's travel, or 46 mm.
# - With **the default**, the ball does not sink. But it is knocked sideways at 0.65 m/s by a shelf that was
#   never in its way. That is a *ghost contact*.
# - With a gap **on the floor only**, it falls straight, at under 0.001 m/s sideways, and sinks by less than
#   0.01 mm.
#
# ## Key parameter
#
# `contact_gap`, in metres, is how far around each shape contacts are sought. A pair adds its two gaps. Too
# small, and fast bodies sink in; too large, and you pay for contacts that never touch. Set it for the scene,
# or for one shape as a keyword of its `add_*`. In Newton, set it before you add the shapes:
#
# ```python
# builder.rigid_gap = 0.005
# builder.add_ground_plane(cfg=newton.ModelBuilder.ShapeConfig(gap=0.05))  # This shape has its own.
# ```
#
# In PhysX and Isaac Lab it is `contact_offset` minus `rest_offset`. Rapier has
# `normalized_prediction_distance`, and Jolt has `mSpeculativeContactDistance`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Is there a small gap, such as 5 mm, that cures both?", contact_gap=0.005)
lesson.question("What does `dt=1/960` do?", dt=1 / 960, chart="sideways")
lesson.question(
    "What does the default gap cost?", {"contact_gap": 0.1}, {"contact_gap": 0.005}, parts=9, chart="most_contacts"
)
lesson.question(
    "What does `contact_speculative_scale=0` do?", contact_speculative_scale=0.0, clearance=0.3, chart="height"
)
lesson.explore("contact_gap", "contact_speculative_scale", "dt", clearance=[0.002, 0.01, 0.3], parts=[0, 9])

# %% [markdown]
# <details><summary>Is there a small gap, such as 5 mm, that cures both?</summary>
#
# Not at this speed. It gets both faults. The ball is knocked aside at 0.71 m/s, and still sinks 12 mm.
#
# </details>
#
# <details><summary>Keep the default gap. What does <code>dt=1/960</code> do?</summary>
#
# The ghost goes: the sideways speed is under 0.01 m/s. The solver now looks only a short way ahead.
#
# </details>
#
# <details><summary>Add nine cubes that lie close together. What does the default gap cost?</summary>
#
# The step has 146 contacts. A gap of 5 mm leaves 37 contacts: four under each cube, and the ball's.
#
# </details>
#
# <details><summary>Move the shelf far away. What does <code>contact_speculative_scale=0</code> do?</summary>
#
# A contact may then close none of its distance. The ball stops as soon as the floor is found, and hangs
# 179 mm above the floor.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Contacts are found once, at the start of a step. One that is still open by a distance $\phi$ does not push.
# It only limits the closing speed to $\phi / \Delta t$, so that the bodies arrive and go no further. A pair
# that was outside both gaps has no such limit. At a speed $v$, it can end the step as deep as
#
# $$d = v\,\Delta t - (\text{gap}_a + \text{gap}_b)$$
#
# ### In this scene
#
# The floor's gap of 5 cm is more than one step's travel, so the landing is always seen in time. The ghost has
# the same cause as the cure. A contact stands for an endless plane through the nearest point. From above,
# the plane at the shelf's edge slopes across the ball's path, and the ball glances off it.
#
# ### Considerations
#
# - **Cost.** Every contact that is found takes [rows](27_row_capacity.py) and time, whether it touches or
#   not. `contact_gap_gate` denies rows to contacts beyond a distance, but they are still found.
# - **Accuracy.** The gap is not a thickness: the ball rests on the floor itself. Ghosts need a near miss that
#   is narrow beside one step's travel.
# - **Interactions.** An overlap is pushed out by [`baumgarte`](17_baumgarte.py). Against a thin wall, a gap
#   that is too small means [tunnelling](16_tunnelling.py).
# - **Use it when** things move fast, or lie close together. Make the two gaps add up to one step's travel at
#   your top speed, and not much more.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 15` runs them too.

# %%
lesson.experiment("small", contact_gap=0.005, parts=9)
lesson.experiment("crowded", parts=9)
lesson.experiment("short step", dt=1 / 960)
lesson.experiment("no closing", contact_speculative_scale=0.0, clearance=0.3)

NONE, DEFAULT, FLOOR = "no gap", "0.1 m (default)", "on the floor only"


def last_step_in_the_air(run):
    return -np.diff(run.position("ball")[:, 2]).min()


claim = lesson.claim
claim("goes 28 mm into it", lambda runs: 1000 * depth(runs[NONE]).max())
claim(
    "or 46 mm",
    lambda runs: 1000 * last_step_in_the_air(runs[NONE]),
    theory=1000 * np.sqrt(1.5**2 + 2 * 9.81 * (START - RADIUS)) / 60,
    rel=0.05,
)
claim("sideways at 0.65 m/s", lambda runs: sideways(runs[DEFAULT]).max())
claim("under 0.001 m/s sideways", lambda runs: np.abs(sideways(runs[FLOOR])).max())
claim("less than 0.01 mm", lambda runs: 1000 * depth(runs[FLOOR]).max())
claim("aside at 0.71 m/s", lambda runs: sideways(runs["small"]).max())
claim("still sinks 12 mm", lambda runs: 1000 * depth(runs["small"]).max())
claim("is under 0.01 m/s", lambda runs: np.abs(sideways(runs["short step"])).max())
claim("has 146 contacts", lambda runs: runs["crowded"].row_watermarks["contact_high_water"], rel=0.05)
claim("leaves 37 contacts", lambda runs: runs["small"].row_watermarks["contact_high_water"], theory=9 * 4 + 1)
claim("179 mm above the floor", lambda runs: 1000 * (runs["no closing"].position("ball")[-1, 2] - RADIUS))
lesson.check()
