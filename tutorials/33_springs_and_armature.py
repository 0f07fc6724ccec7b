# %% [markdown]
# # 33 · Springs and armature
#
# You give a fingertip a stiff return spring, and within a few steps it is whirling. A passive joint spring is the
# one part of a joint that Steel applies *explicitly*. On a light link, it has a stiffness that it must not pass.
#
# Here a finger of 30 g starts 0.3 rad from where its spring, of 24 N·m/rad, wants it. It plays in very slow motion.

# %%
import numpy as np

import steelviz as sv

STIFFNESS, REST = 24.0, 0.3
INERTIA = 0.03 * (0.1**2 / 3 + 0.02**2 / 12)  # Of the finger, about its hinge


def finger(stiffness=STIFFNESS, armature=0.0, drive=False):
    scene = sv.Scene(settings=sv.Settings(gravity=(0, 0, 0), enable_contact=False))
    scene.add_box("palm", size=(0.03, 0.03, 0.1), pos=(0, 0, 0.05), static=True)
    scene.add_box("finger", size=(0.02, 0.02, 0.1), pos=(0, 0, 0.15), mass=0.03)
    spring = {"kp": stiffness, "target": REST} if drive else {"stiffness": stiffness, "rest": REST}
    scene.add_hinge("knuckle", None, "finger", axis=(0, 1, 0), anchor=(0, 0, 0.1), armature=armature, **spring)
    return scene


def omega(stiffness=STIFFNESS, armature=0.0, drive=False):
    return np.sqrt(stiffness / (INERTIA + armature))


def bend(run):
    return run.joint_position("knuckle") - REST


lesson = sv.Lesson(finger, seconds=0.1, fps=480, symptoms=["energy_gain", "non_finite", "runaway"], speed=0.02)
lesson.metric(
    "bend",
    "rad",
    lambda run: bend(run).clip(-1, 1),  # Or the first run would flatten all the others.
    analytic=lambda run: -REST * np.cos(omega(**run.parameters) * run.time),
)
lesson.metric("widest_swing", "rad", lambda run: np.maximum.accumulate(abs(bend(run))))
lesson.variant("240 Hz")
lesson.variant("960 Hz", dt=1 / 960)
lesson.variant("armature", armature=0.001)
lesson.variant("as a drive", drive=True)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - At **240 Hz** each swing is wider than the last. The chart is cut off at 1 rad, but the bend grows 1.42 times
#   with every step.
# - At **960 Hz** the same spring is stable. It rings at 78 Hz, close to the dashed line of an ideal spring.
# - **Armature** makes it stable at the long step, by making it slower: it rings at 24 Hz.
# - **As a drive** it is stable too, but it does not ring. After five steps it stays within 0.01 rad of its rest.
#
# ## Key parameter
#
# `stiffness`, in N·m/rad, pulls a joint towards `rest`. Too low, and the joint is floppy; too high for the step,
# and it blows up. `armature`, in kg·m², is inertia that only the joint feels, like that of a geared motor's rotor.
# Too low, and light links are twitchy; too high, and they are sluggish.
#
# ```python
# link = builder.add_link()
# builder.add_shape_box(link, hx=0.01, hy=0.01, hz=0.05)
# knuckle = builder.add_joint_revolute(-1, link, axis=(0, 1, 0), stiffness=24.0, rest_q=0.3, armature=0.001)
# builder.add_articulation([knuckle])
# ```
#
# A MuJoCo joint has `stiffness`, `springref` and `armature`. PhysX has `physxJoint:armature`.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Is a stiffness of 23 safe at 240 Hz?", {"stiffness": 23}, {"stiffness": 5}, chart="widest_swing")
lesson.question("Do more iterations help?", iterations=200, same=True)
lesson.question(
    "With an armature of 0.001, how stiff can the spring be?",
    {"stiffness": 240},
    {"stiffness": 270},
    armature=0.001,
    chart="widest_swing",
)
lesson.explore("dt", stiffness=(1.0, 30.0), armature=(0.0, 0.001), drive=[False, True])

