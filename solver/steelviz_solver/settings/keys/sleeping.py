"""Putting bodies at rest to sleep."""

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import relative_to, setting
from steelviz_solver.settings.keys.idle import NO_SLEEP


class SleepKeys(BaseSettings):
    enable_sleeping: bool = setting(
        False, lesson=37,
        means="Freezes groups of touching, supported bodies that have been quiet for a while.",
        too_low="Resting bodies cost as much as moving ones, and may go on trembling.",
        too_high="Slow bodies can freeze while moving. Rules out warm start and velocity iterations.",
    )  # fmt: skip
    sleep_linear_threshold: float = setting(
        0.05, unit="m/s", within=(1e-9, 1e6), slider=(0.001, 1.0), idle=NO_SLEEP, lesson=38,
        means="Speed below which a body counts as quiet.",
        too_low="A trembling pile never sleeps.",
        too_high="A body that is still sliding or rolling freezes.",
    )  # fmt: skip
    sleep_linear_threshold_relative: float = relative_to("sleep_linear_threshold", unit="1/s", idle=NO_SLEEP)
    sleep_angular_threshold: float = setting(
        0.15, unit="rad/s", within=(1e-9, 1e6), slider=(0.01, 5.0), idle=NO_SLEEP, lesson=38,
        means="Spin below which a body counts as quiet.",
        too_low="A rocking pile never sleeps.",
        too_high="A body that is slowly tipping over freezes at an angle.",
    )  # fmt: skip
    sleep_quiet_time: float = setting(
        0.5, unit="s", within=(1e-9, 1e6), slider=(0.02, 5.0), idle=NO_SLEEP, lesson=37,
        means="How long a group must stay quiet before it sleeps.",
        too_low="A body freezes at the turning point of a swing or a rock.",
        too_high="Resting bodies stay awake, and cost, for longer.",
    )  # fmt: skip
    sleep_skip_constraints: bool = setting(
        True, idle=NO_SLEEP, lesson=37,
        means="Skips the rows and the dynamics of sleeping bodies.",
        too_low="Sleeping freezes bodies but saves no time.",
        too_high="A sleeper's contact forces are those from before it slept.",
    )  # fmt: skip
