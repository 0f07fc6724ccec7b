# %% [markdown]
# # 09 · Friction mixing
#
# You copy every friction value from another simulator, and the robot's feet slip all the same. Friction belongs to a
# *pair* of surfaces, but a file gives one number for each shape. Every engine needs a rule to make one number out of
# two, and they do not agree on it.
#
# Here a block with a friction of 0.8 lies on a ramp with 0.1, at 28°. Only the rule differs.

# %%
import numpy as np

import steelviz as sv

G, SLOPE = 9.81, np.radians(28)
DOWN, UP = np.array([np.cos(SLOPE), 0, -np.sin(SLOPE)]), np.array([np.sin(SLOPE), 0, np.cos(SLOPE)])
RULES = {"mean": lambda a, b: (a + b) / 2, "geometric": lambda a, b: np.sqrt(a * b), "larger": max}


def pair(rule="mean", block=0.8, ramp=0.1):
    tilt = (0, SLOPE, 0)
    scene = sv.Scene()
    scene.add_box(
        "ramp", (0.55, 0.2, 0.02), pos=0.2 * DOWN - 0.01 * UP, rpy=tilt, friction=ramp, static=True, color="gray"
    )
    scene.add_box("block", (0.1, 0.1, 0.05), pos=0.025 * UP, rpy=tilt, friction=block)
    if rule != "mean":  # The mean is what Steel does unasked.
        scene.set_friction("block", "ramp", RULES[rule](block, ramp))
    return scene


def coulomb_speed(run):
    given = {"rule": "mean", "block": 0.8, "ramp": 0.1} | run.parameters
    mu = RULES[given["rule"]](given["block"], given["ramp"])
    return max(G * (np.sin(SLOPE) - mu * np.cos(SLOPE)), 0) * run.time


lesson = sv.Lesson(pair, seconds=0.6, fps=60, symptoms=["wrong_friction"], layers=["contacts"], speed=0.5)
speed = lesson.metric("speed", "m/s", lambda run: run.velocity("block") @ DOWN, analytic=coulomb_speed)
lesson.variant("mean (Steel)")
lesson.variant("geometric mean", rule="geometric")
lesson.variant("larger (MuJoCo)", rule="larger")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - With Steel's **mean**, the block slides as if the friction were 0.450. It gains 0.71 m/s each second.
# - The **geometric mean** makes that 0.283, and the block goes three times as fast.
# - The **larger** value is enough to hold it. It moves less than 0.01 mm.
#
# ## Key parameter
#
# `scene.set_friction(a, b, mu)` gives one pair the friction that you want. Without it, a pair can be wrong both ways:
# a slick floor takes grip from a rubber foot, and a grippy floor gives grip to a part that should glide.
#
# Steel has no value for a pair, so `set_friction` picks shape values whose mean is right. In your own Newton code, do
# the same. Keep one shape's value, and solve for the other:
#
# ```python
# ground, foot, wanted = 0, 1, 0.8  # Two shape indices, and their friction.
# builder.shape_material_mu[ground] = 0.1
# builder.shape_material_mu[foot] = 2 * wanted - builder.shape_material_mu[ground]
# ```
#
# MuJoCo takes the larger of two geoms' `friction`, unless one has a higher `priority`. It can also set a
# `<pair>`. Steel follows neither from an imported file.
#
# ## Try changing
#
# Click a question to set the sliders, or drag them yourself. Guess each answer before you open it.

# %%
lesson.question("Does `friction=0` make the block frictionless?", block=0.0, ramp=1.0)
lesson.question("Does it matter which of the two is the slick one?", block=0.1, ramp=0.8, same=True)
lesson.question("When do all three rules agree?", *({"rule": rule} for rule in RULES), block=0.4, ramp=0.4, same=True)
lesson.explore(rule=list(RULES), block=(0.0, 1.5), ramp=(0.0, 1.5))

# %% [markdown]
# <details><summary>Does <code>friction=0</code> make the block frictionless?</summary>
#
# No. On a ramp with the default friction of 1.0, the pair still has 0.500. A shape can only remove its own half.
#
# </details>
#
# <details><summary>Does it matter which of the two is the slick one?</summary>
#
# No. Swap them, and the pair again has 0.450.
#
# </details>
#
# <details><summary>When do all three rules agree?</summary>
#
# When both shapes have the same value. With 0.4 on each, their speeds agree to within 0.001 m/s.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# For shapes with the values $\mu_a$ and $\mu_b$, Steel uses
#
# $$\mu = \frac{\mu_a + \mu_b}{2}$$
#
# The geometric mean, $\sqrt{\mu_a \mu_b}$, is never more than that, and is zero if either value is. The larger value is
# never less. None of them is physics: real friction has to be measured pair by pair.
#
# ### In this scene
#
# This [ramp](08_friction_on_a_ramp.py) holds a block whose friction is above $\tan 28°$. The rules fall on both sides
# of that, so the same two numbers give a block that rests and a block that races. Each friction above is worked out
# backwards from the block's acceleration.
#
# ### Considerations
#
# - **Cost.** None in the run. The shape values are chosen once, when the scene is built.
# - **Accuracy.** There are more pairs than shapes, so not every table of pairs can be met. `set_friction` refuses pairs
#   that conflict, and `run.notes` names any other pair that had to change.
# - **Interactions.** [Restitution](12_restitution.py) mixes by the mean too. The mean also halves the spread when you
#   [randomize](42_worlds_and_randomization.py) only one shape's friction.
# - **Use it when** you port a scene, or have measured a pair. Set the few pairs that the task depends on, such as
#   foot and floor, or finger and part.
#
# ## The numbers, checked
#
# Each claim quotes the text above, and measures its number. `steelviz check 09` runs them too.

# %%
lesson.experiment("zero", block=0.0, ramp=1.0)
lesson.experiment("swapped", block=0.1, ramp=0.8)
for rule in RULES:
    lesson.experiment(f"equal, {rule}", rule=rule, block=0.4, ramp=0.4)

MEAN, GEOMETRIC, LARGER = "mean (Steel)", "geometric mean", "larger (MuJoCo)"


def rate(run):
    return speed(run)[-1] / run.time[-1]


def friction(run):
    return np.tan(SLOPE) - rate(run) / (G * np.cos(SLOPE))


claim = lesson.claim
claim("friction were 0.450", lambda runs: friction(runs[MEAN]), theory=(0.8 + 0.1) / 2)
claim("gains 0.71 m/s", lambda runs: rate(runs[MEAN]), theory=G * (np.sin(SLOPE) - 0.45 * np.cos(SLOPE)))
claim("makes that 0.283", lambda runs: friction(runs[GEOMETRIC]), theory=np.sqrt(0.8 * 0.1))
claim("three times as fast", lambda runs: rate(runs[GEOMETRIC]) / rate(runs[MEAN]))
claim("less than 0.01 mm", lambda runs: 1000 * np.ptp(runs[LARGER].position("block") @ DOWN))
claim("still has 0.500", lambda runs: friction(runs["zero"]), theory=(0.0 + 1.0) / 2)
claim("again has 0.450", lambda runs: friction(runs["swapped"]), theory=(0.1 + 0.8) / 2)
claim("within 0.001 m/s", lambda runs: np.ptp([speed(runs[f"equal, {rule}"])[-1] for rule in RULES]))
lesson.check()
