"""Which of a compiled model's geoms collide, by MuJoCo's rules, and the pairs that have their own friction."""

import itertools
from collections.abc import Collection

import mujoco
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.spec.data import ContactPair, GeomReference

_MASK_BITS = 15  # Two masks of this size fit one collision group.


def add_contact_rules(tree: Tree, *, self_collisions: bool) -> None:
    model, contents = tree.model, tree.contents
    listed = {
        frozenset(pair): index
        for index, pair in enumerate(zip(model.pair_geom1.tolist(), model.pair_geom2.tolist(), strict=True))
        if all(geom in tree.geoms for geom in pair)
    }
    contents.contact_pairs = [
        ContactPair(
            first=tree.geoms[min(pair)],
            second=tree.geoms[max(pair)],
            friction=float(model.pair_friction[index, 0]) * bool(model.pair_dim[index] > 1),
        )
        for pair, index in listed.items()
    ]
    geoms = np.array([index for index, where in tree.geoms.items() if contents.geom(where).collides], dtype=int)
    groups = _set_groups(tree, geoms, listed.keys())
    apart = _pairs_apart(tree, geoms, groups, self_collisions=self_collisions)
    apart = [pair for pair in apart if frozenset(pair) not in listed or not self_collisions]
    _set_filters(tree, [(tree.geoms[first], tree.geoms[second]) for first, second in apart])


def _set_groups(tree: Tree, geoms: Array, listed: Collection[frozenset[int]]) -> Array:
    """Geoms that share masks which do not match each other get a negative group, in place of a filter for each pair."""
    types, affinities = tree.model.geom_contype, tree.model.geom_conaffinity
    groups = -(types + (affinities << _MASK_BITS))
    can_be = (types & affinities == 0) & ((types | affinities) >> _MASK_BITS == 0) & (groups != 0)
    for pair in listed:
        if groups[min(pair)] == groups[max(pair)]:
            can_be &= groups != groups[min(pair)]
    for geom in geoms[can_be[geoms]]:
        name, place = tree.geoms[geom]
        own = list(tree.contents.bodies[name].geoms)
        own[place] = own[place].but(group=int(groups[geom]))
        tree.contents.bodies[name] = tree.contents.bodies[name].but(geoms=tuple(own))
    return np.where(can_be, groups, 1)[geoms]


def _pairs_apart(tree: Tree, geoms: Array, groups: Array, *, self_collisions: bool) -> list[tuple[int, int]]:
    """Less those that never collide in any scene: in one body, in one negative group, or both fixed to the world."""
    model, contents = tree.model, tree.contents
    bodies, types, affinities = model.geom_bodyid[geoms], model.geom_contype[geoms], model.geom_conaffinity[geoms]
    all_welds = _welds(tree)
    welds = all_welds[bodies]
    above = all_welds[model.body_parentid[welds]]
    names = [tree.geoms[geom][0] for geom in geoms]
    is_fixed = np.array([contents.weld_of(name) is None for name in names], dtype=bool)
    is_link = np.array([contents.bodies[name].motion != "static" for name in names], dtype=bool)
    filters_parents = not tree.compiled.disables(mujoco.mjtDisableBit.mjDSBL_FILTERPARENT)
    pairs = []
    for at, geom in enumerate(geoms.tolist()):
        rest = slice(at + 1, None)
        is_apart = (types[at] & affinities[rest] == 0) & (types[rest] & affinities[at] == 0) | (
            welds[rest] == welds[at]
        )
        if filters_parents and welds[at]:
            is_apart |= (welds[rest] != 0) & ((above[rest] == welds[at]) | (welds[rest] == above[at]))
        if model.nexclude:
            low, high = np.minimum(bodies[at], bodies[rest]), np.maximum(bodies[at], bodies[rest])
            is_apart |= np.isin((low << 16) + high, model.exclude_signature)
        if not self_collisions:
            is_apart |= is_link[at] & is_link[rest]
        goes_unsaid = (bodies[rest] == bodies[at]) | is_fixed[at] & is_fixed[rest]
        goes_unsaid |= (groups[at] < 0) & (groups[rest] == groups[at])
        pairs += [(geom, other) for other in geoms[rest][is_apart & ~goes_unsaid].tolist()]
    return pairs


def _welds(tree: Tree) -> Array:
    """For each body, the nearest at or above it that has a joint, or that `floating` freed. 0 is the world."""
    model = tree.model
    welds = np.array(model.body_weldid)
    roots = model.body_rootid
    is_freed = np.array([root > 0 and tree.is_free(root) for root in roots])
    return np.where((welds == 0) & is_freed, roots, welds)


def _set_filters(tree: Tree, apart: list[tuple[GeomReference, GeomReference]]) -> None:
    """A joint keeps its two bodies apart by itself, unless some of their shapes are to meet."""
    contents, unsaid = tree.contents, set[frozenset[GeomReference]]()
    filtered = set(map(frozenset, apart))
    for joint in list(contents.joints.values()):
        if joint.parent is None or contents.weld_of(joint.child) is None:
            continue
        ends = [
            [(name, place) for place, geom in enumerate(contents.bodies[name].geoms) if geom.collides]
            for name in (joint.parent, joint.child)
        ]
        pairs = {
            frozenset((first, second))
            for first, second in itertools.product(*ends)
            if not contents.geom(first).group == contents.geom(second).group < 0
        }
        if pairs <= filtered:
            unsaid |= pairs
        else:
            contents.replace_joint(joint.but(collide=True))
    contents.never_collide = [pair for pair in apart if frozenset(pair) not in unsaid]
