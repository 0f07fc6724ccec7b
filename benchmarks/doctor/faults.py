"""Sound machines, each with one fault planted in it."""

from collections.abc import Callable

import numpy as np

import steelviz as sv
from benchmarks.doctor.healthy import Case, pd_of
from benchmarks.doctor.machines import Arm, Cart, G, Gripper, Rng, between, scene_of


def _reaching(rng: Rng, arm: Arm, seconds: float = 0.3) -> Case:
    return Case(arm.aim(arm.scene(rng), seconds), lambda run: arm.errors(run).max() < 0.07)


def _lifting_joint(rng: Rng, arm: Arm) -> int:
    return int(rng.integers(int(arm.has_turret), len(arm.goals)))


def soft_servo(rng: Rng) -> Case:
    arm = Arm.drawn(rng)
    arm.goals, at = arm.goals / len(arm.goals), _lifting_joint(rng, arm)
    arm.kp[at] = arm.loads[at] / between(rng, 0.2, 2)
    arm.kd[at] = 2 * np.sqrt(arm.kp[at] * arm.inertias[at])
    return _reaching(rng, arm)


def overdamped_servo(rng: Rng) -> Case:
    arm = Arm.drawn(rng)
    at = int(rng.integers(len(arm.goals)))
    arm.kd[at], arm.limits[at] = arm.kp[at] * between(rng, 3, 50), 10 * arm.kp[at]
    return _reaching(rng, arm, 0)


def undamped_servo(rng: Rng) -> Case:
    arm = Arm.drawn(rng)
    arm.kd, arm.limits = arm.kd * between(rng, 0.001, 0.05), 10 * arm.kp
    scene = arm.aim(arm.scene(rng), 0)
    return Case(scene, lambda run: (run.joint_position("joint0") / arm.goals[0]).max() < 1.25)


def weak_motor(rng: Rng) -> Case:
    arm = Arm.drawn(rng)
    arm.goals, at = arm.goals / len(arm.goals), _lifting_joint(rng, arm)
    arm.limits[at] = arm.loads[at] * between(rng, 0.05, 0.6)
    return _reaching(rng, arm)


def weak_wheels(rng: Rng) -> Case:
    cart = Cart.drawn(rng)
    cart.slope = rng.uniform(0.08, 0.2)
    cart.torque = np.sin(cart.slope) * rng.uniform(0.3, 0.9)
    return Case(cart.scene(rng), cart.drives)


def weak_grip(rng: Rng) -> Case:
    gripper = Gripper.drawn(rng)
    gripper.reserve = rng.uniform(0.3, 0.9)
    return Case(gripper.scene(rng), gripper.holds)


def slippery_fingers(rng: Rng) -> Case:
    gripper = Gripper.drawn(rng)
    scene = gripper.scene(rng)
    for name in ("left", "right", "part"):
        scene.edit(name, friction=gripper.friction / gripper.reserve * rng.uniform(0.1, 0.7))
    return Case(scene, gripper.holds)


def wheels_on_ice(rng: Rng) -> Case:
    cart = Cart.drawn(rng)
    cart.slope = rng.uniform(0, 0.03)
    cart.friction = cart.slope + between(rng, 0.0005, 0.005)
    return Case(cart.scene(rng), cart.drives)


def wrong_inertia(rng: Rng) -> Case:
    """Too large by a slip of units, next to nothing, or with one moment far above the others."""
    size, mass = between(rng, 0.03, 0.4) * rng.uniform(0.5, 1, 3), between(rng, 0.1, 10)
    right = mass * ((size**2).sum() - size**2) / 12
    wrong = (
        right
        * [between(rng, 100, 1e6), between(rng, 1e-6, 1e-4), np.array([1, between(rng, 10, 50), 1])][rng.integers(3)]
    )
    scene = scene_of(
        rng,
        f'<body name="bob" pos="0 0 1"><joint name="swing" axis="0 1 0" pos="{-size[0] / 2} 0 0"/>'
        f'<inertial pos="0 0 0" mass="{mass}" diaginertia="{" ".join(map(str, wrong))}"/>'
        f'<geom type="box" size="{" ".join(map(str, size / 2))}"/></body>',
    )
    falling = mass * G * size[0] / 2 / (right[1] + mass * size[0] ** 2 / 4)
    return Case(scene, lambda run: np.isclose(run.joint_velocity("swing")[1] / run.time[1], falling, rtol=0.05))


def joint_friction_off(rng: Rng) -> Case:
    arm = Arm.drawn(rng, has_turret=False)
    arm.on_joint = {at: f'frictionloss="{load * between(rng, 1.3, 5)}"' for at, load in enumerate(arm.loads)}
    return Case(arm.scene(rng, is_driven=False), lambda run: np.abs(run.joint_position("joint0")).max() < 0.05)


def joint_limits_off(rng: Rng) -> Case:
    arm, limit = Arm.drawn(rng, has_turret=False), rng.uniform(0.1, 0.7)
    arm.on_joint = {at: f'range="{-limit} {limit}" damping="{inertia}"' for at, inertia in enumerate(arm.inertias)}
    return Case(arm.scene(rng, is_driven=False), lambda run: run.joint_position("joint0").max() < limit + 0.09)


def tendon_limit_off(rng: Rng) -> Case:
    arm, limit = Arm.drawn(rng, has_turret=False), rng.uniform(0.1, 0.5)
    arm.on_joint = {at: f'damping="{3 * inertia}"' for at, inertia in enumerate(arm.inertias)}
    arm.rest = f'<tendon><fixed name="cord" range="-1 {limit}"><joint joint="joint0" coef="1"/></fixed></tendon>'
    return Case(arm.scene(rng, is_driven=False), lambda run: run.joint_position("joint0").max() < limit + 0.09)


