# %% [markdown]
# # 63 · Randomize the dynamics
#
# You randomize masses, gains and armature so that the policy will cope with the real robot. But did each draw reach the
# solver, and does it change what the policy feels? A draw that silently does nothing looks just like a robust policy.
#
# Here an arm holds its forearm out on a soft elbow, and lets it sag. Each run has three worlds, which differ in one
# field. A mass on a spring predicts every one of them.

# %%
import numpy as np

import steelviz as sv

G, KP, KD = 9.81, 30.0, 1.0
DRAWS = {
    "mass_scale": ("hand", 0.5, 5.0),
    "center_of_mass": ("forearm", (-0.12, 0, 0), (0.12, 0, 0)),
    "kp_scale": ("elbow", 0.2, 1.0),
    "armature": ("elbow", 0.0, 0.5),
}


def arms(field="mass_scale", worlds=3, seed=5):
    scene = sv.Scene(worlds=worlds, seed=seed, settings=sv.Settings(enable_joint_limits=True, contact_gap=0.01))
    scene.add_ground()
    level = {"shoulder": -np.pi / 2, "elbow": np.pi / 2, "wrist": -np.pi / 2}
    scene.add_robot("arm", sv.example_robot("arm"), joint_positions=level, kp=1e6, kd=100)
    scene.edit("elbow", kp=KP, kd=KD)
    name, low, high = DRAWS[field]
    scene.randomize(name, field, low, high)
    return scene


def draws(run):
    (values,) = run.randomized.values()
    return values.reshape(run.worlds, -1)[:, 0]


def predicted(run):
    """Each world's sag over time, from its draw and the file's masses: forearm, hand and fingers."""
    value = {"mass_scale": 1.0, "center_of_mass": 0.0, "kp_scale": 1.0, "armature": 0.03}
    value[run.parameters["field"]] = draws(run)
    parts = [(1.0, 0.16 + value["center_of_mass"]), (0.4 * value["mass_scale"], 0.39), (0.1, 0.465)]
    torque, kp = G * sum(mass * lever for mass, lever in parts), KP * value["kp_scale"]
    inertia = 0.0104 + value["armature"] + sum(mass * lever**2 for mass, lever in parts)
    rest = torque / kp * np.cos(torque / kp * np.cos(torque / kp))  # The lever shortens as the forearm sinks.
    decay = (KD + kp * run.settings.dt) / (2 * inertia)  # The step adds damping of its own.
    ring, time = np.sqrt((kp + torque * np.sin(rest) / 2) / inertia - decay**2), run.time[:, None]
    return np.degrees(rest * (1 - np.exp(-decay * time) * (np.cos(ring * time) + decay / ring * np.sin(ring * time))))


def sags(run):
    return np.degrees(run.joint_position("elbow", world="all")) - 90


def of_the(pick, series):
    return lambda run: series(run)[:, pick(draws(run))]


lesson = sv.Lesson(arms, seconds=1.5, fps=25, speed=0.5, symptoms=["tracking", "wrong_motion"])
lesson.metric("highest_draw", "°", of_the(np.argmax, sags), analytic=of_the(np.argmax, predicted))
lesson.metric("lowest_draw", "°", of_the(np.argmin, sags), analytic=of_the(np.argmin, predicted))
lesson.variant("hand's mass")
lesson.variant("elbow's armature", field="armature")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With a random **mass**, each world's forearm sinks to a level of its own. The heaviest hand dips by 25°, and the
#   lightest by only 8.5°.
# - With a random **armature**, which is the inertia of the motor's rotor, all swing about the same level of 6.7°. They
#   differ in how fast they swing.
# - The charts show the worlds with the highest and the lowest draw, and the dashed lines what those draws predict. In
#   all worlds, and for all four fields, the two agree to within 1°. The red marks are findings of sag and
#   ringing, which are meant here.
#
# ## Key parameter
#
# `scene.randomize(name, field, lo, hi)` draws a value for each world, and with `when="reset"` for each episode.
# `run.randomized` has the draws. Too narrow a range, and the real robot lies outside it; too wide, and the policy
# learns to be timid.
#
# In your own Newton code, a mass comes with its inertia, both have inverses, and the solver must be told:
#
# ```python
# many = newton.ModelBuilder()
# many.replicate(builder, 3)
# model = many.finalize()
# solver = newton.solvers.SolverSteel(model)
# scale = np.random.default_rng(0).uniform(0.5, 5.0, size=3)[model.body_world.numpy()]
# for name, power in {"body_mass": 1, "body_inertia": 1, "body_inv_mass": -1, "body_inv_inertia": -1}.items():
#     array = getattr(model, name)
#     array.assign((array.numpy().T * scale**power).T)
# solver.notify_model_changed(newton.ModelFlags.BODY_INERTIAL_PROPERTIES)
# ```
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does a random `kp` look like a random mass?", field="kp_scale", chart="lowest_draw")
lesson.question("Does moving the centre of mass matter, if the mass stays?", field="center_of_mass")
lesson.question("Do three worlds cover the range?", worlds=16)
lesson.explore(field=list(DRAWS), worlds=[3, 16], seed=(0, 9))