# %% [markdown]
# <details><summary>Is a stiffness of 23 safe at 240 Hz?</summary>
#
# It is stable, but far from right. The finger swings out to 2.8 rad, though it started at 0.3 rad. At a
# stiffness of 5 it reaches 0.34 rad.
#
# </details>
#
# <details><summary>Do more iterations help?</summary>
#
# No. With 200 of them the bend still grows 1.42 times a step. A spring has no row, so they never see it.
#
# </details>
#
# <details><summary>With an armature of 0.001, how stiff can the spring be?</summary>
#
# The limit grows with the inertia. At a stiffness of 240 the bend stays under 2 rad; at 270 it passes far beyond,
# to over 1000 rad.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A spring $k$ on an inertia $I$, with an armature $I_a$, rings at a frequency $\omega$. Steel takes the spring's
# torque at the start of a step, and applies it for the whole step. If the step is too long, that throws the joint
# further to the other side than it started. The motion is stable only while
#
# $$\omega\,\Delta t < 2, \qquad \omega = \sqrt{\frac{k}{I + I_a}}$$
#
# So there are three cures: a softer spring, more inertia, or a shorter step. A [drive](30_pd_drives.py) is
# implicit and has no such limit, but it pays by damping whatever the step cannot follow.
#
# ### In this scene
#
# The first step moves the finger by $(\omega\,\Delta t)^2$ times its bend, which gives a product $\omega\,\Delta t$
# of 2.03 at 240 Hz. That is barely too much, and it is enough. With the armature, the product is only 0.62.
#
# ### Considerations
#
# - **Cost.** Springs and armature add no rows. A quarter of the step costs four times the steps.
# - **Accuracy.** Stable is not yet accurate: keep $\omega\,\Delta t$ below one. Armature changes the robot, unless
#   it is the real rotor's inertia times the square of the gear ratio.
# - **Interactions.** The lightest link sets the limit, so check [masses and inertias](05_mass_and_inertia.py).
#   Armature also changes the critical damping of a drive. A sprung robot never [sleeps](37_sleeping.py).
# - **Use it when** the ringing matters, as in a springy leg: then choose a [step](02_timestep.py) that can follow
#   it. If the spring only has to hold a pose, make it a drive.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 33` runs them too.

# %%
lesson.experiment("barely", stiffness=23)
lesson.experiment("soft", stiffness=5)
lesson.experiment("iterated", iterations=200)
lesson.experiment("below", armature=0.001, stiffness=240)
lesson.experiment("above", armature=0.001, stiffness=270)

# The larger root of the step's own recurrence, x² − (2 − (ω·dt)²)·x + 1 = 0.
GROWTH = abs(np.roots([1, (omega() / 240) ** 2 - 2, 1])).max()


def growth(run):
    return abs(bend(run)[-1] / bend(run)[-2])


def hertz(run):
    x = bend(run)
    before = np.flatnonzero(x[:-1] * x[1:] < 0)
    crossings = run.time[before] + run.settings.dt * x[before] / (x[before] - x[before + 1])
    return 0.5 / np.diff(crossings).mean()


def product(run):
    return np.sqrt(1 - bend(run)[1] / bend(run)[0])


claim = lesson.claim
claim("but the bend grows 1.42 times", lambda runs: growth(runs["240 Hz"]), theory=GROWTH)
claim("rings at 78 Hz", lambda runs: hertz(runs["960 Hz"]), theory=omega() / (2 * np.pi), rel=0.01)
claim("rings at 24 Hz", lambda runs: hertz(runs["armature"]), theory=omega(armature=0.001) / (2 * np.pi), rel=0.03)
claim("within 0.01 rad", lambda runs: abs(bend(runs["as a drive"])[5:]).max())
claim("out to 2.8 rad", lambda runs: abs(bend(runs["barely"])).max())
claim("reaches 0.34 rad", lambda runs: abs(bend(runs["soft"])).max())
claim("still grows 1.42 times", lambda runs: growth(runs["iterated"]))
claim("under 2 rad", lambda runs: abs(bend(runs["below"])).max())
claim("over 1000 rad", lambda runs: abs(bend(runs["above"])).max())
claim("of 2.03 at", lambda runs: product(runs["240 Hz"]), theory=omega() / 240)
claim("only 0.62", lambda runs: product(runs["armature"]), theory=omega(armature=0.001) / 240)
lesson.check()
