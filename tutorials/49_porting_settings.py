# %% [markdown]
# # 49 · Porting settings
#
# You tuned a scene in one engine, and now it has to run in another, where no setting has the same name. Copying
# numbers between names that sound alike will not do. But underneath, most engines solve the same soft contact,
# and a formula takes you from one spelling of it to the next.
#
# Here Steel throws the overlapping stack with a slightly soft contact. `sv.translate` carries those settings to
# Rapier and MuJoCo. `steelviz engines` says how to install them. The recording plays without.

# %%
import steelviz as sv

scene = sv.Scene()
scene.add_ground()
for name, z in [("bottom", 0.03), ("middle", 0.10), ("top", 0.17)]:
    scene.add_box(name, size=(0.16, 0.16, 0.10), pos=(0, 0, z))

tuned = sv.Settings(contact_regularization=0.2)
for_rapier = sv.translate(tuned, "steel", "rapier")
for_mujoco = sv.translate(tuned, "steel", "mujoco")

lesson = sv.Lesson(scene, seconds=1.0, symptoms=["wrong_motion", "ejection"])
top_z = lesson.metric("top_z", "m", lambda run: run.position("top")[:, 2], analytic=0.25)
lesson.variant("Steel, tuned", settings=tuned)
lesson.variant("Rapier, translated", settings=for_rapier)
lesson.variant("MuJoCo, translated", settings=for_mujoco)
lesson.variant("Rapier, its defaults", engine="rapier")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - On **Steel** the top box peaks at 0.501 m.
# - **Translated**, it reaches 0.502 m on Rapier and 0.501 m on MuJoCo. On the chart the three flights are one
#   curve, and all three stacks land upright on the dashed line.
# - On **its defaults**, Rapier lifts the box only to 0.245 m. So the settings made that difference, and not the engine.
#
# ## Key parameter
#
# `sv.translate(settings, source, target)` returns the target's settings, and a report. Print it: every key is
# *exact*, *approximate*, with the formula and its limits, or has *no counterpart*, with the reason. For a file:
#
# ```sh
# steelviz translate mine.toml --from steel --to rapier -o rapier.toml
# steelviz run scene.xml --settings rapier.toml
# ```
#
# It works the other way too. This brings a MuJoCo contact into your own Newton code:
#
# ```python
# import steelviz as sv
#
# ported = sv.translate({"timestep": 0.002, "solref": (0.02, 1)}, "mujoco", "steel")
# exec(ported.settings.to_newton())  # Or print it, and paste the lines.
# ```
#
# ## Try changing
#
# The sliders are all Steel's keys, which are translated for the engine that runs them. The first run MuJoCo. Click a
# question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Do Steel's defaults, with their rigid contact, carry over as well?", contact_regularization=0.0)
lesson.explore("baumgarte", "contact_regularization", engine="mujoco", contact_regularization=0.2)

# %% [markdown]
# <details><summary>Do Steel's defaults, with their rigid contact, carry over as well?</summary>
#
# Less well. Steel throws the box to 0.81 m, and MuJoCo to 0.93 m. The contact is the same, but MuJoCo solves it
# to the end, and Steel's default sweeps stop short.
#
# </details>
#
# This slider runs Steel.

# %%
lesson.question("Then what do 200 iterations give?", iterations=200)
lesson.explore("iterations")

# %% [markdown]
# <details><summary>Then what do 200 iterations give?</summary>
#
# Agreement: Steel now reaches 0.930 m, and the other two are within 0.3% of that.
#
# </details>
#
# And these run Rapier.

# %%
lesson.question("What becomes of a cap of 0.2 m/s on the push?", max_depenetration_velocity=0.2)
lesson.explore("baumgarte", "iterations", engine="rapier")

