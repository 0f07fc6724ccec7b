# %% [markdown]
# # 44 · Diagnose a scene
#
# Your scene misbehaves in more than one way, and you cannot tell which of the solver's options to blame. The *doctor*
# reads every step of a run, names what went wrong, and tries the changes that physics suggests until one is shown to
# work.
#
# Here a 10 cm part starts 3 cm inside the floor, and beside it a 50 kg anvil stands on a 1 kg block.

# %%
import steelviz as sv


def bench(sunk=0.03, load=50):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("part", size=(0.1, 0.1, 0.1), pos=(-0.12, 0, 0.05 - sunk), mass=1)
    scene.add_box("block", size=(0.1, 0.1, 0.1), pos=(0.12, 0, 0.05), mass=1)
    scene.add_box("anvil", size=(0.1, 0.1, 0.1), pos=(0.12, 0, 0.15), mass=load)
    return scene


def with_the_fix(device):
    fix = sv.doctor(bench, seconds=0.8, device=device).fix
    return sv.simulate(bench, fix.settings, seconds=0.8, device=device)


lesson = sv.Lesson(bench, seconds=0.8, symptoms=["ejection", "sinking", "start_overlap"], speed=0.5)
part_z = lesson.metric("part_z", "m", lambda run: run.position("part")[:, 2], analytic=0.05)
anvil_z = lesson.metric("anvil_z", "m", lambda run: run.position("anvil")[:, 2], analytic=0.15)
lesson.variant("as it came")
lesson.variant("the doctor's fix", with_the_fix)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **As it came**, the part is thrown out of the floor at 1.44 m/s, and the block is pressed 5.3 mm into it. Click a
#   red mark on the timeline to go to a finding, and to see its body outlined.
# - With **the doctor's fix**, the part eases out and rests at 0.050 m, and the anvil stays at 0.150 m. The table under
#   the chart shows what was changed.
# - That run is left with one finding. The part still starts inside the floor, and no setting can move it.
#
# So the report also has an *edit*, which raises the part. Its `fix.scene` has that and the settings together.

# %%
lesson.report(lambda: sv.doctor(bench, seconds=0.8))

# %% [markdown]
# ## Key parameter
#
# `seconds` is how long the doctor watches. Too short, and slow trouble has no time to show; too long, and every trial
# takes longer. `sv.doctor` takes all that `simulate` takes, your own file and controller included, and so does the
# command `steelviz doctor robot.xml`.
#
# Every run has `run.health`. In your own tests, `strict=True` raises on any finding, and `sanity_check=True` refuses a
# faulty scene before it runs.
#
# The report ends with its fix as plain Newton code, such as this:
#
# ```python
# newton.solvers.SolverSteel.register_custom_attributes(builder)
# model = builder.finalize()
# model.steel.rigid_body_max_depenetration_velocity.fill_(0.1)
# solver = newton.solvers.SolverSteel(model)
# dt = 1 / 960
# ```
#
# The lessons that it points to give each setting's name in other engines.
#
# ## Try changing
#
# Each run here is checked too, so its marks come and go. Click a question to set the sliders, or drag them yourself.
# Guess each answer before you open it.

# %%
lesson.question("Would more iterations alone do?", iterations=100, chart="anvil_z")
lesson.question("Why does the doctor not offer damping?", linear_damping=20, chart="anvil_z")
lesson.question("What is left once the scene is mended", sunk=0, load=2)
lesson.explore("max_depenetration_velocity", "iterations", sunk=(0, 0.04), load=(1, 100))

# %% [markdown]
# <details><summary>Would more iterations alone do?</summary>
#
# No. With 100 the block holds, but the part still leaves at 1.44 m/s. The faults have different causes.
#
# </details>
#
# <details><summary>Why does the doctor not offer damping?</summary>
#
# It would hide the motion and leave the cause. With a `linear_damping` of 20, the block still ends over 4 mm deep.
#
# </details>
#
# <details><summary>What is left once the scene is mended, with the part on the floor and a 2 kg anvil?</summary>
#
# Nothing: the defaults give no findings.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# Each symptom has a check, whose threshold scales with the body's size $L$. A speed $v$ that is left over from an
# overlap counts as an ejection once it could lift the body by a twentieth of its size:
#
# $$\frac{v^2}{2g} > \frac{L}{20}$$
#
# The doctor takes the findings in order, causes before their effects. For each it runs remedies from the cheapest up,
# and keeps the first that removes the symptom with room to spare and brings no new one.
#
# ### In this scene
#
# The launch is $\beta d / \Delta t$, so the remedy is a [cap on that speed](18_depenetration_velocity.py), which is
# free. The block sinks because a [heavy body on a light one](23_mass_ratio.py) converges slowly, and only more work
# cures that.
#
# ### Considerations
#
# - **Cost.** Each trial is a run, though one that fails is given up early. The report gives the fix's cost as a
#   multiple of the first run's.
# - **Accuracy.** Healthy means that no check found anything, not that the motion is what you meant. A wrong friction
#   coefficient is healthy.
# - **Interactions.** One cure can cause the next symptom: a smaller step makes an ejection worse. That is why every
#   trial is checked for all of them.
# - **Use it when** you have a symptom and no suspect. Once the scene is healthy, [tune it](45_sweep_and_tune.py).
#
# ## The numbers, checked

# %%
lesson.experiment("iterations", iterations=100)
lesson.experiment("damped", linear_damping=20)
lesson.experiment("mended", sunk=0, load=2)

BEFORE, AFTER, LAUNCH = "as it came", "the doctor's fix", 0.2 * 0.03 * 240

claim = lesson.claim
claim("floor at 1.44 m/s", lambda runs: runs[BEFORE].velocity("part")[1, 2], theory=LAUNCH)
claim("pressed 5.3 mm into", lambda runs: 1000 * runs[BEFORE].penetration("block").max())
claim("rests at 0.050 m", lambda runs: part_z(runs[AFTER])[-1], theory=0.05)
claim("stays at 0.150 m", lambda runs: anvil_z(runs[AFTER])[-1], theory=0.15, rel=0.01)
claim("with one finding", lambda runs: len(runs[AFTER].health.findings))
claim("leaves at 1.44 m/s", lambda runs: runs["iterations"].velocity("part")[1, 2], theory=LAUNCH)
claim("over 4 mm deep", lambda runs: 1000 * runs["damped"].penetration("block")[-1])
claim("give no findings", lambda runs: len(runs["mended"].health.findings))
lesson.check()