# %% [markdown]
# <details><summary>Does a random <code>kp</code> look like a random mass?</summary>
#
# Yes. The softest elbow dips by 14.8°, much as a heavier hand would. The sag tells only the ratio of weight to
# stiffness, so if you randomize both, their ranges multiply.
#
# </details>
#
# <details><summary>Does moving the centre of mass matter, if the mass stays?</summary>
#
# Yes. The joint feels mass times lever. The world whose forearm has its weight furthest out dips by 11.5°.
#
# </details>
#
# <details><summary>Do three worlds cover the range?</summary>
#
# No. Among 16 worlds the deepest dip is 27°. Check your settings on the ends of each range, and not on a few draws.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# The elbow is a [drive](30_pd_drives.py) that carries masses $m$ at levers $r$. For small angles, it sags by $\delta$
# and swings at $\omega$:
#
# $$\delta = \frac{g \sum m\, r}{k_p}, \qquad \omega = \sqrt{\frac{k_p}{I_\text{armature} + \sum (I + m\, r^2)}}$$
#
# A mass, a centre of mass and a gain are in both formulas. Armature is only in the second: it has no weight, so no test
# at rest can see it.
#
# ### In this scene
#
# All other joints are made stiff, so that the elbow moves alone. That is the way to check any randomization: hold the
# robot still but for one joint, and compare each world with its own draw. An average over worlds would hide a draw that
# went to the wrong one.
#
# ### Considerations
#
# - **Cost.** None in a step. Each world has its own row in the model's arrays anyway.
# - **Accuracy.** `mass_scale` scales the inertia with the mass. A mass that is changed without its inertia makes a body
#   that [could not exist](05_mass_and_inertia.py), or at least not in that shape.
# - **Interactions.** The lightest draw with the highest gains is the first to go [unstable](60_control_rate.py), and
#   the heaviest is the first to reach its [effort limit](31_effort_limits.py). `run.health.notes` says so if the
#   worlds that have findings share a draw.
# - **Use it when** you cannot measure a value. If you can, [fit it](65_fit_a_joint.py), and randomize around that.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 63` runs them too.

# %%
lesson.experiment("gain", field="kp_scale")
lesson.experiment("centre", field="center_of_mass")
lesson.experiment("many", worlds=16, seconds=0.5)

MASS, ARMATURE = "hand's mass", "elbow's armature"


def dips(run):
    return sags(run).max(axis=0)


def middle_of_the_swing(run):
    """The first peak overshoots the level by a share, and the next trough falls short by that share squared."""
    peak, first = dips(run), sags(run).argmax(axis=0)
    trough = np.array([sags(run)[step:, world].min() for world, step in enumerate(first)])
    return peak**2 / (2 * peak - trough)


claim = lesson.claim
claim("heaviest hand dips by 25°", lambda runs: dips(runs[MASS]).max())
claim("by only 8.5°", lambda runs: dips(runs[MASS]).min())
claim(
    "same level of 6.7°",
    lambda runs: max(middle_of_the_swing(runs[ARMATURE]), key=lambda level: abs(level - 6.7)),
    theory=np.degrees(G * 0.3625 / KP * np.cos(G * 0.3625 / KP)),
    rel=0.01,
)
claim("within 1°", lambda runs: max(abs(sags(run) - predicted(run)).max() for run in runs.values()), theory=0)
claim("dips by 14.8°", lambda runs: dips(runs["gain"]).max())
claim("dips by 11.5°", lambda runs: dips(runs["centre"])[draws(runs["centre"]).argmax()])
claim("deepest dip is 27°", lambda runs: dips(runs["many"]).max())
lesson.check()
