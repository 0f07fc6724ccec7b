# %% [markdown]
# # 20 · Contact softness
#
# You bring a scene over from an engine with soft contacts, and want the same give under a foot or a fingertip.
# Or you added some *regularization* to calm a scene, and now everything rests below the floor. In Steel that
# one number turns each contact into a spring with a damper, and you can work out which spring.
#
# Here a ball with a radius of 3 cm is set down on the ground and let go.

# %%
import numpy as np

import steelviz as sv

RADIUS, G = 0.03, 9.81


def set_down(mass=1.0):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_sphere("ball", RADIUS, pos=(0, 0, RADIUS), mass=mass)
    return scene


def resting_depth(softness, dt=1 / 240, baumgarte=0.2):
    return 1000 * softness * G * dt**2 / baumgarte


lesson = sv.Lesson(set_down, seconds=1.5, fps=60, symptoms=["sinking", "wrong_force"])
depth = lesson.metric(
    "depth",
    "mm",
    lambda run: 1000 * (RADIUS - run.position("ball")[:, 2]),
    analytic=lambda run: resting_depth(run.settings.contact_regularization, run.settings.dt, run.settings.baumgarte),
)
lesson.metric("force", "N", lambda run: run.contact_force("ball")[:, 2], analytic=lambda run: run.mass("ball") * G)
lesson.variant("rigid (default)")
lesson.variant("regularization 10", contact_regularization=10)
lesson.variant("regularization 30", contact_regularization=30)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Rigid**, the ball stays put. It sinks by under 0.001 mm.
# - At **10** it dips, and settles 8.5 mm deep, on the dashed line.
# - At **30** it settles 25.5 mm deep, and bobs on the way there at 3.1 Hz. A softer contact is also a less
#   damped one: its peaks die away with a damping ratio of 0.20.
# - Choose **force** under the timeline. The rigid contact carries the weight at once; a soft one builds up to it.
#
# ## Key parameter
#
# `contact_regularization` has no unit, and zero is rigid. Too high, and bodies rest visibly sunk in, and wobble.
# At zero, a body on many contacts [shares its load arbitrarily](21_contact_forces.py) among them. The values
# above are huge, so that you can see them. A tenth is enough to settle the sharing.
#
# ```python
# model = builder.finalize()
# solver = newton.solvers.SolverSteel(model, contact_regularization=0.1)
# ```
#
# Rapier's `contact_softness` takes the frequency and the damping ratio that are derived below. In MuJoCo, the
# impedance in `solimp` is `1 / (1 + contact_regularization)`, and `solref` sets the spring.
#
# ## Try changing
#
# The sliders start at a regularization of 10. Click a question to set the sliders, or drag them yourself. Guess each
# answer before you open it.

# %%
lesson.question("Does a ball of 100 kg sink further?", mass=100.0, same=True)
lesson.question("What does half the step do?", dt=1 / 480)
lesson.question("And half the `baumgarte`?", baumgarte=0.1)
lesson.question("How deep does a regularization of 0.1 leave the ball?", contact_regularization=0.1)
lesson.explore(
    "dt",
    "baumgarte",
    contact_regularization=[0, 0.1, 1, 10, 30],
    mass=[1.0, 10.0, 100.0],
    start_at={"contact_regularization": 10},
)