def table_that_does_not_collide(rng: Rng) -> Case:
    size, shape = between(rng, 0.02, 0.4), rng.choice(["box", "sphere", "cylinder"])
    masks = ['contype="0" conaffinity="0"', 'contype="2" conaffinity="2"', ""]
    on_table, on_part = [(masks[0], ""), ("", masks[0]), (masks[1], ""), ("", "")][rng.integers(4)]
    scene = scene_of(
        rng,
        f'<body name="table"><geom type="box" size="{5 * size} {5 * size} {size / 2}" {on_table}/></body>'
        f'<body name="part" pos="{size} 0 {size * rng.uniform(1.5, 3)}"><freejoint/>'
        f'<geom type="{shape}" size="{size} {size} {size}" {on_part}/></body>',
        '<contact><exclude body1="table" body2="part"/></contact>' * (not on_table + on_part),
    )
    return Case(scene, lambda run: np.isclose(run.position("part")[-1, 2], 1.5 * size, rtol=0.02))


def explicit_pd(rng: Rng) -> Case:
    """Its damping is several times what the last joint can take in one step."""
    arm = Arm.drawn(rng)
    arm.on_joint = {at: f'armature="{kd / 100}"' for at, kd in enumerate(arm.kd[:-1])}
    scene = arm.scene(rng, is_driven=False)
    arm.kd[-1] = between(rng, 2.5, 12) * arm.inertias[-1] / scene.settings.dt
    arm.kp[-1], arm.limits = max(arm.kp[-1], 10 * arm.kd[-1]), arm.limits * between(rng, 10, 1000)

    def is_right(run: sv.Run) -> bool:
        late = run.joint_velocity(f"joint{len(arm.goals) - 1}")[-20:]
        return bool(arm.errors(run).max() < 0.07 and np.abs(late).max() < 0.1)

    return Case(scene, is_right, {"controller": pd_of(arm)})


def stiff_spring(rng: Rng) -> Case:
    arm = Arm.drawn(rng, has_turret=False)
    scene, last = arm.scene(rng), len(arm.goals) - 1
    scene.edit(f"joint{last}", kp=0, kd=0, stiffness=between(rng, 4.2, 40) * arm.inertias[-1] / scene.settings.dt**2)
    return Case(scene, lambda run: np.abs(run.joint_position(f"joint{last}")).max() < 0.05)


def links_that_overlap(rng: Rng) -> Case:
    """A motor's housing on the third link reaches into the first."""
    while len((arm := Arm.drawn(rng)).goals) < 3:
        pass
    size = arm.lengths[0] / 8
    arm.on_body = {2: f'<geom type="sphere" size="{size}" pos="{-arm.lengths[1] - size} 0 {size}" mass="0"/>'}
    return _reaching(rng, arm)


def start_in_the_ground(rng: Rng) -> Case:
    cart = Cart.drawn(rng)
    scene = cart.scene(rng)
    scene.edit("cart", pos=(0, 0, cart.radius * rng.uniform(0, 0.8)))
    return Case(scene, lambda run: cart.drives(run) and np.ptp(run.position("cart")[:, 2]) < 0.05 * cart.radius)


def loaded_linkage(rng: Rng) -> Case:
    """A crank turns a rocker that is far heavier than the coupler between them."""
    size, scene = between(rng, 0.05, 0.4), sv.Scene({"enable_contact": False})
    pins = size * np.array([(0, 0, 0), (0, 0, 0.33), (1, 0, 0.67), (1, 0, 0)])
    masses = {"crank": 0.1, "coupler": 0.1, "rocker": between(rng, 8, 30)}
    for (name, mass), start, end in zip(masses.items(), pins, pins[1:], strict=False):
        x, _, z = end - start
        scene.add_box(
            name,
            (np.hypot(x, z), size / 20, size / 20),
            pos=(start + end) / 2,
            rpy=(0, -np.arctan2(z, x), 0),
            mass=mass,
        )
    scene.add_hinge(
        "motor", None, "crank", axis=(0, 1, 0), anchor=pins[0], kd=2000 * size**2, target_velocity=rng.uniform(6, 12)
    )
    for name, parent, child, at in (
        ("elbow", "crank", "coupler", 1),
        ("pivot", None, "rocker", 3),
        ("pin", "coupler", "rocker", 2),
    ):
        scene.add_hinge(name, parent, child, axis=(0, 1, 0), anchor=pins[at])

    def is_closed(run: sv.Run) -> bool:
        coupler_end = 2 * run.position("coupler") - 2 * run.position("crank")
        return bool(np.linalg.norm(coupler_end - 2 * run.position("rocker") + pins[3], axis=1).max() < 0.01 * size)

    return Case(scene, is_closed)


FAULTS: dict[str, tuple[Callable[[Rng], Case], str]] = {
    plant.__name__: (plant, symptom)
    for symptom, plants in {
        "tracking": (soft_servo, overdamped_servo),
        "ringing": (undamped_servo,),
        "saturation": (weak_motor, weak_wheels),
        "slip": (weak_grip, slippery_fingers, wheels_on_ice),
        "bad_inertia": (wrong_inertia,),
        "ignored": (joint_friction_off, joint_limits_off, tendon_limit_off),
        "escaped": (table_that_does_not_collide,),
        "runaway": (explicit_pd, stiff_spring),
        "start_overlap": (links_that_overlap, start_in_the_ground),
        "joint_separation": (loaded_linkage,),
    }.items()
    for plant in plants
}
