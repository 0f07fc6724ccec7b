"""Jolt's `PhysicsSettings`, and the `BodyCreationSettings` that are tuned along with them."""

import math
from typing import ClassVar, Literal

from steelviz_solver.settings.declaration import Idle, setting
from steelviz_solver.settings.keys.idle import off, unless
from steelviz_solver.translation.translated_settings import TranslatedSettings

_NO_SLEEP = (off("mAllowSleeping"),)
_NO_CAST = (unless("mMotionQuality", "linearcast"),)
_NO_CACHE = (off("mUseBodyPairContactCache"),)
_NO_CORRECTION = (Idle("mNumPositionSteps is 0", lambda settings: settings.mNumPositionSteps == 0),)
_NO_LISTENERS = (Idle("a scene has no step listeners", lambda _: True),)
_NO_MESHES = (Idle("only convex shapes are run on Jolt", lambda _: True),)
_COSINE = {"unit": "1", "within": (-1.0, 1.0), "slider": (0.9, 1.0)}
_AREA = {"unit": "m²", "within": (0.0, 1e6), "slider": (1e-9, 0.01)}


class JoltSettings(TranslatedSettings):
    engine: ClassVar[str] = "jolt"
    title: ClassVar[str] = "Jolt"
    unavailable = {
        "mDeterministicSimulation": "Jolt's WebAssembly build does not expose it.",
        "mManifoldToleranceSq": "Jolt now takes its square root, as mManifoldTolerance.",
    }

    mNumVelocitySteps: int = setting(
        10, unit="1", within=(1, 255), slider=(1, 100),
        means="Gauss-Seidel sweeps over the velocities in each step. Friction needs at least two.",
        too_low="Stacks sink and slip.", too_high="Each step costs more.",
    )  # fmt: skip
    mNumPositionSteps: int = setting(
        2, unit="1", within=(0, 255), slider=(0, 16), lesson=47,
        means="Sweeps that move overlapping bodies apart, without giving them any speed.",
        too_low="Overlaps linger, and joints drift apart.", too_high="Each step costs more.",
    )  # fmt: skip
    mBaumgarte: float = setting(
        0.2, unit="1", within=(0.0, 1.0), idle=_NO_CORRECTION, lesson=47,
        means="Share of an overlap that one position sweep removes.",
        too_low="Bodies stay sunk into each other.", too_high="Corrections overshoot, and piles tremble.",
    )  # fmt: skip
    mPenetrationSlop: float = setting(
        0.02, unit="m", within=(0.0, 1e6), slider=(0.0, 0.04), lesson=48,
        means="Overlap that is left alone.",
        too_low="Resting contacts are corrected at every step.", too_high="Bodies rest visibly inside each other.",
    )  # fmt: skip
    mMaxPenetrationDistance: float = setting(
        0.2, unit="m", within=(0.0, 1e12), slider=(0.0005, 0.5), idle=_NO_CORRECTION, lesson=49,
        means="Most overlap that one position sweep takes into account.",
        too_low="Overlaps linger.", too_high="Bodies jump out of a deep overlap within a few steps.",
    )  # fmt: skip
    mSpeculativeContactDistance: float = setting(
        0.02, unit="m", within=(0.0, 1e7), slider=(0.001, 0.5),
        means="How far apart two shapes can be and still get a contact.",
        too_low="Fast bodies sink in before a contact is found.", too_high="Bodies hit edges that they only pass.",
    )  # fmt: skip
    mMinVelocityForRestitution: float = setting(
        1.0, unit="m/s", within=(0.0, 1e6), slider=(0.01, 5.0), needs="restitution",
        means="Least closing speed at which a contact bounces.",
        too_low="Bouncy bodies never come to rest.", too_high="Slow impacts land dead.",
    )  # fmt: skip
    mConstraintWarmStart: bool = setting(
        True,
        means="Starts each step's solve from the impulses of the step before.",
        too_low="A stack needs more sweeps to carry its weight.", too_high="A load that has gone lingers for a moment.",
    )  # fmt: skip
    mContactPointPreserveLambdaMaxDistSq: float = setting(
        1e-4, **_AREA, idle=(off("mConstraintWarmStart"),),
        means="Square of how far a contact point may move and keep its impulse for the warm start.",
        too_low="Sliding contacts lose their warm start.", too_high="A point starts from its neighbour's impulse.",
    )  # fmt: skip
    mAllowSleeping: bool = setting(
        True,
        means="Lets groups of bodies that have been quiet for a while freeze.",
        too_low="Resting bodies cost as much as moving ones.", too_high="Slow bodies can freeze while moving.",
    )  # fmt: skip
    mTimeBeforeSleep: float = setting(
        0.5, unit="s", within=(1e-9, 1e6), slider=(0.02, 5.0), idle=_NO_SLEEP,
        means="How long a group must stay quiet before it sleeps.",
        too_low="A body freezes at the turning point of a swing.", too_high="Resting bodies stay awake for longer.",
    )  # fmt: skip
    mPointVelocitySleepThreshold: float = setting(
        0.03, unit="m/s", within=(1e-9, 1e6), slider=(0.001, 1.0), idle=_NO_SLEEP,
        means="Speed of points on a body's bounding box below which it counts as quiet.",
        too_low="A trembling pile never sleeps.", too_high="A body that is still sliding freezes.",
    )  # fmt: skip
    mLinearCastThreshold: float = setting(
        0.75, unit="1", within=(0.0, 1e6), slider=(0.05, 2.0), idle=_NO_CAST,
        means="Share of its inner radius that a body must travel in a step for its path to be swept.",
        too_low="Slow bodies pay for a sweep.", too_high="Fast bodies pass through thin ones.",
    )  # fmt: skip
    mLinearCastMaxPenetration: float = setting(
        0.25, unit="1", within=(0.0, 1e6), slider=(0.01, 1.0), idle=_NO_CAST,
        means="Share of its inner radius by which a swept body may enter another.",
        too_low="Swept bodies stop at the slightest graze.", too_high="Swept bodies end their step deep inside.",
    )  # fmt: skip
    mUseManifoldReduction: bool = setting(
        True,
        means="Merges the contact patches of a pair that point the same way.",
        too_low="Bodies of many parts take more constraints.", too_high="A merged patch counts as one part's.",
    )  # fmt: skip
    mContactNormalCosMaxDeltaRotation: float = setting(
        math.cos(math.radians(5)), **_COSINE, idle=(off("mUseManifoldReduction"),),
        means="Cosine of the largest angle between two patches that are merged.",
        too_low="Distinct faces are taken for one.", too_high="Hardly any patches are merged.",
    )  # fmt: skip
    mManifoldTolerance: float = setting(
        1e-3, unit="m", within=(0.0, 1e6), slider=(1e-5, 0.05),
        means="How far from the contact plane a point may lie and belong to the patch.",
        too_low="A face that is slightly tilted rests on fewer points.", too_high="Patches take in distant points.",
    )  # fmt: skip
    mUseBodyPairContactCache: bool = setting(
        True,
        means="Keeps a pair's contact points while its two bodies hardly move against each other.",
        too_low="Every step finds every contact anew.", too_high="Contact points lag slightly behind slow motion.",
    )  # fmt: skip
    mBodyPairCacheMaxDeltaPositionSq: float = setting(
        1e-6, **_AREA, idle=_NO_CACHE,
        means="Square of how far a pair may shift and keep its contact points.",
        too_low="The cache saves no time.", too_high="Bodies are held by points where they no longer touch.",
    )  # fmt: skip
    mBodyPairCacheCosMaxDeltaRotationDiv2: float = setting(
        math.cos(math.radians(1)), **_COSINE, idle=_NO_CACHE,
        means="Cosine of half the angle by which a pair may turn and keep its contact points.",
        too_low="A tipping body is held by stale points.", too_high="The cache saves no time.",
    )  # fmt: skip
    mCheckActiveEdges: bool = setting(
        True, idle=_NO_MESHES,
        means="Passes over the inner edges of a triangle mesh.",
        too_low="Sliding bodies catch on inner edges.", too_high="Each contact with a mesh costs a little more.",
    )  # fmt: skip
    mInternalEdgeRemovalVertexToleranceSq: float = setting(
        1e-8, **_AREA, idle=(off("mEnhancedInternalEdgeRemoval"),),
        means="Square of the distance within which two corners count as one, when inner edges are removed.",
        too_low="Sliding bodies catch on seams.", too_high="Real edges are removed.",
    )  # fmt: skip
    mUseLargeIslandSplitter: bool = setting(
        True,
        means="Sorts the constraints of a large group into batches for several threads, which changes their order.",
        too_low="A large pile is solved by one thread.", too_high="Large piles pay for the sorting.",
    )  # fmt: skip
    mMaxInFlightBodyPairs: int = setting(
        16384, unit="pairs", within=(64, 262_144), slider=(64, 65_536),
        means="Length of the queue between the broad and the narrow phase.",
        too_low="Threads share the narrow phase less evenly.", too_high="The queue takes more memory.",
    )  # fmt: skip
    mStepListenersBatchSize: int = setting(
        8, unit="1", within=(1, 4096), slider=(1, 64), idle=_NO_LISTENERS,
        means="Step listeners that are called in one batch.",
        too_low="Threads wait for each other more often.", too_high="Listeners are shared unevenly among threads.",
    )  # fmt: skip
    mStepListenerBatchesPerJob: int = setting(
        1, unit="1", within=(1, 2**31 - 1), slider=(1, 64), idle=_NO_LISTENERS,
        means="Batches of step listeners for which another job is started.",
        too_low="Few listeners start many jobs.", too_high="One thread calls all listeners.",
    )  # fmt: skip
    mMotionQuality: Literal["discrete", "linearcast"] = setting(
        "discrete", target="body",
        means="'linearcast' sweeps a fast body along its path, so that it cannot pass through a thin one.",
    )  # fmt: skip
    mLinearDamping: float = setting(
        0.05, unit="1/s", within=(0.0, 1e6), slider=(0.0, 2.0), target="body", lesson=47,
        means="Rate at which each body loses speed. Jolt's default is not zero.",
        too_low="Only contact slows a body.", too_high="Bodies fall as if through syrup.",
    )  # fmt: skip
    mAngularDamping: float = setting(
        0.05, unit="1/s", within=(0.0, 1e6), slider=(0.0, 2.0), target="body",
        means="Rate at which each body loses spin.",
        too_low="Balls roll for ever.", too_high="Bodies topple in slow motion.",
    )  # fmt: skip
    mMaxLinearVelocity: float = setting(
        500.0, unit="m/s", within=(1e-9, 1e9), slider=(0.1, 1000.0), target="body",
        means="Bound on a body's speed.",
        too_low="Thrown bodies move in slow motion.", too_high="Nothing holds back a body that a fault has launched.",
    )  # fmt: skip
    mMaxAngularVelocity: float = setting(
        15 * math.pi, unit="rad/s", within=(1e-9, 1e9), slider=(0.5, 500.0), target="body",
        means="Bound on a body's spin.",
        too_low="Small wheels and balls skid.", too_high="A thin body can turn too far in one step.",
    )  # fmt: skip
    mApplyGyroscopicForce: bool = setting(
        False, target="body",
        means="Lets a spinning body precess and tumble.",
        too_low="A free body keeps its spin, and not its angular momentum.", too_high="Each body costs a little more.",
    )  # fmt: skip
    mEnhancedInternalEdgeRemoval: bool = setting(
        False, target="body",
        means="Looks harder for contacts with the seams between the parts of a body, and removes them.",
        too_low="Sliding bodies can catch on seams.", too_high="Each contact costs more.",
    )  # fmt: skip

    @property
    def enable_sleeping(self) -> bool:
        return self.mAllowSleeping
