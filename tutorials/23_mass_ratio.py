# %% [markdown]
# # 23 · Mass ratio
#
# A heavy gripper presses on a light part, or a loaded crate stands on a thin shim, and the light one is crushed
# into the table. The weight is not the trouble: the same crate rests well on its own. The trouble is the *ratio*
# of the two masses.
#
# Here a heavy grey ball is balanced on a ball of 1 kg. Both have a radius of 6 cm.

# %%
import numpy as np

import steelviz as sv

RADIUS, G = 0.06, 9.81


def pair(top=100.0, bottom=1.0, cubes=False):
    scene = sv.Scene()
    scene.add_ground()
    for name, z, mass, color in [("bottom", RADIUS, bottom, None), ("top", 3 * RADIUS, top, "gray")]:
        if cubes:
            scene.add_box(name, half_extents=(RADIUS, RADIUS, RADIUS), pos=(0, 0, z), mass=mass, color=color)
        else:
            scene.add_sphere(name, RADIUS, pos=(0, 0, z), mass=mass, color=color)
    return scene


def expected(ratio, iterations=12, dt=1 / 240, baumgarte=0.2):
    unsolved = (ratio / (ratio + 1)) ** iterations
    return 1000 * G * dt**2 / baumgarte * unsolved / (1 - unsolved)


def expected_of(run):
    settings = run.settings
    return expected(run.mass("top") / run.mass("bottom"), settings.iterations, settings.dt, settings.baumgarte)


lesson = sv.Lesson(pair, seconds=2.0, symptoms=["sinking", "jitter"])
sinking = lesson.metric(
    "sinking", "mm", lambda run: 1000 * (3 * RADIUS - run.position("top")[:, 2]), analytic=expected_of
)
lesson.variant("10 : 1", top=10.0)
lesson.variant("100 : 1", top=100.0)
lesson.variant("1000 : 1", top=1000.0)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With equal masses, the top ball would sink by under 0.001 mm. At **ten to one** it sinks 0.40 mm.
# - At **a hundred to one** it sinks 6.7 mm.
# - At **a thousand to one** it drives the light ball into the ground, and bobs as if on a spring. Given time,
#   it settles 71 mm too low.
# - The dashed lines are the formula below. The right answer is zero every time.
#
# ## Key parameter
#
# The mass of a body, divided by the mass of the one that holds it up. Too high, and the light one is crushed or
# squeezed out. You can lower the ratio by making the light part heavier than it is, but then it is wrong for
# everything else that it does. Or you can keep the masses, and give the solver about as many `iterations` as the
# ratio:
#
# ```python
# model = builder.finalize()
# masses = model.body_mass.numpy()
# ratio = masses.max() / masses[masses > 0].min()  # The worst case: these two may never touch.
# solver = newton.solvers.SolverSteel(model, iterations=max(12, round(ratio)))
# ```
#
# The lesson on [iterations](22_iterations.py) has that setting's name in other engines.
#
# ## Try changing
#
# The sliders start at 100 kg on 1 kg. Click a question to set the sliders, or drag them yourself. Guess each answer
# before you open it.

# %%
lesson.question("Make both balls ten times as heavy.", top=1000.0, bottom=10.0, same=True)
lesson.question("Put the light ball on top. Is that as bad?", top=1.0, bottom=100.0)
lesson.question("Which helps more: 100 iterations, or `dt=1/960`?", {"iterations": 100}, {"dt": 1 / 960})
lesson.question("Do cubes fare better than balls?", cubes=True)
lesson.explore("iterations", "dt", top=[1.0, 10.0, 100.0, 1000.0], bottom=[1.0, 10.0, 100.0], cubes=[False, True])

