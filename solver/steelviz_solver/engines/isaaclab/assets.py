"""Finding a task's robots and objects, and reading the properties that it gives their bodies and shapes."""

import math
from collections.abc import Iterator
from typing import Any, get_args

from steelviz_solver.engines.isaaclab.actuators import read_actuators
from steelviz_solver.engines.isaaclab.section import Section, is_config
from steelviz_solver.engines.physx.unread import FROM_THE_SCENE, UNREAD
from steelviz_solver.settings import Settings
from steelviz_solver.settings.isaaclab.task import Asset, BodyKey
from steelviz_solver.settings.to_isaaclab.config import USUAL_ROBOT
from steelviz_solver.translation.shared_rules import PAIR_GAP, PER_AXIS, unless_endless

PROPS = ("articulation_props", "rigid_props", "collision_props")
OF_PHYSX = ("solver_position_iteration_count", "solver_velocity_iteration_count", "sleep_threshold")
_BODY_KEYS: tuple[BodyKey, ...] = get_args(BodyKey)
_DEEPEST = 4  # A collection's objects, at scene/NAME/rigid_objects/NAME.
_OF_THE_SPAWNER = ("mass_props", "physics_material", "joint_drive_props", "fix_root_link", "assets_cfg")
_OF_THE_SPAWNER_TOO = ("fixed_tendons_props", "spatial_tendons_props", "deformable_props")
_ONLY_FREE_BODIES = "Steel damps only free bodies and floating bases, and PhysX every body."
_NO_WEIGHTLESS_BODIES = "Newton reads this for a whole scene only, so in the task too the asset has its weight."


