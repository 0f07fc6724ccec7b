# %% [markdown]
# # 10 · Creep
#
# A load rests on a slope that should hold it with ease. You look again a little later, and it has moved. It never
# speeds up, as a sliding body would. It *creeps*, because each step leaves a trace of slip, and nothing takes it back.
#
# Here a crate of 2 kg rests on a tray of 100 g, on a slope of 20°. The friction is 1, far more than they need.

# %%
import numpy as np

import steelviz as sv

SLOPE = np.radians(20)
DOWN, UP = np.array([np.cos(SLOPE), 0, -np.sin(SLOPE)]), np.array([np.sin(SLOPE), 0, np.cos(SLOPE)])


def loaded_tray(crate_mass=2.0):
    tilt = {"rpy": (0, SLOPE, 0), "friction": 1.0}
    scene = sv.Scene()
    scene.add_box("slope", (0.2, 0.14, 0.01), pos=0.03 * DOWN - 0.005 * UP, static=True, color="gray", **tilt)
    scene.add_box("tray", (0.1, 0.1, 0.02), pos=0.01 * UP, mass=0.1, **tilt)
    scene.add_box("crate", (0.08, 0.08, 0.04), pos=0.04 * UP, mass=crate_mass, **tilt)
    scene.add_box("mark", (0.003, 0.018, 0.002), pos=0.05 * DOWN - (0, 0.061, 0), static=True, color="red", **tilt)
    return scene


def slid(run):
    return 1000 * np.linalg.norm(run.position("tray") - run.position("tray")[0], axis=1)


lesson = sv.Lesson(loaded_tray, seconds=3.0, fps=15, symptoms=["creep"], speed=2.0)
slip = lesson.metric("slip", "mm", slid, analytic=0.0)
lesson.variant("patches (default)", row_watermark=True)
lesson.variant("point friction", friction_anchor_beta=0, row_watermark=True)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - By Coulomb's law nothing moves. That is the dashed line, and the red mark shows where the tray's edge starts.
# - With **patches**, the tray gives by less than 2.5 mm as it takes the load, and then stays there.
# - With **point friction** it creeps at a steady 11 mm/s, and has gone 33.5 mm when the run ends.
#
# ## Key parameter
#
# `friction_anchor_beta` is the share of a contact's slip that one step takes back. The default, `"auto"`, is 0.2.
# Zero selects point friction, which takes none back. A value that is merely small creeps too. Values up to 1 pull
# harder, and gain little here.
#
# In your own Newton code:
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, friction_anchor_beta=0.2)
# solver.reset(model.state())  # After a teleport, so that the old anchors are forgotten.
# ```
#
# MuJoCo has no anchors to set. Its options against slow slip are `impratio` and `noslip_iterations`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question(
    "Does point friction creep under a crate as light as the tray?",
    {"crate_mass": 2.0},
    {"crate_mass": 0.1},
    friction_anchor_beta=0.0,
)
lesson.question(
    "Can more iterations, or a shorter step, cure point friction?",
    {"dt": 1 / 480},
    {"iterations": 100},
    friction_anchor_beta=0.0,
)
lesson.question(
    "What do `friction_anchor_beta=0.01` and `1.0` do?", {"friction_anchor_beta": 0.01}, {"friction_anchor_beta": 1.0}
)
lesson.question("Do patches always hold?", dt=1 / 60)
STEPS, BETAS = [1 / 60, 1 / 120, 1 / 240, 1 / 480], [0.0, 0.01, 0.05, 0.2, 1.0]
lesson.explore("iterations", dt=STEPS, friction_anchor_beta=BETAS, crate_mass=(0.1, 5.0))

