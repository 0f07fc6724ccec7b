# %% [markdown]
# # 40 · Gyroscopic motion
#
# A tossed part spins neatly, and then turns over in mid-air with nothing near it. It looks like a solver's fault,
# but real parts do this too. A spin about the *middle* axis of inertia is unstable. The way to tell physics from
# a fault is to see whether angular momentum is kept.
#
# Here a slab, 30 cm by 18 cm by 4 cm, spins about the vertical at 10 rad/s, with a slight wobble. Gravity and
# damping are off.

# %%
import numpy as np

import steelviz as sv

SIZES = {"long": (0.18, 0.04, 0.3), "middle": (0.3, 0.04, 0.18), "short": (0.3, 0.18, 0.04)}


def slab(axis="middle", rate=10.0, jointed=False):
    scene = sv.Scene(settings=sv.Settings(gravity=(0, 0, 0), angular_damping=0))
    spin = (0.01 * rate, 0.01 * rate, rate)
    scene.add_box("slab", size=SIZES[axis], pos=(0, 0, 0.22), mass=1.0, spin=(0, 0, 0) if jointed else spin)
    if jointed:
        scene.add_ball_joint("pivot", None, "slab", velocity=spin)
    return scene


def own_axes(run):
    """The slab's x, y and z in the world, for every step."""
    vector, scalar = run.orientation("slab")[:, :3], run.orientation("slab")[:, 3:]
    return np.array([axis + 2 * np.cross(vector, np.cross(vector, axis) + scalar * axis) for axis in np.eye(3)])


def momentum_of(run):
    """Angular momentum in the world, in per cent of its size at the start."""
    squares, axes = np.square(SIZES[run.parameters.get("axis", "middle")]), own_axes(run)
    vector = np.einsum("a,asi,si,asj->sj", (squares.sum() - squares) / 12, axes, run.spin("slab"), axes)
    return 100 * vector / np.linalg.norm(vector[0])


lesson = sv.Lesson(slab, seconds=4.0, fps=60, symptoms=["wrong_motion", "energy_gain"], speed=0.5)
upright = lesson.metric("upright", "1", lambda run: own_axes(run)[2, :, 2])
momentum = lesson.metric("momentum", "%", lambda run: np.linalg.norm(momentum_of(run), axis=1), analytic=100)
energy = lesson.metric("energy", "%", lambda run: 100 * run.energy() / run.energy()[0], analytic=100)
lesson.variant("long axis", axis="long")
lesson.variant("middle axis")
lesson.variant("middle, stale inertia", update_mass_matrix_interval=8)
lesson.show()

# %% [markdown]
# ## What to look at
#
# The chart shows which way up the slab is: one at the start, and minus one when it is upside down.
#
# - About its **long axis** the slab spins steadily. It leans by under 6°.
# - About its **middle axis** it turns over at 0.78 s, and back again 1.8 s later. Choose **momentum** under the
#   timeline: through both flips it stays at 100.0% of the start, the dashed line. This is physics.
# - With **stale inertia** the slab tumbles and slows down. It ends with 71% of its momentum. This is a fault.
#
# ## Key parameter
#
# Gyroscopic motion has no switch, but settings can spoil it. `update_mass_matrix_interval` is the number of steps
# between rebuilds of the mass matrix, and is one by default. At one, a large robot spends more of each step on it.
# Higher, a turning body responds with the inertia of an earlier pose.
#
# ```python
# newton.solvers.SolverSteel.register_custom_attributes(builder)
# model = builder.finalize()
# model.steel.rigid_body_angular_damping.zero_()
# solver = newton.solvers.SolverSteel(model, update_mass_matrix_interval=1)
# ```
#
# PhysX calls the damping `physxRigidBody:angularDamping`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a shorter step make the flip go away?", dt=1 / 960)
lesson.question("And a spin about the short axis?", axis="short")
lesson.question(
    "What if the slab hangs on a ball joint at its centre?",
    {"dt": 1 / 240},
    {"dt": 1 / 960},
    jointed=True,
    chart="energy",
)
lesson.explore(
    "update_mass_matrix_interval", "dt", axis=["middle", "long", "short"], rate=(2.0, 30.0), jointed=[False, True]
)

