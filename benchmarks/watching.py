"""A captured loop of 1,024 arms, by itself and with a watch on it."""

import statistics
import time
import tracemalloc

import newton
import numpy as np
import warp as wp

import steelviz as sv

WORLDS, DT, GOAL = 1024, 1 / 200, 1.10
LAUNCHES, ROUNDS = 5, 15


class Loop:
    """Each world has an arm of two driven links. A graph is two steps, with collision detection before each."""

    def __init__(self, *, watched: bool) -> None:
        arm, parent, joints = newton.ModelBuilder(), -1, []
        for height in (1.0, -0.15):
            link = arm.add_link()
            arm.add_shape_capsule(link, radius=0.02, half_height=0.12)
            frames = {"parent_xform": wp.transform((0, 0, height)), "child_xform": wp.transform((0, 0, 0.15))}
            joints.append(arm.add_joint_revolute(parent, link, axis=(0, 1, 0), target_ke=4, target_kd=0.02, **frames))
            parent = link
        arm.add_articulation(joints)
        builder = newton.ModelBuilder()
        builder.add_ground_plane()
        builder.replicate(arm, WORLDS)
        model = builder.finalize()
        pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model)
        states, control, contacts = (model.state(), model.state()), model.control(), pipeline.contacts()
        control.joint_target_q.assign(np.random.default_rng(0).uniform(-0.4, 0.4, 2 * WORLDS).astype(np.float32))
        self.watch = sv.watch(solver, None) if watched else None
        with wp.ScopedCapture() as capture:
            for before, after in (states, states[::-1]):
                pipeline.collide(before, contacts)
                solver.step(before, after, control, contacts, DT)
        self._graph, self.state, self._alive = capture.graph, states[0], (pipeline, solver, states, control, contacts)

    def seconds_a_step(self, launches: int = LAUNCHES) -> float:
        """On the CPU it is processor time, which other work on the machine changes less."""
        clock = time.perf_counter if wp.get_device().is_cuda else time.process_time
        started = clock()
        for _ in range(launches):
            wp.capture_launch(self._graph)
        wp.synchronize_device()
        return (clock() - started) / (2 * launches)


def measure() -> bool:
    plain, watched = Loop(watched=False), Loop(watched=True)
    assert watched.watch
    filling = watched.watch.steps // 2 + 1  # Until the ring has been round once, its pages are new to the system.
    plain.seconds_a_step(filling), watched.seconds_a_step(filling)
    tracemalloc.start()  # It sees Python's and NumPy's memory. Warp's is `watch.bytes`, all taken at the start.
    watched.seconds_a_step(), plain.seconds_a_step()
    before = tracemalloc.get_traced_memory()[0]
    watched.seconds_a_step(filling), plain.seconds_a_step(filling)
    growth = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    rounds = [(plain.seconds_a_step(), watched.seconds_a_step()) for _ in range(ROUNDS)]
    ratios = [ours / theirs for theirs, ours in rounds]
    ratio, alone = statistics.median(ratios), statistics.median(theirs for theirs, _ in rounds)
    is_same = np.array_equal(plain.state.joint_q.numpy(), watched.state.joint_q.numpy())
    print(f"Watching a captured loop of {WORLDS:,} arms (goal: {GOAL:g} times or less, and no growth in memory)")
    print(
        f"  a step  {1000 * alone:.1f} ms by itself, {ratio:.3f} times that watched "
        f"({min(ratios):.2f} to {max(ratios):.2f} by round)"
    )
    print(
        f"  memory  {watched.watch.bytes / 2**20:.0f} MB for {watched.watch.steps} steps, "
        f"and {growth} bytes more after {2 * filling} steps"
    )
    print(
        f"  results are {'the same' if is_same else 'NOT the same'}, and the watch says {watched.watch.health.status!r}"
    )
    return ratio <= GOAL and growth < 2 * filling and is_same and watched.watch.health.ok
