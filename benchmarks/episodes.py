"""Newton's quadruped in many worlds, with a NumPy policy at 50 Hz and resets, as a training set-up has it."""

import functools
import gc
import time
import tracemalloc
from typing import Any

import newton
import newton.examples
import numpy as np
import warp as wp
from numpy.typing import NDArray

import steelviz as sv
from benchmarks.timing import seconds_by_round

WORLDS, DT, SUBSTEPS = 256, 1 / 200, 4
FIRST_ACTIONS, ACTIONS_A_ROUND, EPISODE = 50, 5, 100
LONG_STEPS, KEEP_EVERY, MOST_MEGABYTES = 10_000, 500, 100
SETTINGS: dict[str, Any] = {"dt": DT, "contact_gap": 0.01}
_WEIGHTS = np.random.default_rng(0).normal(0, 0.05, (24, 12)).astype(np.float32)
Floats = NDArray[np.float32]


def quadrupeds(worlds: int) -> sv.Scene:
    scene = sv.Scene(SETTINGS, worlds=worlds)
    scene.add_ground()
    urdf = newton.examples.get_asset("quadruped.urdf")
    scene.add_robot("dog", urdf, floating=True, pos=(0, 0, 0.75), kp=300, kd=5)
    return scene


def policy(positions: Floats, velocities: Floats) -> Floats:
    return np.asarray(0.05 + 0.2 * np.tanh(np.hstack([positions, 0.1 * velocities]) @ _WEIGHTS))


def is_over(action: int, worlds: int, episode: int) -> NDArray[np.bool_]:
    """The worlds' episodes are staggered, so that some end after nearly every action."""
    return np.asarray((action + np.arange(worlds)) % episode == 0)


class OurLoop:
    def __init__(self, scene: sv.Scene, episode: int, **options: Any) -> None:
        self.sim, self._episode, self._actions = scene.build(**options), episode, 0

    def act(self, actions: int) -> Floats:
        """Returns the joints' positions."""
        sim = self.sim
        for _ in range(actions):
            state = sim.state
            positions = state.joint_positions("all")
            sim.set_targets(policy(positions, state.joint_velocities("all")))
            sim.step(steps=SUBSTEPS)
            self._actions += 1
            sim.reset(world=is_over(self._actions, len(positions), self._episode))
        return sim.state.joint_positions("all")


class PlainLoop:
    """It records nothing, and has an action's steps in one graph. Without `contacts`, Newton sizes their buffer."""

    def __init__(self, scene: sv.Scene, episode: int, contacts: int | None = None) -> None:
        model = self._model = scene.to_builder().finalize()
        mode, self._episode, self._actions = wp.DeterministicMode.RUN_TO_RUN, episode, 0
        pipeline = newton.CollisionPipeline(model, rigid_contact_max=contacts, deterministic=mode)
        found = pipeline.contacts()
        self._solver = newton.solvers.SolverSteel(model, deterministic=mode)
        now, after, self._control = model.state(), model.state(), model.control()
        newton.eval_fk(model, model.joint_q, model.joint_qd, now)
        with wp.ScopedCapture() as capture:
            for _ in range(SUBSTEPS):
                pipeline.collide(now, found)
                self._solver.step(now, after, self._control, found, DT)
                now, after = after, now
        self._state, self._graph, self._kept = now, capture.graph, (pipeline, found, after)

    def act(self, actions: int) -> Floats:
        model, state = self._model, self._state
        for _ in range(actions):
            targets = self._rows(self._control.joint_target_q)
            targets[:, 7:] = policy(self._rows(state.joint_q)[:, 7:], self._rows(state.joint_qd)[:, 6:])
            self._control.joint_target_q.assign(targets.ravel())
            wp.capture_launch(self._graph)
            self._actions += 1
            if (done := is_over(self._actions, model.world_count, self._episode)).any():
                for name in ("joint_q", "joint_qd"):
                    rows = np.where(done[:, None], self._rows(getattr(model, name)), self._rows(getattr(state, name)))
                    getattr(state, name).assign(rows.ravel())
                newton.eval_fk(model, state.joint_q, state.joint_qd, state, mask=wp.array(done, dtype=wp.bool))
                self._solver.reset(state, world_mask=wp.array([*done, False], dtype=wp.bool))
        return self._rows(state.joint_q)[:, 7:]

    def _rows(self, array: Any) -> Floats:
        return np.array(array.numpy()).reshape(self._model.world_count, -1)


def measure() -> bool:
    return all([_speed(), _memory()])


def _speed() -> bool:
    scene = quadrupeds(WORLDS)
    ours = OurLoop(scene, EPISODE)
    positions = ours.act(FIRST_ACTIONS)
    plain, sized = PlainLoop(scene, EPISODE), PlainLoop(scene, EPISODE, ours.sim.settings.rigid_contact_max)
    for loop in (plain, sized):
        np.testing.assert_array_equal(loop.act(FIRST_ACTIONS), positions, err_msg="They do different things.")
    works = [functools.partial(loop.act, ACTIONS_A_ROUND) for loop in (plain, sized, ours)]
    rounds = np.array(seconds_by_round(*works, rounds=15, warm_up=False, clock=time.process_time))
    ratios = np.median(rounds / rounds[-1], axis=1)
    labels = ("plain Newton loop in a graph", "the same, with our contact buffer", "steelviz, keeping every step")
    print(f"Episodes: {WORLDS} quadrupeds, processor time for an action of {SUBSTEPS} steps and its resets")
    for label, seconds, ratio in zip(labels, np.median(rounds, axis=1), ratios, strict=True):
        print(f"  {label:34} {1000 * seconds / ACTIONS_A_ROUND:6.1f} ms   {ratio:.2f} times ours")
    print("  (goal: 1 or more for the first)")
    return bool(ratios[0] >= 1)


def _memory() -> bool:
    """Of Python and NumPy. Warp's buffers have a fixed size."""
    tracemalloc.start()
    ours, held = OurLoop(quadrupeds(WORLDS), EPISODE, keep_every=KEEP_EVERY), []
    for _ in range(4):
        ours.act(LONG_STEPS // SUBSTEPS // 4)
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0] / 2**20)
    tracemalloc.stop()
    print(f"  MB held after each quarter of {LONG_STEPS:,} steps, with keep_every={KEEP_EVERY}:", end=" ")
    print(", ".join(f"{each:.0f}" for each in held), f"(goal: under {MOST_MEGABYTES})")
    return held[-1] < MOST_MEGABYTES
