# %% [markdown]
# # Start here
#
# steelviz shows what each option of Newton's `SolverSteel` does, and finds the ones that your own scene needs. This
# tour takes two minutes. If you came with a problem, go straight to [What is going wrong?](#What-is-going-wrong?)
#
# ## Watch
#
# Three boxes start slightly inside each other. The solver's defaults throw them apart, and one setting calms them.

# %%
import steelviz as sv

scene = sv.Scene()
scene.add_ground()
for name, z in [("bottom", 0.03), ("middle", 0.10), ("top", 0.17)]:
    scene.add_box(name, size=(0.16, 0.16, 0.10), pos=(0, 0, z))

variants = {"unbounded (default)": {}, "max 0.2 m/s": {"max_depenetration_velocity": 0.2}}
runs = sv.compare(scene, variants, seconds=1.5)
sv.show(runs, metrics={"top_z (m)": lambda run: run.position("top")[:, 2]})

# %% [markdown]
# - Drag a picture to orbit, and click a box for its mass and state.
# - Click a red mark on the timeline: it goes to the step at which something went wrong. The arrows beside
#   **Play** then take one solver step at a time.
# - Switch on **Penetration** and **Contacts** to see why.
#
# ## Change
#
# Choose *Run ▸ Run All Cells*. The first time on a machine, Newton compiles for about a minute. Then each move of a
# slider runs the real solver again, and the run before stays as a ghost.

# %%
sv.explore(scene, "max_depenetration_velocity", "baumgarte", seconds=1.5)

# %% [markdown]
# ## Ask
#
# The doctor says what is wrong with a scene, and tries changes until one is shown to fix it. In place of `scene`,
# give it the path of your own MJCF, URDF or USD file.

# %%
sv.doctor(scene, seconds=1.5)
