"""What comes with the configuration of an Isaac Lab task."""

from typing import Annotated

from pydantic import WithJsonSchema

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting
from steelviz_solver.settings.isaaclab.task import NO_TASK, Task


class IsaacLabKeys(BaseSettings):
    isaaclab: Annotated[Task, WithJsonSchema({"type": "object"})] = setting(
        NO_TASK, target="steelviz", read="model",
        means="What an Isaac Lab task has besides the other settings: its actuators' gains, each asset's own "
        "properties, and its tick. Reading the task's env.yaml fills it in. With it, a run on the CPU goes without "
        "the options that need CUDA, and says so.",
        too_low="Joints keep the scene's own gains.",
        too_high="The task's gains replace those that scene.edit gave.",
    )  # fmt: skip
