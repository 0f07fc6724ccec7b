"""Machines that are doing their job, in ways that could be taken for faults."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import steelviz as sv
from benchmarks.doctor.machines import Arm, Cart, G, Gripper, Rng, between, stays_upright


@dataclass(frozen=True)
class Case:
    """`is_right` judges a run by the machine's own job, and knows nothing of the doctor's checks."""

    scene: sv.Scene
    is_right: Callable[[sv.Run], object]
    arguments: dict[str, Any] = field(default_factory=dict)


def arm_that_reaches(rng: Rng) -> Case:
    arm = Arm.drawn(rng)
    return Case(arm.aim(arm.scene(rng), rng.choice([0, 0.3, 1])), lambda run: arm.errors(run).max() < 0.05)


def arm_that_waves(rng: Rng) -> Case:
    arm, hertz = Arm.drawn(rng), rng.uniform(0.3, 1)
    scene, times = arm.scene(rng), np.linspace(0, 2, 501)
    for at, goal in enumerate(arm.goals):
        scene.set_target(f"joint{at}", list(zip(times, goal * np.sin(np.pi * hertz * times) ** 2, strict=True)))
    return Case(scene, lambda run: np.ptp(run.joint_position("joint0")) > 0.2)


def arm_that_presses(rng: Rng) -> Case:
    """Its target lies well inside a table."""
    arm = Arm.drawn(rng, has_turret=False)
    arm.goals = np.abs(arm.goals) * (np.arange(len(arm.goals)) == 0)
    scene, reach = arm.aim(arm.scene(rng), 1), arm.lengths.sum()
    scene.add_box("table", (reach / 2, reach, reach / 2), pos=(reach, 0, 3 - 0.36 * reach), static=True)
    scene.settings = scene.settings.replace(iterations=50)
    return Case(scene, lambda run: arm.errors(run)[0] > 0.1)


def arm_with_its_own_pd(rng: Rng) -> Case:
    arm = Arm.drawn(rng)
    arm.on_joint = {at: f'armature="{kd / 100}"' for at, kd in enumerate(arm.kd)}
    return Case(arm.scene(rng, is_driven=False), lambda run: arm.errors(run).max() < 0.05, {"controller": pd_of(arm)})


def pd_of(arm: Arm) -> Callable[[sv.Simulation], None]:
    def control(sim: sv.Simulation) -> None:
        state, efforts = sim.state, {}
        for at, name in enumerate(f"joint{at}" for at in range(len(arm.goals))):
            error = arm.goals[at] * min(1, 2 * sim.time) - state.joint_position(name)
            effort = arm.kp[at] * error - arm.kd[at] * state.joint_velocity(name)
            efforts[name] = np.clip(np.nan_to_num(effort), -arm.limits[at], arm.limits[at])
        sim.set_targets(efforts, kind="effort")

    return control


def limp_arm(rng: Rng) -> Case:
    arm = Arm.drawn(rng, has_turret=False)
    arm.on_joint = {at: f'damping="{inertia * between(rng, 0.5, 3)}"' for at, inertia in enumerate(arm.inertias)}
    return Case(arm.scene(rng, is_driven=False), lambda run: np.ptp(run.joint_position("joint0")) > 1)


def gripper_that_lifts(rng: Rng) -> Case:
    gripper = Gripper.drawn(rng)
    return Case(gripper.scene(rng), gripper.holds)


def gripper_that_lets_go(rng: Rng) -> Case:
    """From a little above the ground, slowly or at once."""
    gripper = Gripper.drawn(rng)
    scene = gripper.scene(rng)
    scene.set_target("lift", {0.4: 0, 0.8: gripper.size, 1.2: 0.4 * gripper.size})
    gripper.close(scene, {0: 0, 0.2: 1, 1.3: 1, 1.3 + between(rng, 0.02, 0.6): -0.2})
    return Case(scene, lambda run: np.ptp(run.position("part")[:, 2]) > 0.8 * gripper.size and stays_upright(run))


def cart_that_drives(rng: Rng) -> Case:
    cart = Cart.drawn(rng)
    cart.slope = rng.choice([0, rng.uniform(-0.15, 0.15)])
    return Case(cart.scene(rng), cart.drives)


def cart_that_pushes_a_wall(rng: Rng) -> Case:
    cart = Cart.drawn(rng)
    cart.torque = between(rng, 0.2, 2)
    scene, size = cart.scene(rng), 10 * cart.radius
    scene.add_box("wall", (size, size, size), pos=(0.87 * size, 0, size / 2), static=True, friction=0.2)
    return Case(scene, lambda run: abs(run.velocity("cart")[-1, 0]) < 0.01 * np.sqrt(G * cart.radius))


HEALTHY: dict[str, Callable[[Rng], Case]] = {
    each.__name__: each
    for each in (
        *(arm_that_reaches, arm_that_waves, arm_that_presses, arm_with_its_own_pd, limp_arm),
        *(gripper_that_lifts, gripper_that_lets_go, cart_that_drives, cart_that_pushes_a_wall),
    )
}
