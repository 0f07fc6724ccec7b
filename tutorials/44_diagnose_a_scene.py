# %% [markdown]
# # 44 · Diagnose a scene
#
# Your scene misbehaves in more than one way, and you cannot tell which of the solver's options to blame. The *doctor*
# reads every step of a run, names what went wrong, and tries the changes that physics suggests until one is shown to
# work.
#
# Here a quadruped is put down 12 cm too low, with its feet in the ground. Its servos have a `kp` of 20.

# %%
import steelviz as sv


def quadruped(sunk=0.12, kp=20.0):
    scene = sv.Scene(settings=sv.Settings(enable_joint_limits=True))
    scene.add_ground()
    scene.add_robot("dog", sv.example_robot("quadruped"), pos=(0, 0, -sunk), kp=kp)
    return scene


def with_the_fix(device):
    return sv.doctor(quadruped, seconds=1.2, device=device).fix.run


lesson = sv.Lesson(quadruped, seconds=1.2, symptoms=["ejection", "start_overlap", "tracking"], speed=0.5)
height = lesson.metric("height", "cm", lambda run: 100 * run.position("trunk")[:, 2], analytic=30.07)
lesson.variant("as it came")
lesson.variant("the doctor's fix", with_the_fix)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **As it came**, the feet are thrown out of the ground at 5.8 m/s, and the robot jumps to 38 cm. It lands, and sinks
#   on its soft legs to 24 cm. Click a red mark on the timeline to go to a finding, and to see its body outlined.
# - With **the doctor's fix**, it stays within 1 cm of its standing height, the dashed line, and has no findings.
#
# The report names each fault with its cause. A fix can have *settings*, which change the solver, and *edits*, which
# change the scene. This one needs edits: no setting can move a robot out of the ground, or stiffen its servos.

# %%
lesson.report(lambda: sv.doctor(quadruped, seconds=1.2))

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
# The report gives the lines of your file to change, and `fix.run.to_newton()` gives the fix as plain Newton code. A
# cap on the solver's push, for example, looks like this:
#
# ```python
# newton.solvers.SolverSteel.register_custom_attributes(builder)
# model = builder.finalize()
# model.steel.rigid_body_max_depenetration_velocity.fill_(0.1)
# solver = newton.solvers.SolverSteel(model, enable_joint_limits=True)
# ```
#
# The lessons that it points to give each setting's name in other engines.
#
# ## Try changing
#
# Each run here is checked too, so its marks come and go. Click a question to set the sliders, or drag them yourself.
# Guess each answer before you open it.

# %%
lesson.question("Would more iterations alone do?", iterations=100, same=True)
lesson.question("Does a cap on the solver's push cure it?", max_depenetration_velocity=0.1)
lesson.question("Why does the doctor not offer damping?", linear_damping=20)
lesson.question("What is left once the scene is mended", sunk=0.0, kp=100.0)
lesson.explore("max_depenetration_velocity", sunk=[0.0, 0.03, 0.06, 0.12], kp=[20.0, 50.0, 100.0, 200.0])

# %% [markdown]
# <details><summary>Would more iterations alone do?</summary>
#
# No. With 100 the robot still jumps to 38 cm. Neither fault is a failure to converge.
#
# </details>
#
# <details><summary>Does a cap on the solver's push cure it?</summary>
#
# It cures one fault. The robot no longer jumps, but it still ends under 26 cm. The faults have different causes.
#
# </details>
#
# <details><summary>Why does the doctor not offer damping?</summary>
#
# It would hide the motion and leave the cause. With a `linear_damping` of 20, the feet still leave at 5.8 m/s, and
# everything else moves as if under water.
#
# </details>
#
# <details><summary>What is left once the scene is mended, with the robot raised and <code>kp=100</code>?</summary>
#
# Nothing: the default solver gives no findings.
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
# The launch is $\beta d / \Delta t$, so the doctor first tries a [cap on that speed](18_depenetration_velocity.py).
# Once it has raised the robot clear of the ground, it needs no such setting. The legs sag by
# [their load over `kp`](53_stand_a_quadruped.py), so it works new gains out from the load that it measured. Check
# those against the real robot's.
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
lesson.experiment("capped", max_depenetration_velocity=0.1)
lesson.experiment("damped", linear_damping=20)
lesson.experiment("mended", sunk=0.0, kp=100.0)

BEFORE, AFTER, LAUNCH = "as it came", "the doctor's fix", 0.2 * 0.12 * 240


def launch(run):
    """How fast the feet come out of the ground, in the first step."""
    return (run.penetration()[0] - run.penetration()[1]) / run.time[1]


claim = lesson.claim
claim("ground at 5.8 m/s", lambda runs: launch(runs[BEFORE]), theory=LAUNCH, rel=0.03)
claim("robot jumps to 38 cm", lambda runs: height(runs[BEFORE]).max())
claim("legs to 24 cm", lambda runs: height(runs[BEFORE])[-1])
claim("within 1 cm", lambda runs: abs(height(runs[AFTER]) - 30.07).max())
claim("has no findings", lambda runs: len(runs[AFTER].health.findings))
claim("still jumps to 38 cm", lambda runs: height(runs["iterations"]).max())
claim("no longer jumps", lambda runs: height(runs["capped"]).max(), below=30.07)
claim("ends under 26 cm", lambda runs: height(runs["capped"])[-1])
claim("leave at 5.8 m/s", lambda runs: launch(runs["damped"]), theory=LAUNCH, rel=0.03)
claim("gives no findings", lambda runs: len(runs["mended"].health.findings))
lesson.check()