# %% [markdown]
# <details><summary>Does a shorter step make the flip go away?</summary>
#
# No. At 960 Hz it still comes at 0.78 s. A motion that stays put as the step shrinks belongs to the model.
#
# </details>
#
# <details><summary>And a spin about the short axis?</summary>
#
# That is stable too: the slab tips by under 2°. Only the middle axis flips.
#
# </details>
#
# <details><summary>What if the slab hangs on a ball joint at its centre?</summary>
#
# The physics is the same, but the slab gains 12% in energy. Steel keeps the energy of a lone free body, and not
# that of a link. At 960 Hz the gain is 2.8%.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# With no torque, the angular momentum $H = I\omega$ is fixed. But the inertia $I$ turns with the body, so the spin
# $\omega$ has to change. With principal inertias $I_1 < I_2 < I_3$, a wobble about the middle axis grows as
# $\exp(\sigma t)$, where
#
# $$\sigma = \omega\,\sqrt{\frac{(I_3 - I_2)(I_2 - I_1)}{I_1 I_3}}$$
#
# About either of the other axes, the term under the root is negative, and a wobble only circles.
#
# ### In this scene
#
# The wobble starts at a hundredth of the spin. It grows at a rate of 6.5 per second, as the formula says, until
# the slab goes over. Upside down it is spinning about the middle axis again, so the story repeats.
#
# ### Considerations
#
# - **Cost.** Each rebuild factors the mass matrix, which grows with a robot's joints. For a lone body it is tiny.
# - **Accuracy.** The momentum's size is kept better than its direction, which strays by 0.8° here, and by 3.1°
#   at 60 Hz. Keep the turn in one [step](02_timestep.py) small.
# - **Interactions.** The default [angular damping](39_damping_and_speed_limits.py) alone leaves just 82% of the
#   momentum here. Which axis is the middle one depends on the [inertia](05_mass_and_inertia.py) in your model.
# - **Use it when** things spin fast: thrown parts, rotors, or a robot in a somersault. Leave the interval at one,
#   and shorten the step if fast links gain energy.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 40` runs them too.

# %%
lesson.experiment("short", axis="short")
lesson.experiment("fine", dt=1 / 960, seconds=1)
lesson.experiment("coarse", dt=1 / 60)
lesson.experiment("link", jointed=True)
lesson.experiment("fine link", jointed=True, dt=1 / 960)
lesson.experiment("damped", angular_damping=0.05)

MIDDLE = "middle axis"
I1, I2, I3 = np.sort(np.sum(np.square(SIZES["middle"])) - np.square(SIZES["middle"])) / 12


def lean(run):
    return np.degrees(np.arccos(upright(run).min()))


def flips(run):
    return run.time[1:][np.diff(upright(run) > 0)]


def growth(run):
    wobble = abs((own_axes(run)[0] * run.spin("slab")).sum(axis=1))
    small = (run.time > 0.25) & (run.time < 0.4)
    return np.polyfit(run.time[small], np.log(wobble[small]), 1)[0]


def worst(run):
    return momentum(run)[np.argmax(abs(momentum(run) - 100))]


def stray(run):
    direction = momentum_of(run) / momentum(run)[:, None]
    return np.degrees(np.linalg.norm(direction - direction[0], axis=1).max())


claim = lesson.claim
claim("leans by under 6°", lambda runs: lean(runs["long axis"]))
claim("turns over at 0.78 s", lambda runs: flips(runs[MIDDLE])[0], rel=0.01)
claim("again 1.8 s later", lambda runs: np.diff(flips(runs[MIDDLE]))[0], rel=0.03)
claim("stays at 100.0%", lambda runs: worst(runs[MIDDLE]), theory=100)
claim("ends with 71%", lambda runs: momentum(runs["middle, stale inertia"])[-1], rel=0.02)
claim("comes at 0.78 s", lambda runs: flips(runs["fine"])[0], rel=0.01)
claim("tips by under 2°", lambda runs: lean(runs["short"]))
claim("gains 12% in energy", lambda runs: energy(runs["link"])[-1] - 100)
claim("gain is 2.8%", lambda runs: energy(runs["fine link"])[-1] - 100, rel=0.05)
claim(
    "rate of 6.5 per second",
    lambda runs: growth(runs[MIDDLE]),
    theory=10 * np.sqrt((I3 - I2) * (I2 - I1) / (I1 * I3)),
    rel=0.02,
)
claim("strays by 0.8°", lambda runs: stray(runs[MIDDLE]))
claim("by 3.1°", lambda runs: stray(runs["coarse"]))
claim("just 82%", lambda runs: momentum(runs["damped"])[-1], theory=100 * np.exp(-0.05 * 4))
lesson.check()
