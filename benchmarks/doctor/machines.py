"""Random arms, grippers and carts as MJCF. Each is sized from closed forms, so that it is known to be sound."""

from dataclasses import dataclass, field

import numpy as np

import steelviz as sv

G = 9.81
Rng = np.random.Generator


def between(rng: Rng, low: float, high: float) -> float:
    """Evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def scene_of(rng: Rng, bodies: str, rest: str = "", *, steps: tuple[float, ...] = (240, 500)) -> sv.Scene:
    scene = sv.Scene({"dt": 1 / rng.choice(steps)})
    head = '<mujoco><compiler angle="radian"/>'
    scene.add_robot("m", f"{head}<worldbody>{bodies}</worldbody>{rest}</mujoco>", pos=(0, 0, 0))
    return scene


@dataclass
class Arm:
    """Level at the start. Its first joint may turn about the vertical, and the others lift.

    Attributes:
        loads, inertias: For each joint: the most that weight asks of it, and what it has to accelerate.
        on_joint, on_body: More XML, by link.
    """

    lengths: np.ndarray
    masses: np.ndarray
    has_turret: bool
    loads: np.ndarray
    inertias: np.ndarray
    kp: np.ndarray
    kd: np.ndarray
    limits: np.ndarray
    goals: np.ndarray
    on_joint: dict[int, str] = field(default_factory=dict)
    on_body: dict[int, str] = field(default_factory=dict)
    rest: str = ""

    @classmethod
    def drawn(cls, rng: Rng, *, has_turret: bool | None = None) -> "Arm":
        count = int(rng.integers(1, 5))
        lengths = between(rng, 0.08, 0.5) * rng.uniform(0.6, 1, count)
        masses = between(rng, 300, 2000) * lengths**3 / 30
        starts = np.cumsum(lengths) - lengths
        arms = np.triu((starts + lengths / 2)[None] - starts[:, None])
        loads, inertias = G * arms @ masses, (arms**2 + np.triu(np.ones((count, count))) * lengths**2 / 12) @ masses
        kp = np.maximum(loads / between(rng, 0.002, 0.03), inertias * 15**2)
        kd = 2 * rng.uniform(0.7, 1.5) * np.sqrt(kp * inertias)
        turret = count > 1 and (rng.random() < 0.5 if has_turret is None else has_turret)
        goals = rng.uniform(0.3, 0.7, count) * rng.choice([-1, 1], count)
        return cls(lengths, masses, turret, loads, inertias, kp, kd, loads * between(rng, 4, 20), goals)

    def scene(self, rng: Rng, *, is_driven: bool = True) -> sv.Scene:
        bodies, servos = "", ""
        for at, (length, mass) in enumerate(zip(self.lengths, self.masses, strict=True)):
            place, axis = (
                f"{self.lengths[at - 1]} 0 0" if at else "0 0 3",
                "0 0 1" if self.has_turret and not at else "0 1 0",
            )
            bodies += (
                f'<body name="link{at}" pos="{place}">'
                f'<joint name="joint{at}" axis="{axis}" {self.on_joint.get(at, "")}/>'
                f'<geom type="capsule" fromto="0 0 0 {length} 0 0" size="{length / 12}" mass="{mass}" contype="2" '
                f'conaffinity="1"/>{self.on_body.get(at, "")}'
            )
            limit = f'forcerange="{-self.limits[at]} {self.limits[at]}"'
            servos += f'<position joint="joint{at}" kp="{self.kp[at]}" kv="{self.kd[at]}" {limit}/>'
        rest = f"<actuator>{servos}</actuator>" * is_driven + self.rest
        return scene_of(rng, bodies + "</body>" * len(self.lengths), rest)

    def aim(self, scene: sv.Scene, seconds: float) -> sv.Scene:
        """To the goals, in so long."""
        for at, goal in enumerate(self.goals):
            scene.set_target(f"joint{at}", {0: 0, seconds: goal} if seconds else goal)
        return scene

    def errors(self, run: sv.Run) -> np.ndarray:
        """Over the last quarter of a second."""
        late = run.time > run.time[-1] - 0.25
        return np.array(
            [np.abs(run.joint_position(f"joint{at}")[late] - goal).max() for at, goal in enumerate(self.goals)]
        )


@dataclass
class Gripper:
    """Two fingers on a lift. They close on a part that stands on the ground, and lift it from 0.4 s to 1.1 s.

    Attributes:
        reserve: How many times harder than the part's weight needs they press.
    """

    size: float
    mass: float
    friction: float
    reserve: float
    shape: str
    is_hinged: bool
    is_mimic: bool
    is_limited: bool  # The force comes from an effort limit, and not from the gain.

    @classmethod
    def drawn(cls, rng: Rng) -> "Gripper":
        size = between(rng, 0.025, 0.1)
        mass, shape = between(rng, 300, 3000) * size**3, str(rng.choice(["box", "cylinder", "sphere"]))
        return cls(size, mass, rng.uniform(0.4, 1.2), between(rng, 2.5, 6), shape, *(rng.random(3) < (0.4, 0.3, 0.4)))

    @property
    def height(self) -> float:
        return 2 * self.size

    def scene(self, rng: Rng) -> sv.Scene:
        size, mass, clear = self.size, self.mass, 0.05 * self.size
        lever = 2 * size if self.is_hinged else 1.0
        force = self.reserve * mass * G / (2 * self.friction) * lever * (1 + self.is_mimic)
        kp, armature = force / (0.25 * size / lever) * (4 if self.is_limited else 1), 2 * mass * lever**2
        fingers, servos = "", ""
        for name, side in (("left", 1), ("right", -1)):
            joint = f'axis="{-side} 0 0" pos="0 0 {lever}"' if self.is_hinged else f'type="slide" axis="0 {-side} 0"'
            fingers += (
                f'<body name="{name}" pos="0 {side * (0.6 * size + clear)} 0"><joint name="{name}_joint" {joint} '
                f'armature="{armature}"/><geom type="box" size="{0.4 * size} {0.1 * size} {0.4 * size}" '
                f'mass="{mass / 3}" friction="{self.friction}"/></body>'
            )
            if side == 1 or not self.is_mimic:
                limit = f'forcerange="{-force} {force}"' * int(self.is_limited)
                servos += f'<position joint="{name}_joint" kp="{kp}" kv="{3 * np.sqrt(kp * armature)}" {limit}/>'
        sizes = {"box": f"{size / 2} {size / 2} {size / 2}", "cylinder": f"{size / 2} {size / 2}", "sphere": size / 2}
        scene = scene_of(
            rng,
            f'<body name="hand" pos="0 0 {0.55 * size}"><joint name="lift" type="slide" axis="0 0 1"/>'
            f'<geom type="box" pos="0 0 {2.2 * size}" size="{size / 2} {size} {size / 5}" mass="{3 * mass}"/>{fingers}'
            f'</body><body name="part" pos="0 0 {size / 2}"><freejoint/>'
            f'<geom type="{self.shape}" size="{sizes[self.shape]}" mass="{mass}" friction="{self.friction}"/></body>',
            '<equality><joint joint1="right_joint" joint2="left_joint"/></equality>' * int(self.is_mimic)
            + f'<actuator>{servos}<position joint="lift" kp="{5e4 * mass}" kv="{1e3 * mass}"/></actuator>',
            steps=(500, 1000),
        )
        scene.add_ground(friction=self.friction)
        scene.set_target("lift", lambda time: self.height * _eased((time - 0.4) / 0.7))
        self.close(scene, {0: 0, 0.2: 1})
        return scene

    def close(self, scene: sv.Scene, shares: dict[float, float]) -> None:
        travel = 0.3 * self.size / (2 * self.size if self.is_hinged else 1)
        for name in ("left", "right")[: 2 - int(self.is_mimic)]:
            scene.set_target(f"{name}_joint", {time: share * travel for time, share in shares.items()})

    def holds(self, run: sv.Run) -> bool:
        return bool(run.position("part")[-1, 2] > self.size / 2 + 0.85 * self.height) and stays_upright(run)


def stays_upright(run: sv.Run) -> bool:
    """The part, within 15°, until it is let go."""
    held = run.position("part")[:, 2] > 1.2 * run.position("part")[0, 2]
    return bool((np.abs(run.orientation("part")[held, 3]) > np.cos(np.radians(15) / 2)).all())


def _eased(share: float) -> float:
    return float(1 - np.cos(np.pi * np.clip(share, 0, 1))) / 2


@dataclass
class Cart:
    """Four driven wheels, or two and a skid, which reach their speed at 0.5 s."""

    radius: float
    mass: float
    speed: float
    friction: float
    has_skid: bool
    slope: float = 0.0
    skid_friction: float = 0.02
    torque: float = 1.0  # Of what would make the wheels spin at a friction of 1.

    @classmethod
    def drawn(cls, rng: Rng) -> "Cart":
        radius = between(rng, 0.03, 0.25)
        mass, speed = between(rng, 200, 800) * 24 * radius**3, rng.uniform(0.3, 1)
        return cls(radius, mass, speed * np.sqrt(radius / 0.1), rng.uniform(0.7, 1.2), rng.random() < 0.5)

    def scene(self, rng: Rng) -> sv.Scene:
        radius, parts, motors = self.radius, "", ""
        places = [(x, y) for x in ((1,) if self.has_skid else (2, -2)) for y in (2.4, -2.4)]
        limit = self.torque * self.mass * G * radius / len(places)
        for at, (x, y) in enumerate(places):
            parts += (
                f'<body name="wheel{at}" pos="{x * radius} {y * radius} 0"><joint name="axle{at}" axis="0 1 0"/>'
                f'<geom type="sphere" size="{radius}" mass="{self.mass / 10}" friction="{self.friction}"/></body>'
            )
            motors += f'<velocity joint="axle{at}" kv="{20 * self.mass * radius**2}" forcerange="{-limit} {limit}"/>'
        if self.has_skid:
            skid = f'pos="{-2.5 * radius} 0 {-radius / 2}" size="{radius / 2}" friction="{self.skid_friction}"'
            parts += f'<geom type="sphere" {skid} priority="1" mass="{self.mass / 100}"/>'
        frame = f'<geom type="box" size="{3.5 * radius} {1.3 * radius} {radius / 2}" mass="{self.mass}"/>'
        scene = scene_of(
            rng,
            f'<body name="cart" pos="0 0 {radius}"><freejoint/>{frame}{parts}</body>',
            f"<actuator>{motors}</actuator>",
        )
        scene.add_ground(friction=self.friction)
        scene.settings = scene.settings.replace(gravity=(-G * np.sin(self.slope), 0, -G * np.cos(self.slope)))
        for at in range(len(places)):
            scene.set_target(f"axle{at}", {0: 0, 0.5: self.speed / radius}, kind="velocity")
        return scene

    def drives(self, run: sv.Run) -> bool:
        return bool(run.velocity("cart")[-1, 0] > 0.5 * self.speed)