# %% [markdown]
# <details><summary>Does a ball of 100 kg sink further?</summary>
#
# No, it also rests 8.5 mm deep. The spring is scaled to the mass that the contact moves, so this is not the
# stiffness of a material.
#
# </details>
#
# <details><summary>What does half the step do?</summary>
#
# It makes the contact four times as stiff, and the ball rests at 2.13 mm. A softness that you tuned holds for
# one `dt` only.
#
# </details>
#
# <details><summary>And half the <code>baumgarte</code>?</summary>
#
# The spring is half as stiff, so the depth doubles to 17.0 mm.
#
# </details>
#
# <details><summary>How deep does a regularization of 0.1 leave the ball?</summary>
#
# Just 0.085 mm, which you will not see.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A rigid contact gives whatever impulse it takes to reach the speed that it asks for. A regularized one accepts
# falling short, in proportion to the impulse. That is just how a damped spring behaves over one step. With a
# regularization $\gamma$ and a [`baumgarte`](17_baumgarte.py) of $\beta$, a body on one contact rests at a depth
# $d$, and has a natural frequency $f$ and a damping ratio $\zeta$:
#
# $$d = \frac{\gamma\, g\, \Delta t^2}{\beta}, \qquad f = \frac{1}{2\pi\,\Delta t}\sqrt{\frac{\beta}{\gamma}},
# \qquad \zeta = \frac{1 - \beta}{2\sqrt{\beta\,\gamma}}$$
#
# ### In this scene
#
# The ball is let go with the spring slack, so it overshoots and rings at $f$. The ringing dies a little faster
# than $\zeta$ alone would have it, because stepping adds $\pi f \Delta t$ to the damping ratio. A firm contact
# has $\zeta$ above one, and does not ring at all.
#
# ### Considerations
#
# - **Cost.** Next to none: one more factor in each update of a row, and no more rows.
# - **Accuracy.** The depth is an error that you chose. More [iterations](22_iterations.py) do not remove it.
# - **Interactions.** A [bounce](12_restitution.py) stays rigid, and so keeps its speed.
#   Steel's [`cfm`](26_relaxation_and_cfm.py) is no softness: it only slows the solve. For springs with a
#   stiffness of their own, Steel has `contact_compliance`, which needs CUDA.
# - **Use it when** you read single contact forces, or match another engine. Choose the depth that you can
#   accept, and solve the first formula for $\gamma$.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 20` runs them too.

# %%
lesson.experiment("heavy", contact_regularization=10, mass=100.0)
lesson.experiment("half step", contact_regularization=10, dt=1 / 480)
lesson.experiment("half baumgarte", contact_regularization=10, baumgarte=0.1)
lesson.experiment("slight", contact_regularization=0.1)

SOFT, SOFTER = "regularization 10", "regularization 30"
FREQUENCY, DAMPING = 240 * np.sqrt(0.2 / 30) / (2 * np.pi), (1 - 0.2) / (2 * np.sqrt(0.2 * 30))


def ringing(run):
    """The natural frequency and the damping ratio, from the first two peaks."""
    over = depth(run) - depth(run)[-1]
    first, second = 1 + np.flatnonzero((over[1:-1] > over[:-2]) & (over[1:-1] >= over[2:]))[:2]
    period, decay = run.time[second] - run.time[first], np.log(over[first] / over[second])
    return np.hypot(2 * np.pi, decay) / period / (2 * np.pi), decay / np.hypot(2 * np.pi, decay)


claim = lesson.claim
claim("under 0.001 mm", lambda runs: depth(runs["rigid (default)"]).max())
claim("settles 8.5 mm deep", lambda runs: depth(runs[SOFT])[-1], theory=resting_depth(10))
claim("settles 25.5 mm deep", lambda runs: depth(runs[SOFTER])[-1], theory=resting_depth(30), rel=0.01)
claim("at 3.1 Hz", lambda runs: ringing(runs[SOFTER])[0], theory=FREQUENCY, rel=0.02)
claim(
    "damping ratio of 0.20", lambda runs: ringing(runs[SOFTER])[1], theory=DAMPING + np.pi * FREQUENCY / 240, rel=0.03
)
claim("also rests 8.5 mm deep", lambda runs: depth(runs["heavy"])[-1], theory=resting_depth(10))
claim("rests at 2.13 mm", lambda runs: depth(runs["half step"])[-1], theory=resting_depth(10, dt=1 / 480))
claim("doubles to 17.0 mm", lambda runs: depth(runs["half baumgarte"])[-1], theory=resting_depth(10, baumgarte=0.1))
claim("Just 0.085 mm", lambda runs: depth(runs["slight"])[-1], theory=resting_depth(0.1))
lesson.check()
