"""The built-in objects of `Scene.add_object`."""

import itertools
from collections.abc import Callable

from steelviz_solver.scene.solids import SolidMethods


def _cup(scene: SolidMethods) -> None:
    scene.add_open_cylinder("cup", radius=0.04, height=0.09, thickness=0.004, material="ceramic")


def _bin(scene: SolidMethods) -> None:
    scene.add_open_box("bin", size=(0.4, 0.3, 0.15), thickness=0.005, material="plastic")


def _peg(scene: SolidMethods) -> None:
    scene.add_cylinder("peg", radius=0.008, height=0.06, material="aluminium")


def _table(scene: SolidMethods) -> None:
    scene.add_box("top", size=(1.2, 0.8, 0.04), pos=(0, 0, 0.73), material="wood", static=True)
    for x, y in itertools.product((-0.55, 0.55), (-0.35, 0.35)):
        scene.add_box(f"leg {x} {y}", size=(0.05, 0.05, 0.71), pos=(x, y, 0.355), material="wood", static=True)


CARDS: dict[str, Callable[[SolidMethods], None]] = {"bin": _bin, "cup": _cup, "peg": _peg, "table": _table}
