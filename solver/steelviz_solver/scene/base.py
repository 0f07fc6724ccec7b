"""The state that the parts of `Scene` share."""

from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents


class SceneBase:
    settings: Settings
    _contents: Contents


def contents_of(scene: SceneBase) -> Contents:
    return scene._contents
