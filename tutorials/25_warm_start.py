# %% [markdown]
# # 25 · Warm start
#
# A loaded stack sags, and you cannot afford more iterations. Its forces hardly change from step to step, so why
# find them from nothing each time? A *warm start* begins with the last step's answer. It can cure the sag almost
# for free. It can also keep the stack pumping up and down.
#
# Here a grey ball of 20 kg is balanced on three balls of 1 kg, with a step of 1/120 s.

# %%
import numpy as np

import steelviz as sv

RADIUS = 0.02


def column(load=20.0):
    scene = sv.Scene(settings=sv.Settings(dt=1 / 120))
    scene.add_ground()
    for i in range(3):
        scene.add_sphere(f"ball{i}", RADIUS, pos=(0, 0, (2 * i + 1) * RADIUS), mass=1.0)
    scene.add_sphere("load", RADIUS, pos=(0, 0, 7 * RADIUS), mass=load, color="gray")
    return scene


lesson = sv.Lesson(column, seconds=2.0, symptoms=["sinking", "jitter"], repeatable_until=0.8)
sinking = lesson.metric("sinking", "mm", lambda run: 1000 * (7 * RADIUS - run.position("load")[:, 2]), analytic=0.0)
lesson.variant("cold (default)")
lesson.variant("warm", contact_warmstart=True)
lesson.variant("warm, decay 0.9", contact_warmstart=True, contact_warmstart_decay=0.9)
lesson.show()

# %% [markdown]
# ## What to look at
#
# - **Cold**, the load sinks 16.4 mm and stays there.
# - **Warm**, it climbs back to the dashed line, drops, and climbs again. In the last second of the run it still
#   pumps by more than 10 mm.
# - **Warm, with a decay**, it climbs back and stays, just 1.6 mm low. All three dip at first, because the first
#   step has nothing to start from.
#
# ## Key parameter
#
# `contact_warmstart` is off by default. `contact_warmstart_decay` is the factor on the impulses that are carried
# over, and its default of 1 keeps them whole. Too low, and the sag comes back; too high, and the stack may never
# settle. In your own Newton code, the pipeline must match each contact to the last step's:
#
# ```python
# model = builder.finalize()
# pipeline = newton.CollisionPipeline(model, contact_matching="latest")
# solver = newton.solvers.SolverSteel(model, contact_warmstart=True, contact_warmstart_decay=0.9)
# ```
#
# Rapier's `warmstart_coefficient` is the decay, and Jolt's `mConstraintWarmStart` is the switch. Both engines start
# warm by default.
#
# ## Try changing
#
# The sliders start warm. Click a question to set the sliders, or drag them yourself. Guess each answer before you
# open it.

# %%
lesson.question(
    "How much of the sag does a decay of 0.5 leave?", {"contact_warmstart": False}, {"contact_warmstart_decay": 0.5}
)
lesson.question(
    "Does a full warm start always pump? Try a load of 5 kg.",
    {"contact_warmstart": False},
    {"contact_warmstart": True},
    load=5.0,
)
lesson.question(
    "How many cold iterations does it take to match the decay of 0.9?",
    {"contact_warmstart_decay": 0.9},
    {"contact_warmstart": False, "iterations": 72},
)
lesson.explore(
    "contact_warmstart", "iterations", contact_warmstart=True, contact_warmstart_decay=(0.0, 1.0), load=(1.0, 40.0)
)

# %% [markdown]
# <details><summary>How much of the sag does a decay of 0.5 leave?</summary>
#
# Half of it, 8.2 mm.
#
# </details>
#
# <details><summary>Does a full warm start always pump? Try a load of 5 kg.</summary>
#
# No. Cold, that load sinks 3.7 mm. Warm, it comes to rest within 0.01 mm of the right height. The pumping needs a
# solve that is far from converged.
#
# </details>
#
# <details><summary>How many cold iterations does it take to match the decay of 0.9?</summary>
#
# Six times the default: 72 of them leave 1.6 mm. With 1000 the solve has converged, and the load rests at a
# height of 140.00 mm.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A cold solve starts with no impulses, and its [iterations](22_iterations.py) find only a part of what is needed. A
# warm one starts from $c_\text{decay}$ times the last step's impulses, where $c_\text{decay}$ is the decay. At rest,
# it has to find only the share that was thrown away, and so it sinks by only that share of the cold depth:
#
# $$d_\text{warm} = (1 - c_\text{decay})\; d_\text{cold}$$
#
# ### In this scene
#
# With $c_\text{decay} = 0.9$ the sag is 0.100 of the cold one, as the formula says. With $c_\text{decay} = 1$ it
# promises none at all. But the impulse that is carried over includes the [push](17_baumgarte.py) that lifted the
# load, and a few sweeps cannot take that back in time. The load overshoots. The impulses are then cut back too far,
# and have to build up again while it drops. It is the wind-up of an integral controller, and the decay is the leak
# that cures it.
#
# ### Considerations
#
# - **Cost.** No more rows or sweeps. Each step has to match its contacts to those of the last.
# - **Accuracy.** It helps with loads that last. A new contact starts cold, so an impact gains nothing.
# - **Interactions.** It cannot be combined with [sleeping](37_sleeping.py). A step now depends on the one before,
#   so in your own loop call `solver.reset(state)` and `pipeline.reset_contact_matching()` when an episode starts.
# - **Use it when** stacks or [heavy loads](23_mass_ratio.py) rest for a long time. Start with a decay of 0.9, and
#   watch for a slow pumping before you raise it.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 25` runs them too.

# %%
lesson.experiment("half", contact_warmstart=True, contact_warmstart_decay=0.5)
lesson.experiment("light, cold", load=5.0)
lesson.experiment("light, warm", load=5.0, contact_warmstart=True)
lesson.experiment("more iterations", iterations=72)
lesson.experiment("converged", iterations=1000)

COLD, WARM, DECAYED = "cold (default)", "warm", "warm, decay 0.9"


def last_second(run):
    return sinking(run)[run.time >= 1]


claim = lesson.claim
claim("sinks 16.4 mm", lambda runs: sinking(runs[COLD])[-1])
claim("more than 10 mm", lambda runs: np.ptp(last_second(runs[WARM])))
claim("just 1.6 mm low", lambda runs: last_second(runs[DECAYED]).max())
claim("Half of it, 8.2 mm", lambda runs: sinking(runs["half"])[-1])
claim("sinks 3.7 mm", lambda runs: sinking(runs["light, cold"])[-1])
claim("within 0.01 mm", lambda runs: np.abs(last_second(runs["light, warm"])).max())
claim("leave 1.6 mm", lambda runs: sinking(runs["more iterations"])[-1])
claim("height of 140.00 mm", lambda runs: 1000 * runs["converged"].position("load")[-1, 2], theory=7000 * RADIUS)
claim("is 0.100 of the cold", lambda runs: sinking(runs[DECAYED])[-1] / sinking(runs[COLD])[-1], theory=1 - 0.9)
lesson.check()
