"""Rapier's hooks, for the pairs of colliders that must not meet or that have a friction of their own."""

import itertools
from typing import Any

import rapier3d as rapier

from steelviz_solver.engines.common.model import RigidModel


class Hooks:
    def __init__(self, model: RigidModel) -> None:
        rules = self._rules = model.pairs
        bodies, geoms = set(itertools.chain(*rules.bodies_apart)), [each.geom for each in model.colliders]
        self._filtered = {number for number, owner in enumerate(rules.owners) if owner in bodies}
        self._filtered.update(*rules.colliders_apart)
        self._governing = {number for number, geom in enumerate(geoms) if geom.priority or geom.frictionless}
        self._governing.update(*rules.listed)

    def wanted_by(self, collider: int) -> Any:
        """A call into Python is slow, so only the colliders that need one ask for it."""
        hooks = rapier.ActiveHooks.FILTER_CONTACT_PAIRS if collider in self._filtered else rapier.ActiveHooks.empty()
        return hooks | rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS if collider in self._governing else hooks

    def filter_contact_pair(self, context: Any) -> Any:
        return rapier.SolverFlags.COMPUTE_IMPULSES if self._rules.may_meet(*_numbers(context)) else None

    def modify_solver_contacts(self, context: Any) -> None:
        if (friction := self._rules.friction(*_numbers(context))) is not None:
            context.friction = friction


def _numbers(context: Any) -> tuple[int, int]:
    return context.colliders[context.collider1].user_data, context.colliders[context.collider2].user_data
