"""The lengths of joints and fixed tendons, as sums over a scene's axes."""

from dataclasses import dataclass

import mujoco

from steelviz_solver.importers.mjcf.tree import Tree


@dataclass(frozen=True)
class Length:
    """`offset` plus the sum of the axes' positions times their `ratios`."""

    ratios: dict[str, float]
    offset: float = 0.0

    def __mul__(self, factor: float) -> "Length":
        return Length({axis: ratio * factor for axis, ratio in self.ratios.items()}, self.offset * factor)

    def __add__(self, other: "Length") -> "Length":
        axes = self.ratios | other.ratios
        return Length({a: self.ratios.get(a, 0) + other.ratios.get(a, 0) for a in axes}, self.offset + other.offset)

    def terms(self) -> tuple[tuple[str, float], ...]:
        return tuple((axis, float(ratio)) for axis, ratio in self.ratios.items() if abs(ratio) > 1e-12)


def joint_length(tree: Tree, joint: int) -> Length | None:
    """None for a ball or a free joint."""
    zero = float(tree.model.qpos0[tree.model.jnt_qposadr[joint]])
    return Length({tree.axes[joint]: 1.0}, zero) if joint in tree.axes else None


def tendon_length(tree: Tree, tendon: int) -> Length | None:
    """None for a spatial tendon, whose length is no such sum."""
    model, total = tree.model, Length({})
    for wrap in range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon]):
        is_joint = model.wrap_type[wrap] == int(mujoco.mjtWrap.mjWRAP_JOINT)
        if not is_joint or (length := joint_length(tree, model.wrap_objid[wrap])) is None:
            return None
        total += length * float(model.wrap_prm[wrap])
    return total


def by_leaders(tree: Tree, length: Length) -> Length:
    """The same length, with each mimic joint's position written in that of its leader."""
    mimics, total = {each.follower: each for each in tree.contents.mimics.values()}, Length({}, length.offset)
    for axis, ratio in length.ratios.items():
        mimic = mimics.get(axis)
        total += (Length({mimic.leader: mimic.ratio}, mimic.offset) if mimic else Length({axis: 1.0})) * ratio
    return total
