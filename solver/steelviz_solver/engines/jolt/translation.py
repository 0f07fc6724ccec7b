"""Steel and Jolt. Jolt ends an overlap by moving bodies and Steel by speeding them up, so the two only come near."""

import math

from steelviz_solver.engines.jolt.settings import JoltSettings
from steelviz_solver.settings import Settings
from steelviz_solver.translation.rules import Dialect, Direction, Rule
from steelviz_solver.translation.shared_rules import (
    ENDLESS,
    MATCHING,
    NO_CCD,
    PAIR_GAP,
    PER_AXIS,
    SHARED,
    SWEEPS,
    always,
    because,
    bound_from_steel,
    bound_to_steel,
    damping,
    only,
    require,
    same,
    scaled,
    unless_endless,
    warm_start_to_steel,
)

_POSITION_STEPS = JoltSettings.declaration("mNumPositionSteps").default
_MOST_SWEEPS = 255
_NO_SPEED = "Jolt moves bodies apart without giving them speed, so it throws nothing where Steel does."
_SLEEP_TEST = "Steel tests the speed of a body's centre, and Jolt the travel of points on its bounding box."


def _share(steel: Settings) -> float:
    """What each position sweep must remove of an overlap, so that together they remove Steel's share."""
    return float(1 - (1 - steel.baumgarte) ** (1 / _POSITION_STEPS))


def _distance(steel: Settings) -> tuple[float]:
    if steel.max_depenetration_velocity == math.inf:
        return (ENDLESS,)
    require(_share(steel) > 0, "With a baumgarte of 0 there is no push to cap.")
    return (min(ENDLESS, steel.max_depenetration_velocity * steel.dt / (_share(steel) * _POSITION_STEPS)),)


def _cap(jolt: JoltSettings) -> tuple[float]:
    require(jolt.mBaumgarte * jolt.mNumPositionSteps > 0, "These settings correct no overlap, so there is no cap.")
    speed = unless_endless(jolt.mMaxPenetrationDistance) * jolt.mBaumgarte * jolt.mNumPositionSteps / jolt.dt
    return (unless_endless(speed),)


_FROM_STEEL = (
    *SHARED,
    Rule(
        ("baumgarte",),
        ("mBaumgarte", "mPenetrationSlop"),
        lambda steel: (_share(steel), 0.0),
        "1 − √(1 − baumgarte), so that Jolt's two position sweeps together remove the same share, and no slop",
        _NO_SPEED,
        is_contact_model=True,
    ),
    Rule(
        ("max_depenetration_velocity",),
        ("mMaxPenetrationDistance",),
        _distance,
        "cap × dt / (mBaumgarte × mNumPositionSteps), and 1e9 for unbounded",
        f"{_NO_SPEED} The speed is that of a single contact, and a stack opens more slowly.",
        is_contact_model=True,
    ),
    Rule(
        ("iterations",),
        ("mNumVelocitySteps",),
        lambda steel: (min(steel.iterations, _MOST_SWEEPS),),
        f"as many sweeps, up to {_MOST_SWEEPS}",
        SWEEPS,
        is_contact_model=True,
    ),
    same("contact_warmstart", "mConstraintWarmStart", MATCHING, is_contact_model=True),
    only("contact_regularization", 0.0, "Jolt's contacts are rigid."),
    scaled("contact_gap", "mSpeculativeContactDistance", 2, "twice the gap, as a pair adds its two", PAIR_GAP),
    same("restitution_velocity_threshold", "mMinVelocityForRestitution"),
    damping("linear_damping", "mLinearDamping"),
    damping("angular_damping", "mAngularDamping"),
    bound_from_steel("max_linear_velocity", "mMaxLinearVelocity", PER_AXIS),
    bound_from_steel("max_angular_velocity", "mMaxAngularVelocity", PER_AXIS),
    same("enable_sleeping", "mAllowSleeping"),
    same("sleep_quiet_time", "mTimeBeforeSleep"),
    same("sleep_linear_threshold", "mPointVelocitySleepThreshold", _SLEEP_TEST),
    only("enable_joint_limits", True, "Jolt always enforces a joint's limits."),
    always("mApplyGyroscopicForce", True, "Steel always applies gyroscopic forces"),
)

_TO_STEEL = (
    *SHARED,
    Rule(
        ("mBaumgarte", "mNumPositionSteps"),
        ("baumgarte",),
        lambda jolt: (1 - (1 - jolt.mBaumgarte) ** jolt.mNumPositionSteps,),
        "1 − (1 − mBaumgarte) ^ mNumPositionSteps, the share that a whole step removes",
        _NO_SPEED,
    ),
    Rule(
        ("mMaxPenetrationDistance",),
        ("max_depenetration_velocity",),
        _cap,
        "mMaxPenetrationDistance × mBaumgarte × mNumPositionSteps / dt",
        _NO_SPEED,
    ),
    same("mNumVelocitySteps", "iterations", SWEEPS),
    warm_start_to_steel("mConstraintWarmStart", MATCHING),
    only("mPenetrationSlop", 0.0, "Steel leaves no overlap alone."),
    only("mApplyGyroscopicForce", True, "Steel always applies gyroscopic forces."),
    scaled("mSpeculativeContactDistance", "contact_gap", 0.5, "half, as a pair adds its two gaps", PAIR_GAP),
    same("mMinVelocityForRestitution", "restitution_velocity_threshold"),
    damping("mLinearDamping", "linear_damping"),
    damping("mAngularDamping", "angular_damping"),
    bound_to_steel("mMaxLinearVelocity", "max_linear_velocity", PER_AXIS),
    bound_to_steel("mMaxAngularVelocity", "max_angular_velocity", PER_AXIS),
    same("mAllowSleeping", "enable_sleeping"),
    same("mTimeBeforeSleep", "sleep_quiet_time"),
    same("mPointVelocitySleepThreshold", "sleep_linear_threshold", _SLEEP_TEST),
    always("enable_joint_limits", True, "Jolt always enforces a joint's limits"),
)

DIALECT = Dialect(
    JoltSettings,
    own_dt=1 / 60,
    from_steel=Direction(
        _FROM_STEEL,
        {
            "velocity_iterations": "Jolt's corrections add no speed, so there is none to take off.",
            "sleep_angular_threshold": "Jolt has one threshold, for points on a body, which covers its spin too.",
        },
    ),
    to_steel=Direction(
        _TO_STEEL,
        {
            **because(NO_CCD, "mMotionQuality", "mLinearCastThreshold", "mLinearCastMaxPenetration"),
            **because(
                "It tunes how Jolt keeps contacts from step to step, and Steel finds them anew.",
                *("mUseBodyPairContactCache", "mBodyPairCacheMaxDeltaPositionSq"),
                *("mBodyPairCacheCosMaxDeltaRotationDiv2", "mContactPointPreserveLambdaMaxDistSq"),
            ),
            **because(
                "It tunes how Jolt builds contact patches, which Steel has no setting for.",
                *("mUseManifoldReduction", "mContactNormalCosMaxDeltaRotation", "mManifoldTolerance"),
                *("mCheckActiveEdges", "mEnhancedInternalEdgeRemoval", "mInternalEdgeRemovalVertexToleranceSq"),
            ),
            **because(
                "It shares Jolt's work among threads.",
                *("mUseLargeIslandSplitter", "mMaxInFlightBodyPairs"),
                *("mStepListenersBatchSize", "mStepListenerBatchesPerJob"),
            ),
        },
    ),
)
