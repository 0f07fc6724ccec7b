# %% [markdown]
# # 51 · Rods
#
# A cable in a simulator is a chain of rigid pieces, and it is tempting to tune the joints until it looks
# right. There is no need. The material says how stiff each joint must be, and the only choice left is how
# many *segments* to pay for.
#
# Here a plastic rod, 60 cm long and 3 mm in radius, is clamped at one end and let go.

# %%
import steelviz as sv

LENGTH, RADIUS, HEIGHT = 0.6, 0.003, 0.12
# Density and Young's modulus, as the built-in materials have them.
MATERIALS = {"plastic": (1050, 2e9), "steel": (7850, 200e9), "rubber": (1100, 1e6)}


def cantilever(segments=16, material="plastic", clamp="start"):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("wall", (0.02, 0.08, 0.16), pos=(-0.014, 0, 0.08), static=True, color="gray")
    scene.add_rod(
        "rod", length=LENGTH, radius=RADIUS, pos=(0, 0, HEIGHT), material=material, segments=segments, clamp=clamp
    )
    return scene


def beam_theory(material):
    """A cantilever's sag in millimetres. For a round rod, w / I is 4 g × density / r²."""
    density, modulus = MATERIALS[material]
    return 1000 * 4 * density * 9.81 / RADIUS**2 * LENGTH**4 / (8 * modulus)


def lowest(run):
    return 1000 * (HEIGHT - run.centerline("rod")[..., 2].min(axis=1))


lesson = sv.Lesson(cantilever, seconds=3.0, symptoms=["wrong_motion"])
sag = lesson.metric("sag", "mm", lowest, analytic=lambda run: beam_theory(run.parameters["material"]))
lesson.variant("2 segments", segments=2)
lesson.variant("4 segments", segments=4)
lesson.variant("16 (default)")
lesson.show()

# %% [markdown]
# ## What to look at
#
# - Each rod swings, and settles. With the default 16 segments the tip sags by 37 mm, which is the dashed
#   line of beam theory.
# - With 2 segments it hangs 25% too low, and with 4 it hangs 6% too low. Twice the segments leave a quarter
#   of the error.
# - The player draws a smooth curve through the segments, however few they are. Click on the rod to see one.
#
# ## Key parameter
#
# `segments`, of `add_rod`, is how many capsules make the rod. Too few, and it is too limp and cannot follow a
# tight bend; too many, and each step is slow. The stiffness comes from the `material`, and
# `add_material(youngs_modulus=..., poisson_ratio=...)` makes your own.
#
# In your own Newton code, join two segments by a D6 joint with a drive on each angular axis:
#
# ```python
# stiffness = 2e9 * np.pi * 0.003**4 / 4 / 0.0375  # EI over a segment's length
# axes = [
#     newton.ModelBuilder.JointDofConfig(axis=axis, target_ke=stiffness * share, target_kd=0.01 * stiffness * share)
#     for axis, share in [(newton.Axis.X, 1), (newton.Axis.Y, 1), (newton.Axis.Z, 1 / (1 + 0.35))]
# ]
# ```
#
# ## Try changing
#
# In the notebook, a slider waits until you let go of it. Click a question to set the sliders, or drag them yourself.
# Guess each answer before you open it.

# %%
lesson.question("Steel is a hundred times as stiff as this plastic. Does it sag a hundredth as far?", material="steel")
lesson.question("And rubber?", material="rubber")
lesson.question("What does a second clamp do?", clamp="both")
lesson.explore(segments=[2, 4, 8, 16], material=list(MATERIALS), clamp=["start", "both"])

# %% [markdown]
# <details><summary>Steel is a hundred times as stiff as this plastic. Does it sag a hundredth as far?</summary>
#
# No, for it is heavier too. Only the ratio of density to stiffness counts, and the steel rod sags 2.8 mm.
#
# </details>
#
# <details><summary>And rubber?</summary>
#
# The formula asks for many times the rod's length, because it holds only while the slope is small. The chain
# has no such limit. It droops until it lies on the ground, 117 mm down.
#
# </details>
#
# <details><summary>What does a second clamp do?</summary>
#
# With `clamp="both"` the middle of the plastic rod sags 0.8 mm, where theory has $wL^4/384EJ$.
#
# </details>
#
# ## Concept
#
# ### What it is
#
# A piece of rod of length $\ell$ bends through an angle $\tau \ell / EJ$ under a torque $\tau$, where $E$ is Young's
# modulus and $J = \pi r^4 / 4$. So a joint that stands for that piece is a spring of stiffness $EJ / \ell$. For
# twist it is $2GJ / \ell$, which for a round rod is the same divided by $1 + \nu$, with Poisson's ratio $\nu$.
# A joint at a clamp stands for half a piece, and is twice as stiff.
#
# ### In this scene
#
# The rod's own weight, $w$ for each metre, bends it most at the clamp. Adding up the joints is the trapezoid rule
# for the beam's integral, and with $n$ segments it gives
#
# $$\delta = \frac{w L^4}{8 E J}\left(1 + \frac{1}{n^2}\right)$$
#
# ### Considerations
#
# - **Cost.** A rod is one articulation with three degrees of freedom for each segment, and Steel factors its whole
#   mass matrix at every step. That grows much faster than the number of segments.
# - **Accuracy.** For sag, a few segments do. To wrap a cable round something, keep them shorter than its radius.
#   A rod does not stretch, and its damping is there to settle it, not to match a real one.
# - **Interactions.** The springs are [drives](30_pd_drives.py), which Steel solves implicitly. As
#   [passive springs](33_springs_and_armature.py) they would blow up. All of Steel's contact settings apply.
# - **Use it when** a cable, a hose or a whisker has to bend, twist or collide. Its segments are the bodies `rod/0`,
#   `rod/1` and so on, so a fixed joint puts one in a gripper.
#
# ## The numbers, checked

# %%
lesson.experiment("steel", material="steel", seconds=1.0)
lesson.experiment("rubber", material="rubber", seconds=1.5)
lesson.experiment("both", clamp="both", seconds=1.0)


def excess(run):
    return 100 * (sag(run)[-1] / beam_theory("plastic") - 1)


claim = lesson.claim
claim("sags by 37 mm", lambda runs: sag(runs["16 (default)"])[-1], theory=beam_theory("plastic"))
claim("hangs 25% too low", lambda runs: excess(runs["2 segments"]), theory=100 / 2**2, rel=0.05)
claim("hangs 6% too low", lambda runs: excess(runs["4 segments"]), theory=100 / 4**2)
claim("sags 2.8 mm", lambda runs: sag(runs["steel"])[-1], theory=beam_theory("steel"))
claim("117 mm down", lambda runs: sag(runs["rubber"])[-1], theory=1000 * (HEIGHT - RADIUS))
claim("sags 0.8 mm", lambda runs: sag(runs["both"])[-1], theory=beam_theory("plastic") / 48)
lesson.check()
