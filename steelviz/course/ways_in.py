"""Where a reader starts: on a short path, or from a symptom."""

from dataclasses import dataclass

from steelviz_solver.health.registry import SYMPTOMS


@dataclass(frozen=True)
class ReadingPath:
    name: str
    purpose: str
    lessons: tuple[int, ...]


PATHS = (
    ReadingPath("Contacts", "for things that fly apart, sink or pass through", (2, 18, 15, 22, 23, 58, 44)),
    ReadingPath("Manipulation", "for an arm that has to pick a part up", (7, 30, 54, 10, 11, 56, 59)),
    ReadingPath("Locomotion and training", "for a legged robot in many worlds", (53, 60, 62, 61, 63, 66, 67)),
)

# For the symptoms that the doctor has no check for, and so no lesson.
_FIRST_LESSONS = {
    "wrong_friction": 9,
    "wrong_bounce": 12,
    "wrong_shape": 4,
    "wrong_force": 21,
    "wrong_motion": 2,
    "poor_tracking": 30,
    "not_repeatable": 41,
    "slow": 46,
}

# What people type into a search box, for each symptom.
USERS_WORDS = {
    "start_overlap": "spawn inside, initial penetration, overlap at reset, interpenetrate, stuck in the floor",
    "ejection": "explode, launched, pop out, shoot into the air, thrown, fly away, jump at the start, catapult, burst",
    "sinking": "sink into the floor, sink into the ground, penetrate, squashed, stack collapses, mushy, clip into",
    "jitter": "shake, shaky, jittery, vibrate, tremble, wobble, twitch, buzz, chatter, never settle, unstable stack",
    "creep": "drift, slowly slide, slide down a slope, crawl, feet drift, will not stay put",
    "tunnelling": "tunneling, go through a wall, pass through, bullet, missed collision, continuous collision, ccd",
    "energy_gain": "gain energy, bounce higher and higher, swing grows, speed up by itself, energy not conserved",
    "dropped_rows": "buffer overflow, too many contacts, missing contacts, constraint capacity, njmax, nconmax",
    "bad_inertia": "wrong inertia, zero mass, inertia tensor, spin too easily, tiny link, wrong mass",
    "joint_limit": "exceed joint limits, out of range, knee bends backwards, hyperextend, limit violated",
    "ignored": "limits ignored, tendon ignored, frictionloss, no effect, urdf goes limp, file imported wrong",
    "escaped": "fall through the floor, fall through the ground, fall for ever, disappear, vanish, no collider",
    "joint_separation": "joint separates, joint breaks, closed loop opens, chain pulls apart, four bar, links detach",
    "runaway": "huge velocity, diverge, spin out of control, unstable spring, go crazy",
    "non_finite": "nan, inf, infinite, blow up, nan observations, nan reward",
    "saturation": "cannot lift, torque limit, effort limit, not enough torque, motor saturates, weak actuator",
    "ringing": "oscillate, overshoot, underdamped, pd gains, servo swings",
    "tracking": "droop, sag, steady state error, does not reach the target, cannot stand, fall over, too soft",
    "slip": "gripper drops, grasp fails, fall out of the gripper, fingers lose, cannot pick up, wheel slips",
    "frozen": "freeze, stuck, stop rolling, hang in mid air, fall asleep too early",
    "never_sleeps": "stay awake, will not sleep, sleeping does not work",
    "penetration": "cloth clips, cloth goes through, fabric penetrates, cloth pokes through",
    "leak": "water leaks, fluid escapes, particles through the cup, water goes through",
    "stretch": "stretchy cloth, fabric too elastic, rubbery towel",
    "wrong_friction": "slippery, too sticky, like ice, friction has no effect, slide too far, friction coefficient",
    "wrong_bounce": "does not bounce, too bouncy, no bounce, dead ball, elastic collision",
    "wrong_shape": "float above, hover, invisible wall, convex hull, concave, cannot go into the bowl, hole is closed",
    "wrong_force": "force sensor, noisy contact force, force spikes, force is zero, wrong weight",
    "wrong_motion": "inaccurate, unrealistic, wrong trajectory, slow motion, lose energy",
    "poor_tracking": "lag, sluggish, delayed, does not follow the trajectory, tracking error",
    "not_repeatable": "nondeterministic, not reproducible, different results, different every time, same seed",
    "slow": "low fps, performance, make it faster, takes too long, throughput, steps per second",
}


def first_lesson(symptom: str) -> int:
    """The number of the lesson to read first."""
    return SYMPTOMS[symptom].lesson if symptom in SYMPTOMS else _FIRST_LESSONS[symptom]
