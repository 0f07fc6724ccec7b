"""Plain Newton programs of several kinds, for a watch to be put on."""

import newton
import numpy as np
import warp as wp

import steelviz as sv
from benchmarks.robots.catalog import robot_path
from steelviz_solver.watching.incident import incident_in

BAD = 5  # The world in which a fault is planted.
STANCE = np.tile([0.0, 0.9, -1.8], 4)


def arm(limit=None, **joint):
    """Two links of 0.3 m that hang from 1 m up."""
    builder, parent, joints = newton.ModelBuilder(), -1, []
    limits = {"limit_lower": -limit, "limit_upper": limit} if limit else {}
    for name, joint_name, anchor in (("upper", "shoulder", (0, 0, 1)), ("lower", "elbow", (0, 0, -0.15))):
        link = builder.add_link(label=name)
        builder.add_shape_capsule(link, radius=0.02, half_height=0.12)
        frames = {"parent_xform": wp.transform(anchor), "child_xform": wp.transform((0, 0, 0.15))}
        joints.append(
            builder.add_joint_revolute(parent, link, axis=(0, 1, 0), label=joint_name, **frames, **limits, **joint)
        )
        parent = link
    builder.add_articulation(joints)
    return builder


def boxes(count=1):
    """A stack of 20 cm cubes of 8 kg."""
    builder = newton.ModelBuilder()
    for index in range(count):
        body = builder.add_body(xform=wp.transform((0, 0, 0.1 + 0.2 * index)), label=f"box{index}")
        builder.add_shape_box(body, hx=0.1, hy=0.1, hz=0.1)
    return builder


def go1(kp=0.0, kd=0.0):
    builder = newton.ModelBuilder()
    builder.rigid_gap = 0.02  # With Newton's own, a Go1 needs more rows than Steel makes room for.
    builder.add_mjcf(str(robot_path("mjlab", "go1.xml")))
    builder.joint_q[2], builder.joint_q[7:], builder.joint_target_q[7:] = 0.3, STANCE, STANCE
    builder.joint_target_ke[6:], builder.joint_target_kd[6:], builder.joint_armature[6:] = (
        [kp] * 12,
        [kd] * 12,
        [0.005] * 12,
    )
    return builder


class Program:
    """A frame is `substeps` steps, with collision detection before each or else only before the first."""

    def __init__(
        self,
        world,
        worlds=8,
        *,
        solver="Steel",
        dt=1 / 200,
        substeps=1,
        captured=True,
        collide_each=True,
        watch=None,
        device="cpu",
        scenery=newton.ModelBuilder.add_ground_plane,
        **options,
    ):
        builder = newton.ModelBuilder()
        builder.rigid_gap = world.rigid_gap
        scenery(builder)
        if worlds:
            builder.replicate(world, worlds)
        else:  # A model with no worlds of its own.
            builder.add_builder(world)
        self.model = model = builder.finalize(device=device)
        self.worlds, self.dt, self.substeps, self.frames, self._collide_each = (
            worlds or 1,
            dt,
            substeps,
            0,
            collide_each,
        )
        self.pipeline = newton.CollisionPipeline(model)
        self.contacts, self.control = self.pipeline.contacts(), model.control()
        newton.eval_fk(model, model.joint_q, model.joint_qd, model)
        self.solver = getattr(newton.solvers, f"Solver{solver}")(model, **options)
        self.state, self._next = model.state(), model.state()
        self.watch = None if watch is False else sv.watch(self.solver, **{"output": None} | (watch or {}))
        self._graph = None
        if captured:
            with wp.ScopedCapture(device=device) as capture:
                self._frame()
            self._graph = capture.graph

    def _frame(self):
        for substep in range(self.substeps):
            if self._collide_each or not substep:
                self.pipeline.collide(self.state, self.contacts)
            self.solver.step(self.state, self._next, self.control, self.contacts, self.dt)
            if isinstance(self.solver, newton.solvers.SolverXPBD):  # It leaves the joints' coordinates as they were.
                newton.eval_ik(self.model, self._next, self._next.joint_q, self._next.joint_qd)
            for name in ("joint_q", "joint_qd", "body_q", "body_qd"):
                wp.copy(getattr(self.state, name), getattr(self._next, name))

    @property
    def time(self):
        return self.frames * self.substeps * self.dt

    def run(self, seconds, each=lambda program: None):
        for _ in range(round(seconds / self.dt / self.substeps)):
            each(self)
            if self._graph:
                wp.capture_launch(self._graph)
            else:
                self._frame()
            self.frames += 1
        return self

    def get(self, array):
        """A copy, with a row for each world."""
        return array.numpy().reshape(self.worlds, -1).copy()

    def put(self, array, values, where=...):
        edited = self.get(array)
        edited[where] = values
        array.assign(edited.reshape(array.numpy().shape))

    def reset(self, world, q=None, qd=0.0):
        self.put(self.state.joint_q, self.get(self.model.joint_q)[world] if q is None else q, world)
        self.put(self.state.joint_qd, qd, world)
        newton.eval_fk(self.model, self.state.joint_q, self.state.joint_qd, self.state)

    def scale_masses(self, factors, where=...):
        """With their inertias, as randomization does."""
        model, scales = self.model, np.ones_like(self.get(self.model.body_mass))
        scales[where] = factors
        for array, power in (
            (model.body_mass, 1),
            (model.body_inertia, 1),
            (model.body_inv_mass, -1),
            (model.body_inv_inertia, -1),
        ):
            array.assign((array.numpy().T * scales.ravel() ** power).T)
        self.solver.notify_model_changed(newton.ModelFlags.BODY_INERTIAL_PROPERTIES)

    def pd(self, targets, kp, kd, limit=np.inf):
        """An explicit PD controller on the last joints of each world."""
        count = np.shape(targets)[-1]
        q, qd = self.get(self.state.joint_q)[:, -count:], self.get(self.state.joint_qd)[:, -count:]
        with np.errstate(all="ignore"):
            self.put(self.control.joint_f, np.clip(kp * (targets - q) - kd * qd, -limit, limit), np.s_[:, -count:])

    def swing(self, count=2):
        """Targets that differ from world to world."""
        return 0.4 * np.sin(3 * self.time + np.arange(self.worlds * count).reshape(self.worlds, count))

    def only(self, usual, bad):
        """A column that has `bad` for the world `BAD`."""
        return np.where(np.arange(self.worlds) == min(BAD, self.worlds - 1), bad, usual)[:, None]

    def incident(self, folder):
        return incident_in(self.watch.save(folder / "incident.json"))


def run_again(incident, **values):
    return incident.reproduced_by(sv.simulate(incident.replay, seconds=incident.seconds, **values))
