"""The state that the parts of `Scene` share."""

from steelviz_solver.scene.contents import Contents
from steelviz_solver.settings import Settings


class SceneBase:
    settings: Settings
    _contents: Contents


def contents_of(scene: SceneBase) -> Contents:
    return scene._contents