class AssetReader:
    """Its properties come in fragments: one, a list of them, or such lists by patterns of paths.

    Attributes:
        fragments: The first that has a key counts: its articulation's before its links', and later before earlier.
    """

    def __init__(self, section: Section, *, is_bare: bool = False) -> None:
        """A bare one is only the properties, with no `spawn` around them."""
        self._section, self._spawn = section, section if is_bare else section.section("spawn")
        self.asset = USUAL_ROBOT if is_bare else Asset(path=tuple(map(str, section.path)))
        self.is_robot = is_bare or "actuators" in section.fields
        self.fragments = [fragment for name in PROPS for fragment in reversed(list(self._fragments_under(name)))]
        self._is_bare = is_bare

    def having(self, name: str) -> Section | None:
        return next((fragment for fragment in self.fragments if name in fragment), None)

    def read(self, engine: str, *, is_first: bool) -> Asset:
        """The first asset's values become the settings of the whole scene, and the others' stay their own."""
        fields: dict[str, Any] = {"follows": [], "overrides": {}, "rigid_props": self._place_of_rigid_props()}
        for key in _BODY_KEYS:
            self._read_body_key(key, fields, engine, is_first=is_first)
        self._read_shapes(fields, engine, is_first=is_first)
        self._read_switches(fields, engine)
        if not self._is_bare:
            fields["actuators"] = read_actuators(self._section.section("actuators"), self.asset.name)
            for name in (*_OF_THE_SPAWNER, *_OF_THE_SPAWNER_TOO):
                if self._spawn.get(name) is not False:
                    self._spawn.lose(name, FROM_THE_SCENE, matters=self.is_robot)
        return Asset(path=self.asset.path, **fields)

    def lose_the_rest(self, engine: str) -> None:
        for fragment in self.fragments:
            for name in fragment.rest():
                if name in _BODY_KEYS or (name in OF_PHYSX and engine == "physx"):
                    fragment.lose(name, "The asset has this key twice, and the other one counts.", matters=False)
                elif engine != "physx" and (name in OF_PHYSX or UNREAD.get(name, (None,))[0] is Ellipsis):
                    fragment.lose(name, f"Only PhysX reads it, and the task runs on {engine}.", matters=False)
                elif name not in UNREAD:
                    fragment.lose(name, FROM_THE_SCENE, matters=self.is_robot)
            fragment.lose_the_rest(UNREAD, matters=self.is_robot)

    def _fragments_under(self, name: str) -> Iterator[Section]:
        def listed(value: Any, path: tuple[str | int, ...]) -> Iterator[Section]:
            items = enumerate(value) if isinstance(value, list | tuple) else [(None, value)]
            return (Section(each, path if at is None else (*path, at), self._spawn.report) for at, each in items)

        self._spawn.pass_over(name)
        for fragment in listed(self._spawn.fields[name], (*self._spawn.path, name)) if name in self._spawn else ():
            if patterns := [key for key in fragment.fields if not key.isidentifier()]:
                for pattern in patterns:
                    yield from listed(fragment.fields[pattern], (*fragment.path, pattern))
            else:
                yield fragment

    def _place_of_rigid_props(self) -> tuple[str | int, ...] | None:
        depth = len(self._spawn.path)
        rigid = [each for each in self.fragments if each.path[depth] == "rigid_props"]
        return next((each.path[depth:] for each in rigid if each.fields.keys() & _BODY_KEYS), () if rigid else None)

    def _limits_of(self, fragment: Section, others: str | None = None) -> str | None:
        pattern = next(iter(fragment.path[len(self._spawn.path) + 1 :]), 0)
        is_for_some = isinstance(pattern, str) and pattern not in ("/.*", "(/.*)?", ".*", "")
        return "The task gives it to some of the asset's parts, and here all get it." if is_for_some else others

    def _carry_own(self, fragment: Section, name: str, field: str, value: Any, how: str, limits: str | None) -> None:
        fragment.carry(name, {f"isaaclab/{self.asset.name}/{field}": value}, how, self._limits_of(fragment, limits))

    def _read_body_key(self, key: BodyKey, fields: dict[str, Any], engine: str, *, is_first: bool) -> None:
        if (fragment := self.having(key)) is None:
            return
        value, how, limits = fragment.number(key), "the same value", None
        if key.startswith("max_"):
            if value == 0:
                fragment.lose(key, "Steel reads a bound of zero as no bound.", matters=engine == "physx")
                return
            value = unless_endless(value)
        if key == "max_angular_velocity":
            value, how = math.radians(value), "in radians a second"
        if engine != "steel" and key != "max_depenetration_velocity" and 0 < value < math.inf:
            limits = PER_AXIS if key.startswith("max_") else _ONLY_FREE_BODIES
        shared = fragment.report.values
        if is_first or shared.get(key) == value:
            fields["follows"].append(key)
            fragment.carry(key, {key: value}, how, self._limits_of(fragment, limits))
        else:
            fields["overrides"][key] = Settings.declaration(key).to_json(min(value, 1e6) if "damp" in key else value)
            self._carry_own(fragment, key, key, fields["overrides"][key], how, limits)

    def _read_shapes(self, fields: dict[str, Any], engine: str, *, is_first: bool) -> None:
        """Newton prefers its own keys, and takes PhysX's offsets as a gap only if both are given."""
        for name in ("contact_margin",) * (engine != "physx") + ("rest_offset",):
            if "margin" not in fields and (fragment := self.having(name)):
                if (margin := fragment.number(name, least=-math.inf)) < 0:
                    fragment.lose(name, "A scene's shapes have no margin below zero.")
                else:
                    fields["margin"] = margin
                    self._carry_own(fragment, name, "margin", margin, "the same value", None)
        if engine != "physx" and (fragment := self.having("contact_gap")):
            fields["contact_gap"] = fragment.number("contact_gap")
            self._carry_own(fragment, "contact_gap", "contact_gap", fields["contact_gap"], "the same value", None)
        elif (fragment := self.having("contact_offset")) and (engine == "physx" or self.having("rest_offset")):
            rest = (self.having("rest_offset") or fragment).number("rest_offset", 0, least=-math.inf)
            gap, limits = max(0, fragment.number("contact_offset") - rest), PAIR_GAP if engine == "physx" else None
            if is_first and engine == "physx":
                fields["follows"].append("contact_gap")
                fragment.carry("contact_offset", {"contact_gap": gap}, "less rest_offset", limits)
            else:
                fields["contact_gap"] = gap
                self._carry_own(fragment, "contact_offset", "contact_gap", gap, "less rest_offset", limits)
        self._lose_unread(("contact_margin", "rest_offset", "contact_gap", "contact_offset"), engine)

    def _read_switches(self, fields: dict[str, Any], engine: str) -> None:
        for name in ("self_collision_enabled",) * (engine != "physx") + ("enabled_self_collisions",):
            if "self_collisions" not in fields and (fragment := self.having(name)):
                fields["self_collisions"] = fragment.switch(name)
                self._carry_own(fragment, name, "self_collisions", fragment.switch(name), "the same value", None)
        if fragment := self.having("disable_gravity"):
            if not fragment.switch("disable_gravity"):
                fragment.carry("disable_gravity", {}, "Steel does the same, and needs no key")
            elif engine == "physx":
                fields["gravcomp"] = 1.0
                self._carry_own(fragment, "disable_gravity", "gravcomp", 1.0, "all its weight is taken off", None)
            else:
                fragment.lose("disable_gravity", _NO_WEIGHTLESS_BODIES, matters=self.is_robot)
        if engine == "mujoco_warp" and (fragment := self.having("gravcomp")):
            fields["gravcomp"] = fragment.number("gravcomp", least=-math.inf)
            self._carry_own(fragment, "gravcomp", "gravcomp", fields["gravcomp"], "the same value", None)
        self._lose_unread(("self_collision_enabled", "enabled_self_collisions", "gravcomp"), engine)

    def _lose_unread(self, names: tuple[str, ...], engine: str) -> None:
        for fragment in self.fragments:
            for name in (name for name in fragment.rest() if name in names):
                fragment.lose(name, f"On {engine}, the task does not use it either.", matters=False)


def assets_in(root: Section) -> list[AssetReader]:
    """Robots come first, and first among them the one that is called that."""
    found = [AssetReader(root, is_bare=True)] if any(name in root for name in PROPS) else []
    found += map(AssetReader, _sections_of_assets(root))
    return sorted(found, key=lambda each: (not each.is_robot, each.asset.name != "robot"))


def _sections_of_assets(section: Section) -> Iterator[Section]:
    for name in section if len(section.path) < _DEEPEST else ():
        if name != "sim" and is_config(section.fields[name]):
            inner = Section(section.fields[name], (*section.path, name), section.report)
            if "spawn" in inner or "actuators" in inner:
                yield inner
            else:
                yield from _sections_of_assets(inner)