# %% [markdown]
# <details><summary>Make both balls ten times as heavy. What changes?</summary>
#
# Nothing: it still sinks 6.7 mm. Only the ratio counts.
#
# </details>
#
# <details><summary>Put the light ball on top. Is that as bad?</summary>
#
# No, it sinks by less than 0.001 mm. The ratio hurts only when the load has to pass through the light body.
#
# </details>
#
# <details><summary>Which helps more: 100 iterations, or <code>dt=1/960</code>?</summary>
#
# They come out close. The iterations leave 0.50 mm, and the shorter step leaves 0.42 mm, with half as many sweeps
# in all. [The next lesson](24_substeps_or_iterations.py) is about that choice.
#
# </details>
#
# <details><summary>Do cubes fare better than balls?</summary>
#
# Worse. They sink and rock, and the top one wanders by more than 10 mm. Balls stay balanced here
# only because nothing tips them.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The solver mends one contact at a time. The ground stops the light body, of mass $m$. Then the heavy one, of
# mass $M$, runs into it and carries it along, hardly slowed. So each sweep takes away only $m / (M + m)$ of the
# heavy body's speed. After $N$ sweeps some is left, and the pair sinks until the
# [push out of the overlap](17_baumgarte.py), set by $\beta$, makes up for it:
#
# $$d = \frac{g\,\Delta t^2}{\beta}\,\frac{\eta^N}{1 - \eta^N}, \qquad \eta = \frac{M}{M + m}$$
#
# ### In this scene
#
# For a large ratio, the last factor is close to $M / (m N)$: ten times the ratio gives ten times the depth. The
# formula has the same form as that of a [soft contact](20_contact_softness.py). An unfinished solve is a spring that
# you did not ask for, and that is why the heaviest ball bobs.
#
# ### Considerations
#
# - **Cost.** To keep the same depth, iterations must grow with the ratio, or the rate of steps with its square root.
# - **Accuracy.** Once the pair is at rest, the ground carries the full weight of 991 N at a hundred to one. The
#   forces are right, and the positions are wrong.
# - **Interactions.** A higher `baumgarte` lifts the balls, but can shake cubes off each other. A
#   [warm start](25_warm_start.py) lifts them too, and needs some decay to bring them to rest.
# - **Use it when** you choose masses for fingertips, shims and small parts. Look for a light body between a heavy
#   one and the ground, or between two jaws, as in [a grasp](11_grasp.py).
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 23` runs them too.

# %%
lesson.experiment("equal", top=1.0)
lesson.experiment("settled", top=1000.0, seconds=6.0)
lesson.experiment("both heavier", top=1000.0, bottom=10.0)
lesson.experiment("upside down", top=1.0, bottom=100.0)
lesson.experiment("iterations", iterations=100)
lesson.experiment("short step", dt=1 / 960, seconds=0.5)
lesson.experiment("cubes", cubes=True)


def on_the_ground(run):
    """The force between the two balls cancels in this sum."""
    return sum(run.contact_force(name)[-1, 2] for name in run.names)


claim = lesson.claim
claim("by under 0.001 mm", lambda runs: sinking(runs["equal"])[-1], theory=expected(1))
claim("sinks 0.40 mm", lambda runs: sinking(runs["10 : 1"])[-1], theory=expected(10))
claim("it sinks 6.7 mm", lambda runs: sinking(runs["100 : 1"])[-1], theory=expected(100))
claim("71 mm too low", lambda runs: sinking(runs["settled"])[-1], theory=expected(1000), rel=0.01)
claim("still sinks 6.7 mm", lambda runs: sinking(runs["both heavier"])[-1], theory=expected(100))
claim("less than 0.001 mm", lambda runs: abs(sinking(runs["upside down"])[-1]))
claim("leave 0.50 mm", lambda runs: sinking(runs["iterations"])[-1], theory=expected(100, iterations=100))
claim("leaves 0.42 mm", lambda runs: sinking(runs["short step"])[-1], theory=expected(100, dt=1 / 960))
claim("more than 10 mm", lambda runs: 1000 * np.linalg.norm(runs["cubes"].position("top")[:, :2], axis=1).max())
claim("weight of 991 N", lambda runs: on_the_ground(runs["100 : 1"]), theory=101 * G)
lesson.check()