# %% [markdown]
# <details><summary>Does point friction creep under a crate as light as the tray?</summary>
#
# Hardly: less than 0.5 mm in the whole run. That is an easy problem, and the solver all but finishes it.
#
# </details>
#
# <details><summary>Can more iterations, or a shorter step, cure point friction?</summary>
#
# They slow it down. Half the step gives half the creep, and 100 iterations leave less than 2 mm. But it still adds up
# for as long as the run lasts.
#
# </details>
#
# <details><summary>What do <code>friction_anchor_beta=0.01</code> and <code>1.0</code> do?</summary>
#
# The first is too weak, and the tray slips more than 15 mm. The second holds it within 2.5 mm, much as the default
# does.
#
# </details>
#
# <details><summary>Do patches always hold?</summary>
#
# No. With a step of <code>1/60</code> s the solve is too far from finished, and the tray loses more than 50 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Friction asks that a contact's sliding *speed* be zero. The solver stops after a set number of iterations, a little
# short of that. Point friction starts each step with no memory, so the same small speed is left every time.
#
# A *patch* groups the contacts between two bodies, and pins them at up to two *anchors*. An anchor remembers how far
# it has slipped, $s$, and asks for a speed that brings it back:
#
# $$v = -\frac{\beta\, s}{\Delta t}$$
#
# The slip grows only until this cancels what the solver leaves. At the Coulomb limit the anchor lets go, so true
# sliding is as before.
#
# ### In this scene
#
# A [heavy body on a light one](23_mass_ratio.py) is slow to converge, which is what makes the creep so plain. With
# patches, the tray's mean speed after the first second is under 0.1 mm/s. Point friction covers twice the distance
# in twice the time. A true slide would cover four times.
#
# ### Considerations
#
# - **Cost.** Patches take fewer rows, here under 70% as many. But they have to be built at each step, which is
#   work of its own.
# - **Accuracy.** A patch hides the solver's error, and does not remove it. The load can still tremble in place.
# - **Interactions.** More [iterations](22_iterations.py) and a shorter [step](02_timestep.py) help both kinds.
#   `contact_friction_position_iterations` solves friction in the last few sweeps only. At 2, the tray gives more
#   than 3 mm.
# - **Use it when** things must stay put: a [grasp](11_grasp.py), a standing robot, a stack on a slope. Choose point
#   friction only if contacts are brief.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 10` runs them too.

# %%
lesson.experiment("light", friction_anchor_beta=0, crate_mass=0.1)
lesson.experiment("half step", friction_anchor_beta=0, dt=1 / 480)
lesson.experiment("iterated", friction_anchor_beta=0, iterations=100)
lesson.experiment("weak", friction_anchor_beta=0.01)
lesson.experiment("strong", friction_anchor_beta=1.0)
lesson.experiment("long step", dt=1 / 60)
lesson.experiment("late friction", contact_friction_position_iterations=2)

PATCH, POINT = "patches (default)", "point friction"


def drift(run):
    later = run.time >= 1
    return np.polyfit(run.time[later], slip(run)[later], 1)[0]


def rows(run):
    return run.row_watermarks["free_body_high_water"]


claim = lesson.claim
claim("gives by less than 2.5 mm", lambda runs: slip(runs[PATCH]).max())
claim("a steady 11 mm/s", lambda runs: drift(runs[POINT]), rel=0.05)
claim("has gone 33.5 mm", lambda runs: slip(runs[POINT])[-1], rel=0.05)
claim("less than 0.5 mm", lambda runs: slip(runs["light"]).max())
claim("gives half the creep", lambda runs: drift(runs["half step"]) / drift(runs[POINT]), rel=0.05)
claim("leave less than 2 mm", lambda runs: slip(runs["iterated"]).max())
claim("more than 15 mm", lambda runs: slip(runs["weak"])[-1])
claim("within 2.5 mm", lambda runs: slip(runs["strong"]).max())
claim("more than 50 mm", lambda runs: slip(runs["long step"]).max())
claim("under 0.1 mm/s", lambda runs: abs(drift(runs[PATCH])), theory=0.0)
claim("twice the distance", lambda runs: slip(runs[POINT])[720] / slip(runs[POINT])[360], theory=2, rel=0.05)
claim("under 70% as many", lambda runs: 100 * rows(runs[PATCH]) / rows(runs[POINT]))
claim("more than 3 mm", lambda runs: slip(runs["late friction"]).max())
lesson.check()
