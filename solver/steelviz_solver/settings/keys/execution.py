"""How the work of a step is laid out on the device."""

from typing import Literal

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting
from steelviz_solver.settings.keys.idle import LOOPED_TREE, NO_PROPAGATION, PARALLEL_TREE, off, on, unless


class ExecutionKeys(BaseSettings):
    solve_mode: Literal["serial", "colored"] = setting(
        "serial", cuda_only=True,
        means="'serial' sweeps a world's rows one after another; 'colored' solves contacts that share no body "
        "side by side, which suits one large world.",
    )  # fmt: skip
    articulated_contact_response: Literal["immediate", "propagation"] = setting(
        "immediate",
        means="How a contact's impulse reaches the joints. 'immediate' works out each row's full response; "
        "'propagation' passes impulses through the tree after each sweep. Which is faster depends on the model.",
    )  # fmt: skip
    propagation_same_articulation_rows: bool = setting(
        False, needs="joints",
        means="Uses propagation also for contacts between two links of one articulation.",
        too_low="Self-contacts take full rows, which count against articulation_constraint_max.",
        too_high="Self-contacts count against propagation_constraint_max.",
    )  # fmt: skip
    propagation_cached_response: bool = setting(
        True, idle=NO_PROPAGATION, needs="joints",
        means="Works out the response of each touched link once a step, in place of a tree walk each sweep.",
        too_low="Every sweep walks every tree.",
        too_high="With few iterations, the set-up can cost more than the walks that it saves.",
    )  # fmt: skip
    propagation_cached_response_body_max: int = setting(
        8, unit="bodies", within=(1, 1024), slider=(1, 32),
        idle=(*NO_PROPAGATION, off("propagation_cached_response")), needs="joints",
        means="Most touched links in a world whose responses are cached.",
        too_low="Worlds with more links in contact fall back to the tree walk.",
        too_high="The cache takes more memory.",
    )  # fmt: skip
    propagation_color_order: Literal["contact", "longest_first"] = setting(
        "contact", cuda_only=True, idle=(unless("solve_mode", "colored"),),
        means="Order in which contacts are coloured. 'longest_first' can shorten a sweep, but some stacks then "
        "converge more slowly.",
    )  # fmt: skip
    deterministic: Literal["not_guaranteed", "run_to_run"] | None = setting(
        None, word="auto", lesson=41,
        means="'run_to_run' sorts contacts and rows, so that a GPU repeats a run bit for bit, as the CPU does "
        "without. 'auto' follows warp.config.deterministic, but sorts if scene.build() makes several worlds, "
        "or if there are enough to split over a CPU's cores.",
    )  # fmt: skip
    parallel_tree: bool = setting(
        False, cuda_only=True, idle=(LOOPED_TREE,), needs="robots that branch",
        means="Walks the branches of an articulation side by side.",
        too_low="A broad tree, such as a hand, is walked by one thread.",
        too_high="A narrow tree can get slower.",
    )  # fmt: skip
    reuse_kinematics: bool = setting(
        False, cuda_only=True, idle=(on("enable_sleeping"), on("enable_joint_velocity_limits"), PARALLEL_TREE),
        means="Carries the kinematics at the end of a step into the next.",
        too_low="Each step works its kinematics out again.",
        too_high="Your own loop must call notify_state_changed after it edits the state.",
    )  # fmt: skip
    use_parallel_streams: bool = setting(
        False, cuda_only=True, needs="joints",
        means="Gives articulations of each size a CUDA stream of their own. Results are the same.",
        too_low="Robots of different sizes wait for each other.",
        too_high="Gains nothing when all articulations are of one size.",
    )  # fmt: skip
    double_buffer: bool = setting(
        False, cuda_only=True,
        means="Keeps two sets of work buffers, and clears one while the other is used. Results are the same.",
        too_low="Each step waits for its buffers to be cleared.",
        too_high="Those buffers take twice the memory.",
    )  # fmt: skip