# %% [markdown]
# <details><summary>What becomes of a cap of 0.2 m/s on the push?</summary>
#
# Rapier has the same cap, and its box rises to 0.250 m. MuJoCo has none. The report says so, and a run that is
# given that key refuses it.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Take a spring and a damper, step them implicitly by $\Delta t$, and you get Steel's contact, with $\beta$ for
# `baumgarte` and $\gamma$ for `contact_regularization`. Rapier asks for the spring's damping ratio and frequency:
#
# $$\zeta = \frac{1 - \beta}{2\sqrt{\beta\,\gamma}}, \qquad f = \frac{\beta\, \zeta}{\pi\,\Delta t\, (1 - \beta)}$$
#
# MuJoCo asks for an impedance $c_\text{imp} = 1 / (1 + \gamma)$ in `solimp`, and in `solref` for a stiffness
# $c_\text{imp}\,\beta / \Delta t^2$ and a damping $c_\text{imp} / \Delta t$.
# Jolt moves bodies apart without any spring, so its keys can only come near.
#
# ### In this scene
#
# Rapier gets a damping ratio of 2.0 and a frequency of 38.2 Hz. That spring alone lifts the box just to 0.248 m.
# The translation also switches off what Steel does not do: Rapier's substeps, its warm start, and the sweep that
# takes the speed of a push off again. With those off, the same two numbers give Steel's peak to within 2 mm.
# A key that you never set can matter as much as one that you did, so the source's defaults are carried over too.
#
# ### Considerations
#
# - **Cost.** A translation copies the motion, and not the target's best way of working. Once the two agree, tune
#   the target in its own terms.
# - **Accuracy.** *Exact* means the same law. Two solvers that stop early still differ, so compare with plenty of
#   [iterations](22_iterations.py).
# - **Interactions.** The formulas hold $\Delta t$, so translate again after you change `dt`. Materials are the scene's,
#   and each engine [mixes them](47_four_engines.py) by its own rule.
# - **Use it when** you port a scene, or want to know whether a setting or the engine is to blame. Read the keys
#   without a counterpart first.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 49` runs them too.

# %%
converged = sv.Settings(iterations=200)
lesson.experiment("Steel, rigid")
lesson.experiment("MuJoCo, rigid", settings=sv.translate({}, "steel", "mujoco"))
for engine in ("steel", "rapier", "mujoco"):
    lesson.experiment(f"{engine}, converged", settings=converged, engine=engine)
lesson.experiment("Rapier, capped", engine="rapier", max_depenetration_velocity=0.2)
spring = {"contact_softness": (38.2, 2.0), "static_contact_softness": (38.2, 2.0)}
lesson.experiment("Rapier, spring alone", engine="rapier", **spring)
plain = {"num_solver_iterations": 1, "warmstart_coefficient": 0, "num_internal_stabilization_iterations": 0}
lesson.experiment("Rapier, by hand", engine="rapier", num_internal_pgs_iterations=12, **plain, **spring)

# The launch that the overlaps ask for. The first step moves the box at that speed, and then it flies.
BETA, STEP = 0.2, 1 / 240
LAUNCH = BETA * 0.08 / STEP


def peak(label):
    return lambda runs: top_z(runs[label]).max()


def spread(runs):
    steel = peak("steel, converged")(runs)
    return 100 * max(abs(peak(f"{engine}, converged")(runs) / steel - 1) for engine in ("rapier", "mujoco"))


claim = lesson.claim
claim("peaks at 0.501 m", peak("Steel, tuned"), rel=0.01)
claim("0.502 m on Rapier", peak("Rapier, translated"), rel=0.01)
claim("0.501 m on MuJoCo", peak("MuJoCo, translated"), rel=0.01)
claim("only to 0.245 m", peak("Rapier, its defaults"), rel=0.01)
claim("the box to 0.81 m", peak("Steel, rigid"))
claim("MuJoCo to 0.93 m", peak("MuJoCo, rigid"))
claim("reaches 0.930 m", peak("steel, converged"), theory=0.17 + LAUNCH * STEP / 2 + LAUNCH**2 / (2 * 9.81))
claim("within 0.3%", spread)
claim("rises to 0.250 m", peak("Rapier, capped"), theory=0.25)
claim("just to 0.248 m", peak("Rapier, spring alone"))
claim("to within 2 mm", lambda runs: 1000 * abs(peak("Rapier, by hand")(runs) - peak("Steel, tuned")(runs)))
lesson.check()
